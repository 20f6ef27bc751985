/* Transforming the weights and the input's tiles into points. */
#ifndef MILRT_KERNELS_WINOGRAD_OPERANDS_H
#define MILRT_KERNELS_WINOGRAD_OPERANDS_H

#include "transforms.h"

enum {
    KERNEL_TAPS = MILRT_WINOGRAD_TAPS * MILRT_WINOGRAD_TAPS,
    /* The taps of so many channels of a panel fit in the sums of one group of tiles. */
    WEIGHT_ITEM_CHANNELS = 16
};

static inline int32_t weight_items_in_panel(const winograd_job *job)
{
    return pieces_of(job->channels, WEIGHT_ITEM_CHANNELS);
}

static void transform_weights_item(const void *shared, int32_t item, int worker)
{
    const winograd_job *job = shared;
    const milrt_decoder *dense = job->batch.weights;
    const int32_t row = item / weight_items_in_panel(job) * PANEL_LANES;
    const int32_t rows = smaller_of(job->rows - row, PANEL_LANES);
    const int32_t channel = item % weight_items_in_panel(job) * WEIGHT_ITEM_CHANNELS;
    const int32_t channels = smaller_of(job->channels - channel, WEIGHT_ITEM_CHANNELS);
    const int32_t lanes = rounded_up(rows, MILRT_LANES);
    const int32_t tap_floats = channels * lanes;

    float *taps = winograd_space_of(job, worker).sums;
    if (rows < lanes) {
        clear_floats(taps, KERNEL_TAPS * tap_floats);
    }
    const milrt_view transposed = {
        dense->type, MILRT_WEIGHTS, dense->matrix.offset, {1, NULL}, {dense->depth, NULL}};
    for (int32_t tap = 0; tap < KERNEL_TAPS; tap++) {
        const milrt_tile tile = {tap * job->channels + channel, job->first_row + row, channels,
                                 rows};
        load_tile(job->batch.run, &transposed, tile, taps + (ptrdiff_t)tap * tap_floats, lanes);
    }
    float *to = panel_weights(job, row) + (ptrdiff_t)channel * lanes;
    const ptrdiff_t plane = job->layout.weight_plane;
    for (int32_t i = 0; i < tap_floats; i += MILRT_LANES) {
        transform_taps(taps + i, tap_floats, to + i, plane);
    }
}

/* Finds the first channel of each of a tile's input pixels. */
static inline void find_pixels(const winograd_job *job, tile_corner corner, const char *zeros,
                               const char **pixels)
{
    const milrt_view *input = &job->batch.step->input;
    const milrt_window *window = &job->batch.step->window;
    const char *base = view_base(job->batch.run, input);
    const ptrdiff_t bytes = element_bytes(input->type);
    const int32_t width = window->input[2];
    const int32_t left = corner.x - window->before[2];
    const bool evenly_spaced =
        axis_is_plain(&input->rows) && left >= 0 && left <= width - MILRT_WINOGRAD_INPUTS;
    for (int32_t i = 0; i < MILRT_WINOGRAD_INPUTS; i++, pixels += MILRT_WINOGRAD_INPUTS) {
        const int32_t y = corner.y - window->before[1] + i;
        const bool inside = y >= 0 && y < window->input[1];
        const int32_t line = inside ? (corner.image * window->input[1] + y) * width : 0;
        if (inside && evenly_spaced) {
            const ptrdiff_t step = input->rows.stride * bytes;
            MILRT_UNROLL
            for (int32_t j = 0; j < MILRT_WINOGRAD_INPUTS; j++) {
                pixels[j] = base + (line + left) * step + j * step;
            }
            continue;
        }
        for (int32_t j = 0; j < MILRT_WINOGRAD_INPUTS; j++) {
            const int32_t x = left + j;
            const bool padding = !inside || x < 0 || x >= width;
            pixels[j] = padding ? zeros : base + axis_offset(&input->rows, line + x) * bytes;
        }
    }
}

MILRT_INLINE void transform_channels(bool half, const char *const *pixels, int32_t channels,
                                     float *to, ptrdiff_t plane)
{
    const ptrdiff_t bytes = half ? 2 : 4;
    int32_t c = 0;
    for (; c + MILRT_LANES <= channels; c += MILRT_LANES) {
        transform_input(half, pixels, c * bytes, MILRT_LANES, to + c, plane);
    }
    if (MILRT_LANES > 1 && c < channels) {
        transform_input(half, pixels, c * bytes, channels % MILRT_LANES, to + c, plane);
    }
}

/* Transforms `count` tiles from `first` on, and then tiles of zeros up to `padded`. */
MILRT_NOINLINE void transform_tiles(const winograd_job *job, const winograd_space *space,
                                    int32_t first, int32_t count, int32_t padded)
{
    const char *zeros = (const char *)space->zeros;
    clear_floats(space->zeros, job->channels);
    for (int32_t i = 0; i < padded; i++) {
        const char *pixels[MILRT_WINOGRAD_POINTS];
        if (i < count) {
            find_pixels(job, corner_of_tile(job, first + i), zeros, pixels);
        } else {
            for (int j = 0; j < MILRT_WINOGRAD_POINTS; j++) {
                pixels[j] = zeros;
            }
        }
        float *to = space->inputs + (ptrdiff_t)i * job->layout.input_pitch;
        if (job->batch.step->input.type == MILRT_F16) {
            transform_channels(true, pixels, job->channels, to, job->layout.input_plane);
        } else {
            transform_channels(false, pixels, job->channels, to, job->layout.input_plane);
        }
    }
}

#endif
