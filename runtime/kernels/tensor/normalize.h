/* Normalization and softmax. */
#ifndef MILRT_KERNELS_TENSOR_NORMALIZE_H
#define MILRT_KERNELS_TENSOR_NORMALIZE_H

#include "lines.h"

#include <float.h>

/* What a pass over a line gathers. Always a constant, so that each use has a loop of its own. */
typedef enum {
    GATHER_SUM,
    GATHER_SQUARES, /* of the distances from a centre */
    GATHER_LARGEST
} line_statistic;

MILRT_INLINE vf gather_one(line_statistic statistic, vf so_far, vf x, vf centre)
{
    if (statistic == GATHER_SQUARES) {
        return vf_fma(vf_sub(x, centre), vf_sub(x, centre), so_far);
    }
    return statistic == GATHER_SUM ? vf_add(so_far, x) : vf_max(x, so_far);
}

/* Four chains hide the latency of addition, and are each a quarter as long. */
MILRT_INLINE vf gather_line(line_statistic statistic, const row_line *line, vf start, vf centre)
{
    vf chains[4] = {start, start, start, start};
    int32_t i = 0;
    for (; i + 4 <= line->vectors; i += 4) {
        MILRT_UNROLL
        for (int c = 0; c < 4; c++) {
            chains[c] = gather_one(statistic, chains[c], vf_load(line_vector(line, i + c)), centre);
        }
    }
    for (; i < line->vectors; i++) {
        chains[0] = gather_one(statistic, chains[0], vf_load(line_vector(line, i)), centre);
    }
    if (MILRT_LANES > 1 && line->rest > 0) {
        const vf more = gather_one(statistic, chains[1], vf_load(line_vector(line, i)), centre);
        chains[1] = vf_select(vm_first(line->rest), more, chains[1]);
    }
    if (statistic == GATHER_LARGEST) {
        return row_maxima(line, vf_max(vf_max(chains[0], chains[1]), vf_max(chains[2], chains[3])));
    }
    return row_sums(line, vf_add(vf_add(chains[0], chains[1]), vf_add(chains[2], chains[3])));
}

/* x = (x - centre) * scale */
static void shift_and_scale(const row_line *shared, vf centre, vf scale)
{
    const row_line line = *shared;
    for (int32_t i = 0; i < line.vectors; i++) {
        float *x = line_vector(&line, i);
        store_some(false, x, vf_mul(vf_sub(vf_load(x), centre), scale), line.lanes);
    }
    if (MILRT_LANES > 1 && line.rest > 0) {
        float *x = line_vector(&line, line.vectors);
        vf_store_part(x, vf_mul(vf_sub(vf_load(x), centre), scale), line.rest);
    }
}

/* The summary is the mean, and the sum of squared distances from it. Each line is measured from its
 * own mean and then merged (Chan, Golub and LeVeque), which loses nothing to a large offset. */
static void measure_spread(const void *shared, const row_line *line, row_summary *summary,
                           int32_t seen)
{
    const milrt_normalize_step *step = shared;
    vf mean = vf_zero();
    if (step->centered) {
        mean = vf_div(gather_line(GATHER_SUM, line, vf_zero(), vf_zero()),
                      vf_set((float)line->length));
    }
    vf squares = gather_line(GATHER_SQUARES, line, vf_zero(), mean);
    if (seen > 0) {
        const float share = (float)line->length / (float)(seen + line->length);
        const vf gap = vf_sub(mean, summary->centre);
        mean = vf_fma(gap, vf_set(share), summary->centre);
        squares = vf_fma(vf_mul(gap, gap), vf_set(share * (float)seen), squares);
        squares = vf_add(squares, summary->total);
    }
    summary->centre = mean;
    summary->total = squares;
}

static void rescale_to_unit_spread(const void *shared, const row_line *line,
                                   const row_summary *summary, bool reloaded)
{
    (void)reloaded;
    const milrt_normalize_step *step = shared;
    const vf variance =
        vf_fma(summary->total, vf_set(1.0F / (float)step->columns), vf_set(step->epsilon));
    shift_and_scale(line, summary->centre, vf_div(vf_set(1.0F), vf_sqrt(variance)));
}

void MILRT_ENTRY(normalize)(milrt_run *run, const milrt_normalize_step *step)
{
    if (is_observed(run)) {
        const uint64_t read = view_bytes(&step->input, step->rows, step->columns);
        report_work(run, step->rows, step->columns, step->centered ? 6 : 3,
                    read + result_bytes(&step->result, step->rows, step->columns));
    }
    row_job rows = {.job = {.run = run, .step = step},
                    .input = &step->input,
                    .result = &step->result,
                    .measure = measure_spread,
                    .rescale = rescale_to_unit_spread};
    rescale_rows(&rows, step->rows, step->columns, 7);
}

/* x = exp(x - largest) * scale. Returns the sums. */
MILRT_INLINE vf exponentiate(const row_line *shared, vf largest, vf scale)
{
    const row_line line = *shared;
    vf sum = vf_zero();
    for (int32_t i = 0; i < line.vectors; i++) {
        float *x = line_vector(&line, i);
        const vf power = vf_exp_bounded(vf_sub(vf_load(x), largest));
        store_some(false, x, vf_mul(power, scale), line.lanes);
        sum = vf_add(sum, power);
    }
    if (MILRT_LANES > 1 && line.rest > 0) {
        float *x = line_vector(&line, line.vectors);
        const vf power = vf_exp_bounded(vf_sub(vf_load(x), largest));
        vf_store_part(x, vf_mul(power, scale), line.rest);
        sum = vf_add(sum, vf_select(vm_first(line.rest), power, vf_zero()));
    }
    return row_sums(&line, sum);
}

/* The summary is the largest element, and the sum of the exponentials relative to it. The largest
 * is kept finite, or a stretch of masked elements would give NaN. */
static void measure_exponentials(const void *step, const row_line *line, row_summary *summary,
                                 int32_t seen)
{
    (void)step;
    const vf so_far = seen > 0 ? summary->centre : vf_set(-FLT_MAX);
    const vf largest = gather_line(GATHER_LARGEST, line, so_far, vf_zero());
    vf total = exponentiate(line, largest, vf_set(1.0F));
    if (seen > 0) {
        total = vf_fma(summary->total, vf_exp_bounded(vf_sub(so_far, largest)), total);
    }
    summary->centre = largest;
    summary->total = total;
}

static void rescale_to_unit_sum(const void *step, const row_line *line, const row_summary *summary,
                                bool reloaded)
{
    (void)step;
    const vf scale = vf_div(vf_set(1.0F), summary->total);
    if (reloaded) {
        (void)exponentiate(line, summary->centre, scale);
    } else {
        shift_and_scale(line, vf_zero(), scale);
    }
}

void MILRT_ENTRY(softmax)(milrt_run *run, const milrt_softmax_step *step)
{
    if (is_observed(run)) {
        const uint64_t read = view_bytes(&step->input, step->rows, step->columns);
        report_work(run, step->rows, step->columns, 5,
                    read + result_bytes(&step->result, step->rows, step->columns));
    }
    row_job rows = {.job = {.run = run, .step = step},
                    .input = &step->input,
                    .result = &step->result,
                    .measure = measure_exponentials,
                    .rescale = rescale_to_unit_sum};
    rescale_rows(&rows, step->rows, step->columns, 14);
}

#endif
