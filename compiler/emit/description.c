/* NAME_model: the functions, tensors and labels as data. */
#include "emit/writer.h"

static const char *extents_text(const int64_t *extents, int rank)
{
    StringList items = {0};
    for (int i = 0; i < rank; i++) {
        LIST_PUSH(items, c_integer(extents[i]));
    }
    return string_join(&items, ", ");
}

static const char *bounds_text(const char *member, const Shape *shape, int64_t (*bound)(Size))
{
    int64_t extents[MAX_RANK];
    for (int i = 0; i < shape->rank; i++) {
        extents[i] = bound(shape->dims[i]) > 0 ? bound(shape->dims[i]) : 0;
    }
    return string_format(".%s = {%s}", member, extents_text(extents, shape->rank));
}

static bool is_enumerated(const Tensor *tensor)
{
    return tensor->role == BUFFER_INPUT && tensor->flexible &&
           tensor->feature->enumerated.count > 0;
}

static void add_enumerated_shapes(Text *out, const Entry *entry, int position)
{
    const Tensor *tensor = &entry->tensors.items[position];
    add_line(out, 0, "static const int32_t %s[] = {", tensor->shapes_table);
    for (int i = 0; i < tensor->feature->enumerated.count; i++) {
        add_line(out, 1, "%s,",
                 extents_text(tensor->feature->enumerated.items[i].dims, tensor->shape->rank));
    }
    text_add(out, "};\n\n");
}

static void add_tensor(Text *out, const Entry *entry, int position)
{
    static const char *const MEANINGS[] = {
        [FEATURE_ARRAY] = "ARRAY",         [FEATURE_GREY_IMAGE] = "GREY_IMAGE",
        [FEATURE_RGB_IMAGE] = "RGB_IMAGE", [FEATURE_BGR_IMAGE] = "BGR_IMAGE",
        [FEATURE_LABEL] = "LABEL",         [FEATURE_PROBABILITIES] = "PROBABILITIES",
        [FEATURE_BOXES] = "BOXES",         [FEATURE_BOX_SCORES] = "BOX_SCORES",
    };
    static const char *const ROLES[] = {
        [BUFFER_STATE] = "STATE", [BUFFER_INPUT] = "INPUT", [BUFFER_OUTPUT] = "OUTPUT"};
    const Tensor *tensor = &entry->tensors.items[position];
    const Feature *feature = tensor->feature;
    const int rank = tensor->shape->rank;
    const bool is_input = tensor->role == BUFFER_INPUT;
    StringList members = {0};
    LIST_PUSH(members, string_format(".name = %s", c_string(feature->name)));
    LIST_PUSH(members, string_format(".role = MILRT_%s", ROLES[tensor->role]));
    if (feature->kind != FEATURE_ARRAY) {
        LIST_PUSH(members, string_format(".meaning = MILRT_%s", MEANINGS[feature->kind]));
    }
    LIST_PUSH(members, string_format(".type = MILRT_%s", runtime_type(tensor->dtype)));
    if (rank > 0) {
        LIST_PUSH(members, string_format(".rank = %d", rank));
        LIST_PUSH(members, bounds_text("upper", tensor->shape, size_upper));
    }
    if (is_input && feature->optional) {
        LIST_PUSH(members, ".optional = true");
    }
    if (tensor->flexible) {
        LIST_PUSH(members, ".flexible = true");
        LIST_PUSH(members, bounds_text("lower", tensor->shape, size_lower));
    }
    if (tensor->flexible && is_input) {
        LIST_PUSH(members, string_format(".usual = {%s}", extents_text(feature->usual.dims, rank)));
    }
    if (is_enumerated(tensor)) {
        LIST_PUSH(members, string_format(".enumerated_count = %d", feature->enumerated.count));
        LIST_PUSH(members, string_format(".enumerated = %s", tensor->shapes_table));
    }
    add_wrapped(out, 1, "{", &members, "},");
}

static void add_tensors(Text *out, const Entry *entry)
{
    for (int i = 0; i < entry->tensors.count; i++) {
        if (is_enumerated(&entry->tensors.items[i])) {
            add_enumerated_shapes(out, entry, i);
        }
    }
    add_line(out, 0, "static const milrt_tensor %s[] = {", entry->tensors_table);
    for (int i = 0; i < entry->tensors.count; i++) {
        add_tensor(out, entry, i);
    }
    text_add(out, entry->tensors.count > 0 ? "};\n\n" : "\t{.name = NULL},\n};\n\n");
}

static void add_functions(Text *out, const Interface *interface)
{
    text_add(out, "static const milrt_function functions[] = {\n");
    for (int i = 0; i < interface->entries.count; i++) {
        const Entry *entry = &interface->entries.items[i];
        add_line(out, 1, "{");
        add_line(out, 2, ".name = %s,", c_string(entry->procedure->graph->function->name));
        add_line(out, 2, ".tensor_count = %d,", entry->tensors.count);
        add_line(out, 2, ".tensors = %s,", entry->tensors_table);
        add_line(out, 2, ".arena_bytes = %s_ARENA_BYTES(1),", entry->macro);
        add_line(out, 2, ".thread_bytes = %s_ARENA_BYTES(2) - %s_ARENA_BYTES(1),", entry->macro,
                 entry->macro);
        add_line(out, 2, ".call = %s,", entry->runner);
        add_line(out, 1, "},");
    }
    text_add(out, "};\n\n");
}

void add_description(Text *out, const Interface *interface)
{
    const Model *model = interface->compilation->model;
    for (int i = 0; i < interface->entries.count; i++) {
        add_tensors(out, &interface->entries.items[i]);
    }
    add_functions(out, interface);
    if (model->labels.count > 0) {
        text_add(out, "static const char *const labels[] = {\n");
        for (int i = 0; i < model->labels.count; i++) {
            add_line(out, 1, "%s,", c_string(model->labels.items[i]));
        }
        text_add(out, "};\n\n");
    }
    add_line(out, 0, "const milrt_model %s_model = {", interface->name);
    add_line(out, 1, ".name = %s,", c_string(interface->name));
    add_line(out, 1, ".function_count = %d,", interface->entries.count);
    add_line(out, 1, ".functions = functions,");
    add_line(out, 1, ".default_function = %d,", interface->compilation->default_procedure);
    add_line(out, 1, ".alignment = %s_ALIGNMENT,", interface->macro);
    add_line(out, 1, ".weights_bytes = %s_WEIGHTS_BYTES,", interface->macro);
    add_line(out, 1, ".weights_layout = %s_WEIGHTS_LAYOUT,", interface->macro);
    if (model->labels.count > 0) {
        add_line(out, 1, ".label_count = %d,", model->labels.count);
        add_line(out, 1, ".labels = labels,");
    }
    if (model->labels_are_integers) {
        add_line(out, 1, ".labels_are_integers = true,");
    }
    text_add(out, "};\n");
}
