/* Elementwise nodes. Their operands all have their shape. */
#include "graph/build.h"

#include "milrt.h"

#include <math.h>

static Node *append_map(Operator op, Dtype dtype, Node *const *operands, int count)
{
    Graph *graph = operands[0]->graph;
    Shape shape = operands[0]->shape;
    for (int i = 1; i < count; i++) {
        shape = broadcast_shapes(graph, &shape, &operands[i]->shape);
    }
    NodeList inputs = {0};
    for (int i = 0; i < count; i++) {
        const bool repeated = i > 0 && operands[i] == operands[i - 1];
        Node *input = repeated ? inputs.items[i - 1] : node_broadcast(operands[i], shape);
        LIST_PUSH(inputs, input);
    }
    Node *node = graph_node(graph, NODE_MAP, dtype, &shape);
    node->inputs = inputs;
    node->as.op = op;
    return graph_append(node);
}

static void check_kind(Operator op, const Node *x)
{
    const bool floats = dtype_is_float(x->dtype);
    const OperatorInfo *info = operator_info(op);
    if (!operator_routine(op, floats) && !(floats && info->with_number)) {
        graph_fail(x->graph, "%s does not take %s", info->name, node_type_string(x));
    }
}

static Dtype common_dtype(const Node *x, const Node *y)
{
    if (dtype_is_float(x->dtype) != dtype_is_float(y->dtype)) {
        graph_fail(x->graph, "%s and %s should be of one type", node_type_string(x),
                   node_type_string(y));
    }
    return node_is_number(x, NULL) && !node_is_number(y, NULL) ? y->dtype : x->dtype;
}

Node *node_unary(Operator op, Node *x)
{
    check_kind(op, x);
    return append_map(op, x->dtype, &x, 1);
}

static bool is_power_of_two(double number)
{
    int exponent = 0;
    return fabs(frexp(number, &exponent)) == 0.5 && exponent > -100 && exponent < 100;
}

/* A cheaper way to get the same value, or NULL. */
static Node *simplify_with_number(Operator op, Node *x, double number)
{
    const bool keeps = ((op == OP_ADD || op == OP_SUB) && number == 0) ||
                       ((op == OP_MUL || op == OP_DIV || op == OP_POW) && number == 1) ||
                       (op == OP_MAX && number == -INFINITY) ||
                       (op == OP_MIN && number == INFINITY);
    if (keeps) {
        return x;
    }
    if (op == OP_POW && (number == 2 || number == 3)) {
        Node *square = node_binary(OP_MUL, x, x);
        return number == 2 ? square : node_binary(OP_MUL, square, x);
    }
    if (!dtype_is_float(x->dtype)) {
        return NULL;
    }
    if (op == OP_POW && number == 0.5) {
        return node_unary(OP_SQRT, x);
    }
    if (op == OP_DIV && is_power_of_two(number)) {
        return node_with_number(OP_MUL, x, 1 / number);
    }
    return op == OP_SUB ? node_with_number(OP_ADD, x, -number) : NULL;
}

Node *node_binary(Operator op, Node *x, Node *y)
{
    const Dtype dtype = common_dtype(x, y);
    check_kind(op, x);
    if (operator_info(op)->commutes && node_is_number(x, NULL) && !node_is_number(y, NULL)) {
        return node_binary(op, y, x);
    }
    double number = 0;
    if (node_is_number(y, &number)) {
        Node *simpler = simplify_with_number(op, x, number);
        if (simpler) {
            return node_broadcast(simpler, broadcast_shapes(x->graph, &x->shape, &y->shape));
        }
    }
    return append_map(op, operator_info(op)->compares ? DTYPE_BOOL : dtype, (Node *[]){x, y}, 2);
}

Node *node_with_number(Operator op, Node *x, double number)
{
    const Dtype dtype = dtype_is_float(x->dtype) ? DTYPE_FP32 : DTYPE_INT32;
    return node_binary(op, x, node_number(x->graph, dtype, number));
}

Node *node_select(Node *condition, Node *if_true, Node *if_false)
{
    if (dtype_is_float(condition->dtype)) {
        graph_fail(condition->graph, "the condition is %s, not bool", node_type_string(condition));
    }
    return append_map(OP_SELECT, common_dtype(if_true, if_false),
                      (Node *[]){condition, if_true, if_false}, 3);
}

Node *node_map(Operator op, Node *const *operands, int count)
{
    if (count == 3) {
        return node_select(operands[0], operands[1], operands[2]);
    }
    return count == 2 ? node_binary(op, operands[0], operands[1]) : node_unary(op, operands[0]);
}

Node *node_retype(Node *x, Dtype dtype)
{
    if (dtype_is_float(x->dtype) != dtype_is_float(dtype)) {
        graph_fail(x->graph, "%s should be of type %s", node_type_string(x), dtype_name(dtype));
    }
    double number = 0;
    if (x->dtype != dtype && node_is_number(x, &number)) {
        return node_fill(x->graph, dtype, x->shape, number);
    }
    return x->dtype == dtype ? x : append_map(OP_RETYPE, dtype, &x, 1);
}

static double cast_number(double number, Dtype dtype)
{
    if (dtype == DTYPE_FP16) {
        return milrt_f16_to_float(milrt_f16_from_float((float)number));
    }
    if (dtype == DTYPE_BOOL) {
        return number != 0;
    }
    if (dtype_is_float(dtype)) {
        return (float)number;
    }
    return isnan(number) ? 0 : fmax(INT32_MIN, fmin(INT32_MAX, trunc(number)));
}

Node *node_cast(Node *x, Dtype dtype)
{
    double number = 0;
    if (x->dtype == dtype) {
        return x;
    }
    if (node_is_number(x, &number)) {
        return node_fill(x->graph, dtype, x->shape, cast_number(number, dtype));
    }
    if (dtype == DTYPE_BOOL) {
        return node_with_number(OP_NOT_EQUAL, x, 0);
    }
    if (!dtype_is_float(dtype)) {
        return dtype_is_float(x->dtype) ? append_map(OP_TO_INT, dtype, &x, 1)
                                        : node_retype(x, dtype);
    }
    if (!dtype_is_float(x->dtype)) {
        const bool exact = dtype_bits(x->dtype) <= 8;
        x = append_map(OP_TO_FLOAT, exact ? dtype : DTYPE_FP32, &x, 1);
    }
    return dtype == DTYPE_FP16 && x->dtype != dtype ? append_map(OP_ROUND_F16, dtype, &x, 1)
                                                    : node_retype(x, dtype);
}
