/* The contraction for microcontrollers: a few tokens and one row of weights at a time, a short
 * piece of the depth at a time. Weights are decoded straight from flash into one row of scratch. */
#ifndef MILRT_KERNELS_CONTRACTION_SMALL_H
#define MILRT_KERNELS_CONTRACTION_SMALL_H

#include "dense.h"
#include "gather.h"

typedef struct {
    const milrt_run *run;
    const milrt_contract_step *step;
    milrt_decoder weights;
    int32_t tokens; /* in an item */
    int32_t items;  /* in a batch */
} small_job;

/* What follows the formula's strips in a worker's scratch. */
typedef struct {
    float sums[MILRT_SMALL_TOKENS][MILRT_SMALL_ROWS];
    float lines[]; /* a piece of each token and then of a row of weights, with no gaps */
} small_scratch;

#ifndef MILRT_HAS_LOAD_NEXT
MILRT_INLINE vf vf_load_next(const float **from)
{
    *from += MILRT_LANES;
    return vf_load(*from - MILRT_LANES);
}
#endif

/* Adds the row's product with token t to sums[t * MILRT_SMALL_ROWS]. The loop has the one form
 * that gcc makes tight at -Os: it counts down, and each line has its own pointer. */
MILRT_INLINE void dot_small_as(int tokens, const float *row, const float *lines, int32_t count,
                               float *sums)
{
    const int32_t rest = count & (MILRT_LANES - 1);
    const float *line[MILRT_SMALL_TOKENS];
    vf totals[MILRT_SMALL_TOKENS];
    MILRT_UNROLL
    for (int t = 0; t < tokens; t++) {
        line[t] = lines + t * count;
        totals[t] = vf_zero();
    }
    if (rest > 0) {
        const vf weights = vf_load_part(row, rest);
        row += rest;
        MILRT_UNROLL
        for (int t = 0; t < tokens; t++) {
            totals[t] = vf_mul(weights, vf_load_part(line[t], rest));
            line[t] += rest;
        }
    }
    uint32_t vectors = (uint32_t)count / MILRT_LANES;
    if (vectors > 0) {
        do {
            const vf weights = vf_load_next(&row);
            MILRT_UNROLL
            for (int t = 0; t < tokens; t++) {
                totals[t] = vf_fma(weights, vf_load_next(&line[t]), totals[t]);
            }
        } while (--vectors > 0);
    }
    MILRT_UNROLL
    for (int t = 0; t < tokens; t++) {
        sums[t * MILRT_SMALL_ROWS] += vf_sum(totals[t]);
    }
}

MILRT_NOINLINE void dot_small_tokens(const float *row, const float *lines, int32_t count,
                                     float *sums)
{
    dot_small_as(MILRT_SMALL_TOKENS, row, lines, count, sums);
}

MILRT_NOINLINE void dot_small_token(const float *row, const float *line, int32_t count, float *sum)
{
    dot_small_as(1, row, line, count, sum);
}

/* `part` is a piece of the rows of weights that meet the gathered tokens. Plain floats are used
 * where they lie. */
MILRT_NOINLINE void add_small_products(const milrt_decoder *weights, const milrt_tile *part,
                                       int32_t tokens, small_scratch *scratch)
{
    const int32_t count = part->columns;
    float *room = scratch->lines + tokens * count;
    const bool is_plain = weights->floats == dense_floats && weights->type == MILRT_F32;
    const float *row = is_plain ? (const void *)dense_element(weights, *part, sizeof *row) : room;
    const int32_t step = is_plain ? weights->depth : 0;
    for (int32_t r = 0; r < part->rows; r++) {
        if (!is_plain) {
            weights->floats(weights, (milrt_tile){part->row + r, part->column, 1, count}, room, 0);
        }
        if (tokens == MILRT_SMALL_TOKENS) {
            dot_small_tokens(row + r * step, scratch->lines, count, (float *)scratch->sums + r);
            continue;
        }
        for (int32_t t = 0; t < tokens; t++) {
            dot_small_token(row + r * step, scratch->lines + t * count, count,
                            &scratch->sums[t][r]);
        }
    }
}

static inline small_scratch *small_scratch_of(const small_job *job, int worker)
{
    float *strips = worker_scratch(job->run, worker);
    const int32_t lanes = job->run->plan->strip * formula_strips(&job->step->result.finish);
    return (small_scratch *)(void *)(strips + lanes);
}

/* These are not inlined, so that their frames do not add up under the deepest calls. */

MILRT_NOINLINE void start_small_sums(const small_job *job, int32_t batch, const milrt_tile *tile,
                                     small_scratch *scratch)
{
    clear_floats((float *)scratch->sums, tile->rows * MILRT_SMALL_ROWS);
    for (int32_t t = 0; job->step->has_bias && t < tile->rows; t++) {
        load_tile(job->run, &job->step->bias, (milrt_tile){batch, tile->column, 1, tile->columns},
                  scratch->sums[t], MILRT_SMALL_ROWS);
    }
}

MILRT_NOINLINE void finish_small_sums(const small_job *job, const milrt_tile *tile, int worker)
{
    milrt_strips s = strips_at(job->run, worker_scratch(job->run, worker));
    finish_tile(&s, &job->step->result, *tile, (float *)small_scratch_of(job, worker)->sums,
                MILRT_SMALL_ROWS);
}

static void small_item(const void *shared, int32_t item, int worker)
{
    const small_job *job = shared;
    const milrt_contract_step *step = job->step;
    small_scratch *scratch = small_scratch_of(job, worker);
    const int32_t batch = item / job->items;
    const int32_t token = item % job->items * job->tokens;
    milrt_tile tile = {batch * step->tokens + token, 0,
                       smaller_of(step->tokens - token, job->tokens), 0};
    for (; tile.column < step->rows; tile.column += tile.columns) {
        tile.columns = smaller_of(step->rows - tile.column, MILRT_SMALL_ROWS);
        start_small_sums(job, batch, &tile, scratch);
        milrt_tile part = {batch * step->rows + tile.column, 0, tile.columns, 0};
        for (; part.column < step->depth; part.column += part.columns) {
            part.columns = smaller_of(step->depth - part.column, MILRT_SMALL_DEPTH);
            gather_tokens(job->run, step,
                          (milrt_tile){tile.row, part.column, tile.rows, part.columns},
                          scratch->lines, part.columns);
            add_small_products(&job->weights, &part, tile.rows, scratch);
        }
        finish_small_sums(job, &tile, worker);
    }
}

static void contract_in_small_pieces(const small_job *job)
{
    const milrt_contract_step *step = job->step;
    const uint64_t results =
        (uint64_t)(milrt_batches_of(step) * step->tokens) * (uint64_t)step->rows;
    run_items(job->run, small_item, job, milrt_batches_of(step) * job->items,
              results * (uint64_t)step->depth);
}

#endif
