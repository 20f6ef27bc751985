/* Conversions between fp16 and float in integer arithmetic, for CPUs that have none. */
#ifndef MILRT_ISA_HALF_H
#define MILRT_ISA_HALF_H

#include "../milrt.h"

typedef union {
    float number;
    uint32_t bits;
} milrt_float_bits;

static inline float software_f16_to_float(milrt_f16 half)
{
    const uint32_t magnitude = half.bits & 0x7FFFU;
    milrt_float_bits wide;
    if (magnitude < 0x0400U) {
        wide.number = (float)(int32_t)magnitude * 0x1p-24F;
    } else {
        wide.bits = (magnitude << 13) + (magnitude < 0x7C00U ? 0x38000000U : 0x70000000U);
    }
    wide.bits |= (uint32_t)(half.bits & 0x8000U) << 16;
    return wide.number;
}

/* Rounds to the nearest, and ties to even. */
static inline milrt_f16 software_f16_from_float(float number)
{
    milrt_float_bits wide = {number};
    const uint32_t sign = (wide.bits >> 16) & 0x8000U;
    uint32_t magnitude = wide.bits & 0x7FFFFFFFU;
    if (magnitude >= 0x47800000U) {
        magnitude = magnitude > 0x7F800000U ? 0x7E00U : 0x7C00U;
    } else if (magnitude < 0x38800000U) {
        /* The floats just above one half are spaced as fp16's subnormals are. */
        wide.bits = magnitude;
        wide.number += 0.5F;
        magnitude = wide.bits - 0x3F000000U;
    } else {
        magnitude = (magnitude - 0x38000000U + 0xFFFU + ((magnitude >> 13) & 1U)) >> 13;
    }
    const milrt_f16 half = {(uint16_t)(sign | magnitude)};
    return half;
}

#endif
