/* What every reader of programs does alike: enforcing the limits, resolving names by scope, and
 * putting what has no order of its own in the order of names. */
#ifndef MILC_READ_BUILDER_H
#define MILC_READ_BUILDER_H

#include "base/table.h"
#include "mil/program.h"

typedef LIST(MilFunction *) MilFunctionList;

void check_file_size(Place place, size_t bytes, size_t limit);
void check_nesting(Place place, int depth);

MilType *new_scalar_type(Dtype dtype);

/* Appends an axis, whose size may be MIL_UNKNOWN. */
void type_add_axis(MilType *type, int64_t size, Place place);

/* A state or a list of `member`, which must be a tensor. */
MilType *new_holder_type(MilTypeKind kind, const MilType *member, Place place);

/* As the text or the protobuf spells it. */
Opset opset_named(const char *name, Place place);

/* Whether `value` is one inline string, or one inline number. */
bool value_is_string(const MilValue *value);
bool value_is_number(const MilValue *value);

/* A scalar constant. */
const MilValue *new_number_value(Dtype dtype, double number, Place place);

/* The variables that can be named at one point of a function. */
typedef struct {
    MilFunction *function;
    Table visible;
    LIST(struct Shadowed) shadowed;
} Scope;

MilVariable *new_variable(MilFunction *function, const char *name, const MilType *type,
                          Place place);

/* Each hides any earlier variable of its name. A name may not occur twice among them. */
void scope_define(Scope *scope, const MilVariableList *variables);
const MilVariable *scope_find(const Scope *scope, const char *name, Place use);

/* Leaving a block forgets what it defined. */
int scope_enter(const Scope *scope);
void scope_leave(Scope *scope, int entered);

void add_argument(MilArgumentList *arguments, const char *name, MilBinding binding);

/* Both refuse a name that occurs twice. The `program` must have a function. */
void sort_arguments(MilArgumentList *arguments);
void sort_functions(MilFunctionList *functions, Place program);

/* Appends an op with no arguments or outputs yet to the function's body. */
MilOp *append_op(MilFunction *function, const char *kind, Place place);
const MilVariable *add_output(MilFunction *function, MilOp *op, const char *name,
                              const MilType *type);

/* `variable` itself if it has that dtype. */
const MilVariable *append_cast(MilFunction *function, const MilVariable *variable, Dtype dtype);

#endif
