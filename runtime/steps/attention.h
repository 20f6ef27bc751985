/* softmax(scale * query . key + mask) . value, without ever holding all the scores. */
#ifndef MILRT_STEPS_ATTENTION_H
#define MILRT_STEPS_ATTENTION_H

#include "tensor.h"

/* The rows of `query`, `mask` and the result run over (head, query), and those of `key` and
 * `value` over (head, key). Heads that share their keys and values arrive as one head with all
 * their queries. The mask is of a float type, with a column for each key. */
typedef struct {
    int32_t heads;
    int32_t queries;
    int32_t keys;
    int32_t depth;
    int32_t value_depth;
    float scale;
    bool has_mask;
    milrt_view query;
    milrt_view key;
    milrt_view value;
    milrt_view mask;
    milrt_result result;
} milrt_attend_step;

#define MILRT_ATTENTION_KERNELS(X) X(attend)
MILRT_ATTENTION_KERNELS(MILRT_DECLARE_KERNEL)

#endif
