/* Reading the windows of a convolution over a few channels, such as an image's. A line of such a
 * window is a vector or two, and finding it would take far longer than moving it. So the input
 * under a whole row of windows is staged once, padding included, and the lines are cut from that.
 */
#ifndef MILRT_KERNELS_CONTRACTION_NARROW_WINDOWS_H
#define MILRT_KERNELS_CONTRACTION_NARROW_WINDOWS_H

#include "gather.h"

enum {
    STAGED_FLOATS = 512,
    NARROW_LINE = 64 /* elements of a window that lie side by side */
};

/* Lines are moved in whole vectors, so the last needs room to spill. */
static inline bool has_narrow_windows(const milrt_contract_step *step, ptrdiff_t pitch)
{
    if (!step->has_window || step->depth == 0 || step->depth + MILRT_LANES > pitch + 1) {
        return false;
    }
    const milrt_window *window = &step->window;
    const int32_t channels = window_channels(step);
    return window->dilation[2] == 1 && window->stride[2] <= window->kernel[2] &&
           window->kernel[2] * channels <= NARROW_LINE;
}

/* Stages `pixels` pixels from position `x` of the input line that starts at pixel `line`. */
static inline void stage_line(const milrt_run *run, const milrt_contract_step *step, int32_t line,
                              int32_t x, int32_t pixels, int32_t channels, float *stage)
{
    const int32_t before = smaller_of(larger_of(-x, 0), pixels);
    const int32_t end = larger_of(smaller_of(step->window.input[2] - x, pixels), before);
    clear_floats(stage, before * channels);
    clear_floats(stage + end * channels, (pixels - end) * channels + MILRT_LANES);
    const milrt_tile inside = {line + x + before, 0, end - before, channels};
    load_tile(run, &step->input, inside, stage + before * channels, channels);
}

/* `lines` are `step` apart in the stage, which is 0 for padding. */
static inline void cut_lines(const float *stage, ptrdiff_t step, int32_t lines, int32_t length,
                             float *to, ptrdiff_t pitch)
{
    for (ptrdiff_t k = 0; k < length; k += MILRT_LANES) {
        MILRT_UNROLL_SOME
        for (ptrdiff_t i = 0; i < lines; i++) {
            vf_store(to + i * pitch + k, vf_load(stage + i * step + k));
        }
    }
}

/* Reads the whole depth of `count` tokens from `token` on, as gather_tokens does. */
MILRT_NOINLINE void gather_narrow_windows(const milrt_run *run, const milrt_contract_step *step,
                                          int32_t token, int32_t count, float *to, ptrdiff_t pitch)
{
    static const float zeros[NARROW_LINE];
    float stage[STAGED_FLOATS + MILRT_LANES];
    const milrt_window *window = &step->window;
    const int32_t channels = window_channels(step);
    const int32_t length = window->kernel[2] * channels;
    const int32_t advance = window->stride[2] * channels;
    const int32_t most = (STAGED_FLOATS - length) / advance + 1;
    for (int32_t done = 0; done < count;) {
        const window_group group =
            row_of_windows(window, token + done, smaller_of(count - done, most));
        const int32_t pixels = (group.count - 1) * window->stride[2] + window->kernel[2];
        float *lines = to + done * pitch;
        for (int32_t i = 0; i < window->kernel[0]; i++) {
            for (int32_t j = 0; j < window->kernel[1]; j++, lines += length) {
                const int32_t z = group.corner[0] + i * window->dilation[0];
                const int32_t y = group.corner[1] + j * window->dilation[1];
                if (z < 0 || z >= window->input[0] || y < 0 || y >= window->input[1]) {
                    cut_lines(zeros, 0, group.count, length, lines, pitch);
                    continue;
                }
                const int32_t line = (group.image * window->input[0] + z) * window->input[1] + y;
                stage_line(run, step, line * window->input[2], group.corner[2], pixels, channels,
                           stage);
                cut_lines(stage, advance, group.count, length, lines, pitch);
            }
        }
        done += group.count;
    }
}

#endif
