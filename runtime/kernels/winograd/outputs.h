/* Transforming the sums back into pixels, and finishing those. */
#ifndef MILRT_KERNELS_WINOGRAD_OUTPUTS_H
#define MILRT_KERNELS_WINOGRAD_OUTPUTS_H

#include "transforms.h"

/* Tiles side by side, for the output channels of one pass. */
typedef struct {
    milrt_tile results; /* of the first row of pixels */
    int32_t height;
    int32_t pitch; /* between pixels in the stage */
} staged_tiles;

static inline milrt_tile staged_row(const winograd_job *job, const staged_tiles *staged, int32_t y)
{
    milrt_tile row = staged->results;
    row.row += y * job->batch.step->window.output[2];
    return row;
}

static inline float dot_of_floats(const float *a, const float *b, int32_t count)
{
    vf sum = vf_zero();
    for (int32_t i = 0; i < count; i += MILRT_LANES) {
        const int32_t some = smaller_of(count - i, MILRT_LANES);
        sum = vf_fma(load_some(false, a + i, some), load_some(false, b + i, some), sum);
    }
    return vf_sum(sum);
}

/* Computes the results of a few pixels by the definition. */
MILRT_NOINLINE void convolve_directly(const winograd_job *job, const winograd_space *space,
                                      milrt_tile results, float *to, ptrdiff_t pitch)
{
    const int32_t depth = job->batch.step->depth;
    float(*const weights)[MILRT_BLOCK] = (void *)space->spare;
    float(*const windows)[MILRT_BLOCK] = weights + 1;
    for (int32_t k = 0; k < depth; k += MILRT_BLOCK) {
        const int32_t count = smaller_of(depth - k, MILRT_BLOCK);
        read_floats(&job->batch, false, (milrt_tile){results.row, k, results.rows, count},
                    (float *)windows, MILRT_BLOCK);
        for (int32_t o = 0; o < results.columns; o++) {
            read_floats(&job->batch, true, (milrt_tile){results.column + o, k, 1, count},
                        (float *)weights, MILRT_BLOCK);
            for (int32_t x = 0; x < results.rows; x++) {
                const float so_far = k == 0 ? space->bias[o] : to[x * pitch + o];
                to[x * pitch + o] = so_far + dot_of_floats(windows[x], *weights, count);
            }
        }
    }
}

/* Stages the tile that starts `x` pixels in. The transforms would spread an infinity or a NaN over
 * the whole tile, and may overflow where the convolution does not; such a tile is computed again.
 */
MILRT_NOINLINE void stage_tile(const winograd_job *job, const winograd_space *space,
                               const staged_tiles *staged, int32_t x, const float *sums)
{
    const ptrdiff_t plane = job->layout.sum_plane;
    const ptrdiff_t pitch = staged->pitch;
    const float *bias = space->bias;
    float *to = space->stage + x * pitch;
    vf witness = vf_zero();
    for (ptrdiff_t o = 0; o < pitch; o += MILRT_LANES) {
        witness =
            vf_add(witness, transform_sums(sums + o, plane, vf_load(bias + o), to + o, pitch));
    }
    if (vm_all(vf_less(vf_abs(witness), vf_set(INFINITY)))) {
        return;
    }
    for (int32_t y = 0; y < staged->height; y++, to += MILRT_WINOGRAD_STAGE) {
        milrt_tile results = staged_row(job, staged, y);
        results.row += x;
        results.rows = smaller_of(results.rows - x, MILRT_WINOGRAD_OUTPUTS);
        convolve_directly(job, space, results, to, pitch);
    }
}

/* Finishes `count` tiles from `first` on, for the pass that starts at `row`. */
static void finish_points(const winograd_job *job, winograd_space *space, int32_t first,
                          int32_t count, int32_t row)
{
    const milrt_contract_step *step = job->batch.step;
    const int32_t height = step->window.output[1];
    const int32_t width = step->window.output[2];
    staged_tiles staged;
    staged.results.column = job->first_row + row;
    staged.results.columns = smaller_of(job->rows - row, MILRT_WINOGRAD_PASS);
    staged.pitch = rounded_up(staged.results.columns, MILRT_LANES);
    clear_floats(space->bias, staged.pitch);
    read_bias(&job->batch, staged.results.column, staged.results.columns, space->bias);

    const int32_t most_tiles = MILRT_WINOGRAD_STAGE / MILRT_WINOGRAD_OUTPUTS / staged.pitch;
    for (int32_t tile = 0; tile < count;) {
        const tile_corner corner = corner_of_tile(job, first + tile);
        const int32_t pixels = smaller_of(count - tile, most_tiles) * MILRT_WINOGRAD_OUTPUTS;
        staged.results.row = (corner.image * height + corner.y) * width + corner.x;
        staged.results.rows = smaller_of(pixels, width - corner.x);
        staged.height = smaller_of(height - corner.y, MILRT_WINOGRAD_OUTPUTS);
        for (int32_t x = 0; x < staged.results.rows; x += MILRT_WINOGRAD_OUTPUTS, tile++) {
            stage_tile(job, space, &staged, x,
                       space->sums + (ptrdiff_t)tile * job->layout.sum_pitch);
        }
        for (int32_t y = 0; y < staged.height; y++) {
            finish_tile(&space->strips, &step->result, staged_row(job, &staged, y),
                        space->stage + (ptrdiff_t)y * MILRT_WINOGRAD_STAGE, staged.pitch);
        }
    }
}

#endif
