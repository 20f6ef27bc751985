/* Messages about an op's operands, and the checks that many ops share. */
#include "ops/lowering.h"

const char *value_describe(const char *parameter, const Value *value)
{
    const bool computed = value->node && value->type->kind == MIL_TENSOR;
    const char *type = computed ? node_type_string(value->node) : mil_type_string(value->type);
    if (!value->name) {
        return string_format("%s (%s)", parameter, type);
    }
    return string_format("%s ('%s', %s)", parameter, value->name, type);
}

const char *op_describe(const Op *op, const char *name)
{
    const Value *value = op_value(op, name);
    return value ? value_describe(name, value) : name;
}

_Noreturn static void fail_at_operand(const Op *op, const char *name, const Text *message)
{
    const MilArgument *argument = name ? op_argument(op, name) : NULL;
    report_error(argument ? argument->place : op->mil->place, "%s: %s", op_title(op->mil),
                 text_string(message));
    const MilVariable *variable = argument ? argument->bindings.items[0].variable : NULL;
    if (variable && argument->bindings.count == 1 && variable->place.line > 0) {
        report_note(variable->place, "'%s' is declared here as %s", variable->name,
                    mil_type_string(variable->type));
    }
    fail_reported();
}

void op_fail(const Op *op, const char *name, const char *pattern, ...)
{
    Text message = {0};
    va_list arguments;
    va_start(arguments, pattern);
    text_format_list(&message, pattern, arguments);
    va_end(arguments);
    fail_at_operand(op, name, &message);
}

Size op_position(const Op *op, const char *name, Size position, Size count, Size extent)
{
    const Size last = size_sub(extent, count);
    if (size_upper(last) < 0 || size_upper(position) < 0 ||
        size_lower(position) > size_upper(last) || size_is(size_less_equal(position, last), 0)) {
        op_fail(op, name, "position %s is out of range for an axis of size %s",
                size_string(position), size_string(extent));
    }
    if (size_lower(position) < 0 || size_upper(position) > size_upper(last)) {
        position = graph_bound(op->graph, position, 0, size_upper(last), FAULT_INDEX);
    }
    OP_REQUIRE(op, size_less_equal(position, last), FAULT_INDEX, name,
               "the position is out of range");
    return position;
}

Node *op_ranked(const Op *op, const char *name, int lowest, int highest)
{
    Node *node = op_tensor(op, name);
    const int rank = node->shape.rank;
    if (rank >= lowest && rank <= highest) {
        return node;
    }
    const char *operand = op_describe(op, name);
    if (lowest == highest) {
        op_fail(op, name, "%s must have rank %d", operand, lowest);
    }
    if (highest >= MIL_MAX_RANK) {
        op_fail(op, name, "%s must have rank %d or more", operand, lowest);
    }
    op_fail(op, name, "%s must have rank %d to %d", operand, lowest, highest);
}

Node *op_with_shape(const Op *op, const char *name, Node *node, Shape shape)
{
    bool fits = node->shape.rank == shape.rank;
    for (int axis = 0; fits && axis < shape.rank; axis++) {
        fits = !size_is(size_equals(node->shape.dims[axis], shape.dims[axis]), 0);
    }
    if (!fits) {
        op_fail(op, name, "%s must have the shape %s", op_describe(op, name), shape_string(&shape));
    }
    return node_with_shape(node, &shape);
}

void op_check_rank(const Op *op, int64_t rank)
{
    if (rank > MIL_MAX_RANK) {
        op_fail(op, NULL, "the result would have more than %d axes", MIL_MAX_RANK);
    }
}
