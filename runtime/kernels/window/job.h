/* What pooling and depthwise convolution have in common. Both fill strip 0 with one tile at a time:
 * some channels of neighbouring pixels in one line of the output. */
#ifndef MILRT_KERNELS_WINDOW_JOB_H
#define MILRT_KERNELS_WINDOW_JOB_H

#include "../../steps/window.h"
#include "../bounds.h"

#include "../../steps/libm.h"

enum {
    WINDOW_DEPTH,
    WINDOW_HEIGHT,
    WINDOW_WIDTH
};

typedef enum {
    WINDOW_SUM,
    WINDOW_LARGEST,
    WINDOW_WEIGHTED
} window_fold;

typedef struct window_pass window_pass;

/* Where the window of a tile's first pixel starts, which may be in the padding. */
typedef struct {
    int32_t image;
    int32_t start[3];
} window_origin;

typedef struct window_job window_job;

/* Fills strip 0 for the tile that it is set to. */
typedef void window_filling(const window_job *job, const milrt_strips *s,
                            const window_origin *origin);

struct window_job {
    const milrt_run *run;
    const milrt_window *window;
    int32_t images;
    int32_t channels;
    window_fold fold;
    const milrt_view *input;
    const milrt_view *weights; /* NULL when pooling */
    const milrt_view *bias;    /* or NULL */
    const milrt_result *result;
    void (*run_pass)(const window_pass *pass); /* NULL without vectors, to leave that code out */

    window_filling *fill;
    const result_bounds *bounds; /* with these, `fill` finishes and stores the results itself */
    int32_t tile_pixels;
    int32_t tile_channels;
    int32_t tiles;
    int32_t tiles_per_item;
};

static inline bool window_is_channels_last(const milrt_view *view)
{
    return axis_is_plain(&view->rows) && axis_is_plain(&view->columns) && view->columns.stride == 1;
}

MILRT_INLINE vf window_start(window_fold fold)
{
    return vf_set(fold == WINDOW_LARGEST ? -INFINITY : 0.0F);
}

MILRT_INLINE vf window_combine(window_fold fold, vf so_far, vf input, vf weight)
{
    if (fold == WINDOW_WEIGHTED) {
        return vf_fma(input, weight, so_far);
    }
    return fold == WINDOW_LARGEST ? vf_max(so_far, input) : vf_add(so_far, input);
}

/* The first pixel of the input line under the given taps, or -1 if that line is padding. */
MILRT_INLINE int32_t window_line(const milrt_window *window, const window_origin *origin,
                                 int32_t depth_tap, int32_t height_tap)
{
    const int32_t *input = window->input;
    const int32_t z = origin->start[WINDOW_DEPTH] + depth_tap * window->dilation[WINDOW_DEPTH];
    const int32_t y = origin->start[WINDOW_HEIGHT] + height_tap * window->dilation[WINDOW_HEIGHT];
    if (z < 0 || z >= input[WINDOW_DEPTH] || y < 0 || y >= input[WINDOW_HEIGHT]) {
        return -1;
    }
    const int32_t plane = origin->image * input[WINDOW_DEPTH] + z;
    return (plane * input[WINDOW_HEIGHT] + y) * input[WINDOW_WIDTH];
}

#endif
