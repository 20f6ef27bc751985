/* The contraction of many tokens, whose time goes to multiplying. One side is resident, and the
 * other streams past it: each worker takes passes of lines, and prepares one block of a panel of
 * them at a time in L1. The side with fewer lines is resident, as packing costs more. */
#ifndef MILRT_KERNELS_CONTRACTION_MANY_H
#define MILRT_KERNELS_CONTRACTION_MANY_H

#include "lookahead.h"

/* Streamed lines and their sums with every resident lane. */
typedef struct {
    const many_job *job;
    workspace space;
    int32_t first;
    int32_t lines;
    ptrdiff_t pitch; /* of space.sums */
    float *bias;     /* of resident weights, from which the first block's sums start */
    lookahead ahead;
} streamed_pass;

/* For streamed weights, each of which has one bias for all the lanes. */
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

static inline void expect_panel_after(streamed_pass *pass, milrt_tile panel)
{
    const batch_job *batch = &pass->job->batch;
    panel.row += panel.rows;
    if (panel.row == pass->first + pass->lines) {
        const bool last = panel.column + panel.columns == batch->weights->depth;
        panel.row = last ? panel.row : pass->first;
        panel.column = last ? 0 : panel.column + panel.columns;
    }
    if (!pass->job->weights_resident && panel.row < batch->step->rows) {
        expect_panel(&pass->ahead, batch->weights, weights_tile(batch, panel));
    }
}

static inline void multiply_slot(tile_product *product, tile_operands *operands, int32_t lines,
                                 lookahead *ahead)
{
    for (int32_t line = 0; line < lines; line += TILE_LINES) {
        fetch_ahead(ahead, line);
        product(operands);
        operands->lines = blocks_from(&operands->lines, TILE_LINES);
        operands->earlier += TILE_LINES * operands->earlier_pitch;
        operands->sums += TILE_LINES * operands->pitch;
    }
    ahead->block_bytes = 0;
}

static inline void add_multiple(float *sums, float factor, const float *values, int32_t count)
{
    for (int32_t i = 0; i < count; i += MILRT_LANES) {
        vf_store(sums + i, vf_fma(vf_set(factor), vf_load(values + i), vf_load(sums + i)));
    }
}

/* The outliers of streamed tokens meet the floats of the resident weights. */
static inline void add_line_outliers(const streamed_pass *pass, const packed_slot *slot,
                                     int32_t lines, float *sums)
{
    for (int32_t line = 0; line < lines; line++) {
        const line_summary *summary = &pass->space.panel.summaries[line];
        for (int32_t i = 0; i < summary->outliers; i++) {
            add_multiple(sums + line * pass->pitch, summary->values[i],
                         slot->floats + summary->channels[i] * slot->width, slot->width);
        }
    }
}

/* Those of resident tokens meet columns of the weights, decoded as floats. */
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

/* What a panel holds for one block. */
typedef struct {
    milrt_tile tile;
    int32_t integer_depth; /* 0 without integers */
    bool has_outliers;
    bool has_floats;
} prepared_panel;

static inline prepared_panel prepare_integers(const streamed_pass *pass, milrt_tile tile)
{
    prepared_panel panel = {tile, 0, false, false};
#if MILRT_HAS_DOTS
    const batch_job *batch = &pass->job->batch;
    const line_blocks *blocks = &pass->space.panel;
    const bool tokens = pass->job->weights_resident;
    if (batch->arithmetic != MILRT_FLOATS && read_integers(batch, !tokens, tile, blocks)) {
        panel.integer_depth = integer_depth(batch->arithmetic, tile.columns);
        clear_lines(blocks, batch->arithmetic, tile.rows, rounded_up(tile.rows, TILE_LINES),
                    panel.integer_depth);
        for (int32_t line = 0; tokens && line < tile.rows; line++) {
            panel.has_outliers |= blocks->summaries[line].outliers != 0;
        }
    }
#endif
    (void)pass;
    return panel;
}

static inline void prepare_floats(const streamed_pass *pass, prepared_panel *panel)
{
    const milrt_tile tile = panel->tile;
    if (!panel->has_floats) {
        read_floats(&pass->job->batch, !pass->job->weights_resident, tile,
                    pass->space.panel.floats);
        clear_lines(&pass->space.panel, MILRT_FLOATS, tile.rows, rounded_up(tile.rows, TILE_LINES),
                    tile.columns);
        panel->has_floats = true;
    }
}

static void multiply_panel(streamed_pass *pass, milrt_tile tile)
{
    const many_job *job = pass->job;
    const bool from_bias = job->weights_resident && tile.column == 0;
    expect_panel_after(pass, tile);
    prepared_panel panel = prepare_integers(pass, tile);
    for (int32_t lane = 0; lane < job->lanes; lane += TILE_LANES) {
        const packed_slot slot = slot_at(job, tile.column / MILRT_BLOCK, lane);
        const bool integers = panel.integer_depth != 0 && slot.header->arithmetic != MILRT_FLOATS;
        if (!integers) {
            prepare_floats(pass, &panel);
        }
        float *sums = pass->space.sums + (tile.row - pass->first) * pass->pitch + lane;
        tile_operands operands = {integers ? slot.integers : slot.floats,
                                  slot.scales,
                                  slot.crosses,
                                  integers ? panel.integer_depth : tile.columns,
                                  pass->space.panel,
                                  from_bias ? pass->bias + lane : sums,
                                  from_bias ? 0 : pass->pitch,
                                  sums,
                                  pass->pitch};
        const milrt_arithmetic arithmetic = integers ? job->batch.arithmetic : MILRT_FLOATS;
        multiply_slot(tile_for(arithmetic, slot.width / MILRT_LANES), &operands, tile.rows,
                      &pass->ahead);
        if (panel.has_outliers) {
            add_line_outliers(pass, &slot, tile.rows, sums);
        }
    }
}

/* Dense sums serve as strip 0 where they are. Strip 1 then lies a `length` away. */
static inline void finish_in_place(streamed_pass *pass, milrt_tile tile)
{
    const milrt_strips *own = &pass->space.strips;
    const int32_t height = own->length / tile.columns;
    for (int32_t row = 0; row < tile.rows; row += height) {
        milrt_strips s = strips_at(own->run, pass->space.sums + row * pass->pitch);
        s.length = (int32_t)(own->lanes - s.lanes);
        set_tile(
            &s, (milrt_tile){tile.row + row, 0, smaller_of(height, tile.rows - row), tile.columns});
        finish_strip(&s, &pass->job->batch.step->result);
    }
}

/* With resident tokens the sums have a line for each row of weights, which most outputs do not. */
static void finish_sums(streamed_pass *pass)
{
    const many_job *job = pass->job;
    const milrt_result *result = &job->batch.step->result;
    milrt_strips *s = &pass->space.strips;
    float *sums = pass->space.sums;
    const int32_t tokens_before = job->batch.batch * job->batch.step->tokens;
    if (job->weights_resident) {
        const milrt_tile tile = {tokens_before + pass->first, 0, pass->lines, job->lanes};
        if (job->lanes == pass->pitch && job->lanes <= s->length && result->finish.strips <= 2) {
            finish_in_place(pass, tile);
        } else {
            finish_tile(s, result, tile, sums, pass->pitch);
        }
        return;
    }
    const int32_t token = tokens_before + job->first_lane;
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

static void many_item(const void *shared, int32_t item, int worker)
{
    const many_job *job = shared;
    const int32_t blocks = (int32_t)milrt_blocks_in(job->batch.step->depth);
    streamed_pass pass = {.job = job,
                          .space = workspace_of(job->batch.run, job->batch.step, worker),
                          .first = item * job->span,
                          .pitch = job->padded_lanes};
    int32_t most_lines = MILRT_PASS_LINES;
    if (job->weights_resident) {
        /* Sums that are finished after one block may as well stay in L1. */
        most_lines = blocks == 1 ? MILRT_PANEL_LINES : most_lines;
        pass.bias = pass.space.sums + MILRT_PASS_LINES * pass.pitch;
        read_bias(&job->batch, 0, job->lanes, pass.bias);
        clear_floats(pass.bias + job->lanes, job->padded_lanes - job->lanes);
    } else if (pass.pitch % 128 == 0) {
        /* Transposing lines a power of two apart would have them evict each other. */
        pass.pitch += 16;
    }
    const int32_t end = pass.first + smaller_of(job->lines - pass.first, job->span);
    for (; pass.first < end; pass.first += pass.lines) {
        pass.lines = smaller_of(end - pass.first, most_lines);
        start_lookahead(&pass.ahead, job, pass.first + pass.lines);
        if (!job->weights_resident) {
            start_sums(&pass);
        }
        for (int32_t block = 0; block < blocks; block++) {
            for (int32_t line = 0; line < pass.lines; line += MILRT_PANEL_LINES) {
                const int32_t lines = smaller_of(pass.lines - line, MILRT_PANEL_LINES);
                multiply_panel(&pass, (milrt_tile){pass.first + line, block * MILRT_BLOCK, lines,
                                                   block_depth(job, block)});
            }
            if (MILRT_HAS_DOTS) {
                add_lane_outliers(&pass, block);
            }
        }
        finish_sums(&pass);
    }
}

static void contract_many(const batch_job *batch, bool weights_resident)
{
    const milrt_contract_step *step = batch->step;
    const milrt_run *run = batch->run;
    const int32_t resident = weights_resident ? step->rows : step->tokens;
    many_job job;
    job.batch = *batch;
    job.weights_resident = weights_resident;
    job.lane_bytes = (ptrdiff_t)milrt_lane_bytes(step->depth, weights_resident);
    job.lines = weights_resident ? step->tokens : step->rows;
    const bool has_many = job.lines / MILRT_PASS_LINES >= 4 * run->threads;
    job.span = item_span(run, job.lines, has_many ? MILRT_PASS_LINES : MILRT_PANEL_LINES,
                         MANY_ITEMS_PER_THREAD);
    const int32_t even = pieces_of(resident, pieces_of(resident, step->chunk));
    const int32_t chunk = smaller_of(rounded_up(even, TILE_LANES), step->chunk);
    for (job.first_lane = 0; job.first_lane < resident; job.first_lane += job.lanes) {
        job.lanes = smaller_of(resident - job.first_lane, chunk);
        job.padded_lanes = rounded_up(job.lanes, MILRT_LANES);
        pack_resident(&job);
        run_items(run, many_item, &job, pieces_of(job.lines, job.span),
                  product_cycles(job.lines, job.padded_lanes, step->depth));
    }
}

#endif
