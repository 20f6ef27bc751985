/* The transforms of F(4x4, 3x3), for one vector of channels. They interpolate at 0, ±5/8, ±3/2 and
 * infinity: pairs share their work as the usual ±1 and ±2 do, and these lose fewer bits. */
#ifndef MILRT_KERNELS_WINOGRAD_TRANSFORMS_H
#define MILRT_KERNELS_WINOGRAD_TRANSFORMS_H

#include "job.h"

#define INNER_POINT 0.625F
#define OUTER_POINT 1.5F
#define INNER_SQUARE (INNER_POINT * INNER_POINT)
#define OUTER_SQUARE (OUTER_POINT * OUTER_POINT)

MILRT_INLINE vf plus_times(vf a, float factor, vf b)
{
    return vf_fma(vf_set(factor), b, a);
}

MILRT_INLINE vf times(float factor, vf a)
{
    return vf_mul(vf_set(factor), a);
}

/* Each point's coefficients are those of the polynomial whose roots are the other points. */
MILRT_INLINE void inputs_to_points(const vf in[MILRT_WINOGRAD_INPUTS],
                                   vf points[MILRT_WINOGRAD_INPUTS])
{
    const vf inner_even = plus_times(in[4], -OUTER_SQUARE, in[2]);
    const vf inner_odd = plus_times(in[3], -OUTER_SQUARE, in[1]);
    const vf outer_even = plus_times(in[4], -INNER_SQUARE, in[2]);
    const vf outer_odd = plus_times(in[3], -INNER_SQUARE, in[1]);
    points[0] = plus_times(inner_even, -INNER_SQUARE, plus_times(in[2], -OUTER_SQUARE, in[0]));
    points[1] = plus_times(inner_even, INNER_POINT, inner_odd);
    points[2] = plus_times(inner_even, -INNER_POINT, inner_odd);
    points[3] = plus_times(outer_even, OUTER_POINT, outer_odd);
    points[4] = plus_times(outer_even, -OUTER_POINT, outer_odd);
    points[5] = plus_times(plus_times(in[5], -OUTER_SQUARE, in[3]), -INNER_SQUARE, inner_odd);
}

/* The taps as a polynomial at ±`point`, divided by the value there of the polynomial above. */
MILRT_INLINE void taps_to_pair(const vf taps[MILRT_WINOGRAD_TAPS], float point, float other_square,
                               vf pair[2])
{
    const float square = point * point;
    const float scale = 1.0F / (2.0F * square * (square - other_square));
    const vf even = times(scale, plus_times(taps[0], square, taps[2]));
    pair[0] = plus_times(even, scale * point, taps[1]);
    pair[1] = plus_times(even, -scale * point, taps[1]);
}

MILRT_INLINE void taps_to_points(const vf taps[MILRT_WINOGRAD_TAPS],
                                 vf points[MILRT_WINOGRAD_INPUTS])
{
    points[0] = times(1.0F / (INNER_SQUARE * OUTER_SQUARE), taps[0]);
    taps_to_pair(taps, INNER_POINT, OUTER_SQUARE, points + 1);
    taps_to_pair(taps, OUTER_POINT, INNER_SQUARE, points + 3);
    points[5] = taps[2];
}

/* Output i weighs each point by its i-th power. */
MILRT_INLINE void points_to_outputs(const vf points[MILRT_WINOGRAD_INPUTS],
                                    vf out[MILRT_WINOGRAD_OUTPUTS])
{
    const vf inner_even = vf_add(points[1], points[2]);
    const vf inner_odd = vf_sub(points[1], points[2]);
    const vf outer_even = vf_add(points[3], points[4]);
    const vf outer_odd = vf_sub(points[3], points[4]);
    out[0] = vf_add(vf_add(points[0], inner_even), outer_even);
    out[1] = plus_times(times(INNER_POINT, inner_odd), OUTER_POINT, outer_odd);
    out[2] = plus_times(times(INNER_SQUARE, inner_even), OUTER_SQUARE, outer_even);
    out[3] = plus_times(plus_times(points[5], INNER_SQUARE * INNER_POINT, inner_odd),
                        OUTER_SQUARE * OUTER_POINT, outer_odd);
}

MILRT_INLINE void load_spaced(const float *from, ptrdiff_t step, vf *to, int count)
{
    MILRT_UNROLL
    for (int i = 0; i < count; i++) {
        to[i] = vf_load(from + i * step);
    }
}

MILRT_INLINE void store_spaced(float *to, ptrdiff_t step, const vf *from, int count)
{
    MILRT_UNROLL
    for (int i = 0; i < count; i++) {
        vf_store(to + i * step, from[i]);
    }
}

/* In the functions below, a tile's points lie `plane` apart, row after row. The first half of each
 * transform goes down the columns, and leaves its results in `between`. */

/* Reads `count` channels, `offset` bytes into each of the tile's pixels. */
MILRT_INLINE void transform_input(bool half, const char *const *pixels, ptrdiff_t offset,
                                  int32_t count, float *to, ptrdiff_t plane)
{
    vf between[MILRT_WINOGRAD_INPUTS][MILRT_WINOGRAD_INPUTS];
    vf in[MILRT_WINOGRAD_INPUTS];
    vf points[MILRT_WINOGRAD_INPUTS];
    for (int x = 0; x < MILRT_WINOGRAD_INPUTS; x++) {
        MILRT_UNROLL
        for (int y = 0; y < MILRT_WINOGRAD_INPUTS; y++) {
            in[y] = load_some(half, pixels[y * MILRT_WINOGRAD_INPUTS + x] + offset, count);
        }
        inputs_to_points(in, points);
        MILRT_UNROLL
        for (int y = 0; y < MILRT_WINOGRAD_INPUTS; y++) {
            between[y][x] = points[y];
        }
    }
    for (int y = 0; y < MILRT_WINOGRAD_INPUTS; y++, to += MILRT_WINOGRAD_INPUTS * plane) {
        inputs_to_points(between[y], points);
        store_spaced(to, plane, points, MILRT_WINOGRAD_INPUTS);
    }
}

/* The nine taps lie `step` apart. */
MILRT_INLINE void transform_taps(const float *from, ptrdiff_t step, float *to, ptrdiff_t plane)
{
    vf between[MILRT_WINOGRAD_TAPS][MILRT_WINOGRAD_INPUTS];
    vf taps[MILRT_WINOGRAD_TAPS];
    vf points[MILRT_WINOGRAD_INPUTS];
    MILRT_UNROLL
    for (int x = 0; x < MILRT_WINOGRAD_TAPS; x++) {
        load_spaced(from + x * step, MILRT_WINOGRAD_TAPS * step, taps, MILRT_WINOGRAD_TAPS);
        taps_to_points(taps, between[x]);
    }
    for (int y = 0; y < MILRT_WINOGRAD_INPUTS; y++, to += MILRT_WINOGRAD_INPUTS * plane) {
        const vf row[MILRT_WINOGRAD_TAPS] = {between[0][y], between[1][y], between[2][y]};
        taps_to_points(row, points);
        store_spaced(to, plane, points, MILRT_WINOGRAD_INPUTS);
    }
}

/* Pixels go `pitch` apart into the rows of a stage. Returns a sum to which every point adds, and
 * which is therefore finite only if they all are. */
MILRT_INLINE vf transform_sums(const float *from, ptrdiff_t plane, vf bias, float *to,
                               ptrdiff_t pitch)
{
    vf between[MILRT_WINOGRAD_OUTPUTS][MILRT_WINOGRAD_INPUTS];
    vf points[MILRT_WINOGRAD_INPUTS];
    vf out[MILRT_WINOGRAD_OUTPUTS];
    for (int x = 0; x < MILRT_WINOGRAD_INPUTS; x++, from += plane) {
        load_spaced(from, MILRT_WINOGRAD_INPUTS * plane, points, MILRT_WINOGRAD_INPUTS);
        points_to_outputs(points, out);
        MILRT_UNROLL
        for (int y = 0; y < MILRT_WINOGRAD_OUTPUTS; y++) {
            between[y][x] = out[y];
        }
    }
    vf witness = vf_zero();
    for (int y = 0; y < MILRT_WINOGRAD_OUTPUTS; y++, to += MILRT_WINOGRAD_STAGE) {
        points_to_outputs(between[y], out);
        witness = vf_add(witness, vf_add(out[0], out[3]));
        MILRT_UNROLL
        for (int x = 0; x < MILRT_WINOGRAD_OUTPUTS; x++) {
            vf_store(to + x * pitch, vf_add(out[x], bias));
        }
    }
    return witness;
}

#endif
