/* The innermost products of many tokens: TILE_LINES lines, broadcast element by element, times a
 * few vectors of packed lanes, over one block of the depth. */
#ifndef MILRT_KERNELS_CONTRACTION_TILE_H
#define MILRT_KERNELS_CONTRACTION_TILE_H

#include "rounding.h"

/* A unit is 32 bits of a line: a float, two words or four bytes. The packed lanes hold their first
 * units side by side, then their second, and so on. */
typedef struct {
    const float *units;
    const float *scales;
    const int32_t *crosses;
    int32_t depth;
    line_blocks lines;
    /* Line i's products are added to earlier + i * earlier_pitch, and go to sums + i * pitch. */
    const float *earlier;
    ptrdiff_t earlier_pitch;
    float *sums;
    ptrdiff_t pitch;
} tile_operands;

typedef void tile_product(const tile_operands *operands);

MILRT_INLINE void float_tile(int vectors, const tile_operands *operands)
{
    float(*const lines)[MILRT_BLOCK] = operands->lines.floats;
    const float *units = operands->units;
    vf sum[TILE_LINES][TILE_VECTORS];
    MILRT_UNROLL
    for (int i = 0; i < TILE_LINES * vectors; i++) {
        sum[i / vectors][i % vectors] = vf_zero();
    }
    for (ptrdiff_t k = 0; k < operands->depth; k++, units += vectors * MILRT_LANES) {
        MILRT_UNROLL
        for (int i = 0; i < TILE_LINES * vectors; i++) {
            const int line = i / vectors;
            const int v = i % vectors;
            sum[line][v] =
                vf_fma(vf_load(units + v * MILRT_LANES), vf_set(lines[line][k]), sum[line][v]);
        }
    }
    const tile_operands at = *operands;
    MILRT_UNROLL
    for (int i = 0; i < TILE_LINES * vectors; i++) {
        const int line = i / vectors;
        const int lane = i % vectors * MILRT_LANES;
        const vf earlier = vf_load(at.earlier + line * at.earlier_pitch + lane);
        vf_store(at.sums + line * at.pitch + lane, vf_add(earlier, sum[line][i % vectors]));
    }
}

#if MILRT_HAS_DOTS

MILRT_INLINE vi broadcast_unit(const milrt_word *lines, int line, ptrdiff_t unit)
{
    return vi_set(lines[line * (MILRT_BLOCK / 2) + unit]);
}

MILRT_INLINE void add_integer_sums(int vectors, const tile_operands *operands,
                                   vi sum[][TILE_VECTORS])
{
    const tile_operands at = *operands;
    MILRT_UNROLL
    for (int line = 0; line < TILE_LINES; line++) {
        const vf scale = vf_set(at.lines.summaries[line].scale);
        MILRT_UNROLL
        for (int v = 0; v < vectors; v++) {
            const vf earlier = vf_load(at.earlier + line * at.earlier_pitch + v * MILRT_LANES);
            const vf part = vf_mul(vf_from_int(sum[line][v]), vf_load(at.scales + v * MILRT_LANES));
            vf_store(at.sums + line * at.pitch + v * MILRT_LANES, vf_fma(part, scale, earlier));
        }
    }
}

/* Winograd's identity, (a0 + b1)(a1 + b0) = a0 b0 + a1 b1 + a0 a1 + b0 b1, trades a multiplication
 * for two additions, and is exact in integers. The last two terms each belong to one line.
 * A unit's partner lies `half` units on. */
MILRT_INLINE void add_word_products(int vectors, const float *units, const milrt_word *lines,
                                    ptrdiff_t half, vi sum[][TILE_VECTORS])
{
    vi a0[TILE_VECTORS];
    vi a1[TILE_VECTORS];
    MILRT_UNROLL
    for (int v = 0; v < vectors; v++) {
        a0[v] = vi_load(units + v * MILRT_LANES);
        a1[v] = vi_load(units + (half * vectors + v) * MILRT_LANES);
    }
    MILRT_UNROLL
    for (int line = 0; line < TILE_LINES; line++) {
        const vi b0 = broadcast_unit(lines, line, 0);
        const vi b1 = broadcast_unit(lines, line, half);
        MILRT_UNROLL
        for (int v = 0; v < vectors; v++) {
            sum[line][v] = v < MILRT_TRADED_VECTORS
                               ? vw_dot(sum[line][v], vw_add(a0[v], b1), vw_add(a1[v], b0))
                               : vw_dot(vw_dot(sum[line][v], a0[v], b0), a1[v], b1);
        }
    }
}

MILRT_INLINE void word_tile(int vectors, const tile_operands *operands)
{
    vi sum[TILE_LINES][TILE_VECTORS];
    MILRT_UNROLL
    for (int i = 0; i < TILE_LINES * vectors; i++) {
        const int v = i % vectors;
        const vi cross = vi_set(operands->lines.summaries[i / vectors].cross);
        sum[i / vectors][v] = v < MILRT_TRADED_VECTORS
                                  ? cross + vi_load(operands->crosses + v * MILRT_LANES)
                                  : vi_set(0);
    }
    const ptrdiff_t half = operands->depth / 4;
    const milrt_word *lines = (const void *)operands->lines.integers;
    const float *units = operands->units;
    const int turn = vectors == 1 ? 1 : WORD_TILE_UNROLL;
    ptrdiff_t first = 0;
    do {
        MILRT_UNROLL
        for (int i = 0; i < turn; i++) {
            const ptrdiff_t unit = first + i;
            add_word_products(vectors, units + unit * vectors * MILRT_LANES, lines + unit, half,
                              sum);
        }
        first += turn;
    } while (first < half);
    add_integer_sums(vectors, operands, sum);
}

/* The units that vb_dot takes together lie a vector of units apart. */
MILRT_INLINE void add_byte_products(int vectors, const float *units, const milrt_word *lines,
                                    vi sum[][TILE_VECTORS])
{
    vi tokens[TILE_VECTORS][MILRT_BYTE_STEPS];
    MILRT_UNROLL
    for (int i = 0; i < MILRT_BYTE_STEPS * vectors; i++) {
        const int step = i / vectors;
        const int v = i % vectors;
        tokens[v][step] = vi_load(units + (step * MILRT_LANES * vectors + v) * MILRT_LANES);
    }
    MILRT_UNROLL
    for (int line = 0; line < TILE_LINES; line++) {
        vi weights[MILRT_BYTE_STEPS];
        MILRT_UNROLL
        for (int step = 0; step < MILRT_BYTE_STEPS; step++) {
            weights[step] = broadcast_unit(lines, line, (ptrdiff_t)step * MILRT_LANES);
        }
        MILRT_UNROLL
        for (int v = 0; v < vectors; v++) {
            sum[line][v] = vb_dot(sum[line][v], weights, tokens[v]);
        }
    }
}

/* Here the lines are always weights. */
MILRT_INLINE void byte_tile(int vectors, const tile_operands *operands)
{
    vi sum[TILE_LINES][TILE_VECTORS];
    MILRT_UNROLL
    for (int i = 0; i < TILE_LINES * vectors; i++) {
        sum[i / vectors][i % vectors] = vi_set(operands->lines.summaries[i / vectors].cross) *
                                        vi_load(operands->crosses + i % vectors * MILRT_LANES);
    }
    const milrt_word *lines = (const void *)operands->lines.integers;
    const float *units = operands->units;
    const ptrdiff_t count = operands->depth / 4;
    ptrdiff_t unit = 0;
    do {
        MILRT_UNROLL
        for (int i = 0; i < (MILRT_BYTE_STEPS == 1 ? 1 : MILRT_LANES); i++) {
            add_byte_products(vectors, units + (unit + i) * vectors * MILRT_LANES, lines + unit + i,
                              sum);
        }
        unit += MILRT_BYTE_STEPS == 1 ? 1 : MILRT_BYTE_STEPS * MILRT_LANES;
    } while (unit < count);
    add_integer_sums(vectors, operands, sum);
}

#endif

/* Each width is a function of its own: inlined into its caller, a tile has its sums spilled. */
#define DEFINE_TILE(name, vectors)                                      \
    MILRT_NOINLINE void name##_##vectors(const tile_operands *operands) \
    {                                                                   \
        name(smaller_of(vectors, TILE_VECTORS), operands);              \
    }
#define DEFINE_TILES(name) \
    DEFINE_TILE(name, 1) DEFINE_TILE(name, 2) DEFINE_TILE(name, 3) DEFINE_TILE(name, 4)

static inline tile_product *tile_of_width(int vectors, tile_product *one, tile_product *two,
                                          tile_product *three, tile_product *four)
{
    if (TILE_VECTORS == 2 || vectors <= 2) {
        return vectors == 1 ? one : two;
    }
    return vectors == 3 ? three : four;
}

DEFINE_TILES(float_tile)
#if MILRT_HAS_DOTS
DEFINE_TILES(word_tile)
DEFINE_TILES(byte_tile)
#endif

static inline tile_product *tile_for(milrt_arithmetic arithmetic, int vectors)
{
#if MILRT_HAS_DOTS
    if (MILRT_WORDS_GAIN && arithmetic == MILRT_WORDS) {
        return tile_of_width(vectors, word_tile_1, word_tile_2, word_tile_3, word_tile_4);
    }
    if (MILRT_BYTES_GAIN && arithmetic == MILRT_BYTES) {
        return tile_of_width(vectors, byte_tile_1, byte_tile_2, byte_tile_3, byte_tile_4);
    }
#endif
    (void)arithmetic;
    return tile_of_width(vectors, float_tile_1, float_tile_2, float_tile_3, float_tile_4);
}

#endif
