#include "emit/interface.h"

#include "base/identifier.h"
#include "base/version.h"
#include "emit/syntax.h"
#include "layout/usage.h"
#include "plan/plan.h"

typedef struct {
    Table parameters;
    Table slots;
} Names;

static void add_tensors(Entry *entry, Names *names, BufferKind role, const FeatureList *features,
                        Node *const *nodes)
{
    const char *prefix = role == BUFFER_STATE ? "state" : role == BUFFER_INPUT ? "in" : "out";
    for (int i = 0; i < features->count; i++) {
        const Feature *feature = &features->items[i];
        Tensor tensor = {.feature = feature,
                         .role = role,
                         .dtype = storable_dtype(nodes[i]->dtype),
                         .shape = &nodes[i]->shape,
                         .elements = 1,
                         .flexible = !shape_is_constant(&nodes[i]->shape)};
        for (int axis = 0; axis < tensor.shape->rank; axis++) {
            tensor.elements *= size_upper(tensor.shape->dims[axis]);
        }
        tensor.parameter = unique_name(&names->parameters, identifier_alone(feature->name));
        if (tensor.flexible) {
            tensor.shape_parameter =
                unique_name(&names->parameters, string_format("%s_shape", tensor.parameter));
        }
        /* Steps mention slots, and must not change when a converter renumbers an output. */
        const char *slot = role == BUFFER_OUTPUT && is_temporary_name(feature->name)
                               ? string_format("%d", i + 1)
                               : identifier_words(feature->name);
        tensor.slot = unique_name(&names->slots, string_format("%s_%s", prefix, slot));
        LIST_PUSH(entry->tensors, tensor);
    }
}

/* Names are joined from a model's own, so those that differ may come out alike. These give way. */
static void name_the_rest(Entry *entry, Table *symbols, Table *macros)
{
    entry->runner = unique_name(symbols, string_format("run_%s", entry->name));
    entry->tensors_table = unique_name(symbols, string_format("tensors_of_%s", entry->name));
    for (int i = 0; i < entry->tensors.count; i++) {
        Tensor *tensor = &entry->tensors.items[i];
        const char *macro = string_format("%s_%s", entry->symbol, tensor->parameter);
        tensor->macro = unique_name(macros, identifier_upper(macro));
        tensor->shapes_table =
            unique_name(symbols, string_format("shapes_%d_of_%s", i, entry->name));
    }
}

/* The model `size` may have a function `t`, and `static` a function `assert`. */
static const char *function_words(const char *model, const char *function)
{
    const char *words = identifier_lower(identifier_words(function));
    const bool is_reserved = identifier_is_reserved(string_format("%s_%s", model, words));
    return is_reserved ? string_format("%s_function", words) : words;
}

Interface interface_of(const Compilation *compilation)
{
    const char *name = compilation->options->name;
    Interface interface = {
        .compilation = compilation, .name = name, .macro = identifier_upper(name)};
    Table taken = {0};
    unique_name(&taken, "model");
    unique_name(&taken, "weights");
    Table symbols = {0};
    unique_name(&symbols, string_format("%s_model", name));
    unique_name(&symbols, string_format("%s_weights", name));
    for (int i = 0; i < compilation->procedures.count; i++) {
        const Graph *graph = compilation->procedures.items[i]->graph;
        const ModelFunction *function = graph->function;
        Entry entry = {.procedure = compilation->procedures.items[i]};
        entry.name = unique_name(&taken, function_words(name, function->name));
        entry.symbol = unique_name(&symbols, string_format("%s_%s", name, entry.name));
        entry.macro = identifier_upper(entry.symbol);
        Names names = {0};
        add_tensors(&entry, &names, BUFFER_STATE, &function->states, graph->states.items);
        add_tensors(&entry, &names, BUFFER_INPUT, &function->inputs, graph->inputs.items);
        add_tensors(&entry, &names, BUFFER_OUTPUT, &function->outputs, graph->body->results.items);
        LIST_PUSH(interface.entries, entry);
    }
    Table macros = {0};
    for (int i = 0; i < interface.entries.count; i++) {
        name_the_rest(&interface.entries.items[i], &symbols, &macros);
    }
    return interface;
}

const Tensor *entry_tensor(const Entry *entry, BufferKind role, int feature)
{
    const ModelFunction *function = entry->procedure->graph->function;
    const int states = role == BUFFER_STATE ? 0 : function->states.count;
    const int inputs = role == BUFFER_OUTPUT ? function->inputs.count : 0;
    return &entry->tensors.items[states + inputs + feature];
}

void add_signature(Text *out, const Entry *entry, const char *ending)
{
    add_line(out, 0, "milrt_status %s(", entry->symbol);
    text_add(out, "\tconst milrt_context *context");
    for (int i = 0; i < entry->tensors.count; i++) {
        const Tensor *tensor = &entry->tensors.items[i];
        const char *qualifier = tensor->role == BUFFER_INPUT ? "const " : "";
        text_format(out, ",\n\t%s%s ", qualifier, c_type(tensor->dtype));
        if (tensor->flexible || tensor->elements == 0) {
            text_format(out, "*%s", tensor->parameter);
        } else {
            text_format(out, "%s[%s]", tensor->parameter, c_integer(tensor->elements));
        }
        if (tensor->flexible) {
            text_format(out, ", %sint32_t %s[%d]", qualifier, tensor->shape_parameter,
                        tensor->shape->rank);
        }
    }
    add_line(out, 0, ")%s", ending);
}

void add_banner(Text *out, const Interface *interface)
{
    add_line(out, 0, "/* Generated by milc %s for the model '%s'. Do not edit. */", MILC_VERSION,
             interface->name);
}
