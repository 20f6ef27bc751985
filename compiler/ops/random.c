/* Random tensors. Each number is a hash of its position, the seed and the op's name, so a program
 * needs no generator state, and every call draws the same numbers. */
#include "base/hash.h"
#include "ops/op.h"

#include <inttypes.h>
#include <math.h>

#define HASH_RANGE 0x1p24
#define KEY_MASK 0xffffffu

enum {
    FP16_DIGITS = 11,
    FP16_LEAST_EXPONENT = -24,
};

/* fp32, uniform on [0, 1). Streams are independent. */
static Node *draw_uniform(const Op *op, Shape shape, uint64_t stream)
{
    uint64_t key = hash_string(stream, op->graph->origin->name);
    key = hash_integer(key, (uint64_t)op_int(op, "seed", -1));
    Node *positions = node_reshape(node_iota(op->graph, shape_elements(&shape)), shape);
    /* After one round, two ops would draw shifted copies of one sequence. */
    Node *bits = node_unary(OP_HASH, node_with_number(OP_ADD, positions, (double)(key & KEY_MASK)));
    bits = node_with_number(OP_ADD, bits, (double)(key >> 32 & KEY_MASK));
    bits = node_unary(OP_HASH, node_binary(OP_ADD, bits, positions));
    return node_with_number(OP_MUL, node_cast(bits, DTYPE_FP32), 1 / HASH_RANGE);
}

static Dtype result_dtype(const Op *op)
{
    return op_declared(op, 0)->dtype == DTYPE_FP16 ? DTYPE_FP16 : DTYPE_FP32;
}

/* The largest number of that type under `limit`. */
static double number_below(double limit, Dtype dtype)
{
    const double below = nextafterf((float)limit, -INFINITY);
    if (dtype == DTYPE_FP32 || !isfinite(below)) {
        return below;
    }
    int exponent = 0;
    frexp(below, &exponent);
    const double spacing = fmax(ldexp(1, exponent - FP16_DIGITS), ldexp(1, FP16_LEAST_EXPONENT));
    return floor(below / spacing) * spacing;
}

static void lower_uniform(Op *op)
{
    const double low = op_float(op, "low", 0);
    const double high = op_float(op, "high", 1);
    if (!(low <= high)) {
        op_fail(op, "high", "low is %g, and must not exceed high, which is %g", low, high);
    }
    Node *x = node_with_number(OP_MUL, draw_uniform(op, op_shape(op, "shape"), 0), high - low);
    /* Rounding must not reach `high`. */
    const double most = fmax(low, number_below(high, result_dtype(op)));
    x = node_with_number(OP_MIN, node_with_number(OP_ADD, x, low), most);
    op_return(op, node_retype(x, result_dtype(op)));
}

/* By the Box-Muller transform. */
static void lower_normal(Op *op)
{
    const Shape shape = op_shape(op, "shape");
    Node *positive = node_with_number(OP_ADD, draw_uniform(op, shape, 0), 1 / HASH_RANGE);
    Node *square = node_unary(OP_ABS, node_with_number(OP_MUL, node_unary(OP_LOG, positive), 2));
    Node *radius = node_unary(OP_SQRT, square);
    Node *angle = node_with_number(OP_MUL, draw_uniform(op, shape, 1), 2 * M_PI);
    Node *x = node_binary(OP_MUL, radius, node_unary(OP_COS, angle));
    x = node_with_number(OP_MUL, x, op_float(op, "stddev", 1));
    x = node_with_number(OP_ADD, x, op_float(op, "mean", 0));
    op_return(op, node_retype(x, result_dtype(op)));
}

static void lower_bernoulli(Op *op)
{
    Node *uniform = draw_uniform(op, op_shape(op, "shape"), 0);
    Node *hits = node_with_number(OP_LESS, uniform, op_float(op, "prob", 0.5));
    op_return(op, node_cast(hits, result_dtype(op)));
}

/* A draw's class is the number of running sums of the odds that it reaches. */
static void lower_categorical(Op *op)
{
    Node *x = op_ranked(op, "x", 1, MIL_MAX_RANK);
    const int last = x->shape.rank - 1;
    const Size classes = x->shape.dims[last];
    const int64_t size = op_int(op, "size", 1);
    if (size < 0) {
        op_fail(op, "size", "size must not be negative, but is %" PRId64, size);
    }
    OP_REQUIRE(op, size_less(size_of(0), classes), FAULT_SHAPE, "x", "%s has no classes to draw",
               op_describe(op, "x"));
    Node *odds = node_retype(x, DTYPE_FP32);
    if (op_choice(op, "mode", CHOICES("logits", "probs"), 0) == 0) {
        odds = node_softmax(odds, last);
    }
    Node *sums = node_scan(odds, last);
    Node *total = node_slice_axis(sums, last, size_plus(classes, -1), size_of(1), 1);
    Node *draws = draw_uniform(op, shape_with(&x->shape, last, size_of(size)), 0);
    draws = insert_axis(node_binary(OP_MUL, draws, total), last + 1);
    Node *reached = node_binary(OP_LESS_EQUAL, insert_axis(sums, last), draws);
    Node *counts = node_reduce(OP_ADD, node_cast(reached, DTYPE_INT32), AXIS(last + 1));
    counts = node_binary(OP_MIN, counts, node_size(op->graph, size_plus(classes, -1)));
    op_return(op, node_cast(remove_axes(counts, AXIS(last + 1)), x->dtype));
}

static const OpRow rows[] = {
    {.name = "random_uniform",
     .parameters = PARAMETERS({"shape", T_INT32, P_REQUIRED}, {"low", T_FLOAT, P_OPTION},
                              {"high", T_FLOAT, P_OPTION}, {"seed", T_INT32, P_OPTION}),
     .lower = lower_uniform},
    {.name = "random_normal",
     .parameters = PARAMETERS({"shape", T_INT32, P_REQUIRED}, {"mean", T_FLOAT, P_OPTION},
                              {"stddev", T_FLOAT, P_OPTION}, {"seed", T_INT32, P_OPTION}),
     .lower = lower_normal},
    {.name = "random_bernoulli",
     .parameters = PARAMETERS({"shape", T_INT32, P_REQUIRED}, {"prob", T_FLOAT, P_OPTION},
                              {"seed", T_INT32, P_OPTION}),
     .lower = lower_bernoulli},
    {.name = "random_categorical",
     .parameters = PARAMETERS({"x", T_FLOAT, P_REQUIRED}, {"mode", T_STRING, P_OPTION},
                              {"size", T_INT32, P_OPTION}, {"seed", T_INT32, P_OPTION}),
     .lower = lower_categorical},
};

const OpFamily random_ops = {"Random tensors", rows, COUNT_OF(rows)};
