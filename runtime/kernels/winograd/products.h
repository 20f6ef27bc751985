/* The products at each point: tiles, broadcast channel by channel, times a panel of weights.
 * Unlike the contraction's float tile, this runs over the whole depth, reads lines at any pitch,
 * and writes its sums without reading them. */
#ifndef MILRT_KERNELS_WINOGRAD_PRODUCTS_H
#define MILRT_KERNELS_WINOGRAD_PRODUCTS_H

#include "job.h"

enum {
    SHORT_GROUP = 4 /* with whole groups, it makes up any even number of tiles from here on */
};

typedef struct {
    const float *weights;
    const float *inputs;
    float *sums;
    ptrdiff_t channels;
    ptrdiff_t input_pitch;
    ptrdiff_t sum_pitch;
    int32_t tiles;
    size_t fetch_step; /* bytes of the next panel to fetch for each channel of each group */
} point_operands;

static inline int32_t tiles_in_groups(int32_t tiles)
{
    return larger_of(rounded_up(tiles, 2), SHORT_GROUP);
}

/* Moves `at` on to the next group. `ahead` is where fetching has got to, from the weights. */
MILRT_INLINE void multiply_group(int tiles, int vectors, point_operands *at, size_t *ahead)
{
    const float *weights = at->weights;
    vf sum[MILRT_WINOGRAD_GROUP][PANEL_VECTORS];
    MILRT_UNROLL
    for (int i = 0; i < tiles * vectors; i++) {
        sum[i / vectors][i % vectors] = vf_zero();
    }
    ptrdiff_t k = 0;
    do {
        prefetch_at(at->weights, *ahead);
        *ahead += at->fetch_step;
        vf panel[PANEL_VECTORS];
        MILRT_UNROLL
        for (int v = 0; v < vectors; v++, weights += MILRT_LANES) {
            panel[v] = vf_load(weights);
        }
        MILRT_UNROLL
        for (int tile = 0; tile < tiles; tile++) {
            const vf input = vf_set(at->inputs[tile * at->input_pitch + k]);
            MILRT_UNROLL
            for (int v = 0; v < vectors; v++) {
                sum[tile][v] = vf_fma(panel[v], input, sum[tile][v]);
            }
        }
    } while (++k < at->channels);
    MILRT_UNROLL
    for (int i = 0; i < tiles * vectors; i++) {
        vf_store(at->sums + i / vectors * at->sum_pitch + i % vectors * MILRT_LANES,
                 sum[i / vectors][i % vectors]);
    }
    at->inputs += tiles * at->input_pitch;
    at->sums += tiles * at->sum_pitch;
    at->tiles -= tiles;
}

MILRT_INLINE void multiply_groups(int vectors, const point_operands *operands)
{
    point_operands at = *operands;
    size_t ahead = (size_t)at.channels * (size_t)vectors * sizeof(vf);
    while (at.tiles % MILRT_WINOGRAD_GROUP != 0) {
        multiply_group(SHORT_GROUP, vectors, &at, &ahead);
    }
    while (at.tiles > 0) {
        multiply_group(MILRT_WINOGRAD_GROUP, vectors, &at, &ahead);
    }
}

MILRT_NOINLINE void multiply_point(int vectors, const point_operands *operands)
{
    if (vectors == PANEL_VECTORS) {
        multiply_groups(PANEL_VECTORS, operands);
    } else if (PANEL_VECTORS == 2 || vectors == 1) {
        multiply_groups(1, operands);
    } else if (vectors == 2) {
        multiply_groups(2, operands);
    } else {
        multiply_groups(PANEL_VECTORS - 1, operands);
    }
}

/* Fills the sums of `tiles`, a result of tiles_in_groups(), for the pass that starts at `row`. */
static void multiply_points(const winograd_job *job, const winograd_space *space, int32_t tiles,
                            int32_t row)
{
    const milrt_winograd_layout *layout = &job->layout;
    const int32_t rows = smaller_of(job->rows - row, MILRT_WINOGRAD_PASS);
    const int32_t panel_bytes = panel_vectors(job, row) * (int32_t)sizeof(vf);
    point_operands operands = {
        .channels = job->channels,
        .input_pitch = layout->input_pitch,
        .sum_pitch = layout->sum_pitch,
        .tiles = tiles,
        .fetch_step = (size_t)pieces_of(panel_bytes, pieces_of(tiles, MILRT_WINOGRAD_GROUP)),
    };
    const float *weights = panel_weights(job, row);
    for (int point = 0; point < MILRT_WINOGRAD_POINTS; point++, weights += layout->weight_plane) {
        operands.inputs = space->inputs + point * layout->input_plane;
        for (int32_t lane = 0; lane < rows; lane += PANEL_LANES) {
            operands.weights = weights + lane * operands.channels;
            operands.sums = space->sums + point * layout->sum_plane + lane;
            multiply_point(panel_vectors(job, row + lane), &operands);
        }
    }
}

#endif
