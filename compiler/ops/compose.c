/* Compositions of primitives that several families of ops use. */
#include "ops/op.h"

Node *insert_axis(Node *x, int axis)
{
    return node_reshape(x, shape_insert(&x->shape, axis, size_of(1)));
}

Node *remove_axes(Node *x, AxisSet axes)
{
    Shape shape = {0};
    for (int axis = 0; axis < x->shape.rank; axis++) {
        if (!(axes & AXIS(axis))) {
            shape.dims[shape.rank++] = x->shape.dims[axis];
        }
    }
    return axes ? node_reshape(x, shape) : x;
}

Node *merge_axes(Node *x, int first, int end)
{
    const Shape outer = shape_part(&x->shape, 0, first);
    const Shape inner = shape_part(&x->shape, end, x->shape.rank);
    const Shape others = shape_join(&outer, &inner);
    return node_reshape(x, shape_insert(&others, first, shape_product(&x->shape, first, end)));
}

Node *along_axis(Node *vector, int axis, int rank)
{
    if (vector->shape.rank == 0) {
        return vector;
    }
    Shape shape = {.rank = rank};
    for (int i = 0; i < rank; i++) {
        shape.dims[i] = i == axis ? shape_elements(&vector->shape) : size_of(1);
    }
    return node_reshape(vector, shape);
}

Node *positions_along(Graph *graph, const Shape *shape, int axis)
{
    return along_axis(node_iota(graph, shape->dims[axis]), axis, shape->rank);
}

Size wrap_position(Size position, Size extent)
{
    return size_select(size_less(position, size_of(0)), size_add(position, extent), position);
}

Node *take_position(Node *x, int axis, Size position)
{
    return remove_axes(node_slice_axis(x, axis, position, size_of(1), 1), AXIS(axis));
}

/* The positions from `first` on, of an axis that is mirrored at its ends again and again. */
static Node *reflect_repeatedly(Node *x, int axis, Size first, Size count)
{
    Graph *graph = x->graph;
    const Size there_and_back = size_times(size_plus(x->shape.dims[axis], -1), 2);
    Node *period = node_size(graph, size_max(there_and_back, size_of(1)));
    Node *start = node_size(graph, first);
    Node *position = node_binary(OP_ADD, node_iota(graph, count), start);
    Node *rounds = node_binary(OP_FLOOR_DIV, position, period);
    Node *phase = node_binary(OP_SUB, position, node_binary(OP_MUL, rounds, period));
    return gather_axis(x, node_binary(OP_MIN, phase, node_binary(OP_SUB, period, phase)), axis);
}

static Node *margin(Node *x, int axis, Size width, bool at_end, PadMode mode, Node *filler)
{
    const Size extent = x->shape.dims[axis];
    const Shape shape = shape_with(&x->shape, axis, width);
    if (mode == PAD_REFLECT && !size_is(size_less(width, extent), 1)) {
        return reflect_repeatedly(x, axis, at_end ? extent : size_times(width, -1), width);
    }
    if (mode == PAD_REFLECT) {
        const Size start = at_end ? size_max(size_plus(extent, -2), size_of(0)) : width;
        return node_slice_axis(x, axis, start, width, -1);
    }
    if (mode == PAD_REPLICATE) {
        const Size edge = at_end ? size_plus(extent, -1) : size_of(0);
        return node_broadcast(node_slice_axis(x, axis, edge, size_of(1), 1), shape);
    }
    if (!filler) {
        return node_fill(x->graph, x->dtype, shape, 0);
    }
    return node_broadcast(node_retype(filler, x->dtype), shape);
}

Node *pad_axis(Node *x, int axis, Size before, Size after, PadMode mode, Node *filler)
{
    Node *parts[3];
    int count = 0;
    if (!size_is(before, 0)) {
        parts[count++] = margin(x, axis, before, false, mode, filler);
    }
    parts[count++] = x;
    if (!size_is(after, 0)) {
        parts[count++] = margin(x, axis, after, true, mode, filler);
    }
    return count == 1 ? x : node_concat(parts, count, axis);
}

Node *fit_shape(Node *x, Shape shape)
{
    if (shape_same(&x->shape, &shape)) {
        return x;
    }
    Node *zeros = node_fill(x->graph, x->dtype, shape, 0);
    if (size_is(shape_elements(&x->shape), 0)) {
        return zeros;
    }
    Range kept[MAX_RANK];
    for (int axis = 0; axis < shape.rank; axis++) {
        kept[axis] = (Range){size_of(0), size_min(x->shape.dims[axis], shape.dims[axis]), 1};
    }
    return node_update(zeros, node_slice(x, kept), kept);
}

Node *gather_axis(Node *x, Node *indices, int axis)
{
    Node *rows = node_gather(node_move_axis(x, axis, 0), indices);
    const int index_rank = indices->shape.rank;
    int order[MAX_RANK];
    for (int i = 0; i < rows->shape.rank; i++) {
        if (i < axis) {
            order[i] = index_rank + i;
        } else {
            order[i] = i < axis + index_rank ? i - axis : i;
        }
    }
    return node_transpose(rows, order);
}

static Node *scaled(Node *x, Size factor)
{
    return size_is(factor, 1) ? x : node_binary(OP_MUL, x, node_size(x->graph, factor));
}

static Node *lies_below(Node *index, Size extent)
{
    Node *not_negative = node_binary(OP_LESS, node_number(index->graph, DTYPE_INT32, -1), index);
    Node *below = node_binary(OP_LESS, index, node_size(index->graph, extent));
    return node_binary(OP_MIN, not_negative, below);
}

Node *flat_positions(const Shape *extents, Node *const *coordinates, int first, int count)
{
    if (extents->rank == 1) {
        return coordinates[0];
    }
    Graph *graph = coordinates[0]->graph;
    const Shape *grid = &coordinates[0]->shape;
    Node *position = NULL;
    Node *valid = NULL;
    for (int i = 0; i < count; i++) {
        Node *coordinate = node_cast(coordinates[i], DTYPE_INT32);
        Node *inside = lies_below(coordinate, extents->dims[first + i]);
        Node *offset = scaled(coordinate, shape_product(extents, first + i + 1, extents->rank));
        valid = valid ? node_binary(OP_MIN, valid, inside) : inside;
        position = position ? node_binary(OP_ADD, position, offset) : offset;
    }
    /* Adding the axes one by one keeps what folds into the weights down to a vector for each. */
    for (int axis = 0; axis < extents->rank; axis++) {
        const bool given = axis >= first && axis < first + count;
        if (!given && !size_is(grid->dims[axis], 1)) {
            Node *own = positions_along(graph, grid, axis);
            Node *offset = scaled(own, shape_product(extents, axis + 1, extents->rank));
            position = node_binary(OP_ADD, position, offset);
        }
    }
    return node_select(valid, position, node_number(graph, DTYPE_INT32, -1));
}

Node *gather_along_axis(Node *x, Node *indices, int axis)
{
    Node *positions = flat_positions(&x->shape, &indices, axis, 1);
    return node_gather(merge_axes(x, 0, x->shape.rank), positions);
}

Node *extreme_position(Node *x, int axis, bool smallest)
{
    return node_rank(x, axis, size_of(1), smallest);
}

Node *magnitude_of(Node *x)
{
    if (dtype_is_float(x->dtype)) {
        return node_unary(OP_ABS, x);
    }
    Node *negated = node_binary(OP_SUB, node_number(x->graph, x->dtype, 0), x);
    return node_binary(OP_MAX, x, negated);
}

Node *clamp_between(Node *x, double lower, double upper)
{
    return node_with_number(OP_MIN, node_with_number(OP_MAX, x, lower), upper);
}
