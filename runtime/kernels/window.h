/* Pooling and depthwise convolution: cuts the output into tiles, and chooses how to fill them. */
#ifndef MILRT_KERNELS_WINDOW_H
#define MILRT_KERNELS_WINDOW_H

#include "window/by_registers.h"
#include "window/by_strips.h"
#include "window/sliding.h"

/* Tiles run over (image, depth, height, part of the line, channels). */
static inline milrt_tile window_locate(const window_job *job, int32_t index, window_origin *origin)
{
    const milrt_window *window = job->window;
    const int32_t width = window->output[WINDOW_WIDTH];
    const int32_t across = pieces_of(job->channels, job->tile_channels);
    const int32_t along = pieces_of(width, job->tile_pixels);
    const int32_t channel = index % across * job->tile_channels;
    const int32_t x = index / across % along * job->tile_pixels;
    const int32_t pixel = index / across / along * width + x;

    int32_t rest = pixel;
    for (int axis = WINDOW_WIDTH; axis >= WINDOW_DEPTH; axis--) {
        const int32_t position = rest % window->output[axis];
        origin->start[axis] = position * window->stride[axis] - window->before[axis];
        rest /= window->output[axis];
    }
    origin->image = rest;
    return (milrt_tile){pixel, channel, smaller_of(job->tile_pixels, width - x),
                        smaller_of(job->tile_channels, job->channels - channel)};
}

static void window_task(const void *opaque, int32_t item, int worker)
{
    const window_job *job = opaque;
    milrt_strips s = strips_at(job->run, worker_scratch(job->run, worker));
    const int32_t first = item * job->tiles_per_item;
    const int32_t count = smaller_of(job->tiles_per_item, job->tiles - first);
    for (int32_t i = 0; i < count; i++) {
        window_origin origin;
        set_tile(&s, window_locate(job, first + i, &origin));
        if (MILRT_LANES > 1 && job->bounds) {
            job->fill(job, &s, &origin);
            continue;
        }
        clear_last_vector(&s, s.lanes);
        (MILRT_LANES > 1 ? job->fill : window_fill_by_strips)(job, &s, &origin);
        finish_strip(&s, job->result);
    }
}

/* Tiles of whole groups of pixels, and of equal numbers of vectors of channels. */
static inline void window_shape_tiles(window_job *job, int32_t group)
{
    const int32_t room = job->run->plan->strip / group;
    job->tile_channels = larger_of(smaller_of(job->channels, room), 1);
    if (job->channels > room && room % MILRT_LANES == 0) {
        const int32_t share = pieces_of(job->channels, pieces_of(job->channels, room));
        job->tile_channels = pieces_of(share, MILRT_LANES) * MILRT_LANES;
    }
    job->tile_pixels = room / job->tile_channels * group;
}

static inline void window_choose_filling(window_job *job)
{
    const bool in_registers = MILRT_LANES > 1 && window_suits_registers(job);
    job->fill = in_registers ? window_fill_by_registers : window_fill_by_strips;
    window_shape_tiles(job, in_registers ? WINDOW_GROUP : 1);
}

/* Long tiles load the weights least often. */
static inline void window_choose_sliding(window_job *job, result_bounds *bounds)
{
    enum {
        PIXELS_IN_STRIP = 16,
        MOST_PIXELS = 80
    };
    window_job sliding = *job;
    sliding.fill = window_slide;
    if (job->input->type == MILRT_F16 && finishes_in_registers(job->result)) {
        const int32_t width = larger_of(job->window->output[WINDOW_WIDTH], 1);
        *bounds = bounds_of(job->run, &job->result->finish);
        sliding.bounds = bounds;
        sliding.tile_channels = job->channels;
        sliding.tile_pixels = pieces_of(width, pieces_of(width, MOST_PIXELS));
    } else {
        window_shape_tiles(&sliding, PIXELS_IN_STRIP);
    }
    if ((job->channels - 1) % sliding.tile_channels + 1 >= MILRT_LANES) {
        *job = sliding;
    }
}

static inline int32_t window_volume(const int32_t extents[3])
{
    return extents[WINDOW_DEPTH] * extents[WINDOW_HEIGHT] * extents[WINDOW_WIDTH];
}

static inline uint64_t window_bytes(const window_job *job)
{
    const milrt_window *window = job->window;
    const int32_t taps = window_volume(window->kernel);
    return view_bytes(job->input, job->images * window_volume(window->input), job->channels) +
           (job->weights ? view_bytes(job->weights, taps, job->channels) : 0) +
           result_bytes(job->result, job->images * window_volume(window->output), job->channels);
}

static inline void window_run(milrt_run *run, window_job *job)
{
    const milrt_window *window = job->window;
    const int32_t pixels = job->images * window_volume(window->output);
    const uint64_t results = (uint64_t)pixels * (uint64_t)job->channels;
    const uint64_t folds = results * (uint64_t)window_volume(window->kernel);
    if (is_observed(run)) {
        run->operations = job->weights ? 2 * folds : folds;
        run->bytes = window_bytes(job);
    }
    if (results == 0) {
        return;
    }

    const int32_t width = window->output[WINDOW_WIDTH];
    job->tiles = pixels / width * pieces_of(width, job->tile_pixels) *
                 pieces_of(job->channels, job->tile_channels);
    /* Neighbouring tiles read the same lines, so a worker takes many in a row. */
    job->tiles_per_item = pieces_of(job->tiles, 4 * run->threads);
    run_items(run, window_task, job, pieces_of(job->tiles, job->tiles_per_item),
              (folds + 4 * results) / MILRT_LANES);
}

void MILRT_ENTRY(pool)(milrt_run *run, const milrt_pool_step *step)
{
    window_job job = {
        .run = run,
        .window = &step->window,
        .images = step->images,
        .channels = step->channels,
        .fold = step->largest ? WINDOW_LARGEST : WINDOW_SUM,
        .input = &step->input,
        .result = &step->result,
    };
    if (MILRT_LANES > 1) {
        job.run_pass = step->largest ? window_pass_largest : window_pass_sums;
    }
    window_choose_filling(&job);
    window_run(run, &job);
}

void MILRT_ENTRY(depthwise)(milrt_run *run, const milrt_depthwise_step *step)
{
    window_job job = {
        .run = run,
        .window = &step->window,
        .images = step->images,
        .channels = step->channels,
        .fold = WINDOW_WEIGHTED,
        .input = &step->input,
        .weights = &step->weights,
        .bias = step->has_bias ? &step->bias : NULL,
        .result = &step->result,
        .run_pass = MILRT_LANES > 1 ? window_pass_weighted : NULL,
    };
    window_choose_filling(&job);
    result_bounds bounds;
    if (MILRT_LANES > 1 && WINDOW_SHARES_LOADS && job.fill == window_fill_by_registers &&
        window_suits_sliding(&job)) {
        window_choose_sliding(&job, &bounds);
    }
    window_run(run, &job);
}

#endif
