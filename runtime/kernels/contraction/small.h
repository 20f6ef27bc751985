/* The contraction for microcontrollers: a few tokens and one row of weights at a time, a short
 * piece of the depth at a time, with the sums in strip 0. */
#ifndef MILRT_KERNELS_CONTRACTION_SMALL_H
#define MILRT_KERNELS_CONTRACTION_SMALL_H

#include "gather.h"

typedef struct {
    const milrt_run *run;
    const milrt_contract_step *step;
    milrt_decoder weights;
    int32_t tokens; /* in an item */
    int32_t items;  /* in a batch */
} small_job;

static inline float dot_floats(const float *a, const float *b, int32_t count)
{
    vf sum = vf_zero();
    for (; count >= MILRT_LANES; count -= MILRT_LANES, a += MILRT_LANES, b += MILRT_LANES) {
        sum = vf_fma(vf_load(a), vf_load(b), sum);
    }
    if (MILRT_LANES > 1 && count > 0) {
        sum = vf_fma(vf_load_part(a, count), vf_load_part(b, count), sum);
    }
    return vf_sum(sum);
}

/* Adds the products for the strips' tile. Fewer tokens leave room for longer pieces. */
static void add_small_products(const small_job *job, const milrt_strips *s, int32_t batch)
{
    const milrt_contract_step *step = job->step;
    const milrt_tile tile = s->tile;
    const int32_t piece = job->tokens == 1 ? 2 * MILRT_SMALL_DEPTH : MILRT_SMALL_DEPTH;
    float *row = strip_lanes(s, formula_strips(&step->result.finish));
    float *tokens = row + piece;
    for (int32_t k = 0, count = 0; k < step->depth; k += count) {
        count = smaller_of(step->depth - k, piece);
        gather_tokens(job->run, step, (milrt_tile){tile.row, k, tile.rows, count}, tokens, piece);
        for (int32_t r = 0; r < tile.columns; r++) {
            const milrt_tile part = {batch * step->rows + tile.column + r, k, 1, count};
            job->weights.floats(&job->weights, part, row, piece);
            for (int32_t t = 0; t < tile.rows; t++) {
                s->lanes[t * tile.columns + r] += dot_floats(tokens + t * piece, row, count);
            }
        }
    }
}

static void small_item(const void *shared, int32_t item, int worker)
{
    const small_job *job = shared;
    const milrt_contract_step *step = job->step;
    milrt_strips s = strips_at(job->run, worker_scratch(job->run, worker));
    const int32_t batch = item / job->items;
    const int32_t token = item % job->items * job->tokens;
    const int32_t tokens = smaller_of(step->tokens - token, job->tokens);
    for (int32_t row = 0, rows = 0; row < step->rows; row += rows) {
        rows = smaller_of(step->rows - row, s.length / tokens);
        set_tile(&s, (milrt_tile){batch * step->tokens + token, row, tokens, rows});
        clear_floats(s.lanes, s.length);
        for (int32_t t = 0; step->has_bias && t < tokens; t++) {
            load_tile(job->run, &step->bias, (milrt_tile){batch, row, 1, rows}, s.lanes + t * rows,
                      rows);
        }
        add_small_products(job, &s, batch);
        finish_strip(&s, &step->result);
    }
}

static void contract_in_small_pieces(const small_job *job)
{
    const milrt_contract_step *step = job->step;
    const uint64_t results = (uint64_t)(step->batches * step->tokens) * (uint64_t)step->rows;
    run_items(job->run, small_item, job, step->batches * job->items,
              results * (uint64_t)step->depth);
}

#endif
