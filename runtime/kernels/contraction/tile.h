/* The innermost products of many tokens: the lines of a panel, TILE_LINES at a time and broadcast
 * element by element, times a few vectors of packed lanes, over one block of the depth. */
#ifndef MILRT_KERNELS_CONTRACTION_TILE_H
#define MILRT_KERNELS_CONTRACTION_TILE_H

#include "../bounds.h"
#include "lookahead.h"
#include "rounding.h"

/* A unit is 32 bits of a line: a float, two words or four bytes. The packed lanes hold their first
 * units side by side, then their second, and so on. */
typedef struct {
    const float *units;
    const float *scales;
    const int32_t *crosses;
    int32_t depth;

    int32_t count; /* of lines, which are padded to whole tiles */
    const void *lines;
    ptrdiff_t line_pitch; /* in units */
    const line_summary *summaries;

    /* Line i's products are added to earlier + i * earlier_pitch, and go to to + i * pitch: as
     * floats, or else within `bounds` as fp16. */
    const float *earlier;
    ptrdiff_t earlier_pitch;
    void *to;
    ptrdiff_t pitch;
    const result_bounds *bounds;

    lookahead *ahead; /* or NULL */
} tile_operands;

typedef void tile_product(const tile_operands *operands);

MILRT_INLINE vf earlier_sum(const tile_operands *operands, int line, int vector)
{
    return vf_load(operands->earlier + line * operands->earlier_pitch + vector * MILRT_LANES);
}

MILRT_INLINE void float_tile(int vectors, const tile_operands *operands, vf sum[][TILE_VECTORS])
{
    const float *lines = operands->lines;
    const float *units = operands->units;
    MILRT_UNROLL
    for (int i = 0; i < TILE_LINES * vectors; i++) {
        sum[i / vectors][i % vectors] = vf_zero();
    }
    MILRT_UNROLL_SOME
    for (ptrdiff_t k = 0; k < operands->depth; k++, units += vectors * MILRT_LANES) {
        MILRT_UNROLL
        for (int i = 0; i < TILE_LINES * vectors; i++) {
            const int line = i / vectors;
            const int v = i % vectors;
            const vf element = vf_set(lines[line * operands->line_pitch + k]);
            sum[line][v] = vf_fma(vf_load(units + v * MILRT_LANES), element, sum[line][v]);
        }
    }
    MILRT_UNROLL
    for (int i = 0; i < TILE_LINES * vectors; i++) {
        vf *total = &sum[i / vectors][i % vectors];
        *total = vf_add(earlier_sum(operands, i / vectors, i % vectors), *total);
    }
}

#if MILRT_HAS_DOTS

MILRT_INLINE void scale_sums(int vectors, const tile_operands *operands, vi sum[][TILE_VECTORS],
                             vf to[][TILE_VECTORS])
{
    MILRT_UNROLL
    for (int line = 0; line < TILE_LINES; line++) {
        const vf scale = vf_set(operands->summaries[line].scale);
        MILRT_UNROLL
        for (int v = 0; v < vectors; v++) {
            const vf lanes = vf_load(operands->scales + v * MILRT_LANES);
            const vf part = vf_mul(vf_from_int(sum[line][v]), lanes);
            to[line][v] = vf_fma(part, scale, earlier_sum(operands, line, v));
        }
    }
}

/* Winograd's identity, (a0 + b1)(a1 + b0) = a0 b0 + a1 b1 + a0 a1 + b0 b1, trades a multiplication
 * for two additions, and is exact in integers. The last two terms each belong to one line.
 * A unit's partner lies `half` units on. */
MILRT_INLINE void add_word_products(int vectors, const float *units, const milrt_word *lines,
                                    ptrdiff_t pitch, ptrdiff_t half, vi sum[][TILE_VECTORS])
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
        const vi b0 = vi_set(lines[line * pitch]);
        const vi b1 = vi_set(lines[line * pitch + half]);
        MILRT_UNROLL
        for (int v = 0; v < vectors; v++) {
            sum[line][v] = v < MILRT_TRADED_VECTORS
                               ? vw_dot(sum[line][v], vw_add(a0[v], b1), vw_add(a1[v], b0))
                               : vw_dot(vw_dot(sum[line][v], a0[v], b0), a1[v], b1);
        }
    }
}

MILRT_INLINE void word_tile(int vectors, const tile_operands *operands, vf to[][TILE_VECTORS])
{
    vi sum[TILE_LINES][TILE_VECTORS];
    MILRT_UNROLL
    for (int i = 0; i < TILE_LINES * vectors; i++) {
        const int v = i % vectors;
        const vi cross = vi_set(operands->summaries[i / vectors].cross);
        sum[i / vectors][v] = v < MILRT_TRADED_VECTORS
                                  ? cross + vi_load(operands->crosses + v * MILRT_LANES)
                                  : vi_set(0);
    }
    const ptrdiff_t half = operands->depth / 4;
    const milrt_word *lines = operands->lines;
    const float *units = operands->units;
    const int turn = vectors == 1 ? 1 : WORD_TILE_UNROLL;
    ptrdiff_t first = 0;
    do {
        MILRT_UNROLL
        for (int i = 0; i < turn; i++) {
            const ptrdiff_t unit = first + i;
            add_word_products(vectors, units + unit * vectors * MILRT_LANES, lines + unit,
                              operands->line_pitch, half, sum);
        }
        first += turn;
    } while (first < half);
    scale_sums(vectors, operands, sum, to);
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
            weights[step] = vi_set(lines[line * (MILRT_BLOCK / 2) + step * MILRT_LANES]);
        }
        MILRT_UNROLL
        for (int v = 0; v < vectors; v++) {
            sum[line][v] = vb_dot(sum[line][v], weights, tokens[v]);
        }
    }
}

/* Here the lines are always weights, which lie a block apart. */
MILRT_INLINE void byte_tile(int vectors, const tile_operands *operands, vf to[][TILE_VECTORS])
{
    vi sum[TILE_LINES][TILE_VECTORS];
    MILRT_UNROLL
    for (int i = 0; i < TILE_LINES * vectors; i++) {
        sum[i / vectors][i % vectors] = vi_set(operands->summaries[i / vectors].cross) *
                                        vi_load(operands->crosses + i % vectors * MILRT_LANES);
    }
    const milrt_word *lines = operands->lines;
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
    scale_sums(vectors, operands, sum, to);
}

#endif

/* Stores a tile, and moves on to the next lines. */
MILRT_INLINE void leave_tile(int vectors, tile_operands *at, vf sum[][TILE_VECTORS])
{
    if (at->bounds) {
        const vector_bounds bounds = bounds_in_vectors(at->bounds);
        milrt_f16 *to = at->to;
        MILRT_UNROLL
        for (int i = 0; i < TILE_LINES * vectors; i++) {
            vf_store_f16(to + i / vectors * at->pitch + i % vectors * MILRT_LANES,
                         within_bounds(sum[i / vectors][i % vectors], bounds));
        }
        at->to = to + TILE_LINES * at->pitch;
    } else {
        float *to = at->to;
        MILRT_UNROLL
        for (int i = 0; i < TILE_LINES * vectors; i++) {
            vf_store(to + i / vectors * at->pitch + i % vectors * MILRT_LANES,
                     sum[i / vectors][i % vectors]);
        }
        at->to = to + TILE_LINES * at->pitch;
    }
    at->lines = (const float *)at->lines + TILE_LINES * at->line_pitch;
    at->summaries += TILE_LINES;
    at->earlier += TILE_LINES * at->earlier_pitch;
}

/* Each width is a function of its own: inlined into its caller, a tile has its sums spilled. */
#define DEFINE_TILE(name, vectors)                                      \
    MILRT_NOINLINE void name##_##vectors(const tile_operands *operands) \
    {                                                                   \
        tile_operands at = *operands;                                   \
        for (int32_t line = 0; line < at.count; line += TILE_LINES) {   \
            vf sum[TILE_LINES][TILE_VECTORS];                           \
            if (at.ahead) {                                             \
                fetch_ahead(at.ahead, line);                            \
            }                                                           \
            name(smaller_of(vectors, TILE_VECTORS), &at, sum);          \
            leave_tile(smaller_of(vectors, TILE_VECTORS), &at, sum);    \
        }                                                               \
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
