/* The step that `milc verify` adds after others, to summarize the value that they computed.
 * Only the per-model program has it (host/trace.c). */
#ifndef MILRT_STEPS_TRACE_H
#define MILRT_STEPS_TRACE_H

#include "run.h"

#define MILRT_SKETCH_SIZE 256

typedef struct {
    int32_t probe;
    int32_t rows;
    int32_t columns;
    milrt_view input;
    const char *path; /* of the file for the records; the same in every step */
} milrt_trace_step;

typedef struct {
    uint64_t probe;
    uint64_t visit; /* how often a loop has passed here before */
    uint64_t elements;
    uint64_t nans;
    uint64_t positive_infinities;
    uint64_t negative_infinities;

    /* Of the finite elements. */
    double largest;
    double energy;
    /* Each element is added to one of these sums, with a sign that depends on its position alone.
     * The distance between two sketches estimates that between the values, to within about 1 dB,
     * and a fault in a single element shows. */
    double sketch[MILRT_SKETCH_SIZE];
} milrt_trace_record;

void milrt_trace(milrt_run *run, const milrt_trace_step *step);

#endif
