/* The integer layer for AVX-512 with VNNI and VBMI. dots.h says what each function does. */
#ifndef MILRT_ISA_AVX512_DOTS_H
#define MILRT_ISA_AVX512_DOTS_H

#define MILRT_WORDS_GAIN 1
#define MILRT_BYTES_GAIN 1
#define MILRT_TRADED_VECTORS 3
#define MILRT_BYTE_STEPS 1
#define MILRT_BYTE_FLIP 0

/* gcc 12 copies an accumulator before and after the intrinsics for dot products. */
#if defined(__clang__) || defined(MILRT_EMULATED_AVX512)
#define AVX512_DOTS_BY_INTRINSICS 1
#endif

MILRT_INLINE vi vb_repeat(const uint8_t *from, int bytes)
{
    if (bytes == 8) {
        return (vi)_mm512_broadcastq_epi64(_mm_loadl_epi64((const void *)from));
    }
    if (bytes == 16) {
        return (vi)_mm512_broadcast_i32x4(_mm_loadu_si128((const void *)from));
    }
    return (vi)_mm512_broadcast_i64x4(_mm256_loadu_si256((const void *)from));
}

typedef struct {
    __m512i pieces[4];
} vb_table;

MILRT_INLINE void vb_load_table(vb_table *table, const uint8_t *from, int entries)
{
    if (entries == 16) {
        table->pieces[0] = (__m512i)vb_repeat(from, 16);
        return;
    }
    MILRT_UNROLL
    for (int i = 0; i < entries / 64; i++) {
        table->pieces[i] = (__m512i)vi_load(from + 64 * i);
    }
}

MILRT_INLINE vi vb_look_up(const vb_table *table, int entries, vi indices)
{
    const __m512i at = (__m512i)indices;
    if (entries == 16) {
        return (vi)_mm512_shuffle_epi8(table->pieces[0], at);
    }
    if (entries == 64) {
        return (vi)_mm512_permutexvar_epi8(at, table->pieces[0]);
    }
    const __m512i low = _mm512_permutex2var_epi8(table->pieces[0], at, table->pieces[1]);
    const __m512i high = _mm512_permutex2var_epi8(table->pieces[2], at, table->pieces[3]);
    return (vi)_mm512_mask_blend_epi8(_mm512_movepi8_mask(at), low, high);
}

MILRT_INLINE vi vb_zip_low(vi a, vi b)
{
    return (vi)_mm512_unpacklo_epi8((__m512i)a, (__m512i)b);
}

MILRT_INLINE vi vb_zip_high(vi a, vi b)
{
    return (vi)_mm512_unpackhi_epi8((__m512i)a, (__m512i)b);
}

MILRT_INLINE vi vb_narrow(vi a, vi b)
{
    return (vi)_mm512_packs_epi16((__m512i)a, (__m512i)b);
}

MILRT_INLINE vi vw_add(vi a, vi b)
{
    return (vi)_mm512_add_epi16((__m512i)a, (__m512i)b);
}

MILRT_INLINE vi vw_sub(vi a, vi b)
{
    return (vi)_mm512_sub_epi16((__m512i)a, (__m512i)b);
}

MILRT_INLINE vi vw_scale(vi a, vi b)
{
    return (vi)_mm512_mulhrs_epi16((__m512i)a, (__m512i)b);
}

MILRT_INLINE vi vw_clipped_magnitude(vi a, vi limit)
{
    return (vi)_mm512_min_epi16(_mm512_abs_epi16((__m512i)a), (__m512i)limit);
}

MILRT_INLINE vi vw_round(vf a, vf b)
{
    const __m512i packed = _mm512_packs_epi32(_mm512_cvtps_epi32(a), _mm512_cvtps_epi32(b));
    return (vi)_mm512_permutexvar_epi64(_mm512_set_epi64(7, 5, 3, 1, 6, 4, 2, 0), packed);
}

MILRT_INLINE __m256i avx512_half(vi a, int half)
{
    return half == 0 ? _mm512_castsi512_si256((__m512i)a)
                     : _mm512_extracti64x4_epi64((__m512i)a, 1);
}

MILRT_INLINE vi vw_widen(vi a, int half)
{
    return (vi)_mm512_cvtepu16_epi32(avx512_half(a, half));
}

MILRT_INLINE vf vw_to_floats(vi a, int half)
{
    return _mm512_cvtph_ps(avx512_half(a, half));
}

MILRT_INLINE vi vw_dot(vi sum, vi a, vi b)
{
#ifdef AVX512_DOTS_BY_INTRINSICS
    return (vi)_mm512_dpwssd_epi32((__m512i)sum, (__m512i)a, (__m512i)b);
#else
    __asm__("vpdpwssd %2,%1,%0" : "+v"(sum) : "v"(a), "v"(b));
    return sum;
#endif
}

MILRT_INLINE vi vb_dot(vi sum, const vi weights[1], const vi tokens[1])
{
#ifdef AVX512_DOTS_BY_INTRINSICS
    return (vi)_mm512_dpbusd_epi32((__m512i)sum, (__m512i)weights[0], (__m512i)tokens[0]);
#else
    __asm__("vpdpbusd %2,%1,%0" : "+v"(sum) : "v"(weights[0]), "v"(tokens[0]));
    return sum;
#endif
}

MILRT_INLINE float words_reach(const int16_t *words, int32_t count, float largest)
{
    (void)words;
    (void)count;
    return largest;
}

MILRT_INLINE int32_t vi_sum(vi a)
{
    const __m256i eight = _mm256_add_epi32(avx512_half(a, 0), avx512_half(a, 1));
    const __m128i four =
        _mm_add_epi32(_mm256_castsi256_si128(eight), _mm256_extracti128_si256(eight, 1));
    const __m128i two = _mm_add_epi32(four, _mm_shuffle_epi32(four, 0x4E));
    return _mm_cvtsi128_si32(_mm_add_epi32(two, _mm_shuffle_epi32(two, 0xB1)));
}

#endif
