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

/* Whether to have fast paths for the rarer layouts, which would not earn their flash on Helium. */
#define MILRT_RARE_FAST_PATHS (MILRT_LANES > 1 && MILRT_REGISTERS > 8)

#if MILRT_LANES > 1
#include "tiles_by_vectors.h"
#endif

MILRT_INLINE void load_row(uint8_t type, const char *from, ptrdiff_t step, float *to, int32_t count)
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

MILRT_INLINE void store_row(uint8_t type, char *to, ptrdiff_t step, const float *from,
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

MILRT_NOINLINE void move_block_by_elements(const tile_block *block, bool storing)
{
    for (int32_t r = 0; r < block->rows; r++) {
        char *elements = block->elements + r * block->row_step;
        float *lanes = block->lanes + r * block->pitch;
        int32_t count = block->columns;
#if MILRT_RARE_FAST_PATHS
        const int32_t done =
            count < ELEMENTS_IN_CHUNK ? 0 : move_chunks(block, elements, lanes, storing);
        elements += done < count ? done * block->column_step : 0;
        lanes += done;
        count -= done;
#endif
        if (storing) {
            store_row(block->type, elements, block->column_step, lanes, count);
        } else {
            load_row(block->type, elements, block->column_step, lanes, count);
        }
    }
}

static inline void move_block(tile_block *block, bool storing)
{
#if MILRT_LANES > 1
    if (move_block_by_vectors(block, storing)) {
        return;
    }
#endif
    move_block_by_elements(block, storing);
}

/* A block of MILRT_INDEX has steps that count elements. */
MILRT_NOINLINE void count_block(const tile_block *block, uint32_t first)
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

/* A tile on its way between a view and lanes. */
typedef struct {
    const milrt_run *run;
    const milrt_view *view;
    const milrt_axis *rows; /* the view's axes, in either order */
    const milrt_axis *columns;
    const milrt_tile *tile;
    float *lanes;
    ptrdiff_t pitch;
    bool storing;
} tile_move;

/* The steps of `block` count elements until this turns them into bytes. */
MILRT_INLINE void move_block_at(const tile_move *move, ptrdiff_t offset, tile_block *block)
{
    const milrt_view *view = move->view;
    if (view->type == MILRT_INDEX) {
        count_block(block, (uint32_t)view->offset + (uint32_t)offset);
        return;
    }
    const ptrdiff_t bytes = element_bytes(view->type);
    block->type = view->type;
    block->elements = (char *)view_base(move->run, view) + offset * bytes;
    block->row_step *= bytes;
    block->column_step *= bytes;
    move_block(block, move->storing);
}

/* Each block lies within one row of the tile, and its own rows are the runs of the factored
 * columns. This suits short runs, as when a row is being upsampled. */
MILRT_NOINLINE void move_tile_by_runs(const tile_move *move)
{
    const milrt_tile *tile = move->tile;
    const milrt_factor *inner = move->columns->inner;
    const milrt_axis outer = {move->columns->stride, inner + 1};
    for (int32_t r = 0; r < tile->rows; r++) {
        const ptrdiff_t row_offset = axis_offset(move->rows, tile->row + r);
        for (int32_t c = 0; c < tile->columns;) {
            const int32_t column = tile->column + c;
            const int32_t length = axis_run(move->columns, column, tile->columns - c);
            int32_t runs = 1;
            if (length == inner->extent) {
                runs = axis_run(&outer, column / length, (tile->columns - c) / length);
            }
            float *lanes = move->lanes + r * move->pitch + c;
            tile_block block = {0,     NULL,  axis_step(&outer), inner->stride, runs, length,
                                lanes, length};
            move_block_at(move, row_offset + axis_offset(move->columns, column), &block);
            c += runs * length;
        }
    }
}

MILRT_NOINLINE void move_tile_by_blocks(const tile_move *move)
{
    const milrt_tile *tile = move->tile;
    for (int32_t r = 0; r < tile->rows;) {
        const int32_t rows = axis_run(move->rows, tile->row + r, tile->rows - r);
        const ptrdiff_t row_offset = axis_offset(move->rows, tile->row + r);
        for (int32_t c = 0; c < tile->columns;) {
            const ptrdiff_t offset = row_offset + axis_offset(move->columns, tile->column + c);
            tile_block block;
            block.row_step = axis_step(move->rows);
            block.column_step = axis_step(move->columns);
            block.rows = rows;
            block.columns = axis_run(move->columns, tile->column + c, tile->columns - c);
            block.lanes = move->lanes + r * move->pitch + c;
            block.pitch = move->pitch;
            c += block.columns;
            move_block_at(move, offset, &block);
        }
        r += rows;
    }
}

/* Most views are plain, and their tiles are one block. */
MILRT_INLINE void move_plain_tile(const tile_move *move)
{
    const milrt_tile *tile = move->tile;
    const ptrdiff_t down = move->rows->stride;
    const ptrdiff_t across = move->columns->stride;
    tile_block block = {0, NULL, down, across, tile->rows, tile->columns, move->lanes, move->pitch};
    move_block_at(move, tile->row * down + tile->column * across, &block);
}

MILRT_NOINLINE void move_tile(const tile_move *move)
{
    const milrt_tile *tile = move->tile;
    if (MILRT_LANES > 1 && !move->rows->inner && !move->columns->inner && tile->rows > 0 &&
        tile->columns > 0) {
        move_plain_tile(move);
    } else if (MILRT_RARE_FAST_PATHS && !axis_is_plain(move->columns) &&
               tile->columns / move->columns->inner->extent > tile->rows) {
        move_tile_by_runs(move);
    } else {
        move_tile_by_blocks(move);
    }
}

static inline void load_tile(const milrt_run *run, const milrt_view *view, milrt_tile tile,
                             float *lanes, ptrdiff_t pitch)
{
    move_tile(&(tile_move){run, view, &view->rows, &view->columns, &tile, lanes, pitch, false});
}

static inline void store_tile(const milrt_run *run, const milrt_view *view, milrt_tile tile,
                              const float *lanes, ptrdiff_t pitch)
{
    move_tile(
        &(tile_move){run, view, &view->rows, &view->columns, &tile, (float *)lanes, pitch, true});
}

#endif
