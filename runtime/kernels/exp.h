/* The exponential of a vector. */
#ifndef MILRT_KERNELS_EXP_H
#define MILRT_KERNELS_EXP_H

/* e^x is their product. */
typedef struct {
    vf fraction;
    vf scale;
} exp_factors;

/* Below this, results would soon be subnormal. */
#define EXP_LOWEST (-86.9F)

/* For x from EXP_LOWEST to 89. */
MILRT_INLINE exp_factors factor_exp(vf x)
{
    /* Adding this rounds to a whole number n, and leaves the exponent of 2^(n-1) in the low bits.
     */
    const vf rounder = vf_set(0x1.8p23F + 126.0F);
    const vf shifted = vf_fma(x, vf_set(1.44269504F), rounder);
    const vf n = vf_sub(shifted, rounder);
    const vf r = vf_fma(n, vf_set(2.12194440e-4F), vf_fma(n, vf_set(-0.693359375F), x));

    vf twice = vf_fma(r, vf_set(0.0165805183F), vf_set(0.0837964639F));
    twice = vf_fma(twice, r, vf_set(0.333352774F));
    twice = vf_fma(twice, r, vf_set(0.999982953F));
    twice = vf_fma(twice, r, vf_set(1.9999994F));
    twice = vf_fma(twice, r, vf_set(2.0F));
    return (exp_factors){twice, vf_from_bits(vi_shift_left(vf_bits(shifted), 23))};
}

/* Within 3e-7 of e^x, relatively. It is exactly 1 at 0, and exactly 0 below EXP_LOWEST.
 * NaN stays NaN. `x` must be at most 89. */
MILRT_INLINE vf vf_exp_bounded(vf x)
{
    const exp_factors e = factor_exp(x);
    return vf_select(vf_less(x, vf_set(EXP_LOWEST)), vf_zero(), vf_mul(e.fraction, e.scale));
}

/* The same for any `x`. */
MILRT_INLINE vf vf_exp(vf x)
{
    return vf_exp_bounded(vf_min(vf_set(89.0F), x));
}

#endif
