/* The routines of steps/formula.h: each is a loop over a strip around one function of vectors. */
#ifndef MILRT_KERNELS_ROUTINES_ROUTINES_H
#define MILRT_KERNELS_ROUTINES_ROUTINES_H

#include "../common.h"
#include "arithmetic.h"
#include "elementary.h"

/* `kind` is vf or vi. These are macros because a function passed by pointer may not be inlined. */
#define MILRT_UNARY_LOOP(name, kind, function)                      \
    void MILRT_ENTRY(name)(const milrt_strips *s, int to, int a)    \
    {                                                               \
        float *result = strip_lanes(s, to);                         \
        const float *x = strip_lanes(s, a);                         \
        const ptrdiff_t count = s->count;                           \
        for (ptrdiff_t i = 0; i < count; i += MILRT_LANES) {        \
            kind##_store(result + i, function(kind##_load(x + i))); \
        }                                                           \
    }

#define MILRT_BINARY_LOOP(name, kind, function)                                         \
    void MILRT_ENTRY(name)(const milrt_strips *s, int to, int a, int b)                 \
    {                                                                                   \
        float *result = strip_lanes(s, to);                                             \
        const float *x = strip_lanes(s, a);                                             \
        const float *y = strip_lanes(s, b);                                             \
        const ptrdiff_t count = s->count;                                               \
        MILRT_UNROLL_SOME                                                               \
        for (ptrdiff_t i = 0; i < count; i += MILRT_LANES) {                            \
            kind##_store(result + i, function(kind##_load(x + i), kind##_load(y + i))); \
        }                                                                               \
    }

#define MILRT_NUMBER_LOOP(name, function)                                      \
    void MILRT_ENTRY(name)(const milrt_strips *s, int to, int a, float number) \
    {                                                                          \
        float *result = strip_lanes(s, to);                                    \
        const float *x = strip_lanes(s, a);                                    \
        const ptrdiff_t count = s->count;                                      \
        MILRT_UNROLL_SOME                                                      \
        for (ptrdiff_t i = 0; i < count; i += MILRT_LANES) {                   \
            vf_store(result + i, function(vf_load(x + i), vf_set(number)));    \
        }                                                                      \
    }

#define MILRT_LIBM_LOOP(name)                                    \
    void MILRT_ENTRY(name)(const milrt_strips *s, int to, int a) \
    {                                                            \
        each_through_libm(s, to, a, name);                       \
    }

static void each_through_libm(const milrt_strips *s, int to, int a, double (*function)(double))
{
    for (int32_t i = 0; i < s->count; i += MILRT_LANES) {
        vf_store(strip_lanes(s, to) + i, through_libm(function, vf_load(strip_lanes(s, a) + i)));
    }
}

/* clang-format off */
MILRT_UNARY_LOOP(abs, vf, vf_abs)
MILRT_UNARY_LOOP(sqrt, vf, vf_sqrt)
MILRT_UNARY_LOOP(exp, vf, vf_exp)
MILRT_UNARY_LOOP(log, vf, lanes_log)
MILRT_UNARY_LOOP(erf, vf, lanes_erf)
MILRT_UNARY_LOOP(floor, vf, lanes_floor)
MILRT_UNARY_LOOP(ceil, vf, lanes_ceil)
MILRT_UNARY_LOOP(rint, vf, vf_rint)
MILRT_UNARY_LOOP(tanh, vf, lanes_tanh)
MILRT_UNARY_LOOP(sigmoid, vf, lanes_sigmoid)
MILRT_UNARY_LOOP(silu, vf, lanes_silu)
MILRT_UNARY_LOOP(gelu, vf, lanes_gelu)
MILRT_UNARY_LOOP(gelu_tanh, vf, lanes_gelu_tanh)
MILRT_UNARY_LOOP(softplus, vf, lanes_softplus)
MILRT_UNARY_LOOP(sin, vf, lanes_sin)
MILRT_UNARY_LOOP(cos, vf, lanes_cos)
MILRT_UNARY_LOOP(round_f16, vf, lanes_round_f16)
MILRT_UNARY_LOOP(to_int, vi, lanes_to_int)
MILRT_UNARY_LOOP(to_float, vi, lanes_to_float)
MILRT_UNARY_LOOP(hash_int, vi, lanes_hash_int)

MILRT_LIBM_LOOP(tan)
MILRT_LIBM_LOOP(asin)
MILRT_LIBM_LOOP(acos)
MILRT_LIBM_LOOP(atan)
MILRT_LIBM_LOOP(sinh)
MILRT_LIBM_LOOP(cosh)
MILRT_LIBM_LOOP(atanh)

MILRT_BINARY_LOOP(add, vf, vf_add)
MILRT_BINARY_LOOP(sub, vf, vf_sub)
MILRT_BINARY_LOOP(mul, vf, vf_mul)
MILRT_BINARY_LOOP(div, vf, vf_div)
MILRT_BINARY_LOOP(min, vf, lanes_min)
MILRT_BINARY_LOOP(max, vf, lanes_max)
MILRT_BINARY_LOOP(pow, vf, lanes_pow)
MILRT_BINARY_LOOP(equal, vi, lanes_equal)
MILRT_BINARY_LOOP(not_equal, vi, lanes_not_equal)
MILRT_BINARY_LOOP(less, vi, lanes_less)
MILRT_BINARY_LOOP(less_equal, vi, lanes_less_equal)
MILRT_BINARY_LOOP(add_int, vi, vi_add)
MILRT_BINARY_LOOP(sub_int, vi, vi_sub)
MILRT_BINARY_LOOP(mul_int, vi, vi_mul)
MILRT_BINARY_LOOP(min_int, vi, lanes_min_int)
MILRT_BINARY_LOOP(max_int, vi, lanes_max_int)
MILRT_BINARY_LOOP(equal_int, vi, lanes_equal_int)
MILRT_BINARY_LOOP(not_equal_int, vi, lanes_not_equal_int)
MILRT_BINARY_LOOP(less_int, vi, lanes_less_int)
MILRT_BINARY_LOOP(less_equal_int, vi, lanes_less_equal_int)

MILRT_NUMBER_LOOP(add_number, vf_add)
MILRT_NUMBER_LOOP(mul_number, vf_mul)
MILRT_NUMBER_LOOP(min_number, lanes_min_number)
MILRT_NUMBER_LOOP(max_number, lanes_max_number)
MILRT_NUMBER_LOOP(leaky_relu, lanes_leaky_relu)
MILRT_NUMBER_LOOP(capped_relu, lanes_capped_relu)
/* clang-format on */

static inline void each_integer(const milrt_strips *s, int to, int a, int b,
                                int32_t (*function)(int32_t, int32_t))
{
    milrt_word *result = strip_words(s, to);
    const milrt_word *x = strip_words(s, a);
    const milrt_word *y = strip_words(s, b);
    const int32_t count = s->count;
    for (int32_t i = 0; i < count; i++) {
        result[i] = function(x[i], y[i]);
    }
}

void MILRT_ENTRY(div_int)(const milrt_strips *s, int to, int a, int b)
{
    each_integer(s, to, a, b, truncated_quotient);
}

void MILRT_ENTRY(floor_div_int)(const milrt_strips *s, int to, int a, int b)
{
    each_integer(s, to, a, b, floored_quotient);
}

void MILRT_ENTRY(pow_int)(const milrt_strips *s, int to, int a, int b)
{
    each_integer(s, to, a, b, whole_power);
}

void MILRT_ENTRY(select)(const milrt_strips *s, int to, int a, int b, int c)
{
    float *result = strip_lanes(s, to);
    const float *condition = strip_lanes(s, a);
    const float *yes = strip_lanes(s, b);
    const float *no = strip_lanes(s, c);
    const ptrdiff_t count = s->count;
    for (ptrdiff_t i = 0; i < count; i += MILRT_LANES) {
        const vm is_false = vi_equal(vi_load(condition + i), vi_set(0));
        vi_store(result + i, vi_select(is_false, vi_load(no + i), vi_load(yes + i)));
    }
}

void MILRT_ENTRY(multiply_add)(const milrt_strips *s, int to, int a, int b, int c)
{
    float *result = strip_lanes(s, to);
    const float *x = strip_lanes(s, a);
    const float *y = strip_lanes(s, b);
    const float *z = strip_lanes(s, c);
    const ptrdiff_t count = s->count;
    for (ptrdiff_t i = 0; i < count; i += MILRT_LANES) {
        vf_store(result + i, vf_fma(vf_load(x + i), vf_load(y + i), vf_load(z + i)));
    }
}

void MILRT_ENTRY(load)(const milrt_strips *s, int to, int operand)
{
    load_strip(s, to, &s->operands[operand]);
}

void MILRT_ENTRY(fill)(const milrt_strips *s, int to, float number)
{
    fill_strip(s, to, vf_bits(vf_set(number)));
}

void MILRT_ENTRY(fill_int)(const milrt_strips *s, int to, int32_t number)
{
    fill_strip(s, to, vi_set(number));
}

#endif
