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
 * loaded or stored as whole vectors: the excess belongs to lines that are yet to be moved. */
MILRT_INLINE int32_t lines_that_may_spill(vector_lines side, int32_t lines, int32_t length)
{
    const bool dense = side.step == (ptrdiff_t)length * (side.half ? 2 : 4);
    return dense ? lines - MILRT_LANES : 0;
}

/* Moves `count` lanes of the same place in several lines. Only this form of loop is tight at -Os.
 */
MILRT_INLINE void move_down_lines(vector_lines to, vector_lines from, int32_t lines, int32_t count)
{
    do {
        move_some(to, from, 0, 0, count);
        to.first += to.step;
        from.first += from.step;
    } while (--lines != 0);
}

/* For Helium, where a part of a vector costs little more than a whole one. */
MILRT_INLINE void move_lines_briefly(vector_lines to, vector_lines from, int32_t lines,
                                     int32_t length)
{
    if (lines <= 0) {
        return;
    }
    for (; length >= MILRT_LANES; length -= MILRT_LANES) {
        move_down_lines(to, from, lines, MILRT_LANES);
        to.first = line_element(to, 0, MILRT_LANES);
        from.first = line_element(from, 0, MILRT_LANES);
    }
    if (length > 0) {
        move_down_lines(to, from, lines, length);
    }
}

/* A line's last vector overlaps the one before, which is cheaper than moving a part. */
MILRT_INLINE void move_lines(vector_lines to, vector_lines from, int32_t lines, int32_t length)
{
    if (!MILRT_RARE_FAST_PATHS) {
        move_lines_briefly(to, from, lines, length);
        return;
    }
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

/* Loads `lines` whole vectors, and stores `length` of them. */
MILRT_INLINE void transpose_square(vector_lines to, vector_lines from, int32_t lines,
                                   int32_t length)
{
    vf square[MILRT_LANES];
    MILRT_UNROLL
    for (int i = 0; i < MILRT_LANES; i++) {
        square[i] =
            i < lines ? load_some(from.half, line_element(from, i, 0), MILRT_LANES) : vf_zero();
    }
    vf_transpose(square);
    MILRT_UNROLL
    for (int i = 0; i < MILRT_LANES; i++) {
        if (i < length) {
            store_some(to.half, line_element(to, i, 0), square[i], MILRT_LANES);
        }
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
    const int32_t loadable =
        width < MILRT_LANES ? lines_that_may_spill(from, lines, length) : lines;
    const int32_t storable =
        height < MILRT_LANES ? lines_that_may_spill(to, length, lines) : length;
    for (int32_t l = 0; l < lines; l += MILRT_LANES) {
        const int32_t line = smaller_of(l, lines - height);
        for (int32_t i = 0; i < length; i += MILRT_LANES) {
            const int32_t index = smaller_of(i, length - width);
            const vector_lines source = {from.half, line_element(from, line, index), from.step};
            const vector_lines target = {to.half, line_element(to, index, line), to.step};
            if (height == MILRT_LANES && width == MILRT_LANES) {
                transpose_square(target, source, MILRT_LANES, MILRT_LANES);
            } else if (line + height <= loadable && index + width <= storable) {
                transpose_square(target, source, height, width);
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

/* Each of these compiles its loops once for every combination of type and direction. */

MILRT_NOINLINE void move_along_rows(const tile_block *block, bool storing)
{
    const vector_lines lanes = {false, (char *)block->lanes, block->pitch * 4};
    const vector_lines words = {false, block->elements, block->row_step};
    const vector_lines halves = {true, block->elements, block->row_step};
    if (block->type != MILRT_F16) {
        move_lines(storing ? words : lanes, storing ? lanes : words, block->rows, block->columns);
    } else if (storing) {
        move_lines(halves, lanes, block->rows, block->columns);
    } else {
        move_lines(lanes, halves, block->rows, block->columns);
    }
}

MILRT_NOINLINE void move_down_columns(const tile_block *block, bool storing)
{
    const vector_lines lanes = {false, (char *)block->lanes, block->pitch * 4};
    const vector_lines words = {false, block->elements, block->column_step};
    const vector_lines halves = {true, block->elements, block->column_step};
    const int32_t lines = storing ? block->rows : block->columns;
    const int32_t length = storing ? block->columns : block->rows;
    if (block->type != MILRT_F16) {
        transpose_lines(storing ? words : lanes, storing ? lanes : words, lines, length);
    } else if (storing) {
        transpose_lines(halves, lanes, lines, length);
    } else {
        transpose_lines(lanes, halves, lines, length);
    }
}

MILRT_NOINLINE void load_broadcast(const tile_block *block)
{
    const vector_lines lanes = {false, (char *)block->lanes, block->pitch * 4};
    const vector_lines elements = {block->type == MILRT_F16, block->elements, block->row_step};
    broadcast_lines(lanes, elements, block->rows, block->columns);
}

/* Loads a block of dense lanes whose rows are all the same, and shorter than a vector. Its first
 * MILRT_LANES rows fill whole vectors, which then repeat. */
MILRT_NOINLINE void load_repeated_row(const tile_block *block)
{
    tile_block start = *block;
    start.rows = MILRT_LANES;
    move_along_rows(&start, false);
    float *lanes = block->lanes;
    const ptrdiff_t period = (ptrdiff_t)block->columns * MILRT_LANES;
    const ptrdiff_t last = (ptrdiff_t)block->columns * block->rows - MILRT_LANES;
    for (ptrdiff_t first = 0; first < period; first += MILRT_LANES) {
        const vi vector = vi_load(lanes + first);
        for (ptrdiff_t i = first + period; i <= last; i += period) {
            vi_store(lanes + i, vector);
        }
    }
    vi_store(lanes + last, vi_load(lanes + last - period));
}

MILRT_INLINE bool repeats_short_row(const tile_block *block)
{
    return MILRT_RARE_FAST_PATHS && block->row_step == 0 && block->columns < MILRT_LANES &&
           block->columns > 0 && block->pitch == block->columns && block->rows >= 2 * MILRT_LANES;
}

/* Elements that are moved by a loop of fixed length, which compilers unroll or vectorize. */
enum {
    ELEMENTS_IN_CHUNK = 32
};

/* Scattered fp16 elements are collected first, to be converted by vectors. */
static inline void move_chunk_of_halves(char *elements, ptrdiff_t step, float *lanes, bool storing)
{
    milrt_f16 halves[ELEMENTS_IN_CHUNK];
    if (storing) {
        for (int i = 0; i < ELEMENTS_IN_CHUNK; i += MILRT_LANES) {
            vf_store_f16(halves + i, vf_load(lanes + i));
        }
        MILRT_UNROLL
        for (int i = 0; i < ELEMENTS_IN_CHUNK; i++) {
            *(milrt_f16 *)(void *)(elements + i * step) = halves[i];
        }
        return;
    }
    MILRT_UNROLL
    for (int i = 0; i < ELEMENTS_IN_CHUNK; i++) {
        halves[i] = *(const milrt_f16 *)(const void *)(elements + i * step);
    }
    for (int i = 0; i < ELEMENTS_IN_CHUNK; i += MILRT_LANES) {
        vf_store(lanes + i, vf_load_f16(halves + i));
    }
}

MILRT_INLINE void move_chunk_of_bytes(uint8_t type, uint8_t *restrict elements,
                                      milrt_word *restrict lanes, bool storing)
{
    if (storing) {
        for (int i = 0; i < ELEMENTS_IN_CHUNK; i++) {
            elements[i] = (uint8_t)(type == MILRT_BOOL ? lanes[i] != 0 : lanes[i]);
        }
        return;
    }
    for (int i = 0; i < ELEMENTS_IN_CHUNK; i++) {
        lanes[i] = load_integer(type, elements + i);
    }
}

/* Moves what it can of a row that has no better way, and returns how much. */
MILRT_NOINLINE int32_t move_chunks(const tile_block *block, char *elements, float *lanes,
                                   bool storing)
{
    const ptrdiff_t step = block->column_step;
    int32_t i = 0;
    for (; i <= block->columns - ELEMENTS_IN_CHUNK; i += ELEMENTS_IN_CHUNK) {
        uint8_t *bytes = (uint8_t *)elements + i * step;
        milrt_word *words = (milrt_word *)lanes + i;
        if (block->type == MILRT_F16) {
            move_chunk_of_halves(elements + i * step, step, lanes + i, storing);
        } else if (block->type == MILRT_BOOL && step == 1) {
            move_chunk_of_bytes(MILRT_BOOL, bytes, words, storing);
        } else if (block->type == MILRT_U8 && step == 1) {
            move_chunk_of_bytes(MILRT_U8, bytes, words, storing);
        } else if (block->type == MILRT_I8 && step == 1) {
            move_chunk_of_bytes(MILRT_I8, bytes, words, storing);
        } else {
            break;
        }
    }
    return i;
}

/* Makes one row of a block whose elements, and whose lanes, are evenly spaced throughout. */
MILRT_INLINE void flatten_block(tile_block *block)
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
MILRT_INLINE bool move_block_by_vectors(tile_block *block, bool storing)
{
    flatten_block(block);
    const ptrdiff_t bytes = block->type == MILRT_F16 ? 2 : 4;
    if (element_bytes(block->type) != bytes) {
        return false;
    }
    const bool transposes = MILRT_RARE_FAST_PATHS && block->rows > 1 && block->columns > 1;
    if (block->column_step == bytes && !storing && repeats_short_row(block)) {
        load_repeated_row(block);
    } else if (block->column_step == bytes) {
        move_along_rows(block, storing);
    } else if (block->column_step == 0 && !storing) {
        load_broadcast(block);
    } else if (block->row_step == bytes && transposes) {
        move_down_columns(block, storing);
    } else {
        return false;
    }
    return true;
}

#endif
