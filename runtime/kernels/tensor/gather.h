/* Reading and writing the rows of a table by their indices. */
#ifndef MILRT_KERNELS_TENSOR_GATHER_H
#define MILRT_KERNELS_TENSOR_GATHER_H

#include "map.h"
#include "reduce.h"

static bool indices_fit(milrt_run *run, const milrt_view *indices, int32_t rows, int32_t columns,
                        int32_t limit)
{
    milrt_strips s = strips_at(run, worker_scratch(run, 0));
    const tiling tiles = tiling_of(run, rows, columns, false, s.length);
    const int32_t count = tiles_down(&tiles) * tiles_across(&tiles);
    for (int32_t n = 0; n < count; n++) {
        choose_nth_tile(&s, &tiles, n);
        load_strip(&s, 0, indices);
        for (int32_t i = 0; i < s.count; i += MILRT_LANES) {
            const vi index = vi_load(s.lanes + i);
            const vm outside = vm_or(vi_less(index, vi_set(0)), vi_less(vi_set(limit - 1), index));
            if (vm_any(vm_and(outside, vm_first(smaller_of(s.count - i, MILRT_LANES))))) {
                run->status = MILRT_BAD_INDEX;
                return false;
            }
        }
    }
    return true;
}

/* Loads one column of a view for the rows of the strips' tile. */
static inline void load_column(const milrt_strips *s, int to, const milrt_view *view,
                               int32_t column)
{
    const milrt_tile tile = {s->tile.row, column, s->tile.rows, 1};
    load_tile(s->run, view, tile, strip_lanes(s, to), 1);
}

MILRT_INLINE void move_element(uint8_t type, char *element, float *lane, bool storing)
{
    if (storing) {
        store_row(type, element, 0, lane, 1);
    } else {
        load_row(type, element, 0, lane, 1);
    }
}

/* Goes column by column, for rows that are too short or too scattered for vectors. */
MILRT_INLINE void move_table_elements(const milrt_strips *s, const milrt_view *table, uint8_t type,
                                      const milrt_word *indices, int32_t count, float *lanes,
                                      bool storing)
{
    const ptrdiff_t columns = s->tile.columns;
    const ptrdiff_t step = (ptrdiff_t)table->rows.stride * element_bytes(type);
    for (int32_t c = 0; c < columns; c++) {
        char *column = view_address(s->run, table, 0, s->tile.column + c);
        for (ptrdiff_t r = 0; r < count; r++) {
            move_element(type, column + indices[r] * step, lanes + r * columns + c, storing);
        }
    }
}

/* Moves the tile's columns of the table's rows `indices`, to or from dense lanes. */
static void move_table_rows(const milrt_strips *s, const milrt_view *table,
                            const milrt_word *indices, int32_t count, float *lanes, bool storing)
{
    const int32_t columns = s->tile.columns;
    const bool by_elements = MILRT_RARE_FAST_PATHS && table->type != MILRT_INDEX &&
                             !table->rows.inner &&
                             (columns < 8 || (count > 1 && !is_adjacent(&table->columns)));
    if (!by_elements) {
        for (ptrdiff_t r = 0; r < count; r++) {
            const milrt_tile row = {indices[r], s->tile.column, 1, columns};
            move_strips_tile(s, table, &row, lanes + r * columns, columns, storing);
        }
    } else if (!storing && table->type == MILRT_F16) {
        move_table_elements(s, table, MILRT_F16, indices, count, lanes, false);
    } else if (!storing && element_bytes(table->type) == 4) {
        move_table_elements(s, table, MILRT_I32, indices, count, lanes, false);
    } else {
        move_table_elements(s, table, table->type, indices, count, lanes, storing);
    }
}

MILRT_INLINE void add_weighted(float *sums, bool half, const char *row, vf weight, int32_t count)
{
    const ptrdiff_t bytes = half ? 2 : 4;
    int32_t c = 0;
    for (; c + MILRT_LANES <= count; c += MILRT_LANES) {
        const vf x = load_some(half, row + c * bytes, MILRT_LANES);
        vf_store(sums + c, vf_fma(x, weight, vf_load(sums + c)));
    }
    if (MILRT_LANES > 1 && c < count) {
        const vf x = load_some(half, row + c * bytes, count - c);
        vf_store_part(sums + c, vf_fma(x, weight, vf_load(sums + c)), count - c);
    }
}

/* Adds rows to strip 0 straight from a table in which they are contiguous. */
MILRT_INLINE void add_rows_in_place(const milrt_strips *s, const milrt_view *table, bool half,
                                    const milrt_word *indices, const float *weights)
{
    const milrt_tile tile = s->tile;
    const ptrdiff_t bytes = half ? 2 : 4;
    const char *base = (char *)view_base(s->run, table) + tile.column * bytes;
    for (ptrdiff_t r = 0; r < tile.rows; r++) {
        if (weights[r] != 0.0F) {
            const char *row = base + axis_offset(&table->rows, indices[r]) * bytes;
            add_weighted(s->lanes + r * tile.columns, half, row, vf_set(weights[r]), tile.columns);
        }
    }
}

/* Adds a tap to strip 0 by way of two further strips, since rows may be of only a few elements. */
static void add_rows_by_strips(const milrt_strips *s, const milrt_gather_step *step, int32_t tap,
                               int own)
{
    float *rows = strip_lanes(s, own + 2);
    float *weights = strip_lanes(s, own + 1);
    clear_last_vector(s, rows);
    move_table_rows(s, &step->table, strip_words(s, own), s->tile.rows, rows, false);

    milrt_view spread = step->weights;
    spread.offset += (size_t)(axis_offset(&spread.columns, tap) * element_bytes(spread.type));
    spread.columns = (milrt_axis){0, NULL};
    load_strip(s, own + 1, &spread);
    for (int32_t i = 0; i < s->count; i += MILRT_LANES) {
        const vf weight = vf_load(weights + i);
        const vf sum = vf_load(s->lanes + i);
        const vf more = vf_fma(vf_load(rows + i), weight, sum);
        vf_store(s->lanes + i, vf_select(vf_equal(weight, vf_zero()), sum, more));
    }
}

/* The strips from `own` on hold indices, weights and rows. */
static void blend_rows(const milrt_strips *s, const milrt_gather_step *step, int own)
{
    const milrt_view *table = &step->table;
    const bool contiguous = MILRT_LANES > 1 && s->tile.columns >= MILRT_LANES &&
                            !table->columns.inner && table->columns.stride == 1;
    fill_strip(s, 0, vi_set(0));
    for (int32_t tap = 0; tap < step->taps; tap++) {
        load_column(s, own, &step->indices, tap);
        if (!contiguous) {
            add_rows_by_strips(s, step, tap, own);
            continue;
        }
        load_column(s, own + 1, &step->weights, tap);
        if (table->type == MILRT_F16) {
            add_rows_in_place(s, table, true, strip_words(s, own), strip_lanes(s, own + 1));
        } else {
            add_rows_in_place(s, table, false, strip_words(s, own), strip_lanes(s, own + 1));
        }
    }
}

static inline bool rows_copy_raw(const milrt_view *a, const milrt_view *b, int32_t columns)
{
    return a->type == b->type && !a->columns.inner && !b->columns.inner &&
           has_long_runs(a, columns) && has_long_runs(b, columns);
}

static inline void copy_raw_row(const milrt_strips *s, const milrt_view *to, int32_t to_row,
                                const milrt_view *from, int32_t from_row)
{
    copy_bytes(view_address(s->run, to, to_row, s->tile.column),
               view_address(s->run, from, from_row, s->tile.column),
               (ptrdiff_t)s->tile.columns * element_bytes(to->type));
}

static void gather_tiles(const tensor_job *job, milrt_strips *s, int32_t first, int32_t end)
{
    const milrt_gather_step *step = job->step;
    const milrt_result *result = &step->result;
    const int own = formula_strips(&result->finish);
    const milrt_word *indices = strip_words(s, own);
    const bool raw =
        !result->finish.evaluate && rows_copy_raw(&result->output, &step->table, step->columns);
    for (int32_t n = first; n < end; n++) {
        choose_nth_tile(s, &job->tiles, n);
        if (step->taps > 0) {
            blend_rows(s, step, own);
            finish_strip(s, result);
            continue;
        }
        load_column(s, own, &step->indices, 0);
        if (raw) {
            for (int32_t r = 0; r < s->tile.rows; r++) {
                copy_raw_row(s, &result->output, s->tile.row + r, &step->table, indices[r]);
            }
            continue;
        }
        clear_last_vector(s, s->lanes);
        move_table_rows(s, &step->table, indices, s->tile.rows, s->lanes, false);
        finish_strip(s, result);
    }
}

void MILRT_ENTRY(gather)(milrt_run *run, const milrt_gather_step *step)
{
    const int32_t taps = larger_of(step->taps, 1);
    if (is_observed(run)) {
        const uint64_t read = view_bytes(&step->table, step->rows, step->columns) +
                              view_bytes(&step->indices, step->rows, taps);
        report_work(run, step->rows, step->columns, 2 * step->taps,
                    read + result_bytes(&step->result, step->rows, step->columns));
    }
    if (step->rows == 0 || step->columns == 0 ||
        !indices_fit(run, &step->indices, step->rows, taps, step->table_rows)) {
        return;
    }
    const bool square = runs_down(&step->table, false) || runs_down(&step->result.output, false);
    const int32_t width = square ? square_width(run) : run->plan->strip;
    tensor_job job = {.run = run, .step = step};
    job.tiles = tiling_of(run, step->rows, step->columns, false, width);
    const bool by_elements = square || step->columns < MILRT_LANES;
    const int32_t cost = smaller_of(taps, 16) * 3 * (by_elements ? MILRT_LANES : 1);
    run_tiles(&job, gather_tiles, cost + formula_cost(&step->result.finish));
}

/* Strip 0 holds updates, strip 1 their indices, and strip 2 a row of the table. */
static void scatter_tile(const milrt_strips *s, const milrt_scatter_step *step)
{
    const milrt_word *indices = strip_words(s, 1);
    load_column(s, 1, &step->indices, 0);
    if (!step->combine && rows_copy_raw(&step->table, &step->updates, step->columns)) {
        for (int32_t r = 0; r < s->tile.rows; r++) {
            copy_raw_row(s, &step->table, indices[r], &step->updates, s->tile.row + r);
        }
        return;
    }
    load_strip(s, 0, &step->updates);
    if (!step->combine) {
        move_table_rows(s, &step->table, indices, s->tile.rows, s->lanes, true);
        return;
    }
    float *row = strip_lanes(s, 2);
    for (ptrdiff_t r = 0; r < s->tile.rows; r++) {
        move_table_rows(s, &step->table, indices + r, 1, row, false);
        combine_lanes(s, step->combine, row, s->lanes + r * s->tile.columns, s->tile.columns);
        move_table_rows(s, &step->table, indices + r, 1, row, true);
    }
}

/* Workers share the columns, because the order of the rows matters. */
static void scatter_columns(const tensor_job *job, milrt_strips *s, int32_t first, int32_t end)
{
    const int32_t count = tiles_down(&job->tiles);
    for (int32_t across = first; across < end; across++) {
        for (int32_t down = 0; down < count; down++) {
            choose_tile(s, &job->tiles, down, across);
            scatter_tile(s, job->step);
        }
    }
}

void MILRT_ENTRY(scatter)(milrt_run *run, const milrt_scatter_step *step)
{
    if (is_observed(run)) {
        const uint64_t read = view_bytes(&step->updates, step->rows, step->columns) +
                              view_bytes(&step->indices, step->rows, 1);
        report_work(run, step->rows, step->columns, step->combine ? 1 : 0,
                    read + view_bytes(&step->table, step->rows, step->columns));
    }
    if (step->rows == 0 || step->columns == 0 ||
        !indices_fit(run, &step->indices, step->rows, 1, step->table_rows)) {
        return;
    }
    tensor_job job = {.run = run, .step = step};
    job.tiles = tiling_of(run, step->rows, step->columns, false, run->plan->strip / 4);
    run_units(&job, scatter_columns, tiles_across(&job.tiles), 4);
}

#endif
