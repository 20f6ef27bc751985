#include "report/summary.h"

#include "read/blob.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Sums that are only shown may stop at the largest integer. */
static int64_t capped_sum(int64_t a, int64_t b)
{
    return a > INT64_MAX - b ? INT64_MAX : a + b;
}

static int64_t tensor_bytes(const TensorSummary *tensor)
{
    double elements = 1;
    for (int axis = 0; axis < tensor->rank; axis++) {
        if (tensor->upper.dims[axis] < 0) {
            return NOT_KNOWN;
        }
        elements *= (double)tensor->upper.dims[axis];
    }
    const double exact_limit = 0x1p52;
    return elements < exact_limit ? dtype_bytes(tensor->feature->type->dtype, (int64_t)elements)
                                  : NOT_KNOWN;
}

/* `nodes` hold the features' values; without them, the description gives the shapes. */
static TensorList summarize_tensors(const FeatureList *features, Node *const *nodes, bool is_input)
{
    TensorList tensors = {0};
    for (int i = 0; i < features->count; i++) {
        const Feature *feature = &features->items[i];
        TensorSummary tensor = {feature,
                                .rank = nodes ? nodes[i]->shape.rank : feature->type->rank};
        for (int axis = 0; axis < tensor.rank && axis < MIL_MAX_RANK; axis++) {
            const int64_t declared = feature->type->dims[axis];
            int64_t *lower = &tensor.lower.dims[axis];
            int64_t *upper = &tensor.upper.dims[axis];
            if (nodes) {
                *lower = size_lower(nodes[i]->shape.dims[axis]);
                *lower = *lower < 0 ? 0 : *lower;
                *upper = size_upper(nodes[i]->shape.dims[axis]);
            } else {
                *lower = is_input ? feature->lower.dims[axis] : declared;
                *upper = is_input ? feature->upper.dims[axis] : declared;
            }
        }
        tensor.bytes = tensor_bytes(&tensor);
        LIST_PUSH(tensors, tensor);
    }
    return tensors;
}

const char *tensor_summary_type(const TensorSummary *tensor)
{
    StringList sizes = {0};
    for (int axis = 0; axis < tensor->rank; axis++) {
        const int64_t lower = tensor->lower.dims[axis];
        const int64_t upper = tensor->upper.dims[axis];
        Text size = {0};
        text_add(&size, lower < 0 ? "?" : string_format("%" PRId64, lower));
        if (upper != lower) {
            text_add(&size, upper < 0 ? ".." : string_format("..%" PRId64, upper));
        }
        LIST_PUSH(sizes, text_string(&size));
    }
    return string_format("%s[%s]", dtype_name(tensor->feature->type->dtype),
                         string_join(&sizes, ", "));
}

typedef struct {
    StepSummary summary;
    LIST(const WeightItem *) items;
} StepWeights;

static void count_item(StepWeights *weights, const WeightItem *item)
{
    bool is_new_format = true;
    for (int i = 0; i < weights->items.count; i++) {
        if (weights->items.items[i] == item) {
            return;
        }
        is_new_format &= !string_equal(weights->items.items[i]->format, item->format);
    }
    LIST_PUSH(weights->items, item);
    weights->summary.weight_bytes += item->bytes;
    if (is_new_format) {
        LIST_PUSH(weights->summary.weight_formats, item->format);
    }
}

static void count_buffer(void *context, const Field *field, Buffer *buffer, const View *view)
{
    (void)field;
    (void)view;
    if (buffer->kind == BUFFER_WEIGHTS) {
        count_item(context, buffer->item);
    }
}

static StepSummary summarize_step(const Step *step)
{
    StepWeights weights = {
        .summary = {step, .type = step->node ? node_type_string(step->node) : ""}};
    for (int i = 0; i < step->fields.count; i++) {
        if (step->fields.items[i].kind == FIELD_WEIGHTS) {
            count_item(&weights, step->fields.items[i].as.item);
        }
    }
    step_visit_buffers(step, count_buffer, &weights);
    return weights.summary;
}

static FunctionSummary summarize_procedure(const Procedure *procedure)
{
    const Graph *graph = procedure->graph;
    const ModelFunction *function = graph->function;
    FunctionSummary summary = {
        .name = function->name,
        .inputs = summarize_tensors(&function->inputs, graph->inputs.items, true),
        .outputs = summarize_tensors(&function->outputs, graph->body->results.items, false),
        .states = summarize_tensors(&function->states, graph->states.items, false),
        .arena_bytes = procedure->arena_bytes,
        .thread_bytes = procedure->thread_bytes,
        .arena_lower_bound = procedure->arena_lower_bound,
    };
    for (int i = 0; i < procedure->steps.count; i++) {
        const Step *step = procedure->steps.items[i];
        if (step->kind == STEP_KERNEL) {
            LIST_PUSH(summary.steps, summarize_step(step));
            summary.operations = capped_sum(summary.operations, step->operations);
        }
    }
    return summary;
}

static int largest_format_first(const void *a, const void *b)
{
    const FormatSummary *first = a;
    const FormatSummary *second = b;
    if (first->bytes != second->bytes) {
        return first->bytes > second->bytes ? -1 : 1;
    }
    return strcmp(first->format, second->format);
}

static void summarize_formats(Summary *summary, const WeightStore *store)
{
    FormatSummary *formats = NEW_ARRAY(FormatSummary, store->items.count);
    int count = 0;
    Table by_name = {0};
    for (int i = 0; i < store->items.count; i++) {
        const WeightItem *item = store->items.items[i];
        FormatSummary *format = table_get(&by_name, item->format);
        if (!format) {
            format = &formats[count++];
            format->format = item->format;
            table_set(&by_name, item->format, format);
        }
        format->count++;
        format->bytes += item->bytes;
    }
    qsort(formats, (size_t)count, sizeof *formats, largest_format_first);
    summary->formats.items = formats;
    summary->formats.count = count;
}

Summary summarize_compilation(const Compilation *compilation)
{
    const Model *model = compilation->model;
    Summary summary = {model, compilation->options, .is_compiled = true,
                       .weight_bytes = compilation->weights->bytes,
                       .state_bytes = compilation->state_bytes};
    for (int i = 0; i < compilation->procedures.count; i++) {
        LIST_PUSH(summary.functions, summarize_procedure(compilation->procedures.items[i]));
        summary.functions.items[i].is_default = i == compilation->default_procedure;
    }
    summarize_formats(&summary, compilation->weights);
    for (int i = 0; i < model->blob_files.count; i++) {
        BlobFile *file = model->blob_files.items[i];
        if (blob_file_absence(file)) {
            LIST_PUSH(summary.absent_weights,
                      string_format("'%s' %s", blob_file_path(file), blob_file_absence(file)));
        }
    }
    return summary;
}

static bool is_chosen(const Options *options, const char *function)
{
    for (int i = 0; i < options->functions.count; i++) {
        if (string_equal(options->functions.items[i], function)) {
            return true;
        }
    }
    return options->functions.count == 0;
}

static void count_new_states(Summary *summary, const TensorList *states, Table *seen)
{
    for (int i = 0; i < states->count; i++) {
        const TensorSummary *state = &states->items[i];
        if (!table_get(seen, state->feature->name) && state->bytes > 0) {
            table_set(seen, state->feature->name, state);
            summary->state_bytes = capped_sum(summary->state_bytes, state->bytes);
        }
    }
}

Summary summarize_description(const Model *model, const Options *options)
{
    Summary summary = {model, options, .weight_bytes = NOT_KNOWN};
    Table states = {0};
    for (int i = 0; i < model->functions.count; i++) {
        const ModelFunction *function = &model->functions.items[i];
        if (!is_chosen(options, function->name)) {
            continue;
        }
        const FunctionSummary described = {
            .name = function->name,
            .is_default = i == model->default_function,
            .inputs = summarize_tensors(&function->inputs, NULL, true),
            .outputs = summarize_tensors(&function->outputs, NULL, false),
            .states = summarize_tensors(&function->states, NULL, false),
            .arena_bytes = NOT_KNOWN,
            .thread_bytes = NOT_KNOWN,
            .arena_lower_bound = NOT_KNOWN,
            .operations = NOT_KNOWN,
        };
        LIST_PUSH(summary.functions, described);
        count_new_states(&summary, &described.states, &states);
    }
    if (summary.functions.count == 0 && options->functions.count > 0) {
        fail("the model has no function '%s'", options->functions.items[0]);
    }
    return summary;
}
