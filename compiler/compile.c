#include "compile.h"

#include "fuse/fuse.h"
#include "layout/layout.h"
#include "ops/lower.h"
#include "plan/plan.h"

#include <string.h>

typedef LIST(const ModelFunction *) FunctionList;

static const char *function_names(const Model *model)
{
    StringList names = {0};
    for (int i = 0; i < model->functions.count; i++) {
        LIST_PUSH(names, model->functions.items[i].name);
    }
    return string_join(&names, ", ");
}

static FunctionList choose_functions(const Model *model, const StringList *wanted)
{
    Table missing = {0};
    for (int i = 0; i < wanted->count; i++) {
        table_set(&missing, wanted->items[i], wanted->items[i]);
    }
    FunctionList chosen = {0};
    for (int i = 0; i < model->functions.count; i++) {
        const ModelFunction *function = &model->functions.items[i];
        if (!function->program) {
            report_error((Place){0}, "'%s' has metadata but no program to compile", model->name);
            report_help("pass the .mlmodelc folder that holds model.mil, or the .mlpackage");
            fail_reported();
        }
        if (wanted->count == 0 || table_get(&missing, function->name)) {
            table_set(&missing, function->name, NULL);
            LIST_PUSH(chosen, function);
        }
    }
    for (int i = 0; i < wanted->count; i++) {
        if (table_get(&missing, wanted->items[i])) {
            fail("--function %s: '%s' has no such function; it has %s", wanted->items[i],
                 model->name, function_names(model));
        }
    }
    return chosen;
}

/* Renames what a list has under the old name, in a copy of the list. */
static bool rename_feature(FeatureList *features, const char *old_name, const char *new_name)
{
    features->items = duplicate(features->items, (size_t)features->count * sizeof(Feature));
    features->capacity = features->count;
    bool found = false;
    bool taken = false;
    for (int i = 0; i < features->count; i++) {
        if (string_equal(features->items[i].name, old_name)) {
            features->items[i].name = new_name;
            found = true;
        } else {
            taken |= string_equal(features->items[i].name, new_name);
        }
    }
    if (found && taken) {
        fail("--rename %s=%s: the name '%s' is taken; choose another", old_name, new_name,
             new_name);
    }
    return found;
}

static void apply_rename(const FunctionList *functions, const char *rename)
{
    const char *equals = strrchr(rename, '=');
    if (!equals || equals == rename || equals[1] == '\0') {
        fail("--rename %s: expected OLD=NEW", rename);
    }
    const char *old_name = string_copy(rename, (size_t)(equals - rename));
    bool found = false;
    for (int i = 0; i < functions->count; i++) {
        ModelFunction *renamed = duplicate(functions->items[i], sizeof *renamed);
        found |= rename_feature(&renamed->inputs, old_name, equals + 1);
        found |= rename_feature(&renamed->outputs, old_name, equals + 1);
        found |= rename_feature(&renamed->states, old_name, equals + 1);
        functions->items[i] = renamed;
    }
    if (!found) {
        fail("--rename %s: the model has no input, output or state '%s'; milc inspect lists them",
             rename, old_name);
    }
}

static int64_t count_state_bytes(const FunctionList *functions)
{
    Table seen = {0};
    int64_t bytes = 0;
    for (int i = 0; i < functions->count; i++) {
        const FeatureList *states = &functions->items[i]->states;
        for (int j = 0; j < states->count; j++) {
            const MilType *type = states->items[j].type;
            const char *key = string_format("%s %s", states->items[j].name, mil_type_string(type));
            if (!table_get(&seen, key)) {
                table_set(&seen, key, key);
                bytes += dtype_bytes(type->dtype, mil_type_elements(type));
            }
        }
    }
    return bytes;
}

const Compilation *compile_model(const Model *model, const Options *options)
{
    const FunctionList functions = choose_functions(model, &options->functions);
    check_ops_supported(functions.items, functions.count);
    const ModelFunction *const *bounded = bound_inputs(functions.items, functions.count, options);
    for (int i = 0; i < functions.count; i++) {
        functions.items[i] = bounded[i];
    }
    for (int i = 0; i < options->renames.count; i++) {
        apply_rename(&functions, options->renames.items[i]);
    }

    Compilation *compilation = NEW(Compilation);
    compilation->model = model;
    compilation->options = options;
    compilation->weights = store_new(options);
    Table weight_names = {0};
    for (int i = 0; i < functions.count; i++) {
        Graph *graph = lower_function(functions.items[i], options);
        fuse_graph(graph, options);
        Procedure *procedure = lay_out(graph, compilation->weights);
        plan_lifetimes(procedure);
        plan_arena(procedure, &options->target);
        plan_names(procedure, &weight_names);
        LIST_PUSH(compilation->procedures, procedure);
        const char *default_name = model->functions.items[model->default_function].name;
        if (string_equal(functions.items[i]->name, default_name)) {
            compilation->default_procedure = i;
        }
    }
    name_unread_weights(compilation->weights, &weight_names);
    store_finish(compilation->weights);
    compilation->state_bytes = count_state_bytes(&functions);
    return compilation;
}
