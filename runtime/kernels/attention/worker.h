/* What a worker holds while it walks one block of queries over the keys. */
#ifndef MILRT_KERNELS_ATTENTION_WORKER_H
#define MILRT_KERNELS_ATTENTION_WORKER_H

#include "mixture.h"

typedef struct {
    const milrt_run *run;
    const milrt_attend_step *step;
    int32_t first_row;    /* of the queries, in the step's matrices */
    int32_t first_key;    /* within the head */
    const float *queries; /* already scaled */
    attention_scores scores;
    attention_mixture mixture;
    attention_block keys;
    attention_block values;
    float longest_key; /* negative until it is needed */
} attention_worker;

#endif
