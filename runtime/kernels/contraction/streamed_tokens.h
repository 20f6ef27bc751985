/* Tokens stream past resident weights, as the pixels of most convolutions do. The sums have a line
 * for each token. */
#ifndef MILRT_KERNELS_CONTRACTION_STREAMED_TOKENS_H
#define MILRT_KERNELS_CONTRACTION_STREAMED_TOKENS_H

#include "pass.h"

typedef struct {
    streamed_pass pass;
    const float *bias;
    const result_bounds *bounds; /* NULL unless tiles may finish their results */
} token_stream;

static inline int32_t token_pitch(const milrt_contract_step *step)
{
    return smaller_of(rounded_up(step->depth, MILRT_RUN), MILRT_BLOCK);
}

/* Small products take more tokens at once, while their sums stay in L1 and there are plenty. */
static inline int32_t tokens_in_panel(const milrt_contract_step *step)
{
    const int32_t sums = finishes_in_registers(&step->result) ? 0 : step->rows;
    int32_t lines = MILRT_PASS_LINES;
    while (lines > MILRT_PANEL_LINES &&
           (lines * token_pitch(step) > MILRT_PANEL_LINES * MILRT_BLOCK ||
            lines * sums > PANEL_SUMS || lines > step->tokens / FEWEST_PANELS)) {
        lines /= 2;
    }
    return lines;
}

static inline bool has_outliers(const streamed_pass *pass, const prepared_panel *prepared)
{
    int32_t any = 0;
    for (int32_t line = 0; prepared->integer_depth != 0 && line < prepared->tile.rows; line++) {
        any |= pass->panel.summaries[line].outliers;
    }
    return any != 0;
}

/* Spoils the panel's floats. */
static void require_floats(const streamed_pass *pass, int32_t block)
{
    const line_panel panel = panel_in(&pass->space, MILRT_BLOCK);
    for (int32_t lane = 0; lane < pass->job->lanes; lane += TILE_LANES) {
        if (!slot_at(pass->job, block, lane).header->has_floats) {
            pack_floats(pass->job, &panel, block, lane);
        }
    }
}

/* The outliers of the tokens meet the floats of the weights. */
static void add_line_outliers(const streamed_pass *pass, milrt_tile tile)
{
    const many_job *job = pass->job;
    for (int32_t lane = 0; lane < job->lanes; lane += TILE_LANES) {
        const packed_slot slot = slot_at(job, tile.column / MILRT_BLOCK, lane);
        for (int32_t line = 0; line < tile.rows; line++) {
            const line_summary *summary = &pass->panel.summaries[line];
            for (int32_t i = 0; i < summary->outliers; i++) {
                add_multiple(panel_sums(pass, tile) + line * pass->pitch + lane, summary->values[i],
                             slot.floats + summary->channels[i] * slot.width, slot.width);
            }
        }
    }
}

/* Dense sums serve as strip 0 where they are. Strip 1 then lies a `length` away. */
static void finish_tokens(streamed_pass *pass, milrt_tile panel)
{
    const many_job *job = pass->job;
    const milrt_result *result = &job->batch.step->result;
    milrt_strips *own = &pass->space.strips;
    float *sums = panel_sums(pass, panel);
    const milrt_tile tile = {first_token(job) + panel.row, 0, panel.rows, job->lanes};
    if (job->lanes != pass->pitch || job->lanes > own->length || result->finish.strips > 2) {
        finish_tile(own, result, tile, sums, pass->pitch);
        return;
    }
    const int32_t height = own->length / tile.columns;
    for (int32_t row = 0; row < tile.rows; row += height) {
        milrt_strips s = strips_at(own->run, sums + row * pass->pitch);
        s.length = (int32_t)(own->lanes - s.lanes);
        set_tile(
            &s, (milrt_tile){tile.row + row, 0, smaller_of(height, tile.rows - row), tile.columns});
        finish_strip(&s, result);
    }
}

static void multiply_tokens(token_stream *stream, milrt_tile tile)
{
    streamed_pass *pass = &stream->pass;
    const many_job *job = pass->job;
    const milrt_view *output = &job->batch.step->result.output;
    prepared_panel prepared = prepare_integers(pass, tile);
    const bool outliers = has_outliers(pass, &prepared);
    const bool last = tile.column + tile.columns == job->batch.step->depth;

    if (outliers || (prepared.integer_depth == 0 && job->batch.arithmetic != MILRT_FLOATS)) {
        require_floats(pass, tile.column / MILRT_BLOCK);
    }

    tile_operands operands = onto_sums(pass, tile);
    if (tile.column == 0) {
        operands.earlier = stream->bias;
        operands.earlier_pitch = 0;
    }
    if (last && stream->bounds && !outliers && tile.rows % TILE_LINES == 0) {
        operands.bounds = stream->bounds;
        operands.to = view_address(job->batch.run, output, first_token(job) + tile.row, 0);
        operands.pitch = output->rows.stride;
    }
    multiply_panel(pass, &prepared, &operands);
    if (outliers) {
        add_line_outliers(pass, tile);
    }
    if (last && !operands.bounds) {
        finish_tokens(pass, tile);
    }
}

/* Fetches the results and the inputs from `token` on. */
static inline lookahead expect_tokens(const many_job *job, int32_t token)
{
    const milrt_contract_step *step = job->batch.step;
    const memory_rows output = rows_of_view(job->batch.run, &step->result.output, step->rows);
    memory_rows input = rows_of_view(job->batch.run, &step->input, step->depth);
    input.row_bytes = step->has_window ? 0 : input.row_bytes;
    return lookahead_over(output, input, first_token(job) + token, tiles_of_lines(job));
}

static void stream_tokens(const void *shared, int32_t item, int worker)
{
    const many_job own = job_of_worker(shared, worker);
    const many_job *job = &own;
    const milrt_contract_step *step = job->batch.step;
    const int32_t blocks = (int32_t)milrt_blocks_in(step->depth);
    token_stream stream = {.pass = first_pass(job, item, worker, token_pitch(step))};
    streamed_pass *pass = &stream.pass;

    float *bias = pass->space.sums + MILRT_PASS_LINES * pass->pitch;
    read_bias(&job->batch, 0, job->lanes, bias);
    clear_floats(bias + job->lanes, job->padded_lanes - job->lanes);
    stream.bias = bias;
    result_bounds bounds;
    if (job->lanes == job->padded_lanes && finishes_in_registers(&step->result)) {
        bounds = bounds_of(job->batch.run, &step->result.finish);
        stream.bounds = &bounds;
    }

    /* Sums that are finished after one block may as well stay in L1. */
    const int32_t most_lines = blocks == 1 ? job->panel_lines : MILRT_PASS_LINES;
    pass->ahead = expect_tokens(job, pass->first + most_lines);
    for (const int32_t end = item_end(job, item); pass->first < end; pass->first += pass->lines) {
        pass->lines = smaller_of(end - pass->first, most_lines);
        for (int32_t block = 0; block < blocks; block++) {
            for (int32_t line = 0; line < pass->lines; line += job->panel_lines) {
                const int32_t lines = smaller_of(pass->lines - line, job->panel_lines);
                multiply_tokens(&stream, (milrt_tile){pass->first + line, block * MILRT_BLOCK,
                                                      lines, block_depth(job, block)});
            }
        }
    }
}

#endif
