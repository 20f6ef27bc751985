/* Moving a tile of any view to and from 32-bit lanes: floats for float types, else int32.
 * Row r of the tile lies at lanes + r * pitch, and no other lane is touched. */
#ifndef MILRT_KERNELS_TILES_H
#define MILRT_KERNELS_TILES_H

#include "views.h"

/* An evenly spaced part of a tile, and its lanes. */
typedef struct {
    uint8_t type;
    char *elements;
    ptrdiff_t row_step; /* in bytes */
    ptrdiff_t column_step;
    int32_t rows;
    int32_t columns;
    float *lanes;
    ptrdiff_t pitch;
} tile_block;

/* These take `count` from 1 to MILRT_LANES, and fp16 elements if `half`, else 32-bit ones. */
MILRT_INLINE vf load_some(bool half, const void *from, int32_t count)
{
    if (count == MILRT_LANES) {
        return half ? vf_load_f16(from) : vf_load(from);
    }
    return half ? vf_load_f16_part(from, count) : vf_load_part(from, count);
}

MILRT_INLINE void store_some(bool half, void *to, vf a, int32_t count)
{
    if (count == MILRT_LANES && half) {
        vf_store_f16(to, a);
    } else if (count == MILRT_LANES) {
        vf_store(to, a);
    } else if (half) {
        vf_store_f16_part(to, a, count);
    } else {
        vf_store_part(to, a, count);
    }
}

static inline int32_t load_integer(uint8_t type, const void *from)
{
    switch (type) {
    case MILRT_I16:
        return *(const int16_t *)from;
    case MILRT_U16:
        return *(const uint16_t *)from;
    case MILRT_I8:
        return *(const int8_t *)from;
    case MILRT_U8:
        return *(const uint8_t *)from;
    case MILRT_BOOL:
        return *(const uint8_t *)from != 0;
    default:
        return *(const milrt_word *)from;
    }
}

/* Keeps the low bits. */
static inline void store_integer(uint8_t type, void *to, int32_t number)
{
    if (type == MILRT_BOOL) {
        *(uint8_t *)to = number != 0;
    } else if (element_bytes(type) == 1) {
        *(uint8_t *)to = (uint8_t)number;
    } else if (element_bytes(type) == 2) {
        *(uint16_t *)to = (uint16_t)number;
    } else {
        *(milrt_word *)to = number;
    }
}

#if MILRT_LANES > 1
#include "tiles_by_vectors.h"
#endif

static inline void load_row(uint8_t type, const char *from, ptrdiff_t step, float *to,
                            int32_t count)
{
    if (type == MILRT_F16) {
        for (int32_t i = 0; i < count; i++) {
            to[i] = f16_to_float(*(const milrt_f16 *)(const void *)(from + i * step));
        }
    } else if (element_bytes(type) == 4) {
        for (int32_t i = 0; i < count; i++) {
            ((milrt_word *)to)[i] = load_integer(MILRT_I32, from + i * step);
        }
    } else {
        for (int32_t i = 0; i < count; i++) {
            ((milrt_word *)to)[i] = load_integer(type, from + i * step);
        }
    }
}

static inline void store_row(uint8_t type, char *to, ptrdiff_t step, const float *from,
                             int32_t count)
{
    if (type == MILRT_F16) {
        for (int32_t i = 0; i < count; i++) {
            *(milrt_f16 *)(void *)(to + i * step) = f16_from_float(from[i]);
        }
    } else if (element_bytes(type) == 4) {
        for (int32_t i = 0; i < count; i++) {
            *(milrt_word *)(void *)(to + i * step) = ((const milrt_word *)from)[i];
        }
    } else {
        for (int32_t i = 0; i < count; i++) {
            store_integer(type, to + i * step, ((const milrt_word *)from)[i]);
        }
    }
}

MILRT_NOINLINE void move_block(tile_block *block, bool storing)
{
#if MILRT_LANES > 1
    if (move_block_by_vectors(block, storing)) {
        return;
    }
#endif
    for (int32_t r = 0; r < block->rows; r++) {
        char *elements = block->elements + r * block->row_step;
        float *lanes = block->lanes + r * block->pitch;
        if (storing) {
            store_row(block->type, elements, block->column_step, lanes, block->columns);
        } else {
            load_row(block->type, elements, block->column_step, lanes, block->columns);
        }
    }
}

/* A block of MILRT_INDEX has steps that count elements. */
static inline void count_block(const tile_block *block, uint32_t first)
{
    const uint32_t step = (uint32_t)block->column_step;
    const int32_t columns = block->columns;
    for (int32_t r = 0; r < block->rows; r++) {
        milrt_word *lanes = (milrt_word *)block->lanes + r * block->pitch;
        for (int32_t c = 0; c < columns; c++) {
            lanes[c] = (int32_t)(first + (uint32_t)c * step);
        }
        first += (uint32_t)block->row_step;
    }
}

/* The steps of `block` count elements until this turns them into bytes. */
MILRT_INLINE void move_block_at(const milrt_run *run, const milrt_view *view, ptrdiff_t offset,
                                tile_block *block, bool storing)
{
    if (view->type == MILRT_INDEX) {
        count_block(block, (uint32_t)view->offset + (uint32_t)offset);
        return;
    }
    const ptrdiff_t bytes = element_bytes(view->type);
    block->type = view->type;
    block->elements = (char *)view_base(run, view) + offset * bytes;
    block->row_step *= bytes;
    block->column_step *= bytes;
    move_block(block, storing);
}

/* Moves the part of one row that starts at `column`, as a block whose rows are the runs of a
 * factored axis, and returns its length. */
static inline int32_t move_runs(const milrt_run *run, const milrt_view *view, ptrdiff_t row_offset,
                                int32_t column, int32_t limit, float *lanes, bool storing)
{
    const milrt_factor *inner = view->columns.inner;
    const milrt_axis outer = {view->columns.stride, inner + 1};
    const int32_t length = axis_run(&view->columns, column, limit);
    const int32_t runs =
        length == inner->extent ? axis_run(&outer, column / length, limit / length) : 1;
    tile_block block = {0, NULL, axis_step(&outer), inner->stride, runs, length, lanes, length};
    move_block_at(run, view, row_offset + axis_offset(&view->columns, column), &block, storing);
    return runs * length;
}

/* For tiles that have more runs to a row than rows, as when a row is being upsampled. */
MILRT_NOINLINE void move_tile_by_runs(const milrt_run *run, const milrt_view *view,
                                      const milrt_tile *tile, float *lanes, ptrdiff_t pitch,
                                      bool storing)
{
    for (int32_t r = 0; r < tile->rows; r++) {
        const ptrdiff_t row_offset = axis_offset(&view->rows, tile->row + r);
        for (int32_t c = 0; c < tile->columns;) {
            c += move_runs(run, view, row_offset, tile->column + c, tile->columns - c,
                           lanes + r * pitch + c, storing);
        }
    }
}

MILRT_NOINLINE void move_tile(const milrt_run *run, const milrt_view *view, const milrt_tile *tile,
                              float *lanes, ptrdiff_t pitch, bool storing)
{
    if (MILRT_LANES > 1 && !axis_is_plain(&view->columns) &&
        tile->columns / view->columns.inner->extent > tile->rows) {
        move_tile_by_runs(run, view, tile, lanes, pitch, storing);
        return;
    }
    for (int32_t r = 0; r < tile->rows;) {
        const int32_t rows = axis_run(&view->rows, tile->row + r, tile->rows - r);
        const ptrdiff_t row_offset = axis_offset(&view->rows, tile->row + r);
        for (int32_t c = 0; c < tile->columns;) {
            const ptrdiff_t offset = row_offset + axis_offset(&view->columns, tile->column + c);
            tile_block block;
            block.row_step = axis_step(&view->rows);
            block.column_step = axis_step(&view->columns);
            block.rows = rows;
            block.columns = axis_run(&view->columns, tile->column + c, tile->columns - c);
            block.lanes = lanes + r * pitch + c;
            block.pitch = pitch;
            c += block.columns;
            move_block_at(run, view, offset, &block, storing);
        }
        r += rows;
    }
}

static inline void load_tile(const milrt_run *run, const milrt_view *view, milrt_tile tile,
                             float *lanes, ptrdiff_t pitch)
{
    move_tile(run, view, &tile, lanes, pitch, false);
}

static inline void store_tile(const milrt_run *run, const milrt_view *view, milrt_tile tile,
                              const float *lanes, ptrdiff_t pitch)
{
    move_tile(run, view, &tile, (float *)lanes, pitch, true);
}

#endif
