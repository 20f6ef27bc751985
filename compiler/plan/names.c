/* Names that survive a re-export. Converters renumber their temporaries, but keep the names of
 * weights, so a step is called after its weight, or else after the nearest such step and its op. */
#include "plan/plan.h"

#include "base/identifier.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    const Procedure *procedure;
    Table *weight_names;
    Table step_names;
    Table buffer_names;
    Table claimed;      /* the stems that some step is called after */
    const char **stems; /* by buffer id: the stem of the step that wrote it */
    Step *step;
    const char *stem;
} Namer;

static const char *without_endings(const char *name, const char *const *endings, int count)
{
    for (int i = 0; i < count; i++) {
        if (string_ends_with(name, endings[i]) && strlen(name) > strlen(endings[i])) {
            name = string_copy(name, strlen(name) - strlen(endings[i]));
            i = -1;
        }
    }
    return name;
}

/* A name as the author gave it, before casts and compression added to it. */
static const char *plain_name(const char *name)
{
    static const char *const ENDINGS[] = {"_to_fp16",    "_to_fp32",   "_cast_fp16",
                                          "_promoted",   "_quantized", "_palettized",
                                          "_sparsified", "_cast",      "_affine"};
    return without_endings(identifier_words(name), ENDINGS, COUNT_OF(ENDINGS));
}

/* As in input_5_value, a constant that is called after the temporary that it serves. */
static bool starts_with_counter(const char *name)
{
    static const char *const COUNTERS[] = {"var_", "op_", "const_", "input_", "x_"};
    for (int i = 0; i < COUNT_OF(COUNTERS); i++) {
        if (string_starts_with(name, COUNTERS[i]) &&
            isdigit((unsigned char)name[strlen(COUNTERS[i])])) {
            return true;
        }
    }
    return false;
}

bool is_temporary_name(const char *name)
{
    const char *plain = plain_name(name);
    size_t length = strlen(plain);
    const size_t whole = length;
    while (length > 0 && isdigit((unsigned char)plain[length - 1])) {
        length--;
    }
    const bool ends_in_number = length < whole && (length == 0 || plain[length - 1] == '_');
    return ends_in_number || starts_with_counter(plain);
}

/* Wrapper modules put the same empty words before every name, as in model_model_layers_0. */
static const char *without_wrappers(const char *name)
{
    static const char *const WRAPPERS[] = {"model_", "module_", "p_"};
    for (int i = 0; i < COUNT_OF(WRAPPERS); i++) {
        const size_t length = strlen(WRAPPERS[i]);
        if (string_starts_with(name, WRAPPERS[i]) && isalpha((unsigned char)name[length])) {
            name += length;
            i = -1;
        }
    }
    return name;
}

static const char *lasting_name(const WeightItem *item)
{
    const bool lasts = item->source_name && !is_temporary_name(item->source_name);
    return lasts ? without_wrappers(plain_name(item->source_name)) : NULL;
}

static const char *main_op(const Step *step)
{
    const bool is_map = string_equal(step->kernel, "map") || string_equal(step->kernel, "copy");
    return identifier_words(step->ops.items[is_map ? step->ops.count - 1 : 0]);
}

static const char *feature_stem(const FeatureList *features, int index)
{
    return without_wrappers(identifier_words(features->items[index].name));
}

static void inherit_stem(void *context, const Field *field, Buffer *buffer, const View *view)
{
    (void)view;
    Namer *namer = context;
    const ModelFunction *function = namer->procedure->graph->function;
    if (namer->stem || field->access == ACCESS_WRITE) {
        return;
    }
    if (namer->stems[buffer->id]) {
        namer->stem = namer->stems[buffer->id];
    } else if (buffer->kind == BUFFER_INPUT) {
        namer->stem = feature_stem(&function->inputs, buffer->feature);
    } else if (buffer->kind == BUFFER_STATE) {
        namer->stem = feature_stem(&function->states, buffer->feature);
    }
}

/* Converters write the steps that finish the outputs in any order. */
static void take_output_stem(void *context, const Field *field, Buffer *buffer, const View *view)
{
    (void)view;
    Namer *namer = context;
    const FeatureList *outputs = &namer->procedure->graph->function->outputs;
    if (field->access != ACCESS_READ && buffer->kind == BUFFER_OUTPUT &&
        !is_temporary_name(outputs->items[buffer->feature].name)) {
        namer->stem = feature_stem(outputs, buffer->feature);
    }
}

static void name_written(void *context, const Field *field, Buffer *buffer, const View *view)
{
    Namer *namer = context;
    if (field->access == ACCESS_READ) {
        return;
    }
    namer->stems[buffer->id] = namer->stem ? namer->stem : namer->stems[buffer->id];
    if (buffer->kind == BUFFER_ARENA && !buffer->name) {
        const char *name = namer->step->name;
        buffer->name =
            unique_name(&namer->buffer_names,
                        view ? name : string_format("%s_%s", name, identifier_words(field->name)));
    }
}

/* With no names to go by, a matrix is known by its shape, which few others share. */
static const char *shape_stem(const Step *step, const WeightItem *item)
{
    const Shape *shape = &node_behind_views(item->node)->shape;
    Text stem = {0};
    text_add(&stem, main_op(step));
    for (int i = 0; i < shape->rank; i++) {
        text_format(&stem, "%c%s", i == 0 ? '_' : 'x', size_string(shape->dims[i]));
    }
    return text_string(&stem);
}

static const char *own_stem(Namer *namer, const WeightItemList *items)
{
    static const char *const ROLES[] = {"_weight", "_weights", "_bias", "_kernel"};
    for (int i = 0; i < items->count; i++) {
        const char *name = lasting_name(items->items[i]);
        name = name ? without_endings(name, ROLES, COUNT_OF(ROLES)) : NULL;
        if (name && !table_get(&namer->claimed, name)) {
            table_set(&namer->claimed, name, name);
            return name;
        }
    }
    for (int i = 0; i < namer->step->fields.count; i++) {
        const Field *field = &namer->step->fields.items[i];
        if (field->kind == FIELD_WEIGHTS && !lasting_name(field->as.item)) {
            return shape_stem(namer->step, field->as.item);
        }
    }
    return NULL;
}

static void name_weights(const Namer *namer, const WeightItemList *items)
{
    const char *function = identifier_words(namer->procedure->graph->function->name);
    for (int i = 0; i < items->count; i++) {
        WeightItem *item = items->items[i];
        if (item->name) {
            continue;
        }
        const char *lasting = lasting_name(item);
        const char *name =
            identifier_alone(lasting ? lasting : string_format("%s_data", namer->step->name));
        const char *owner = table_get(namer->weight_names, string_format("%s!", name));
        if (owner && !string_equal(owner, function)) {
            name = identifier_alone(string_format("%s_%s", name, function));
        }
        table_set(namer->weight_names, string_format("%s!", name), function);
        item->name = unique_name(namer->weight_names, name);
    }
}

static void name_step(Namer *namer, Step *step)
{
    const WeightItemList items = step_weight_items(step);
    namer->step = step;
    namer->stem = own_stem(namer, &items);
    if (namer->stem) {
        step->name = unique_name(&namer->step_names, namer->stem);
        namer->stem = step->name;
    } else {
        step_visit_buffers(step, take_output_stem, namer);
        step_visit_buffers(step, inherit_stem, namer);
        const char *stem = namer->stem ? namer->stem : "constant";
        step->name = unique_name(&namer->step_names, string_format("%s_%s", stem, main_op(step)));
    }
    step->scratch->name = string_format("%s scratch", step->name);
    step_visit_buffers(step, name_written, namer);
    name_weights(namer, &items);
}

void plan_names(Procedure *procedure, Table *weight_names)
{
    Namer namer = {
        .procedure = procedure,
        .weight_names = weight_names,
        .stems = NEW_ARRAY(const char *, procedure->buffers.count),
    };
    for (int i = 0; i < procedure->steps.count; i++) {
        Step *step = procedure->steps.items[i];
        if (step->kind == STEP_KERNEL) {
            name_step(&namer, step);
        } else {
            namer.step = &(Step){.name = "size"};
            const WeightItemList items = step_weight_items(step);
            name_weights(&namer, &items);
        }
    }
    /* A tensor with no elements is read, though nothing writes it. */
    for (int i = 0; i < procedure->buffers.count; i++) {
        Buffer *buffer = procedure->buffers.items[i];
        if (buffer->kind == BUFFER_ARENA && buffer->first_step >= 0 && !buffer->name) {
            buffer->name = unique_name(&namer.buffer_names, "empty");
        }
    }
}

void name_unread_weights(const WeightStore *store, Table *weight_names)
{
    for (int i = 0; i < store->items.count; i++) {
        WeightItem *item = store->items.items[i];
        item->name = item->name ? item->name : unique_name(weight_names, "unread");
    }
}
