/* The ops that give the same elements another shape. */
#include "ops/lowering.h"

static void lower_identity(Op *op)
{
    op_set_value(op, 0, op_value(op, "x"));
}

static void lower_shape(Op *op)
{
    const Shape *shape = &op_tensor(op, "x")->shape;
    op_return(op, node_sizes(op->graph, shape->dims, shape->rank));
}

static void return_reshaped(Op *op, Node *x, Shape shape)
{
    const Size count = shape_elements(&x->shape);
    if (size_is(size_equals(shape_elements(&shape), count), 0)) {
        op_fail(op, "x", "%s cannot take the shape %s, which has another number of elements",
                op_describe(op, "x"), shape_string(&shape));
    }
    op_return(op, node_reshape(x, shape));
}

/* Whether an entry of `shape` is read from data, and is not some tensor's extent. */
static bool is_raw_data(Size entry)
{
    return size_is_from_data(entry) && size_lower(entry) < 0;
}

/* Whether it may be one of the codes 0 and -1. */
static bool may_be_code(Size entry)
{
    return size_is_constant(entry) || is_raw_data(entry);
}

/* Replaces each 0 by the input's extent, with the axes matched from the right. */
static Shape with_copied_extents(const Shape *input, const Size *entries, int rank)
{
    Shape shape = {.rank = rank};
    const bool empty = size_is(shape_elements(input), 0);
    for (int axis = 0; axis < rank; axis++) {
        const int source = axis + input->rank - rank;
        const Size copied = source < 0 ? size_of(1) : input->dims[source];
        shape.dims[axis] = entries[axis];
        if (!empty && may_be_code(entries[axis])) {
            const Size is_zero = size_equals(entries[axis], size_of(0));
            shape.dims[axis] = size_select(is_zero, copied, entries[axis]);
        }
    }
    return shape;
}

static Size asks_for_rest(Size entry)
{
    return may_be_code(entry) ? size_equals(entry, size_of(-1)) : size_of(0);
}

/* Replaces a -1 by what the other extents leave. */
static Shape with_rest(const Op *op, Shape shape, Size count)
{
    Size others = size_of(1);
    Size asking = size_of(0);
    for (int axis = 0; axis < shape.rank; axis++) {
        const Size asks = asks_for_rest(shape.dims[axis]);
        others = size_mul(others, size_select(asks, size_of(1), shape.dims[axis]));
        asking = size_add(asking, asks);
    }
    if (size_lower(asking) > 1) {
        op_fail(op, "shape", "the shape has more than one -1");
    }
    if (size_is(asking, 0)) {
        return shape;
    }
    const Size rest = size_div(count, others);
    for (int axis = 0; axis < shape.rank; axis++) {
        shape.dims[axis] = size_select(asks_for_rest(shape.dims[axis]), rest, shape.dims[axis]);
    }
    return shape;
}

/* No extent of a tensor exceeds its number of elements, but memory is planned for their product. */
static int64_t entry_bound(const Op *op, int64_t elements, int from_data)
{
    if (elements > 0 && (from_data <= 1 || extents_are_bounded(elements, from_data))) {
        return elements;
    }
    return op_data_bound(op, from_data);
}

static void lower_reshape(Op *op)
{
    Node *x = op_tensor(op, "x");
    const int rank = op_declared(op, 0)->rank;
    const Size count = shape_elements(&x->shape);
    const Size *entries = op_sizes(op, "shape", rank);
    const int64_t limit = entry_bound(op, size_upper(count), count_from_data(entries, rank));
    Size *bounded = NEW_ARRAY(Size, rank);
    for (int axis = 0; axis < rank; axis++) {
        bounded[axis] = entries[axis];
        if (is_raw_data(entries[axis])) {
            bounded[axis] = graph_bound(op->graph, entries[axis], -1, limit, FAULT_SHAPE);
        }
    }
    Shape shape = with_rest(op, with_copied_extents(&x->shape, bounded, rank), count);
    for (int axis = 0; axis < rank; axis++) {
        if (size_upper(shape.dims[axis]) > limit && is_raw_data(entries[axis])) {
            shape.dims[axis] = graph_bound(op->graph, shape.dims[axis], 0, limit, FAULT_SHAPE);
        }
        shape.dims[axis] = op_extent(op, axis, shape.dims[axis]);
    }
    return_reshaped(op, x, shape);
}

static int64_t listed_int(const Op *op, const char *name, int index)
{
    const MilValue *literal = op_value_at(op, name, index)->literal;
    if (op_count(op, name) != op_count(op, "ref_tensors") || !literal || !literal->data ||
        mil_type_elements(literal->type) != 1) {
        op_fail(op, name, "%s must hold one inline scalar for each of ref_tensors", name);
    }
    return element_integer(literal->type->dtype, literal->data, 0);
}

/* As Python limits the end of a slice. */
static int slice_end(int64_t position, int rank)
{
    if (position < 0) {
        return position < -rank ? 0 : (int)position + rank;
    }
    return position > rank ? rank : (int)position;
}

static void lower_reshape_like(Op *op)
{
    Node *x = op_tensor(op, "x");
    const NodeList references = op_tensors(op, "ref_tensors");
    Shape shape = {0};
    for (int i = 0; i < references.count; i++) {
        const Shape *reference = &references.items[i]->shape;
        const int first = slice_end(listed_int(op, "begins", i), reference->rank);
        const int stated_end = slice_end(listed_int(op, "ends", i), reference->rank);
        const int end = listed_int(op, "end_masks", i) ? reference->rank : stated_end;
        for (int axis = first; axis < end; axis++) {
            op_check_rank(op, shape.rank + 1);
            shape.dims[shape.rank++] = reference->dims[axis];
        }
    }
    return_reshaped(op, x, shape);
}

static void lower_expand_dims(Op *op)
{
    Node *x = op_tensor(op, "x");
    op_check_rank(op, (int64_t)x->shape.rank + op_length(op, "axes"));
    Shape shape = {.rank = x->shape.rank + op_length(op, "axes")};
    const AxisSet added = op_axes(op, "axes", shape.rank);
    int source = 0;
    for (int axis = 0; axis < shape.rank; axis++) {
        shape.dims[axis] = added & AXIS(axis) ? size_of(1) : x->shape.dims[source++];
    }
    op_return(op, node_reshape(x, shape));
}

/* A rank cannot depend on the call, so the declared one says how many `?` axes go. */
static void lower_squeeze(Op *op)
{
    Node *x = op_tensor(op, "x");
    const MilType *type = op_value(op, "x")->type;
    const AxisSet listed = op_axes(op, "axes", x->shape.rank);
    int surplus = x->shape.rank - op_declared(op, 0)->rank;
    AxisSet removed = 0;
    enum {
        DECLARED_ONE,
        ALWAYS_ONE,
        SOMETIMES_ONE,
    };
    for (int choice = DECLARED_ONE; choice <= SOMETIMES_ONE; choice++) {
        for (int axis = 0; axis < x->shape.rank; axis++) {
            const Size is_one = size_equals(x->shape.dims[axis], size_of(1));
            const bool chosen[] = {
                [DECLARED_ONE] = type->dims[axis] == 1,
                [ALWAYS_ONE] = surplus > 0 && size_is(is_one, 1),
                [SOMETIMES_ONE] = surplus > 0 && !size_is(is_one, 0),
            };
            if ((listed & ~removed & AXIS(axis)) && chosen[choice]) {
                x = node_with_extent(x, axis, size_of(1));
                removed |= AXIS(axis);
                surplus--;
            }
        }
    }
    op_return(op, remove_axes(x, removed));
}

static void lower_flatten2d(Op *op)
{
    Node *x = op_tensor(op, "x");
    const int rank = x->shape.rank;
    const int axis = op_int(op, "axis", 1) == rank ? rank : op_axis(op, "axis", rank, 1);
    const Size rows = shape_product(&x->shape, 0, axis);
    const Size columns = shape_product(&x->shape, axis, rank);
    op_return(op, node_reshape(x, SHAPE(rows, columns)));
}

static const OpRow rows[] = {
    {.name = "identity",
     .parameters = PARAMETERS({"x", T_DATA | T_LIST, P_REQUIRED}),
     .lower = lower_identity},
    {.name = "shape", .parameters = PARAMETERS({"x", T_DATA, P_REQUIRED}), .lower = lower_shape},
    {.name = "reshape",
     .parameters = PARAMETERS({"x", T_DATA, P_REQUIRED}, {"shape", T_INDEX, P_REQUIRED}),
     .lower = lower_reshape},
    {.name = "reshape_like",
     .since = OPSET_IOS16,
     .parameters = PARAMETERS({"x", T_DATA, P_REQUIRED}, {"ref_tensors", T_DATA, P_VARIADIC},
                              {"begins", T_INT32, P_CONST | P_VARIADIC},
                              {"ends", T_INT32, P_CONST | P_VARIADIC},
                              {"end_masks", T_BOOL, P_CONST | P_VARIADIC}),
     .lower = lower_reshape_like},
    {.name = "expand_dims",
     .parameters = PARAMETERS({"x", T_DATA, P_REQUIRED}, {"axes", T_INT32, P_CONST}),
     .lower = lower_expand_dims},
    {.name = "squeeze",
     .parameters = PARAMETERS({"x", T_DATA, P_REQUIRED}, {"axes", T_INT32, P_OPTION}),
     .lower = lower_squeeze},
    {.name = "flatten2d",
     .parameters = PARAMETERS({"x", T_DATA, P_REQUIRED}, {"axis", T_INT32, P_OPTION}),
     .lower = lower_flatten2d},
};

const OpFamily shape_ops = {"Shapes", rows, COUNT_OF(rows)};
