/* The vector layer with one lane, in ISO C. Its comments are the contract of every layer.
 * `vf` holds floats, `vi` 32-bit integers that wrap, and `vm` a truth value for each lane.
 * Memory need only be aligned for one element. */
#ifndef MILRT_ISA_SCALAR_H
#define MILRT_ISA_SCALAR_H

#include "half_lane.h"
#include "hints.h"

#include "../steps/libm.h"

#define MILRT_LANES 1
#define MILRT_REGISTERS 16

typedef float vf;
typedef uint32_t vi;
typedef bool vm;

MILRT_INLINE vf vf_set(float number)
{
    return number;
}

MILRT_INLINE vf vf_zero(void)
{
    return 0.0F;
}

MILRT_INLINE vf vf_load(const float *from)
{
    return *from;
}

MILRT_INLINE void vf_store(float *to, vf a)
{
    *to = a;
}

MILRT_INLINE vf vf_load_f16(const milrt_f16 *from)
{
    return f16_to_float(*from);
}

MILRT_INLINE void vf_store_f16(milrt_f16 *to, vf a)
{
    *to = f16_from_float(a);
}

/* A part is the first `count` lanes, from 0 to MILRT_LANES. No other memory is touched, and the
 * other lanes load as zero. */
MILRT_INLINE vf vf_load_part(const float *from, int32_t count)
{
    return count > 0 ? *from : 0.0F;
}

MILRT_INLINE void vf_store_part(float *to, vf a, int32_t count)
{
    if (count > 0) {
        *to = a;
    }
}

MILRT_INLINE vf vf_load_f16_part(const milrt_f16 *from, int32_t count)
{
    return count > 0 ? f16_to_float(*from) : 0.0F;
}

MILRT_INLINE void vf_store_f16_part(milrt_f16 *to, vf a, int32_t count)
{
    if (count > 0) {
        *to = f16_from_float(a);
    }
}

MILRT_INLINE vf vf_add(vf a, vf b)
{
    return a + b;
}

MILRT_INLINE vf vf_sub(vf a, vf b)
{
    return a - b;
}

MILRT_INLINE vf vf_mul(vf a, vf b)
{
    return a * b;
}

MILRT_INLINE vf vf_div(vf a, vf b)
{
    return a / b;
}

/* a * b + c, rounded once or twice. */
MILRT_INLINE vf vf_fma(vf a, vf b, vf c)
{
    return a * b + c;
}

/* A NaN in `b` comes through vf_min and vf_max. One in `a` may or may not. */
MILRT_INLINE vf vf_min(vf a, vf b)
{
    return a < b ? a : b;
}

MILRT_INLINE vf vf_max(vf a, vf b)
{
    return a > b ? a : b;
}

MILRT_INLINE vf vf_sqrt(vf a)
{
    return sqrtf(a);
}

/* The nearest whole number, and ties to even. */
MILRT_INLINE vf vf_rint(vf a)
{
    return rintf(a);
}

/* Comparisons with NaN are false. */
MILRT_INLINE vm vf_less(vf a, vf b)
{
    return a < b;
}

MILRT_INLINE vm vf_less_equal(vf a, vf b)
{
    return a <= b;
}

MILRT_INLINE vm vf_equal(vf a, vf b)
{
    return a == b;
}

MILRT_INLINE vf vf_select(vm mask, vf yes, vf no)
{
    return mask ? yes : no;
}

/* Of all the lanes, in a fixed order. vf_largest may overlook a NaN. */
MILRT_INLINE float vf_sum(vf a)
{
    return a;
}

MILRT_INLINE float vf_largest(vf a)
{
    return a;
}

MILRT_INLINE void vf_transpose(vf square[MILRT_LANES])
{
    (void)square;
}

/* True in the lanes below `count`, which is from 0 to MILRT_LANES. */
MILRT_INLINE vm vm_first(int32_t count)
{
    return count > 0;
}

MILRT_INLINE vm vm_and(vm a, vm b)
{
    return a && b;
}

MILRT_INLINE vm vm_or(vm a, vm b)
{
    return a || b;
}

MILRT_INLINE vm vm_not(vm a)
{
    return !a;
}

MILRT_INLINE bool vm_any(vm a)
{
    return a;
}

MILRT_INLINE bool vm_all(vm a)
{
    return a;
}

MILRT_INLINE vi vf_bits(vf a)
{
    const milrt_float_bits lane = {a};
    return lane.bits;
}

MILRT_INLINE vf vf_from_bits(vi a)
{
    const milrt_float_bits lane = {.bits = a};
    return lane.number;
}

/* Rounds towards zero. Every lane must fit. */
MILRT_INLINE vi vf_to_int(vf a)
{
    return (vi)(int32_t)a;
}

MILRT_INLINE vf vf_from_int(vi a)
{
    return (float)(int32_t)a;
}

MILRT_INLINE vi vi_set(int32_t number)
{
    return (vi)number;
}

MILRT_INLINE vm vi_less(vi a, vi b)
{
    return (int32_t)a < (int32_t)b;
}

MILRT_INLINE vm vi_equal(vi a, vi b)
{
    return a == b;
}

MILRT_INLINE vi vi_select(vm mask, vi yes, vi no)
{
    return mask ? yes : no;
}

#include "common.h"

#endif
