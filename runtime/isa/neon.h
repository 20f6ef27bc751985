/* The vector layer for NEON, on AArch64 and on ARMv7 with VFPv4. scalar.h says what each function
 * does. ARMv7's vectors take subnormal floats for zero. */
#ifndef MILRT_ISA_NEON_H
#define MILRT_ISA_NEON_H

#include "half_lane.h"
#include "hints.h"

#include "../steps/libm.h"
#include <arm_neon.h>

#include "arm.h"

typedef uint32x4_t vm;

MILRT_INLINE vf vf_load(const float *from)
{
    return vld1q_f32(from);
}

MILRT_INLINE void vf_store(float *to, vf a)
{
    vst1q_f32(to, a);
}

MILRT_INLINE vf vf_min(vf a, vf b)
{
    return vminq_f32(a, b);
}

MILRT_INLINE vf vf_max(vf a, vf b)
{
    return vmaxq_f32(a, b);
}

MILRT_INLINE vm vf_less(vf a, vf b)
{
    return vcltq_f32(a, b);
}

MILRT_INLINE vm vf_less_equal(vf a, vf b)
{
    return vcleq_f32(a, b);
}

MILRT_INLINE vm vf_equal(vf a, vf b)
{
    return vceqq_f32(a, b);
}

MILRT_INLINE vf vf_select(vm mask, vf yes, vf no)
{
    return vbslq_f32(mask, yes, no);
}

#ifdef __aarch64__

#define MILRT_REGISTERS 32

MILRT_INLINE vf neon_widen(uint16x4_t halves)
{
    return vcvt_f32_f16(vreinterpret_f16_u16(halves));
}

MILRT_INLINE uint16x4_t neon_narrow(vf a)
{
    return vreinterpret_u16_f16(vcvt_f16_f32(a));
}

MILRT_INLINE vf vf_sqrt(vf a)
{
    return vsqrtq_f32(a);
}

MILRT_INLINE vf vf_rint(vf a)
{
    return vrndnq_f32(a);
}

MILRT_INLINE float vf_sum(vf a)
{
    return vaddvq_f32(a);
}

MILRT_INLINE float vf_largest(vf a)
{
    return vmaxvq_f32(a);
}

MILRT_INLINE bool vm_any(vm a)
{
    return vmaxvq_u32(a) != 0;
}

#else

#define MILRT_REGISTERS 16

MILRT_INLINE vf neon_widen(uint16x4_t halves)
{
    vf wide;
    __asm__("vcvt.f32.f16 %q0, %P1" : "=w"(wide) : "w"(halves));
    return wide;
}

MILRT_INLINE uint16x4_t neon_narrow(vf a)
{
    uint16x4_t halves;
    __asm__("vcvt.f16.f32 %P0, %q1" : "=w"(halves) : "w"(a));
    return halves;
}

/* ARMv7's estimates of roots are not exact, so this works lane by lane. */
MILRT_INLINE vf vf_sqrt(vf a)
{
    return (vf){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), sqrtf(a[3])};
}

/* From 2^23 up, every float is whole. */
MILRT_INLINE vf vf_rint(vf a)
{
    const vf rounder = vf_set(0x1p23F);
    const vf rounded = vf_sub(vf_add(vabsq_f32(a), rounder), rounder);
    return vf_select(vshrq_n_u32(vf_less(vabsq_f32(a), rounder), 1), rounded, a);
}

MILRT_INLINE float vf_sum(vf a)
{
    const float32x2_t two = vpadd_f32(vget_low_f32(a), vget_high_f32(a));
    return vget_lane_f32(vpadd_f32(two, two), 0);
}

MILRT_INLINE float vf_largest(vf a)
{
    const float32x2_t two = vpmax_f32(vget_low_f32(a), vget_high_f32(a));
    return vget_lane_f32(vpmax_f32(two, two), 0);
}

MILRT_INLINE bool vm_any(vm a)
{
    return vget_lane_u64(vreinterpret_u64_u16(vmovn_u32(a)), 0) != 0;
}

#endif

MILRT_INLINE vf vf_load_f16(const milrt_f16 *from)
{
    return neon_widen(vld1_u16(&from->bits));
}

MILRT_INLINE void vf_store_f16(milrt_f16 *to, vf a)
{
    vst1_u16(&to->bits, neon_narrow(a));
}

MILRT_INLINE vf vf_load_part(const float *from, int32_t count)
{
    int32x4_t a = vdupq_n_s32(0);
    MILRT_UNROLL
    for (int i = 0; i < MILRT_LANES; i++) {
        if (i < count) {
            a[i] = ((const milrt_word *)from)[i];
        }
    }
    return vreinterpretq_f32_s32(a);
}

MILRT_INLINE void vf_store_part(float *to, vf a, int32_t count)
{
    MILRT_UNROLL
    for (int i = 0; i < MILRT_LANES; i++) {
        if (i < count) {
            ((milrt_word *)to)[i] = vreinterpretq_s32_f32(a)[i];
        }
    }
}

MILRT_INLINE vf vf_load_f16_part(const milrt_f16 *from, int32_t count)
{
    uint16x4_t halves = vdup_n_u16(0);
    MILRT_UNROLL
    for (int i = 0; i < MILRT_LANES; i++) {
        if (i < count) {
            halves[i] = from[i].bits;
        }
    }
    return neon_widen(halves);
}

MILRT_INLINE void vf_store_f16_part(milrt_f16 *to, vf a, int32_t count)
{
    const uint16x4_t halves = neon_narrow(a);
    MILRT_UNROLL
    for (int i = 0; i < MILRT_LANES; i++) {
        if (i < count) {
            to[i].bits = halves[i];
        }
    }
}

MILRT_INLINE void vf_transpose(vf square[MILRT_LANES])
{
    const float32x4x2_t even = vzipq_f32(square[0], square[2]);
    const float32x4x2_t odd = vzipq_f32(square[1], square[3]);
    const float32x4x2_t low = vzipq_f32(even.val[0], odd.val[0]);
    const float32x4x2_t high = vzipq_f32(even.val[1], odd.val[1]);
    square[0] = low.val[0];
    square[1] = low.val[1];
    square[2] = high.val[0];
    square[3] = high.val[1];
}

MILRT_INLINE vm vm_first(int32_t count)
{
    return vcltq_s32((int32x4_t){0, 1, 2, 3}, vdupq_n_s32(count));
}

MILRT_INLINE vm vm_and(vm a, vm b)
{
    return vandq_u32(a, b);
}

MILRT_INLINE vm vm_or(vm a, vm b)
{
    return vorrq_u32(a, b);
}

MILRT_INLINE vm vm_not(vm a)
{
    return vmvnq_u32(a);
}

MILRT_INLINE bool vm_all(vm a)
{
    return !vm_any(vm_not(a));
}

MILRT_INLINE vm vi_less(vi a, vi b)
{
    return vcltq_s32(vreinterpretq_s32_u32(a), vreinterpretq_s32_u32(b));
}

MILRT_INLINE vm vi_equal(vi a, vi b)
{
    return vceqq_u32(a, b);
}

MILRT_INLINE vi vi_select(vm mask, vi yes, vi no)
{
    return vbslq_u32(mask, yes, no);
}

#include "common.h"

#endif
