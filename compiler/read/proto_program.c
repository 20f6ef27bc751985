/* The functions, blocks and ops of the Program message. */
#include "read/proto.h"

#include "read/limits.h"

#include <stdlib.h>
#include <string.h>

enum {
    PROGRAM_FUNCTIONS = 2,

    FUNCTION_INPUTS = 1,
    FUNCTION_OPSET = 2,
    FUNCTION_BLOCKS = 3,
    FUNCTION_ATTRIBUTES = 4,

    BLOCK_INPUTS = 1,
    BLOCK_OUTPUTS = 2,
    BLOCK_OPS = 3,

    OP_KIND = 1,
    OP_ARGUMENTS = 2,
    OP_OUTPUTS = 3,
    OP_BLOCKS = 4,
    OP_ATTRIBUTES = 5,

    ARGUMENT_BINDINGS = 1,
    BINDING_NAME = 1,
    BINDING_VALUE = 2,
    DECLARATION_NAME = 1,
    DECLARATION_TYPE = 2,
};

typedef struct {
    Source *source;
    Scope scope;
} ProgramReader;

const char *proto_name(Wire message, int number)
{
    const Wire name = wire_child(message, number);
    if (name.left == 0 || name.left > READ_MAX_NAME_BYTES) {
        fail_at(message.place, "a name has %zu bytes; names have from 1 to the limit of %d",
                name.left, READ_MAX_NAME_BYTES);
    }
    return wire_text(name);
}

static MilVariableList read_declarations(ProgramReader *reader, Wire message, int number,
                                         const MilOp *producer)
{
    MilVariableList variables = {0};
    for (Wire declaration; wire_next(&message, number, &declaration);) {
        const char *name = proto_name(declaration, DECLARATION_NAME);
        const MilType *type = proto_type(wire_child(declaration, DECLARATION_TYPE), 0);
        MilVariable *variable = new_variable(reader->scope.function, name, type, message.place);
        variable->producer = producer;
        LIST_PUSH(variables, variable);
    }
    return variables;
}

static MilArgument read_argument(ProgramReader *reader, Wire entry)
{
    MilArgument argument = {.name = proto_name(entry, MAP_KEY), .place = entry.place};
    Wire bindings = wire_child(entry, MAP_VALUE);
    for (Wire message; wire_next(&bindings, ARGUMENT_BINDINGS, &message);) {
        MilBinding binding = {.place = entry.place};
        if (wire_has(message, BINDING_VALUE)) {
            binding.value = proto_value(reader->source, wire_child(message, BINDING_VALUE), 0);
        } else {
            const char *name = proto_name(message, BINDING_NAME);
            binding.variable = scope_find(&reader->scope, name, entry.place);
        }
        LIST_PUSH(argument.bindings, binding);
    }
    return argument;
}

static MilArgumentList read_attributes(ProgramReader *reader, Wire message, int number)
{
    MilArgumentList attributes = {0};
    for (Wire entry; wire_next(&message, number, &entry);) {
        const MilValue *value = proto_value(reader->source, wire_child(entry, MAP_VALUE), 0);
        add_argument(&attributes, proto_name(entry, MAP_KEY),
                     (MilBinding){.value = value, .place = entry.place});
    }
    sort_arguments(&attributes);
    return attributes;
}

static const MilOp *read_op(ProgramReader *reader, Wire message, int depth);

/* The block has its inputs already. */
static void read_body(ProgramReader *reader, Wire message, MilBlock *block, int depth)
{
    check_nesting(message.place, depth);
    const int entered = scope_enter(&reader->scope);
    scope_define(&reader->scope, &block->inputs);
    Wire ops = message;
    for (Wire op; wire_next(&ops, BLOCK_OPS, &op);) {
        LIST_PUSH(block->ops, read_op(reader, op, depth));
    }
    for (Wire name; wire_next(&message, BLOCK_OUTPUTS, &name);) {
        LIST_PUSH(block->outputs, scope_find(&reader->scope, wire_text(name), message.place));
    }
    scope_leave(&reader->scope, entered);
}

static const MilOp *read_op(ProgramReader *reader, Wire message, int depth)
{
    MilOp *op = NEW(MilOp);
    op->kind = proto_name(message, OP_KIND);
    op->place = message.place;
    op->opset = reader->scope.function->opset;
    op->outputs = read_declarations(reader, message, OP_OUTPUTS, op);
    Wire arguments = message;
    for (Wire entry; wire_next(&arguments, OP_ARGUMENTS, &entry);) {
        LIST_PUSH(op->arguments, read_argument(reader, entry));
    }
    sort_arguments(&op->arguments);
    op->attributes = read_attributes(reader, message, OP_ATTRIBUTES);
    for (Wire nested; wire_next(&message, OP_BLOCKS, &nested);) {
        MilBlock *block = NEW(MilBlock);
        block->inputs = read_declarations(reader, nested, BLOCK_INPUTS, NULL);
        read_body(reader, nested, block, depth + 1);
        LIST_PUSH(op->blocks, block);
    }
    scope_define(&reader->scope, &op->outputs);
    return op;
}

static int compare_variables(const void *a, const void *b)
{
    return strcmp((*(const MilVariable *const *)a)->name, (*(const MilVariable *const *)b)->name);
}

/* As Apple's compiler orders them in text. The description keeps the author's order. */
static void sort_inputs(MilVariableList *inputs)
{
    if (inputs->count > 1) {
        qsort(inputs->items, (size_t)inputs->count, sizeof(MilVariable *), compare_variables);
    }
    for (int i = 0; i < inputs->count; i++) {
        ((MilVariable *)inputs->items[i])->index = i;
    }
}

static MilFunction *read_function(Source *source, Wire entry)
{
    MilFunction *function = NEW(MilFunction);
    ProgramReader reader = {source, {.function = function}};
    Wire message = wire_child(entry, MAP_VALUE);
    const char *opset = wire_string(message, FUNCTION_OPSET);
    function->name = proto_name(entry, MAP_KEY);
    function->place = entry.place;
    function->opset = opset_named(opset, entry.place);
    function->attributes = read_attributes(&reader, message, FUNCTION_ATTRIBUTES);
    function->body.inputs = read_declarations(&reader, message, FUNCTION_INPUTS, NULL);
    sort_inputs(&function->body.inputs);
    for (Wire block; wire_next(&message, FUNCTION_BLOCKS, &block);) {
        if (string_equal(wire_string(block, MAP_KEY), opset)) {
            read_body(&reader, wire_child(block, MAP_VALUE), &function->body, 0);
            return function;
        }
    }
    fail_at(entry.place, "function '%s' has no body for its opset %s", function->name, opset);
}

MilFunctionList proto_program(Source *source, Wire program)
{
    MilFunctionList functions = {0};
    for (Wire entry; wire_next(&program, PROGRAM_FUNCTIONS, &entry);) {
        LIST_PUSH(functions, read_function(source, entry));
    }
    sort_functions(&functions, program.place);
    return functions;
}
