/* Nodes that rearrange elements without computing any. */
#include "graph/build.h"

#include "graph/control.h"

#include <assert.h>

Node *node_reshape(Node *x, Shape shape)
{
    if (shape_same(&x->shape, &shape)) {
        return x;
    }
    const Size fits = size_equals(shape_elements(&x->shape), shape_elements(&shape));
    if (!graph_require(x->graph, fits, FAULT_SHAPE)) {
        graph_fail(x->graph, "%s does not have as many elements as the shape %s",
                   node_type_string(x), shape_string(&shape));
    }
    Node *source = x->kind == NODE_RESHAPE ? x->inputs.items[0] : x;
    if (shape_same(&source->shape, &shape)) {
        return source;
    }
    return graph_derive(source, NODE_RESHAPE, x->dtype, &shape);
}

Node *node_transpose(Node *x, const int *permutation)
{
    const bool composes = x->kind == NODE_TRANSPOSE;
    int *composed = NEW_ARRAY(int, x->shape.rank);
    bool identity = true;
    for (int i = 0; i < x->shape.rank; i++) {
        composed[i] = composes ? x->as.permutation[permutation[i]] : permutation[i];
        identity &= composed[i] == i;
    }
    Node *source = composes ? x->inputs.items[0] : x;
    if (identity) {
        return source;
    }
    const Shape shape = shape_permute(&source->shape, composed);
    Node *node = graph_derive(source, NODE_TRANSPOSE, x->dtype, &shape);
    node->as.permutation = composed;
    return node;
}

Node *node_move_axis(Node *x, int from, int to)
{
    int permutation[MAX_RANK] = {0};
    int next = 0;
    for (int i = 0; i < x->shape.rank; i++) {
        next += next == from;
        permutation[i] = i == to ? from : next++;
    }
    return node_transpose(x, permutation);
}

static void check_range(const Node *x, int axis, const Range *range)
{
    if (size_lower(range->count) <= 0) {
        return;
    }
    const Size last = size_add(range->start, size_times(size_plus(range->count, -1), range->step));
    const int64_t extent = size_upper(x->shape.dims[axis]);
    if (size_upper(range->start) < 0 || size_upper(last) < 0 ||
        size_lower(range->start) >= extent || size_lower(last) >= extent) {
        graph_fail(x->graph, "positions %s to %s lie outside axis %d of %s",
                   size_string(range->start), size_string(last), axis, node_type_string(x));
    }
}

const Range *checked_ranges(const Node *x, const Range *ranges, Shape *shape)
{
    Range *copy = duplicate(ranges, (size_t)x->shape.rank * sizeof *ranges);
    bool whole = true;
    shape->rank = x->shape.rank;
    for (int i = 0; i < x->shape.rank; i++) {
        Range *range = &copy[i];
        check_range(x, i, range);
        range->step = size_upper(range->count) <= 1 ? 1 : range->step;
        range->start = size_is(range->count, 0) ? size_of(0) : range->start;
        shape->dims[i] = range->count;
        whole &= range_is_whole(range, x->shape.dims[i]);
    }
    return whole ? NULL : copy;
}

bool range_is_whole(const Range *range, Size extent)
{
    return size_is(range->start, 0) && range->step == 1 && size_same(range->count, extent);
}

Node *node_slice(Node *x, const Range *ranges)
{
    Shape shape = {0};
    const Range *kept = checked_ranges(x, ranges, &shape);
    if (!kept) {
        return x;
    }
    Node *node = graph_node(x->graph, NODE_SLICE, x->dtype, &shape);
    LIST_PUSH(node->inputs, x);
    node->as.ranges = kept;
    return graph_append(node);
}

void ranges_along(const Shape *shape, int axis, Range range, Range *ranges)
{
    for (int i = 0; i < shape->rank; i++) {
        ranges[i] = i == axis ? range : (Range){size_of(0), shape->dims[i], 1};
    }
}

Node *node_slice_axis(Node *x, int axis, Size start, Size count, int64_t step)
{
    Range ranges[MAX_RANK];
    ranges_along(&x->shape, axis, (Range){start, count, step}, ranges);
    return node_slice(x, ranges);
}

Node *node_reverse(Node *x, int axis)
{
    const Size extent = x->shape.dims[axis];
    return node_slice_axis(x, axis, size_plus(extent, -1), extent, -1);
}

Node *node_with_extent(Node *x, int axis, Size extent)
{
    if (!graph_require(x->graph, size_equals(x->shape.dims[axis], extent), FAULT_SHAPE)) {
        graph_fail(x->graph, "axis %d of %s should have size %s", axis, node_type_string(x),
                   size_string(extent));
    }
    return size_same(x->shape.dims[axis], extent) ? x
                                                  : node_slice_axis(x, axis, size_of(0), extent, 1);
}

Node *node_with_shape(Node *x, const Shape *shape)
{
    if (x->shape.rank != shape->rank) {
        graph_fail(x->graph, "%s should have the shape %s", node_type_string(x),
                   shape_string(shape));
    }
    for (int i = 0; i < shape->rank; i++) {
        x = node_with_extent(x, i, shape->dims[i]);
    }
    return x;
}

static bool can_be_one(Size extent)
{
    return size_lower(extent) <= 1 && size_upper(extent) >= 1;
}

static Shape with_rank(const Shape *shape, int rank)
{
    Shape result = *shape;
    while (result.rank < rank) {
        result = shape_insert(&result, 0, size_of(1));
    }
    return result;
}

Node *node_broadcast(Node *x, Shape shape)
{
    const Node *const given = x;
    x = node_reshape(x, with_rank(&x->shape, shape.rank));
    bool fits = x->shape.rank == shape.rank;
    for (int i = 0; fits && i < shape.rank; i++) {
        const Size extent = x->shape.dims[i];
        const Size equal = size_equals(extent, shape.dims[i]);
        if (!size_is(equal, 0) && (!can_be_one(extent) || size_is(shape.dims[i], 1))) {
            x = node_with_extent(x, i, shape.dims[i]);
        } else {
            const Size stretches = size_equals(extent, size_of(1));
            fits = graph_require(x->graph, size_max(equal, stretches), FAULT_SHAPE);
        }
    }
    if (!fits) {
        graph_fail(x->graph, "%s does not broadcast to the shape %s", node_type_string(given),
                   shape_string(&shape));
    }
    return shape_same(&x->shape, &shape) ? x : graph_derive(x, NODE_BROADCAST, x->dtype, &shape);
}

static Size broadcast_extents(Size a, Size b)
{
    if (size_is(a, 1) || size_is(b, 1) || size_same(a, b)) {
        return size_is(a, 1) ? b : a;
    }
    if (!can_be_one(a) || !can_be_one(b)) {
        return can_be_one(a) || size_is_constant(b) ? b : a;
    }
    if (size_lower(a) > 0 && size_lower(b) > 0) {
        return size_max(a, b);
    }
    return size_select(size_equals(a, size_of(1)), b, a);
}

Shape broadcast_shapes(Graph *graph, const Shape *a, const Shape *b)
{
    Shape result = with_rank(a, b->rank);
    const Shape other = with_rank(b, a->rank);
    for (int i = 0; i < result.rank; i++) {
        const Size left = result.dims[i];
        const Size right = other.dims[i];
        if (!can_be_one(left) && !can_be_one(right) && size_is(size_equals(left, right), 0)) {
            graph_fail(graph, "the shapes %s and %s do not broadcast: sizes must be equal, or 1",
                       shape_string(a), shape_string(b));
        }
        result.dims[i] = broadcast_extents(left, right);
    }
    return result;
}

Node *node_slide(Node *x, int axis, Size windows, Size size, int64_t step)
{
    const Shape outer = shape_with(&x->shape, axis, windows);
    const Shape shape = shape_insert(&outer, axis + 1, size);
    Node *node = graph_derive(x, NODE_SLIDE, x->dtype, &shape);
    node->as.slide.axis = axis;
    node->as.slide.step = step;
    return node;
}

Node *node_view_like(Node *x, const Node *view)
{
    switch (view->kind) {
    case NODE_RESHAPE:
        return node_reshape(x, view->shape);
    case NODE_TRANSPOSE:
        return node_transpose(x, view->as.permutation);
    case NODE_SLICE:
        return node_slice(x, view->as.ranges);
    case NODE_BROADCAST:
        return node_broadcast(x, view->shape);
    default:
        assert(view->kind == NODE_SLIDE);
        const int axis = view->as.slide.axis;
        return node_slide(x, axis, view->shape.dims[axis], view->shape.dims[axis + 1],
                          view->as.slide.step);
    }
}
