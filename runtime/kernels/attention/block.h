/* One block of queries against one block of keys, a tile of queries at a time. Each tile leaves off
 * as soon as its weights are certain to be exactly zero, so skipping never changes a result. */
#ifndef MILRT_KERNELS_ATTENTION_BLOCK_H
#define MILRT_KERNELS_ATTENTION_BLOCK_H

#include "mixture.h"

#include <math.h>

/* A score this far below the top gets a weight of exactly 0 from vf_exp_bounded. */
#define ATTENTION_WEIGHTLESS (-87.0F)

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

/* Scores start from the mask. */
static inline void attention_start_scores(const attention_worker *worker)
{
    const attention_scores *scores = &worker->scores;
    if (worker->step->has_mask) {
        const milrt_tile tile = {worker->first_row + scores->first, worker->first_key, scores->rows,
                                 scores->columns};
        load_tile(worker->run, &worker->step->mask, tile, scores->lanes, scores->pitch);
    } else {
        attention_clear(scores->lanes, scores->rows * scores->pitch);
    }
    for (int32_t c = scores->columns; c % MILRT_LANES != 0; c++) {
        for (int32_t r = 0; r < scores->rows; r++) {
            scores->lanes[r * scores->pitch + c] = -INFINITY;
        }
    }
}

static inline float attention_longest_key(attention_block *keys)
{
    const attention_lines lines = attention_convert(keys, 0);
    vf longest = vf_zero();
    for (ptrdiff_t v = 0; v < lines.vectors; v++) {
        vf squares = vf_zero();
        for (ptrdiff_t d = 0; d < lines.rows; d++) {
            const vf key = vf_load(keys->panel + (d * lines.vectors + v) * MILRT_LANES);
            squares = vf_fma(key, key, squares);
        }
        longest = vf_max(squares, longest);
    }
    return vf_largest(vf_sqrt(longest));
}

static inline float attention_length(const float *query, int32_t depth)
{
    vf squares = vf_zero();
    for (int32_t d = 0; d < depth; d += MILRT_LANES) {
        const vf some = load_some(false, query + d, smaller_of(depth - d, MILRT_LANES));
        squares = vf_fma(some, some, squares);
    }
    return vf_largest(vf_sqrt(vf_set(vf_sum(squares))));
}

/* Whether a finite mask of at most `highest` outweighs any score. A dot product is at most the
 * product of the lengths, and twice that leaves room for rounding. */
static inline bool attention_is_outweighed(attention_worker *worker, float highest)
{
    const attention_scores *scores = &worker->scores;
    const float *tops = worker->mixture.tops + scores->first;
    const int32_t depth = worker->step->depth;
    for (int32_t r = 0; r < scores->rows; r++) {
        if (!(highest - tops[r] < ATTENTION_WEIGHTLESS)) {
            return false;
        }
        if (worker->longest_key < 0.0F) {
            worker->longest_key = attention_longest_key(&worker->keys);
        }
        const float *query = worker->queries + (ptrdiff_t)(scores->first + r) * depth;
        const float reach = 2.0F * attention_length(query, depth) * worker->longest_key;
        if (!(highest + reach - tops[r] < ATTENTION_WEIGHTLESS)) {
            return false;
        }
    }
    return true;
}

static inline bool attention_is_masked_out(attention_worker *worker)
{
    vf tops = vf_set(-INFINITY);
    for (int32_t r = 0; r < worker->scores.rows; r++) {
        tops = vf_max(attention_row_tops(&worker->scores, r, vf_set(-INFINITY)), tops);
    }
    const float highest = vf_largest(tops);
    if (highest == -INFINITY) {
        return true;
    }
    /* Measuring the keys costs as much as scoring them for one query. */
    const bool worth_measuring = worker->scores.rows > 1 && !worker->keys.in_place;
    return worth_measuring && attention_fits_panel(&worker->keys) &&
           attention_is_outweighed(worker, highest);
}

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
