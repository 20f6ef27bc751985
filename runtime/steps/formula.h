/* Fused elementwise work. A formula is a small generated function that calls the routines below
 * on strips: arrays of 32-bit lanes that hold one tile of the step's matrix, row after row.
 * Lanes are floats for float types and int32 for the others; a bool is 0 or 1. */
#ifndef MILRT_STEPS_FORMULA_H
#define MILRT_STEPS_FORMULA_H

#include "run.h"

/* The strips of one worker and the tile that they hold; see kernels/strips.h. */
typedef struct milrt_strips milrt_strips;

/* Leaves its result in strip 0. If it finishes a kernel's work, strip 0 also brings that in. */
typedef struct {
    void (*evaluate)(const milrt_strips *s); /* NULL leaves strip 0 alone */
    const milrt_view *operands;
    uint8_t operand_count;
    uint8_t strips;   /* how many `evaluate` uses; 0 means 1 */
    bool only_bounds; /* it raises strip 0 to one number, lowers it to another, or both */
} milrt_formula;

/* Where a kernel's results go. The operands of `finish` and `output` have the results' extents.
 * `output` may be the very elements of an operand. Storing converts only among float types
 * or among the others. */
typedef struct {
    milrt_formula finish;
    milrt_view output;
} milrt_result;

/* In every routine, `to` may be one of the sources. */
typedef void milrt_unary(const milrt_strips *s, int to, int a);
typedef void milrt_binary(const milrt_strips *s, int to, int a, int b);
typedef void milrt_ternary(const milrt_strips *s, int to, int a, int b, int c);
typedef void milrt_with_number(const milrt_strips *s, int to, int a, float number);

/* clang-format off */

/* `to_int` truncates and saturates, and NaN gives 0. `round_f16` gives the nearest fp16 value.
 * `hash_int` scrambles an integer into [0, 2^24), for random numbers. */
#define MILRT_UNARY_ROUTINES(X)                                                          \
    X(abs) X(sqrt) X(exp) X(log) X(erf) X(floor) X(ceil) X(rint)                         \
    X(tanh) X(sigmoid) X(silu) X(gelu) X(gelu_tanh) X(softplus)                          \
    X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) X(sinh) X(cosh) X(atanh)                \
    X(round_f16) X(to_int) X(to_float) X(hash_int)

/* Comparisons give bools. Integers wrap, and dividing one by zero gives zero. */
#define MILRT_BINARY_ROUTINES(X)                                                         \
    X(add) X(sub) X(mul) X(div) X(min) X(max) X(pow)                                     \
    X(equal) X(not_equal) X(less) X(less_equal)                                          \
    X(add_int) X(sub_int) X(mul_int) X(div_int) X(floor_div_int) X(min_int) X(max_int)   \
    X(pow_int) X(equal_int) X(not_equal_int) X(less_int) X(less_equal_int)

/* `select` is a ? b : c on lanes of either kind. `multiply_add` is a * b + c. */
#define MILRT_TERNARY_ROUTINES(X) X(select) X(multiply_add)

/* `capped_relu` limits to [0, number]. A NaN in the strip stays one. */
#define MILRT_NUMBER_ROUTINES(X)                                                         \
    X(add_number) X(mul_number) X(min_number) X(max_number) X(leaky_relu) X(capped_relu)

/* clang-format on */

#define MILRT_DECLARE_UNARY(name) milrt_unary milrt_##name;
#define MILRT_DECLARE_BINARY(name) milrt_binary milrt_##name;
#define MILRT_DECLARE_TERNARY(name) milrt_ternary milrt_##name;
#define MILRT_DECLARE_WITH_NUMBER(name) milrt_with_number milrt_##name;
MILRT_UNARY_ROUTINES(MILRT_DECLARE_UNARY)
MILRT_BINARY_ROUTINES(MILRT_DECLARE_BINARY)
MILRT_TERNARY_ROUTINES(MILRT_DECLARE_TERNARY)
MILRT_NUMBER_ROUTINES(MILRT_DECLARE_WITH_NUMBER)

void milrt_load(const milrt_strips *s, int to, int operand);
void milrt_fill(const milrt_strips *s, int to, float number);
void milrt_fill_int(const milrt_strips *s, int to, int32_t number);

#endif
