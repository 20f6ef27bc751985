/* Stands in for <immintrin.h>, so that AVX-512 kernels run on AVX2. SIMDe supplies most
 * intrinsics. Those that its version 0.7 lacks are written here from Intel's pseudocode. */
#pragma GCC system_header
#include_next <immintrin.h>

#ifndef MILC_TESTS_EMULATED_IMMINTRIN_H
#define MILC_TESTS_EMULATED_IMMINTRIN_H

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#include <string.h>

/* Elements whose bit is clear are neither read nor written. */
static inline void emulated_masked_copy(void *to, const void *from, uint64_t mask, size_t size)
{
    for (size_t at = 0; mask != 0; mask >>= 1, at += size) {
        if (mask & 1) {
            memcpy((char *)to + at, (const char *)from + at, size);
        }
    }
}

#define EMULATED_LOAD(type, size, mask, from)             \
    ({                                                    \
        type loaded_ = {0};                               \
        emulated_masked_copy(&loaded_, from, mask, size); \
        loaded_;                                          \
    })
#define EMULATED_STORE(type, size, to, mask, a)         \
    ({                                                  \
        const type stored_ = a;                         \
        emulated_masked_copy(to, &stored_, mask, size); \
    })

#undef _mm512_maskz_loadu_ps
#define _mm512_maskz_loadu_ps(...) EMULATED_LOAD(__m512, 4, __VA_ARGS__)
#undef _mm256_maskz_loadu_epi16
#define _mm256_maskz_loadu_epi16(...) EMULATED_LOAD(__m256i, 2, __VA_ARGS__)
#undef _mm512_mask_storeu_ps
#define _mm512_mask_storeu_ps(...) EMULATED_STORE(__m512, 4, __VA_ARGS__)
#undef _mm256_mask_storeu_epi16
#define _mm256_mask_storeu_epi16(...) EMULATED_STORE(__m256i, 2, __VA_ARGS__)

typedef union {
    __m512 floats;
    __m512i integers;
    __m256 float_halves[2];
    __m256i integer_halves[2];
} emulated_pair;

#undef _mm512_cvtph_ps
#define _mm512_cvtph_ps emulated_cvtph_ps
static inline __m512 emulated_cvtph_ps(__m256i a)
{
    const emulated_pair wide = {.float_halves = {_mm256_cvtph_ps(_mm256_castsi256_si128(a)),
                                                 _mm256_cvtph_ps(_mm256_extracti128_si256(a, 1))}};
    return wide.floats;
}

/* Only rounding to nearest is used. */
#undef _mm512_maskz_cvtps_ph
#define _mm512_maskz_cvtps_ph(mask, a, rounding) emulated_cvtps_ph(_mm512_maskz_mov_ps(mask, a))
static inline __m256i emulated_cvtps_ph(__m512 a)
{
    const emulated_pair wide = {a};
    return _mm256_set_m128i(_mm256_cvtps_ph(wide.float_halves[1], 0),
                            _mm256_cvtps_ph(wide.float_halves[0], 0));
}

#define EMULATED_BY_HALVES(to, from, intrinsic, a)             \
    ({                                                         \
        const emulated_pair in_ = {.from##s = a};              \
        emulated_pair out_;                                    \
        out_.to##_halves[0] = intrinsic(in_.from##_halves[0]); \
        out_.to##_halves[1] = intrinsic(in_.from##_halves[1]); \
        out_.to##s;                                            \
    })

#undef _mm512_cvttps_epi32
#define _mm512_cvttps_epi32(a) EMULATED_BY_HALVES(integer, float, _mm256_cvttps_epi32, a)
#undef _mm512_cvtps_epi32
#define _mm512_cvtps_epi32(a) EMULATED_BY_HALVES(integer, float, _mm256_cvtps_epi32, a)
#undef _mm512_cvtepi32_ps
#define _mm512_cvtepi32_ps(a) EMULATED_BY_HALVES(float, integer, _mm256_cvtepi32_ps, a)

#undef _mm512_cvtepu16_epi32
#define _mm512_cvtepu16_epi32 emulated_cvtepu16_epi32
static inline __m512i emulated_cvtepu16_epi32(__m256i a)
{
    return (__m512i) __builtin_convertvector((__v16hu)a, __v16su);
}

#undef _mm512_shuffle_f32x4
#define _mm512_shuffle_f32x4 emulated_shuffle_f32x4
static inline __m512 emulated_shuffle_f32x4(__m512 a, __m512 b, int choices)
{
    __m512 result;
    for (int i = 0; i < 16; i++) {
        const int quarter = (choices >> (i / 4 * 2)) & 3;
        result[i] = i < 8 ? a[quarter * 4 + i % 4] : b[quarter * 4 + i % 4];
    }
    return result;
}

#undef _mm512_reduce_add_ps
#define _mm512_reduce_add_ps(a) emulated_reduce(a, 0)
#undef _mm512_reduce_max_ps
#define _mm512_reduce_max_ps(a) emulated_reduce(a, 1)
static inline float emulated_reduce(__m512 a, int largest)
{
    for (int half = 8; half > 0; half /= 2) {
        for (int i = 0; i < half; i++) {
            const float larger = a[i] > a[i + half] ? a[i] : a[i + half];
            a[i] = largest ? larger : a[i] + a[i + half];
        }
    }
    return a[0];
}

#endif
