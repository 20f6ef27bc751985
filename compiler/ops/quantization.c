/* Activations to and from 8-bit integers. */
#include "ops/op.h"

/* A scale or zero point as fp32, shaped to broadcast against x. NULL if absent. */
static Node *read_parameter(const Op *op, const char *name, const Node *x)
{
    Node *parameter = op_weights(op, name);
    if (parameter == NULL) {
        return NULL;
    }
    if (parameter->shape.rank <= 1 && size_is(shape_elements(&parameter->shape), 1)) {
        return node_cast(node_reshape(parameter, (Shape){0}), DTYPE_FP32);
    }
    if (!op_has(op, "axis")) {
        op_fail(op, name, "%s is not a scalar, so it needs an axis", op_describe(op, name));
    }
    const int axis = op_axis(op, "axis", x->shape.rank, 0);
    parameter = op_with_shape(op, name, parameter, SHAPE(x->shape.dims[axis]));
    return along_axis(node_cast(parameter, DTYPE_FP32), axis, x->shape.rank);
}

static Node *read_zero_point(const Op *op, const Node *x, Dtype dtype)
{
    const Value *zero_point = op_value(op, "zero_point");
    if (zero_point != NULL && zero_point->type->dtype != dtype) {
        op_fail(op, "zero_point", "%s must have the type of the quantized values, %s",
                op_describe(op, "zero_point"), dtype_name(dtype));
    }
    return read_parameter(op, "zero_point", x);
}

static void lower_quantize(Op *op)
{
    Node *x = op_tensor(op, "input");
    const Dtype dtype = op_dtype(op, "output_dtype", T_BYTE, DTYPE_INT8);
    Node *scale = read_parameter(op, "scale", x);
    Node *zero_point = read_zero_point(op, x, dtype);
    Node *codes = node_unary(OP_RINT, node_binary(OP_DIV, node_retype(x, DTYPE_FP32), scale));
    if (zero_point != NULL) {
        codes = node_binary(OP_ADD, codes, zero_point);
    }
    const double lowest = dtype_is_signed(dtype) ? INT8_MIN : 0;
    op_return(op, node_cast(clamp_between(codes, lowest, lowest + UINT8_MAX), dtype));
}

static void lower_dequantize(Op *op)
{
    Node *codes = op_tensor(op, "input");
    Node *scale = read_parameter(op, "scale", codes);
    Node *zero_point = read_zero_point(op, codes, codes->dtype);
    Node *x = node_cast(codes, DTYPE_FP32);
    if (zero_point != NULL) {
        x = node_binary(OP_SUB, x, zero_point);
    }
    op_return(op, node_retype(node_binary(OP_MUL, x, scale), op_value(op, "scale")->type->dtype));
}

static const OpRow rows[] = {
    {.name = "quantize",
     .since = OPSET_IOS17,
     .parameters = PARAMETERS({"input", T_FLOAT, P_REQUIRED}, {"zero_point", T_BYTE, P_OPTION},
                              {"scale", T_FLOAT, P_CONST}, {"axis", T_INT32, P_OPTION},
                              {"output_dtype", T_STRING, P_CONST}),
     .lower = lower_quantize},
    {.name = "dequantize",
     .since = OPSET_IOS17,
     .parameters = PARAMETERS({"input", T_BYTE, P_REQUIRED}, {"zero_point", T_BYTE, P_OPTION},
                              {"scale", T_FLOAT, P_CONST}, {"axis", T_INT32, P_OPTION}),
     .lower = lower_dequantize},
};

const OpFamily quantization_ops = {"Quantized activations", rows, COUNT_OF(rows)};
