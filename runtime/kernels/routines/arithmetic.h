/* What the exact routines do to a vector. Those whose names end in _int work on its bits. */
#ifndef MILRT_KERNELS_ROUTINES_ARITHMETIC_H
#define MILRT_KERNELS_ROUTINES_ARITHMETIC_H

MILRT_INLINE vi bools_of(vm mask)
{
    return vi_select(mask, vi_set(1), vi_set(0));
}

MILRT_INLINE vf lanes_floor(vf a)
{
    const vf nearest = vf_rint(a);
    return vf_sub(nearest, vf_select(vf_less(a, nearest), vf_set(1.0F), vf_zero()));
}

MILRT_INLINE vf lanes_ceil(vf a)
{
    return vf_negate(lanes_floor(vf_negate(a)));
}

MILRT_INLINE vf lanes_round_f16(vf a)
{
    milrt_f16 halves[MILRT_LANES];
    vf_store_f16(halves, a);
    return vf_load_f16(halves);
}

MILRT_INLINE vi lanes_to_int(vi bits)
{
    const vf a = vf_from_bits(bits);
    const vm fits = vf_less(vf_abs(a), vf_set(0x1p31F));
    const vi truncated = vf_to_int(vf_select(fits, a, vf_zero()));
    const vi limit = vi_add(vi_set(INT32_MAX), vi_shift_right(bits, 31));
    return vi_select(vf_less_equal(vf_set(0x1p31F), vf_abs(a)), limit, truncated);
}

MILRT_INLINE vi lanes_to_float(vi a)
{
    return vf_bits(vf_from_int(a));
}

/* The finalizer of MurmurHash3, after an offset that keeps zero from mapping to itself. */
MILRT_INLINE vi lanes_hash_int(vi a)
{
    a = vi_add(a, vi_set((int32_t)0x9E3779B9U));
    a = vi_mul(vi_xor(a, vi_shift_right(a, 16)), vi_set((int32_t)0x85EBCA6BU));
    a = vi_mul(vi_xor(a, vi_shift_right(a, 13)), vi_set((int32_t)0xC2B2AE35U));
    return vi_shift_right(vi_xor(a, vi_shift_right(a, 16)), 8);
}

MILRT_INLINE vf lanes_min(vf a, vf b)
{
    return vf_select(vf_equal(a, a), vf_min(a, b), a);
}

MILRT_INLINE vf lanes_max(vf a, vf b)
{
    return vf_select(vf_equal(a, a), vf_max(a, b), a);
}

MILRT_INLINE vi lanes_equal(vi a, vi b)
{
    return bools_of(vf_equal(vf_from_bits(a), vf_from_bits(b)));
}

MILRT_INLINE vi lanes_not_equal(vi a, vi b)
{
    return bools_of(vm_not(vf_equal(vf_from_bits(a), vf_from_bits(b))));
}

MILRT_INLINE vi lanes_less(vi a, vi b)
{
    return bools_of(vf_less(vf_from_bits(a), vf_from_bits(b)));
}

MILRT_INLINE vi lanes_less_equal(vi a, vi b)
{
    return bools_of(vf_less_equal(vf_from_bits(a), vf_from_bits(b)));
}

MILRT_INLINE vi lanes_min_int(vi a, vi b)
{
    return vi_select(vi_less(a, b), a, b);
}

MILRT_INLINE vi lanes_max_int(vi a, vi b)
{
    return vi_select(vi_less(a, b), b, a);
}

MILRT_INLINE vi lanes_equal_int(vi a, vi b)
{
    return bools_of(vi_equal(a, b));
}

MILRT_INLINE vi lanes_not_equal_int(vi a, vi b)
{
    return bools_of(vm_not(vi_equal(a, b)));
}

MILRT_INLINE vi lanes_less_int(vi a, vi b)
{
    return bools_of(vi_less(a, b));
}

MILRT_INLINE vi lanes_less_equal_int(vi a, vi b)
{
    return bools_of(vm_not(vi_less(b, a)));
}

MILRT_INLINE vf lanes_min_number(vf a, vf number)
{
    return vf_min(number, a);
}

MILRT_INLINE vf lanes_max_number(vf a, vf number)
{
    return vf_max(number, a);
}

MILRT_INLINE vf lanes_capped_relu(vf a, vf cap)
{
    return lanes_min_number(lanes_max_number(a, vf_zero()), cap);
}

MILRT_INLINE vf lanes_leaky_relu(vf a, vf slope)
{
    return vf_select(vf_less(a, vf_zero()), vf_mul(a, slope), a);
}

/* No instruction set has vectors for the rest. */

static inline int32_t truncated_quotient(int32_t a, int32_t b)
{
    if (b == -1) {
        return (int32_t)(0U - (uint32_t)a);
    }
    return b == 0 ? 0 : a / b;
}

static inline int32_t floored_quotient(int32_t a, int32_t b)
{
    const bool rounded_up = b != 0 && b != -1 && a % b != 0 && (a < 0) != (b < 0);
    return truncated_quotient(a, b) - (rounded_up ? 1 : 0);
}

/* A negative exponent gives the truncated reciprocal. */
static inline int32_t whole_power(int32_t base, int32_t exponent)
{
    if (exponent < 0 && base != 1 && base != -1) {
        return 0;
    }
    uint32_t product = 1;
    uint32_t square = (uint32_t)base;
    for (uint32_t rest = (uint32_t)exponent; rest != 0; rest >>= 1) {
        product *= rest & 1U ? square : 1U;
        square *= square;
    }
    return (int32_t)product;
}

#endif
