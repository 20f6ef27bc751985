/* Non-maximum suppression. */
#ifndef MILRT_KERNELS_TENSOR_SUPPRESS_H
#define MILRT_KERNELS_TENSOR_SUPPRESS_H

#include "rank.h"

/* The columns of `boxes`. */
enum {
    BOX_X,
    BOX_Y,
    BOX_WIDTH,
    BOX_HEIGHT,
    BOX_COLUMNS
};

static float larger_float(float a, float b)
{
    return a > b ? a : b;
}

static float shared_length(float centre_a, float size_a, float centre_b, float size_b)
{
    const float low = larger_float(centre_a - size_a / 2, centre_b - size_b / 2);
    const float high = -larger_float(-centre_a - size_a / 2, -centre_b - size_b / 2);
    return larger_float(high - low, 0.0F);
}

static bool boxes_overlap(const float *a, const float *b, float most)
{
    const float width = shared_length(a[BOX_X], a[BOX_WIDTH], b[BOX_X], b[BOX_WIDTH]);
    const float height = shared_length(a[BOX_Y], a[BOX_HEIGHT], b[BOX_Y], b[BOX_HEIGHT]);
    const float shared = width * height;
    const float either = a[BOX_WIDTH] * a[BOX_HEIGHT] + b[BOX_WIDTH] * b[BOX_HEIGHT] - shared;
    return (either > 0.0F ? shared / either : 0.0F) > most;
}

static void load_box(const milrt_run *run, const milrt_suppress_step *step, int32_t image,
                     int32_t position, float *box)
{
    const milrt_tile tile = {image * step->candidates + position, 0, 1, BOX_COLUMNS};
    load_tile(run, &step->boxes, tile, box, BOX_COLUMNS);
}

/* Lists the candidates that score enough, best first, and returns their count. */
static int32_t sort_candidates(const tensor_job *job, milrt_strips *s, int32_t image, float least,
                               ranked *entries)
{
    const milrt_suppress_step *step = job->step;
    int32_t count = 0;
    for (int32_t across = 0; across < tiles_across(&job->tiles); across++) {
        choose_tile(s, &job->tiles, image, across);
        load_strip(s, 0, &step->scores);
        for (int32_t i = 0; i < s->count; i++) {
            if (s->lanes[i] >= least) {
                int32_t keys[MILRT_LANES];
                vi_store(keys, keys_of_floats(vf_bits(vf_set(s->lanes[i]))));
                entries[count++] = (ranked){keys[0], s->tile.column + i};
            }
        }
    }
    make_heap(entries, count);
    sort_heap(entries, count);
    return count;
}

/* The keys of these entries are their classes. */
static bool is_suppressed(const tensor_job *job, int32_t image, ranked candidate,
                          const ranked *kept, int32_t count, float most)
{
    float box[BOX_COLUMNS] = {0};
    float other[BOX_COLUMNS] = {0};
    load_box(job->run, job->step, image, candidate.position, box);
    for (int32_t i = 0; i < count; i++) {
        if (kept[i].key == candidate.key) {
            load_box(job->run, job->step, image, kept[i].position, other);
            if (boxes_overlap(box, other, most)) {
                return true;
            }
        }
    }
    return false;
}

static void suppress_images(const tensor_job *job, milrt_strips *s, int32_t first, int32_t end)
{
    const milrt_suppress_step *step = job->step;
    ranked *entries = (ranked *)strip_words(s, 1 + MILRT_SUPPRESS_STRIPS);
    float thresholds[2] = {0};
    load_tile(job->run, &step->thresholds, (milrt_tile){0, 0, 1, 2}, thresholds, 2);
    for (int32_t image = first; image < end; image++) {
        const int32_t count = sort_candidates(job, s, image, thresholds[1], entries);
        int32_t kept = 0;
        for (int32_t i = 0; i < count && kept < step->count; i++) {
            const int32_t position = entries[i].position;
            load_tile(job->run, &step->classes, (milrt_tile){image, position, 1, 1}, s->lanes, 1);
            const ranked candidate = {*strip_words(s, 0), position};
            if (!is_suppressed(job, image, candidate, entries, kept, thresholds[0])) {
                entries[kept++] = candidate;
            }
        }
        store_positions(job->run, &step->output, image, entries, kept);
        for (int32_t i = kept; i < step->count; i++) {
            store_integer(step->output.type, view_address(job->run, &step->output, image, i), -1);
        }
    }
}

void milrt_suppress(milrt_run *run, const milrt_suppress_step *step)
{
    if (is_observed(run)) {
        const uint64_t boxes =
            view_bytes(&step->boxes, step->images * step->candidates, BOX_COLUMNS);
        report_work(run, step->images, step->candidates, 1,
                    boxes + view_bytes(&step->scores, step->images, step->candidates));
    }
    tensor_job job = {.run = run, .step = step};
    job.tiles = (tiling){step->images, step->candidates, 1, run->plan->strip, false};
    run_units(&job, suppress_images, step->images, 20);
}

#endif
