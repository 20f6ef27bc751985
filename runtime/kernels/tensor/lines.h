/* The frame of kernels that measure each row of a matrix and then rescale it.
 *
 * A line is a row's share of a tile, as a series of vectors. Where rows are long and contiguous,
 * the vectors lie along one row. Otherwise the tiles are transposed, and each lane follows a row
 * of its own. A band is the tiles that hold some whole rows. */
#ifndef MILRT_KERNELS_TENSOR_LINES_H
#define MILRT_KERNELS_TENSOR_LINES_H

#include "tiling.h"

typedef struct {
    float *first;
    ptrdiff_t step; /* between vectors */
    int32_t vectors;
    int32_t lanes;  /* of each vector; more may be read, but not written */
    int32_t rest;   /* the lanes of a further vector, at the end of a contiguous row */
    int32_t length; /* the elements of each row */
    bool side_by_side;
} row_line;

/* What is known of the rows of a line, in each row's lanes. */
typedef struct {
    vf centre;
    vf total;
} row_summary;

/* `measure` adds a line to a summary of the `seen` elements before it. `rescale` is told whether
 * its line is just as `measure` left it, or was loaded again. */
typedef struct {
    tensor_job job;
    const milrt_view *input;
    const milrt_result *result;
    void (*measure)(const void *step, const row_line *line, row_summary *summary, int32_t seen);
    void (*rescale)(const void *step, const row_line *line, const row_summary *summary,
                    bool reloaded);
    const float *summaries; /* of the only band, when workers share it */
} row_job;

MILRT_INLINE float *line_vector(const row_line *line, int32_t index)
{
    return line->first + index * line->step;
}

MILRT_INLINE vf row_sums(const row_line *line, vf lanes)
{
    return line->side_by_side ? lanes : vf_set(vf_sum(lanes));
}

MILRT_INLINE vf row_maxima(const row_line *line, vf lanes)
{
    return line->side_by_side ? lanes : vf_set(vf_largest(lanes));
}

MILRT_INLINE bool rows_side_by_side(const milrt_strips *s)
{
    return MILRT_LANES > 1 && s->transposed;
}

static inline int32_t lines_in_tile(const milrt_strips *s)
{
    return rows_side_by_side(s) ? pieces_of(s->tile.columns, MILRT_LANES) : s->tile.rows;
}

MILRT_INLINE row_line line_of_tile(const milrt_strips *s, int32_t index)
{
    const int32_t rows = s->tile.rows;
    const int32_t columns = s->tile.columns;
    if (rows_side_by_side(s)) {
        const int32_t column = index * MILRT_LANES;
        const int32_t lanes = smaller_of(MILRT_LANES, columns - column);
        return (row_line){s->lanes + column, columns, rows, lanes, 0, rows, true};
    }
    float *first = s->lanes + (ptrdiff_t)index * columns;
    return (row_line){first,       MILRT_LANES,           columns / MILRT_LANES,
                      MILRT_LANES, columns % MILRT_LANES, columns,
                      false};
}

static inline int32_t tiles_in_band(const tiling *tiles)
{
    return tiles->transposed ? tiles_down(tiles) : tiles_across(tiles);
}

static inline void load_band_tile(const row_job *rows, milrt_strips *s, int32_t band, int32_t n)
{
    const tiling *tiles = &rows->job.tiles;
    choose_tile(s, tiles, tiles->transposed ? n : band, tiles->transposed ? band : n);
    load_strip(s, 0, rows->input);
}

static void rescale_whole_rows(const tensor_job *job, milrt_strips *s, int32_t first, int32_t end)
{
    const row_job *rows = (const row_job *)job;
    for (int32_t band = first; band < end; band++) {
        load_band_tile(rows, s, band, 0);
        for (int32_t i = 0; i < lines_in_tile(s); i++) {
            const row_line line = line_of_tile(s, i);
            row_summary summary;
            rows->measure(job->step, &line, &summary, 0);
            rows->rescale(job->step, &line, &summary, false);
        }
        finish_strip(s, rows->result);
    }
}

/* Summaries take two vectors for each line, in the two strips after the formula's. */
static const float *measure_band(const row_job *rows, milrt_strips *s, int32_t band)
{
    float *summaries = strip_lanes(s, formula_strips(&rows->result->finish));
    const int32_t count = tiles_in_band(&rows->job.tiles);
    for (int32_t n = 0; n < count; n++) {
        load_band_tile(rows, s, band, n);
        const int32_t seen = rows_side_by_side(s) ? s->tile.row : s->tile.column;
        for (int32_t i = 0; i < lines_in_tile(s); i++) {
            const row_line line = line_of_tile(s, i);
            float *kept = summaries + (ptrdiff_t)i * 2 * MILRT_LANES;
            row_summary summary = {vf_load(kept), vf_load(kept + MILRT_LANES)};
            rows->measure(rows->job.step, &line, &summary, seen);
            vf_store(kept, summary.centre);
            vf_store(kept + MILRT_LANES, summary.total);
        }
    }
    return summaries;
}

static void rescale_band_tile(const row_job *rows, milrt_strips *s, const float *summaries,
                              int32_t band, int32_t n)
{
    load_band_tile(rows, s, band, n);
    for (int32_t i = 0; i < lines_in_tile(s); i++) {
        const row_line line = line_of_tile(s, i);
        const float *kept = summaries + (ptrdiff_t)i * 2 * MILRT_LANES;
        const row_summary summary = {vf_load(kept), vf_load(kept + MILRT_LANES)};
        rows->rescale(rows->job.step, &line, &summary, true);
    }
    finish_strip(s, rows->result);
}

static void rescale_long_rows(const tensor_job *job, milrt_strips *s, int32_t first, int32_t end)
{
    const row_job *rows = (const row_job *)job;
    const int32_t count = tiles_in_band(&job->tiles);
    for (int32_t band = first; band < end; band++) {
        const float *summaries = measure_band(rows, s, band);
        for (int32_t n = 0; n < count; n++) {
            rescale_band_tile(rows, s, summaries, band, n);
        }
    }
}

static void rescale_shared_band(const tensor_job *job, milrt_strips *s, int32_t first, int32_t end)
{
    const row_job *rows = (const row_job *)job;
    for (int32_t n = first; n < end; n++) {
        rescale_band_tile(rows, s, rows->summaries, 0, n);
    }
}

static inline tiling row_tiling(const milrt_run *run, const milrt_view *input, int32_t rows,
                                int32_t columns)
{
    const int32_t strip = run->plan->strip;
    const bool short_rows = columns < 4 * MILRT_LANES && rows >= MILRT_LANES;
    if (MILRT_LANES == 1 || rows == 1 || !(short_rows || runs_down(input, false))) {
        return tiling_of(run, rows, columns, false, strip);
    }
    /* Narrower tiles are worth it if they hold whole rows, which are then loaded only once. */
    const int32_t fitting = (strip / columns) & -MILRT_LANES;
    const int32_t width = smaller_of(fitting > 0 ? fitting : square_width(run), rows);
    const tiling tiles = {columns, rows, strip / width, width, true};
    return tiles;
}

/* The caller has set the job's run and step. */
static void rescale_rows(row_job *rows, int32_t row_count, int32_t columns, int32_t cost)
{
    if (row_count == 0 || columns == 0) {
        return;
    }
    tensor_job *job = &rows->job;
    job->tiles = row_tiling(job->run, rows->input, row_count, columns);
    cost += formula_cost(&rows->result->finish);
    const int32_t bands =
        job->tiles.transposed ? tiles_across(&job->tiles) : tiles_down(&job->tiles);
    const int32_t count = tiles_in_band(&job->tiles);
    if (count == 1) {
        run_units(job, rescale_whole_rows, bands, cost);
    } else if (bands > 1) {
        run_units(job, rescale_long_rows, bands, cost);
    } else {
        milrt_strips s = strips_for(job, 0);
        rows->summaries = measure_band(rows, &s, 0);
        run_units(job, rescale_shared_band, count, cost);
    }
}

#endif
