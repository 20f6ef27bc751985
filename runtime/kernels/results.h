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

static inline void load_strip(const milrt_strips *s, int to, const milrt_view *view)
{
    clear_last_vector(s, strip_lanes(s, to));
    move_strips_tile(s, view, &s->tile, strip_lanes(s, to), s->tile.columns, false);
}

static inline void store_strip(const milrt_strips *s, int from, const milrt_view *view)
{
    move_strips_tile(s, view, &s->tile, strip_lanes(s, from), s->tile.columns, true);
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
