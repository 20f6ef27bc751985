/* Pairing the steps of two functions by name, and saying how each changed. */
#include "compare/comparison.h"

#include "base/hash.h"

static uint64_t hash_buffer(uint64_t hash, const Buffer *buffer)
{
    if (buffer->kind == BUFFER_WEIGHTS) {
        return hash_string(hash, buffer->item->name);
    }
    return buffer->kind == BUFFER_ARENA && buffer->name
               ? hash_string(hash, buffer->name)
               : hash_integer(hash_integer(hash, buffer->kind), (uint64_t)buffer->feature);
}

static uint64_t hash_view(uint64_t hash, const View *view)
{
    hash = hash_integer(hash_buffer(hash, view->buffer), size_hash(view->offset));
    for (int axis = 0; axis < view->shape.rank; axis++) {
        for (int i = 0; i < view->axes[axis].count; i++) {
            hash = hash_integer(hash, size_hash(view->axes[axis].factors[i].stride));
        }
    }
    return hash;
}

/* The numbers that it holds, such as the limits of a clip. */
static const char *formula_text(const Formula *formula)
{
    Text text = {0};
    for (int i = 0; i < formula->instructions.count; i++) {
        const Instruction *call = &formula->instructions.items[i];
        if (call->argument_kind != ARGUMENT_OPERAND) {
            text_add(&text, text.length > 0 ? " " : "");
            text_add(&text, call->routine);
        }
        if (call->argument_kind == ARGUMENT_FLOAT || call->argument_kind == ARGUMENT_INTEGER) {
            text_format(&text, "(%.9g)", call->argument);
        }
    }
    return text_string(&text);
}

static const char *sizes_text(const Field *field)
{
    StringList sizes = {0};
    for (int i = 0; i < field->count || i == 0; i++) {
        LIST_PUSH(sizes, size_string(field->as.sizes[i]));
    }
    return string_join(&sizes, "x");
}

/* A field that is a setting, as text; "" for one that only says where data lie. */
static const char *setting_text(const Field *field)
{
    switch (field->kind) {
    case FIELD_SIZES:
        return sizes_text(field);
    case FIELD_FLOAT:
        return string_format("%.9g", field->as.number);
    case FIELD_SYMBOL:
        return field->as.symbol;
    case FIELD_FORMULA:
        return formula_text(field->as.formula);
    default:
        return "";
    }
}

/* The settings of `step` that `other` lacks, or has with another value. */
static const char *own_settings(const Step *step, const Step *other)
{
    StringList settings = {0};
    for (int i = 0; i < step->fields.count; i++) {
        const Field *field = &step->fields.items[i];
        const Field *counterpart = step_find_field(other, field->name);
        const char *value = setting_text(field);
        if (!string_equal(value, counterpart ? setting_text(counterpart) : "")) {
            LIST_PUSH(settings, string_format("%s = %s", field->name, value));
        }
    }
    return string_join(&settings, ", ");
}

static void hash_operand(void *context, const Field *field, Buffer *buffer, const View *view)
{
    (void)buffer;
    uint64_t *hash = context;
    if (view && field->access != ACCESS_WRITE) {
        *hash = hash_view(*hash, view);
    }
}

/* Which value goes into which call of a formula. */
static uint64_t hash_wiring(uint64_t hash, const Formula *formula)
{
    for (int i = 0; i < formula->instructions.count; i++) {
        const Instruction *call = &formula->instructions.items[i];
        hash = hash_bytes(hash, &call->argument, sizeof call->argument);
        for (int j = 0; j < call->source_count; j++) {
            hash = hash_integer(hash, (uint64_t)call->sources[j]);
        }
    }
    return hash;
}

static uint64_t hash_operands(const Step *step)
{
    uint64_t hash = 0;
    for (int i = 0; i < step->fields.count; i++) {
        const Field *field = &step->fields.items[i];
        if (field->kind == FIELD_FORMULA) {
            hash = hash_wiring(hash, field->as.formula);
        } else if (field->kind == FIELD_WEIGHTS) {
            hash = hash_string(hash, field->as.item->name);
        }
    }
    step_visit_buffers(step, hash_operand, &hash);
    return hash;
}

static const char *outline(const StepSummary *row)
{
    return string_format("%s giving %s", string_join(&row->step->ops, ", "), row->type);
}

/* Only the first kind of difference is given, as the others tend to follow from it. */
static void compare_step(ChangeList *changes, const char *function, const StepSummary *before,
                         const StepSummary *after)
{
    const int count = changes->count;
    const char *name = after->step->name;
    note_change(changes, (Change){function, name, outline(before), outline(after)});
    const bool is_reformatted = !string_equal(string_join(&before->weight_formats, "+"),
                                              string_join(&after->weight_formats, "+"));
    if (changes->count > count || is_reformatted) {
        return;
    }
    const char *old_settings = own_settings(before->step, after->step);
    /* With equal settings and no more of them, the other way round finds nothing either. */
    if (*old_settings || before->step->fields.count != after->step->fields.count) {
        const char *new_settings = own_settings(after->step, before->step);
        note_change(changes, (Change){function, name, *old_settings ? old_settings : "defaults",
                                      *new_settings ? new_settings : "defaults"});
    }
    if (changes->count == count && hash_operands(before->step) != hash_operands(after->step)) {
        note_change(changes, (Change){function, name, "its operands", "other ones, or moved"});
    }
}

static Table steps_by_name(const FunctionSummary *function)
{
    Table table = {0};
    for (int i = 0; i < function->steps.count; i++) {
        table_set(&table, function->steps.items[i].step->name, &function->steps.items[i]);
    }
    return table;
}

void compare_steps(Comparison *comparison, const FunctionSummary *before,
                   const FunctionSummary *after)
{
    ChangeList *changes = &comparison->steps;
    const Table old_steps = steps_by_name(before);
    const Table new_steps = steps_by_name(after);
    for (int i = 0; i < before->steps.count; i++) {
        const StepSummary *row = &before->steps.items[i];
        if (!table_get(&new_steps, row->step->name)) {
            note_change(changes, (Change){after->name, row->step->name, outline(row), NULL});
        }
    }
    for (int i = 0; i < after->steps.count; i++) {
        const StepSummary *row = &after->steps.items[i];
        const StepSummary *earlier = table_get(&old_steps, row->step->name);
        if (earlier) {
            compare_step(changes, after->name, earlier, row);
        } else {
            note_change(changes, (Change){after->name, row->step->name, NULL, outline(row)});
        }
    }
}

static void hash_place(void *context, const Field *field, Buffer *buffer, const View *view)
{
    (void)field;
    uint64_t *hash = context;
    *hash = view ? hash_view(*hash, view) : hash_buffer(*hash, buffer);
}

static uint64_t hash_course(const Compilation *compilation)
{
    uint64_t sum = 0;
    for (int i = 0; i < compilation->procedures.count; i++) {
        const Procedure *procedure = compilation->procedures.items[i];
        uint64_t hash = hash_string(0, procedure->graph->function->name);
        for (int j = 0; j < procedure->steps.count; j++) {
            const Step *step = procedure->steps.items[j];
            hash = hash_integer(hash_integer(hash, step->kind), size_hash(step->size));
            step_visit_buffers(step, hash_place, &hash);
        }
        sum += hash;
    }
    return sum;
}

void compare_courses(Comparison *comparison)
{
    if (!comparison_has_changes(comparison) && hash_course(comparison->before->compilation) !=
                                                   hash_course(comparison->after->compilation)) {
        note_change(&comparison->steps,
                    (Change){NULL, "all", "the same steps",
                             "in another order, or with other conditions or destinations"});
    }
}
