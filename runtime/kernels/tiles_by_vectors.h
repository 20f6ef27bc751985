/* The layouts that tiles.h moves a vector at a time: along rows, down columns, and broadcast. */
#ifndef MILRT_KERNELS_TILES_BY_VECTORS_H
#define MILRT_KERNELS_TILES_BY_VECTORS_H

/* One side of a move: lines of adjacent elements, fp16 if `half` and otherwise of 32 bits. */
typedef struct {
    bool half;
    char *first;
    ptrdiff_t step; /* in bytes, between lines */
} vector_lines;

MILRT_INLINE char *line_element(vector_lines lines, ptrdiff_t line, ptrdiff_t index)
{
    return lines.first + line * lines.step + index * (lines.half ? 2 : 4);
}

MILRT_INLINE void move_some(vector_lines to, vector_lines from, int32_t line, int32_t index,
                            int32_t count)
{
    const vf a = load_some(from.half, line_element(from, line, index), count);
    store_some(to.half, line_element(to, line, index), a, count);
}

/* Where lines shorter than a vector follow each other with no gaps, all but the last few can be
 * stored as whole vectors, since the next line overwrites the excess. */
MILRT_INLINE int32_t lines_that_may_spill(vector_lines to, int32_t lines, int32_t length)
{
    const bool dense = to.step == (ptrdiff_t)length * (to.half ? 2 : 4);
    return dense ? lines - MILRT_LANES : 0;
}

/* A line's last vector overlaps the one before, which is cheaper than moving a part. */
MILRT_INLINE void move_lines(vector_lines to, vector_lines from, int32_t lines, int32_t length)
{
    if (length < MILRT_LANES) {
        const int32_t spilling = lines_that_may_spill(to, lines, length);
        for (int32_t line = 0; line < lines; line++) {
            const vf a = load_some(from.half, line_element(from, line, 0), length);
            store_some(to.half, line_element(to, line, 0), a,
                       line < spilling ? MILRT_LANES : length);
        }
        return;
    }
    for (int32_t line = 0; line < lines; line++) {
        int32_t i = 0;
        for (; i < length - 2 * MILRT_LANES; i += 2 * MILRT_LANES) {
            move_some(to, from, line, i, MILRT_LANES);
            move_some(to, from, line, i + MILRT_LANES, MILRT_LANES);
        }
        if (i < length - MILRT_LANES) {
            move_some(to, from, line, i, MILRT_LANES);
        }
        move_some(to, from, line, length - MILRT_LANES, MILRT_LANES);
    }
}

MILRT_INLINE void transpose_whole_square(vector_lines to, vector_lines from)
{
    vf square[MILRT_LANES];
    MILRT_UNROLL
    for (int i = 0; i < MILRT_LANES; i++) {
        square[i] = load_some(from.half, line_element(from, i, 0), MILRT_LANES);
    }
    vf_transpose(square);
    MILRT_UNROLL
    for (int i = 0; i < MILRT_LANES; i++) {
        store_some(to.half, line_element(to, i, 0), square[i], MILRT_LANES);
    }
}

MILRT_NOINLINE void transpose_part_square(vector_lines to, vector_lines from, int32_t lines,
                                          int32_t length)
{
    vf square[MILRT_LANES];
    MILRT_UNROLL
    for (int i = 0; i < MILRT_LANES; i++) {
        square[i] = vf_zero();
    }
    for (int32_t i = 0; i < lines; i++) {
        square[i] = load_some(from.half, line_element(from, i, 0), length);
    }
    vf_transpose(square);
    for (int32_t i = 0; i < length; i++) {
        store_some(to.half, line_element(to, i, 0), square[i], lines);
    }
}

/* `from` has `lines` of `length`, and `to` the reverse. The last squares overlap if they can. */
MILRT_INLINE void transpose_lines(vector_lines to, vector_lines from, int32_t lines, int32_t length)
{
    const int32_t height = smaller_of(lines, MILRT_LANES);
    const int32_t width = smaller_of(length, MILRT_LANES);
    for (int32_t l = 0; l < lines; l += MILRT_LANES) {
        const int32_t line = smaller_of(l, lines - height);
        for (int32_t i = 0; i < length; i += MILRT_LANES) {
            const int32_t index = smaller_of(i, length - width);
            const vector_lines source = {from.half, line_element(from, line, index), from.step};
            const vector_lines target = {to.half, line_element(to, index, line), to.step};
            if (height == MILRT_LANES && width == MILRT_LANES) {
                transpose_whole_square(target, source);
            } else {
                transpose_part_square(target, source, height, width);
            }
        }
    }
}

MILRT_INLINE void broadcast_lines(vector_lines to, vector_lines from, int32_t lines, int32_t length)
{
    const int32_t spilling = lines_that_may_spill(to, lines, length);
    for (int32_t line = 0; line < lines; line++) {
        const void *element = line_element(from, line, 0);
        const vf a = from.half ? vf_set(f16_to_float(*(const milrt_f16 *)element))
                               : vf_from_bits(vi_set(*(const milrt_word *)element));
        if (length < MILRT_LANES) {
            store_some(false, line_element(to, line, 0), a, line < spilling ? MILRT_LANES : length);
            continue;
        }
        for (int32_t i = 0; i < length - MILRT_LANES; i += MILRT_LANES) {
            store_some(false, line_element(to, line, i), a, MILRT_LANES);
        }
        store_some(false, line_element(to, line, length - MILRT_LANES), a, MILRT_LANES);
    }
}

MILRT_INLINE bool move_block_as(const tile_block *block, bool half, bool storing)
{
    const ptrdiff_t bytes = half ? 2 : 4;
    const vector_lines lanes = {false, (char *)block->lanes, block->pitch * 4};
    const vector_lines rows = {half, block->elements, block->row_step};
    if (block->column_step == bytes) {
        move_lines(storing ? rows : lanes, storing ? lanes : rows, block->rows, block->columns);
        return true;
    }
    if (block->column_step == 0 && !storing) {
        broadcast_lines(lanes, rows, block->rows, block->columns);
        return true;
    }
    if (block->row_step == bytes && block->rows > 1 && block->columns > 1) {
        const vector_lines columns = {half, block->elements, block->column_step};
        if (storing) {
            transpose_lines(columns, lanes, block->rows, block->columns);
        } else {
            transpose_lines(lanes, columns, block->columns, block->rows);
        }
        return true;
    }
    return false;
}

/* Makes one row of a block whose elements, and whose lanes, are evenly spaced throughout. */
static inline void flatten_block(tile_block *block)
{
    if (block->pitch != block->columns) {
        return;
    }
    if (block->columns == 1) {
        block->column_step = block->row_step;
    }
    if (block->row_step == block->column_step * block->columns) {
        block->columns *= block->rows;
        block->rows = 1;
    }
}

/* False if the block has to be moved an element at a time. */
static inline bool move_block_by_vectors(tile_block *block, bool storing)
{
    flatten_block(block);
    if (block->type == MILRT_F16) {
        return storing ? move_block_as(block, true, true) : move_block_as(block, true, false);
    }
    if (element_bytes(block->type) == 4) {
        return storing ? move_block_as(block, false, true) : move_block_as(block, false, false);
    }
    return false;
}

#endif
