/* What the files that write a function's body share. */
#ifndef MILC_EMIT_WRITER_H
#define MILC_EMIT_WRITER_H

#include "emit/interface.h"
#include "emit/syntax.h"

/* The formulas of all functions, each written once. */
typedef struct {
    Table bodies; /* by name */
    StringList names;
} FormulaSet;

/* The locals that one C block has defined, by the hash of the size that they hold. */
typedef struct Scope {
    struct Scope *outer;
    Table locals;
} Scope;

typedef struct {
    Text *out;
    int depth;
    const Entry *entry;
    FormulaSet *formulas;
    Scope *scope;
    Table local_names;
    /* Set when text is made that is not a constant expression. */
    bool varies;
} Writer;

/* Sizes (sizes.c). Long ones first get locals, on lines of their own. */

const char *size_text(Writer *writer, Size size);
/* As a value of `type`, such as "int32_t". */
const char *size_text_as(Writer *writer, Size size, const char *type);
/* A condition that holds if `truth` does not. */
const char *negation_text(Writer *writer, Size truth);
const char *variable_name(Size variable);

/* Steps (descriptors.c). */

void write_kernel_step(Writer *writer, const Step *step);
const char *memory_text(const Writer *writer, const Buffer *buffer);
const char *offset_text(Writer *writer, const View *view);
const char *arena_offset_text(Writer *writer, const Buffer *buffer);

/* Formulas (formulas.c). */

/* The name of the formula's function, which follows from its contents. */
const char *formula_name(FormulaSet *set, const Formula *formula);
/* Keeps any formula's function from being called `symbol`. */
void reserve_formula_name(FormulaSet *set, const char *symbol);
void add_formulas(Text *out, const FormulaSet *set);

/* The function that runs the steps (function.c), and the model as data (description.c). */

void add_return_if(const Writer *writer, const char *condition, const char *status);
void add_function(Text *out, const Interface *interface, const Entry *entry, FormulaSet *formulas);
void add_description(Text *out, const Interface *interface);

/* Whether arena offsets fit an enum, and so can be used in constant descriptors. */
bool has_constant_offsets(const Procedure *procedure);

#endif
