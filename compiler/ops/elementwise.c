/* Elementwise ops of one and two inputs, cast and select. */
#include "ops/op.h"

#include <math.h>

enum {
    LARGEST_FP16 = 65504,
};

/* One input. */

void lower_unary(Op *op)
{
    op_return(op, node_unary((Operator)op->row->variant, op_tensor(op, "x")));
}

static void lower_abs(Op *op)
{
    op_return(op, magnitude_of(op_tensor(op, "x")));
}

static void lower_square(Op *op)
{
    Node *x = op_tensor(op, "x");
    op_return(op, node_binary(OP_MUL, x, x));
}

static void lower_sign(Op *op)
{
    Node *x = op_tensor(op, "x");
    Node *zero = node_number(op->graph, x->dtype, 0);
    Node *positive = node_cast(node_binary(OP_LESS, zero, x), x->dtype);
    Node *negative = node_cast(node_binary(OP_LESS, x, zero), x->dtype);
    op_return(op, node_binary(OP_SUB, positive, negative));
}

static void lower_exp2(Op *op)
{
    Node *x = op_tensor(op, "x");
    op_return(op, node_binary(OP_POW, node_number(op->graph, x->dtype, 2), x));
}

static void lower_logical_not(Op *op)
{
    op_return(op, node_with_number(OP_EQUAL, op_tensor(op, "x"), 0));
}

static Node *plus_epsilon(const Op *op, double fallback_fp16, double fallback_fp32)
{
    Node *x = op_tensor(op, "x");
    const double fallback = x->dtype == DTYPE_FP16 ? fallback_fp16 : fallback_fp32;
    Node *epsilon = op_has(op, "epsilon") ? op_scalar(op, "epsilon")
                                          : node_number(op->graph, x->dtype, fallback);
    return node_retype(node_binary(OP_ADD, x, epsilon), x->dtype);
}

static Node *reciprocal(Node *x)
{
    return node_binary(OP_DIV, node_number(x->graph, x->dtype, 1), x);
}

static void lower_inverse(Op *op)
{
    op_return(op, reciprocal(plus_epsilon(op, 1e-4, 1e-4)));
}

static void lower_log(Op *op)
{
    op_return(op, node_unary(OP_LOG, plus_epsilon(op, 0, 1e-45)));
}

static void lower_rsqrt(Op *op)
{
    op_return(op, reciprocal(node_unary(OP_SQRT, plus_epsilon(op, 0, 1e-12))));
}

static Node *limited(const Op *op, Operator side, Node *x, const char *name)
{
    return node_retype(node_binary(side, x, op_scalar(op, name)), x->dtype);
}

static void lower_clip(Op *op)
{
    op_return(op, limited(op, OP_MIN, limited(op, OP_MAX, op_tensor(op, "x"), "alpha"), "beta"));
}

static void lower_threshold(Op *op)
{
    op_return(op, limited(op, OP_MAX, op_tensor(op, "x"), "alpha"));
}

static void lower_cast(Op *op)
{
    const TypeSet allowed = op->opset >= OPSET_IOS17 ? T_DATA : T_NUMBER | T_BOOL;
    const Dtype dtype = op_dtype(op, "dtype", allowed, DTYPE_FP32);
    op_return(op, node_cast(op_tensor(op, "x"), dtype));
}

/* Two inputs. */

typedef struct {
    Node *x;
    Node *y;
} Pair;

static Pair operands(const Op *op)
{
    Pair pair;
    pair.x = op_tensor(op, "x");
    pair.y = op_tensor(op, "y");
    return pair;
}

static void lower_binary(Op *op)
{
    const Pair pair = operands(op);
    op_return(op, node_binary((Operator)op->row->variant, pair.x, pair.y));
}

static void lower_swapped(Op *op)
{
    const Pair pair = operands(op);
    op_return(op, node_binary((Operator)op->row->variant, pair.y, pair.x));
}

/* Converters round a huge mask constant to an infinite fp16, and then 0 times it would be NaN. */
static Node *finite_factor(Node *factor)
{
    double number = 0;
    if (factor->dtype != DTYPE_FP16) {
        return factor;
    }
    if (!node_is_number(factor, &number)) {
        return factor->constant ? clamp_between(factor, -LARGEST_FP16, LARGEST_FP16) : factor;
    }
    if (isinf(number)) {
        return node_fill(factor->graph, DTYPE_FP16, factor->shape, copysign(LARGEST_FP16, number));
    }
    return factor;
}

static void lower_mul(Op *op)
{
    const Pair pair = operands(op);
    Node *x = finite_factor(pair.x);
    Node *y = pair.y == pair.x ? x : finite_factor(pair.y);
    op_return(op, node_binary(OP_MUL, x, y));
}

/* Floats give fp32, as a quotient rounded to fp16 could have another floor. */
static Node *floor_quotient(Pair pair)
{
    if (!dtype_is_float(pair.x->dtype)) {
        return node_binary(OP_FLOOR_DIV, pair.x, pair.y);
    }
    Node *x = node_retype(pair.x, DTYPE_FP32);
    Node *y = node_retype(pair.y, DTYPE_FP32);
    return node_unary(OP_FLOOR, node_binary(OP_DIV, x, y));
}

static void lower_floor_div(Op *op)
{
    const Pair pair = operands(op);
    op_return(op, node_retype(floor_quotient(pair), pair.x->dtype));
}

static void lower_mod(Op *op)
{
    const Pair pair = operands(op);
    Node *multiple = node_binary(OP_MUL, floor_quotient(pair), pair.y);
    op_return(op, node_retype(node_binary(OP_SUB, pair.x, multiple), pair.x->dtype));
}

static void lower_select(Op *op)
{
    Node *condition = op_tensor(op, "cond");
    Node *a = op_tensor(op, "a");
    Node *b = op_tensor(op, "b");
    op_return(op, node_select(condition, a, b));
}

static const Parameter one_float[] = {{"x", T_FLOAT, P_REQUIRED}, {0}};
static const Parameter one_number[] = {{"x", T_NUMBER, P_REQUIRED}, {0}};
static const Parameter with_epsilon[] = {
    {"x", T_FLOAT, P_REQUIRED}, {"epsilon", T_FLOAT, P_OPTION}, {0}};
static const Parameter two_numbers[] = {{"x", T_NUMBER, P_ALIKE}, {"y", T_NUMBER, P_ALIKE}, {0}};
static const Parameter two_bools[] = {{"x", T_BOOL, P_REQUIRED}, {"y", T_BOOL, P_REQUIRED}, {0}};

static const OpRow rows[] = {
    {.name = "abs", .parameters = one_number, .lower = lower_abs},
    {.name = "square", .parameters = one_number, .lower = lower_square},
    {.name = "sign", .parameters = one_number, .lower = lower_sign},
    {.name = "exp2", .parameters = one_number, .lower = lower_exp2},
    {.name = "exp", .parameters = one_float, .lower = lower_unary, .variant = OP_EXP},
    {.name = "sqrt", .parameters = one_float, .lower = lower_unary, .variant = OP_SQRT},
    {.name = "erf", .parameters = one_float, .lower = lower_unary, .variant = OP_ERF},
    {.name = "sin", .parameters = one_float, .lower = lower_unary, .variant = OP_SIN},
    {.name = "cos", .parameters = one_float, .lower = lower_unary, .variant = OP_COS},
    {.name = "tan", .parameters = one_float, .lower = lower_unary, .variant = OP_TAN},
    {.name = "asin", .parameters = one_float, .lower = lower_unary, .variant = OP_ASIN},
    {.name = "acos", .parameters = one_float, .lower = lower_unary, .variant = OP_ACOS},
    {.name = "atan", .parameters = one_float, .lower = lower_unary, .variant = OP_ATAN},
    {.name = "sinh", .parameters = one_float, .lower = lower_unary, .variant = OP_SINH},
    {.name = "cosh", .parameters = one_float, .lower = lower_unary, .variant = OP_COSH},
    {.name = "tanh", .parameters = one_float, .lower = lower_unary, .variant = OP_TANH},
    {.name = "atanh", .parameters = one_float, .lower = lower_unary, .variant = OP_ATANH},
    {.name = "floor", .parameters = one_float, .lower = lower_unary, .variant = OP_FLOOR},
    {.name = "ceil", .parameters = one_float, .lower = lower_unary, .variant = OP_CEIL},
    {.name = "round", .parameters = one_float, .lower = lower_unary, .variant = OP_RINT},
    {.name = "logical_not",
     .parameters = PARAMETERS({"x", T_BOOL, P_REQUIRED}),
     .lower = lower_logical_not},
    {.name = "inverse", .parameters = with_epsilon, .lower = lower_inverse},
    {.name = "log", .parameters = with_epsilon, .lower = lower_log},
    {.name = "rsqrt", .parameters = with_epsilon, .lower = lower_rsqrt},
    {.name = "clip",
     .parameters = PARAMETERS({"x", T_FLOAT, P_REQUIRED}, {"alpha", T_FLOAT, P_CONST},
                              {"beta", T_FLOAT, P_CONST}),
     .lower = lower_clip},
    {.name = "threshold",
     .parameters = PARAMETERS({"x", T_NUMBER, P_ALIKE}, {"alpha", T_NUMBER, P_CONST | P_ALIKE}),
     .lower = lower_threshold},
    {.name = "cast",
     .parameters = PARAMETERS({"x", T_DATA, P_REQUIRED}, {"dtype", T_STRING, P_CONST}),
     .lower = lower_cast},
    {.name = "add", .parameters = two_numbers, .lower = lower_binary, .variant = OP_ADD},
    {.name = "sub", .parameters = two_numbers, .lower = lower_binary, .variant = OP_SUB},
    {.name = "mul", .parameters = two_numbers, .lower = lower_mul},
    {.name = "real_div", .parameters = two_numbers, .lower = lower_binary, .variant = OP_DIV},
    {.name = "floor_div", .parameters = two_numbers, .lower = lower_floor_div},
    {.name = "mod", .parameters = two_numbers, .lower = lower_mod},
    {.name = "pow", .parameters = two_numbers, .lower = lower_binary, .variant = OP_POW},
    {.name = "maximum", .parameters = two_numbers, .lower = lower_binary, .variant = OP_MAX},
    {.name = "minimum", .parameters = two_numbers, .lower = lower_binary, .variant = OP_MIN},
    {.name = "equal", .parameters = two_numbers, .lower = lower_binary, .variant = OP_EQUAL},
    {.name = "not_equal",
     .parameters = two_numbers,
     .lower = lower_binary,
     .variant = OP_NOT_EQUAL},
    {.name = "less", .parameters = two_numbers, .lower = lower_binary, .variant = OP_LESS},
    {.name = "less_equal",
     .parameters = two_numbers,
     .lower = lower_binary,
     .variant = OP_LESS_EQUAL},
    {.name = "greater", .parameters = two_numbers, .lower = lower_swapped, .variant = OP_LESS},
    {.name = "greater_equal",
     .parameters = two_numbers,
     .lower = lower_swapped,
     .variant = OP_LESS_EQUAL},
    {.name = "logical_and", .parameters = two_bools, .lower = lower_binary, .variant = OP_MIN},
    {.name = "logical_or", .parameters = two_bools, .lower = lower_binary, .variant = OP_MAX},
    {.name = "logical_xor",
     .parameters = two_bools,
     .lower = lower_binary,
     .variant = OP_NOT_EQUAL},
    {.name = "select",
     .parameters =
         PARAMETERS({"cond", T_BOOL, P_REQUIRED}, {"a", T_DATA, P_ALIKE}, {"b", T_DATA, P_ALIKE}),
     .lower = lower_select},
};

const OpFamily elementwise_ops = {"Elementwise", rows, COUNT_OF(rows)};
