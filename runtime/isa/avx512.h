/* The vector layer for AVX-512. scalar.h says what each function does. */
#ifndef MILRT_ISA_AVX512_H
#define MILRT_ISA_AVX512_H

#include "half_x86.h"

#include <immintrin.h>

#define MILRT_LANES 16
#define MILRT_REGISTERS 32

typedef __m512 vf;
typedef uint32_t vi __attribute__((vector_size(64)));
typedef __mmask16 vm;

MILRT_INLINE vm vm_first(int32_t count)
{
    return (vm)((1U << count) - 1U);
}

MILRT_INLINE vf vf_set(float number)
{
    return _mm512_set1_ps(number);
}

MILRT_INLINE vf vf_zero(void)
{
    return _mm512_setzero_ps();
}

MILRT_INLINE vf vf_load(const float *from)
{
    return _mm512_loadu_ps(from);
}

MILRT_INLINE void vf_store(float *to, vf a)
{
    _mm512_storeu_ps(to, a);
}

MILRT_INLINE vf vf_load_f16(const milrt_f16 *from)
{
    return _mm512_cvtph_ps(_mm256_loadu_si256((const void *)from));
}

/* gcc's unmasked intrinsic gives a conversion warning when it is not optimizing. */
MILRT_INLINE __m256i avx512_narrow(vf a)
{
    return _mm512_maskz_cvtps_ph(0xFFFF, a, _MM_FROUND_TO_NEAREST_INT);
}

MILRT_INLINE void vf_store_f16(milrt_f16 *to, vf a)
{
    _mm256_storeu_si256((void *)to, avx512_narrow(a));
}

MILRT_INLINE vf vf_load_part(const float *from, int32_t count)
{
    return _mm512_maskz_loadu_ps(vm_first(count), from);
}

MILRT_INLINE void vf_store_part(float *to, vf a, int32_t count)
{
    _mm512_mask_storeu_ps(to, vm_first(count), a);
}

MILRT_INLINE vf vf_load_f16_part(const milrt_f16 *from, int32_t count)
{
    return _mm512_cvtph_ps(_mm256_maskz_loadu_epi16(vm_first(count), from));
}

MILRT_INLINE void vf_store_f16_part(milrt_f16 *to, vf a, int32_t count)
{
    _mm256_mask_storeu_epi16(to, vm_first(count), avx512_narrow(a));
}

MILRT_INLINE vf vf_add(vf a, vf b)
{
    return _mm512_add_ps(a, b);
}

MILRT_INLINE vf vf_sub(vf a, vf b)
{
    return _mm512_sub_ps(a, b);
}

MILRT_INLINE vf vf_mul(vf a, vf b)
{
    return _mm512_mul_ps(a, b);
}

MILRT_INLINE vf vf_div(vf a, vf b)
{
    return _mm512_div_ps(a, b);
}

MILRT_INLINE vf vf_fma(vf a, vf b, vf c)
{
    return _mm512_fmadd_ps(a, b, c);
}

MILRT_INLINE vf vf_min(vf a, vf b)
{
    return _mm512_min_ps(a, b);
}

MILRT_INLINE vf vf_max(vf a, vf b)
{
    return _mm512_max_ps(a, b);
}

MILRT_INLINE vf vf_sqrt(vf a)
{
    return _mm512_sqrt_ps(a);
}

/* Without optimization gcc's intrinsic is a macro, which converts its own mask carelessly. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-conversion"
MILRT_INLINE vf vf_rint(vf a)
{
    return _mm512_roundscale_ps(a, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}
#pragma GCC diagnostic pop

MILRT_INLINE vm vf_less(vf a, vf b)
{
    return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
}

MILRT_INLINE vm vf_less_equal(vf a, vf b)
{
    return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
}

MILRT_INLINE vm vf_equal(vf a, vf b)
{
    return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ);
}

MILRT_INLINE vf vf_select(vm mask, vf yes, vf no)
{
    return _mm512_mask_blend_ps(mask, no, yes);
}

MILRT_INLINE float vf_sum(vf a)
{
    return _mm512_reduce_add_ps(a);
}

MILRT_INLINE float vf_largest(vf a)
{
    return _mm512_reduce_max_ps(a);
}

MILRT_INLINE void vf_transpose(vf square[MILRT_LANES])
{
    /* First within each 128-bit quarter, then among the quarters. */
    vf quads[16];
    MILRT_UNROLL
    for (int i = 0; i < 16; i += 4) {
        const vf low01 = _mm512_unpacklo_ps(square[i], square[i + 1]);
        const vf high01 = _mm512_unpackhi_ps(square[i], square[i + 1]);
        const vf low23 = _mm512_unpacklo_ps(square[i + 2], square[i + 3]);
        const vf high23 = _mm512_unpackhi_ps(square[i + 2], square[i + 3]);
        quads[i] = _mm512_shuffle_ps(low01, low23, 0x44);
        quads[i + 1] = _mm512_shuffle_ps(low01, low23, 0xEE);
        quads[i + 2] = _mm512_shuffle_ps(high01, high23, 0x44);
        quads[i + 3] = _mm512_shuffle_ps(high01, high23, 0xEE);
    }
    MILRT_UNROLL
    for (int i = 0; i < 4; i++) {
        const vf even01 = _mm512_shuffle_f32x4(quads[i], quads[i + 4], 0x88);
        const vf odd01 = _mm512_shuffle_f32x4(quads[i], quads[i + 4], 0xDD);
        const vf even23 = _mm512_shuffle_f32x4(quads[i + 8], quads[i + 12], 0x88);
        const vf odd23 = _mm512_shuffle_f32x4(quads[i + 8], quads[i + 12], 0xDD);
        square[i] = _mm512_shuffle_f32x4(even01, even23, 0x88);
        square[i + 4] = _mm512_shuffle_f32x4(odd01, odd23, 0x88);
        square[i + 8] = _mm512_shuffle_f32x4(even01, even23, 0xDD);
        square[i + 12] = _mm512_shuffle_f32x4(odd01, odd23, 0xDD);
    }
}

MILRT_INLINE vm vm_and(vm a, vm b)
{
    return (vm)(a & b);
}

MILRT_INLINE vm vm_or(vm a, vm b)
{
    return (vm)(a | b);
}

MILRT_INLINE vm vm_not(vm a)
{
    return (vm)~a;
}

MILRT_INLINE bool vm_any(vm a)
{
    return a != 0;
}

MILRT_INLINE bool vm_all(vm a)
{
    return a == 0xFFFF;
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
    return (vi)_mm512_cvttps_epi32(a);
}

MILRT_INLINE vf vf_from_int(vi a)
{
    return _mm512_cvtepi32_ps((__m512i)a);
}

MILRT_INLINE vi vi_set(int32_t number)
{
    return (vi)_mm512_set1_epi32(number);
}

MILRT_INLINE vm vi_less(vi a, vi b)
{
    return _mm512_cmpgt_epi32_mask((__m512i)b, (__m512i)a);
}

MILRT_INLINE vm vi_equal(vi a, vi b)
{
    return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b);
}

MILRT_INLINE vi vi_select(vm mask, vi yes, vi no)
{
    return (vi)_mm512_mask_blend_epi32(mask, (__m512i)no, (__m512i)yes);
}

#include "common.h"

#endif
