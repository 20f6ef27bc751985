/* Reading tokens as floats: rows of the input, or the windows of a convolution. */
#ifndef MILRT_KERNELS_CONTRACTION_GATHER_H
#define MILRT_KERNELS_CONTRACTION_GATHER_H

#include "decoder.h"

static inline int32_t window_channels(const milrt_contract_step *step)
{
    const int32_t *kernel = step->window.kernel;
    return step->depth / (kernel[0] * kernel[1] * kernel[2]);
}

/* Neighbouring windows along the width. */
typedef struct {
    int32_t image;
    int32_t corner[3]; /* of the first */
    int32_t count;
} window_group;

MILRT_INLINE window_group row_of_windows(const milrt_window *window, int32_t token, int32_t limit)
{
    window_group group = {
        token, {0, 0, 0}, smaller_of(limit, window->output[2] - token % window->output[2])};
    for (int axis = 2; axis >= 0; axis--) {
        group.corner[axis] =
            group.image % window->output[axis] * window->stride[axis] - window->before[axis];
        group.image /= window->output[axis];
    }
    return group;
}

/* As many as meet the same padding. */
static inline window_group windows_from(const milrt_window *window, int32_t token, int32_t limit)
{
    window_group group = row_of_windows(window, token, limit);
    const int32_t last = group.corner[2] + (window->kernel[2] - 1) * window->dilation[2];
    const bool inside = group.corner[2] >= 0 && last < window->input[2];
    group.count =
        inside ? smaller_of(group.count, (window->input[2] - 1 - last) / window->stride[2] + 1) : 1;
    return group;
}

/* Reads one tap of each window, from `channel` on, and the taps that follow it in memory.
 * `tile` has the first pixel, the windows, and the most columns wanted. Returns the columns read.
 */
static inline int32_t gather_taps(const milrt_run *run, const milrt_contract_step *step,
                                  milrt_tile tile, int32_t channels, int32_t later_taps, float *to,
                                  ptrdiff_t pitch)
{
    const milrt_view *input = &step->input;
    const int32_t stride = step->window.stride[2];
    const int32_t pixels = (tile.rows - 1) * stride + later_taps + 1;
    const int32_t wanted = tile.columns;
    tile.columns = smaller_of(wanted, channels - tile.column);
    if (!axis_is_plain(&input->columns) || axis_run(&input->rows, tile.row, pixels) < pixels) {
        for (int32_t i = 0; i < tile.rows; i++) {
            const milrt_tile pixel = {tile.row + i * stride, tile.column, 1, tile.columns};
            load_tile(run, input, pixel, to + i * pitch, pitch);
        }
        return tile.columns;
    }
    const ptrdiff_t bytes = element_bytes(input->type);
    const ptrdiff_t pixel_step = axis_step(&input->rows) * bytes;
    const ptrdiff_t channel_step = channels == 1 ? pixel_step : input->columns.stride * bytes;
    if (pixel_step == channel_step * channels) {
        tile.columns = smaller_of(wanted, (later_taps + 1) * channels - tile.column);
    }
    char *first = view_address(run, input, tile.row, tile.column);
    tile_block block = {
        input->type, first, pixel_step * stride, channel_step, tile.rows, tile.columns, to, pitch};
    const int32_t columns = tile.columns;
    move_block(&block, false);
    return columns;
}

/* Columns `first` up to `end` of a group's windows. */
static void gather_group(const milrt_run *run, const milrt_contract_step *step,
                         const window_group *group, int32_t first, int32_t end, float *to,
                         ptrdiff_t pitch)
{
    const milrt_window *window = &step->window;
    const int32_t *kernel = window->kernel;
    const int32_t channels = window_channels(step);
    for (int32_t k = first, columns = 0; k < end; k += columns, to += columns) {
        const int32_t tap = k / channels;
        const int32_t line = tap / kernel[2];
        const int32_t taps[3] = {line / kernel[1], line % kernel[1], tap % kernel[2]};
        int32_t pixel = group->image;
        int32_t position = 0;
        bool inside = true;
        int axis = 0;
        for (; axis < 3 && inside; axis++) {
            position = group->corner[axis] + taps[axis] * window->dilation[axis];
            inside = position >= 0 && position < window->input[axis];
            pixel = inside ? pixel * window->input[axis] + position : 0;
        }
        if (inside) {
            const int32_t later = smaller_of(kernel[2] - taps[2], window->input[2] - position) - 1;
            const milrt_tile tile = {pixel, k % channels, group->count, end - k};
            columns = gather_taps(run, step, tile, channels, window->dilation[2] == 1 ? later : 0,
                                  to, pitch);
            continue;
        }
        /* Padding goes on to the end of the kernel's line, unless the image starts within it. */
        int32_t padded = kernel[2] - taps[2];
        if (axis == 3 && position < 0) {
            padded = smaller_of(padded, pieces_of(-position, window->dilation[2]));
        }
        columns = smaller_of(end - k, padded * channels - k % channels);
        for (int32_t i = 0; i < group->count; i++) {
            clear_floats(to + i * pitch, columns);
        }
    }
}

/* The tile's rows are tokens, counted through all the batches, and its columns their depth. */
MILRT_NOINLINE void gather_tokens(const milrt_run *run, const milrt_contract_step *step,
                                  milrt_tile tile, float *to, ptrdiff_t pitch)
{
    if (!step->has_window) {
        load_tile(run, &step->input, tile, to, pitch);
        return;
    }
    for (int32_t t = 0; t < tile.rows;) {
        const window_group group = windows_from(&step->window, tile.row + t, tile.rows - t);
        gather_group(run, step, &group, tile.column, tile.column + tile.columns, to + t * pitch,
                     pitch);
        t += group.count;
    }
}

#endif
