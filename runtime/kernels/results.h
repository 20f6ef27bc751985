/* Filling strips from views, and finishing and storing a kernel's results. */
#ifndef MILRT_KERNELS_RESULTS_H
#define MILRT_KERNELS_RESULTS_H

#include "strips.h"
#include "tiles.h"

static inline void move_strips_tile(const milrt_strips *s, const milrt_view *view,
                                    const milrt_tile *tile, float *lanes, ptrdiff_t pitch,
                                    bool storing)
{
    const milrt_axis *rows = s->transposed ? &view->columns : &view->rows;
    const milrt_axis *columns = s->transposed ? &view->rows : &view->columns;
    move_tile(&(tile_move){s->run, view, rows, columns, tile, lanes, pitch, storing});
}

/* Routines run over whole vectors, and stale lanes may be subnormal, which some CPUs are slow at.
 */
static inline void clear_last_vector(const milrt_strips *s, float *strip)
{
    if (s->count % MILRT_LANES != 0) {
        vf_store(strip + (s->count & -MILRT_LANES), vf_zero());
    }
}

MILRT_INLINE void fill_strip(const milrt_strips *s, int to, vi bits)
{
    float *lanes = strip_lanes(s, to);
    const ptrdiff_t count = s->count;
    for (ptrdiff_t i = 0; i < count; i += MILRT_LANES) {
        vi_store(lanes + i, bits);
    }
}

/* Whether the tile is one stretch of floats in memory. That is the usual case, and a small model
 * would spend most of its time in finding it out the general way. */
MILRT_INLINE bool tile_is_flat(const milrt_strips *s, const milrt_view *view)
{
    return MILRT_LANES > 1 && holds_floats(view->type) && !s->transposed && !view->rows.inner &&
           !view->columns.inner && view->columns.stride == 1 &&
           (s->tile.rows == 1 || view->rows.stride == s->tile.columns);
}

MILRT_INLINE void move_flat_tile(const milrt_strips *s, const milrt_view *view, bool half,
                                 float *lanes, bool storing)
{
    const ptrdiff_t bytes = half ? 2 : 4;
    const ptrdiff_t offset = (ptrdiff_t)s->tile.row * view->rows.stride + s->tile.column;
    char *elements = (char *)view_base(s->run, view) + offset * bytes;
    const ptrdiff_t whole = s->count & -MILRT_LANES;
    const int32_t rest = s->count & (MILRT_LANES - 1);
    MILRT_UNROLL_SOME
    for (ptrdiff_t i = 0; i < whole; i += MILRT_LANES) {
        if (storing) {
            store_some(half, elements + i * bytes, vf_load(lanes + i), MILRT_LANES);
        } else {
            vf_store(lanes + i, load_some(half, elements + i * bytes, MILRT_LANES));
        }
    }
    if (rest > 0 && storing) {
        store_some(half, elements + whole * bytes, vf_load(lanes + whole), rest);
    } else if (rest > 0) {
        vf_store(lanes + whole, load_some(half, elements + whole * bytes, rest));
    }
}

MILRT_INLINE void move_strip(const milrt_strips *s, int index, const milrt_view *view, bool storing)
{
    float *lanes = strip_lanes(s, index);
    if (!tile_is_flat(s, view)) {
        if (!storing) {
            clear_last_vector(s, lanes);
        }
        move_strips_tile(s, view, &s->tile, lanes, s->tile.columns, storing);
    } else if (view->type == MILRT_F16) {
        move_flat_tile(s, view, true, lanes, storing);
    } else {
        move_flat_tile(s, view, false, lanes, storing);
    }
}

MILRT_NOINLINE void load_strip(const milrt_strips *s, int to, const milrt_view *view)
{
    move_strip(s, to, view, false);
}

MILRT_NOINLINE void store_strip(const milrt_strips *s, int from, const milrt_view *view)
{
    move_strip(s, from, view, true);
}

/* Finishes and stores the results that strip 0 holds for the tile given to set_tile(). */
static inline void finish_strip(milrt_strips *s, const milrt_result *result)
{
    run_formula(s, &result->finish);
    store_strip(s, 0, &result->output);
}

/* Finishes and stores a tile of any size, whose row r lies at values + r * pitch, outside the
 * formula's strips. */
MILRT_NOINLINE void finish_tile(milrt_strips *s, const milrt_result *result, milrt_tile tile,
                                const float *values, ptrdiff_t pitch)
{
    if (!result->finish.evaluate || tile.columns == 0) {
        move_strips_tile(s, &result->output, &tile, (float *)values, pitch, true);
        return;
    }
    const int32_t width = smaller_of(tile.columns, s->length);
    const int32_t height = s->length / width;
    for (int32_t r = 0; r < tile.rows; r += height) {
        for (int32_t c = 0; c < tile.columns; c += width) {
            const int32_t rows = smaller_of(height, tile.rows - r);
            const int32_t columns = smaller_of(width, tile.columns - c);
            set_tile(s, (milrt_tile){tile.row + r, tile.column + c, rows, columns});
            clear_last_vector(s, s->lanes);
            char *first = (char *)(values + r * pitch + c);
            tile_block block = {MILRT_F32, first, pitch * 4, 4, rows, columns, s->lanes, columns};
            move_block(&block, false);
            finish_strip(s, result);
        }
    }
}

#endif
