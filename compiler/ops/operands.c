/* Reading an op's operands as nodes, numbers, strings, sizes and axes. */
#include "ops/lowering.h"
#include "read/blob.h"

#include <inttypes.h>
#include <strings.h>

const MilArgument *op_argument(const Op *op, const char *name)
{
    const MilArgument *argument = mil_find_argument(&op->mil->arguments, name);
    if (!argument) {
        argument = mil_find_argument(&op->mil->attributes, name);
    }
    return argument && argument->bindings.count > 0 ? argument : NULL;
}

Value *binding_value(const Op *op, const MilBinding *binding)
{
    if (binding->variable) {
        return op->lowering->values[binding->variable->index];
    }
    Value *value = NEW(Value);
    *value = (Value){.type = binding->value->type, .constant = true, .literal = binding->value};
    return value;
}

bool op_has(const Op *op, const char *name)
{
    return op_argument(op, name) != NULL;
}

int op_count(const Op *op, const char *name)
{
    const MilArgument *argument = op_argument(op, name);
    return argument ? argument->bindings.count : 0;
}

Value *op_value_at(const Op *op, const char *name, int index)
{
    const MilArgument *argument = op_argument(op, name);
    if (!argument || index >= argument->bindings.count) {
        op_fail(op, name, "the parameter '%s' is missing", name);
    }
    return binding_value(op, &argument->bindings.items[index]);
}

Value *op_value(const Op *op, const char *name)
{
    return op_has(op, name) ? op_value_at(op, name, 0) : NULL;
}

/* Tensors. */

static Node *constant_node(Graph *graph, const Value *value)
{
    const MilValue *literal = value->literal;
    const MilType *type = literal->type;
    if (type->rank == 0 && !literal->blob_file) {
        return node_number(graph, type->dtype, element_number(type->dtype, literal->data, 0));
    }
    return node_literal(graph, literal, value->name);
}

Node *value_node(Graph *graph, Value *value)
{
    if (!type_set_has(T_TENSOR & ~T_STRING, value->type)) {
        return NULL;
    }
    /* A constant may first have been used in a block that has since ended. */
    if (value->literal && !(value->node && block_encloses(value->node->block, graph->current))) {
        value->node = constant_node(graph, value);
    }
    return value->node;
}

Node *value_tensor(const Op *op, Value *value)
{
    Node *node = value_node(op->graph, value);
    if (!node) {
        op_fail(op, NULL, "%s cannot be used as a tensor here",
                value_describe("an operand", value));
    }
    return node;
}

Node *op_tensor(const Op *op, const char *name)
{
    return value_tensor(op, op_value_at(op, name, 0));
}

Node *op_optional(const Op *op, const char *name)
{
    return op_has(op, name) ? op_tensor(op, name) : NULL;
}

Node *op_tensor_or(const Op *op, const char *name, Dtype dtype, double fallback)
{
    return op_has(op, name) ? op_tensor(op, name) : node_number(op->graph, dtype, fallback);
}

Node *op_scalar(const Op *op, const char *name)
{
    Node *node = op_tensor(op, name);
    OP_REQUIRE(op, size_equals(shape_elements(&node->shape), size_of(1)), FAULT_SHAPE, name,
               "%s must have one element", name);
    return node->shape.rank == 0 ? node : node_reshape(node, (Shape){0});
}

NodeList op_tensors(const Op *op, const char *name)
{
    NodeList nodes = {0};
    const int count = op_count(op, name);
    for (int i = 0; i < count; i++) {
        Node *node = value_tensor(op, op_value_at(op, name, i));
        LIST_PUSH(nodes, node);
    }
    return nodes;
}

Node *op_weights(const Op *op, const char *name)
{
    const Value *value = op_value(op, name);
    if (value && value->literal && value->type->rank == 0) {
        return node_literal(op->graph, value->literal, value->name);
    }
    return op_optional(op, name);
}

/* Constants that shape the code. */

int op_length(const Op *op, const char *name)
{
    const Value *value = op_value(op, name);
    if (!value) {
        return 0;
    }
    if (value->literal || !value->node) {
        return (int)mil_type_elements(value->type);
    }
    const Size length = shape_elements(&value->node->shape);
    if (!size_is_constant(length) || length.constant > MIL_MAX_ELEMENTS) {
        op_fail(op, name, "%s must have a fixed length", op_describe(op, name));
    }
    return (int)length.constant;
}

static void check_length(const Op *op, const char *name, int count)
{
    if (op_length(op, name) != count) {
        op_fail(op, name, "%s must have %d element%s", op_describe(op, name), count,
                count == 1 ? "" : "s");
    }
}

/* NULL if absent. */
static const MilValue *plain_constant(const Op *op, const char *name, TypeSet types, int count)
{
    const Value *value = op_value(op, name);
    if (!value) {
        return NULL;
    }
    if (!value->literal || !type_set_has(types, value->type)) {
        op_fail(op, name, "%s must be a plain constant of %s", op_describe(op, name),
                type_set_string(types));
    }
    check_length(op, name, count);
    return value->literal;
}

const int64_t *op_ints(const Op *op, const char *name, int count, int64_t fallback)
{
    const MilValue *literal = plain_constant(op, name, T_INTEGER | T_BOOL, count);
    const void *data = literal ? mil_value_data(literal) : NULL;
    int64_t *numbers = NEW_ARRAY(int64_t, count);
    for (int i = 0; i < count; i++) {
        numbers[i] = literal ? element_integer(literal->type->dtype, data, i) : fallback;
    }
    return numbers;
}

int64_t op_int(const Op *op, const char *name, int64_t fallback)
{
    return op_ints(op, name, 1, fallback)[0];
}

int64_t op_positive(const Op *op, const char *name, int64_t fallback)
{
    const int64_t number = op_int(op, name, fallback);
    if (number < 1) {
        op_fail(op, name, "%s is %" PRId64 ", but must be at least 1", name, number);
    }
    return number;
}

bool op_bool(const Op *op, const char *name, bool fallback)
{
    return op_int(op, name, fallback) != 0;
}

double op_float(const Op *op, const char *name, double fallback)
{
    const MilValue *literal = plain_constant(op, name, T_FLOAT | T_INTEGER, 1);
    return literal ? element_number(literal->type->dtype, mil_value_data(literal), 0) : fallback;
}

const char *op_string(const Op *op, const char *name, const char *fallback)
{
    const MilValue *literal = plain_constant(op, name, T_STRING, 1);
    return literal ? literal->strings[0] : fallback;
}

int op_choice(const Op *op, const char *name, const char *const *choices, int fallback)
{
    const char *given = op_string(op, name, NULL);
    if (!given) {
        return fallback;
    }
    StringList quoted = {0};
    for (int i = 0; choices[i]; i++) {
        if (strcasecmp(choices[i], given) == 0) {
            return i;
        }
        LIST_PUSH(quoted, string_format("\"%s\"", choices[i]));
    }
    op_fail(op, name, "%s is \"%s\", but must be %s", name, given, alternatives_string(quoted));
}

Dtype op_dtype(const Op *op, const char *name, TypeSet allowed, Dtype fallback)
{
    const char *given = op_string(op, name, NULL);
    Dtype dtype = fallback;
    if (given && !(dtype_from_name(given, &dtype) && (allowed >> dtype & 1))) {
        op_fail(op, name, "%s is \"%s\", but must be %s", name, given, type_set_string(allowed));
    }
    return dtype;
}

/* Sizes and axes. */

const Size *op_sizes(const Op *op, const char *name, int count)
{
    Value *value = op_value_at(op, name, 0);
    check_length(op, name, count);
    if (value->literal || count == 0) {
        const int64_t *numbers = count > 0 ? op_ints(op, name, count, 0) : NULL;
        Size *sizes = NEW_ARRAY(Size, count);
        for (int i = 0; i < count; i++) {
            sizes[i] = size_of(numbers[i]);
        }
        return sizes;
    }
    if (count > MAX_SIZE_ELEMENTS || dtype_is_float(value->type->dtype)) {
        op_fail(op, name, "%s must be a constant, or at most %d integers", op_describe(op, name),
                MAX_SIZE_ELEMENTS);
    }
    return node_to_sizes(value_tensor(op, value));
}

static int normalize_axis(const Op *op, const char *name, int64_t axis, int rank)
{
    if (rank == 0) {
        op_fail(op, name, "%s names axis %" PRId64 ", but a scalar has none", name, axis);
    }
    if (axis < -rank || axis >= rank) {
        op_fail(op, name, "%s names axis %" PRId64 ", but must lie in %d..%d", name, axis, -rank,
                rank - 1);
    }
    return (int)(axis < 0 ? axis + rank : axis);
}

int op_axis(const Op *op, const char *name, int rank, int fallback)
{
    return normalize_axis(op, name, op_int(op, name, fallback), rank);
}

AxisSet op_axes(const Op *op, const char *name, int rank)
{
    if (!op_has(op, name)) {
        return AXIS(rank) - 1;
    }
    const int count = op_length(op, name);
    if (count > rank) {
        op_fail(op, name, "%s lists %d axes, but there are only %d", name, count, rank);
    }
    const int64_t *listed = op_ints(op, name, count, 0);
    AxisSet axes = 0;
    for (int i = 0; i < count; i++) {
        const int axis = normalize_axis(op, name, listed[i], rank);
        if (axes & AXIS(axis)) {
            op_fail(op, name, "%s lists axis %d twice", name, axis);
        }
        axes |= AXIS(axis);
    }
    return axes;
}
