/* The Model message: a description, and a program, a pipeline or a non-maximum suppression. */
#include "read/proto.h"

#include "read/limits.h"
#include "read/model_kind.h"

#include <inttypes.h>

enum {
    MODEL_DESCRIPTION = 2,
    MODEL_FIRST_KIND = 200,
    WRAPPER_PIPELINE = 1,
    PIPELINE_MODELS = 1,

    NMS_PICK_TOP = 1,
    PICK_TOP_PER_CLASS = 1,
    NMS_STRING_LABELS = 100,
    NMS_INTEGER_LABELS = 101,
    LABELS_VECTOR = 1,
    NMS_IOU_THRESHOLD = 110,
    NMS_CONFIDENCE_THRESHOLD = 111,
    NMS_CONFIDENCE_INPUT = 200,
    NMS_COORDINATES_INPUT = 201,
    NMS_IOU_THRESHOLD_INPUT = 202,
    NMS_CONFIDENCE_THRESHOLD_INPUT = 203,
    NMS_CONFIDENCE_OUTPUT = 210,
    NMS_COORDINATES_OUTPUT = 211,
};

static Labels read_suppression_labels(Wire message)
{
    Labels labels = {0};
    const IntegerList integers =
        wire_integers(wire_child(message, NMS_INTEGER_LABELS), LABELS_VECTOR);
    for (int i = 0; i < integers.count; i++) {
        LIST_PUSH(labels.names, string_format("%" PRId64, integers.items[i]));
    }
    labels.are_integers = integers.count > 0;
    Wire strings = wire_child(message, NMS_STRING_LABELS);
    for (Wire label; !labels.are_integers && wire_next(&strings, LABELS_VECTOR, &label);) {
        LIST_PUSH(labels.names, wire_text(label));
    }
    return labels;
}

static const Suppression *read_suppression(Wire message)
{
    Suppression *suppression = NEW(Suppression);
    suppression->confidence_input = wire_string(message, NMS_CONFIDENCE_INPUT);
    suppression->coordinates_input = wire_string(message, NMS_COORDINATES_INPUT);
    suppression->iou_threshold_input = wire_string(message, NMS_IOU_THRESHOLD_INPUT);
    suppression->confidence_threshold_input = wire_string(message, NMS_CONFIDENCE_THRESHOLD_INPUT);
    suppression->confidence_output = wire_string(message, NMS_CONFIDENCE_OUTPUT);
    suppression->coordinates_output = wire_string(message, NMS_COORDINATES_OUTPUT);
    suppression->iou_threshold = wire_float(message, NMS_IOU_THRESHOLD);
    suppression->confidence_threshold = wire_float(message, NMS_CONFIDENCE_THRESHOLD);
    suppression->per_class =
        wire_integer(wire_child(message, NMS_PICK_TOP), PICK_TOP_PER_CLASS) != 0;
    return suppression;
}

static WireField find_kind(Wire model)
{
    for (WireField field; wire_next_field(&model, &field);) {
        if (field.number >= MODEL_FIRST_KIND && !field.is_varint) {
            return field;
        }
    }
    report_error(model.place, "this is not a Core ML model, or only the start of one");
    report_help("convert a model of another format with coremltools");
    fail_reported();
}

static void read_pipeline(Source *source, Wire pipeline, Stage *stage, int depth)
{
    for (Wire model; wire_next(&pipeline, PIPELINE_MODELS, &model);) {
        LIST_PUSH(stage->stages, proto_model(source, model, depth + 1));
    }
    if (stage->stages.count == 0) {
        fail_at(stage->place, "the pipeline has no stages");
    }
}

Stage *proto_model(Source *source, Wire model, int depth)
{
    Stage *stage = new_stage(source, model.place, depth);
    const WireField kind = find_kind(model);
    if (kind.number == KIND_PROGRAM) {
        stage->functions = proto_program(source, kind.bytes);
    } else if (kind.number == KIND_SUPPRESSION) {
        stage->suppression = read_suppression(kind.bytes);
    } else if (kind.number == KIND_PIPELINE) {
        read_pipeline(source, kind.bytes, stage, depth);
    } else if (kind_is_pipeline(kind.number)) {
        read_pipeline(source, wire_child(kind.bytes, WRAPPER_PIPELINE), stage, depth);
    } else {
        fail_model_kind(model.place, kind.number);
    }
    stage->description = proto_description(wire_child(model, MODEL_DESCRIPTION));
    if (stage->suppression) {
        stage->description->labels = read_suppression_labels(kind.bytes);
    }
    return stage;
}

Stage *mlmodel_parse(Source *source, const char *path, FileContents contents)
{
    const Wire model = wire_start(path, contents);
    check_file_size(model.place, contents.length, READ_MAX_PROTOBUF_BYTES);
    return proto_model(source, model, 0);
}
