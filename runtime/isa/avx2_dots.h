/* The integer layer for AVX2. dots.h says what each function does. */
#ifndef MILRT_ISA_AVX2_DOTS_H
#define MILRT_ISA_AVX2_DOTS_H

#define MILRT_WORDS_GAIN 1
#define MILRT_BYTES_GAIN 1
#define MILRT_TRADED_VECTORS 2
#define MILRT_BYTE_STEPS 2
#define MILRT_BYTE_FLIP 0

MILRT_INLINE vi vb_repeat(const uint8_t *from, int bytes)
{
    if (bytes == 8) {
        return (vi)_mm256_broadcastq_epi64(_mm_loadl_epi64((const void *)from));
    }
    return (vi)_mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)from));
}

/* A shuffle looks up 16 entries, and gives 0 for a negative index. So index - 16 i finds something
 * in all the pieces up to the right one, and each piece is held xor the one before it.
 * The entries from 128 on are a second such table. */
typedef struct {
    __m256i pieces[16];
} vb_table;

MILRT_INLINE void vb_load_table(vb_table *table, const uint8_t *from, int entries)
{
    MILRT_UNROLL
    for (int i = 0; i < entries / 16; i++) {
        const vi piece = vb_repeat(from + 16 * i, 16);
        table->pieces[i] =
            (__m256i)(i % 8 == 0 ? piece : piece ^ vb_repeat(from + 16 * i - 16, 16));
    }
}

MILRT_INLINE vi vb_look_up(const vb_table *table, int entries, vi indices)
{
    vi found = vi_set(0);
    __m256i rest = (__m256i)indices;
    MILRT_UNROLL
    for (int i = 0; i < entries / 16; i++) {
        if (i == 8) {
            rest = (__m256i)(indices ^ 0x80808080U);
        }
        found ^= (vi)_mm256_shuffle_epi8(table->pieces[i], rest);
        rest = entries > 128 ? _mm256_subs_epi8(rest, _mm256_set1_epi8(16))
                             : _mm256_sub_epi8(rest, _mm256_set1_epi8(16));
    }
    return found;
}

MILRT_INLINE vi vb_zip_low(vi a, vi b)
{
    return (vi)_mm256_unpacklo_epi8((__m256i)a, (__m256i)b);
}

MILRT_INLINE vi vb_zip_high(vi a, vi b)
{
    return (vi)_mm256_unpackhi_epi8((__m256i)a, (__m256i)b);
}

MILRT_INLINE vi vb_narrow(vi a, vi b)
{
    return (vi)_mm256_packs_epi16((__m256i)a, (__m256i)b);
}

MILRT_INLINE vi vw_add(vi a, vi b)
{
    return (vi)_mm256_add_epi16((__m256i)a, (__m256i)b);
}

MILRT_INLINE vi vw_sub(vi a, vi b)
{
    return (vi)_mm256_sub_epi16((__m256i)a, (__m256i)b);
}

MILRT_INLINE vi vw_scale(vi a, vi b)
{
    return (vi)_mm256_mulhrs_epi16((__m256i)a, (__m256i)b);
}

MILRT_INLINE vi vw_clipped_magnitude(vi a, vi limit)
{
    return (vi)_mm256_min_epi16(_mm256_abs_epi16((__m256i)a), (__m256i)limit);
}

MILRT_INLINE vi vw_round(vf a, vf b)
{
    const __m256i packed = _mm256_packs_epi32(_mm256_cvtps_epi32(a), _mm256_cvtps_epi32(b));
    return (vi)_mm256_permute4x64_epi64(packed, 0xD8);
}

MILRT_INLINE __m128i avx2_half(vi a, int half)
{
    return half == 0 ? _mm256_castsi256_si128((__m256i)a) : _mm256_extracti128_si256((__m256i)a, 1);
}

MILRT_INLINE vi vw_widen(vi a, int half)
{
    return (vi)_mm256_cvtepu16_epi32(avx2_half(a, half));
}

MILRT_INLINE vf vw_to_floats(vi a, int half)
{
    return _mm256_cvtph_ps(avx2_half(a, half));
}

/* The empty statement keeps compilers from regrouping a tile's sums, which spills them. */
MILRT_INLINE vi vw_dot(vi sum, vi a, vi b)
{
    sum += (vi)_mm256_madd_epi16((__m256i)a, (__m256i)b);
    __asm__("" : "+x"(sum));
    return sum;
}

/* Four products meet in an int16 before they are widened; words_reach leaves room for that. */
MILRT_INLINE vi vb_dot(vi sum, const vi weights[2], const vi tokens[2])
{
    const vi first = (vi)_mm256_maddubs_epi16((__m256i)weights[0], (__m256i)tokens[0]);
    const vi second = (vi)_mm256_maddubs_epi16((__m256i)weights[1], (__m256i)tokens[1]);
    return vw_dot(sum, vw_add(first, second), vi_set(0x00010001));
}

/* The largest sum of the positive, or of the negative, among four words that will meet. */
MILRT_INLINE float words_reach(const int16_t *words, int32_t count, float largest)
{
    (void)largest;
    const __m256i ones = _mm256_set1_epi16(1);
    __m256i reach = _mm256_setzero_si256();
    for (int32_t i = 0; i < count; i += 32) {
        const __m256i a = (__m256i)vi_load(words + i);
        const __m256i b = (__m256i)vi_load(words + i + 16);
        const __m256i magnitudes = _mm256_add_epi16(_mm256_abs_epi16(a), _mm256_abs_epi16(b));
        const __m256i balance = _mm256_abs_epi32(_mm256_madd_epi16(_mm256_add_epi16(a, b), ones));
        const __m256i twice = _mm256_add_epi32(_mm256_madd_epi16(magnitudes, ones), balance);
        reach = _mm256_max_epi32(reach, twice);
    }
    return 0.5F * vf_largest(vf_from_int((vi)reach));
}

MILRT_INLINE int32_t vi_sum(vi a)
{
    const __m128i four = _mm_add_epi32(avx2_half(a, 0), avx2_half(a, 1));
    const __m128i two = _mm_add_epi32(four, _mm_shuffle_epi32(four, 0x4E));
    return _mm_cvtsi128_si32(_mm_add_epi32(two, _mm_shuffle_epi32(two, 0xB1)));
}

#endif
