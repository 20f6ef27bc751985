/* Lists. A list is a tensor with one slot for each position of its first axis. One that can grow
 * has spare slots, and a length that says how many are in use. */
#include "ops/lowering.h"

static const Value *list_operand(const Op *op)
{
    const Value *list = op_value(op, "ls");
    if (!list->node) {
        op_fail(op, "ls", "%s must come from make_list", op_describe(op, "ls"));
    }
    return list;
}

static Size slots_in_use(const Value *list)
{
    const Size capacity = list->node->shape.dims[0];
    if (!list->length) {
        return capacity;
    }
    return size_clamp(node_to_sizes(list->length)[0], size_of(0), capacity);
}

static void return_list(Op *op, Node *slots, Node *length)
{
    const MilType type = {.kind = MIL_LIST, .dtype = slots->dtype};
    Value list = {.type = &type, .node = slots, .length = length};
    op_set_value(op, 0, &list);
}

/* The declared type repeats elem_shape. An unknown extent is 0 until the first write. */
static void lower_make_list(Op *op)
{
    const MilType *type = op_declared(op, 0);
    const Dtype dtype = op_dtype(op, "dtype", T_NUMBER | T_BOOL, DTYPE_FP32);
    const Size stated = op_has(op, "init_length") ? op_sizes(op, "init_length", 1)[0] : size_of(1);
    Shape shape = SHAPE(op_bounded(op, stated, 1));
    for (int axis = 0; axis < type->rank; axis++) {
        shape.dims[shape.rank++] = size_of(type->dims[axis] == MIL_UNKNOWN ? 0 : type->dims[axis]);
    }
    Node *slots = node_fill(op->graph, dtype, shape, 0);
    const bool grows = op_bool(op, "dynamic_length", true);
    return_list(op, slots, grows ? node_size(op->graph, shape.dims[0]) : NULL);
}

static void lower_list_length(Op *op)
{
    op_return(op, node_size(op->graph, slots_in_use(list_operand(op))));
}

static void lower_list_read(Op *op)
{
    const Value *list = list_operand(op);
    const Size index = op_sizes(op, "index", 1)[0];
    const Size position = op_position(op, "index", index, size_of(1), slots_in_use(list));
    op_return(op, take_position(list->node, 0, position));
}

static void lower_list_gather(Op *op)
{
    const Value *list = list_operand(op);
    Node *used = node_slice_axis(list->node, 0, size_of(0), slots_in_use(list), 1);
    op_return(op, node_gather(used, op_ranked(op, "indices", 1, 1)));
}

/* The list's slots, in the shape of the `rows` to be written and with room for position `last`. */
static Node *slots_for(const Op *op, const Value *list, const Node *rows, Size last)
{
    const MilType *type = list->type;
    bool fits = rows->dtype == type->dtype && rows->shape.rank == type->rank + 1;
    for (int axis = 0; fits && axis < type->rank; axis++) {
        fits = type->dims[axis] == MIL_UNKNOWN ||
               !size_is(size_equals(rows->shape.dims[axis + 1], size_of(type->dims[axis])), 0);
    }
    if (!fits) {
        op_fail(op, "value", "%s does not fit the elements of a %s", op_describe(op, "value"),
                mil_type_string(type));
    }
    Size capacity = list->node->shape.dims[0];
    if (list->length && !size_is(size_less(last, capacity), 1)) {
        const int64_t bound = op_data_bound(op, 1);
        const bool unbounded = size_is_from_data(last) && size_upper(last) >= bound;
        const int64_t needed = unbounded ? bound : size_upper(last) + 1;
        capacity = size_of(needed > size_upper(capacity) ? needed : size_upper(capacity));
    }
    return fit_shape(list->node, shape_with(&rows->shape, 0, capacity));
}

static Node *length_after_write(const Op *op, const Value *list, Size last)
{
    if (!list->length) {
        return NULL;
    }
    return node_binary(OP_MAX, list->length, node_size(op->graph, size_plus(last, 1)));
}

static void lower_list_write(Op *op)
{
    const Value *list = list_operand(op);
    Node *row = insert_axis(op_tensor(op, "value"), 0);
    const Size index = op_sizes(op, "index", 1)[0];
    Node *slots = slots_for(op, list, row, index);
    const Size position = op_position(op, "index", index, size_of(1), slots->shape.dims[0]);
    Range ranges[MAX_RANK];
    ranges_along(&row->shape, 0, (Range){position, size_of(1), 1}, ranges);
    slots = node_update(slots, row, ranges);
    return_list(op, slots, length_after_write(op, list, position));
}

/* -1 if there are none. */
static Size largest_index(Node *indices)
{
    const Size count = indices->shape.dims[0];
    if (indices->kind == NODE_IOTA) {
        return size_plus(count, -1);
    }
    const bool few = size_is_constant(count) && count.constant <= MAX_SIZE_ELEMENTS;
    const Size *known = few ? node_known_sizes(indices) : NULL;
    if (!known) {
        return size_max(node_to_sizes(node_reduce(OP_MAX, indices, AXIS(0)))[0], size_of(-1));
    }
    Size largest = size_of(-1);
    for (int i = 0; i < count.constant; i++) {
        largest = size_max(largest, known[i]);
    }
    return largest;
}

static void lower_list_scatter(Op *op)
{
    const Value *list = list_operand(op);
    Node *indices = op_ranked(op, "indices", 1, 1);
    Node *rows = op_ranked(op, "value", 1, MAX_RANK);
    rows = op_with_shape(op, "value", rows, shape_with(&rows->shape, 0, indices->shape.dims[0]));
    const Size last = list->length ? largest_index(indices) : size_of(-1);
    Node *slots = node_scatter(OP_REPLACE, slots_for(op, list, rows, last), indices, rows);
    const Size last_slot = size_plus(slots->shape.dims[0], -1);
    return_list(op, slots, length_after_write(op, list, size_min(last, last_slot)));
}

static const OpRow rows[] = {
    {.name = "make_list",
     .parameters = PARAMETERS(
         {"init_length", T_INT32, P_OPTIONAL}, {"dynamic_length", T_BOOL, P_OPTION},
         {"elem_shape", T_INT32 | T_STRING, P_OPTION | P_VARIADIC}, {"dtype", T_STRING, P_OPTION}),
     .lower = lower_make_list},
    {.name = "list_length",
     .parameters = PARAMETERS({"ls", T_LIST, P_REQUIRED}),
     .lower = lower_list_length},
    {.name = "list_write",
     .parameters = PARAMETERS({"ls", T_LIST, P_REQUIRED}, {"index", T_INT32, P_REQUIRED},
                              {"value", T_DATA, P_REQUIRED}),
     .lower = lower_list_write},
    {.name = "list_read",
     .parameters = PARAMETERS({"ls", T_LIST, P_REQUIRED}, {"index", T_INT32, P_REQUIRED}),
     .lower = lower_list_read},
    {.name = "list_scatter",
     .parameters = PARAMETERS({"ls", T_LIST, P_REQUIRED}, {"indices", T_INT32, P_REQUIRED},
                              {"value", T_DATA, P_REQUIRED}),
     .lower = lower_list_scatter},
    {.name = "list_gather",
     .parameters = PARAMETERS({"ls", T_LIST, P_REQUIRED}, {"indices", T_INT32, P_REQUIRED}),
     .lower = lower_list_gather},
};

const OpFamily list_ops = {"Lists", rows, COUNT_OF(rows)};
