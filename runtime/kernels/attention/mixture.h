/* A softmax that takes its scores a block at a time. Weights are relative to the top score so far,
 * so what was gathered earlier shrinks whenever a higher one turns up. */
#ifndef MILRT_KERNELS_ATTENTION_MIXTURE_H
#define MILRT_KERNELS_ATTENTION_MIXTURE_H

#include "product.h"

#include <float.h>

/* One entry, or one row of `sums`, for each query of a block. */
typedef struct {
    float *sums;
    float *tops;
    float *totals;
    ptrdiff_t pitch;
} attention_mixture;

/* The scores of a tile of queries against a block of keys, padded to whole vectors with -inf. */
typedef struct {
    float *lanes;
    ptrdiff_t pitch;
    int32_t first; /* the query of row 0, counted within its block */
    int32_t rows;
    int32_t columns;
} attention_scores;

/* Whole vectors with a lane for each row of a tile. */
enum {
    ATTENTION_ROW_LANES = (ATTENTION_TALL + MILRT_LANES - 1) / MILRT_LANES * MILRT_LANES
};

static inline attention_mixture attention_mixture_at(const milrt_attend_step *step, float *lanes)
{
    const ptrdiff_t pitch = (ptrdiff_t)milrt_attention_padded((size_t)step->value_depth);
    float *tops = lanes + pitch * step->blocks.queries;
    return (attention_mixture){lanes, tops, tops + step->blocks.queries, pitch};
}

static inline void attention_clear(float *lanes, ptrdiff_t count)
{
    for (ptrdiff_t i = 0; i < count; i += MILRT_LANES) {
        vf_store(lanes + i, vf_zero());
    }
}

static inline void attention_scale(float *lanes, ptrdiff_t count, float factor)
{
    for (ptrdiff_t i = 0; i < count; i += MILRT_LANES) {
        vf_store(lanes + i, vf_mul(vf_load(lanes + i), vf_set(factor)));
    }
}

/* Tops start finite, so that a score of -inf gets a weight of 0 and not NaN. */
static inline void attention_start(const attention_mixture *mixture, int32_t queries)
{
    attention_clear(mixture->sums, queries * mixture->pitch);
    for (int32_t q = 0; q < queries; q++) {
        mixture->tops[q] = -FLT_MAX;
        mixture->totals[q] = 0.0F;
    }
}

static inline vf attention_row_tops(const attention_scores *scores, int32_t row, vf tops)
{
    const float *lanes = scores->lanes + row * scores->pitch;
    for (int32_t c = 0; c < scores->columns; c += MILRT_LANES) {
        tops = vf_max(vf_load(lanes + c), tops);
    }
    return tops;
}

/* Sets `keep` to the factor by which each row's earlier weights shrink. */
static inline void attention_raise_tops(const attention_scores *scores, float *tops, float *keep)
{
    attention_clear(keep, ATTENTION_ROW_LANES);
    for (int32_t r = 0; r < scores->rows; r++) {
        const float top = vf_largest(attention_row_tops(scores, r, vf_set(tops[r])));
        keep[r] = tops[r] - top;
        tops[r] = top;
    }
    for (int32_t r = 0; r < scores->rows; r += MILRT_LANES) {
        vf_store(keep + r, vf_exp_bounded(vf_load(keep + r)));
    }
}

/* Turns the scores into weights. False if they are all zero. */
MILRT_NOINLINE bool attention_weigh(const attention_mixture *mixture,
                                    const attention_scores *scores, float *keep)
{
    float *tops = mixture->tops + scores->first;
    float *totals = mixture->totals + scores->first;
    attention_raise_tops(scores, tops, keep);

    const attention_scores tile = *scores;
    float all = 0.0F;
    for (int32_t r = 0; r < tile.rows; r++) {
        float *lanes = tile.lanes + r * tile.pitch;
        const vf top = vf_set(tops[r]);
        vf weights = vf_zero();
        for (int32_t c = 0; c < tile.columns; c += MILRT_LANES) {
            const vf weight = vf_exp_bounded(vf_sub(vf_load(lanes + c), top));
            vf_store(lanes + c, weight);
            weights = vf_add(weights, weight);
        }
        const float total = vf_sum(weights);
        totals[r] = totals[r] * keep[r] + total;
        all += total;
    }
    return all != 0.0F;
}

static inline float attention_exp(float x)
{
    return vf_largest(vf_exp_bounded(vf_set(x)));
}

/* Adds what the same queries gathered from other keys. */
static inline void attention_merge(const attention_mixture *mixture, const attention_mixture *other,
                                   int32_t queries)
{
    for (int32_t q = 0; q < queries; q++) {
        if (other->totals[q] == 0.0F) {
            continue;
        }
        const float top = other->tops[q] > mixture->tops[q] ? other->tops[q] : mixture->tops[q];
        const float keep = attention_exp(mixture->tops[q] - top);
        const float take = attention_exp(other->tops[q] - top);
        mixture->tops[q] = top;
        mixture->totals[q] = mixture->totals[q] * keep + other->totals[q] * take;
        for (ptrdiff_t i = q * mixture->pitch; i < (q + 1) * mixture->pitch; i += MILRT_LANES) {
            const vf kept = vf_mul(vf_load(mixture->sums + i), vf_set(keep));
            vf_store(mixture->sums + i, vf_fma(vf_load(other->sums + i), vf_set(take), kept));
        }
    }
}

/* Turns the sums into weighted means. */
static inline void attention_normalize(const attention_mixture *mixture, int32_t queries)
{
    for (int32_t q = 0; q < queries; q++) {
        if (mixture->totals[q] != 0.0F) {
            const float share = 1.0F / mixture->totals[q];
            attention_scale(mixture->sums + q * mixture->pitch, mixture->pitch, share);
        }
    }
}

#endif
