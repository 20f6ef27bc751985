/* Reading the mask, and finding the keys whose weights it makes exactly zero. */
#ifndef MILRT_KERNELS_ATTENTION_MASK_H
#define MILRT_KERNELS_ATTENTION_MASK_H

#include "worker.h"

#include "../../steps/libm.h"

/* A score this far below the top gets a weight of exactly 0 from vf_exp_bounded. */
#define ATTENTION_WEIGHTLESS (-87.0F)

static inline bool attention_row_is_hidden(const char *row, bool half, int32_t keys)
{
    vf top = vf_set(-INFINITY);
    for (ptrdiff_t key = 0; key < keys; key += MILRT_LANES) {
        top = vf_max(load_some(half, row + key * (half ? 2 : 4), MILRT_LANES), top);
    }
    return vm_all(vf_equal(top, vf_set(-INFINITY)));
}

/* A quick look, in place, for the blocks that a causal mask hides from all the queries.
 * False may also mean that the mask does not lie in rows of whole vectors. */
static inline bool attention_block_is_hidden(const attention_worker *worker, int32_t queries,
                                             int32_t first_key, int32_t keys)
{
    const milrt_view *mask = &worker->step->mask;
    if (keys % MILRT_LANES != 0 || axis_step(&mask->columns) != 1 ||
        axis_run(&mask->columns, first_key, keys) != keys) {
        return false;
    }
    const ptrdiff_t step = (ptrdiff_t)axis_step(&mask->rows) * element_bytes(mask->type);
    for (int32_t done = 0; done < queries;) {
        const int32_t rows = axis_run(&mask->rows, worker->first_row + done, queries - done);
        const char *first = view_address(worker->run, mask, worker->first_row + done, first_key);
        for (int32_t r = step == 0 ? 0 : rows - 1; r >= 0; r--) {
            if (!attention_row_is_hidden(first + r * step, mask->type == MILRT_F16, keys)) {
                return false;
            }
        }
        done += rows;
    }
    return true;
}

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

#endif
