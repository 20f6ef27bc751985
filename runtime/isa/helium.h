/* The vector layer for Helium with floats, as on the Cortex-M55. scalar.h says what each function
 * does. Its vectors take subnormal floats for zero. */
#ifndef MILRT_ISA_HELIUM_H
#define MILRT_ISA_HELIUM_H

#include "half_lane.h"
#include "hints.h"

#include "../steps/libm.h"
#include <arm_mve.h>

#include "arm.h"

#define MILRT_REGISTERS 8

typedef mve_pred16_t vm;

MILRT_INLINE vm vm_first(int32_t count)
{
    return vctp32q((uint32_t)count);
}

MILRT_INLINE vf vf_load(const float *from)
{
    return vldrwq_f32(from);
}

/* gcc would spend an addition on each of a loop's pointers. */
#define MILRT_HAS_LOAD_NEXT
MILRT_INLINE vf vf_load_next(const float **from)
{
    vf a;
    __asm__("vldrw.32 %q0, [%1], #16" : "=w"(a), "+r"(*from) : : "memory");
    return a;
}

MILRT_INLINE void vf_store(float *to, vf a)
{
    vstrwq_f32(to, a);
}

/* VCVTB in place, with an fp16 number in the low half of each lane. It is spelled by its encoding
 * because the assembler of binutils 2.40 doubles this instruction's register numbers. */
#define MILRT_HELIUM_CONVERT(encoding, lanes)        \
    __asm__(".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"       \
            ".ifc %q0, q\\n\n"                       \
            ".inst.w " #encoding " + \\n * 0x2002\n" \
            ".endif\n"                               \
            ".endr"                                  \
            : "+w"(lanes))

MILRT_INLINE vf helium_widen(vi halves)
{
    MILRT_HELIUM_CONVERT(0xFE3F0E01, halves);
    return vf_from_bits(halves);
}

MILRT_INLINE vi helium_narrow(vf a)
{
    MILRT_HELIUM_CONVERT(0xEE3F0E01, a);
    return vf_bits(a);
}

MILRT_INLINE vf vf_load_f16(const milrt_f16 *from)
{
    return helium_widen(vldrhq_u32(&from->bits));
}

MILRT_INLINE void vf_store_f16(milrt_f16 *to, vf a)
{
    vstrhq_u32(&to->bits, helium_narrow(a));
}

MILRT_INLINE vf vf_load_part(const float *from, int32_t count)
{
    return vldrwq_z_f32(from, vm_first(count));
}

MILRT_INLINE void vf_store_part(float *to, vf a, int32_t count)
{
    vstrwq_p_f32(to, a, vm_first(count));
}

MILRT_INLINE vf vf_load_f16_part(const milrt_f16 *from, int32_t count)
{
    return helium_widen(vldrhq_z_u32(&from->bits, vm_first(count)));
}

MILRT_INLINE void vf_store_f16_part(milrt_f16 *to, vf a, int32_t count)
{
    vstrhq_p_u32(&to->bits, helium_narrow(a), vm_first(count));
}

/* Helium has no roots, so this works lane by lane. */
MILRT_INLINE vf vf_sqrt(vf a)
{
    return (vf){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), sqrtf(a[3])};
}

MILRT_INLINE vf vf_rint(vf a)
{
    return vrndnq_f32(a);
}

/* Helium's own "less" is true of NaN. */
MILRT_INLINE vm vf_less(vf a, vf b)
{
    return vcmpgtq_f32(b, a);
}

MILRT_INLINE vm vf_less_equal(vf a, vf b)
{
    return vcmpgeq_f32(b, a);
}

MILRT_INLINE vm vf_equal(vf a, vf b)
{
    return vcmpeqq_f32(a, b);
}

MILRT_INLINE vf vf_select(vm mask, vf yes, vf no)
{
    return vpselq_f32(yes, no, mask);
}

MILRT_INLINE vf vf_min(vf a, vf b)
{
    return vf_select(vf_less(a, b), a, b);
}

MILRT_INLINE vf vf_max(vf a, vf b)
{
    return vf_select(vf_less(b, a), a, b);
}

/* The lanes are the float registers, but gcc would fetch each through an integer one. */
MILRT_INLINE float vf_sum(vf a)
{
#ifdef __clang__
    return (a[0] + a[1]) + (a[2] + a[3]);
#else
    register vf lanes __asm__("q0") = a;
    float sum;
    __asm__("vadd.f32 s0, s0, s1\n\tvadd.f32 s2, s2, s3\n\tvadd.f32 %0, s0, s2"
            : "=t"(sum), "+w"(lanes));
    return sum;
#endif
}

MILRT_INLINE float vf_largest(vf a)
{
    return vmaxnmvq_f32(a[0], a);
}

MILRT_INLINE void vf_transpose(vf square[MILRT_LANES])
{
    const vf rows[] = {square[0], square[1], square[2], square[3]};
    MILRT_UNROLL
    for (int i = 0; i < MILRT_LANES; i++) {
        square[i] = (vf){rows[0][i], rows[1][i], rows[2][i], rows[3][i]};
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

MILRT_INLINE vm vi_less(vi a, vi b)
{
    return vcmpltq_s32(vreinterpretq_s32_u32(a), vreinterpretq_s32_u32(b));
}

MILRT_INLINE vm vi_equal(vi a, vi b)
{
    return vcmpeqq_u32(a, b);
}

MILRT_INLINE vi vi_select(vm mask, vi yes, vi no)
{
    return vpselq_u32(yes, no, mask);
}

#include "common.h"

#endif
