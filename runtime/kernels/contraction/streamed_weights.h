/* Rows of weights stream past resident tokens. The sums have a line for each row. */
#ifndef MILRT_KERNELS_CONTRACTION_STREAMED_WEIGHTS_H
#define MILRT_KERNELS_CONTRACTION_STREAMED_WEIGHTS_H

#include "pass.h"

/* Each row has one bias for all the lanes. */
static void start_sums(const streamed_pass *pass)
{
    const many_job *job = pass->job;
    const int32_t lines = rounded_up(pass->lines, TILE_LINES);
    float *bias = (float *)pass->space.panel.floats;
    read_bias(&job->batch, pass->first, pass->lines, bias);
    clear_floats(bias + pass->lines, lines - pass->lines);
    const int32_t lanes = job->padded_lanes;
    for (int32_t line = 0; line < lines; line++) {
        float *sums = pass->space.sums + line * pass->pitch;
        const vf start = vf_set(bias[line]);
        for (int32_t i = 0; i < lanes; i += MILRT_LANES) {
            vf_store(sums + i, start);
        }
    }
}

static inline void expect_next_pass(streamed_pass *pass)
{
    const many_job *job = pass->job;
    const milrt_decoder *weights = job->batch.weights;
    const int32_t next = pass->first + pass->lines;
    const memory_rows rows = {weights->base, next < job->lines ? weights->row_bytes : 0};
    pass->ahead = lookahead_over(rows, (memory_rows){weights->base, 0},
                                 job->batch.batch * job->lines + next, tiles_of_lines(job));
}

static inline void expect_panel_after(streamed_pass *pass, milrt_tile panel)
{
    const batch_job *batch = &pass->job->batch;
    panel.row += panel.rows;
    if (panel.row == pass->first + pass->lines) {
        const bool last = panel.column + panel.columns == batch->weights->depth;
        panel.row = last ? panel.row : pass->first;
        panel.column = last ? 0 : panel.column + panel.columns;
    }
    if (panel.row < batch->step->rows) {
        expect_panel(&pass->ahead, batch->weights, weights_tile(batch, panel));
    }
}

/* The outliers of the tokens meet columns of the weights, decoded as floats. */
static void add_lane_outliers(const streamed_pass *pass, int32_t block)
{
    const many_job *job = pass->job;
    float *column = (float *)pass->space.panel.floats;
    int32_t held = -1;
    for (int32_t lane = 0; lane < job->lanes; lane += TILE_LANES) {
        const packed_slot slot = slot_at(job, block, lane);
        for (int32_t i = 0; i < slot.header->outliers; i++) {
            if (slot.header->channels[i] != held) {
                held = slot.header->channels[i];
                read_column(&job->batch, pass->first, pass->lines, block * MILRT_BLOCK + held,
                            column);
            }
            for (int32_t line = 0; line < pass->lines; line++) {
                add_multiple(pass->space.sums + line * pass->pitch + lane, column[line],
                             slot.outliers + i * slot.width, slot.width);
            }
        }
    }
}

/* Most outputs have a line for each token, and need the sums transposed. */
static void finish_rows(streamed_pass *pass)
{
    const many_job *job = pass->job;
    const milrt_result *result = &job->batch.step->result;
    milrt_strips *s = &pass->space.strips;
    float *sums = pass->space.sums;
    const int32_t token = first_token(job) + job->first_lane;
    s->transposed = axis_step(&result->output.rows) == 1;
    if (s->transposed) {
        const milrt_tile tile = {pass->first, token, pass->lines, job->lanes};
        finish_tile(s, result, tile, sums, pass->pitch);
        return;
    }
    const int32_t height = s->length / MILRT_PASS_LINES;
    for (int32_t lane = 0; lane < job->lanes; lane += height) {
        const int32_t tokens = smaller_of(job->lanes - lane, height);
        set_tile(s, (milrt_tile){token + lane, pass->first, tokens, pass->lines});
        clear_last_vector(s, s->lanes);
        tile_block block = {MILRT_F32, (char *)(sums + lane), 4,        4 * pass->pitch,
                            tokens,    pass->lines,           s->lanes, pass->lines};
        move_block(&block, false);
        finish_strip(s, result);
    }
}

static void stream_weights(const void *shared, int32_t item, int worker)
{
    const many_job own = job_of_worker(shared, worker);
    const many_job *job = &own;
    const int32_t blocks = (int32_t)milrt_blocks_in(job->batch.step->depth);
    streamed_pass pass = first_pass(job, item, worker, MILRT_BLOCK);
    if (pass.pitch % 128 == 0) {
        /* Transposing lines a power of two apart would have them evict each other. */
        pass.pitch += 16;
    }
    for (const int32_t end = item_end(job, item); pass.first < end; pass.first += pass.lines) {
        pass.lines = smaller_of(end - pass.first, MILRT_PASS_LINES);
        expect_next_pass(&pass);
        start_sums(&pass);
        for (int32_t block = 0; block < blocks; block++) {
            for (int32_t line = 0; line < pass.lines; line += MILRT_PANEL_LINES) {
                const milrt_tile tile = {pass.first + line, block * MILRT_BLOCK,
                                         smaller_of(pass.lines - line, MILRT_PANEL_LINES),
                                         block_depth(job, block)};
                expect_panel_after(&pass, tile);
                prepared_panel prepared = prepare_integers(&pass, tile);
                tile_operands operands = onto_sums(&pass, tile);
                multiply_panel(&pass, &prepared, &operands);
            }
            if (MILRT_HAS_DOTS) {
                add_lane_outliers(&pass, block);
            }
        }
        finish_rows(&pass);
    }
}

#endif
