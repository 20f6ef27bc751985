/* Folds and running sums. */
#ifndef MILRT_KERNELS_TENSOR_REDUCE_H
#define MILRT_KERNELS_TENSOR_REDUCE_H

#include "tiling.h"

/* A fold always runs down the tiles' rows: pairwise within a tile, then over a batch of tiles,
 * then over batches. So no sum is a long chain, and its order depends on the extents alone. */
enum {
    TILES_IN_BATCH = 64
};

/* to = combine(to, from), which also spoils the lanes of `to` up to the end of a vector. */
static inline void combine_lanes(const milrt_strips *s, milrt_binary *combine, float *to,
                                 const float *from, int32_t count)
{
    milrt_strips pair = strips_at(s->run, to);
    pair.length = (int32_t)(from - to);
    pair.count = count;
    combine(&pair, 0, 0, 1);
}

/* Folds the tile in strip 0 towards its last row, so that only lanes after it are spoiled. */
static const float *fold_tile(const milrt_strips *s, milrt_binary *combine)
{
    const int32_t width = s->tile.columns;
    float *first = s->lanes;
    for (int32_t rows = s->tile.rows; rows > 1; rows -= rows / 2) {
        const int32_t count = rows / 2 * width;
        combine_lanes(s, combine, first + (rows * width - count), first, count);
        first += count;
    }
    return first;
}

static void accumulate(const milrt_strips *s, milrt_binary *combine, float *to, const float *from,
                       bool is_first)
{
    if (!is_first) {
        combine_lanes(s, combine, to, from, s->tile.columns);
        return;
    }
    for (int32_t i = 0; i < s->tile.columns; i += MILRT_LANES) {
        vi_store(to + i, vi_load(from + i));
    }
}

/* Leaves the results of one column of tiles in strip 0. */
static void fold_column(const tensor_job *job, milrt_strips *s, int32_t across)
{
    const milrt_reduce_step *step = job->step;
    /* The strip after the source's is there to be spoiled. */
    float *batch = strip_lanes(s, formula_strips(&step->source) + 1);
    float *total = batch + s->length;
    const int32_t count = tiles_down(&job->tiles);
    for (int32_t down = 0; down < count; down++) {
        choose_tile(s, &job->tiles, down, across);
        run_formula(s, &step->source);
        accumulate(s, step->combine, batch, fold_tile(s, step->combine),
                   down % TILES_IN_BATCH == 0);
        if ((down + 1) % TILES_IN_BATCH == 0 || down + 1 == count) {
            accumulate(s, step->combine, total, batch, down < TILES_IN_BATCH);
        }
    }
    accumulate(s, step->combine, s->lanes, total, true);
}

static void reduce_columns(const tensor_job *job, milrt_strips *s, int32_t first, int32_t end)
{
    const milrt_reduce_step *step = job->step;
    const tiling *tiles = &job->tiles;
    for (int32_t across = first; across < end; across++) {
        s->transposed = tiles->transposed;
        fold_column(job, s, across);
        const int32_t column = across * tiles->width;
        s->transposed = false;
        set_tile(s, (milrt_tile){0, column, 1, smaller_of(tiles->width, tiles->columns - column)});
        if (tiles->rows == 0) {
            fill_strip(s, 0, vi_set(0));
        }
        finish_strip(s, &step->result);
    }
}

/* Whether the source is stored along the axis that is folded. */
static inline bool folds_along_memory(const milrt_reduce_step *step)
{
    for (int i = 0; i < step->source.operand_count; i++) {
        if (runs_down(&step->source.operands[i], step->across_rows)) {
            return false;
        }
    }
    return any_runs_down(&step->source, !step->across_rows);
}

static inline tiling reduce_tiling(const milrt_run *run, const milrt_reduce_step *step)
{
    const int32_t strip = run->plan->strip;
    const int32_t length = step->across_rows ? step->rows : step->columns;
    const int32_t results = step->across_rows ? step->columns : step->rows;
    int32_t width = larger_of(strip / 16, (strip / larger_of(length, 1)) & -16);
    if (folds_along_memory(step)) {
        /* Long lines are folded one at a time. Short ones are transposed, many at once. */
        width = length >= strip / 4 ? 1 : larger_of(width / 2, MILRT_LANES);
    }
    width = smaller_of(width, results);
    const tiling tiles = {length, results, strip / width, width, !step->across_rows};
    return tiles;
}

void MILRT_ENTRY(reduce)(milrt_run *run, const milrt_reduce_step *step)
{
    const int32_t results = step->across_rows ? step->columns : step->rows;
    if (is_observed(run)) {
        const uint64_t read = formula_bytes(&step->source, step->rows, step->columns);
        report_work(run, step->rows, step->columns, 1,
                    read + result_bytes(&step->result, 1, results));
    }
    if (results == 0) {
        return;
    }
    tensor_job job = {.run = run, .step = step, .tiles = reduce_tiling(run, step)};
    run_units(&job, reduce_columns, tiles_across(&job.tiles), formula_cost(&step->source));
}

/* Rows that are summed side by side, when they lie across memory. */
enum {
    SCAN_ROWS = 8
};

typedef union {
    double number; /* so that a long row's last sums are as precise as its first */
    uint32_t integer;
} running_sum;

static inline void scan_floats(float *lanes, int32_t count, running_sum *sum, bool is_first)
{
    double number = is_first ? 0.0 : sum->number;
    for (int32_t i = 0; i < count; i++) {
        number += (double)lanes[i];
        lanes[i] = (float)number;
    }
    sum->number = number;
}

static inline void scan_integers(milrt_word *lanes, int32_t count, running_sum *sum, bool is_first)
{
    uint32_t integer = is_first ? 0 : sum->integer;
    for (int32_t i = 0; i < count; i++) {
        integer += (uint32_t)lanes[i];
        lanes[i] = (int32_t)integer;
    }
    sum->integer = integer;
}

static void scan_rows(const tensor_job *job, milrt_strips *s, int32_t first, int32_t end)
{
    const milrt_scan_step *step = job->step;
    const int32_t count = tiles_across(&job->tiles);
    running_sum sums[SCAN_ROWS] = {{0}};
    for (int32_t n = first * count; n < end * count; n++) {
        choose_nth_tile(s, &job->tiles, n);
        load_strip(s, 0, &step->input);
        const milrt_tile tile = s->tile;
        for (ptrdiff_t r = 0; r < tile.rows; r++) {
            float *lanes = s->lanes + r * tile.columns;
            if (holds_floats(step->input.type)) {
                scan_floats(lanes, tile.columns, &sums[r % SCAN_ROWS], tile.column == 0);
            } else {
                scan_integers((milrt_word *)lanes, tile.columns, &sums[r % SCAN_ROWS],
                              tile.column == 0);
            }
        }
        store_strip(s, 0, &step->output);
    }
}

void MILRT_ENTRY(scan)(milrt_run *run, const milrt_scan_step *step)
{
    if (is_observed(run)) {
        report_work(run, step->rows, step->columns, 1,
                    2 * view_bytes(&step->output, step->rows, step->columns));
    }
    if (step->rows == 0 || step->columns == 0) {
        return;
    }
    /* A row that spans tiles keeps its sum between them, so such tiles have few rows. */
    const int32_t width = run->plan->strip / (runs_down(&step->input, false) ? SCAN_ROWS : 1);
    tensor_job job = {.run = run, .step = step};
    job.tiles = tiling_of(run, step->rows, step->columns, false, width);
    run_units(&job, scan_rows, tiles_down(&job.tiles), 4 * MILRT_LANES);
}

#endif
