/* Run-time sizes as C expressions of type int64_t. */
#include "emit/writer.h"

#include "base/identifier.h"
#include "graph/size_terms.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_INLINE = 48,
};

const char *variable_name(Size variable)
{
    return string_format("n_%s", size_as_atom(variable)->name);
}

/* Splits a size into what it adds and what it takes away, to write a - b > 0 as a > b. */
static const char *comparison_text(Writer *writer, Size difference, const char *relation)
{
    Size taken = size_of(-difference.constant);
    for (int i = 0; i < difference.sum->count; i++) {
        if (difference.sum->terms[i].coefficient < 0) {
            taken = size_sub(taken, size_from_term(difference.sum->terms[i]));
        }
    }
    Size added = size_add(difference, taken);
    if (size_is_constant(added)) {
        added = size_of(-taken.constant);
        taken = size_plus(taken, -taken.constant);
    }
    const char *left = size_text(writer, added);
    return string_format("(%s %s %s)", left, relation, size_text(writer, taken));
}

static const char *spell_atom(Writer *writer, const SizeAtom *atom)
{
    if (atom->kind == ATOM_POSITIVE || atom->kind == ATOM_ZERO) {
        return comparison_text(writer, atom->operands[0], atom->kind == ATOM_ZERO ? "==" : ">");
    }
    const char *operands[3] = {"", "", ""};
    for (int i = 0; i < atom->operand_count; i++) {
        operands[i] = size_text(writer, atom->operands[i]);
    }
    switch (atom->kind) {
    case ATOM_SUM:
        return string_format("(%s)", operands[0]);
    case ATOM_QUOTIENT:
        return string_format("milrt_quotient(%s, %s)", operands[0], operands[1]);
    case ATOM_SMALLER:
        return string_format("milrt_smaller(%s, %s)", operands[0], operands[1]);
    case ATOM_LARGER:
        return string_format("milrt_larger(%s, %s)", operands[0], operands[1]);
    default:
        return string_format("milrt_choose(%s, %s, %s)", operands[0], operands[1], operands[2]);
    }
}

static const char *atom_text(Writer *writer, const SizeAtom *atom)
{
    if (atom->kind == ATOM_VARIABLE) {
        return string_format("n_%s", atom->name);
    }
    const char *key = string_format("%016llx", (unsigned long long)atom->hash);
    for (const Scope *scope = writer->scope; scope; scope = scope->outer) {
        const char *known = table_get(&scope->locals, key);
        if (known) {
            return known;
        }
    }
    const char *text = spell_atom(writer, atom);
    if (strlen(text) > LONGEST_INLINE) {
        const char *name =
            unique_name(&writer->local_names, string_format("from_%s_%.4s", atom->name, key));
        add_line(writer->out, writer->depth, "const int64_t %s = %s;", name, text);
        text = name;
    }
    table_set(&writer->scope->locals, key, text);
    return text;
}

static bool is_truth(const SizeAtom *atom)
{
    return atom->kind == ATOM_POSITIVE || atom->kind == ATOM_ZERO;
}

static void add_term(Writer *writer, Text *text, const SizeTerm *term)
{
    const bool first = text->length == 0;
    if (term->coefficient < 0) {
        text_add(text, first ? "-" : " - ");
    } else {
        text_add(text, first ? "" : " + ");
    }
    if (llabs(term->coefficient) != 1) {
        /* A comparison is an int, whose products could overflow. */
        text_format(text, "%s%s * ", is_truth(term->atoms[0]) ? "(int64_t)" : "",
                    c_integer(llabs(term->coefficient)));
    }
    for (int i = 0; i < term->count; i++) {
        text_format(text, "%s%s", i > 0 ? " * " : "", atom_text(writer, term->atoms[i]));
    }
}

const char *size_text(Writer *writer, Size size)
{
    if (size_is_constant(size)) {
        return c_integer(size.constant);
    }
    writer->varies = true;
    Text text = {0};
    for (int i = 0; i < size.sum->count; i++) {
        add_term(writer, &text, &size.sum->terms[i]);
    }
    if (size.constant != 0) {
        const bool is_wide = size.sum->count == 1 && is_truth(size.sum->terms[0].atoms[0]) &&
                             llabs(size.constant) >= INT32_MAX;
        text_format(&text, " %c %s%s", size.constant < 0 ? '-' : '+', is_wide ? "(int64_t)" : "",
                    c_integer(llabs(size.constant)));
    }
    return text_string(&text);
}

const char *size_text_as(Writer *writer, Size size, const char *type)
{
    const char *text = size_text(writer, size);
    if (size_is_constant(size)) {
        return text;
    }
    return string_format(size_as_atom(size) ? "(%s)%s" : "(%s)(%s)", type, text);
}

const char *negation_text(Writer *writer, Size truth)
{
    const SizeTerm *term = truth.sum ? &truth.sum->terms[0] : NULL;
    if (!term || truth.constant != 0 || truth.sum->count > 1 || term->coefficient != 1) {
        return string_format("%s == 0", size_text(writer, truth));
    }
    StringList failures = {0};
    for (int i = 0; i < term->count; i++) {
        const char *failure = string_format("!%s", atom_text(writer, term->atoms[i]));
        LIST_PUSH(failures, failure);
    }
    return string_join(&failures, " || ");
}
