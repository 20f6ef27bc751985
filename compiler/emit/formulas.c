/* The small functions that finish results. They are named after their contents and written in the
 * order of their names, so that one step's change leaves the others' alone. */
#include "emit/writer.h"

#include "base/hash.h"

#include <string.h>

enum {
    ROUTINES_IN_NAME = 3,
};

static const char *argument_text(const Instruction *instruction)
{
    switch (instruction->argument_kind) {
    case ARGUMENT_NONE:
        return "";
    case ARGUMENT_FLOAT:
        return string_format(", %s", c_float(instruction->argument));
    case ARGUMENT_INTEGER:
        return string_format(", %s", c_integer((int32_t)(uint32_t)(int64_t)instruction->argument));
    default:
        return string_format(", OPERAND(%d)", (int)instruction->argument);
    }
}

const char *formula_name(FormulaSet *set, const Formula *formula)
{
    Text body = {0};
    Text stem = {0};
    int named = 0;
    for (int i = 0; i < formula->instructions.count; i++) {
        const Instruction *instruction = &formula->instructions.items[i];
        text_format(&body, "\tmilrt_%s(s, %d", instruction->routine, instruction->to);
        for (int j = 0; j < instruction->source_count; j++) {
            text_format(&body, ", %d", instruction->sources[j]);
        }
        add_line(&body, 0, "%s);", argument_text(instruction));
        const bool computes = instruction->source_count > 0 || formula->instructions.count == 1;
        if (computes && named++ < ROUTINES_IN_NAME) {
            text_format(&stem, "%s_", instruction->routine);
        }
    }
    uint64_t hash = hash_string(0, body.bytes);
    for (;; hash = hash_integer(hash, 0)) {
        const char *name = string_format("%s%04x", text_string(&stem), (unsigned)(hash & 0xFFFF));
        const char *known = table_get(&set->bodies, name);
        if (!known) {
            table_set(&set->bodies, name, body.bytes);
            LIST_PUSH(set->names, name);
        }
        if (!known || string_equal(known, body.bytes)) {
            return string_format("do_%s", name);
        }
    }
}

void reserve_formula_name(FormulaSet *set, const char *symbol)
{
    if (string_starts_with(symbol, "do_")) {
        table_set(&set->bodies, symbol + strlen("do_"), "");
    }
}

void add_formulas(Text *out, const FormulaSet *set)
{
    if (set->names.count == 0) {
        return;
    }
    string_sort(&set->names);
    text_add(out, "/* Elementwise work on strips: (s, result, sources...). Strip 0 brings in a "
                  "kernel's results and\n * takes out the formula's. */\n"
                  "#define OPERAND(position) (position)\n\n");
    for (int i = 0; i < set->names.count; i++) {
        const char *body = table_get(&set->bodies, set->names.items[i]);
        add_line(out, 0, "static void do_%s(const milrt_strips *s)\n{\n%s}\n", set->names.items[i],
                 body);
    }
}
