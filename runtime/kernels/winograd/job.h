/* A Winograd convolution, as its workers see it. */
#ifndef MILRT_KERNELS_WINOGRAD_JOB_H
#define MILRT_KERNELS_WINOGRAD_JOB_H

#include "../../steps/winograd.h"
#include "../contraction/job.h"

enum {
    PANEL_VECTORS = MILRT_REGISTERS == 32 ? 4 : 2, /* of output channels, in registers */
    PANEL_LANES = PANEL_VECTORS * MILRT_LANES
};

typedef struct {
    batch_job batch;
    milrt_winograd_layout layout;
    int32_t channels;
    int32_t across; /* tiles in an image */
    int32_t down;
    int32_t tiles; /* of all the images */
    int32_t span;  /* tiles in a worker's block */
    /* The output channels whose weights are transformed now. */
    int32_t first_row;
    int32_t rows;
} winograd_job;

/* A worker's scratch. */
typedef struct {
    milrt_strips strips;
    float *inputs; /* [point][tile][channel] */
    float *sums;   /* [point][tile][output channel of a pass] */
    float *stage;  /* [row of pixels][pixel][output channel of a pass] */
    float *spare;
    float *bias;
    float *zeros; /* a pixel of padding */
} winograd_space;

static inline winograd_space winograd_space_of(const winograd_job *job, int worker)
{
    winograd_space space;
    space.strips = strips_at(job->batch.run, worker_scratch(job->batch.run, worker));
    space.inputs = strip_lanes(&space.strips, formula_strips(&job->batch.step->result.finish));
    space.sums = space.inputs + MILRT_WINOGRAD_POINTS * job->layout.input_plane;
    space.stage = space.sums + MILRT_WINOGRAD_POINTS * job->layout.sum_plane;
    space.spare = space.stage + (ptrdiff_t)MILRT_WINOGRAD_OUTPUTS * MILRT_WINOGRAD_STAGE;
    space.bias = space.spare + MILRT_WINOGRAD_SPARE;
    space.zeros = space.bias + job->layout.sum_pitch;
    return space;
}

/* A tile's first output pixel. */
typedef struct {
    int32_t image;
    int32_t y;
    int32_t x;
} tile_corner;

static inline tile_corner corner_of_tile(const winograd_job *job, int32_t tile)
{
    const int32_t line = tile / job->across;
    const tile_corner corner = {line / job->down, line % job->down * MILRT_WINOGRAD_OUTPUTS,
                                tile % job->across * MILRT_WINOGRAD_OUTPUTS};
    return corner;
}

/* The transformed weights lie in the order in which they are read:
 * [pass][point][panel][channel][lane]. This finds the first point of the panel that starts at
 * `row`, which counts from the job's first. */
static inline float *panel_weights(const winograd_job *job, int32_t row)
{
    const ptrdiff_t pass = row / MILRT_WINOGRAD_PASS;
    return (float *)(void *)job->batch.packed +
           pass * MILRT_WINOGRAD_POINTS * job->layout.weight_plane +
           (ptrdiff_t)(row % MILRT_WINOGRAD_PASS) * job->channels;
}

static inline int32_t panel_vectors(const winograd_job *job, int32_t row)
{
    return smaller_of(pieces_of(job->rows - row, MILRT_LANES), PANEL_VECTORS);
}

#endif
