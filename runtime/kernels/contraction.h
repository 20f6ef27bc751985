/* Products with a matrix of weights: the choice of kernel and arithmetic for each call. */
#ifndef MILRT_KERNELS_CONTRACTION_H
#define MILRT_KERNELS_CONTRACTION_H

#include "contraction/dense.h"
#include "contraction/few.h"
#include "contraction/look_up.h"
#include "contraction/many.h"
#include "contraction/planes.h"
#include "contraction/small.h"
#include "contraction/streams.h"

static inline bool repays_rounding(const milrt_contract_step *step, bool weights_resident)
{
    if (!weights_resident) {
        return step->rows >= INTEGER_ROWS && step->depth >= INTEGER_DEPTH;
    }
    return step->rows >= INTEGER_RESIDENT_ROWS && step->depth >= INTEGER_DEPTH * 3 / 4 &&
           (int64_t)step->rows * step->depth >= INTEGER_WEIGHTS;
}

static inline milrt_arithmetic choose_arithmetic(const batch_job *job, bool weights_resident)
{
    const milrt_contract_step *step = job->step;
    const milrt_decoder *weights = job->weights;
    if (step->needs_floats || step->weights.prepared_for == MILRT_FLOATS ||
        weights->verdict & MILRT_NEEDS_FLOATS || !repays_rounding(step, weights_resident)) {
        return MILRT_FLOATS;
    }
    if (!weights->integers && step->tokens < REQUANTIZED_TOKENS) {
        return weights->dots_words && step->tokens <= FEW_DECODED_TOKENS ? MILRT_WORDS
                                                                         : MILRT_FLOATS;
    }
    if (MILRT_BYTES_GAIN && step->weights.prepared_for == MILRT_BYTES && !weights_resident) {
        return MILRT_BYTES;
    }
    return MILRT_WORDS_GAIN ? MILRT_WORDS : MILRT_FLOATS;
}

/* Dot products decode the weights again for every four tokens. Where one vector holds twice that
 * many, decoding them once into a panel is quicker. Dense weights need no decoding. */
static inline bool takes_dot_products(const batch_job *job)
{
    const int32_t tokens = job->step->tokens;
    const bool fills_vector =
        MILRT_LANES == FEW_DECODED_TOKENS && job->weights->integers && tokens >= MILRT_FEWEST_LANES;
    const bool wastes_lanes =
        job->weights->is_dense && MILRT_LANES >= 8 && job->step->depth >= FEW_LEAST_DEPTH;
    return tokens <= (wastes_lanes ? MILRT_FEW_TOKENS : FEW_DECODED_TOKENS) && !fills_vector;
}

static void contract_batch(batch_job job)
{
    const milrt_contract_step *step = job.step;
    const bool few = takes_dot_products(&job);
    const bool weights_resident =
        !few && step->streams_from > 0 && step->depth > 0 && step->tokens >= step->streams_from;
    job.arithmetic = choose_arithmetic(&job, weights_resident);
    job.packed = step->packs_in_scratch ? workspace_of(job.run, step, 0).end
                                        : job.run->memory[MILRT_ARENA] + step->packed;
    if (few) {
        contract_few(&job);
    } else {
        contract_many(&job, weights_resident);
    }
}

/* The worker runs the whole batch as if it were the only thread. */
static void batch_item(const void *shared, int32_t item, int worker)
{
    batch_job job = *(const batch_job *)shared;
    milrt_run alone = *job.run;
    alone.threads = 1;
    alone.scratch = (size_t)((char *)worker_scratch(job.run, worker) - alone.memory[MILRT_ARENA]);
    job.run = &alone;
    job.batch = item;
    contract_batch(job);
}

/* Opens the weights and tells the observer. Returns false if there are no results. */
static inline bool begin_contraction(milrt_run *run, const milrt_contract_step *step,
                                     milrt_decoder *weights)
{
    const int32_t tokens = milrt_batches_of(step) * step->tokens;
    const int32_t rows = milrt_batches_of(step) * step->rows;
    open_decoder(weights, run, &step->weights, rows, step->depth);
    if (is_observed(run)) {
        const int32_t *kernel = step->window.kernel;
        const int32_t taps = step->has_window ? larger_of(kernel[0] * kernel[1] * kernel[2], 1) : 1;
        const uint64_t stored = weights->layout.bytes;
        run->operations = 2 * (uint64_t)tokens * (uint64_t)step->rows * (uint64_t)step->depth;
        run->bytes = view_bytes(&step->input, tokens, step->depth / taps) +
                     result_bytes(&step->result, tokens, step->rows) +
                     (stored != 0 ? stored
                                  : (uint64_t)rows * (uint64_t)step->depth *
                                        (uint64_t)element_bytes(weights->type));
    }
    return tokens != 0 && rows != 0;
}

void MILRT_ENTRY(contract)(milrt_run *run, const milrt_contract_step *step)
{
    milrt_decoder weights;
    if (!begin_contraction(run, step, &weights)) {
        return;
    }
    batch_job job = {run, step, &weights, 0, MILRT_FLOATS, NULL};
    if (step->packs_in_scratch && milrt_batches_of(step) >= run->threads) {
        run_items(run, batch_item, &job, milrt_batches_of(step),
                  product_cycles(milrt_batches_of(step) * step->tokens, step->rows, step->depth));
        return;
    }
    for (; job.batch < milrt_batches_of(step); job.batch++) {
        contract_batch(job);
    }
}

void MILRT_ENTRY(contract_small)(milrt_run *run, const milrt_contract_small_step *step)
{
    small_job job;
    if (begin_contraction(run, step, &job.weights)) {
        job.run = run;
        job.step = step;
        job.tokens = smaller_of(step->tokens, MILRT_SMALL_TOKENS);
        job.items = pieces_of(step->tokens, job.tokens);
        contract_in_small_pieces(&job);
    }
}

#endif
