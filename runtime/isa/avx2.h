/* The vector layer for AVX2 with FMA and F16C. scalar.h says what each function does. */
#ifndef MILRT_ISA_AVX2_H
#define MILRT_ISA_AVX2_H

#include "half_x86.h"

#include <immintrin.h>

#define MILRT_LANES 8
#define MILRT_REGISTERS 16

typedef __m256 vf;
typedef uint32_t vi __attribute__((vector_size(32)));
typedef __m256 vm;

MILRT_INLINE vm vm_first(int32_t count)
{
    return (vm)_mm256_cmpgt_epi32(_mm256_set1_epi32(count),
                                  _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

MILRT_INLINE vf vf_set(float number)
{
    return _mm256_set1_ps(number);
}

MILRT_INLINE vf vf_zero(void)
{
    return _mm256_setzero_ps();
}

MILRT_INLINE vf vf_load(const float *from)
{
    return _mm256_loadu_ps(from);
}

MILRT_INLINE void vf_store(float *to, vf a)
{
    _mm256_storeu_ps(to, a);
}

MILRT_INLINE vf vf_load_f16(const milrt_f16 *from)
{
    return _mm256_cvtph_ps(_mm_loadu_si128((const void *)from));
}

MILRT_INLINE void vf_store_f16(milrt_f16 *to, vf a)
{
    _mm_storeu_si128((void *)to, _mm256_cvtps_ph(a, _MM_FROUND_TO_NEAREST_INT));
}

MILRT_INLINE vf vf_load_part(const float *from, int32_t count)
{
    return _mm256_maskload_ps(from, (__m256i)vm_first(count));
}

/* Stores an even number of bytes, up to 16. Masked stores are slower than this on AMD's CPUs. */
MILRT_INLINE void avx2_store_bytes(char *to, __m128i a, int32_t bytes)
{
    if (bytes & 16) {
        _mm_storeu_si128((void *)to, a);
        return;
    }
    uint64_t rest = (uint64_t)_mm_cvtsi128_si64(a);
    if (bytes & 8) {
        __builtin_memcpy(to, &rest, 8);
        rest = (uint64_t)_mm_extract_epi64(a, 1);
        to += 8;
    }
    if (bytes & 4) {
        __builtin_memcpy(to, &rest, 4);
        rest >>= 32;
        to += 4;
    }
    if (bytes & 2) {
        __builtin_memcpy(to, &rest, 2);
    }
}

MILRT_INLINE void vf_store_part(float *to, vf a, int32_t count)
{
    __m128 rest = _mm256_castps256_ps128(a);
    if (count > 4) {
        _mm_storeu_ps(to, rest);
        rest = _mm256_extractf128_ps(a, 1);
        to += 4;
        count -= 4;
    }
    avx2_store_bytes((char *)to, (__m128i)rest, count * 4);
}

/* Masks are 32 bits wide, so an odd last element comes on its own. */
MILRT_INLINE vf vf_load_f16_part(const milrt_f16 *from, int32_t count)
{
    const __m128i pairs = _mm_cmpgt_epi32(_mm_set1_epi32(count >> 1), _mm_setr_epi32(0, 1, 2, 3));
    __m128i halves = _mm_maskload_epi32((const void *)from, pairs);
    if (count & 1) {
        const __m128i last =
            _mm_cmpeq_epi16(_mm_set1_epi16((short)count), _mm_setr_epi16(1, 2, 3, 4, 5, 6, 7, 8));
        halves = _mm_blendv_epi8(halves, _mm_set1_epi16((short)from[count - 1].bits), last);
    }
    return _mm256_cvtph_ps(halves);
}

MILRT_INLINE void vf_store_f16_part(milrt_f16 *to, vf a, int32_t count)
{
    avx2_store_bytes((char *)to, _mm256_cvtps_ph(a, _MM_FROUND_TO_NEAREST_INT), count * 2);
}

MILRT_INLINE vf vf_add(vf a, vf b)
{
    return _mm256_add_ps(a, b);
}

MILRT_INLINE vf vf_sub(vf a, vf b)
{
    return _mm256_sub_ps(a, b);
}

MILRT_INLINE vf vf_mul(vf a, vf b)
{
    return _mm256_mul_ps(a, b);
}

MILRT_INLINE vf vf_div(vf a, vf b)
{
    return _mm256_div_ps(a, b);
}

MILRT_INLINE vf vf_fma(vf a, vf b, vf c)
{
    return _mm256_fmadd_ps(a, b, c);
}

MILRT_INLINE vf vf_min(vf a, vf b)
{
    return _mm256_min_ps(a, b);
}

MILRT_INLINE vf vf_max(vf a, vf b)
{
    return _mm256_max_ps(a, b);
}

MILRT_INLINE vf vf_sqrt(vf a)
{
    return _mm256_sqrt_ps(a);
}

MILRT_INLINE vf vf_rint(vf a)
{
    return _mm256_round_ps(a, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

MILRT_INLINE vm vf_less(vf a, vf b)
{
    return _mm256_cmp_ps(a, b, _CMP_LT_OQ);
}

MILRT_INLINE vm vf_less_equal(vf a, vf b)
{
    return _mm256_cmp_ps(a, b, _CMP_LE_OQ);
}

MILRT_INLINE vm vf_equal(vf a, vf b)
{
    return _mm256_cmp_ps(a, b, _CMP_EQ_OQ);
}

MILRT_INLINE vf vf_select(vm mask, vf yes, vf no)
{
    return _mm256_blendv_ps(no, yes, mask);
}

MILRT_INLINE float vf_sum(vf a)
{
    const __m128 four = _mm_add_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
    const __m128 two = _mm_add_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)));
}

MILRT_INLINE float vf_largest(vf a)
{
    const __m128 four = _mm_max_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
    const __m128 two = _mm_max_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_max_ss(two, _mm_movehdup_ps(two)));
}

MILRT_INLINE void vf_transpose(vf square[MILRT_LANES])
{
    vf quads[8];
    MILRT_UNROLL
    for (int i = 0; i < 8; i += 4) {
        const vf low01 = _mm256_unpacklo_ps(square[i], square[i + 1]);
        const vf high01 = _mm256_unpackhi_ps(square[i], square[i + 1]);
        const vf low23 = _mm256_unpacklo_ps(square[i + 2], square[i + 3]);
        const vf high23 = _mm256_unpackhi_ps(square[i + 2], square[i + 3]);
        quads[i] = _mm256_shuffle_ps(low01, low23, 0x44);
        quads[i + 1] = _mm256_shuffle_ps(low01, low23, 0xEE);
        quads[i + 2] = _mm256_shuffle_ps(high01, high23, 0x44);
        quads[i + 3] = _mm256_shuffle_ps(high01, high23, 0xEE);
    }
    MILRT_UNROLL
    for (int i = 0; i < 4; i++) {
        square[i] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x20);
        square[i + 4] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x31);
    }
}

MILRT_INLINE vm vm_and(vm a, vm b)
{
    return _mm256_and_ps(a, b);
}

MILRT_INLINE vm vm_or(vm a, vm b)
{
    return _mm256_or_ps(a, b);
}

MILRT_INLINE vm vm_not(vm a)
{
    return (vm) ~(vi)a;
}

MILRT_INLINE bool vm_any(vm a)
{
    return _mm256_movemask_ps(a) != 0;
}

MILRT_INLINE bool vm_all(vm a)
{
    return _mm256_movemask_ps(a) == 0xFF;
}

MILRT_INLINE vi vf_bits(vf a)
{
    return (vi)a;
}

MILRT_INLINE vf vf_from_bits(vi a)
{
    return (vf)a;
}

MILRT_INLINE vi vf_to_int(vf a)
{
    return (vi)_mm256_cvttps_epi32(a);
}

MILRT_INLINE vf vf_from_int(vi a)
{
    return _mm256_cvtepi32_ps((__m256i)a);
}

MILRT_INLINE vi vi_set(int32_t number)
{
    return (vi)_mm256_set1_epi32(number);
}

MILRT_INLINE vm vi_less(vi a, vi b)
{
    return (vm)_mm256_cmpgt_epi32((__m256i)b, (__m256i)a);
}

MILRT_INLINE vm vi_equal(vi a, vi b)
{
    return (vm)_mm256_cmpeq_epi32((__m256i)a, (__m256i)b);
}

MILRT_INLINE vi vi_select(vm mask, vi yes, vi no)
{
    return (vi)vf_select(mask, (vf)yes, (vf)no);
}

#include "common.h"

#endif
