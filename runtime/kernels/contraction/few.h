/* The contraction of a few tokens, whose time goes to reading the weights: each row is read once,
 * and meets the tokens in dot products along the depth. */
#ifndef MILRT_KERNELS_CONTRACTION_FEW_H
#define MILRT_KERNELS_CONTRACTION_FEW_H

#include "float_dots.h"
#include "job.h"

typedef struct {
    batch_job batch;
    line_blocks tokens; /* token t's block b is number b * lines + t */
    int32_t lines;
    int32_t blocks;
    bool has_outliers;
    int32_t span;
} few_job;

/* Returns false if the tokens have to stay floats. */
static bool pack_few_as(few_job *job, milrt_arithmetic arithmetic)
{
    const milrt_contract_step *step = job->batch.step;
    job->batch.arithmetic = arithmetic;
    job->has_outliers = false;
    for (int32_t b = 0; b < job->blocks; b++) {
        const line_blocks block = blocks_from(&job->tokens, (ptrdiff_t)b * job->lines);
        const int32_t count = smaller_of(step->depth - b * MILRT_BLOCK, MILRT_BLOCK);
        const int32_t padded = rounded_up(count, MILRT_RUN);
        read_floats(&job->batch, false, (milrt_tile){0, b * MILRT_BLOCK, step->tokens, count},
                    (float *)block.floats, MILRT_BLOCK);
        for (int32_t t = 0; t < job->lines; t++) {
            const int32_t filled = t < step->tokens ? count : 0;
            clear_floats(block.floats[t] + filled, padded - filled);
        }
#if MILRT_HAS_DOTS
        for (int32_t t = 0; arithmetic != MILRT_FLOATS && t < job->lines; t++) {
            if (!round_line(false, arithmetic, block.floats[t], count, padded, block.integers[t],
                            &block.summaries[t])) {
                return false;
            }
            job->has_outliers |= block.summaries[t].outliers != 0;
        }
#endif
    }
    return true;
}

/* Multiplies a tile of weights with every token. With `decoded`, that holds the tile as floats. */
static void dot_tokens(const few_job *job, milrt_tile tile, const float_rows *decoded, float *sums,
                       ptrdiff_t pitch)
{
    const milrt_decoder *weights = job->batch.weights;
    const ptrdiff_t first = (ptrdiff_t)(tile.column / MILRT_BLOCK) * job->lines;
    for (int32_t t = 0; t < job->lines;) {
        const token_dots dots = {job->batch.arithmetic,
                                 job->lines - t < 4 ? 1 : 4,
                                 blocks_from(&job->tokens, first + t),
                                 job->lines,
                                 sums + t * pitch,
                                 pitch};
        if (decoded) {
            dot_float_rows(false, decoded, &dots);
        } else {
            weights->dots(weights, weights_tile(&job->batch, tile), &dots);
        }
        t += dots.tokens;
    }
}

static void dot_in_registers(const few_job *job, int32_t row, int32_t rows, float *sums,
                             ptrdiff_t pitch)
{
    static const int32_t element_sizes[] = {
        [MILRT_FLOATS] = 4, [MILRT_WORDS] = 2, [MILRT_BYTES] = 1};
    const int32_t depth = job->batch.step->depth;
    const int32_t column_bytes = element_sizes[job->batch.arithmetic] * job->lines;
    const int32_t slab =
        job->lines == 1 ? depth : rounded_up(FEW_SLAB_BYTES / column_bytes, MILRT_BLOCK);
    for (int32_t k = 0, count = 0; k < depth; k += count) {
        count = smaller_of(slab, depth - k);
        dot_tokens(job, (milrt_tile){row, k, rows, count}, NULL, sums, pitch);
    }
}

static void dot_through_panel(const few_job *job, const line_blocks *panel, int32_t row,
                              int32_t rows, float *sums, ptrdiff_t pitch)
{
    const int32_t depth = job->batch.step->depth;
    for (int32_t r = 0; r < rows; r += MILRT_PANEL_LINES) {
        for (int32_t b = 0; b < job->blocks; b++) {
            const milrt_tile tile = {row + r, b * MILRT_BLOCK,
                                     smaller_of(rows - r, MILRT_PANEL_LINES),
                                     smaller_of(depth - b * MILRT_BLOCK, MILRT_BLOCK)};
            const float_rows decoded = {(const char *)panel->floats, sizeof *panel->floats,
                                        tile.rows, tile.columns};
            read_floats(&job->batch, true, tile, (float *)panel->floats, MILRT_BLOCK);
            dot_tokens(job, tile, &decoded, sums + r, pitch);
        }
    }
}

/* Tokens mostly have their outliers in the same channels, so the last column read is kept. */
static void add_few_outliers(const few_job *job, float *column, int32_t row, int32_t rows,
                             float *sums, ptrdiff_t pitch)
{
    int32_t held = -1;
    for (int32_t i = 0; i < job->blocks * job->lines; i++) {
        const line_summary *summary = &job->tokens.summaries[i];
        for (int32_t j = 0; j < summary->outliers; j++) {
            const int32_t channel = i / job->lines * MILRT_BLOCK + summary->channels[j];
            if (channel != held) {
                read_column(&job->batch, row, rows, channel, column);
                held = channel;
            }
            float *token_sums = sums + i % job->lines * pitch;
            for (int32_t r = 0; r < rows; r++) {
                token_sums[r] += summary->values[j] * column[r];
            }
        }
    }
}

static void few_item(const void *shared, int32_t item, int worker)
{
    const few_job *job = shared;
    const milrt_contract_step *step = job->batch.step;
    workspace space = workspace_of(job->batch.run, step, worker);
    const bool in_registers =
        job->batch.arithmetic != MILRT_FLOATS || job->batch.weights->dots_floats;
    const int32_t pitch = MILRT_FEW_SUMS / job->lines / FEW_PIECE_ROWS * FEW_PIECE_ROWS;
    const int32_t end = item * job->span + smaller_of(step->rows - item * job->span, job->span);
    for (int32_t row = item * job->span, rows = 0; row < end; row += rows) {
        rows = smaller_of(end - row, pitch);
        for (int32_t t = 0; t < job->lines; t++) {
            read_bias(&job->batch, row, rows, space.sums + t * pitch);
        }
        for (int32_t r = 0; r < rows; r += FEW_PIECE_ROWS) {
            const int32_t piece = smaller_of(rows - r, FEW_PIECE_ROWS);
            if (in_registers) {
                dot_in_registers(job, row + r, piece, space.sums + r, pitch);
            } else {
                dot_through_panel(job, &space.panel, row + r, piece, space.sums + r, pitch);
            }
            if (job->has_outliers) {
                add_few_outliers(job, space.panel.floats[0], row + r, piece, space.sums + r, pitch);
            }
        }
        const milrt_tile tile = {job->batch.batch * step->tokens, row, step->tokens, rows};
        finish_tile(&space.strips, &step->result, tile, space.sums, pitch);
    }
}

static void contract_few(const batch_job *batch)
{
    const milrt_contract_step *step = batch->step;
    few_job job;
    job.batch = *batch;
    job.lines = milrt_few_lines(step->tokens);
    job.blocks = (int32_t)milrt_blocks_in(step->depth);
    *(uint8_t *)batch->packed = NOT_IN_LANES;
    job.tokens =
        blocks_at(batch->packed + MILRT_PACKED_HEADER_BYTES, (ptrdiff_t)job.blocks * job.lines);
    if (!pack_few_as(&job, batch->arithmetic)) {
        (void)pack_few_as(&job, MILRT_FLOATS);
    }
    job.span = item_span(batch->run, step->rows, FEW_PIECE_ROWS, FEW_ITEMS_PER_THREAD);
    run_items(batch->run, few_item, &job, pieces_of(step->rows, job.span),
              product_cycles(step->tokens, step->rows, step->depth));
}

#endif
