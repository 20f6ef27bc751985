/* Reductions over sets of axes, the positions of extremes, and running sums. */
#include "ops/op.h"

#include <float.h>

typedef struct {
    Node *x;
    AxisSet axes;
} Reduction;

static Reduction reduction_of(const Op *op)
{
    Node *x = op_tensor(op, "x");
    return (Reduction){x, op_axes(op, "axes", x->shape.rank)};
}

static void return_reduced(Op *op, Node *result, AxisSet axes)
{
    op_return(op, op_bool(op, "keep_dims", false) ? result : remove_axes(result, axes));
}

/* For the ops whose formula needs floats, whatever x is. */
static Node *as_float(Node *x)
{
    return dtype_is_float(x->dtype) ? x : node_cast(x, DTYPE_FP32);
}

static void return_like_x(Op *op, Reduction reduction, Node *result)
{
    const Dtype dtype = reduction.x->dtype;
    result = dtype_is_float(dtype) ? node_retype(result, dtype) : node_cast(result, dtype);
    return_reduced(op, result, reduction.axes);
}

static Node *sum_of(Node *terms, Reduction reduction)
{
    return node_reduce(OP_ADD, terms, reduction.axes);
}

static void lower_reduce(Op *op)
{
    const Reduction reduction = reduction_of(op);
    Node *result = node_reduce((Operator)op->row->variant, reduction.x, reduction.axes);
    return_reduced(op, result, reduction.axes);
}

static void lower_reduce_mean(Op *op)
{
    const Reduction reduction = reduction_of(op);
    const Shape *shape = &reduction.x->shape;
    Size count = size_of(1);
    for (int axis = 0; axis < shape->rank; axis++) {
        if (reduction.axes & AXIS(axis)) {
            count = size_mul(count, shape->dims[axis]);
        }
    }
    Node *sum = sum_of(reduction.x, reduction);
    Node *mean = NULL;
    if (!dtype_is_float(sum->dtype)) {
        mean = node_binary(OP_DIV, sum, node_size(op->graph, count));
    } else if (size_is_constant(count) && count.constant > 0) {
        mean = node_with_number(OP_MUL, sum, 1 / (double)count.constant);
    } else {
        mean = node_binary(OP_DIV, sum, node_cast(node_size(op->graph, count), DTYPE_FP32));
    }
    return_like_x(op, reduction, mean);
}

static void lower_reduce_l1_norm(Op *op)
{
    const Reduction reduction = reduction_of(op);
    return_like_x(op, reduction, sum_of(magnitude_of(reduction.x), reduction));
}

static void lower_reduce_sum_square(Op *op)
{
    const Reduction reduction = reduction_of(op);
    return_like_x(op, reduction, sum_of(node_binary(OP_MUL, reduction.x, reduction.x), reduction));
}

static void lower_reduce_l2_norm(Op *op)
{
    const Reduction reduction = reduction_of(op);
    Node *x = as_float(reduction.x);
    return_like_x(op, reduction, node_unary(OP_SQRT, sum_of(node_binary(OP_MUL, x, x), reduction)));
}

static void lower_reduce_log_sum(Op *op)
{
    const Reduction reduction = reduction_of(op);
    return_like_x(op, reduction, node_unary(OP_LOG, sum_of(as_float(reduction.x), reduction)));
}

static void lower_reduce_log_sum_exp(Op *op)
{
    const Reduction reduction = reduction_of(op);
    Node *x = as_float(reduction.x);
    Node *largest = node_retype(node_reduce(OP_MAX, x, reduction.axes), DTYPE_FP32);
    /* Finite, so that infinite terms give an infinite result and not NaN. */
    Node *shift = clamp_between(largest, -FLT_MAX, FLT_MAX);
    Node *sum = sum_of(node_unary(OP_EXP, node_binary(OP_SUB, x, shift)), reduction);
    return_like_x(op, reduction, node_binary(OP_ADD, shift, node_unary(OP_LOG, sum)));
}

static void lower_extreme_position(Op *op)
{
    Node *x = op_tensor(op, "x");
    const int axis = op_axis(op, "axis", x->shape.rank, -1);
    const Dtype dtype = op_dtype(op, "output_dtype", T_INT32 | 1 << DTYPE_UINT16, DTYPE_INT32);
    OP_REQUIRE(op, size_less(size_of(0), x->shape.dims[axis]), FAULT_SHAPE, "x",
               "axis %d of x is empty, and so has no extreme", axis);
    Node *position = extreme_position(x, axis, op->row->variant == OP_MIN);
    return_reduced(op, node_retype(position, dtype), AXIS(axis));
}

static void lower_cumsum(Op *op)
{
    Node *x = op_tensor(op, "x");
    const int axis = op_axis(op, "axis", x->shape.rank, 0);
    const bool reverse = op_bool(op, "reverse", false);
    Node *sums = node_scan(reverse ? node_reverse(x, axis) : x, axis);
    if (op_bool(op, "exclusive", false)) {
        Node *shifted = pad_axis(sums, axis, size_of(1), size_of(0), PAD_CONSTANT, NULL);
        sums = node_slice_axis(shifted, axis, size_of(0), x->shape.dims[axis], 1);
    }
    op_return(op, reverse ? node_reverse(sums, axis) : sums);
}

static const Parameter over_axes[] = {
    {"x", T_NUMBER, P_REQUIRED}, {"axes", T_INT32, P_OPTION}, {"keep_dims", T_BOOL, P_OPTION}, {0}};
static const Parameter over_one_axis[] = {
    {"x", T_NUMBER, P_REQUIRED},
    {"axis", T_INT32, P_OPTION},
    {"keep_dims", T_BOOL, P_OPTION},
    {"output_dtype", T_STRING, P_OPTION | P_FROM_17},
    {0},
};

static const OpRow rows[] = {
    {.name = "reduce_sum", .parameters = over_axes, .lower = lower_reduce, .variant = OP_ADD},
    {.name = "reduce_prod", .parameters = over_axes, .lower = lower_reduce, .variant = OP_MUL},
    {.name = "reduce_max", .parameters = over_axes, .lower = lower_reduce, .variant = OP_MAX},
    {.name = "reduce_min", .parameters = over_axes, .lower = lower_reduce, .variant = OP_MIN},
    {.name = "reduce_mean", .parameters = over_axes, .lower = lower_reduce_mean},
    {.name = "reduce_l1_norm", .parameters = over_axes, .lower = lower_reduce_l1_norm},
    {.name = "reduce_l2_norm", .parameters = over_axes, .lower = lower_reduce_l2_norm},
    {.name = "reduce_sum_square", .parameters = over_axes, .lower = lower_reduce_sum_square},
    {.name = "reduce_log_sum", .parameters = over_axes, .lower = lower_reduce_log_sum},
    {.name = "reduce_log_sum_exp", .parameters = over_axes, .lower = lower_reduce_log_sum_exp},
    {.name = "reduce_argmax",
     .parameters = over_one_axis,
     .lower = lower_extreme_position,
     .variant = OP_MAX},
    {.name = "reduce_argmin",
     .parameters = over_one_axis,
     .lower = lower_extreme_position,
     .variant = OP_MIN},
    {.name = "cumsum",
     .parameters = PARAMETERS({"x", T_NUMBER, P_REQUIRED}, {"axis", T_INT32, P_OPTION},
                              {"exclusive", T_BOOL, P_OPTION}, {"reverse", T_BOOL, P_OPTION}),
     .lower = lower_cumsum},
};

const OpFamily reduction_ops = {"Reductions", rows, COUNT_OF(rows)};
