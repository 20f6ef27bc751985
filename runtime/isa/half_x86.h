/* Converting one fp16 number with F16C. */
#ifndef MILRT_ISA_HALF_X86_H
#define MILRT_ISA_HALF_X86_H

#include "../milrt.h"
#include "hints.h"

#include <immintrin.h>

MILRT_INLINE float f16_to_float(milrt_f16 half)
{
    return _mm_cvtss_f32(_mm_cvtph_ps(_mm_cvtsi32_si128(half.bits)));
}

MILRT_INLINE milrt_f16 f16_from_float(float number)
{
    const __m128i halves = _mm_cvtps_ph(_mm_set_ss(number), _MM_FROUND_TO_NEAREST_INT);
    const milrt_f16 half = {(uint16_t)_mm_cvtsi128_si32(halves)};
    return half;
}

#endif
