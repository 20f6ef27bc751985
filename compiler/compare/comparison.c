/* Pairing the functions of two models, and comparing their interfaces and totals. */
#include "compare/comparison.h"

#include "report/inspection.h"

void note_change(ChangeList *changes, Change change)
{
    if (!change.before || !change.after || !string_equal(change.before, change.after)) {
        LIST_PUSH(*changes, change);
    }
}

static const char *tensor_text(const TensorSummary *tensor)
{
    const Feature *feature = tensor->feature;
    Text text = {0};
    text_add(&text, tensor_summary_type(tensor));
    if (feature->kind != FEATURE_ARRAY) {
        text_format(&text, ", %s", feature_kind_name(feature->kind));
    }
    if (feature->optional) {
        text_format(&text, ", %g if absent", feature->default_value);
    }
    for (int i = 0; i < feature->enumerated.count && feature->enumerated.count > 1; i++) {
        text_format(&text, "%s%s", i == 0 ? ", one of " : " ",
                    mil_dims_string(feature->enumerated.items[i].dims, tensor->rank));
    }
    return text_string(&text);
}

static Table tensors_by_name(const TensorList *tensors)
{
    Table table = {0};
    for (int i = 0; i < tensors->count; i++) {
        table_set(&table, tensors->items[i].feature->name, &tensors->items[i]);
    }
    return table;
}

/* The names that the other side has too. They are parameters in this order. */
static const char *shared_order(const TensorList *tensors, const Table *others)
{
    StringList names = {0};
    for (int i = 0; i < tensors->count; i++) {
        if (table_get(others, tensors->items[i].feature->name)) {
            LIST_PUSH(names, tensors->items[i].feature->name);
        }
    }
    return string_join(&names, ", ");
}

static void compare_tensors(ChangeList *changes, const char *function, const char *role,
                            const TensorList *before, const TensorList *after)
{
    const Table old_tensors = tensors_by_name(before);
    const Table new_tensors = tensors_by_name(after);
    for (int i = 0; i < before->count; i++) {
        const char *name = before->items[i].feature->name;
        const TensorSummary *kept = table_get(&new_tensors, name);
        note_change(changes,
                    (Change){function, string_format("%s %s", role, name),
                             tensor_text(&before->items[i]), kept ? tensor_text(kept) : NULL});
    }
    for (int i = 0; i < after->count; i++) {
        const char *name = after->items[i].feature->name;
        if (!table_get(&old_tensors, name)) {
            note_change(changes, (Change){function, string_format("%s %s", role, name), NULL,
                                          tensor_text(&after->items[i])});
        }
    }
    note_change(changes,
                (Change){function, string_format("order of %ss", role),
                         shared_order(before, &new_tensors), shared_order(after, &old_tensors)});
}

static void add_figure(Comparison *comparison, Figure figure)
{
    if (comparison->has_programs) {
        LIST_PUSH(comparison->figures, figure);
    }
}

static void compare_function(Comparison *comparison, const FunctionSummary *before,
                             const FunctionSummary *after)
{
    const char *name = after->name;
    compare_tensors(&comparison->interface, name, "input", &before->inputs, &after->inputs);
    compare_tensors(&comparison->interface, name, "state", &before->states, &after->states);
    compare_tensors(&comparison->interface, name, "output", &before->outputs, &after->outputs);
    add_figure(comparison, (Figure){name, "arena", "arena_bytes", true, before->arena_bytes,
                                    after->arena_bytes});
    add_figure(comparison,
               (Figure){name, "work", "operations", false, before->operations, after->operations});
    add_figure(comparison,
               (Figure){name, "steps", "steps", false, before->steps.count, after->steps.count});
    if (comparison->has_programs) {
        compare_steps(comparison, before, after);
    }
}

static Table functions_by_name(const Summary *summary)
{
    Table table = {0};
    for (int i = 0; i < summary->functions.count; i++) {
        table_set(&table, summary->functions.items[i].name, &summary->functions.items[i]);
    }
    return table;
}

static const char *function_text(const FunctionSummary *function)
{
    return string_format("inputs: %d, states: %d, outputs: %d", function->inputs.count,
                         function->states.count, function->outputs.count);
}

static void compare_functions(Comparison *comparison, const Summary *before, const Summary *after)
{
    const Table old_functions = functions_by_name(before);
    const Table new_functions = functions_by_name(after);
    for (int i = 0; i < before->functions.count; i++) {
        const FunctionSummary *function = &before->functions.items[i];
        if (!table_get(&new_functions, function->name)) {
            note_change(&comparison->interface,
                        (Change){NULL, string_format("function %s", function->name),
                                 function_text(function), NULL});
        }
    }
    for (int i = 0; i < after->functions.count; i++) {
        const FunctionSummary *function = &after->functions.items[i];
        const FunctionSummary *earlier = table_get(&old_functions, function->name);
        if (earlier) {
            compare_function(comparison, earlier, function);
        } else {
            note_change(&comparison->interface,
                        (Change){NULL, string_format("function %s", function->name), NULL,
                                 function_text(function)});
        }
    }
}

static const char *default_function(const Model *model)
{
    return model->functions.count > 0 ? model->functions.items[model->default_function].name : "";
}

static void compare_descriptions(ChangeList *changes, const Model *before, const Model *after)
{
    note_change(changes, (Change){NULL, "default function", default_function(before),
                                  default_function(after)});
    for (int i = 0; i < before->labels.count || i < after->labels.count; i++) {
        note_change(changes, (Change){NULL, string_format("label %d", i),
                                      i < before->labels.count ? before->labels.items[i] : NULL,
                                      i < after->labels.count ? after->labels.items[i] : NULL});
    }
}

bool comparison_has_changes(const Comparison *comparison)
{
    int count = comparison->interface.count + comparison->steps.count + comparison->formats.count +
                comparison->weights.count + comparison->new_values.count;
    for (int i = 0; i < comparison->figures.count; i++) {
        count += comparison->figures.items[i].before != comparison->figures.items[i].after;
    }
    return count > 0;
}

static void note_missing_program(Comparison *comparison, const Side *side)
{
    if (!side->compilation) {
        LIST_PUSH(
            comparison->unchecked,
            string_format("steps, weights and memory, as '%s' is metadata alone", side->path));
    }
}

Comparison compare_models(const Side *before, const Side *after)
{
    Comparison comparison = {before, after,
                             .has_programs = before->compilation && after->compilation};
    const Summary *earlier = &before->summary;
    const Summary *later = &after->summary;
    add_figure(&comparison, (Figure){NULL, "flash for weights", "weight_bytes", true,
                                     earlier->weight_bytes, later->weight_bytes});
    add_figure(&comparison, (Figure){NULL, "state", "state_bytes", true, earlier->state_bytes,
                                     later->state_bytes});
    compare_functions(&comparison, earlier, later);
    compare_descriptions(&comparison.interface, earlier->model, later->model);
    if (comparison.has_programs) {
        compare_weights(&comparison);
        compare_courses(&comparison);
    }
    note_missing_program(&comparison, before);
    note_missing_program(&comparison, after);
    return comparison;
}
