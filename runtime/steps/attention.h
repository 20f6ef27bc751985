/* softmax(scale * query . key + mask) . value, without ever holding all the scores. */
#ifndef MILRT_STEPS_ATTENTION_H
#define MILRT_STEPS_ATTENTION_H

#include "tensor.h"

/* How the work is cut up. */
typedef struct {
    int32_t queries; /* the most that a worker takes at once */
    int32_t keys;    /* that it scores at once: a multiple of 16 */
    /* The lanes into which it converts keys, and values: a multiple of 16 that holds at least a
     * block's row of either. A block that does not fit is converted piece by piece. */
    int32_t panel;
    /* If above 1, a head's queries form one block, and its blocks of keys are dealt in turn to
     * this many parts, which run in parallel and are then merged. */
    int32_t parts;
} milrt_attention_blocks;

/* The rows of `query`, `mask` and the result run over (head, query), and those of `key` and
 * `value` over (head, key). Heads that share their keys and values arrive as one head with all
 * their queries. The mask is of a float type, with a column for each key.
 * A query whose mask is -inf throughout gives zeros. */
typedef struct {
    int32_t heads;
    int32_t queries;
    int32_t keys;
    int32_t depth;
    int32_t value_depth;
    float scale;
    bool has_mask;
    milrt_attention_blocks blocks;
    size_t partials; /* where in the arena each part of each head keeps its mixture */
    milrt_view query;
    milrt_view key;
    milrt_view value;
    milrt_view mask;
    milrt_result result;
} milrt_attend_step;

#define MILRT_ATTENTION_KERNELS(X) X(attend)
MILRT_ATTENTION_KERNELS(MILRT_DECLARE_KERNEL)

/* No instruction set scores more queries than this together. */
enum {
    MILRT_ATTENTION_TILE_ROWS = 6
};

/* Rounds up to whole vectors of every instruction set. */
static inline size_t milrt_attention_padded(size_t lanes)
{
    return (lanes + 15U) & ~(size_t)15U;
}

/* For each query of a block: a weighted sum of values, the top score and the total weight. */
static inline size_t milrt_attention_mixture_lanes(const milrt_attend_step *step)
{
    const size_t queries = (size_t)step->blocks.queries;
    return queries * milrt_attention_padded((size_t)step->value_depth) +
           milrt_attention_padded(2 * queries);
}

/* Where things lie in a worker's scratch, in lanes after the strips. The queries come first. */
typedef struct {
    size_t scores;
    size_t key_panel;
    size_t value_panel;
    size_t mixture;
    size_t end;
} milrt_attention_scratch;

static inline milrt_attention_scratch milrt_attention_scratch_of(const milrt_attend_step *step)
{
    const size_t queries = (size_t)step->blocks.queries;
    const size_t rows = queries < MILRT_ATTENTION_TILE_ROWS ? queries : MILRT_ATTENTION_TILE_ROWS;
    milrt_attention_scratch at;
    at.scores = milrt_attention_padded(queries * (size_t)step->depth);
    at.key_panel = at.scores + rows * (size_t)step->blocks.keys;
    at.value_panel = at.key_panel + (size_t)step->blocks.panel;
    at.mixture = at.value_panel + (size_t)step->blocks.panel;
    at.end = at.mixture + (step->blocks.parts > 1 ? 0 : milrt_attention_mixture_lanes(step));
    return at;
}

#endif
