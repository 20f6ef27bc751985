/* A pass of a contraction of many tokens: some streamed lines, and their sums with every resident
 * lane. One block of a panel of those lines is prepared in L1 at a time. */
#ifndef MILRT_KERNELS_CONTRACTION_PASS_H
#define MILRT_KERNELS_CONTRACTION_PASS_H

#include "resident.h"

typedef struct {
    const many_job *job;
    workspace space;
    line_panel panel;
    int32_t first;
    int32_t lines;
    ptrdiff_t pitch; /* of space.sums */
    lookahead ahead;
} streamed_pass;

/* What a pass's panel holds. */
typedef struct {
    milrt_tile tile;
    int32_t integer_depth; /* 0 without integers */
    bool has_floats;
} prepared_panel;

static inline streamed_pass first_pass(const many_job *job, int32_t item, int worker,
                                       ptrdiff_t line_pitch)
{
    streamed_pass pass = {.job = job,
                          .space = workspace_of(job->batch.run, job->batch.step, worker),
                          .first = item * job->span,
                          .pitch = job->padded_lanes};
    pass.panel = panel_in(&pass.space, line_pitch);
    return pass;
}

static inline int32_t first_token(const many_job *job)
{
    return job->batch.batch * job->batch.step->tokens;
}

static inline int32_t item_end(const many_job *job, int32_t item)
{
    return item * job->span + smaller_of(job->lines - item * job->span, job->span);
}

/* The tiles that TILE_LINES streamed lines take. */
static inline size_t tiles_of_lines(const many_job *job)
{
    const int64_t blocks = milrt_blocks_in(larger_of(job->batch.step->depth, 1));
    return (size_t)blocks * (size_t)pieces_of(job->lanes, TILE_LANES);
}

static inline void add_multiple(float *sums, float factor, const float *values, int32_t count)
{
    for (int32_t i = 0; i < count; i += MILRT_LANES) {
        vf_store(sums + i, vf_fma(vf_set(factor), vf_load(values + i), vf_load(sums + i)));
    }
}

static inline prepared_panel prepare_integers(const streamed_pass *pass, milrt_tile tile)
{
    prepared_panel prepared = {tile, 0, false};
#if MILRT_HAS_DOTS
    const batch_job *batch = &pass->job->batch;
    if (batch->arithmetic != MILRT_FLOATS &&
        read_integers(batch, !pass->job->weights_resident, tile, &pass->panel)) {
        prepared.integer_depth = tile_depth(batch->arithmetic, tile.columns);
        clear_lines(&pass->panel, batch->arithmetic, tile.rows, rounded_up(tile.rows, TILE_LINES),
                    prepared.integer_depth);
    }
#endif
    (void)pass;
    return prepared;
}

static inline void prepare_floats(const streamed_pass *pass, prepared_panel *prepared)
{
    const milrt_tile tile = prepared->tile;
    if (!prepared->has_floats) {
        read_floats(&pass->job->batch, !pass->job->weights_resident, tile, pass->panel.floats,
                    pass->panel.pitch);
        clear_lines(&pass->panel, MILRT_FLOATS, tile.rows, rounded_up(tile.rows, TILE_LINES),
                    tile.columns);
        prepared->has_floats = true;
    }
}

static inline float *panel_sums(const streamed_pass *pass, milrt_tile tile)
{
    return pass->space.sums + (tile.row - pass->first) * pass->pitch;
}

/* Operands that add a panel's products to its sums. */
static inline tile_operands onto_sums(streamed_pass *pass, milrt_tile tile)
{
    return (tile_operands){.count = tile.rows,
                           .summaries = pass->panel.summaries,
                           .earlier = panel_sums(pass, tile),
                           .earlier_pitch = pass->pitch,
                           .to = panel_sums(pass, tile),
                           .pitch = pass->pitch};
}

/* `at` says where the first lane's sums come from and go to. */
static void multiply_panel(streamed_pass *pass, prepared_panel *prepared, tile_operands *at)
{
    const many_job *job = pass->job;
    const float *earlier = at->earlier;
    char *to = at->to;
    at->ahead = job->batch.step->depth > SHORT_TILE_DEPTH ? &pass->ahead : NULL;
    for (int32_t lane = 0; lane < job->lanes; lane += TILE_LANES) {
        const packed_slot slot = slot_at(job, prepared->tile.column / MILRT_BLOCK, lane);
        milrt_arithmetic arithmetic = job->batch.arithmetic;
        if (prepared->integer_depth != 0 && slot.header->arithmetic != MILRT_FLOATS) {
            at->units = slot.integers;
            at->scales = slot.scales;
            at->crosses = slot.crosses;
            at->depth = prepared->integer_depth;
            at->lines = pass->panel.integers;
            at->line_pitch = pass->panel.pitch / 2;
        } else {
            prepare_floats(pass, prepared);
            arithmetic = MILRT_FLOATS;
            at->units = slot.floats;
            at->depth = prepared->tile.columns;
            at->lines = pass->panel.floats;
            at->line_pitch = pass->panel.pitch;
        }
        at->earlier = earlier + lane;
        at->to = to + lane * (at->bounds ? 2 : 4);
        tile_for(arithmetic, slot.width / MILRT_LANES)(at);
        pass->ahead.block_bytes = 0;
    }
}

#endif
