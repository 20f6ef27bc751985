/* The ops that make tensors from a few numbers. */
#include "ops/lowering.h"

#include <math.h>

static void lower_const(Op *op)
{
    const MilValue *literal = op_value(op, "val")->literal;
    if (!literal) {
        op_fail(op, "val", "%s must be a plain constant", op_describe(op, "val"));
    }
    op_set_literal(op, literal);
}

/* A default has the dtype that the result is declared with. */
static Node *scalar_or(const Op *op, const char *name, double fallback)
{
    if (op_has(op, name)) {
        return op_scalar(op, name);
    }
    const Dtype declared = op_declared(op, 0)->dtype;
    return node_number(op->graph, T_DATA >> declared & 1 ? declared : DTYPE_FP32, fallback);
}

static void lower_fill(Op *op)
{
    const Shape shape = op_shape(op, "shape");
    op_return(op, node_broadcast(scalar_or(op, "value", 0), shape));
}

static void lower_fill_like(Op *op)
{
    const Shape shape = op_tensor(op, "ref_tensor")->shape;
    op_return(op, node_broadcast(scalar_or(op, "value", 0), shape));
}

static Size range_length(const Op *op, Node *start, Node *end, Node *step)
{
    if (!dtype_is_float(start->dtype)) {
        const Size first = node_to_sizes(start)[0];
        const Size past = node_to_sizes(end)[0];
        return size_div_up(size_sub(past, first), node_to_sizes(step)[0]);
    }
    double numbers[3];
    if (node_is_number(start, &numbers[0]) && node_is_number(end, &numbers[1]) &&
        node_is_number(step, &numbers[2])) {
        const double length = ceil((numbers[1] - numbers[0]) / numbers[2]);
        if (!(length <= MIL_MAX_ELEMENTS)) {
            op_fail(op, NULL, "the range has more than %d elements", MIL_MAX_ELEMENTS);
        }
        return size_of(length > 0 ? (int64_t)length : 0);
    }
    Node *distance = node_binary(OP_SUB, node_retype(end, DTYPE_FP32), start);
    Node *length = node_unary(OP_CEIL, node_binary(OP_DIV, distance, step));
    return node_to_sizes(node_cast(length, DTYPE_INT32))[0];
}

static void lower_range_1d(Op *op)
{
    Node *start = op_scalar(op, "start");
    Node *end = op_scalar(op, "end");
    Node *step = op_scalar(op, "step");
    double stride = 0;
    if (node_is_number(step, &stride) && stride == 0) {
        op_fail(op, "step", "the step is 0");
    }
    const Size length = op_extent(op, 0, size_max(range_length(op, start, end, step), size_of(0)));
    Node *values = node_iota(op->graph, length);
    if (dtype_is_float(start->dtype)) {
        values = node_cast(values, DTYPE_FP32);
    }
    values = node_binary(OP_ADD, node_binary(OP_MUL, values, step), start);
    op_return(op, node_retype(values, start->dtype));
}

static void lower_one_hot(Op *op)
{
    Node *indices = op_tensor(op, "indices");
    const int axis = op_axis(op, "axis", indices->shape.rank + 1, -1);
    const Size classes = op_extent(op, axis, op_sizes(op, "one_hot_vector_size", 1)[0]);
    const Shape shape = shape_insert(&indices->shape, axis, classes);
    Node *positions = positions_along(op->graph, &shape, axis);
    Node *hot = node_binary(OP_EQUAL, insert_axis(indices, axis), positions);
    Node *on = scalar_or(op, "on_value", 1);
    Node *off =
        op_has(op, "off_value") ? op_scalar(op, "off_value") : node_number(op->graph, on->dtype, 0);
    op_return(op, node_select(hot, on, off));
}

static const OpRow rows[] = {
    {.name = "const",
     .parameters = PARAMETERS({"val", T_TENSOR | T_LIST, P_CONST}),
     .lower = lower_const},
    {.name = "fill",
     .parameters = PARAMETERS({"shape", T_INT32, P_REQUIRED}, {"value", T_DATA, P_OPTIONAL}),
     .lower = lower_fill},
    {.name = "fill_like",
     .since = OPSET_IOS16,
     .parameters = PARAMETERS({"ref_tensor", T_DATA, P_REQUIRED}, {"value", T_DATA, P_OPTIONAL}),
     .lower = lower_fill_like},
    {.name = "range_1d",
     .parameters = PARAMETERS({"start", T_NUMBER, P_ALIKE}, {"end", T_NUMBER, P_ALIKE},
                              {"step", T_NUMBER, P_ALIKE}),
     .lower = lower_range_1d},
    {.name = "one_hot",
     .parameters =
         PARAMETERS({"indices", T_INT32, P_REQUIRED}, {"one_hot_vector_size", T_INT32, P_REQUIRED},
                    {"axis", T_INT32, P_OPTION}, {"on_value", T_DATA, P_OPTIONAL | P_ALIKE},
                    {"off_value", T_DATA, P_OPTIONAL | P_ALIKE}),
     .lower = lower_one_hot},
};

const OpFamily creation_ops = {"Making tensors", rows, COUNT_OF(rows)};
