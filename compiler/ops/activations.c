/* Activations. Their parameters may have another precision than x; results follow x. */
#include "ops/op.h"

static Node *with_parameter(Operator operation, Node *x, Node *parameter)
{
    return node_retype(node_binary(operation, x, parameter), x->dtype);
}

static Node *with_scalar(const Op *op, Operator operation, Node *x, const char *name)
{
    return with_parameter(operation, x, op_scalar(op, name));
}

/* A vector along axis 1. */
static Node *with_channels(const Op *op, Operator operation, Node *x, const char *name)
{
    Node *vector = op_weights(op, name);
    if (!size_is(shape_elements(&vector->shape), 1)) {
        vector = op_with_shape(op, name, vector, SHAPE(x->shape.dims[1]));
    }
    return with_parameter(operation, x, along_axis(vector, 1, x->shape.rank));
}

static Node *where_negative(Node *x, Node *replacement)
{
    return node_select(node_with_number(OP_LESS, x, 0), replacement, x);
}

static void lower_relu(Op *op)
{
    op_return(op, node_with_number(OP_MAX, op_tensor(op, "x"), 0));
}

static void lower_relu6(Op *op)
{
    op_return(op, clamp_between(op_tensor(op, "x"), 0, 6));
}

static void lower_softsign(Op *op)
{
    Node *x = op_tensor(op, "x");
    op_return(op, node_binary(OP_DIV, x, node_with_number(OP_ADD, node_unary(OP_ABS, x), 1)));
}

static Node *leaky_relu(const Op *op)
{
    Node *x = op_tensor(op, "x");
    Node *slope = op_scalar(op, "alpha");
    if (slope->kind == NODE_NUMBER) {
        return with_parameter(OP_LEAKY_RELU, x, slope);
    }
    return where_negative(x, with_parameter(OP_MUL, x, slope));
}

static void lower_leaky_relu(Op *op)
{
    op_return(op, leaky_relu(op));
}

static void lower_clamped_relu(Op *op)
{
    op_return(op, with_scalar(op, OP_MIN, leaky_relu(op), "beta"));
}

static void lower_elu(Op *op)
{
    Node *x = op_tensor(op, "x");
    Node *curve = node_with_number(OP_SUB, node_unary(OP_EXP, x), 1);
    op_return(op, where_negative(x, with_scalar(op, OP_MUL, curve, "alpha")));
}

static void lower_thresholded_relu(Op *op)
{
    Node *x = op_tensor(op, "x");
    Node *kept = node_binary(OP_LESS_EQUAL, op_scalar(op, "alpha"), x);
    op_return(op, node_select(kept, x, node_number(op->graph, x->dtype, 0)));
}

static Node *linear_activation(const Op *op)
{
    return with_scalar(op, OP_ADD, with_scalar(op, OP_MUL, op_tensor(op, "x"), "alpha"), "beta");
}

static void lower_linear_activation(Op *op)
{
    op_return(op, linear_activation(op));
}

static void lower_sigmoid_hard(Op *op)
{
    op_return(op, clamp_between(linear_activation(op), 0, 1));
}

static void lower_scaled_tanh(Op *op)
{
    Node *inner = with_scalar(op, OP_MUL, op_tensor(op, "x"), "beta");
    op_return(op, with_scalar(op, OP_MUL, node_unary(OP_TANH, inner), "alpha"));
}

static void lower_prelu(Op *op)
{
    Node *x = op_ranked(op, "x", 2, MAX_RANK);
    op_return(op, where_negative(x, with_channels(op, OP_MUL, x, "alpha")));
}

static void lower_softplus_parametric(Op *op)
{
    Node *inner = with_channels(op, OP_MUL, op_ranked(op, "x", 2, MAX_RANK), "beta");
    op_return(op, with_channels(op, OP_MUL, node_unary(OP_SOFTPLUS, inner), "alpha"));
}

static void lower_gelu(Op *op)
{
    enum {
        EXACT,
        BY_TANH,
        BY_SIGMOID,
    };
    Node *x = op_tensor(op, "x");
    const int mode = op_choice(
        op, "mode", CHOICES("EXACT", "TANH_APPROXIMATION", "SIGMOID_APPROXIMATION"), EXACT);
    if (mode == BY_SIGMOID) {
        Node *gate = node_unary(OP_SIGMOID, node_with_number(OP_MUL, x, 1.702));
        op_return(op, node_binary(OP_MUL, x, gate));
    } else {
        op_return(op, node_unary(mode == BY_TANH ? OP_GELU_TANH : OP_GELU, x));
    }
}

static void lower_softmax(Op *op)
{
    Node *x = op_tensor(op, "x");
    op_return(op, node_softmax(x, op_axis(op, "axis", x->shape.rank, -1)));
}

static const Parameter plain[] = {{"x", T_FLOAT, P_REQUIRED}, {0}};
static const Parameter with_alpha[] = {
    {"x", T_FLOAT, P_REQUIRED}, {"alpha", T_FLOAT, P_CONST}, {0}};
static const Parameter with_alpha_beta[] = {
    {"x", T_FLOAT, P_REQUIRED}, {"alpha", T_FLOAT, P_CONST}, {"beta", T_FLOAT, P_CONST}, {0}};

static const OpRow rows[] = {
    {.name = "relu", .parameters = plain, .lower = lower_relu},
    {.name = "relu6", .parameters = plain, .lower = lower_relu6},
    {.name = "sigmoid", .parameters = plain, .lower = lower_unary, .variant = OP_SIGMOID},
    {.name = "silu", .parameters = plain, .lower = lower_unary, .variant = OP_SILU},
    {.name = "softplus", .parameters = plain, .lower = lower_unary, .variant = OP_SOFTPLUS},
    {.name = "softsign", .parameters = plain, .lower = lower_softsign},
    {.name = "leaky_relu", .parameters = with_alpha, .lower = lower_leaky_relu},
    {.name = "elu", .parameters = with_alpha, .lower = lower_elu},
    {.name = "thresholded_relu", .parameters = with_alpha, .lower = lower_thresholded_relu},
    {.name = "clamped_relu", .parameters = with_alpha_beta, .lower = lower_clamped_relu},
    {.name = "linear_activation", .parameters = with_alpha_beta, .lower = lower_linear_activation},
    {.name = "scaled_tanh", .parameters = with_alpha_beta, .lower = lower_scaled_tanh},
    {.name = "sigmoid_hard", .parameters = with_alpha_beta, .lower = lower_sigmoid_hard},
    {.name = "prelu", .parameters = with_alpha, .lower = lower_prelu},
    {.name = "softplus_parametric",
     .parameters = with_alpha_beta,
     .lower = lower_softplus_parametric},
    {.name = "gelu",
     .parameters = PARAMETERS({"x", T_FLOAT, P_REQUIRED}, {"mode", T_STRING, P_OPTION}),
     .lower = lower_gelu},
    {.name = "softmax",
     .parameters = PARAMETERS({"x", T_FLOAT, P_REQUIRED}, {"axis", T_INT32, P_OPTION}),
     .lower = lower_softmax},
};

const OpFamily activation_ops = {"Activations", rows, COUNT_OF(rows)};
