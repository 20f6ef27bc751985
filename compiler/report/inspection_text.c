#include "report/inspection.h"
#include "report/words.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_LISTED = 6,
    LONGEST_PROPERTY = 400,
    LINE_WIDTH = 100,
};

const char *feature_kind_name(FeatureKind kind)
{
    static const char *const names[] = {
        [FEATURE_ARRAY] = "array",         [FEATURE_GREY_IMAGE] = "grey image",
        [FEATURE_RGB_IMAGE] = "RGB image", [FEATURE_BGR_IMAGE] = "BGR image",
        [FEATURE_LABEL] = "label",         [FEATURE_PROBABILITIES] = "probabilities",
        [FEATURE_BOXES] = "boxes",         [FEATURE_BOX_SCORES] = "box scores",
    };
    return names[kind];
}

static const char *first_few(const StringList *strings)
{
    StringList shown = *strings;
    if (shown.count <= MOST_LISTED) {
        return string_join(&shown, ", ");
    }
    shown.count = MOST_LISTED;
    return string_format("%s and %d more", string_join(&shown, ", "), strings->count - MOST_LISTED);
}

static const char *shortened(const char *utf8)
{
    if (strlen(utf8) <= LONGEST_PROPERTY) {
        return utf8;
    }
    int length = LONGEST_PROPERTY;
    while (length > 0 && ((unsigned char)utf8[length] & 0xC0) == 0x80) {
        length--;
    }
    return string_format("%.*s... (--json has all of it)", length, utf8);
}

static void print_description(Text *text, const Model *model)
{
    text_format(text, "Model %s\n", printable(model->name));
    Columns table = {.alignment = "ll"};
    for (int i = 0; i < model->properties.count; i++) {
        const ModelProperty *property = &model->properties.items[i];
        ADD_ROW(&table, property->key, shortened(property->value));
    }
    if (model->labels.count > 0) {
        ADD_ROW(&table, "labels", first_few(&model->labels));
    }
    columns_print(&table, text);
}

static const char *enumerated_shapes(const Feature *feature)
{
    StringList shapes = {0};
    for (int i = 0; i < feature->enumerated.count; i++) {
        Text shape = {0};
        for (int axis = 0; axis < feature->type->rank; axis++) {
            text_format(&shape, "%s%" PRId64, axis > 0 ? "x" : "",
                        feature->enumerated.items[i].dims[axis]);
        }
        LIST_PUSH(shapes, text_string(&shape));
    }
    return first_few(&shapes);
}

static const char *remarks_on(const Feature *feature)
{
    StringList remarks = {0};
    if (feature->kind != FEATURE_ARRAY) {
        LIST_PUSH(remarks, feature_kind_name(feature->kind));
    }
    if (feature->optional) {
        LIST_PUSH(remarks, "optional");
    }
    if (feature->enumerated.count > 1) {
        LIST_PUSH(remarks, string_format("one of %s", enumerated_shapes(feature)));
    }
    if (*feature->description) {
        LIST_PUSH(remarks, shortened(feature->description));
    }
    return string_join(&remarks, "; ");
}

static void add_tensors(Columns *table, const char *role, const TensorList *tensors)
{
    for (int i = 0; i < tensors->count; i++) {
        const TensorSummary *tensor = &tensors->items[i];
        ADD_ROW(table, role, tensor->feature->name, tensor_summary_type(tensor),
                tensor->bytes < 0 ? "" : bytes_string(tensor->bytes), remarks_on(tensor->feature));
    }
}

static void print_function(Text *text, const Summary *summary, const FunctionSummary *function)
{
    text_format(text, "\nFunction %s%s\n", printable(function->name),
                function->is_default && summary->functions.count > 1 ? " (default)" : "");
    Columns table = {.alignment = "lllrl"};
    add_tensors(&table, "input", &function->inputs);
    add_tensors(&table, "state", &function->states);
    add_tensors(&table, "output", &function->outputs);
    columns_print(&table, text);
    if (!summary->is_compiled) {
        return;
    }
    text_format(text, "  work    %s operations in %d step%s\n", count_string(function->operations),
                function->steps.count, function->steps.count == 1 ? "" : "s");
    text_format(text, "  arena   %s (lower bound %s), and %s for each further thread\n",
                bytes_string(function->arena_bytes), bytes_string(function->arena_lower_bound),
                bytes_string(function->thread_bytes));
}

static void print_ops(Text *text, const Model *model)
{
    size_t column = LINE_WIDTH;
    for (int i = 0; i < model->op_counts.count; i++) {
        const OpCount *op = &model->op_counts.items[i];
        const bool is_last = i + 1 == model->op_counts.count;
        const char *entry =
            string_format(" %s %" PRId64 "%s", printable(op->op), op->count, is_last ? "\n" : ",");
        if (column + strlen(entry) > LINE_WIDTH) {
            text_add(text, i == 0 ? "\nOps\n " : "\n ");
            column = 1;
        }
        text_add(text, entry);
        column += strlen(entry);
    }
}

static void print_weights(Text *text, const Summary *summary)
{
    text_format(text, "\nWeights\n");
    Columns table = {.alignment = "lrr"};
    ADD_ROW(&table, "format", "tensors", "size");
    for (int i = 0; i < summary->formats.count; i++) {
        const FormatSummary *format = &summary->formats.items[i];
        ADD_ROW(&table, format->format, string_format("%" PRId64, format->count),
                bytes_string(format->bytes));
    }
    columns_print(&table, text);
    for (int i = 0; i < summary->absent_weights.count; i++) {
        text_format(text, "  Their values were not checked: %s.\n",
                    printable(summary->absent_weights.items[i]));
    }
}

static void print_memory(Text *text, const Summary *summary)
{
    Columns table = {.alignment = "lrl"};
    if (summary->is_compiled) {
        int64_t arena = 0;
        for (int i = 0; i < summary->functions.count; i++) {
            const int64_t bytes = summary->functions.items[i].arena_bytes;
            arena = bytes > arena ? bytes : arena;
        }
        text_format(text, "\nMemory on %s\n", summary->options->target.name);
        ADD_ROW(&table, "weights", bytes_string(summary->weight_bytes), "read-only");
        ADD_ROW(&table, "arena", bytes_string(arena), "for one thread");
    } else {
        text_add(text, "\nMemory (this is metadata alone; weights and arena need the program)\n");
    }
    ADD_ROW(&table, "state", bytes_string(summary->state_bytes), "");
    columns_print(&table, text);
}

static void print_steps(Text *text, const FunctionSummary *function)
{
    text_format(text, "\nSteps of %s\n", printable(function->name));
    Columns table = {.alignment = "lllrrll"};
    ADD_ROW(&table, "step", "kernel", "result", "work", "weights", "format", "ops");
    for (int i = 0; i < function->steps.count; i++) {
        const StepSummary *row = &function->steps.items[i];
        ADD_ROW(&table, row->step->name, row->step->kernel, row->type,
                count_string(row->step->operations),
                row->weight_bytes > 0 ? bytes_string(row->weight_bytes) : "",
                string_join(&row->weight_formats, " + "), string_join(&row->step->ops, ", "));
    }
    columns_print(&table, text);
}

const char *inspection_text(const Summary *summary)
{
    Text text = {0};
    print_description(&text, summary->model);
    for (int i = 0; i < summary->functions.count; i++) {
        print_function(&text, summary, &summary->functions.items[i]);
    }
    print_ops(&text, summary->model);
    if (summary->formats.count > 0) {
        print_weights(&text, summary);
    }
    print_memory(&text, summary);
    for (int i = 0; i < summary->functions.count && summary->is_compiled; i++) {
        print_steps(&text, &summary->functions.items[i]);
    }
    return text_string(&text);
}
