/* Computing no more of a value than its users read, and undoing splits that are joined again. */
#include "fuse/rewrite.h"

enum {
    MAX_DEPTH = 24,
};

/* Consecutive positions along one axis. */
typedef struct {
    int axis;
    int64_t start;
    int64_t count;
    int depth;
} Cut;

static Node *narrow(const Rewrite *rewrite, Node *node, Cut cut);

static Cut along(Cut cut, int axis)
{
    cut.axis = axis;
    return cut;
}

static Node *narrow_map(const Rewrite *rewrite, const Node *node, Cut cut)
{
    Node *operands[3] = {0};
    for (int i = 0; i < node->inputs.count; i++) {
        const bool repeated = i > 0 && operand(node, i) == operand(node, i - 1);
        operands[i] = repeated ? operands[i - 1] : narrow(rewrite, operand(node, i), cut);
    }
    if (node->as.op >= OP_ROUND_F16 && node->as.op <= OP_RETYPE) {
        return node_cast(operands[0], node->dtype);
    }
    return node_map(node->as.op, operands, node->inputs.count);
}

/* Only when the cut lies within one part, so that nothing is copied. */
static Node *narrow_concat(const Rewrite *rewrite, const Node *node, Cut cut, bool owned)
{
    for (int i = 0; cut.axis == node->as.axis && i < node->inputs.count; i++) {
        const Size extent = operand(node, i)->shape.dims[cut.axis];
        if (!size_is_constant(extent) || cut.start < 0) {
            break;
        }
        if (cut.start + cut.count <= extent.constant) {
            cut.depth = owned ? cut.depth : MAX_DEPTH;
            return narrow(rewrite, operand(node, i), cut);
        }
        cut.start -= extent.constant;
    }
    return NULL;
}

static Node *narrow_reshape(const Rewrite *rewrite, const Node *node, Cut cut)
{
    Node *source = operand(node, 0);
    const Size outer = shape_product(&node->shape, 0, cut.axis);
    for (int axis = 0; axis < source->shape.rank; axis++) {
        if (size_same(source->shape.dims[axis], node->shape.dims[cut.axis]) &&
            size_same(shape_product(&source->shape, 0, axis), outer)) {
            return node_reshape(narrow(rewrite, source, along(cut, axis)),
                                shape_with(&node->shape, cut.axis, size_of(cut.count)));
        }
    }
    return NULL;
}

static Node *narrow_attention(const Rewrite *rewrite, const Node *node, Cut cut)
{
    Node *query = narrow(rewrite, operand(node, 0), cut);
    Node *mask = operand(node, 3) ? narrow(rewrite, operand(node, 3), cut) : NULL;
    return node_attend(query, operand(node, 1), operand(node, 2), mask, node->as.scale);
}

/* The cut part of a node that nothing else reads, computed from cut operands; or NULL. */
static Node *narrow_operands(const Rewrite *rewrite, const Node *node, Cut cut)
{
    Node *first = operand(node, 0);
    const bool cuts_tokens = cut.axis == node->shape.rank - 2;
    switch (node->kind) {
    case NODE_MAP:
        return narrow_map(rewrite, node, cut);
    case NODE_RESHAPE:
        return narrow_reshape(rewrite, node, cut);
    case NODE_TRANSPOSE:
        return node_view_like(narrow(rewrite, first, along(cut, node->as.permutation[cut.axis])),
                              node);
    case NODE_NORMALIZE:
        return node->axes & AXIS(cut.axis)
                   ? NULL
                   : node_normalize(narrow(rewrite, first, cut), node->axes,
                                    node->as.normalize.centered, node->as.normalize.epsilon);
    case NODE_MATMUL:
        return cuts_tokens
                   ? node_matmul(narrow(rewrite, first, cut), operand(node, 1), operand(node, 2))
                   : NULL;
    case NODE_ATTEND:
        return cuts_tokens ? narrow_attention(rewrite, node, cut) : NULL;
    default:
        return NULL;
    }
}

static Node *try_narrowing(const Rewrite *rewrite, Node *node, Cut cut)
{
    if (cut.depth++ >= MAX_DEPTH || node->constant || node->block != rewrite->graph->current) {
        return NULL;
    }
    const Origin *origin = rewrite->graph->origin;
    const bool owned = is_used_once(rewrite, node);
    rewrite->graph->origin = node->origin;
    Node *narrowed = NULL;
    if (node->kind == NODE_CONCAT) {
        narrowed = narrow_concat(rewrite, node, cut, owned);
    } else if (owned) {
        narrowed = narrow_operands(rewrite, node, cut);
    }
    rewrite->graph->origin = origin;
    return narrowed ? node_retype(narrowed, node->dtype) : NULL;
}

static Node *narrow(const Rewrite *rewrite, Node *node, Cut cut)
{
    if (cut.start == 0 && size_is(node->shape.dims[cut.axis], cut.count)) {
        return node;
    }
    Node *narrowed = try_narrowing(rewrite, node, cut);
    return narrowed ? narrowed
                    : node_slice_axis(node, cut.axis, size_of(cut.start), size_of(cut.count), 1);
}

static bool is_constant_run(const Range *range)
{
    return size_is_constant(range->start) && size_is_constant(range->count) && range->step == 1;
}

Node *narrow_to_slice(const Rewrite *rewrite, Node *node)
{
    const int axis = sliced_axis(node);
    if (axis < 0 || !is_constant_run(&node->as.ranges[axis]) ||
        !size_is_constant(operand(node, 0)->shape.dims[axis])) {
        return NULL;
    }
    const Range *range = &node->as.ranges[axis];
    return try_narrowing(rewrite, operand(node, 0),
                         (Cut){axis, range->start.constant, range->count.constant, 0});
}

/* Neighbouring parts of a concatenation that are neighbouring slices of one tensor. */
Node *join_slices(const Rewrite *rewrite, Node *node)
{
    (void)rewrite;
    if (node->kind != NODE_CONCAT) {
        return NULL;
    }
    const int axis = node->as.axis;
    NodeList parts = {0};
    for (int i = 0; i < node->inputs.count; i++) {
        Node *part = operand(node, i);
        Node *last = parts.count > 0 ? parts.items[parts.count - 1] : NULL;
        if (last && sliced_axis(last) == axis && sliced_axis(part) == axis &&
            operand(last, 0) == operand(part, 0)) {
            const Range *first = &last->as.ranges[axis];
            const Range *second = &part->as.ranges[axis];
            if (first->step == 1 && second->step == 1 &&
                size_same(size_add(first->start, first->count), second->start)) {
                parts.count--;
                part = node_slice_axis(operand(part, 0), axis, first->start,
                                       size_add(first->count, second->count), 1);
            }
        }
        LIST_PUSH(parts, part);
    }
    return parts.count < node->inputs.count ? node_concat(parts.items, parts.count, axis) : NULL;
}
