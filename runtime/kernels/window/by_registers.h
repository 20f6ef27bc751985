/* Fills a tile from channels-last input, keeping a vector of channels for each of a group of
 * pixels in registers over the whole window. Neighbouring taps share the inputs that they load. */
#ifndef MILRT_KERNELS_WINDOW_BY_REGISTERS_H
#define MILRT_KERNELS_WINDOW_BY_REGISTERS_H

#include "job.h"

enum {
    WINDOW_GROUP = MILRT_REGISTERS >= 16 ? 8 : 4,
    WINDOW_SHARING_TAPS = 3
};

/* The choices that are constants in each copy of the loops. */
typedef struct {
    window_fold fold;
    bool half;    /* the input is fp16 */
    bool partial; /* the tile has less than a vector of channels */
} window_variant;

/* A line of input and a line of taps. Distances are in bytes. Offsets into the line wrap around
 * in the padding before it, so that one comparison finds the padding on both sides. */
typedef struct {
    const char *line;
    size_t line_bytes;
    size_t offset; /* of what the group's first pixel meets at the next tap */
    size_t pixel_step;
    size_t output_step;
    size_t tap_step;
    const char *weight;
    ptrdiff_t weight_step;
    bool half_weights;
    int32_t lanes;
} window_cursor;

MILRT_INLINE vf window_next_weight(window_variant variant, window_cursor *at)
{
    if (variant.fold != WINDOW_WEIGHTED) {
        return vf_zero();
    }
    const char *weight = at->weight;
    at->weight += at->weight_step;
    return load_some(at->half_weights, weight, at->lanes);
}

/* Folds `taps` taps. Of inputs that lie `step` apart, pixel p meets number p * stride + tap. */
MILRT_INLINE void window_fold_taps(window_variant variant, vf sums[WINDOW_GROUP], window_cursor *at,
                                   int taps, int stride, size_t step)
{
    vf weights[WINDOW_SHARING_TAPS];
    MILRT_UNROLL
    for (int tap = 0; tap < taps; tap++) {
        weights[tap] = window_next_weight(variant, at);
    }
    size_t offset = at->offset;
    MILRT_UNROLL
    for (int i = 0; i < (WINDOW_GROUP - 1) * stride + taps; i++, offset += step) {
        if (offset >= at->line_bytes) {
            continue;
        }
        const vf input = load_some(variant.half, at->line + offset, at->lanes);
        MILRT_UNROLL
        for (int tap = 0; tap < taps; tap++) {
            const int p = (i - tap) / stride;
            if (i >= tap && (i - tap) % stride == 0 && p < WINDOW_GROUP) {
                sums[p] = window_combine(variant.fold, sums[p], input, weights[tap]);
            }
        }
    }
    at->offset += (size_t)taps * at->tap_step;
}

MILRT_INLINE void window_fold_line(window_variant variant, vf sums[WINDOW_GROUP], window_cursor at,
                                   int32_t taps)
{
    const bool may_share = !variant.partial && MILRT_REGISTERS >= 16;
    if (may_share && at.output_step == at.tap_step) {
        for (; taps >= WINDOW_SHARING_TAPS; taps -= WINDOW_SHARING_TAPS) {
            window_fold_taps(variant, sums, &at, WINDOW_SHARING_TAPS, 1, at.tap_step);
        }
        if (variant.fold == WINDOW_WEIGHTED && taps == 2) {
            window_fold_taps(variant, sums, &at, 2, 1, at.tap_step);
            return;
        }
    } else if (may_share && variant.fold == WINDOW_WEIGHTED && at.output_step == 2 * at.tap_step) {
        for (; taps >= WINDOW_SHARING_TAPS; taps -= WINDOW_SHARING_TAPS) {
            window_fold_taps(variant, sums, &at, WINDOW_SHARING_TAPS, 2, at.tap_step);
        }
    }
    for (; taps > 0; taps--) {
        window_fold_taps(variant, sums, &at, 1, 1, at.output_step);
    }
}

/* `at` comes pointing to the first pixel of the input and to the first tap. */
MILRT_INLINE void window_fold_group(window_variant variant, vf sums[WINDOW_GROUP], window_cursor at,
                                    const milrt_window *window, const window_origin *origin)
{
    const char *input = at.line;
    const int32_t taps = window->kernel[WINDOW_WIDTH];
    for (int32_t z = 0; z < window->kernel[WINDOW_DEPTH]; z++) {
        for (int32_t y = 0; y < window->kernel[WINDOW_HEIGHT]; y++) {
            const int32_t line = window_line(window, origin, z, y);
            if (line >= 0) {
                at.line = input + (size_t)line * at.pixel_step;
                window_fold_line(variant, sums, at, taps);
            }
            if (variant.fold == WINDOW_WEIGHTED) {
                at.weight += taps * at.weight_step;
            }
        }
    }
}

static inline window_cursor window_cursor_of(const window_job *job, const milrt_strips *s,
                                             const window_origin *origin)
{
    const milrt_window *window = job->window;
    const size_t step = (size_t)job->input->rows.stride * (size_t)element_bytes(job->input->type);
    window_cursor at = {
        .line = view_address(job->run, job->input, 0, s->tile.column),
        .line_bytes = step * (size_t)window->input[WINDOW_WIDTH],
        .offset = step * (size_t)origin->start[WINDOW_WIDTH],
        .pixel_step = step,
        .output_step = step * (size_t)window->stride[WINDOW_WIDTH],
        .tap_step = step * (size_t)window->dilation[WINDOW_WIDTH],
    };
    if (job->weights) {
        at.weight = view_address(job->run, job->weights, 0, s->tile.column);
        at.weight_step = (ptrdiff_t)job->weights->rows.stride * element_bytes(job->weights->type);
        at.half_weights = job->weights->type == MILRT_F16;
    }
    return at;
}

/* The last vector of channels overlaps the one before it. */
MILRT_INLINE void window_fill_as(window_variant variant, const window_job *job,
                                 const milrt_strips *s, const window_origin *origin)
{
    const milrt_tile tile = s->tile;
    const int32_t lanes = variant.partial ? tile.columns : MILRT_LANES;
    const window_cursor corner = window_cursor_of(job, s, origin);
    const bool biased = variant.fold == WINDOW_WEIGHTED && job->bias;
    for (int32_t next = 0; next < tile.columns; next += MILRT_LANES) {
        const ptrdiff_t c = smaller_of(next, tile.columns - lanes);
        window_cursor at = corner;
        at.lanes = lanes;
        at.line += c * (variant.half ? 2 : 4);
        if (variant.fold == WINDOW_WEIGHTED) {
            at.weight += c * (at.half_weights ? 2 : 4);
        }
        const vf start =
            biased ? load_some(false, strip_lanes(s, 1) + c, lanes) : window_start(variant.fold);
        for (ptrdiff_t first = 0; first < tile.rows; first += WINDOW_GROUP) {
            vf sums[WINDOW_GROUP];
            MILRT_UNROLL
            for (int p = 0; p < WINDOW_GROUP; p++) {
                sums[p] = start;
            }
            window_fold_group(variant, sums, at, job->window, origin);
            /* The strip has room for whole groups. */
            float *results = s->lanes + first * tile.columns + c;
            MILRT_UNROLL
            for (ptrdiff_t p = 0; p < WINDOW_GROUP; p++) {
                store_some(false, results + p * tile.columns, sums[p], lanes);
            }
            at.offset += WINDOW_GROUP * at.output_step;
        }
    }
}

MILRT_INLINE void window_fill_by_registers(window_fold fold, const window_job *job,
                                           const milrt_strips *s, const window_origin *origin)
{
    const bool half = job->input->type == MILRT_F16;
    if (s->tile.columns < MILRT_LANES) {
        window_fill_as((window_variant){fold, half, true}, job, s, origin);
    } else if (half) {
        window_fill_as((window_variant){fold, true, false}, job, s, origin);
    } else {
        window_fill_as((window_variant){fold, false, false}, job, s, origin);
    }
}

MILRT_NOINLINE void window_fill_sums(const window_job *job, const milrt_strips *s,
                                     const window_origin *origin)
{
    window_fill_by_registers(WINDOW_SUM, job, s, origin);
}

MILRT_NOINLINE void window_fill_largest(const window_job *job, const milrt_strips *s,
                                        const window_origin *origin)
{
    window_fill_by_registers(WINDOW_LARGEST, job, s, origin);
}

MILRT_NOINLINE void window_fill_weighted(const window_job *job, const milrt_strips *s,
                                         const window_origin *origin)
{
    if (job->bias) {
        const milrt_tile channels = {0, s->tile.column, 1, s->tile.columns};
        load_tile(job->run, job->bias, channels, strip_lanes(s, 1), channels.columns);
    }
    window_fill_by_registers(WINDOW_WEIGHTED, job, s, origin);
}

static inline bool window_is_channels_last(const milrt_view *view)
{
    return axis_is_plain(&view->rows) && axis_is_plain(&view->columns) && view->columns.stride == 1;
}

/* With very few channels, most of each register would be idle. */
static inline bool window_suits_registers(const window_job *job)
{
    return job->channels > MILRT_LANES / 4 && job->input->rows.stride > 0 &&
           window_is_channels_last(job->input) &&
           (!job->weights || window_is_channels_last(job->weights));
}

#endif
