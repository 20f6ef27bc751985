/* Nodes that work along some axes of a tensor. */
#include "graph/build.h"

#include "graph/control.h"

static Node *along(Node *x, NodeKind kind, AxisSet axes)
{
    Node *node = graph_derive(x, kind, x->dtype, &x->shape);
    node->axes = axes;
    return node;
}

static void check_floats(const Node *x)
{
    if (!dtype_is_float(x->dtype)) {
        graph_fail(x->graph, "%s should be of a float type", node_type_string(x));
    }
}

Node *node_reduce(Operator op, Node *x, AxisSet axes)
{
    Shape shape = x->shape;
    for (int i = 0; i < shape.rank; i++) {
        shape.dims[i] = axes & AXIS(i) ? size_of(1) : shape.dims[i];
    }
    if (shape_same(&shape, &x->shape)) {
        return x;
    }
    Node *node = along(x, NODE_REDUCE, axes);
    node->shape = shape;
    node->as.op = op;
    return node;
}

Node *node_normalize(Node *x, AxisSet axes, bool centered, double epsilon)
{
    check_floats(x);
    Node *node = along(x, NODE_NORMALIZE, axes);
    node->as.normalize.centered = centered;
    node->as.normalize.epsilon = epsilon;
    return node;
}

Node *node_softmax(Node *x, int axis)
{
    check_floats(x);
    return along(x, NODE_SOFTMAX, AXIS(axis));
}

Node *node_scan(Node *x, int axis)
{
    return along(x, NODE_SCAN, AXIS(axis));
}

Node *node_rank(Node *x, int axis, Size count, bool ascending)
{
    const Size fits =
        size_mul(size_less_equal(size_of(0), count), size_less_equal(count, x->shape.dims[axis]));
    if (!graph_require(x->graph, fits, FAULT_SHAPE)) {
        graph_fail(x->graph, "cannot pick %s elements along axis %d of %s", size_string(count),
                   axis, node_type_string(x));
    }
    const Shape shape = shape_with(&x->shape, axis, count);
    Node *node = graph_derive(x, NODE_RANK, DTYPE_INT32, &shape);
    node->axes = AXIS(axis);
    node->as.ascending = ascending;
    return node;
}

Node *node_suppress(Node *boxes, Node *scores, Node *classes, Node *thresholds, Size count)
{
    const Shape each = shape_part(&boxes->shape, 0, 2);
    boxes = node_with_shape(boxes, &SHAPE(each.dims[0], each.dims[1], size_of(4)));
    scores = node_with_shape(scores, &each);
    classes = node_broadcast(classes, each);
    thresholds = node_reshape(thresholds, SHAPE(size_of(1), size_of(2)));
    Node *node = graph_derive(boxes, NODE_SUPPRESS, DTYPE_INT32, &SHAPE(each.dims[0], count));
    LIST_PUSH(node->inputs, scores);
    LIST_PUSH(node->inputs, classes);
    LIST_PUSH(node->inputs, thresholds);
    return node;
}
