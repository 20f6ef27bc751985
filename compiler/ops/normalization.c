/* Normalization: by stored statistics, by measured ones, and by norms. */
#include "ops/op.h"

#include <inttypes.h>

#define DEFAULT_EPSILON 1e-5

/* An operand with the sizes of `axes` in x, shaped to broadcast against x. NULL if absent. */
static Node *parameter_along(const Op *op, const char *name, const Node *x, AxisSet axes)
{
    Node *parameter = op_optional(op, name);
    if (parameter == NULL) {
        return NULL;
    }
    Shape sizes = {0};
    for (int axis = 0; axis < x->shape.rank; axis++) {
        if ((axes & AXIS(axis)) != 0) {
            sizes = shape_insert(&sizes, sizes.rank, x->shape.dims[axis]);
        }
    }
    /* The parameter's own sizes are constants, which those of x may equal only at run time. */
    op_with_shape(op, name, parameter, sizes);
    for (int axis = 0; axis < x->shape.rank; axis++) {
        if ((axes & AXIS(axis)) == 0) {
            parameter = insert_axis(parameter, axis);
        }
    }
    return parameter;
}

static void return_scaled(Op *op, const Node *x, Node *y, Node *scale, Node *shift)
{
    if (scale != NULL) {
        y = node_binary(OP_MUL, y, scale);
    }
    if (shift != NULL) {
        y = node_binary(OP_ADD, y, shift);
    }
    op_return(op, node_retype(y, x->dtype));
}

static Node *reciprocal_root(Node *x, double epsilon)
{
    Node *root = node_unary(OP_SQRT, node_with_number(OP_ADD, node_retype(x, DTYPE_FP32), epsilon));
    return node_binary(OP_DIV, node_number(x->graph, DTYPE_FP32, 1), root);
}

/* x * scale + shift, where both fold into the weights. */
static void lower_batch_norm(Op *op)
{
    Node *x = op_ranked(op, "x", 2, MIL_MAX_RANK);
    Node *mean = parameter_along(op, "mean", x, AXIS(1));
    Node *variance = parameter_along(op, "variance", x, AXIS(1));
    Node *gamma = parameter_along(op, "gamma", x, AXIS(1));
    Node *beta = parameter_along(op, "beta", x, AXIS(1));
    Node *scale = reciprocal_root(variance, op_float(op, "epsilon", DEFAULT_EPSILON));
    if (gamma != NULL) {
        scale = node_binary(OP_MUL, scale, gamma);
    }
    Node *shift = node_with_number(OP_MUL, node_binary(OP_MUL, scale, mean), -1);
    if (beta != NULL) {
        shift = node_binary(OP_ADD, shift, beta);
    }
    return_scaled(op, x, x, scale, shift);
}

static void standardize(Op *op, Node *x, AxisSet measured, AxisSet scaled)
{
    Node *gamma = parameter_along(op, "gamma", x, scaled);
    Node *beta = parameter_along(op, "beta", x, scaled);
    Node *y = node_normalize(x, measured, true, op_float(op, "epsilon", DEFAULT_EPSILON));
    return_scaled(op, x, y, gamma, beta);
}

static void lower_instance_norm(Op *op)
{
    Node *x = op_ranked(op, "x", 3, MIL_MAX_RANK);
    standardize(op, x, AXIS(x->shape.rank) - AXIS(2), AXIS(1));
}

static void lower_layer_norm(Op *op)
{
    Node *x = op_ranked(op, "x", 1, MIL_MAX_RANK);
    const AxisSet axes = op_axes(op, "axes", x->shape.rank);
    standardize(op, x, axes, axes);
}

static Node *wide_squares(Node *x)
{
    Node *wide = node_retype(x, DTYPE_FP32);
    return node_binary(OP_MUL, wide, wide);
}

static void lower_l2_norm(Op *op)
{
    Node *x = op_ranked(op, "x", 3, MIL_MAX_RANK);
    const AxisSet last_three = AXIS(x->shape.rank) - AXIS(x->shape.rank - 3);
    Node *sums = node_reduce(OP_ADD, wide_squares(x), last_three);
    return_scaled(op, x, x, reciprocal_root(sums, op_float(op, "epsilon", 1e-6)), NULL);
}

static void lower_local_response_norm(Op *op)
{
    Node *x = op_ranked(op, "x", 3, MIL_MAX_RANK);
    const int64_t size = op_int(op, "size", 1);
    if (size < 1) {
        op_fail(op, "size", "size must be at least 1, but is %" PRId64, size);
    }
    /* A pool that slides along the channels, and takes the pixels for its own channels. */
    const Size channels = x->shape.dims[1];
    const Size pixels = shape_product(&x->shape, 2, x->shape.rank);
    Window *window = NEW(Window);
    *window = (Window){1, {{channels, size_of(size), size_of(size / 2), 1, 1}}};
    Node *squares = node_reshape(wide_squares(x), SHAPE(x->shape.dims[0], channels, pixels));
    Node *sums = node_reshape(node_pool(squares, window, false), x->shape);

    Node *base = node_with_number(OP_MUL, sums, op_float(op, "alpha", 1e-4) / (double)size);
    base = node_with_number(OP_ADD, base, op_float(op, "k", 1));
    return_scaled(op, x, x, node_with_number(OP_POW, base, -op_float(op, "beta", 0.75)), NULL);
}

/* clang-format off */
#define NORM_PARAMETERS \
    {"x", T_FLOAT, P_REQUIRED}, {"gamma", T_FLOAT, P_OPTION}, {"beta", T_FLOAT, P_OPTION}, \
    {"epsilon", T_FLOAT, P_OPTION}
/* clang-format on */

static const OpRow rows[] = {
    {.name = "batch_norm",
     .parameters =
         PARAMETERS(NORM_PARAMETERS, {"mean", T_FLOAT, P_CONST}, {"variance", T_FLOAT, P_CONST}),
     .lower = lower_batch_norm},
    {.name = "instance_norm",
     .parameters = PARAMETERS(NORM_PARAMETERS),
     .lower = lower_instance_norm},
    {.name = "layer_norm",
     .parameters = PARAMETERS(NORM_PARAMETERS, {"axes", T_INT32, P_OPTION}),
     .lower = lower_layer_norm},
    {.name = "l2_norm",
     .parameters = PARAMETERS({"x", T_FLOAT, P_REQUIRED}, {"epsilon", T_FLOAT, P_OPTION}),
     .lower = lower_l2_norm},
    {.name = "local_response_norm",
     .parameters = PARAMETERS({"x", T_FLOAT, P_REQUIRED}, {"size", T_INT32, P_CONST},
                              {"alpha", T_FLOAT, P_OPTION}, {"beta", T_FLOAT, P_OPTION},
                              {"k", T_FLOAT, P_OPTION}),
     .lower = lower_local_response_norm},
};

const OpFamily normalization_ops = {"Normalization", rows, COUNT_OF(rows)};
