/* Rounding one block of a line to words or bytes. NUMBERS.md explains the limits and the guard. */
#ifndef MILRT_KERNELS_CONTRACTION_ROUNDING_H
#define MILRT_KERNELS_CONTRACTION_ROUNDING_H

#include "decoder.h"

#if MILRT_HAS_DOTS

enum {
    VECTOR_BYTES = 4 * MILRT_LANES,
    VECTOR_WORDS = 2 * MILRT_LANES,
    RUN_PARTS = MILRT_RUN / VECTOR_BYTES,

    /* The guard, in steps of a block's scale. */
    GUARD_CLIP = 2047, /* 16 of them fit in a word, as the lanes of a block have on x86 */
    GUARD_MEAN = 320,
    GUARD_SMALL = 256
};

/* Beyond these, squares and products of scales could leave the range of floats. */
#define LARGEST_ROUNDED 1e15F
#define SMALLEST_ROUNDED 1e-15F

MILRT_INLINE int32_t word_pair(int32_t word)
{
    return (int32_t)((uint32_t)(uint16_t)word * 0x00010001U);
}

MILRT_INLINE vi vw_set(int32_t word)
{
    return vi_set(word_pair(word));
}

/* Unsigned weights, as vb_dot takes them. */
MILRT_INLINE vi flip_bytes(vi weights)
{
    return weights ^ MILRT_BYTE_FLIP * 0x01010101U;
}

/* A block of `count` elements is padded with zeros to this depth. */
static inline int32_t padded_depth(milrt_arithmetic arithmetic, int32_t count)
{
    return rounded_up(count, arithmetic == MILRT_WORDS ? 2 * VECTOR_WORDS : MILRT_RUN);
}

/* And tiles run over this much of it. */
static inline int32_t tile_depth(milrt_arithmetic arithmetic, int32_t count)
{
    return rounded_up(count, arithmetic == MILRT_WORDS ? 4 * WORD_TILE_UNROLL : MILRT_RUN);
}

typedef struct {
    float largest;
    float step; /* between words; 0 if they cannot stand for the block, or it is all zeros */
} block_size;

MILRT_INLINE block_size measure_block(const float *floats, int32_t depth)
{
    vf squares[4] = {vf_zero(), vf_zero(), vf_zero(), vf_zero()};
    vf largest[2] = {vf_zero(), vf_zero()};
    for (int32_t k = 0; k < depth; k += 4 * MILRT_LANES) {
        MILRT_UNROLL
        for (int i = 0; i < 4; i++) {
            const vf a = vf_load(floats + k + i * MILRT_LANES);
            squares[i] = vf_fma(a, a, squares[i]);
            largest[i % 2] = vf_max(largest[i % 2], vf_abs(a));
        }
    }
    const vf total = vf_add(vf_add(squares[0], squares[1]), vf_add(squares[2], squares[3]));
    const float norm = vf_largest(vf_sqrt(vf_set(vf_sum(total))));
    block_size size = {vf_largest(vf_max(largest[0], largest[1])), 0.0F};
    if (!(norm < LARGEST_ROUNDED)) {
        size.largest = LARGEST_ROUNDED;
    } else if (size.largest > SMALLEST_ROUNDED) {
        const float for_norm = norm * (1.0F / MILRT_WORD_NORM);
        const float for_limit = size.largest * (1.0F / MILRT_WORD_LIMIT);
        size.step = for_norm > for_limit ? for_norm : for_limit;
    }
    return size;
}

MILRT_INLINE vi plus_clipped(vi magnitudes, vi words)
{
    return vw_add(magnitudes, vw_clipped_magnitude(words, vw_set(GUARD_CLIP)));
}

/* Returns the sum of the words' magnitudes, each clipped to GUARD_CLIP. */
MILRT_INLINE int32_t round_block(const float *floats, int32_t depth, vf gain, int16_t *words)
{
    vi sum = vi_set(0);
    for (ptrdiff_t k = 0; k < depth; k += VECTOR_WORDS) {
        const vf first = vf_mul(vf_load(floats + k), gain);
        const vi rounded = vw_round(first, vf_mul(vf_load(floats + k + MILRT_LANES), gain));
        vi_store(words + k, rounded);
        sum = vw_dot(sum, plus_clipped(vi_set(0), rounded), vw_set(1));
    }
    return vi_sum(sum);
}

/* Clipped magnitudes that sum to this leave too little room for a few elements to dwarf the rest.
 * In a short block, that takes most of the elements to be above GUARD_SMALL. */
static inline int32_t enough_magnitude(int32_t count)
{
    return smaller_of(GUARD_MEAN * larger_of(count, MILRT_BLOCK / 2),
                      (GUARD_CLIP + GUARD_SMALL + 1) / 2 * count + 1);
}

/* Whether most of the elements that are not zero span many steps. */
static inline bool is_mostly_fine(const float *floats, int32_t depth, float step)
{
    const vf small = vf_set(step * GUARD_SMALL);
    vi balance = vi_set(0);
    for (int32_t k = 0; k < depth; k += MILRT_LANES) {
        const vf magnitude = vf_abs(vf_load(floats + k));
        const vi vote = vi_select(vf_less(magnitude, small), vi_set(-1), vi_set(1));
        balance += vi_select(vf_equal(magnitude, vf_zero()), vi_set(0), vote);
    }
    return vi_sum(balance) > 0;
}

/* Moves the elements above `limit` from the floats to the summary, if they fit there. */
static inline bool peel_outliers(float *floats, int32_t depth, float limit, line_summary *summary)
{
    for (int32_t k = 0; k < depth; k += MILRT_LANES) {
        if (!vm_any(vf_less(vf_set(limit), vf_abs(vf_load(floats + k))))) {
            continue;
        }
        for (int32_t i = k; i < k + MILRT_LANES; i++) {
            if (floats[i] <= limit && floats[i] >= -limit) {
                continue;
            }
            if (summary->outliers == MOST_OUTLIERS) {
                return false;
            }
            summary->channels[summary->outliers] = (uint8_t)i;
            summary->values[summary->outliers++] = floats[i];
            floats[i] = 0.0F;
        }
    }
    return true;
}

/* Adds the products that Winograd's identity adds: of each word with the one `half` of the tile's
 * depth on. Words beyond that depth must be zero. */
MILRT_INLINE vi plus_crossed(vi sum, const int16_t *words, ptrdiff_t half)
{
    return vw_dot(sum, vi_load(words), vi_load(words + half));
}

static inline int32_t cross_term(const int16_t *words, int32_t count)
{
    const ptrdiff_t half = tile_depth(MILRT_WORDS, count) / 2;
    vi sum = vi_set(0);
    for (ptrdiff_t k = 0; k < half; k += VECTOR_WORDS) {
        sum = plus_crossed(sum, words + k, half);
    }
    return -vi_sum(sum);
}

/* Turns words into bytes in their place, in the order of a run's positions. */
static inline void narrow_block(int16_t *words, int32_t depth, block_size size, bool weights,
                                line_summary *summary)
{
    const float largest = size.step > 0.0F ? size.largest / size.step + 1.0F : MILRT_WORD_LIMIT;
    const float reach = weights || size.step == 0.0F ? largest : words_reach(words, depth, largest);
    const int32_t factor = (int32_t)(32768.0F * MILRT_BYTE_LIMIT / reach);
    vi sum = vi_set(0);
    for (int32_t k = 0; k < depth; k += MILRT_RUN) {
        vi bytes[RUN_PARTS];
        MILRT_UNROLL
        for (int part = 0; part < RUN_PARTS; part++) {
            const int16_t *first = words + k + part * VECTOR_WORDS;
            const vi low = vw_scale(vi_load(first), vw_set(factor));
            const vi high = vw_scale(vi_load(first + MILRT_RUN / 2), vw_set(factor));
            sum = vw_dot(sum, vw_add(low, high), vw_set(1));
            bytes[part] = vb_narrow(low, high);
        }
        MILRT_UNROLL
        for (int part = 0; part < RUN_PARTS; part++) {
            vi_store((char *)words + k + part * VECTOR_BYTES,
                     weights ? flip_bytes(bytes[part] ^ 0x80808080U) : bytes[part]);
        }
    }
    summary->scale *= 32768.0F / (float)factor;
    summary->cross = weights ? MILRT_BYTE_FLIP - MILRT_BYTE_ZERO : vi_sum(sum);
}

/* Rounds the `count` floats of a line, which are followed by zeros up to `depth`, and spoils them.
 * Returns false if a token's integers would be too inexact. Weights are not guarded here, but when
 * they are packed. */
MILRT_NOINLINE bool round_line(bool weights, milrt_arithmetic arithmetic, float *floats,
                               int32_t count, int32_t depth, int16_t *words, line_summary *summary)
{
    block_size size;
    summary->outliers = 0;
    for (int32_t enough = enough_magnitude(count);; enough = GUARD_MEAN * MILRT_BLOCK) {
        size = measure_block(floats, depth);
        const vf gain = vf_set(size.step > 0.0F ? 1.0F / size.step : 0.0F);
        const int32_t magnitudes = round_block(floats, depth, gain, words);
        if (weights || size.largest == 0.0F) {
            break;
        }
        if (size.step == 0.0F) {
            return false;
        }
        if (magnitudes >= enough || is_mostly_fine(floats, depth, size.step)) {
            break;
        }
        if (!peel_outliers(floats, depth, 0.5F * size.largest, summary)) {
            return false;
        }
    }
    summary->scale = size.step;
    if (arithmetic == MILRT_WORDS) {
        summary->cross = cross_term(words, count);
    } else {
        narrow_block(words, depth, size, weights, summary);
    }
    return true;
}

#endif
#endif
