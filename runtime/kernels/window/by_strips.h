/* Fills a tile one tap at a time, through strips. This is little code and suits any view. As a
 * strip has no gaps between pixels, it also keeps vectors full when channels are few. */
#ifndef MILRT_KERNELS_WINDOW_BY_STRIPS_H
#define MILRT_KERNELS_WINDOW_BY_STRIPS_H

#include "job.h"

enum {
    WINDOW_INPUT_STRIP = 1,
    WINDOW_WEIGHT_STRIP = 2
};

/* Loads the tile's channels from `count` rows that lie `step` apart. */
MILRT_NOINLINE void window_load_rows(const milrt_strips *s, int to, const milrt_view *view,
                                     int32_t row, int32_t step, int32_t count)
{
    float *lanes = strip_lanes(s, to);
    milrt_view spaced = *view;
    spaced.rows.inner = NULL;
    for (int32_t done = 0; done < count;) {
        const int32_t first = row + done * step;
        const int32_t even = axis_run(&view->rows, first, (count - done - 1) * step + 1);
        const int32_t rows = step == 0 ? count : pieces_of(even, step);
        const ptrdiff_t offset = axis_offset(&view->rows, first) * element_bytes(view->type);
        spaced.offset = view->offset + (size_t)offset;
        spaced.rows.stride = rows > 1 ? axis_step(&view->rows) * step : 0;
        const milrt_tile tile = {0, s->tile.column, rows, s->tile.columns};
        load_tile(s->run, &spaced, tile, lanes + (ptrdiff_t)done * tile.columns, tile.columns);
        done += rows;
    }
}

MILRT_INLINE void window_fold_some(window_fold fold, float *sums, const float *inputs,
                                   ptrdiff_t strip, int32_t count)
{
    const vf weight = fold == WINDOW_WEIGHTED ? load_some(false, inputs + strip, count) : vf_zero();
    const vf input = load_some(false, inputs, count);
    store_some(false, sums, window_combine(fold, load_some(false, sums, count), input, weight),
               count);
}

static inline void window_fold_strip(window_fold fold, const milrt_strips *s, float *sums,
                                     int32_t count)
{
    const float *inputs = strip_lanes(s, WINDOW_INPUT_STRIP);
    const ptrdiff_t strip = s->length;
    int32_t i = 0;
    for (; i + MILRT_LANES <= count; i += MILRT_LANES) {
        window_fold_some(fold, sums + i, inputs + i, strip, MILRT_LANES);
    }
    if (MILRT_LANES > 1 && i < count) {
        window_fold_some(fold, sums + i, inputs + i, strip, count - i);
    }
}

/* The tile's first pixel meets position `x` of the line. */
static inline void window_fold_tap(const window_job *job, const milrt_strips *s, int32_t line,
                                   int32_t x, int32_t tap)
{
    const int32_t stride = job->window->stride[WINDOW_WIDTH];
    const int32_t width = job->window->input[WINDOW_WIDTH];
    const int32_t first = x < 0 ? pieces_of(-x, stride) : 0;
    const int32_t end = x < width ? smaller_of(pieces_of(width - x, stride), s->tile.rows) : 0;
    if (first >= end) {
        return;
    }
    const int32_t row = line + (x + first * stride);
    window_load_rows(s, WINDOW_INPUT_STRIP, job->input, row, stride, end - first);
    if (job->weights) {
        window_load_rows(s, WINDOW_WEIGHT_STRIP, job->weights, tap, 0, end - first);
    }
    float *sums = s->lanes + (ptrdiff_t)first * s->tile.columns;
    window_fold_strip(job->fold, s, sums, (end - first) * s->tile.columns);
}

static inline void window_fill_by_strips(const window_job *job, const milrt_strips *s,
                                         const window_origin *origin)
{
    const milrt_window *window = job->window;
    const int32_t *kernel = window->kernel;
    for (int32_t i = 0; i < s->count; i += MILRT_LANES) {
        vf_store(s->lanes + i, window_start(job->fold));
    }
    if (job->bias) {
        window_load_rows(s, 0, job->bias, 0, 0, s->tile.rows);
    }
    for (int32_t taps = 0; taps < kernel[WINDOW_DEPTH] * kernel[WINDOW_HEIGHT]; taps++) {
        const int32_t line =
            window_line(window, origin, taps / kernel[WINDOW_HEIGHT], taps % kernel[WINDOW_HEIGHT]);
        for (int32_t j = 0; j < kernel[WINDOW_WIDTH] && line >= 0; j++) {
            const int32_t x = origin->start[WINDOW_WIDTH] + j * window->dilation[WINDOW_WIDTH];
            window_fold_tap(job, s, line, x, taps * kernel[WINDOW_WIDTH] + j);
        }
    }
}

#endif
