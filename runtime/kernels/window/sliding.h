/* The usual depthwise convolution: 3x3 neighbouring taps, at a stride of 1 or 2. The window slides
 * along the tile with the sums that it has begun in registers, so each column of inputs is loaded
 * once. It takes a cache line of channels at a time: pixels that lie a power of two apart share a
 * few sets of the cache, and would be gone by a second visit. */
#ifndef MILRT_KERNELS_WINDOW_SLIDING_H
#define MILRT_KERNELS_WINDOW_SLIDING_H

#include "job.h"

enum {
    SLIDING_TAPS = 3, /* along each axis */
    SLIDING_VECTORS = MILRT_LANES == 16 ? 2 : 4,
    SLIDING_LANES = SLIDING_VECTORS * MILRT_LANES
};

/* Three lines of the input. One that is padding stays at a pixel of zeros. */
typedef struct {
    const char *at[SLIDING_TAPS];
    ptrdiff_t step[SLIDING_TAPS];
    int32_t x;
    int32_t width;
} sliding_column;

/* Results go there as floats, or else within `bounds` as fp16. */
typedef struct {
    char *to;
    ptrdiff_t step; /* in bytes, between pixels */
    int32_t pixels;
    vector_bounds bounds;
} sliding_target;

/* The choices that are constants in each copy of the loops. */
typedef struct {
    bool half;
    int stride;
    bool bounded;
    int vectors;
} sliding_kind;

/* For one vector of channels. */
typedef struct {
    vf weights[SLIDING_TAPS * SLIDING_TAPS];
    vf bias;
} sliding_filter;

/* The sums of the pixels that the window has begun. */
typedef struct {
    vf started[SLIDING_VECTORS]; /* have the first column of their taps */
    vf middle[SLIDING_VECTORS];  /* have the first two */
} sliding_sums;

/* What a column is to the windows that meet it. At a stride of 1 it is all three. */
enum {
    AS_FIRST = 1,
    AS_MIDDLE = 2,
    AS_LAST = 4
};

/* Adds one vector of the column to a sum for each of its roles. */
MILRT_INLINE void add_column(bool half, const sliding_column *column, int vector,
                             const sliding_filter *filter, vf in_role[SLIDING_TAPS])
{
    MILRT_UNROLL
    for (int y = 0; y < SLIDING_TAPS; y++) {
        const char *from = column->at[y] + vector * MILRT_LANES * (half ? 2 : 4);
        const vf input = load_some(half, from, MILRT_LANES);
        MILRT_UNROLL
        for (int x = 0; x < SLIDING_TAPS; x++) {
            in_role[x] = vf_fma(input, filter->weights[y * SLIDING_TAPS + x], in_role[x]);
        }
    }
}

MILRT_INLINE void store_slid(bool bounded, const sliding_target *target, int vector, vf sum)
{
    store_some(bounded, target->to + vector * MILRT_LANES * (bounded ? 2 : 4),
               bounded ? within_bounds(sum, target->bounds) : sum, MILRT_LANES);
}

/* Adds the column to the sums that it belongs to, stores those that it ends, and moves on. */
MILRT_INLINE void slide(sliding_kind kind, int roles, bool inside, const sliding_filter *filters,
                        sliding_column *column, sliding_sums *sums, sliding_target *target)
{
    MILRT_UNROLL
    for (int v = 0; v < kind.vectors; v++) {
        vf in_role[SLIDING_TAPS] = {filters[v].bias, sums->started[v], sums->middle[v]};
        if (inside) {
            add_column(kind.half, column, v, &filters[v], in_role);
        }
        sums->started[v] = roles & AS_FIRST ? in_role[0] : sums->started[v];
        sums->middle[v] = roles & AS_MIDDLE ? in_role[1] : sums->middle[v];
        if (roles & AS_LAST) {
            store_slid(kind.bounded, target, v, in_role[2]);
        }
    }
    MILRT_UNROLL
    for (int y = 0; y < SLIDING_TAPS; y++) {
        column->at[y] += inside ? column->step[y] : 0;
    }
    target->to += roles & AS_LAST ? target->step : 0;
}

MILRT_INLINE void slide_anywhere(sliding_kind kind, int roles, const sliding_filter *filters,
                                 sliding_column *column, sliding_sums *sums, sliding_target *target)
{
    if ((uint32_t)column->x++ < (uint32_t)column->width) {
        slide(kind, roles, true, filters, column, sums, target);
    } else {
        slide(kind, roles, false, filters, column, sums, target);
    }
}

MILRT_INLINE void slide_along(sliding_kind kind, const sliding_filter *filters,
                              sliding_column column, sliding_target target)
{
    const int ending = kind.stride == 1 ? AS_FIRST | AS_MIDDLE | AS_LAST : AS_FIRST | AS_LAST;
    sliding_sums sums;
    MILRT_UNROLL
    for (int v = 0; v < kind.vectors; v++) {
        sums.started[v] = vf_zero();
        sums.middle[v] = vf_zero();
    }
    slide_anywhere(kind, AS_FIRST, filters, &column, &sums, &target);
    if (kind.stride == 1) {
        slide_anywhere(kind, AS_FIRST | AS_MIDDLE, filters, &column, &sums, &target);
    }
    for (int32_t left = target.pixels; left > 0; left--) {
        if (kind.stride == 2) {
            slide_anywhere(kind, AS_MIDDLE, filters, &column, &sums, &target);
        }
        slide_anywhere(kind, ending, filters, &column, &sums, &target);
    }
}

MILRT_INLINE void load_channels(const milrt_run *run, const milrt_view *view, int32_t channel,
                                int rows, vf *to)
{
    const char *base = view_base(run, view);
    const ptrdiff_t stride = view->rows.stride;
    if (view->type == MILRT_F16) {
        MILRT_UNROLL
        for (int i = 0; i < rows; i++) {
            to[i] = load_some(true, base + (i * stride + channel) * 2, MILRT_LANES);
        }
        return;
    }
    MILRT_UNROLL
    for (int i = 0; i < rows; i++) {
        to[i] = load_some(false, base + (i * stride + channel) * 4, MILRT_LANES);
    }
}

/* The pixels are read across memory, which no CPU foresees. So each group of channels fetches its
 * share of what follows the tile. */
MILRT_INLINE void fetch_share(const char *first, ptrdiff_t pixel_step, int32_t pixels,
                              ptrdiff_t channel_offset, ptrdiff_t group_bytes)
{
    const ptrdiff_t start = pixels * (pixel_step + channel_offset);
    for (ptrdiff_t i = 0; i < pixels * group_bytes; i += 64) {
        prefetch_at(first, (size_t)(start + i));
    }
}

/* Takes the tile's channels from `c` on. */
MILRT_INLINE void slide_channels(sliding_kind kind, const window_job *job, milrt_tile tile,
                                 int32_t c, sliding_column column, sliding_target target)
{
    const ptrdiff_t bytes = kind.half ? 2 : 4;
    const ptrdiff_t lanes = kind.vectors * MILRT_LANES;
    MILRT_UNROLL
    for (int y = 0; y < SLIDING_TAPS; y++) {
        if (y >= SLIDING_TAPS - kind.stride && column.step[y] != 0) {
            fetch_share(column.at[y], column.step[y], tile.rows * kind.stride, c * bytes,
                        lanes * bytes);
        }
        column.at[y] += column.step[y] != 0 ? c * bytes : 0;
    }
    if (kind.bounded) {
        fetch_share(target.to, target.step, tile.rows, c * 2, lanes * 2);
    }
    target.to += c * (kind.bounded ? 2 : 4);

    sliding_filter filters[SLIDING_VECTORS];
    for (int v = 0; v < kind.vectors; v++) {
        const int32_t channel = tile.column + c + v * MILRT_LANES;
        load_channels(job->run, job->weights, channel, SLIDING_TAPS * SLIDING_TAPS,
                      filters[v].weights);
        filters[v].bias = vf_zero();
        if (job->bias) {
            load_channels(job->run, job->bias, channel, 1, &filters[v].bias);
        }
    }
    slide_along(kind, filters, column, target);
}

/* The last vector of channels overlaps the one before. */
MILRT_INLINE void slide_tile_as(sliding_kind kind, const window_job *job, milrt_tile tile,
                                const sliding_column *column, const sliding_target *target)
{
    int32_t c = 0;
    for (; c + SLIDING_LANES <= tile.columns; c += SLIDING_LANES) {
        slide_channels(kind, job, tile, c, *column, *target);
    }
    kind.vectors = 1;
    for (; c < tile.columns; c += MILRT_LANES) {
        slide_channels(kind, job, tile, smaller_of(c, tile.columns - MILRT_LANES), *column,
                       *target);
    }
}

MILRT_INLINE void slide_tile(bool half, bool bounded, const window_job *job, milrt_tile tile,
                             const sliding_column *column, const sliding_target *target)
{
    if (job->window->stride[WINDOW_WIDTH] == 1) {
        slide_tile_as((sliding_kind){half, 1, bounded, SLIDING_VECTORS}, job, tile, column, target);
    } else {
        slide_tile_as((sliding_kind){half, 2, bounded, SLIDING_VECTORS}, job, tile, column, target);
    }
}

/* Fills strip 0, unless the job has bounds; then it stores the results. */
MILRT_NOINLINE void window_slide(const window_job *job, const milrt_strips *s,
                                 const window_origin *origin)
{
    static const float zeros[SLIDING_LANES];
    const milrt_window *window = job->window;
    const milrt_view *input = job->input;
    const milrt_tile tile = s->tile;
    sliding_column column = {.x = origin->start[WINDOW_WIDTH],
                             .width = window->input[WINDOW_WIDTH]};
    for (int y = 0; y < SLIDING_TAPS; y++) {
        const int32_t line = window_line(window, origin, 0, y);
        column.at[y] = (const char *)zeros;
        if (line >= 0 && column.x < column.width) {
            column.at[y] =
                view_address(job->run, input, line + larger_of(column.x, 0), tile.column);
            column.step[y] = (ptrdiff_t)input->rows.stride * element_bytes(input->type);
        }
    }
    sliding_target target = {
        .to = (char *)s->lanes, .step = (ptrdiff_t)tile.columns * 4, .pixels = tile.rows};
    if (job->bounds) {
        target.to = view_address(job->run, &job->result->output, tile.row, tile.column);
        target.step = (ptrdiff_t)job->result->output.rows.stride * 2;
        target.bounds = bounds_in_vectors(job->bounds);
        slide_tile(true, true, job, tile, &column, &target);
    } else if (input->type == MILRT_F16) {
        slide_tile(true, false, job, tile, &column, &target);
    } else {
        slide_tile(false, false, job, tile, &column, &target);
    }
}

static inline bool window_suits_sliding(const window_job *job)
{
    const milrt_window *window = job->window;
    return window->kernel[WINDOW_DEPTH] == 1 && window->kernel[WINDOW_HEIGHT] == SLIDING_TAPS &&
           window->kernel[WINDOW_WIDTH] == SLIDING_TAPS && window->dilation[WINDOW_WIDTH] == 1 &&
           window->stride[WINDOW_WIDTH] <= 2 && job->input->rows.stride > 0 &&
           (!job->bias || window_is_channels_last(job->bias));
}

#endif
