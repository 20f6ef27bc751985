/* The part of the vector layer that reads the same on every instruction set. Each layer includes
 * it last. Where `vi` is a vector, C's operators work on it lane by lane. */
#ifndef MILRT_ISA_COMMON_H
#define MILRT_ISA_COMMON_H

#if MILRT_LANES > 1
typedef vi MILRT_ALIASING __attribute__((aligned(4))) vi_in_memory;
#else
typedef vi MILRT_ALIASING vi_in_memory;
#endif

MILRT_INLINE vi vi_load(const void *from)
{
    return *(const vi_in_memory *)from;
}

MILRT_INLINE void vi_store(void *to, vi a)
{
    *(vi_in_memory *)to = a;
}

MILRT_INLINE vi vi_add(vi a, vi b)
{
    return a + b;
}

MILRT_INLINE vi vi_sub(vi a, vi b)
{
    return a - b;
}

MILRT_INLINE vi vi_mul(vi a, vi b)
{
    return a * b;
}

MILRT_INLINE vi vi_and(vi a, vi b)
{
    return a & b;
}

MILRT_INLINE vi vi_xor(vi a, vi b)
{
    return a ^ b;
}

MILRT_INLINE vi vi_shift_left(vi a, uint32_t bits)
{
    return a << bits;
}

/* Shifts zeros in. */
MILRT_INLINE vi vi_shift_right(vi a, uint32_t bits)
{
    return a >> bits;
}

MILRT_INLINE vf vf_abs(vf a)
{
    return vf_from_bits(vi_and(vf_bits(a), vi_set(INT32_MAX)));
}

MILRT_INLINE vf vf_negate(vf a)
{
    return vf_from_bits(vi_xor(vf_bits(a), vi_set(INT32_MIN)));
}

/* `a`, negated where `sign` has its sign bit set. */
MILRT_INLINE vf vf_flip_sign(vf a, vf sign)
{
    return vf_from_bits(vi_xor(vf_bits(a), vi_and(vf_bits(sign), vi_set(INT32_MIN))));
}

#endif
