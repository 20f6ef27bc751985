#include "base/version.h"
#include "report/inspection.h"
#include "report/json_writer.h"

#include <string.h>

static void put_shape(JsonWriter *json, const char *key, const FeatureShape *shape, int rank)
{
    json_open(json, key, '[');
    for (int axis = 0; axis < rank; axis++) {
        json_put_count(json, NULL, shape->dims[axis]);
    }
    json_close(json, ']');
}

static void put_tensor(JsonWriter *json, const TensorSummary *tensor)
{
    const Feature *feature = tensor->feature;
    json_open_line(json, NULL, '{');
    json_put_string(json, "name", feature->name);
    json_put_string(json, "dtype", dtype_name(feature->type->dtype));
    put_shape(json, "shape", &tensor->upper, tensor->rank);
    if (memcmp(&tensor->lower, &tensor->upper, sizeof tensor->lower) != 0) {
        put_shape(json, "min_shape", &tensor->lower, tensor->rank);
    }
    if (feature->enumerated.count > 1) {
        json_open(json, "enumerated_shapes", '[');
        for (int i = 0; i < feature->enumerated.count; i++) {
            put_shape(json, NULL, &feature->enumerated.items[i], tensor->rank);
        }
        json_close(json, ']');
    }
    json_put_count(json, "bytes", tensor->bytes);
    json_put_string(json, "kind", feature_kind_name(feature->kind));
    json_put_flag(json, "optional", feature->optional);
    json_put_string(json, "description", feature->description);
    json_close(json, '}');
}

static void put_tensors(JsonWriter *json, const char *key, const TensorList *tensors)
{
    json_open(json, key, '[');
    for (int i = 0; i < tensors->count; i++) {
        put_tensor(json, &tensors->items[i]);
    }
    json_close(json, ']');
}

static void put_step(JsonWriter *json, const StepSummary *row)
{
    json_open_line(json, NULL, '{');
    json_put_string(json, "name", row->step->name);
    json_put_string(json, "kernel", row->step->kernel);
    json_put_strings(json, "ops", &row->step->ops);
    json_put_string(json, "result", row->type);
    json_put_count(json, "operations", row->step->operations);
    json_put_strings(json, "weight_formats", &row->weight_formats);
    json_put_count(json, "weight_bytes", row->weight_bytes);
    json_put_count(json, "scratch_bytes", row->step->scratch_bytes);
    json_close(json, '}');
}

static void put_function(JsonWriter *json, const FunctionSummary *function)
{
    json_open(json, NULL, '{');
    json_put_string(json, "name", function->name);
    json_put_flag(json, "default", function->is_default);
    put_tensors(json, "inputs", &function->inputs);
    put_tensors(json, "outputs", &function->outputs);
    put_tensors(json, "states", &function->states);
    json_put_count(json, "arena_bytes", function->arena_bytes);
    json_put_count(json, "arena_lower_bound_bytes", function->arena_lower_bound);
    json_put_count(json, "arena_bytes_per_further_thread", function->thread_bytes);
    json_put_count(json, "operations", function->operations);
    json_open(json, "steps", '[');
    for (int i = 0; i < function->steps.count; i++) {
        put_step(json, &function->steps.items[i]);
    }
    json_close(json, ']');
    json_close(json, '}');
}

static void put_description(JsonWriter *json, const Model *model)
{
    json_open(json, "metadata", '{');
    for (int i = 0; i < model->properties.count; i++) {
        json_put_string(json, model->properties.items[i].key, model->properties.items[i].value);
    }
    json_close(json, '}');
    json_put_strings(json, "labels", &model->labels);
    json_open(json, "ops", '{');
    for (int i = 0; i < model->op_counts.count; i++) {
        json_put_count(json, model->op_counts.items[i].op, model->op_counts.items[i].count);
    }
    json_close(json, '}');
}

static void put_weights(JsonWriter *json, const Summary *summary)
{
    json_put_count(json, "weight_bytes", summary->weight_bytes);
    json_open(json, "weight_formats", '[');
    for (int i = 0; i < summary->formats.count; i++) {
        const FormatSummary *format = &summary->formats.items[i];
        json_open_line(json, NULL, '{');
        json_put_string(json, "format", format->format);
        json_put_count(json, "tensors", format->count);
        json_put_count(json, "bytes", format->bytes);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_put_strings(json, "absent_weights", &summary->absent_weights);
}

const char *inspection_json(const Summary *summary)
{
    JsonWriter json = {0};
    json_open(&json, NULL, '{');
    json_put_string(&json, "name", summary->options->name);
    json_put_string(&json, "milc_version", MILC_VERSION);
    json_put_string(&json, "target", summary->options->target.name);
    json_put_flag(&json, "has_program", summary->is_compiled);
    put_description(&json, summary->model);
    put_weights(&json, summary);
    json_put_count(&json, "state_bytes", summary->state_bytes);
    json_open(&json, "functions", '[');
    for (int i = 0; i < summary->functions.count; i++) {
        put_function(&json, &summary->functions.items[i]);
    }
    json_close(&json, ']');
    json_close(&json, '}');
    return text_string(&json.text);
}
