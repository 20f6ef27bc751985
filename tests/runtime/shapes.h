/* The matrices and the formula that the tests of tensor kernels share. */
#ifndef MILC_TESTS_RUNTIME_SHAPES_H
#define MILC_TESTS_RUNTIME_SHAPES_H

#include "rig.h"

/* One combination of extents, layouts and types. */
typedef struct {
    int32_t rows;
    int32_t columns;
    RigLayout input;
    RigLayout operand;
    RigLayout output;
    milrt_type type;
    int variant; /* random, for a test's own choices */
} Trial;

/* Calls `body` with every shape in every input layout. The last shapes are large enough for
 * threads, and come in the two usual layouts only. */
static inline void for_each_trial(void (*body)(Rig *rig, const Trial *trial))
{
    static const int32_t shapes[][2] = {{0, 5},   {5, 0},    {1, 1},    {1, 37},   {37, 1},
                                        {3, 7},   {70, 3},   {41, 7},   {3, 70},   {32, 32},
                                        {19, 45}, {1, 1100}, {3, 1030}, {90, 300}, {1, 20000}};
    const int count = sizeof shapes / sizeof *shapes;
    for (Rig rig = {0}; rig_next(&rig);) {
        for (int i = 0; i < count; i++) {
            const int layouts = i < count - 2 ? RIG_LAYOUTS : RIG_TRANSPOSED + 1;
            for (int layout = 0; layout < layouts; layout++) {
                Trial trial = {
                    .rows = shapes[i][0], .columns = shapes[i][1], .input = (RigLayout)layout};
                const bool same = layout < RIG_WRITABLE_LAYOUTS && rig_below(&rig, 3) == 0;
                trial.operand = (RigLayout)rig_below(&rig, RIG_LAYOUTS);
                trial.output =
                    same ? trial.input : (RigLayout)rig_below(&rig, RIG_WRITABLE_LAYOUTS);
                trial.type = rig_below(&rig, 2) ? MILRT_F16 : MILRT_F32;
                trial.variant = (int)rig_below(&rig, 1 << 20);
                body(&rig, &trial);
                rig_clear(&rig);
            }
        }
    }
}

static inline void add_operand(const milrt_strips *s)
{
    milrt_load(s, 1, 0);
    milrt_add(s, 0, 0, 1);
}

/* fp32 results, to which the two-strip formula adds `operand`. */
static inline milrt_result result_plus(Rig *rig, const Trial *trial, int32_t rows, int32_t columns,
                                       milrt_view *operand)
{
    *operand = rig_random(rig, trial->type, rows, columns, trial->operand, 0.01F);
    const milrt_result result = {{add_operand, operand, 1, 2, false},
                                 rig_matrix(rig, MILRT_F32, rows, columns, trial->output)};
    return result;
}

static inline void keep_within_bounds(const milrt_strips *s)
{
    milrt_max_number(s, 0, 0, -0.25F);
    milrt_min_number(s, 0, 0, 0.5F);
}

/* fp16 results that a kernel may finish in its registers. */
static inline milrt_result bounded_result(Rig *rig, int32_t rows, int32_t columns)
{
    const milrt_result result = {{keep_within_bounds, NULL, 0, 1, true},
                                 rig_matrix(rig, MILRT_F16, rows, columns, RIG_PADDED)};
    return result;
}

/* Those must be the kernel's plain results, bounded and rounded. */
static inline void check_bounded(const Rig *rig, const milrt_view *bounded, const milrt_view *plain,
                                 int32_t rows, int32_t columns)
{
    for (int32_t i = 0; i < rows * columns; i++) {
        const double sum = rig_get(rig, plain, i / columns, i % columns);
        const double got = rig_get(rig, bounded, i / columns, i % columns);
        const double want = fmin(fmax(sum, -0.25), 0.5);
        CHECK(isnan(sum) ? isnan(got) : fabs(got - want) <= 0x1p-11 * fabs(want) + 1e-6);
    }
}

/* What the kernel gave to `add_operand`. */
static inline double result_at(const Rig *rig, const milrt_result *result, int32_t row,
                               int32_t column)
{
    return rig_get(rig, &result->output, row, column) -
           rig_get(rig, result->finish.operands, row, column);
}

#endif
