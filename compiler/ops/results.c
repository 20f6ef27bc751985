/* Checking an op's results against their declared types, and bounding extents that data gives. */
#include "ops/lowering.h"

enum {
    /* Beyond these, the upper bounds of extents are those of their integer type, not of use. */
    MAX_BOUNDED_EXTENT = 1 << 24,
    MAX_BOUNDED_ELEMENTS = 1 << 26,
    /* What the default bounds of one tensor's extents may multiply to. */
    DEFAULT_ELEMENTS = 1 << 21,
};

int op_result_count(const Op *op)
{
    return op->mil->outputs.count;
}

static const MilVariable *result_variable(const Op *op, int index)
{
    if (index >= op_result_count(op)) {
        op_fail(op, NULL, "the op gives at least %d result%s, but %d are declared", index + 1,
                index == 0 ? "" : "s", op_result_count(op));
    }
    return op->mil->outputs.items[index];
}

const MilType *op_declared(const Op *op, int index)
{
    return result_variable(op, index)->type;
}

_Noreturn static void fail_declared(const Op *op, const MilVariable *variable, const char *found)
{
    fail_at(variable->place, "%s: '%s' is declared as %s, but is %s", op_title(op->mil),
            variable->name, mil_type_string(variable->type), found);
}

static bool can_equal(Size extent, int64_t number)
{
    return !size_is(size_equals(extent, size_of(number)), 0);
}

/* A list's first axis counts its slots, and is not part of its type. */
static Node *node_as_declared(const Op *op, Node *node, const MilVariable *variable, bool is_list)
{
    const MilType *type = variable->type;
    const int first = is_list;
    bool fits = type->kind == (is_list ? MIL_LIST : MIL_TENSOR) && node->dtype == type->dtype &&
                node->shape.rank == type->rank + first;
    for (int axis = 0; fits && axis < type->rank; axis++) {
        fits = type->dims[axis] == MIL_UNKNOWN ||
               can_equal(node->shape.dims[first + axis], type->dims[axis]);
    }
    if (!fits) {
        const Shape shape = shape_part(&node->shape, first, node->shape.rank);
        fail_declared(op, variable,
                      string_format("%s%s%s", is_list ? "a list of " : "", dtype_name(node->dtype),
                                    shape_string(&shape)));
    }
    for (int axis = 0; axis < type->rank; axis++) {
        if (type->dims[axis] != MIL_UNKNOWN && !size_is_constant(node->shape.dims[first + axis])) {
            node = node_with_extent(node, first + axis, size_of(type->dims[axis]));
        }
    }
    return node;
}

Value *value_as_declared(const Op *op, Value *value, const MilVariable *variable)
{
    const bool is_list = value->type->kind == MIL_LIST && value->node;
    Node *node = is_list ? value->node : value_tensor(op, value);
    node = node_as_declared(op, node, variable, is_list);
    if (!is_list && !node->variable && node->kind != NODE_NUMBER) {
        node->variable = variable->name;
    }
    Value *copy = NEW(Value);
    *copy = (Value){
        .type = variable->type, .name = variable->name, .node = node, .length = value->length};
    return copy;
}

void op_set_value(Op *op, int index, Value *value)
{
    const MilVariable *variable = result_variable(op, index);
    op->lowering->values[variable->index] = value_as_declared(op, value, variable);
}

void op_set_result(Op *op, int index, Node *node)
{
    const MilType type = {.kind = MIL_TENSOR, .dtype = node->dtype};
    Value value = {.type = &type, .node = node};
    op_set_value(op, index, &value);
}

void op_return(Op *op, Node *node)
{
    op_set_result(op, 0, node);
}

void op_set_constant(Op *op, int index, Node *node, const void *description)
{
    const MilVariable *variable = result_variable(op, index);
    Value *value = NEW(Value);
    *value = (Value){.type = variable->type, .name = variable->name};
    if (node) {
        value->node = node_as_declared(op, node, variable, false);
    } else if (mil_type_elements(variable->type) == MIL_UNKNOWN) {
        fail_declared(op, variable, "a constant, whose sizes must be fixed");
    }
    value->constant = true;
    value->description = description;
    op->lowering->values[variable->index] = value;
}

void op_set_literal(Op *op, const MilValue *literal)
{
    const MilVariable *variable = result_variable(op, 0);
    const MilType *declared = variable->type;
    const MilType *type = literal->type;
    bool fits = declared->kind == type->kind && declared->dtype == type->dtype &&
                declared->rank == type->rank;
    for (int axis = 0; fits && axis < type->rank; axis++) {
        fits = declared->dims[axis] == type->dims[axis] || declared->dims[axis] == MIL_UNKNOWN;
    }
    if (!fits) {
        fail_declared(op, variable, mil_type_string(type));
    }
    Value *value = NEW(Value);
    *value = (Value){.type = type, .name = variable->name, .constant = true, .literal = literal};
    op->lowering->values[variable->index] = value;
}

/* Extents. */

static bool power_exceeds(int64_t base, int exponent, int64_t limit)
{
    int64_t power = 1;
    for (int i = 0; i < exponent; i++) {
        if (base > limit / power) {
            return true;
        }
        power *= base > 1 ? base : 1;
    }
    return false;
}

int64_t op_data_bound(const Op *op, int axes)
{
    int64_t bound = op->lowering->data_bound;
    while (!op->options->default_bound && axes > 1 &&
           power_exceeds(bound, axes, DEFAULT_ELEMENTS)) {
        bound /= 2;
    }
    return bound;
}

int count_from_data(const Size *sizes, int count)
{
    int found = 0;
    for (int i = 0; i < count; i++) {
        found += size_is_from_data(sizes[i]);
    }
    return found;
}

bool extents_are_bounded(int64_t upper, int axes)
{
    return upper <= MAX_BOUNDED_EXTENT && !power_exceeds(upper, axes, MAX_BOUNDED_ELEMENTS);
}

static int64_t repeat_bound(const Op *op, int axes, int64_t elements)
{
    const int64_t most = MAX_BOUNDED_ELEMENTS / (elements > 1 ? elements : 1);
    int64_t bound = op_data_bound(op, axes);
    while (!op->options->default_bound && bound > 2 && power_exceeds(bound, axes, most)) {
        bound /= 2;
    }
    return bound;
}

Size op_bounded_repeats(const Op *op, Size count, int axes, int64_t elements)
{
    int64_t upper = size_upper(count);
    if (upper < 0) {
        op_fail(op, NULL, "a size is %s, but cannot be negative", size_string(count));
    }
    const int64_t lower = size_lower(count) > 0 ? size_lower(count) : 0;
    if (size_is_from_data(count) && !extents_are_bounded(upper, axes)) {
        const int64_t bound = repeat_bound(op, axes, elements);
        upper = lower < bound ? bound : lower + bound;
    }
    if (lower == size_lower(count) && upper >= size_upper(count)) {
        return count;
    }
    return graph_bound(op->graph, count, lower, upper, FAULT_SHAPE);
}

Size op_bounded(const Op *op, Size count, int axes)
{
    return op_bounded_repeats(op, count, axes, 1);
}

static Size result_extent(const Op *op, int axis, Size extent, int axes)
{
    const MilType *type = op_declared(op, 0);
    if (axis >= type->rank || type->dims[axis] == MIL_UNKNOWN || size_is_constant(extent)) {
        return op_bounded(op, extent, axes);
    }
    const Size declared = size_of(type->dims[axis]);
    if (!graph_require(op->graph, size_equals(extent, declared), FAULT_SHAPE)) {
        fail_declared(op, result_variable(op, 0),
                      string_format("%s long on axis %d", size_string(extent), axis));
    }
    return declared;
}

Size op_extent(const Op *op, int axis, Size extent)
{
    return result_extent(op, axis, extent, 1);
}

Shape op_shape(const Op *op, const char *name)
{
    Shape shape = {.rank = op_declared(op, 0)->rank};
    const Size *sizes = op_sizes(op, name, shape.rank);
    const int axes = count_from_data(sizes, shape.rank);
    for (int axis = 0; axis < shape.rank; axis++) {
        shape.dims[axis] = result_extent(op, axis, sizes[axis], axes);
    }
    return shape;
}
