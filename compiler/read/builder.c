#include "read/builder.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct Shadowed {
    const char *name;
    const MilVariable *variable;
} Shadowed;

void check_file_size(Place place, size_t bytes, size_t limit)
{
    if (bytes > limit) {
        fail_at(place, "the file has %zu bytes; the limit for its kind is %zu", bytes, limit);
    }
}

void check_nesting(Place place, int depth)
{
    if (depth > MIL_MAX_NESTING) {
        fail_at(place, "nesting is deeper than the limit of %d levels", MIL_MAX_NESTING);
    }
}

MilType *new_scalar_type(Dtype dtype)
{
    MilType *type = NEW(MilType);
    type->kind = MIL_TENSOR;
    type->dtype = dtype;
    return type;
}

void type_add_axis(MilType *type, int64_t size, Place place)
{
    if (type->rank == MIL_MAX_RANK) {
        fail_at(place, "a tensor has more axes than the limit of %d", MIL_MAX_RANK);
    }
    if (size < MIL_UNKNOWN) {
        fail_at(place, "a tensor has the negative size %" PRId64, size);
    }
    int64_t elements = 1;
    for (int i = 0; i < type->rank; i++) {
        elements *= type->dims[i] > 0 ? type->dims[i] : 1;
    }
    type->dims[type->rank++] = size;
    if (size > MIL_MAX_ELEMENTS / elements) {
        fail_at(place, "a tensor of %s has more elements than the limit of %d",
                mil_dims_string(type->dims, type->rank), MIL_MAX_ELEMENTS);
    }
}

MilType *new_holder_type(MilTypeKind kind, const MilType *member, Place place)
{
    if (member->kind != MIL_TENSOR) {
        fail_at(place, "a %s holds tensors, not %s", kind == MIL_STATE ? "state" : "list",
                mil_type_string(member));
    }
    MilType *type = duplicate(member, sizeof *member);
    type->kind = kind;
    LIST_PUSH(type->members, member);
    return type;
}

Opset opset_named(const char *name, Place place)
{
    static const struct {
        const char *name;
        Opset opset;
    } opsets[] = {
        {"ios15", OPSET_IOS15},   {"CoreML5", OPSET_IOS15}, {"ios16", OPSET_IOS16},
        {"CoreML6", OPSET_IOS16}, {"ios17", OPSET_IOS17},   {"CoreML7", OPSET_IOS17},
        {"ios18", OPSET_IOS18},   {"CoreML8", OPSET_IOS18}, {"ios19", OPSET_IOS26},
        {"ios26", OPSET_IOS26},   {"CoreML9", OPSET_IOS26},
    };
    for (int i = 0; i < COUNT_OF(opsets); i++) {
        if (string_equal(opsets[i].name, name)) {
            return opsets[i].opset;
        }
    }
    report_error(place, "the opset '%s' is unknown; milc reads ios15 to ios26", name);
    report_help("convert the model again with a minimum_deployment_target in that range");
    fail_reported();
}

bool value_is_string(const MilValue *value)
{
    return value->strings && mil_type_elements(value->type) == 1;
}

bool value_is_number(const MilValue *value)
{
    return value->data && mil_type_elements(value->type) == 1;
}

const MilValue *new_number_value(Dtype dtype, double number, Place place)
{
    void *data = NEW(uint64_t);
    element_set_number(dtype, data, 0, number);
    MilValue *value = NEW(MilValue);
    *value = (MilValue){.type = new_scalar_type(dtype), .place = place, .data = data};
    return value;
}

MilVariable *new_variable(MilFunction *function, const char *name, const MilType *type, Place place)
{
    MilVariable *variable = NEW(MilVariable);
    *variable = (MilVariable){name, type, place, function->variable_count++, NULL};
    return variable;
}

void scope_define(Scope *scope, const MilVariableList *variables)
{
    for (int i = 0; i < variables->count; i++) {
        const MilVariable *variable = variables->items[i];
        const MilVariable *earlier = table_get(&scope->visible, variable->name);
        /* The variables of one declaration are numbered in a row. */
        if (earlier && earlier->index >= variables->items[0]->index) {
            fail_at(variable->place, "'%s' is declared twice", variable->name);
        }
        LIST_PUSH(scope->shadowed, ((Shadowed){variable->name, earlier}));
        table_set(&scope->visible, variable->name, variable);
    }
}

const MilVariable *scope_find(const Scope *scope, const char *name, Place use)
{
    const MilVariable *variable = table_get(&scope->visible, name);
    if (!variable) {
        fail_at(use, "'%s' is not defined at this point of function '%s'", name,
                scope->function->name);
    }
    return variable;
}

int scope_enter(const Scope *scope)
{
    return scope->shadowed.count;
}

void scope_leave(Scope *scope, int entered)
{
    while (scope->shadowed.count > entered) {
        const Shadowed *shadowed = &scope->shadowed.items[--scope->shadowed.count];
        table_set(&scope->visible, shadowed->name, shadowed->variable);
    }
}

void add_argument(MilArgumentList *arguments, const char *name, MilBinding binding)
{
    const MilArgument argument = {name, binding.place, {duplicate(&binding, sizeof binding), 1, 1}};
    LIST_PUSH(*arguments, argument);
}

static _Noreturn void fail_repeated(const char *what, const char *name, Place one, Place other)
{
    const bool one_is_later =
        one.line == other.line ? one.column > other.column : one.line > other.line;
    fail_at(one_is_later ? one : other, "%s '%s' is given twice", what, name);
}

static int compare_arguments(const void *a, const void *b)
{
    return strcmp(((const MilArgument *)a)->name, ((const MilArgument *)b)->name);
}

void sort_arguments(MilArgumentList *arguments)
{
    MilArgument *items = arguments->items;
    if (arguments->count > 1) {
        qsort(items, (size_t)arguments->count, sizeof *items, compare_arguments);
    }
    for (int i = 1; i < arguments->count; i++) {
        if (string_equal(items[i - 1].name, items[i].name)) {
            fail_repeated("argument", items[i].name, items[i - 1].place, items[i].place);
        }
    }
}

static int compare_functions(const void *a, const void *b)
{
    return strcmp((*(MilFunction *const *)a)->name, (*(MilFunction *const *)b)->name);
}

void sort_functions(MilFunctionList *functions, Place program)
{
    if (functions->count == 0) {
        fail_at(program, "the program has no function");
    }
    MilFunction **items = functions->items;
    qsort(items, (size_t)functions->count, sizeof(MilFunction *), compare_functions);
    for (int i = 1; i < functions->count; i++) {
        if (string_equal(items[i - 1]->name, items[i]->name)) {
            fail_repeated("function", items[i]->name, items[i - 1]->place, items[i]->place);
        }
    }
}

MilOp *append_op(MilFunction *function, const char *kind, Place place)
{
    MilOp *op = NEW(MilOp);
    *op = (MilOp){.kind = kind, .place = place, .opset = function->opset};
    LIST_PUSH(function->body.ops, op);
    return op;
}

const MilVariable *add_output(MilFunction *function, MilOp *op, const char *name,
                              const MilType *type)
{
    MilVariable *output = new_variable(function, name, type, op->place);
    output->producer = op;
    LIST_PUSH(op->outputs, output);
    return output;
}

const MilVariable *append_cast(MilFunction *function, const MilVariable *variable, Dtype dtype)
{
    if (variable->type->dtype == dtype) {
        return variable;
    }
    const Place place = variable->place;
    MilValue *target = NEW(MilValue);
    *target = (MilValue){.type = new_scalar_type(DTYPE_STRING), .place = place};
    target->strings = NEW(const char *);
    target->strings[0] = dtype_name(dtype);

    MilOp *cast = append_op(function, "cast", place);
    add_argument(&cast->arguments, "dtype", (MilBinding){.value = target, .place = place});
    add_argument(&cast->arguments, "x", (MilBinding){.variable = variable, .place = place});
    MilType *type = duplicate(variable->type, sizeof *type);
    type->dtype = dtype;
    const char *name = string_format("%s_to_%s", variable->name, dtype_name(dtype));
    return add_output(function, cast, name, type);
}
