/* Nodes that put a tensor together from others. */
#include "graph/build.h"

#include "graph/control.h"

static void check_same_kind(const Node *a, const Node *b)
{
    if (dtype_is_float(a->dtype) != dtype_is_float(b->dtype)) {
        graph_fail(a->graph, "%s and %s should be of one type", node_type_string(a),
                   node_type_string(b));
    }
}

static void check_indexing(const Node *x, const Node *indices)
{
    if (x->shape.rank == 0 || dtype_is_float(indices->dtype)) {
        graph_fail(x->graph, "%s cannot index %s", node_type_string(indices), node_type_string(x));
    }
}

/* The shape of a concatenation, preferring extents that are known now. */
static Shape joined_shape(Node *const *parts, int count, int axis)
{
    Shape shape = shape_with(&parts[0]->shape, axis, size_of(0));
    for (int i = 0; i < count; i++) {
        const Shape *part = &parts[i]->shape;
        check_same_kind(parts[0], parts[i]);
        bool fits = part->rank == shape.rank && axis < shape.rank;
        for (int j = 0; fits && j < shape.rank; j++) {
            if (j == axis) {
                shape.dims[j] = size_add(shape.dims[j], part->dims[j]);
            } else if (size_is(size_equals(shape.dims[j], part->dims[j]), 0)) {
                fits = false;
            } else if (size_is_constant(part->dims[j])) {
                shape.dims[j] = part->dims[j];
            }
        }
        if (!fits) {
            graph_fail(parts[0]->graph, "%s and %s may differ only along axis %d",
                       node_type_string(parts[0]), node_type_string(parts[i]), axis);
        }
    }
    return shape;
}

Node *node_concat(Node *const *parts, int count, int axis)
{
    const Shape shape = joined_shape(parts, count, axis);
    const Node *typical = parts[0];
    NodeList inputs = {0};
    for (int i = 0; i < count; i++) {
        const Shape wanted = shape_with(&shape, axis, parts[i]->shape.dims[axis]);
        Node *part = node_with_shape(parts[i], &wanted);
        if (node_is_number(typical, NULL) && !node_is_number(part, NULL)) {
            typical = part;
        }
        if (!size_is(wanted.dims[axis], 0) || (i == count - 1 && inputs.count == 0)) {
            LIST_PUSH(inputs, part);
        }
    }
    if (inputs.count == 1) {
        return node_retype(inputs.items[0], typical->dtype);
    }
    Node *node = graph_node(typical->graph, NODE_CONCAT, typical->dtype, &shape);
    node->inputs = inputs;
    node->as.axis = axis;
    return graph_append(node);
}

Node *node_update(Node *x, Node *update, const Range *ranges)
{
    check_same_kind(x, update);
    Shape shape = {0};
    const Range *kept = checked_ranges(x, ranges, &shape);
    update = node_with_shape(update, &shape);
    if (!kept) {
        return node_retype(update, x->dtype);
    }
    Node *node = graph_derive(x, NODE_UPDATE, x->dtype, &x->shape);
    LIST_PUSH(node->inputs, update);
    node->as.ranges = kept;
    return node;
}

static Node *append_gather(Node *x, Node *indices, int index_rank)
{
    check_indexing(x, indices);
    const Shape outer = shape_part(&indices->shape, 0, index_rank);
    const Shape inner = shape_remove(&x->shape, 0);
    const Shape shape = shape_join(&outer, &inner);
    Node *node = graph_derive(x, NODE_GATHER, x->dtype, &shape);
    LIST_PUSH(node->inputs, indices);
    return node;
}

Node *node_gather(Node *x, Node *indices)
{
    return append_gather(x, indices, indices->shape.rank);
}

Node *node_blend(Node *x, Node *indices, Node *weights)
{
    check_same_kind(x, weights);
    const Shape shape = broadcast_shapes(x->graph, &indices->shape, &weights->shape);
    indices = node_broadcast(indices, shape);
    weights = node_broadcast(weights, shape);
    Node *node = append_gather(x, indices, shape.rank - 1);
    LIST_PUSH(node->inputs, weights);
    return node;
}

Node *node_scatter(Operator op, Node *x, Node *indices, Node *updates)
{
    check_indexing(x, indices);
    check_same_kind(x, updates);
    const Size count = shape_elements(&indices->shape);
    const Shape shape = shape_with(&x->shape, 0, count);
    indices = node_reshape(indices, SHAPE(count));
    updates = node_with_shape(updates, &shape);
    Node *node = graph_derive(x, NODE_SCATTER, x->dtype, &x->shape);
    LIST_PUSH(node->inputs, indices);
    LIST_PUSH(node->inputs, updates);
    node->as.op = op;
    return node;
}
