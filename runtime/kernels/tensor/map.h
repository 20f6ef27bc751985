/* The elementwise kernels: map and copy. */
#ifndef MILRT_KERNELS_TENSOR_MAP_H
#define MILRT_KERNELS_TENSOR_MAP_H

#include "tiling.h"

static void map_tiles(const tensor_job *job, milrt_strips *s, int32_t first, int32_t end)
{
    const milrt_map_step *step = job->step;
    for (int32_t n = first; n < end; n++) {
        choose_nth_tile(s, &job->tiles, n);
        finish_strip(s, &step->result);
    }
}

void MILRT_ENTRY(map)(milrt_run *run, const milrt_map_step *step)
{
    const milrt_result *result = &step->result;
    if (is_observed(run)) {
        report_work(run, step->rows, step->columns, 1,
                    result_bytes(result, step->rows, step->columns));
    }
    if (step->rows == 0 || step->columns == 0) {
        return;
    }
    const bool transposed = prefers_transposed(&result->output, step->rows, step->columns);
    const bool square = MILRT_LANES > 1 && any_runs_down(&result->finish, transposed);
    const int32_t width = square ? square_width(run) : run->plan->strip;
    tensor_job job = {.run = run, .step = step};
    job.tiles = tiling_of(run, step->rows, step->columns, transposed, width);
    run_tiles(&job, map_tiles, 2 + formula_cost(&result->finish));
}

#if MILRT_LANES > 1
typedef uint8_t MILRT_ALIASING __attribute__((vector_size(sizeof(vi)), aligned(1))) byte_vector;
#else
typedef uint8_t byte_vector;
#endif

/* The two ranges are the same or apart. */
static inline void copy_bytes(char *to, const char *from, ptrdiff_t count)
{
    const ptrdiff_t last = count - (ptrdiff_t)sizeof(byte_vector);
    if (last < 0) {
        for (ptrdiff_t i = 0; i < count; i++) {
            to[i] = from[i];
        }
        return;
    }
    for (ptrdiff_t i = 0; i < last; i += (ptrdiff_t)sizeof(byte_vector)) {
        *(byte_vector *)(to + i) = *(const byte_vector *)(from + i);
    }
    *(byte_vector *)(to + last) = *(const byte_vector *)(from + last);
}

/* Whether a view's rows are runs of adjacent elements, long enough to be moved as they are. */
static inline bool has_long_runs(const milrt_view *view, int32_t columns)
{
    const int32_t bytes = element_bytes(view->type);
    return MILRT_LANES > 1 && bytes > 0 && is_adjacent(&view->columns) &&
           axis_run(&view->columns, 0, columns) >= MILRT_LANES * 4 / bytes;
}

static inline void copy_runs(const milrt_run *run, const milrt_view *to, const milrt_view *from,
                             milrt_tile tile)
{
    const ptrdiff_t bytes = element_bytes(to->type);
    const ptrdiff_t to_step = axis_step(&to->rows) * bytes;
    const ptrdiff_t from_step = axis_step(&from->rows) * bytes;
    const int32_t row_end = tile.row + tile.rows;
    const int32_t column_end = tile.column + tile.columns;
    for (int32_t r = tile.row; r < row_end;) {
        const int32_t rows = axis_run(&to->rows, r, axis_run(&from->rows, r, row_end - r));
        for (int32_t c = tile.column; c < column_end;) {
            const int32_t columns =
                axis_run(&to->columns, c, axis_run(&from->columns, c, column_end - c));
            char *target = view_address(run, to, r, c);
            const char *source = view_address(run, from, r, c);
            for (int32_t i = 0; i < rows; i++) {
                copy_bytes(target + i * to_step, source + i * from_step, columns * bytes);
            }
            c += columns;
        }
        r += rows;
    }
}

/* Whether a view's own memory can stand in for a strip, which saves a pass. */
static inline bool looks_like_lanes(const milrt_view *view)
{
    return MILRT_LANES > 1 && element_bytes(view->type) == 4 && !view->rows.inner &&
           !view->columns.inner && view->columns.stride == 1;
}

static inline void copy_tile(milrt_strips *s, const milrt_view *to, const milrt_view *from,
                             bool raw)
{
    const milrt_tile tile = s->tile;
    if (raw) {
        copy_runs(s->run, to, from, tile);
    } else if (looks_like_lanes(to)) {
        load_tile(s->run, from, tile, view_address(s->run, to, tile.row, tile.column),
                  to->rows.stride);
    } else if (looks_like_lanes(from)) {
        store_tile(s->run, to, tile, view_address(s->run, from, tile.row, tile.column),
                   from->rows.stride);
    } else {
        load_tile(s->run, from, tile, s->lanes, tile.columns);
        store_tile(s->run, to, tile, s->lanes, tile.columns);
    }
}

static void copy_tiles(const tensor_job *job, milrt_strips *s, int32_t first, int32_t end)
{
    const milrt_copy_step *step = job->step;
    const bool transposed = MILRT_LANES > 1 && job->tiles.transposed;
    const milrt_view from = transposed ? view_transposed(&step->input) : step->input;
    const milrt_view to = transposed ? view_transposed(&step->output) : step->output;
    const bool raw = to.type == from.type && has_long_runs(&to, job->tiles.columns) &&
                     has_long_runs(&from, job->tiles.columns);
    for (int32_t n = first; n < end; n++) {
        choose_nth_tile(s, &job->tiles, n);
        copy_tile(s, &to, &from, raw);
    }
}

void MILRT_ENTRY(copy)(milrt_run *run, const milrt_copy_step *step)
{
    if (is_observed(run)) {
        const uint64_t read = view_bytes(&step->input, step->rows, step->columns);
        report_work(run, 0, 0, 0, read + view_bytes(&step->output, step->rows, step->columns));
    }
    if (step->rows == 0 || step->columns == 0) {
        return;
    }
    const bool transposed = prefers_transposed(&step->output, step->rows, step->columns);
    const bool square = MILRT_LANES > 1 && runs_down(&step->input, transposed);
    const int32_t width = square ? square_width(run) : run->plan->strip;
    tensor_job job = {.run = run, .step = step};
    job.tiles = tiling_of(run, step->rows, step->columns, transposed, width);
    run_tiles(&job, copy_tiles, square ? 6 : 2);
}

#endif
