/* Logarithms, activations and circular functions of a vector, within about 1e-6 relatively.
 * Coefficients are minimax fits over the stated range, lowest power first. */
#ifndef MILRT_KERNELS_ROUTINES_ELEMENTARY_H
#define MILRT_KERNELS_ROUTINES_ELEMENTARY_H

#include "../exp.h"

#include "../../steps/libm.h"

MILRT_INLINE vf polynomial(vf x, const float *coefficients, int degree)
{
    vf sum = vf_set(coefficients[degree]);
    MILRT_UNROLL
    for (int i = degree - 1; i >= 0; i--) {
        sum = vf_fma(sum, x, vf_set(coefficients[i]));
    }
    return sum;
}

/* libm's doubles, rounded to float, are the same on every host, as its floats are not. */
MILRT_NOINLINE vf through_libm(double (*function)(double), vf x)
{
    float lanes[MILRT_LANES];
    vf_store(lanes, x);
    for (int i = 0; i < MILRT_LANES; i++) {
        lanes[i] = (float)function((double)lanes[i]);
    }
    return vf_load(lanes);
}

/* For x from -0.5 to 1, as 2 atanh(x / (2 + x)). */
MILRT_INLINE vf log_one_plus(vf x)
{
    static const float series[] = {2.0F, 0.666664124F, 0.400216997F, 0.279991418F, 0.280244589F};
    const vf s = vf_div(x, vf_add(x, vf_set(2.0F)));
    return vf_mul(s, polynomial(vf_mul(s, s), series, 4));
}

/* For a normal, positive x that is 2^(bias - 127) times too large. */
MILRT_INLINE vf log_of_normal(vf x, vi bias)
{
    /* Splits x into a power of two and a fraction between the square roots of one half and two. */
    const int32_t root_of_half = 0x3F3504F3;
    const vi shifted = vi_add(vf_bits(x), vi_set(0x3F800000 - root_of_half));
    const vf exponent = vf_from_int(vi_sub(vi_shift_right(shifted, 23), bias));
    const vi fraction = vi_add(vi_and(shifted, vi_set(0x7FFFFF)), vi_set(root_of_half));
    const vf rest = log_one_plus(vf_sub(vf_from_bits(fraction), vf_set(1.0F)));
    return vf_fma(exponent, vf_set(0.693147181F), rest);
}

/* Works on the bits, because 32-bit Arm's vectors take subnormals for zero. */
MILRT_INLINE vf lanes_log(vf x)
{
    const vi bits = vf_bits(x);
    const vm subnormal = vi_less(bits, vi_set(0x00800000));
    const vf normal = vf_select(subnormal, vf_from_int(bits), x);
    vf y = log_of_normal(normal, vi_select(subnormal, vi_set(127 + 149), vi_set(127)));
    y = vf_select(vf_less(x, vf_set(INFINITY)), y, x);
    y = vf_select(vi_less(bits, vi_set(0)), vf_set(NAN), y);
    return vf_select(vi_equal(vi_shift_left(bits, 1), vi_set(0)), vf_set(-INFINITY), y);
}

/* x P(x^2) / Q(x^2), which reaches 1 at `limit` and stays there. */
MILRT_INLINE vf saturating_ratio(vf x, float limit, const float *p, const float *q, int degree)
{
    const vf a = vf_abs(x);
    const vf square = vf_mul(a, a);
    const vf ratio =
        vf_div(vf_mul(a, polynomial(square, p, degree)), polynomial(square, q, degree));
    const vf one = vf_set(1.0F);
    return vf_flip_sign(vf_select(vf_less(vf_set(limit), a), one, vf_min(one, ratio)), x);
}

MILRT_INLINE vf lanes_tanh(vf x)
{
    static const float p[] = {1.0F, 0.133810312F, 0.00349559519F, 2.060919e-05F, 1.33547964e-08F};
    static const float q[] = {1.0F, 0.467143476F, 0.0258770101F, 0.000328564609F, 7.77661683e-07F};
    return saturating_ratio(x, 9.0F, p, q, 4);
}

MILRT_INLINE vf lanes_erf(vf x)
{
    static const float p[] = {1.12837911F,    0.19040598F,     0.0527486652F,
                              0.00376559724F, 0.000284882524F, 2.05009428e-06F};
    static const float q[] = {1.0F,          0.502075672F,   0.114108913F,
                              0.0149691775F, 0.00116253109F, 3.80917772e-05F};
    return saturating_ratio(x, 3.92F, p, q, 5);
}

/* x * sigmoid(-opposite). A gate that is shut gives zero, even for an infinite x. */
MILRT_INLINE vf gated(vf x, vf opposite)
{
    const exp_factors e = factor_exp(vf_max(vf_set(EXP_LOWEST), opposite));
    const vf quotient = vf_div(x, vf_fma(e.fraction, e.scale, vf_set(1.0F)));
    return vf_select(vf_less(vf_set(87.0F), opposite), vf_zero(), quotient);
}

MILRT_INLINE vf lanes_sigmoid(vf x)
{
    return gated(vf_set(1.0F), vf_negate(x));
}

MILRT_INLINE vf lanes_silu(vf x)
{
    return gated(x, vf_negate(x));
}

MILRT_INLINE vf lanes_gelu_tanh(vf x)
{
    return gated(x, vf_mul(x, vf_fma(vf_mul(x, x), vf_set(-0.0713548163F), vf_set(-1.59576912F))));
}

/* max(x, 0) - |x| Phi(-|x|), which unlike 1 + erf keeps its precision for negative x. */
MILRT_INLINE vf lanes_gelu(vf x)
{
    static const float log2_of_tail[] = {/* from 0 to 7, and less exact beyond 3 */
                                         -1.0F,           -1.15115213F,   -0.458869338F,
                                         -0.0533237793F,  0.00802315772F, -0.000733682478F,
                                         1.82332496e-05F, 3.0308795e-06F, -2.16845905e-07F};
    static const float power_of_two[] = {/* from -0.5 to 0.5 */
                                         1.0F,          0.693147004F,   0.240222424F,
                                         0.0555073358F, 0.00967151299F, 0.00132647273F};
    const vf a = vf_abs(x);
    const vf power = polynomial(a, log2_of_tail, 8);
    const vf rounder = vf_set(0x1.8p23F + 127.0F);
    const vf shifted = vf_add(power, rounder);
    const vf fraction = polynomial(vf_sub(power, vf_sub(shifted, rounder)), power_of_two, 5);
    const vf scale = vf_from_bits(vi_shift_left(vf_bits(shifted), 23));
    const vf tail =
        vf_select(vf_less(vf_set(7.0F), a), vf_zero(), vf_mul(vf_mul(a, scale), fraction));
    return vf_sub(vf_max(vf_zero(), x), tail);
}

MILRT_INLINE vf lanes_softplus(vf x)
{
    return vf_add(vf_max(vf_zero(), x), log_one_plus(vf_exp_bounded(vf_negate(vf_abs(x)))));
}

/* sin(x + quarters * pi / 2), for |x| up to 2^15. */
MILRT_INLINE vf shifted_sine(vf x, int32_t quarters)
{
    /* The first parts of pi / 2 are short enough for their products to be exact. */
    static const float quarter_turn[] = {1.5703125F, 4.8351287841796875e-4F,
                                         3.13855707645416259765625e-7F, 6.077100628276710381e-11F};
    static const float sine[] = {1.0F, -0.166666552F, 0.00833215099F, -0.000195135217F};
    static const float cosine[] = {1.0F, -0.5F, 0.0416666232F, -0.00138867134F, 2.43856557e-05F};
    const vf rounder = vf_set(0x1.8p23F);
    const vf shifted = vf_fma(x, vf_set(0.636619772F), rounder);
    const vf turns = vf_sub(shifted, rounder);
    MILRT_UNROLL
    for (int i = 0; i < 4; i++) {
        x = vf_fma(turns, vf_set(-quarter_turn[i]), x);
    }
    const vf square = vf_mul(x, x);
    const vi quadrant = vi_add(vf_bits(shifted), vi_set(quarters));
    const vm odd = vi_less(vi_shift_left(quadrant, 31), vi_set(0));
    const vf y =
        vf_select(odd, polynomial(square, cosine, 4), vf_mul(x, polynomial(square, sine, 3)));
    return vf_flip_sign(y, vf_from_bits(vi_shift_left(quadrant, 30)));
}

MILRT_INLINE vf circular(vf x, int32_t quarters, double (*exact)(double))
{
    const vm large = vf_less(vf_set(32768.0F), vf_abs(x));
    const vf y = shifted_sine(x, quarters);
    return vm_any(large) ? vf_select(large, through_libm(exact, x), y) : y;
}

MILRT_INLINE vf lanes_sin(vf x)
{
    return circular(x, 0, sin);
}

MILRT_INLINE vf lanes_cos(vf x)
{
    return circular(x, 1, cos);
}

MILRT_NOINLINE vf pow_through_libm(vf x, vf y)
{
    float bases[MILRT_LANES];
    float exponents[MILRT_LANES];
    vf_store(bases, x);
    vf_store(exponents, y);
    for (int i = 0; i < MILRT_LANES; i++) {
        bases[i] = (float)pow((double)bases[i], (double)exponents[i]);
    }
    return vf_load(bases);
}

/* For whole exponents from 0 to 7. Results that a float can hold are exact. */
MILRT_INLINE vf small_power(vf x, vf y)
{
    const vi bits = vf_bits(vf_add(y, vf_set(0x1p23F)));
    vf product = vf_set(1.0F);
    MILRT_UNROLL
    for (uint32_t bit = 0; bit < 3; bit++) {
        const vm set = vi_less(vi_shift_left(bits, 31 - bit), vi_set(0));
        product = vf_select(set, vf_mul(product, x), product);
        x = vf_mul(x, x);
    }
    return product;
}

/* Each lane takes the first way that is precise enough for it, whatever its neighbours need. */
static inline vf lanes_pow(vf x, vf y)
{
    if (MILRT_LANES == 1) {
        return pow_through_libm(x, y);
    }
    const vm whole = vf_equal(vf_rint(y), y);
    vm done = vm_and(whole, vf_less(vf_abs(vf_sub(y, vf_set(3.5F))), vf_set(4.0F)));
    vf power = small_power(x, y);
    if (vm_all(done)) {
        return power;
    }
    const vm root = vm_and(vf_equal(y, vf_set(0.5F)), vf_less_equal(vf_zero(), x));
    power = vf_select(root, vf_sqrt(vf_abs(x)), power);
    done = vm_or(done, root);

    const vf logarithm = vf_mul(y, lanes_log(x));
    const vm modest =
        vm_or(vf_less(vf_abs(logarithm), vf_set(8.0F)), vf_equal(logarithm, vf_set(-INFINITY)));
    const vm smooth = vm_and(vm_not(vm_or(whole, root)), modest);
    power = vf_select(smooth, vf_exp_bounded(logarithm), power);
    done = vm_or(done, smooth);
    return vm_all(done) ? power : vf_select(done, power, pow_through_libm(x, y));
}

#endif
