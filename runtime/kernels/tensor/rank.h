/* Finding the positions of a row's best elements. */
#ifndef MILRT_KERNELS_TENSOR_RANK_H
#define MILRT_KERNELS_TENSOR_RANK_H

#include "tiling.h"

/* Elements of either kind, in either order, become integer keys of which the larger is better. */
typedef struct MILRT_ALIASING {
    int32_t key;
    int32_t position;
} ranked;

MILRT_INLINE vi keys_of_floats(vi bits)
{
    const vi magnitude = vi_and(bits, vi_set(INT32_MAX));
    const vi keys = vi_select(vi_less(bits, vi_set(0)), vi_sub(vi_set(0), magnitude), magnitude);
    return vi_select(vi_less(vi_set(0x7F800000), magnitude), vi_set(INT32_MAX), keys);
}

/* Loads the keys of the strips' tile into strip 0. */
static void load_keys(const milrt_strips *s, const milrt_view *view, bool ascending)
{
    load_strip(s, 0, view);
    const bool floats = holds_floats(view->type);
    const vi flip = vi_set(ascending ? -1 : 0);
    float *lanes = s->lanes;
    const ptrdiff_t count = s->count;
    for (ptrdiff_t i = 0; i < count; i += MILRT_LANES) {
        const vi bits = vi_load(lanes + i);
        vi_store(lanes + i, vi_xor(floats ? keys_of_floats(bits) : bits, flip));
    }
}

static inline bool is_worse(ranked a, ranked b)
{
    return a.key < b.key || (a.key == b.key && a.position > b.position);
}

/* A heap has its worst entry first. This puts `entry` at `hole` or below. */
static void sink_entry(ranked *heap, ptrdiff_t count, ptrdiff_t hole, ranked entry)
{
    for (ptrdiff_t child = 2 * hole + 1; child < count; child = 2 * hole + 1) {
        if (child + 1 < count && is_worse(heap[child + 1], heap[child])) {
            child++;
        }
        if (!is_worse(heap[child], entry)) {
            break;
        }
        heap[hole] = heap[child];
        hole = child;
    }
    heap[hole] = entry;
}

static void make_heap(ranked *entries, int32_t count)
{
    for (int32_t i = count / 2 - 1; i >= 0; i--) {
        sink_entry(entries, count, i, entries[i]);
    }
}

/* Best first. */
static void sort_heap(ranked *heap, int32_t count)
{
    for (int32_t last = count - 1; last > 0; last--) {
        const ranked entry = heap[last];
        heap[last] = heap[0];
        sink_entry(heap, last, 0, entry);
    }
}

/* The first `count` keys of a row fill the heap. Few of the later ones beat its worst, so most
 * vectors are passed over whole. */
static void offer_keys(const milrt_strips *s, ranked *heap, int32_t count)
{
    const milrt_word *keys = strip_words(s, 0);
    const int32_t column = s->tile.column;
    const int32_t length = s->count;
    int32_t i = 0;
    for (; i < length && column + i < count; i++) {
        heap[column + i] = (ranked){keys[i], column + i};
    }
    if (i > 0 && column + i == count) {
        make_heap(heap, count);
    }
    for (; i < length; i += MILRT_LANES) {
        if (!vm_any(vi_less(vi_set(heap[0].key), vi_load(keys + i)))) {
            continue;
        }
        for (int32_t j = i; j < smaller_of(i + MILRT_LANES, length); j++) {
            if (keys[j] > heap[0].key) {
                sink_entry(heap, count, 0, (ranked){keys[j], column + j});
            }
        }
    }
}

static inline void store_positions(const milrt_run *run, const milrt_view *output, int32_t row,
                                   const ranked *entries, int32_t count)
{
    for (int32_t i = 0; i < count; i++) {
        store_integer(output->type, view_address(run, output, row, i), entries[i].position);
    }
}

static void rank_rows(const tensor_job *job, milrt_strips *s, int32_t first, int32_t end)
{
    const milrt_rank_step *step = job->step;
    ranked *heap = (ranked *)strip_words(s, 1 + MILRT_RANK_STRIPS);
    const int32_t count = tiles_across(&job->tiles);
    for (int32_t row = first; row < end; row++) {
        for (int32_t across = 0; across < count; across++) {
            choose_tile(s, &job->tiles, row, across);
            load_keys(s, &step->input, step->ascending);
            offer_keys(s, heap, step->count);
        }
        sort_heap(heap, step->count);
        store_positions(job->run, &step->output, row, heap, step->count);
    }
}

/* In transposed tiles each lane follows one row. Strip 1 has the best keys so far, and strip 2
 * their positions. */
static inline void offer_keys_side_by_side(const milrt_strips *s)
{
    const milrt_tile tile = s->tile;
    for (ptrdiff_t c = 0; c < tile.columns; c += MILRT_LANES) {
        vi best = tile.row > 0 ? vi_load(strip_lanes(s, 1) + c) : vi_set(INT32_MIN);
        vi positions = tile.row > 0 ? vi_load(strip_lanes(s, 2) + c) : vi_set(0);
        for (int32_t r = 0; r < tile.rows; r++) {
            const vi keys = vi_load(s->lanes + (ptrdiff_t)r * tile.columns + c);
            const vm better = vi_less(best, keys);
            best = vi_select(better, keys, best);
            positions = vi_select(better, vi_set(tile.row + r), positions);
        }
        vi_store(strip_lanes(s, 1) + c, best);
        vi_store(strip_lanes(s, 2) + c, positions);
    }
}

static void find_best_side_by_side(const tensor_job *job, milrt_strips *s, int32_t first,
                                   int32_t end)
{
    const milrt_rank_step *step = job->step;
    const int32_t count = tiles_down(&job->tiles);
    for (int32_t across = first; across < end; across++) {
        for (int32_t down = 0; down < count; down++) {
            choose_tile(s, &job->tiles, down, across);
            load_keys(s, &step->input, step->ascending);
            offer_keys_side_by_side(s);
        }
        set_tile(s, (milrt_tile){0, s->tile.column, 1, s->tile.columns});
        store_strip(s, 2, &step->output);
    }
}

void MILRT_ENTRY(rank)(milrt_run *run, const milrt_rank_step *step)
{
    if (is_observed(run)) {
        const uint64_t read = view_bytes(&step->input, step->rows, step->columns);
        report_work(run, step->rows, step->columns, 1,
                    read + view_bytes(&step->output, step->rows, step->count));
    }
    if (step->rows == 0 || step->columns == 0 || step->count == 0) {
        return;
    }
    tensor_job job = {.run = run, .step = step};
    if (MILRT_LANES > 1 && step->count == 1 && step->rows >= MILRT_LANES) {
        job.tiles = tiling_of(run, step->rows, step->columns, true, square_width(run));
        run_units(&job, find_best_side_by_side, tiles_across(&job.tiles), 8);
        return;
    }
    job.tiles = (tiling){step->rows, step->columns, 1, run->plan->strip, false};
    run_units(&job, rank_rows, step->rows, 8 * MILRT_LANES);
}

#endif
