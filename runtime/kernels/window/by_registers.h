/* Fills a tile from channels-last input, a group of pixels at a time, by listing the addresses of
 * their windows for the loops in passes.h. One table serves all the tile's channels. */
#ifndef MILRT_KERNELS_WINDOW_BY_REGISTERS_H
#define MILRT_KERNELS_WINDOW_BY_REGISTERS_H

#include "passes.h"

enum {
    WINDOW_TABLE = MILRT_REGISTERS >= 16 ? 192 : 25
};

typedef struct {
    const window_job *job;
    window_pass pass;
    const char *input;   /* the tile's first channel of pixel 0 */
    const char *weights; /* and of tap 0 */
    const char *padding; /* a pixel that changes no result */
    ptrdiff_t pixel_step;
    const char *table[WINDOW_TABLE];
} window_lister;

/* Later passes carry on from the sums that this one leaves. */
static inline void window_flush(window_lister *lister, const char *const *table_end)
{
    window_pass *pass = &lister->pass;
    pass->table_end = table_end;
    lister->job->run_pass(pass);
    pass->from = pass->to;
    pass->from_pitch = pass->channels;
}

/* Lists `count` inputs of a line, from position `x` on and `step` apart. */
MILRT_INLINE void window_list_inputs(const window_lister *lister, const char **entries, int count,
                                     int32_t line, int32_t x, int32_t step)
{
    const char *pixels = lister->input + line * lister->pixel_step;
    const char *padding = lister->padding;
    const ptrdiff_t pixel_step = lister->pixel_step;
    const uint32_t width = (uint32_t)lister->job->window->input[WINDOW_WIDTH];
    if (x >= 0 && x + (int64_t)step * (count - 1) < width) {
        MILRT_UNROLL
        for (ptrdiff_t i = 0; i < count; i++) {
            entries[i] = pixels + (x + i * step) * pixel_step;
        }
        return;
    }
    MILRT_UNROLL
    for (int i = 0; i < count; i++) {
        const uint32_t position = (uint32_t)x + (uint32_t)i * (uint32_t)step;
        entries[i] = position < width ? pixels + (ptrdiff_t)position * pixel_step : padding;
    }
}

/* Folds the whole spans from tap `first` on, in every line of the window. Returns the next tap. */
MILRT_INLINE int32_t window_fold_spans(window_lister *lister, const window_origin *origin,
                                       int32_t first, window_span span)
{
    const milrt_window *window = lister->job->window;
    const int32_t *kernel = window->kernel;
    const int32_t end = kernel[WINDOW_WIDTH] - (kernel[WINDOW_WIDTH] - first) % span.taps;
    const int32_t dilation = window->dilation[WINDOW_WIDTH];
    const int32_t step = span.taps > 1 ? dilation : window->stride[WINDOW_WIDTH];
    const int inputs = window_span_inputs(span);
    const char **entry = lister->table;
    lister->pass.span = span;
    for (int32_t z = 0; z < kernel[WINDOW_DEPTH]; z++) {
        for (int32_t y = 0; y < kernel[WINDOW_HEIGHT]; y++) {
            const int32_t line = window_line(window, origin, z, y);
            const int32_t first_tap = (z * kernel[WINDOW_HEIGHT] + y) * kernel[WINDOW_WIDTH];
            for (int32_t j = first; j < end && line >= 0; j += span.taps, entry += 1 + inputs) {
                if (entry - lister->table > WINDOW_TABLE - 1 - inputs) {
                    window_flush(lister, entry);
                    entry = lister->table;
                }
                entry[0] = lister->weights + (first_tap + j) * lister->pass.weight_step;
                const int32_t x = origin->start[WINDOW_WIDTH] + j * dilation;
                window_list_inputs(lister, entry + 1, inputs, line, x, step);
            }
        }
    }
    window_flush(lister, entry);
    return end;
}

/* Takes the longest spans that the job's passes have loops for. */
static inline void window_fold_group(window_lister *lister, const window_origin *origin)
{
    const milrt_window *window = lister->job->window;
    const int32_t taps = window->kernel[WINDOW_WIDTH];
    const int32_t stride = window->stride[WINDOW_WIDTH];
    const int32_t dilation = window->dilation[WINDOW_WIDTH];
    const bool shares = WINDOW_SHARES_LOADS && lister->job->weights;
    int32_t done = 0;
    if (shares && taps >= 3 && stride == dilation) {
        done = window_fold_spans(lister, origin, done, (window_span){3, 1});
    } else if (shares && taps >= 3 && stride - dilation == dilation) {
        done = window_fold_spans(lister, origin, done, (window_span){3, 2});
    }
    if (shares && taps - done == 2 && stride == dilation) {
        (void)window_fold_spans(lister, origin, done, (window_span){2, 1});
    } else if (done < taps || done == 0) {
        (void)window_fold_spans(lister, origin, done, (window_span){1, 1});
    }
}

/* Sets what each pixel's sums start from, and a pixel of padding in the input's type. */
static inline void window_set_constants(const window_job *job, const milrt_strips *s, float *start,
                                        char *padding)
{
    const bool half = job->input->type == MILRT_F16;
    const vf nothing = window_start(job->fold);
    for (ptrdiff_t c = 0; c < s->tile.columns; c += MILRT_LANES) {
        vf_store(start + c, nothing);
        store_some(half, padding + c * (half ? 2 : 4), nothing, MILRT_LANES);
    }
    if (job->bias) {
        const milrt_tile channels = {0, s->tile.column, 1, s->tile.columns};
        load_tile(job->run, job->bias, channels, start, channels.columns);
    }
}

/* Strip 0 has room for whole groups. */
MILRT_NOINLINE void window_fill_by_registers(const window_job *job, const milrt_strips *s,
                                             const window_origin *origin)
{
    float *start = strip_lanes(s, 1);
    char *padding = (char *)(start + s->length / 2);
    window_set_constants(job, s, start, padding);

    window_lister lister;
    lister.job = job;
    lister.input = view_address(job->run, job->input, 0, s->tile.column);
    lister.weights = padding;
    lister.padding = padding;
    lister.pixel_step = (ptrdiff_t)job->input->rows.stride * element_bytes(job->input->type);
    lister.pass = (window_pass){
        .table = lister.table,
        .half_inputs = job->input->type == MILRT_F16,
        .channels = s->tile.columns,
    };
    if (job->weights) {
        const milrt_view *weights = job->weights;
        lister.weights = view_address(job->run, weights, 0, s->tile.column);
        lister.pass.weight_step = (ptrdiff_t)weights->rows.stride * element_bytes(weights->type);
        lister.pass.half_weights = weights->type == MILRT_F16;
    }

    window_origin group = *origin;
    for (int32_t first = 0; first < s->tile.rows; first += WINDOW_GROUP) {
        group.start[WINDOW_WIDTH] =
            origin->start[WINDOW_WIDTH] + first * job->window->stride[WINDOW_WIDTH];
        lister.pass.from = start;
        lister.pass.from_pitch = 0;
        lister.pass.to = s->lanes + (ptrdiff_t)first * s->tile.columns;
        window_fold_group(&lister, &group);
    }
}

/* With very few channels, most of each register would be idle. */
static inline bool window_suits_registers(const window_job *job)
{
    return job->channels > MILRT_LANES / 4 && window_is_channels_last(job->input) &&
           (!job->weights || window_is_channels_last(job->weights));
}

#endif
