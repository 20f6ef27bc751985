/* One batch of a contraction, as its workers see it. */
#ifndef MILRT_KERNELS_CONTRACTION_JOB_H
#define MILRT_KERNELS_CONTRACTION_JOB_H

#include "narrow_windows.h"
#include "rounding.h"

/* The first byte of `packed` tells a later step with the same input how it was packed: in lanes, as
 * a milrt_arithmetic, or else as this. */
enum {
    NOT_IN_LANES = 0xFF
};

typedef struct {
    const milrt_run *run;
    const milrt_contract_step *step;
    const milrt_decoder *weights;
    int32_t batch;
    milrt_arithmetic arithmetic;
    char *packed; /* shared by the workers */
} batch_job;

/* A worker's scratch. */
typedef struct {
    milrt_strips strips;
    line_blocks panel;
    float *sums;
    char *end;
} workspace;

static inline line_blocks blocks_at(void *memory, ptrdiff_t count)
{
    line_blocks blocks;
    blocks.floats = memory;
    blocks.integers = (void *)(blocks.floats + count);
    blocks.summaries = (void *)(blocks.integers + count);
    return blocks;
}

static inline workspace workspace_of(const milrt_run *run, const milrt_contract_step *step,
                                     int worker)
{
    workspace space;
    space.strips = strips_at(run, worker_scratch(run, worker));
    float *own = strip_lanes(&space.strips, formula_strips(&step->result.finish));
    space.panel = blocks_at(own, MILRT_PANEL_LINES);
    space.sums = (float *)(void *)(space.panel.summaries + MILRT_PASS_LINES);
    space.end = (char *)own + milrt_workspace_bytes(step->chunk);
    return space;
}

/* In the functions below, lines are counted within the batch. */
static inline milrt_tile weights_tile(const batch_job *job, milrt_tile tile)
{
    tile.row += job->batch * job->step->rows;
    return tile;
}

static inline void read_floats(const batch_job *job, bool weights, milrt_tile tile, float *to,
                               ptrdiff_t pitch)
{
    if (weights) {
        job->weights->floats(job->weights, weights_tile(job, tile), to, pitch);
        return;
    }
    tile.row += job->batch * job->step->tokens;
    if (has_narrow_windows(job->step, pitch)) {
        gather_narrow_windows(job->run, job->step, tile.row, tile.rows, to, pitch);
    } else {
        gather_tokens(job->run, job->step, tile, to, pitch);
    }
}

/* The exact weights that meet an outlier. */
static inline void read_column(const batch_job *job, int32_t row, int32_t rows, int32_t column,
                               float *to)
{
    job->weights->column(job->weights, weights_tile(job, (milrt_tile){row, column, rows, 1}), to,
                         1);
}

static inline void read_bias(const batch_job *job, int32_t row, int32_t rows, float *to)
{
    if (job->step->has_bias) {
        load_tile(job->run, &job->step->bias, (milrt_tile){job->batch, row, 1, rows}, to, rows);
    } else {
        clear_floats(to, rows);
    }
}

/* Lines for each item, in multiples of `unit`. No result depends on it. */
static inline int32_t item_span(const milrt_run *run, int32_t lines, int32_t unit,
                                int32_t items_per_thread)
{
    const int32_t items = run->threads == 1 ? 1 : run->threads * items_per_thread;
    return rounded_up(pieces_of(lines, items), unit);
}

/* A guess for run_items. */
static inline uint64_t product_cycles(int32_t tokens, int32_t rows, int32_t depth)
{
    return ((uint64_t)tokens + 1) * (uint64_t)rows * ((uint64_t)depth + 16) / (2 * MILRT_LANES);
}

#endif
