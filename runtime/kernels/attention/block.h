/* One block of queries against one block of keys, a tile of queries at a time. Each tile leaves off
 * as soon as its weights are certain to be exactly zero, so skipping never changes a result. */
#ifndef MILRT_KERNELS_ATTENTION_BLOCK_H
#define MILRT_KERNELS_ATTENTION_BLOCK_H

#include "mask.h"

static inline void attention_gather_tile(attention_worker *worker)
{
    const attention_scores *scores = &worker->scores;
    const attention_mixture *mixture = &worker->mixture;
    attention_start_scores(worker);
    if (worker->step->has_mask && attention_is_masked_out(worker)) {
        return;
    }

    const ptrdiff_t depth = worker->step->depth;
    const attention_product scoring = {
        .rows = scores->rows,
        .left = worker->queries + scores->first * depth,
        .left_pitch = depth,
        .sums = scores->lanes,
        .sums_pitch = scores->pitch,
    };
    attention_multiply(scoring, &worker->keys);

    float keep[ATTENTION_ROW_LANES];
    if (!attention_weigh(mixture, scores, keep)) {
        return;
    }

    const attention_product mixing = {
        .rows = scores->rows,
        .left = scores->lanes,
        .left_pitch = scores->pitch,
        .keep = keep,
        .sums = mixture->sums + scores->first * mixture->pitch,
        .sums_pitch = mixture->pitch,
    };
    attention_multiply(mixing, &worker->values);
}

/* With this few queries, the time goes into reading keys and values. */
static inline bool attention_has_few_queries(const milrt_attend_step *step)
{
    return smaller_of(step->queries, step->blocks.queries) <= 2 * ATTENTION_SHORT;
}

static inline int32_t attention_tile_height(const milrt_attend_step *step)
{
    return attention_has_few_queries(step) ? ATTENTION_SHORT : ATTENTION_TALL;
}

static inline void attention_gather_block(attention_worker *worker, int32_t head, int32_t queries,
                                          int32_t first_key)
{
    const milrt_attend_step *step = worker->step;
    const int32_t keys = smaller_of(step->blocks.keys, step->keys - first_key);
    if (step->has_mask && attention_block_is_hidden(worker, queries, first_key, keys)) {
        return;
    }
    const int32_t row = head * step->keys + first_key;
    const bool few = attention_has_few_queries(step);
    attention_select(&worker->keys, (milrt_tile){0, row, step->depth, keys}, few);
    attention_select(&worker->values, (milrt_tile){row, 0, keys, step->value_depth}, few);
    worker->first_key = first_key;
    worker->longest_key = -1.0F;
    worker->scores.columns = keys;

    const int32_t height = attention_tile_height(step);
    for (int32_t first = 0; first < queries; first += height) {
        worker->scores.first = first;
        worker->scores.rows = smaller_of(height, queries - first);
        attention_gather_tile(worker);
    }
}

#endif
