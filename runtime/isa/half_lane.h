/* Converting one fp16 number, with Arm's instruction where there is one. */
#ifndef MILRT_ISA_HALF_LANE_H
#define MILRT_ISA_HALF_LANE_H

#include "half.h"

/* In assembly, because gcc has no fp16 type on 32-bit Arm without a further flag. */
#if defined(__GNUC__) && defined(__aarch64__)
#define MILRT_WIDEN(lane) __asm__("fcvt %s0, %h0" : "+w"(lane))
#define MILRT_NARROW(lane) __asm__("fcvt %h0, %s0" : "+w"(lane))
#elif defined(__GNUC__) && defined(__ARM_FP) && defined(__ARM_FEATURE_FMA)
#define MILRT_WIDEN(lane) __asm__("vcvtb.f32.f16 %0, %0" : "+t"(lane))
#define MILRT_NARROW(lane) __asm__("vcvtb.f16.f32 %0, %0" : "+t"(lane))
#endif

static inline float f16_to_float(milrt_f16 half)
{
#ifdef MILRT_WIDEN
    milrt_float_bits lane = {.bits = half.bits};
    MILRT_WIDEN(lane.number);
    return lane.number;
#else
    return software_f16_to_float(half);
#endif
}

static inline milrt_f16 f16_from_float(float number)
{
#ifdef MILRT_NARROW
    milrt_float_bits lane = {number};
    MILRT_NARROW(lane.number);
    const milrt_f16 half = {(uint16_t)lane.bits};
    return half;
#else
    return software_f16_from_float(number);
#endif
}

#endif
