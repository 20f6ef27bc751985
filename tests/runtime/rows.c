/* The kernels that work along rows, against plain loops in double precision. */
#include "shapes.h"

static void load_operand(const milrt_strips *s)
{
    milrt_load(s, 0, 0);
}

static void reduce_along(Rig *rig, const Trial *t, bool across_rows, bool largest)
{
    const milrt_view input = rig_random(rig, t->type, t->rows, t->columns, t->input, 1);
    const int32_t results = across_rows ? t->columns : t->rows;
    const int32_t length = across_rows ? t->rows : t->columns;
    milrt_view operand;
    const milrt_reduce_step step = {t->rows,
                                    t->columns,
                                    across_rows,
                                    largest ? milrt_max : milrt_add,
                                    {load_operand, &input, 1, 1, false},
                                    result_plus(rig, t, 1, results, &operand)};
    rig_scratch(rig, 2 + MILRT_REDUCE_STRIPS, 0);
    milrt_reduce(&rig->run, &step);
    for (int32_t i = 0; i < results; i++) {
        double want = 0;
        double magnitude = 1;
        for (int32_t j = 0; j < length; j++) {
            const double x = rig_get(rig, &input, across_rows ? j : i, across_rows ? i : j);
            want = largest && j > 0 ? fmax(want, x) : want + x;
            magnitude += largest ? 0 : fabs(x);
        }
        CHECK_NEAR(result_at(rig, &step.result, 0, i), want, 1e-6 * magnitude);
    }
}

static void reduce_both_ways(Rig *rig, const Trial *t)
{
    reduce_along(rig, t, false, t->variant % 3 == 0);
    reduce_along(rig, t, true, t->variant % 3 == 1);
}

TEST(reduce_folds_either_axis)
{
    for_each_trial(reduce_both_ways);
}

/* Summed one by one in fp32, these would be 1% out. */
TEST(a_long_sum_keeps_its_precision)
{
    for (Rig rig = {0}; rig_next(&rig);) {
        milrt_view input = rig_matrix(&rig, MILRT_F32, 1, 1, RIG_DENSE);
        rig_set(&rig, &input, 0, 0, 0.1);
        input.columns.stride = 0;
        const milrt_view output = rig_matrix(&rig, MILRT_F32, 1, 1, RIG_DENSE);
        const milrt_reduce_step step = {
            1, 1000000, false, milrt_add, {load_operand, &input, 1, 1, false}, {.output = output}};
        rig_scratch(&rig, 1 + MILRT_REDUCE_STRIPS, 0);
        milrt_reduce(&rig.run, &step);
        CHECK_NEAR(rig_get(&rig, &output, 0, 0), 1e5, 1);
    }
}

static void check_normalized(const Rig *rig, const milrt_normalize_step *step, int32_t row,
                             double tolerance)
{
    double mean = 0;
    double variance = step->epsilon;
    for (int32_t c = 0; c < step->columns && step->centered; c++) {
        mean += rig_get(rig, &step->input, row, c) / step->columns;
    }
    for (int32_t c = 0; c < step->columns; c++) {
        const double distance = rig_get(rig, &step->input, row, c) - mean;
        variance += distance * distance / step->columns;
    }
    for (int32_t c = 0; c < step->columns; c++) {
        const double want = (rig_get(rig, &step->input, row, c) - mean) / sqrt(variance);
        CHECK_NEAR(result_at(rig, &step->result, row, c), want, tolerance);
    }
}

static void normalize_rows(Rig *rig, const Trial *t)
{
    milrt_normalize_step step = {
        .rows = t->rows, .columns = t->columns, .centered = t->variant % 3 != 0, .epsilon = 0.1F};
    milrt_view operand;
    step.input = rig_random(rig, t->type, t->rows, t->columns, t->input, 2);
    step.result = result_plus(rig, t, t->rows, t->columns, &operand);
    rig_scratch(rig, 2 + MILRT_NORMALIZE_STRIPS, 0);
    milrt_normalize(&rig->run, &step);
    for (int32_t r = 0; r < t->rows; r++) {
        check_normalized(rig, &step, r, 2e-5);
    }
}

TEST(normalize_works_in_any_layout)
{
    for_each_trial(normalize_rows);
}

/* The mean of the squares, less the square of the mean, would have no digit right. */
TEST(normalize_survives_a_large_offset)
{
    const Trial t = {2, 3000, RIG_DENSE, RIG_DENSE, RIG_DENSE, MILRT_F32, 0};
    for (Rig rig = {0}; rig_next(&rig);) {
        milrt_normalize_step step = {.rows = t.rows, .columns = t.columns, .centered = true};
        milrt_view operand;
        step.input = rig_matrix(&rig, MILRT_F32, t.rows, t.columns, t.input);
        for (int32_t i = 0; i < t.rows * t.columns; i++) {
            rig_set(&rig, &step.input, i % 2, i / 2, 3000 + rig_uniform(&rig));
        }
        step.result = result_plus(&rig, &t, t.rows, t.columns, &operand);
        rig_scratch(&rig, 2 + MILRT_NORMALIZE_STRIPS, 0);
        milrt_normalize(&rig.run, &step);
        check_normalized(&rig, &step, 1, 3e-3);
    }
}

static void check_softmax(const Rig *rig, const milrt_softmax_step *step, int32_t row)
{
    double largest = -INFINITY;
    double sum = 0;
    for (int32_t c = 0; c < step->columns; c++) {
        largest = fmax(largest, rig_get(rig, &step->input, row, c));
    }
    for (int32_t c = 0; c < step->columns; c++) {
        sum += exp(rig_get(rig, &step->input, row, c) - largest);
    }
    for (int32_t c = 0; c < step->columns; c++) {
        const double want = exp(rig_get(rig, &step->input, row, c) - largest) / sum;
        CHECK_NEAR(result_at(rig, &step->result, row, c), want,
                   isnan(want) ? 0 : 2e-5 * want + 1e-9);
    }
}

static void softmax_rows(Rig *rig, const Trial *t)
{
    milrt_softmax_step step = {.rows = t->rows, .columns = t->columns};
    milrt_view operand;
    step.input = rig_random(rig, t->type, t->rows, t->columns, t->input, t->variant % 2 ? 3 : 200);
    for (int32_t c = 0; t->rows > 0 && c < t->columns - 3; c++) {
        rig_set(rig, &step.input, 0, c, -INFINITY);
    }
    step.result = result_plus(rig, t, t->rows, t->columns, &operand);
    rig_scratch(rig, 2 + MILRT_SOFTMAX_STRIPS, 0);
    milrt_softmax(&rig->run, &step);
    for (int32_t r = 0; r < t->rows; r++) {
        check_softmax(rig, &step, r);
    }
}

TEST(softmax_works_in_any_layout_and_with_masked_stretches)
{
    for_each_trial(softmax_rows);
}

static void scan_rows(Rig *rig, const Trial *t)
{
    const bool integers = t->variant % 2;
    milrt_scan_step step = {.rows = t->rows, .columns = t->columns};
    step.input = rig_random(rig, integers ? MILRT_I32 : t->type, t->rows, t->columns, t->input, 99);
    step.output = rig_matrix(rig, integers ? MILRT_I32 : MILRT_F32, t->rows, t->columns, t->output);
    rig_scratch(rig, 1 + MILRT_SCAN_STRIPS, 0);
    milrt_scan(&rig->run, &step);
    for (int32_t r = 0; r < t->rows; r++) {
        double sum = 0;
        for (int32_t c = 0; c < t->columns; c++) {
            sum += rig_get(rig, &step.input, r, c);
            CHECK_NEAR(rig_get(rig, &step.output, r, c), (float)sum, 0);
        }
    }
}

TEST(scan_sums_along_rows)
{
    for_each_trial(scan_rows);
}

static bool ranks_before(const Rig *rig, const milrt_rank_step *step, int32_t row, int32_t a,
                         int32_t b)
{
    const double x = rig_get(rig, &step->input, row, a);
    const double y = rig_get(rig, &step->input, row, b);
    if (x == y || (isnan(x) && isnan(y))) {
        return a < b;
    }
    return (isnan(x) || x > y) != step->ascending;
}

static void check_ranked(const Rig *rig, const milrt_rank_step *step, int32_t row)
{
    int32_t last = -1;
    for (int32_t i = 0; i < step->count; i++) {
        const int32_t position = (int32_t)rig_get(rig, &step->output, row, i);
        CHECK(position >= 0 && position < step->columns);
        CHECK(i == 0 || ranks_before(rig, step, row, last, position));
        last = position;
    }
    int32_t better = 0;
    for (int32_t c = 0; c < step->columns; c++) {
        better += ranks_before(rig, step, row, c, last);
    }
    CHECK_INTEGER(better, step->count - 1);
}

static void rank_rows(Rig *rig, const Trial *t)
{
    static const double specials[] = {NAN, INFINITY, -INFINITY, 0.0, -0.0};
    const bool integers = t->variant % 3 == 0;
    const milrt_view input =
        rig_random(rig, integers ? MILRT_I32 : t->type, t->rows, t->columns, t->input, 9);
    for (int32_t i = 0; !integers && t->columns > 0 && i < t->rows; i++) {
        const int32_t column = (int32_t)rig_below(rig, (uint32_t)t->columns);
        rig_set(rig, &input, i / 2, column, specials[i % 5]);
    }
    const int32_t counts[] = {1, t->variant & 4 ? 5 : 1100};
    for (int i = 0; i < 2; i++) {
        const int32_t count = smaller_of(counts[i], t->columns);
        const milrt_rank_step step = {
            t->rows,        t->columns, count,
            t->variant % 2, input,      rig_matrix(rig, MILRT_I32, t->rows, count, t->output)};
        rig_scratch(rig, 1 + MILRT_RANK_STRIPS, 8 * (size_t)count);
        milrt_rank(&rig->run, &step);
        for (int32_t r = 0; r < t->rows && count > 0; r++) {
            check_ranked(rig, &step, r);
        }
    }
}

TEST(rank_orders_by_value_and_then_by_position)
{
    for_each_trial(rank_rows);
}

TEST(suppress_keeps_the_best_of_overlapping_boxes)
{
    /* Centre, size, score and class. The second image has the same boxes in reverse. */
    static const float boxes[6][6] = {{0, 0, 2, 2, 0.8F, 0}, {0.2F, 0, 2, 2, 0.9F, 0},
                                      {0, 0, 2, 2, 0.7F, 1}, {1.5F, 0, 2, 2, 0.6F, 0},
                                      {9, 9, 1, 1, 0.1F, 0}, {5, 5, 0, 0, 0.25F, 0}};
    static const int32_t kept[2][5] = {{1, 2, 3, 5, -1}, {4, 3, 2, 0, -1}};
    for (Rig rig = {0}; rig_next(&rig);) {
        milrt_suppress_step step = {.images = 2, .candidates = 6};
        step.boxes = rig_matrix(&rig, MILRT_F16, 12, 4, RIG_TRANSPOSED);
        step.scores = rig_matrix(&rig, MILRT_F32, 2, 6, RIG_STRIDED);
        step.classes = rig_matrix(&rig, MILRT_I32, 2, 6, RIG_DENSE);
        step.thresholds = rig_matrix(&rig, MILRT_F32, 1, 2, RIG_DENSE);
        for (int32_t i = 0; i < 12; i++) {
            const float *box = boxes[i < 6 ? i : 11 - i];
            for (int32_t c = 0; c < 4; c++) {
                rig_set(&rig, &step.boxes, i, c, box[c]);
            }
            rig_set(&rig, &step.scores, i / 6, i % 6, box[4]);
            rig_set(&rig, &step.classes, i / 6, i % 6, box[5]);
        }
        rig_set(&rig, &step.thresholds, 0, 0, 0.5);
        rig_set(&rig, &step.thresholds, 0, 1, 0.25);
        rig_scratch(&rig, 1 + MILRT_SUPPRESS_STRIPS, (size_t)8 * 6);
        for (step.count = 2; step.count <= 5; step.count += 3) {
            step.output = rig_matrix(&rig, MILRT_I32, 2, step.count, RIG_PADDED);
            milrt_suppress(&rig.run, &step);
            for (int32_t i = 0; i < 2 * step.count; i++) {
                CHECK_INTEGER(rig_get(&rig, &step.output, i % 2, i / 2), kept[i % 2][i / 2]);
            }
        }
    }
}
