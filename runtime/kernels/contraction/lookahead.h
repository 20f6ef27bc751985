/* Fetching what a contraction of many tokens will need next, a few cache lines before each tile.
 * Memory then works while the tiles do, and few misses are under way at once. */
#ifndef MILRT_KERNELS_CONTRACTION_LOOKAHEAD_H
#define MILRT_KERNELS_CONTRACTION_LOOKAHEAD_H

#include "decoder.h"

/* Rows of bytes that follow each other in memory. */
typedef struct {
    const void *base;
    size_t row_bytes; /* 0 if there is nothing to fetch */
} memory_rows;

typedef struct {
    const void *base;
    size_t offset;
    size_t step;
} memory_stream;

typedef struct {
    memory_stream streams[2];
    size_t fetches; /* from each stream, before each tile */
    /* The weights of the next panel, which is too near for a stream that has just begun. */
    const uint8_t *panel;
    size_t row_bytes;
    size_t block_bytes; /* 0 if there is nothing to fetch */
} lookahead;

/* Nothing, unless the view's rows lie in order with no wide gaps. */
static inline memory_rows rows_of_view(const milrt_run *run, const milrt_view *view,
                                       int32_t columns)
{
    const int32_t stride = view->rows.stride;
    const bool in_order = axis_is_plain(&view->rows) && stride >= columns && stride / 2 <= columns;
    return (memory_rows){view_base(run, view),
                         in_order ? (size_t)stride * (size_t)element_bytes(view->type) : 0};
}

/* From `row` on, covers TILE_LINES rows of each of the two in the course of so many tiles. */
static inline lookahead lookahead_over(memory_rows first, memory_rows second, int32_t row,
                                       size_t tiles)
{
    const memory_rows rows[2] = {first, second};
    const size_t longest = first.row_bytes > second.row_bytes ? first.row_bytes : second.row_bytes;
    lookahead ahead = {.fetches = (longest * TILE_LINES + 64 * tiles - 1) / (64 * tiles)};
    const size_t all = tiles * ahead.fetches;
    for (int i = 0; i < 2 && all > 0; i++) {
        ahead.streams[i] = (memory_stream){rows[i].base, (size_t)row * rows[i].row_bytes,
                                           (rows[i].row_bytes * TILE_LINES + all - 1) / all};
    }
    return ahead;
}

/* `panel` is a tile of the weights. */
static inline void expect_panel(lookahead *ahead, const milrt_decoder *weights, milrt_tile panel)
{
    ahead->panel = weights->base + (size_t)panel.row * weights->row_bytes +
                   (size_t)panel.column / 8 * weights->element_bits;
    ahead->row_bytes = weights->row_bytes;
    ahead->block_bytes = (size_t)MILRT_BLOCK / 8 * weights->element_bits;
}

/* Called before the tile that starts at `line` of its panel. */
MILRT_INLINE void fetch_ahead(lookahead *ahead, int32_t line)
{
    for (size_t offset = 0; offset < ahead->block_bytes; offset += 64) {
        MILRT_UNROLL
        for (int32_t i = 0; i < TILE_LINES; i++) {
            prefetch_at(ahead->panel, (size_t)(line + i) * ahead->row_bytes + offset);
        }
    }
    memory_stream first = ahead->streams[0];
    memory_stream second = ahead->streams[1];
    for (size_t left = ahead->fetches; left > 0; left--) {
        prefetch_far(first.base, first.offset);
        prefetch_far(second.base, second.offset);
        first.offset += first.step;
        second.offset += second.step;
    }
    ahead->streams[0].offset = first.offset;
    ahead->streams[1].offset = second.offset;
}

#endif
