/* The shapes of a function's inputs: a size variable for each flexible axis, and the requirement
 * that enumerated shapes make. */
#include "ops/lowering.h"

/* Axes that are equal in every enumerated shape have equal keys. */
static const char *enumeration_key(const Feature *input, int axis)
{
    Text key = {0};
    for (int i = 0; i < input->enumerated.count; i++) {
        text_format(&key, "%lld ", (long long)input->enumerated.items[i].dims[axis]);
    }
    return text_string(&key);
}

static Size input_extent(Graph *graph, const Feature *input, int axis, Table *enumerated)
{
    const int64_t lower = input->lower.dims[axis];
    const int64_t upper = input->upper.dims[axis];
    if (lower == upper) {
        return size_of(lower);
    }
    const char *key = input->enumerated.count > 0 ? enumeration_key(input, axis) : NULL;
    const Size *shared = key ? table_get(enumerated, key) : NULL;
    if (shared) {
        return *shared;
    }
    const char *name = string_format("%s_dim%d", input->name, axis);
    const Size extent = graph_size_variable(graph, name, lower, upper, false);
    if (key) {
        table_set(enumerated, key, duplicate(&extent, sizeof extent));
    }
    return extent;
}

const Shape *input_shapes(Graph *graph)
{
    const FeatureList *inputs = &graph->function->inputs;
    Shape *shapes = NEW_ARRAY(Shape, inputs->count);
    Table enumerated = {0};
    for (int i = 0; i < inputs->count; i++) {
        shapes[i].rank = inputs->items[i].type->rank;
        for (int axis = 0; axis < shapes[i].rank; axis++) {
            shapes[i].dims[axis] = input_extent(graph, &inputs->items[i], axis, &enumerated);
        }
    }
    return shapes;
}

/* Whether all inputs that have `entries` shapes are given in the one numbered `entry`. */
static Size matches_entry(const FeatureList *inputs, const Shape *shapes, int entries, int entry)
{
    Size all = size_of(1);
    Table tested = {0};
    for (int i = 0; i < inputs->count; i++) {
        const Feature *input = &inputs->items[i];
        for (int axis = 0; input->enumerated.count == entries && axis < shapes[i].rank; axis++) {
            const Size extent = shapes[i].dims[axis];
            const char *key = string_format("%llx", (unsigned long long)size_hash(extent));
            if (!size_is_constant(extent) && !table_get(&tested, key)) {
                table_set(&tested, key, input);
                const Size allowed = size_of(input->enumerated.items[entry].dims[axis]);
                all = size_mul(all, size_equals(extent, allowed));
            }
        }
    }
    return all;
}

void require_enumerated_shapes(Graph *graph, const Shape *shapes)
{
    const FeatureList *inputs = &graph->function->inputs;
    Table required = {0};
    for (int i = 0; i < inputs->count; i++) {
        const Feature *input = &inputs->items[i];
        const int entries = input->enumerated.count;
        const char *key = string_format("%d", entries);
        if (entries == 0 || table_get(&required, key)) {
            continue;
        }
        table_set(&required, key, input);
        const Origin origin = {"input", input->name, input->place};
        graph->origin = duplicate(&origin, sizeof origin);
        Size any = size_of(0);
        for (int entry = 0; entry < entries; entry++) {
            any = size_max(any, matches_entry(inputs, shapes, entries, entry));
        }
        if (!graph_require(graph, any, FAULT_SHAPE)) {
            graph_fail(graph, "none of its enumerated shapes fits its type");
        }
    }
}
