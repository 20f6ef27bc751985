/* The ModelDescription message, of packages and of coremldata.bin. */
#include "read/proto.h"

enum {
    DESCRIPTION_INPUTS = 1,
    DESCRIPTION_OUTPUTS = 10,
    DESCRIPTION_STATES = 13,
    DESCRIPTION_FUNCTIONS = 20,
    DESCRIPTION_DEFAULT_FUNCTION = 21,
    DESCRIPTION_METADATA = 100,

    FUNCTION_NAME = 1,
    FUNCTION_INPUTS = 2,
    FUNCTION_OUTPUTS = 3,
    FUNCTION_STATES = 6,

    METADATA_SUMMARY = 1,
    METADATA_VERSION = 2,
    METADATA_AUTHOR = 3,
    METADATA_LICENSE = 4,
    METADATA_USER_DEFINED = 100,

    STATED_NAME = 1,
    STATED_DESCRIPTION = 2,
    STATED_TYPE = 3,

    TYPE_INT64 = 1,
    TYPE_DOUBLE = 2,
    TYPE_STRING = 3,
    TYPE_IMAGE = 4,
    TYPE_ARRAY = 5,
    TYPE_DICTIONARY = 6,
    TYPE_STATE = 8,
    TYPE_IS_OPTIONAL = 1000,
    STATE_ARRAY = 1,

    ARRAY_SHAPE = 1,
    ARRAY_ELEMENT_TYPE = 2,
    ARRAY_CHOICES = 21,
    ARRAY_RANGES = 31,
    ARRAY_INTEGER_DEFAULT = 41,
    ARRAY_FLOAT_DEFAULT = 51,
    ARRAY_DOUBLE_DEFAULT = 61,

    IMAGE_WIDTH = 1, /* also of one choice, and of the ranges */
    IMAGE_HEIGHT = 2,
    IMAGE_COLOURS = 3,
    IMAGE_CHOICES = 21,
    IMAGE_RANGES = 31,
    COLOURS_RGB = 20,
    COLOURS_BGR = 30,

    EACH_CHOICE = 1,
    EACH_RANGE = 1,
    RANGE_LOWER = 1,
    RANGE_UPPER = 2,
};

static Dtype element_dtype(int64_t code)
{
    switch (code) {
    case 0x10000 | 16:
        return DTYPE_FP16;
    case 0x10000 | 32:
        return DTYPE_FP32;
    case 0x10000 | 64:
        return DTYPE_FP64;
    case 0x20000 | 8:
        return DTYPE_INT8;
    case 0x20000 | 32:
        return DTYPE_INT32;
    default:
        return DTYPE_COUNT;
    }
}

static StatedShape read_shape(Wire message)
{
    const IntegerList sizes = wire_integers(message, ARRAY_SHAPE);
    StatedShape shape = {0};
    for (int i = 0; i < sizes.count; i++) {
        shape_add_size(&shape, sizes.items[i], message.place);
    }
    return shape;
}

static void read_range(Wire range, int64_t bounds[2])
{
    bounds[0] = wire_integer(range, RANGE_LOWER);
    bounds[1] = wire_integer(range, RANGE_UPPER);
}

static void read_array(Wire array, StatedFeature *feature)
{
    feature->dtype = element_dtype(wire_integer(array, ARRAY_ELEMENT_TYPE));
    feature->shapes.usual = read_shape(array);
    Wire choices = wire_child(array, ARRAY_CHOICES);
    for (Wire choice; wire_next(&choices, EACH_CHOICE, &choice);) {
        LIST_PUSH(feature->shapes.enumerated, read_shape(choice));
    }
    Wire ranges = wire_child(array, ARRAY_RANGES);
    for (Wire range; wire_next(&ranges, EACH_RANGE, &range);) {
        int64_t bounds[2];
        read_range(range, bounds);
        rule_add_range(&feature->shapes, bounds[0], bounds[1], array.place);
    }
    if (wire_has(array, ARRAY_INTEGER_DEFAULT)) {
        feature->default_value = (double)wire_integer(array, ARRAY_INTEGER_DEFAULT);
    } else {
        const bool is_float = wire_has(array, ARRAY_FLOAT_DEFAULT);
        feature->default_value =
            wire_float(array, is_float ? ARRAY_FLOAT_DEFAULT : ARRAY_DOUBLE_DEFAULT);
    }
}

static StatedShape read_image_size(Wire size, const StatedFeature *image)
{
    const int64_t width = wire_integer(size, IMAGE_WIDTH);
    return image_shape(image, width, wire_integer(size, IMAGE_HEIGHT));
}

static void read_image(Wire image, StatedFeature *feature)
{
    const int64_t colours = wire_integer(image, IMAGE_COLOURS);
    feature->kind = colours == COLOURS_RGB   ? FEATURE_RGB_IMAGE
                    : colours == COLOURS_BGR ? FEATURE_BGR_IMAGE
                                             : FEATURE_GREY_IMAGE;
    feature->shapes.usual = read_image_size(image, feature);
    Wire choices = wire_child(image, IMAGE_CHOICES);
    for (Wire choice; wire_next(&choices, EACH_CHOICE, &choice);) {
        LIST_PUSH(feature->shapes.enumerated, read_image_size(choice, feature));
    }
    if (wire_has(image, IMAGE_RANGES)) {
        const Wire ranges = wire_child(image, IMAGE_RANGES);
        int64_t widths[2];
        int64_t heights[2];
        read_range(wire_child(ranges, IMAGE_WIDTH), widths);
        read_range(wire_child(ranges, IMAGE_HEIGHT), heights);
        image_set_ranges(feature, widths, heights);
    }
}

static StatedFeature read_feature(Wire message)
{
    StatedFeature feature = {.place = message.place, .dtype = DTYPE_COUNT};
    feature.name = proto_name(message, STATED_NAME);
    feature.description = wire_string(message, STATED_DESCRIPTION);
    const Wire type = wire_child(message, STATED_TYPE);
    feature.optional = wire_integer(type, TYPE_IS_OPTIONAL) != 0;
    if (wire_has(type, TYPE_ARRAY)) {
        read_array(wire_child(type, TYPE_ARRAY), &feature);
    } else if (wire_has(type, TYPE_STATE)) {
        read_array(wire_child(wire_child(type, TYPE_STATE), STATE_ARRAY), &feature);
    } else if (wire_has(type, TYPE_IMAGE)) {
        read_image(wire_child(type, TYPE_IMAGE), &feature);
    } else if (wire_has(type, TYPE_DICTIONARY)) {
        feature.kind = FEATURE_PROBABILITIES;
    } else {
        feature.dtype = wire_has(type, TYPE_DOUBLE)   ? DTYPE_FP64
                        : wire_has(type, TYPE_INT64)  ? DTYPE_INT64
                        : wire_has(type, TYPE_STRING) ? DTYPE_STRING
                                                      : DTYPE_COUNT;
        feature.is_scalar = feature.dtype != DTYPE_COUNT;
    }
    return feature;
}

static StatedFeatureList read_features(Wire message, int number)
{
    StatedFeatureList features = {0};
    for (Wire feature; wire_next(&message, number, &feature);) {
        LIST_PUSH(features, read_feature(feature));
    }
    return features;
}

static StatedFunction read_function(Wire message, int inputs, int outputs, int states)
{
    StatedFunction function = {.place = message.place};
    function.inputs = read_features(message, inputs);
    function.outputs = read_features(message, outputs);
    function.states = read_features(message, states);
    return function;
}

static void read_metadata(Wire metadata, Description *description)
{
    description->summary = wire_string(metadata, METADATA_SUMMARY);
    description->version = wire_string(metadata, METADATA_VERSION);
    description->author = wire_string(metadata, METADATA_AUTHOR);
    description->license = wire_string(metadata, METADATA_LICENSE);
    for (Wire entry; wire_next(&metadata, METADATA_USER_DEFINED, &entry);) {
        ModelProperty property = {.key = wire_string(entry, MAP_KEY)};
        property.value = wire_string(entry, MAP_VALUE);
        LIST_PUSH(description->author_properties, property);
    }
}

Description *proto_description(Wire message)
{
    Description *description = NEW(Description);
    description->place = message.place;
    description->default_function = wire_string(message, DESCRIPTION_DEFAULT_FUNCTION);
    read_metadata(wire_child(message, DESCRIPTION_METADATA), description);

    Wire functions = message;
    for (Wire named; wire_next(&functions, DESCRIPTION_FUNCTIONS, &named);) {
        StatedFunction function =
            read_function(named, FUNCTION_INPUTS, FUNCTION_OUTPUTS, FUNCTION_STATES);
        function.name = proto_name(named, FUNCTION_NAME);
        LIST_PUSH(description->functions, function);
    }
    if (description->functions.count == 0) {
        LIST_PUSH(description->functions, read_function(message, DESCRIPTION_INPUTS,
                                                        DESCRIPTION_OUTPUTS, DESCRIPTION_STATES));
    }
    return description;
}
