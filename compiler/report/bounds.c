#include "report/bounds.h"

#include "report/words.h"

static bool is_unbounded(const Feature *input)
{
    for (int axis = 0; axis < input->type->rank; axis++) {
        if (input->upper.dims[axis] == FEATURE_UNBOUNDED) {
            return true;
        }
    }
    return false;
}

static bool has_shape_option(const Options *options, const char *input)
{
    for (int i = 0; i < options->shapes.count; i++) {
        if (string_starts_with(options->shapes.items[i], string_format("%s=", input))) {
            return true;
        }
    }
    return false;
}

/* The graph's own function has its bounds and new names already. */
static const ModelFunction *as_stated(const Model *model, const Graph *graph)
{
    const ModelFunction *function = model->functions.items;
    while (function->program != graph->function->program) {
        function++;
    }
    return function;
}

const char *default_bound_notes(const Compilation *compilation)
{
    const Options *options = compilation->options;
    Text notes = {0};
    Table seen = {0};
    for (int i = 0; i < compilation->procedures.count && options->default_bound == 0; i++) {
        const Graph *graph = compilation->procedures.items[i]->graph;
        const FeatureList *inputs = &as_stated(compilation->model, graph)->inputs;
        for (int j = 0; j < inputs->count; j++) {
            const Feature *input = &inputs->items[j];
            if (!is_unbounded(input) || has_shape_option(options, input->name)) {
                continue;
            }
            const char *note = string_format(
                "milc: note: input '%s' has no upper bound, so it is limited to %s; --shape or "
                "--default-bound changes that\n",
                printable(input->name), shape_string(&graph->inputs.items[j]->shape));
            if (!table_get(&seen, note)) {
                table_set(&seen, note, note);
                text_add(&notes, note);
            }
        }
    }
    return text_string(&notes);
}
