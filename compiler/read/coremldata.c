/* coremldata.bin: a compiled model's kind and description, and a classifier's labels. */
#include "read/proto.h"

#include "read/limits.h"
#include "read/model_kind.h"

#include <inttypes.h>

enum {
    BYTES_BEFORE_TAG = 24,
    BYTES_AFTER_TAG = 32,
    FUNCTION_RECORD_BYTES = 16,
    STRING_LABELS = 100,
    INTEGER_LABELS = 101,
};

static int64_t take_integer(Wire *wire, Dtype dtype)
{
    return element_integer(dtype, wire_take(wire, (uint64_t)dtype_bytes(dtype, 1)).next, 0);
}

static Wire take_counted(Wire *wire)
{
    return wire_take(wire, (uint64_t)take_integer(wire, DTYPE_UINT64));
}

static bool starts_record(Wire wire, int kind)
{
    return wire.left >= FUNCTION_RECORD_BYTES && take_integer(&wire, DTYPE_UINT32) == kind;
}

static void read_classifier(Wire wire, Description *description)
{
    while (starts_record(wire, KIND_PROGRAM)) {
        (void)wire_take(&wire, FUNCTION_RECORD_BYTES);
    }
    if (!starts_record(wire, KIND_NEURAL_CLASSIFIER)) {
        return;
    }
    (void)take_integer(&wire, DTYPE_UINT64);
    const int64_t label_type = take_integer(&wire, DTYPE_UINT64);
    if (label_type != STRING_LABELS && label_type != INTEGER_LABELS) {
        return;
    }
    Labels *labels = &description->labels;
    labels->are_integers = label_type == INTEGER_LABELS;
    for (int64_t left = take_integer(&wire, DTYPE_INT64); left > 0; left--) {
        const char *label = labels->are_integers
                                ? string_format("%" PRId64, take_integer(&wire, DTYPE_INT64))
                                : wire_text(take_counted(&wire));
        LIST_PUSH(labels->names, label);
    }
    description->probabilities_variable = wire_text(take_counted(&wire));
}

CoreMlData coremldata_parse(Source *source, const char *path, FileContents contents, int depth)
{
    Wire wire = wire_start(path, contents);
    check_file_size(wire.place, contents.length, READ_MAX_PROTOBUF_BYTES);
    CoreMlData data = {.kind = take_integer(&wire, DTYPE_UINT32)};
    (void)wire_take(&wire, BYTES_BEFORE_TAG);
    (void)take_counted(&wire);
    (void)wire_take(&wire, BYTES_AFTER_TAG);
    if (data.kind == KIND_SUPPRESSION) {
        data.stage = proto_model(source, wire, depth);
        return data;
    }
    if (data.kind != KIND_PROGRAM && !kind_is_pipeline(data.kind)) {
        fail_model_kind(wire.place, data.kind);
    }
    data.stage = new_stage(source, wire.place, depth);
    data.stage->description = proto_description(take_counted(&wire));
    if (data.kind == KIND_PROGRAM) {
        read_classifier(wire, data.stage->description);
    } else if (data.kind == KIND_PIPELINE) {
        data.stage_count = take_integer(&wire, DTYPE_INT64);
    }
    return data;
}
