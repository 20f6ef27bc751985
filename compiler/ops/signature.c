/* Checking an op's operands against the parameters of its row. */
#include "ops/lowering.h"

static const Parameter *find_parameter(const OpRow *row, const char *name)
{
    for (const Parameter *parameter = row->parameters; parameter->name; parameter++) {
        if (string_equal(parameter->name, name)) {
            return parameter;
        }
    }
    return NULL;
}

static const char *parameter_names(const Op *op)
{
    StringList names = {0};
    for (const Parameter *parameter = op->row->parameters; parameter->name; parameter++) {
        if (op->opset >= parameter_since(parameter)) {
            LIST_PUSH(names, parameter->name);
        }
    }
    return string_join(&names, ", ");
}

/* Attributes are left alone, as converters add their own. */
static void check_arguments_known(const Op *op)
{
    for (int i = 0; i < op->mil->arguments.count; i++) {
        const char *name = op->mil->arguments.items[i].name;
        if (!find_parameter(op->row, name)) {
            op_fail(op, name, "there is no parameter '%s'; the parameters are %s", name,
                    parameter_names(op));
        }
    }
}

/* The first operand of those that must have one dtype. */
typedef struct {
    const char *parameter;
    const Value *value;
} Leader;

static void check_operand(const Op *op, const Parameter *parameter, const Value *value,
                          Leader *leader)
{
    const char *name = parameter->name;
    if (!type_set_has(parameter->types, value->type)) {
        op_fail(op, name, "%s must be %s", value_describe(name, value),
                type_set_string(parameter->types));
    }
    if ((parameter->flags & P_CONST) && !value->constant) {
        op_fail(op, name, "%s is computed, but must be a constant", value_describe(name, value));
    }
    if (!(parameter->flags & P_ALIKE)) {
        return;
    }
    if (!leader->value) {
        *leader = (Leader){name, value};
    } else if (leader->value->type->dtype != value->type->dtype) {
        op_fail(op, name, "%s must have the element type of %s; add a cast",
                value_describe(name, value), value_describe(leader->parameter, leader->value));
    }
}

static void check_parameter(const Op *op, const Parameter *parameter, Leader *leader)
{
    const char *name = parameter->name;
    const Opset since = parameter_since(parameter);
    const MilArgument *argument = op_argument(op, name);
    if (!argument) {
        if (!(parameter->flags & P_OPTIONAL) && op->opset >= since) {
            op_fail(op, NULL, "the parameter '%s' (%s) is missing", name,
                    type_set_string(parameter->types));
        }
        return;
    }
    if (op->opset < since) {
        op_fail(op, name, "the parameter '%s' exists from ios%d, but the function's opset is ios%d",
                name, (int)since, (int)op->opset);
    }
    if (argument->bindings.count > 1 && !(parameter->flags & P_VARIADIC)) {
        op_fail(op, name, "%s takes one value, but has %d", name, argument->bindings.count);
    }
    for (int i = 0; i < argument->bindings.count; i++) {
        check_operand(op, parameter, binding_value(op, &argument->bindings.items[i]), leader);
    }
}

void check_signature(const Op *op)
{
    check_arguments_known(op);
    Leader leader = {0};
    for (const Parameter *parameter = op->row->parameters; parameter->name; parameter++) {
        check_parameter(op, parameter, &leader);
    }
    if (op->mil->blocks.count != op->row->blocks) {
        op_fail(op, NULL, "the op takes %d blocks, but has %d", op->row->blocks,
                op->mil->blocks.count);
    }
}
