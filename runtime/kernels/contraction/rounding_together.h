/* Rounding MILRT_LANES lines to words at once. What is summed over each line ends up in one lane of
 * a vector, which for short lines is most of the work. Unusual lines are left to round_line. */
#ifndef MILRT_KERNELS_CONTRACTION_ROUNDING_TOGETHER_H
#define MILRT_KERNELS_CONTRACTION_ROUNDING_TOGETHER_H

#include "rounding.h"

#if MILRT_HAS_DOTS

enum {
    /* The squares of so many elements, spread over the lanes, bound the largest closely enough. */
    MEASURED_PIECE = 16 * MILRT_LANES,
    ROUNDED_AT_ONCE = 4 /* lines, so that their gains and sums stay in registers */
};

/* Lines of fp16 numbers or floats, each a whole number of vectors of words long. */
typedef struct {
    const char *first;
    ptrdiff_t step; /* in bytes */
    bool half;
} line_source;

/* Lane i of the result sums the lanes of vectors[i]. */
MILRT_INLINE vi sum_integers_across(const vi vectors[MILRT_LANES])
{
    vf square[MILRT_LANES];
    MILRT_UNROLL
    for (int i = 0; i < MILRT_LANES; i++) {
        square[i] = vf_from_bits(vectors[i]);
    }
    vf_transpose(square);
    vi sum = vf_bits(square[0]);
    MILRT_UNROLL
    for (int i = 1; i < MILRT_LANES; i++) {
        sum += vf_bits(square[i]);
    }
    return sum;
}

MILRT_INLINE vf source_vector(line_source source, int line, ptrdiff_t k)
{
    const char *from = source.first + line * source.step + k * (source.half ? 2 : 4);
    return load_some(source.half, from, MILRT_LANES);
}

/* The step between the words of each line, as measure_block finds it, but with a bound for the
 * largest element: the root of the largest partial sum of squares. */
MILRT_INLINE vf measure_lines(line_source source, int32_t count)
{
    vf total = vf_zero();
    vf peak = vf_zero();
    for (int32_t k = 0; k < count;) {
        vf squares[MILRT_LANES];
        MILRT_UNROLL
        for (int i = 0; i < MILRT_LANES; i++) {
            squares[i] = vf_zero();
        }
        const int32_t end = smaller_of(k + MEASURED_PIECE, count);
        for (; k < end; k += MILRT_LANES) {
            MILRT_UNROLL
            for (int i = 0; i < MILRT_LANES; i++) {
                const vf a = source_vector(source, i, k);
                squares[i] = vf_fma(a, a, squares[i]);
            }
        }
        vf_transpose(squares);
        MILRT_UNROLL
        for (int i = 0; i < MILRT_LANES; i += 2) {
            total = vf_add(total, vf_add(squares[i], squares[i + 1]));
            peak = vf_max(peak, vf_max(squares[i], squares[i + 1]));
        }
    }
    const vm in_range = vm_and(vf_less(total, vf_set(LARGEST_ROUNDED * LARGEST_ROUNDED)),
                               vf_less(vf_set(SMALLEST_ROUNDED * SMALLEST_ROUNDED), peak));
    const vf for_norm = vf_mul(total, vf_set(1.0F / MILRT_WORD_NORM / MILRT_WORD_NORM));
    const vf for_limit = vf_mul(peak, vf_set(1.0F / MILRT_WORD_LIMIT / MILRT_WORD_LIMIT));
    return vf_select(in_range, vf_sqrt(vf_max(for_norm, for_limit)), vf_zero());
}

/* Rounds ROUNDED_AT_ONCE lines. If `guarded`, each one's lanes of `magnitudes` sum
 * to its clipped magnitudes. */
MILRT_INLINE void round_some_lines(bool guarded, line_source source, line_panel panel,
                                   int32_t count, const float *gains, vi *magnitudes)
{
    vf gain[ROUNDED_AT_ONCE];
    vi sums[ROUNDED_AT_ONCE];
    MILRT_UNROLL
    for (int i = 0; i < ROUNDED_AT_ONCE; i++) {
        gain[i] = vf_set(gains[i]);
        sums[i] = vi_set(0);
    }
    ptrdiff_t k = 0;
    do {
        MILRT_UNROLL
        for (int i = 0; i < ROUNDED_AT_ONCE; i++) {
            const vi words = vw_round(vf_mul(source_vector(source, i, k), gain[i]),
                                      vf_mul(source_vector(source, i, k + MILRT_LANES), gain[i]));
            vi_store(panel.integers + i * panel.pitch + k, words);
            sums[i] = guarded ? plus_clipped(sums[i], words) : sums[i];
        }
        k += VECTOR_WORDS;
    } while (k < count);
    MILRT_UNROLL
    for (int i = 0; i < ROUNDED_AT_ONCE; i++) {
        if (k % (2 * VECTOR_WORDS) != 0) {
            vi_store(panel.integers + i * panel.pitch + k, vi_set(0));
        }
        if (guarded) {
            magnitudes[i] = vw_dot(vi_set(0), sums[i], vw_set(1));
        }
    }
}

/* Starts the summaries of lines of words. */
MILRT_INLINE void cross_lines(line_panel panel, int32_t count)
{
    const ptrdiff_t half = tile_depth(MILRT_WORDS, count) / 2;
    vi sums[MILRT_LANES];
    MILRT_UNROLL
    for (int i = 0; i < MILRT_LANES; i++) {
        sums[i] = vi_set(0);
    }
    for (ptrdiff_t k = 0; k < half; k += VECTOR_WORDS) {
        MILRT_UNROLL
        for (int i = 0; i < MILRT_LANES; i++) {
            sums[i] = plus_crossed(sums[i], panel.integers + i * panel.pitch + k, half);
        }
    }
    int32_t crosses[MILRT_LANES];
    vi_store(crosses, -sum_integers_across(sums));
    MILRT_UNROLL
    for (int i = 0; i < MILRT_LANES; i++) {
        panel.summaries[i].cross = crosses[i];
        panel.summaries[i].outliers = 0;
    }
}

MILRT_NOINLINE bool round_unusual_lines(bool weights, line_source source, const line_panel *panel,
                                        int32_t count, vi is_usual)
{
    const int32_t depth = padded_depth(MILRT_WORDS, count);
    for (int i = 0; i < MILRT_LANES; i++) {
        if (is_usual[i]) {
            continue;
        }
        float *floats = panel->floats + i * panel->pitch;
        for (ptrdiff_t k = 0; k < depth; k += MILRT_LANES) {
            vf_store(floats + k, k < count ? source_vector(source, i, k) : vf_zero());
        }
        const float step = panel->summaries[i].scale;
        if (step > 0.0F && is_mostly_fine(floats, depth, step)) {
            continue;
        }
        if (!round_line(weights, MILRT_WORDS, floats, count, depth,
                        panel->integers + i * panel->pitch, &panel->summaries[i])) {
            return false;
        }
    }
    return true;
}

/* Returns the lines that are done. */
MILRT_INLINE vm round_usual_lines(bool guarded, line_source source, line_panel panel, int32_t count)
{
    const vf step = measure_lines(source, count);
    const vm measured = vf_less(vf_zero(), step);
    float steps[MILRT_LANES];
    float gains[MILRT_LANES];
    vf_store(steps, step);
    vf_store(gains, vf_div(vf_set(1.0F), vf_select(measured, step, vf_set(1.0F))));
    vi magnitudes[MILRT_LANES];
    for (int i = 0; i < MILRT_LANES; i += ROUNDED_AT_ONCE) {
        const line_source some = {source.first + i * source.step, source.step, source.half};
        round_some_lines(guarded, some, panel_from(&panel, i), count, gains + i, magnitudes + i);
    }
    MILRT_UNROLL
    for (int i = 0; i < MILRT_LANES; i++) {
        panel.summaries[i].scale = steps[i];
    }
    if (!guarded) {
        return measured;
    }
    const vi too_little = vi_set(enough_magnitude(count) - 1);
    return vm_and(measured, vi_less(too_little, sum_integers_across(magnitudes)));
}

/* As round_line does for each line. */
MILRT_NOINLINE bool round_together(bool weights, const line_source *source, const line_panel *panel,
                                   int32_t count)
{
    const line_source halves = {source->first, source->step, true};
    const line_source floats = {source->first, source->step, false};
    vm done;
    if (!source->half) {
        done = round_usual_lines(true, floats, *panel, count);
    } else if (weights) {
        done = round_usual_lines(false, halves, *panel, count);
    } else {
        done = round_usual_lines(true, halves, *panel, count);
    }
    cross_lines(*panel, count);
    return vm_all(done) || round_unusual_lines(weights, *source, panel, count,
                                               vi_select(done, vi_set(1), vi_set(0)));
}

#endif
#endif
