/* Primitives that converters spell out in several ops: silu, norms and softmax. */
#include "fuse/rewrite.h"

Node *fuse_activation(const Rewrite *rewrite, Node *node)
{
    for (int i = 0; node_is_map(node, OP_MUL) && i < 2; i++) {
        Node *x = operand(node, i);
        const Node *gate = operand(node, 1 - i);
        if (node_is_map(gate, OP_SIGMOID) && operand(gate, 0) == x && is_used_once(rewrite, gate)) {
            rename_op(x->graph, "silu");
            return node_unary(OP_SILU, x);
        }
    }
    return NULL;
}

static bool is_uniform_along(Node *node, AxisSet axes)
{
    const Shape *shape = &before_broadcast(node)->shape;
    bool uniform = true;
    for (int i = 0; i < shape->rank; i++) {
        uniform &= !(axes & AXIS(i)) || size_is(shape->dims[i], 1);
    }
    return uniform;
}

/* The x of concat(x, -x) along one of `axes`, or NULL. */
static Node *mirrored_half(const Node *node, AxisSet axes)
{
    double factor = 0;
    const bool mirrored = node->kind == NODE_CONCAT && node->inputs.count == 2 &&
                          (axes & AXIS(node->as.axis)) &&
                          is_map_with_number(operand(node, 1), OP_MUL, &factor) && factor == -1 &&
                          operand(operand(node, 1), 0) == operand(node, 0);
    return mirrored ? operand(node, 0) : NULL;
}

Node *fuse_norm(const Rewrite *rewrite, Node *node)
{
    (void)rewrite;
    if (node->kind != NODE_NORMALIZE || !node->as.normalize.centered) {
        return NULL;
    }
    const double epsilon = node->as.normalize.epsilon;
    const Node *input = operand(node, 0);

    /* Centering undoes any earlier shift, such as by the mean. */
    if (node_is_map(input, OP_SUB) && is_uniform_along(operand(input, 1), node->axes)) {
        return node_normalize(operand(input, 0), node->axes, true, epsilon);
    }

    /* Models made for the Neural Engine get an RMS norm by giving x a mean of zero. */
    Node *x = mirrored_half(input, node->axes);
    if (!x) {
        return NULL;
    }
    Node *normalized = node_normalize(x, node->axes, false, epsilon);
    Node *negated = node_with_number(OP_MUL, normalized, -1);
    return node_concat((Node *[]){normalized, negated}, 2, input->as.axis);
}

/* The axis along which `node` is `op` folded over x and stretched back, or -1. */
static int folded_axis(Node *node, Operator op, const Node *x)
{
    const Node *fold = before_broadcast(node);
    if (fold->kind != NODE_REDUCE || fold->as.op != op || operand(fold, 0) != x) {
        return -1;
    }
    for (int axis = 0; axis < x->shape.rank; axis++) {
        if (fold->axes == AXIS(axis)) {
            return axis;
        }
    }
    return -1;
}

/* e / sum(e), where e = exp(x - max(x)). */
Node *fuse_softmax(const Rewrite *rewrite, Node *node)
{
    (void)rewrite;
    if (!node_is_map(node, OP_DIV) || !node_is_map(operand(node, 0), OP_EXP)) {
        return NULL;
    }
    const Node *exponentials = operand(node, 0);
    const Node *shifted = operand(exponentials, 0);
    const int axis = folded_axis(operand(node, 1), OP_ADD, exponentials);
    if (axis < 0 || !node_is_map(shifted, OP_SUB)) {
        return NULL;
    }
    Node *x = operand(shifted, 0);
    if (folded_axis(operand(shifted, 1), OP_MAX, x) != axis) {
        return NULL;
    }
    rename_op(x->graph, "softmax");
    return node_softmax(x, axis);
}
