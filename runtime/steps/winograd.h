/* The memory of milrt_winograd, which computes a 3x3 convolution in tiles of 4x4 output pixels.
 * A tile's 6x6 input pixels and the 3x3 weights are each transformed into 36 points, and each point
 * is one product of matrices: a quarter of the multiplications. */
#ifndef MILRT_STEPS_WINOGRAD_H
#define MILRT_STEPS_WINOGRAD_H

#include "contraction.h"

enum {
    MILRT_WINOGRAD_TAPS = 3,    /* along each axis */
    MILRT_WINOGRAD_OUTPUTS = 4, /* of a tile, along each axis */
    MILRT_WINOGRAD_INPUTS = 6,
    MILRT_WINOGRAD_POINTS = 36,

    MILRT_WINOGRAD_GROUP = 6,    /* tiles that are multiplied at once */
    MILRT_WINOGRAD_PASS = 64,    /* output channels that are summed at once */
    MILRT_WINOGRAD_STAGE = 1024, /* floats of one row of pixels that are finished at once */
    MILRT_WINOGRAD_SPARE = (MILRT_WINOGRAD_OUTPUTS + 1) * MILRT_BLOCK /* for direct sums */
};

/* Sizes in floats. A plane is the matrix of one point. */
typedef struct {
    int32_t input_pitch; /* between tiles */
    int32_t sum_pitch;
    ptrdiff_t input_plane;
    ptrdiff_t sum_plane;
    ptrdiff_t weight_plane; /* of one pass */
} milrt_winograd_layout;

/* An odd number of cache lines, so that the 36 planes do not evict each other. */
static inline ptrdiff_t milrt_winograd_plane(int32_t lines, int32_t pitch)
{
    return ((ptrdiff_t)lines * pitch / 16 | 1) * 16;
}

static inline milrt_winograd_layout milrt_winograd_lay_out(int32_t channels, int32_t rows,
                                                           int32_t tiles)
{
    milrt_winograd_layout layout;
    layout.input_pitch = (channels + 15) / 16 * 16;
    layout.sum_pitch = rows < MILRT_WINOGRAD_PASS ? (rows + 15) / 16 * 16 : MILRT_WINOGRAD_PASS;
    layout.input_plane = milrt_winograd_plane(tiles, layout.input_pitch);
    layout.sum_plane = milrt_winograd_plane(tiles, layout.sum_pitch);
    layout.weight_plane = milrt_winograd_plane(channels, layout.sum_pitch);
    return layout;
}

/* In the arena: the transformed weights of `chunk` output channels. */
static inline int64_t milrt_winograd_packed_bytes(const milrt_winograd_layout *layout,
                                                  int32_t chunk)
{
    const int64_t passes = (chunk + MILRT_WINOGRAD_PASS - 1) / MILRT_WINOGRAD_PASS;
    return 4 * passes * MILRT_WINOGRAD_POINTS * layout->weight_plane;
}

/* A worker's scratch after the strips; see kernels/winograd/job.h. */
static inline int64_t milrt_winograd_scratch_bytes(const milrt_winograd_layout *layout)
{
    const int64_t planes = (int64_t)layout->input_plane + layout->sum_plane;
    return 4 * (MILRT_WINOGRAD_POINTS * planes + layout->input_pitch + layout->sum_pitch +
                (int64_t)MILRT_WINOGRAD_OUTPUTS * MILRT_WINOGRAD_STAGE + MILRT_WINOGRAD_SPARE);
}

#endif
