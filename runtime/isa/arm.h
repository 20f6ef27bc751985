/* What NEON and Helium spell alike. Each includes it after its header of intrinsics. */
#ifndef MILRT_ISA_ARM_H
#define MILRT_ISA_ARM_H

#include "hints.h"

#define MILRT_LANES 4

typedef float32x4_t vf;
typedef uint32x4_t vi;

MILRT_INLINE vf vf_set(float number)
{
    return vdupq_n_f32(number);
}

MILRT_INLINE vf vf_zero(void)
{
    return vdupq_n_f32(0.0F);
}

MILRT_INLINE vf vf_add(vf a, vf b)
{
    return vaddq_f32(a, b);
}

MILRT_INLINE vf vf_sub(vf a, vf b)
{
    return vsubq_f32(a, b);
}

MILRT_INLINE vf vf_mul(vf a, vf b)
{
    return vmulq_f32(a, b);
}

/* Helium has no quotients, and ARMv7's estimates are not exact, so both work lane by lane. */
MILRT_INLINE vf vf_div(vf a, vf b)
{
    return a / b;
}

MILRT_INLINE vf vf_fma(vf a, vf b, vf c)
{
    return vfmaq_f32(c, a, b);
}

MILRT_INLINE vi vf_bits(vf a)
{
    return vreinterpretq_u32_f32(a);
}

MILRT_INLINE vf vf_from_bits(vi a)
{
    return vreinterpretq_f32_u32(a);
}

MILRT_INLINE vi vf_to_int(vf a)
{
    return vreinterpretq_u32_s32(vcvtq_s32_f32(a));
}

MILRT_INLINE vf vf_from_int(vi a)
{
    return vcvtq_f32_s32(vreinterpretq_s32_u32(a));
}

MILRT_INLINE vi vi_set(int32_t number)
{
    return vdupq_n_u32((uint32_t)number);
}

#endif
