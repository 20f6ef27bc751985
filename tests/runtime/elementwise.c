/* Copies, maps, gathers and scatters, against plain loops. */
#include "shapes.h"

static void check_copy(Rig *rig, const Trial *t, milrt_view input, milrt_type to)
{
    const milrt_copy_step step = {t->rows, t->columns, input,
                                  rig_matrix(rig, to, t->rows, t->columns, t->output)};
    const milrt_view want = rig_matrix(rig, to, 1, 1, RIG_DENSE);
    rig_scratch(rig, 1 + MILRT_COPY_STRIPS, 0);
    milrt_copy(&rig->run, &step);
    for (int32_t r = 0; r < t->rows; r++) {
        for (int32_t c = 0; c < t->columns; c++) {
            const double value = rig_get(rig, &input, r, c);
            rig_set(rig, &want, 0, 0, to == MILRT_BOOL ? fabs(value) : value);
            CHECK_NEAR(rig_get(rig, &step.output, r, c), rig_get(rig, &want, 0, 0), 0);
        }
    }
}

static void copy_floats(Rig *rig, const Trial *t)
{
    const milrt_view input = rig_random(rig, t->type, t->rows, t->columns, t->input, 9);
    check_copy(rig, t, input, MILRT_F16);
    check_copy(rig, t, input, MILRT_F32);
}

TEST(copy_converts_floats_in_any_layout)
{
    for_each_trial(copy_floats);
}

static void copy_integers(Rig *rig, const Trial *t)
{
    const milrt_type from = (milrt_type)(MILRT_I32 + t->variant % 7);
    const milrt_type to = t->variant & 8 ? from : (milrt_type)(MILRT_I32 + t->variant / 16 % 7);
    check_copy(rig, t, rig_random(rig, from, t->rows, t->columns, t->input, 1e5F), to);

    milrt_view counter = {.type = MILRT_INDEX, .offset = 5};
    rig_lay_out(&counter, t->rows, t->columns, t->input);
    check_copy(rig, t, counter, to);
}

TEST(copy_converts_integers_and_counts)
{
    for_each_trial(copy_integers);
}

TEST(copy_keeps_every_fp16_number)
{
    for (Rig rig = {0}; rig_next(&rig);) {
        const milrt_view halves = rig_matrix(&rig, MILRT_F16, 1, 1 << 13, RIG_DENSE);
        const milrt_view floats = rig_matrix(&rig, MILRT_F32, 1, 1 << 13, RIG_DENSE);
        const milrt_view back = rig_matrix(&rig, MILRT_F16, 1, 1 << 13, RIG_STRIDED);
        milrt_f16 *elements = view_base(&rig.run, &halves);
        for (int32_t i = 0; i < 1 << 13; i++) {
            elements[i].bits = (uint16_t)(i * 8 + i % 8);
        }
        rig_scratch(&rig, 1, 0);
        milrt_copy(&rig.run, &(milrt_copy_step){1, 1 << 13, halves, floats});
        milrt_copy(&rig.run, &(milrt_copy_step){1, 1 << 13, floats, back});
        for (int32_t i = 0; i < 1 << 13; i++) {
            CHECK_NEAR(rig_get(&rig, &floats, 0, i), milrt_f16_to_float(elements[i]), 0);
            CHECK_NEAR(rig_get(&rig, &back, 0, i), milrt_f16_to_float(elements[i]), 0);
        }
    }
}

static void subtract_operands(const milrt_strips *s)
{
    milrt_load(s, 0, 0);
    milrt_load(s, 1, 1);
    milrt_sub(s, 0, 0, 1);
}

static void map_twice(Rig *rig, const Trial *t)
{
    milrt_view operands[2];
    operands[0] = rig_random(rig, t->type, t->rows, t->columns, t->input, 1);
    operands[1] = rig_random(rig, MILRT_F16, t->rows, t->columns, t->operand, 1);
    const milrt_view input = operands[0];
    const milrt_view output = rig_matrix(rig, MILRT_F32, t->rows, t->columns, t->output);
    const milrt_map_step step = {
        t->rows, t->columns, {{subtract_operands, operands, 2, 2, false}, output}};
    rig_scratch(rig, 2 + MILRT_MAP_STRIPS, 0);
    milrt_map(&rig->run, &step);
    operands[0] = output;
    milrt_map(&rig->run, &step);
    for (int32_t r = 0; r < t->rows; r++) {
        for (int32_t c = 0; c < t->columns; c++) {
            const double want = rig_get(rig, &input, r, c) - 2 * rig_get(rig, &operands[1], r, c);
            CHECK_NEAR(rig_get(rig, &output, r, c), want, 3e-7);
        }
    }
}

TEST(map_works_in_any_layout_and_in_place)
{
    for_each_trial(map_twice);
}

enum {
    TABLE_ROWS = 6
};

static milrt_view random_indices(Rig *rig, int32_t rows, int32_t columns, RigLayout layout)
{
    const milrt_view indices = rig_matrix(rig, MILRT_I32, rows, columns, layout);
    for (int32_t i = 0; i < rows * columns; i++) {
        rig_set(rig, &indices, i / columns, i % columns, rig_below(rig, TABLE_ROWS));
    }
    return indices;
}

static void gather_rows(Rig *rig, const Trial *t)
{
    milrt_gather_step step = {.rows = t->rows, .columns = t->columns, .table_rows = TABLE_ROWS};
    step.table = rig_random(rig, t->type, TABLE_ROWS, t->columns, t->input, 1);
    step.indices = random_indices(rig, t->rows, 1, t->operand);
    step.result.output = rig_matrix(rig, t->type, t->rows, t->columns, t->output);
    rig_scratch(rig, 1 + MILRT_GATHER_STRIPS, 0);
    milrt_gather(&rig->run, &step);
    CHECK_INTEGER(rig->run.status, MILRT_OK);
    for (int32_t r = 0; r < t->rows; r++) {
        const int32_t index = (int32_t)rig_get(rig, &step.indices, r, 0);
        for (int32_t c = 0; c < t->columns; c++) {
            CHECK_NEAR(rig_get(rig, &step.result.output, r, c), rig_get(rig, &step.table, index, c),
                       0);
        }
    }
}

TEST(gather_copies_rows)
{
    for_each_trial(gather_rows);
}

static double blended(const Rig *rig, const milrt_gather_step *step, int32_t row, int32_t column)
{
    double sum = 0;
    for (int32_t tap = 0; tap < step->taps; tap++) {
        const double weight = rig_get(rig, &step->weights, row, tap);
        const int32_t index = (int32_t)rig_get(rig, &step->indices, row, tap);
        sum += weight == 0 ? 0 : weight * rig_get(rig, &step->table, index, column);
    }
    return sum;
}

static void blend_rows(Rig *rig, const Trial *t)
{
    milrt_gather_step step = {.rows = t->rows,
                              .columns = t->columns,
                              .table_rows = TABLE_ROWS,
                              .taps = 1 + t->variant % 4};
    step.table = rig_random(rig, t->type, TABLE_ROWS, t->columns, t->input, 1);
    step.indices = random_indices(rig, t->rows, step.taps, t->operand);
    step.weights = rig_random(rig, t->type, t->rows, step.taps, t->output, 1);
    /* An infinity that has no weight must leave no trace. */
    if (t->columns > 0) {
        rig_set(rig, &step.table, 0, 0, INFINITY);
    }
    for (int32_t i = 0; i < t->rows * step.taps; i++) {
        if (rig_get(rig, &step.indices, i / step.taps, i % step.taps) == 0) {
            rig_set(rig, &step.weights, i / step.taps, i % step.taps, 0);
        }
    }
    milrt_view operand;
    step.result = result_plus(rig, t, t->rows, t->columns, &operand);
    rig_scratch(rig, 2 + MILRT_GATHER_STRIPS, 0);
    milrt_gather(&rig->run, &step);
    for (int32_t r = 0; r < t->rows; r++) {
        for (int32_t c = 0; c < t->columns; c++) {
            CHECK_NEAR(result_at(rig, &step.result, r, c), blended(rig, &step, r, c), 1e-6);
        }
    }
}

TEST(gather_blends_rows_by_weight)
{
    for_each_trial(blend_rows);
}

static void scatter_rows(Rig *rig, const Trial *t)
{
    milrt_scatter_step step = {.rows = t->rows,
                               .columns = t->columns,
                               .table_rows = TABLE_ROWS,
                               .combine = t->variant % 2 ? milrt_sub : NULL};
    step.indices = random_indices(rig, t->rows, 1, t->operand);
    step.updates = rig_random(rig, t->type, t->rows, t->columns, t->input, 1);
    const uint32_t seed = rig->seed;
    step.table = rig_random(rig, t->type, TABLE_ROWS, t->columns, t->output, 1);
    rig->seed = seed;
    const milrt_view want = rig_random(rig, t->type, TABLE_ROWS, t->columns, RIG_DENSE, 1);
    rig_scratch(rig, 1 + MILRT_SCATTER_STRIPS, 0);
    milrt_scatter(&rig->run, &step);
    for (int32_t c = 0; c < t->columns; c++) {
        for (int32_t r = 0; r < t->rows; r++) {
            const int32_t index = (int32_t)rig_get(rig, &step.indices, r, 0);
            const double update = rig_get(rig, &step.updates, r, c);
            rig_set(rig, &want, index, c,
                    step.combine ? rig_get(rig, &want, index, c) - update : update);
        }
        for (int32_t r = 0; r < TABLE_ROWS; r++) {
            CHECK_NEAR(rig_get(rig, &step.table, r, c), rig_get(rig, &want, r, c), 0);
        }
    }
}

TEST(scatter_updates_rows_in_order)
{
    for_each_trial(scatter_rows);
}

TEST(a_bad_index_stops_gather_and_scatter_before_they_write)
{
    static const int32_t bad[] = {-1, TABLE_ROWS, INT32_MIN, INT32_MAX};
    for (Rig rig = {0}; rig_next(&rig);) {
        for (int i = 0; i < 4; i++) {
            const milrt_view indices = random_indices(&rig, 1100, 1, RIG_DENSE);
            rig_set(&rig, &indices, 1099 - i, 0, bad[i]);
            const milrt_view source = rig_random(&rig, MILRT_F32, 1100, 2, RIG_DENSE, 1);
            const milrt_view target = rig_matrix(&rig, MILRT_F32, 1100, 2, RIG_DENSE);
            memset(rig.writable[target.memory], false, rig.bytes[target.memory]);
            rig_scratch(&rig, 1 + MILRT_GATHER_STRIPS, 0);

            const milrt_gather_step gather = {
                1100, 2, TABLE_ROWS, .table = source, .indices = indices, .result.output = target};
            milrt_gather(&rig.run, &gather);
            CHECK_INTEGER(rig.run.status, MILRT_BAD_INDEX);

            rig.run.status = MILRT_OK;
            milrt_scatter(&rig.run, &(milrt_scatter_step){1100, 2, TABLE_ROWS, NULL, indices,
                                                          source, target});
            CHECK_INTEGER(rig.run.status, MILRT_BAD_INDEX);
            rig_clear(&rig);
        }
    }
}
