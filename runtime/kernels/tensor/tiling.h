/* Cutting a matrix into tiles that fit a strip and suit its views, and sharing them out. */
#ifndef MILRT_KERNELS_TENSOR_TILING_H
#define MILRT_KERNELS_TENSOR_TILING_H

#include "../../steps/tensor.h"
#include "../common.h"

/* The extents are those that the strips see: swapped if `transposed`. */
typedef struct {
    int32_t rows;
    int32_t columns;
    int32_t height; /* of a whole tile */
    int32_t width;
    bool transposed;
} tiling;

/* A step's work, as units that are independent of each other. */
typedef struct tensor_job tensor_job;
typedef void tensor_task(const tensor_job *job, milrt_strips *s, int32_t first, int32_t end);

struct tensor_job {
    const milrt_run *run;
    const void *step;
    tiling tiles;
    tensor_task *task;
    int32_t units;
    int32_t units_per_item;
};

static inline bool is_adjacent(const milrt_axis *axis)
{
    return axis_step(axis) == 1;
}

/* Whether a view's neighbours in memory lie along `slow` and not along `fast`. */
static inline bool runs_against(const milrt_axis *slow, const milrt_axis *fast)
{
    const int32_t step = axis_step(fast);
    return is_adjacent(slow) && (step > 1 || step < -1);
}

static inline bool runs_down(const milrt_view *view, bool transposed)
{
    return transposed ? runs_against(&view->columns, &view->rows)
                      : runs_against(&view->rows, &view->columns);
}

static inline bool any_runs_down(const milrt_formula *formula, bool transposed)
{
    for (int i = 0; i < formula->operand_count; i++) {
        if (runs_down(&formula->operands[i], transposed)) {
            return true;
        }
    }
    return false;
}

/* Whether tiles are better turned so that their rows are this view's columns. Without SIMD it
 * gains too little to be worth its code. */
static inline bool prefers_transposed(const milrt_view *view, int32_t rows, int32_t columns)
{
    return MILRT_LANES > 1 && rows > 1 && (columns == 1 || runs_down(view, false));
}

/* The width of a tile that is to be transposed: a cache line of fp16, if the strip has room. */
static inline int32_t square_width(const milrt_run *run)
{
    return run->plan->strip >= 512 ? 32 : MILRT_LANES;
}

/* Tiles are `width` wide, or wider if there are too few rows to fill a strip, or narrower if there
 * are too few columns. The extents are at least 1. */
static inline tiling tiling_of(const milrt_run *run, int32_t rows, int32_t columns, bool transposed,
                               int32_t width)
{
    const int32_t strip = run->plan->strip;
    tiling tiles = {transposed ? columns : rows, transposed ? rows : columns, 1, width, transposed};
    if (width < strip) {
        tiles.width = larger_of(width, (strip / tiles.rows) & -16);
    }
    tiles.width = smaller_of(tiles.width, tiles.columns);
    tiles.height = strip / tiles.width;
    if (tiles.height > MILRT_LANES) {
        tiles.height &= -MILRT_LANES;
    }
    return tiles;
}

static inline int32_t tiles_across(const tiling *tiles)
{
    return pieces_of(tiles->columns, tiles->width);
}

static inline int32_t tiles_down(const tiling *tiles)
{
    return pieces_of(tiles->rows, tiles->height);
}

/* Puts the strips on a tile, given by its place among the tiles. */
static inline void choose_tile(milrt_strips *s, const tiling *tiles, int32_t down, int32_t across)
{
    const int32_t row = down * tiles->height;
    const int32_t column = across * tiles->width;
    const int32_t rows = smaller_of(tiles->height, tiles->rows - row);
    set_tile(s, (milrt_tile){row, column, rows, smaller_of(tiles->width, tiles->columns - column)});
}

/* The same, counting tiles row by row. */
static inline void choose_nth_tile(milrt_strips *s, const tiling *tiles, int32_t n)
{
    if (tiles->width == tiles->columns) {
        choose_tile(s, tiles, n, 0);
        return;
    }
    const int32_t across = tiles_across(tiles);
    choose_tile(s, tiles, n / across, n % across);
}

static inline milrt_strips strips_for(const tensor_job *job, int worker)
{
    milrt_strips s = strips_at(job->run, worker_scratch(job->run, worker));
    s.transposed = job->tiles.transposed;
    return s;
}

static void run_share(const void *shared, int32_t item, int worker)
{
    const tensor_job *job = shared;
    const int32_t first = item * job->units_per_item;
    milrt_strips s = strips_for(job, worker);
    job->task(job, &s, first, first + smaller_of(job->units_per_item, job->units - first));
}

/* Each thread gets a few runs of neighbouring units. `cost` is the vector instructions that an
 * element takes, roughly. */
static void run_units(tensor_job *job, tensor_task *task, int32_t units, int32_t cost)
{
    const uint64_t elements = (uint64_t)job->tiles.rows * (uint64_t)job->tiles.columns;
    const uint64_t cycles = elements * (uint64_t)cost / MILRT_LANES;
    job->task = task;
    job->units = units;
    job->units_per_item = units;
    if (job->run->threads == 1 || cycles < PARALLEL_CYCLES) {
        run_share(job, 0, 0);
        return;
    }
    job->units_per_item = pieces_of(units, 4 * job->run->threads);
    run_items(job->run, run_share, job, pieces_of(units, job->units_per_item), cycles);
}

static inline void run_tiles(tensor_job *job, tensor_task *task, int32_t cost)
{
    run_units(job, task, tiles_down(&job->tiles) * tiles_across(&job->tiles), cost);
}

static inline int32_t formula_cost(const milrt_formula *formula)
{
    return formula->evaluate ? 6 + 3 * formula->operand_count : 0;
}

static inline void report_work(milrt_run *run, int32_t rows, int32_t columns, int32_t operations,
                               uint64_t bytes)
{
    run->operations = (uint64_t)rows * (uint64_t)columns * (uint64_t)operations;
    run->bytes = bytes;
}

#endif
