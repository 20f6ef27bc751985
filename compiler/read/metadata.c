/* metadata.json, the description that Apple's compiler writes beside a program. Its numbers, flags
 * and shapes are mostly JSON inside strings. */
#include "read/description.h"

#include "read/json.h"
#include "read/model_kind.h"
#include "read/number.h"

#include <string.h>

static const char *text_of(const Json *object, const char *key)
{
    return json_member_of_kind(object, key, JSON_STRING)->text;
}

static const Json *unquoted(const Json *json)
{
    if (json->kind != JSON_STRING || !json->text[0]) {
        return json;
    }
    return json_parse(json->place, (FileContents){json->text, strlen(json->text)});
}

static int64_t integer_of(const Json *json)
{
    int64_t value = 0;
    if (!parse_integer(json->text, DTYPE_INT64, &value)) {
        fail_at(json->place, "expected an integer, but found '%s'", json->text);
    }
    return value;
}

static StatedShape shape_of(const Json *array)
{
    StatedShape shape = {0};
    for (int i = 0; i < array->items.count; i++) {
        shape_add_size(&shape, integer_of(array->items.items[i]), array->place);
    }
    return shape;
}

static const Json *item_of_pair(const Json *pair, int index)
{
    if (pair->items.count != 2) {
        fail_at(pair->place, "expected a pair such as [1, 512]");
    }
    return pair->items.items[index];
}

static void read_pair(const Json *json, int64_t pair[2])
{
    pair[0] = integer_of(item_of_pair(json, 0));
    pair[1] = integer_of(item_of_pair(json, 1));
}

static Dtype dtype_named(const char *name)
{
    static const struct {
        const char *name;
        Dtype dtype;
    } names[] = {
        {"Float16", DTYPE_FP16}, {"Float32", DTYPE_FP32},  {"Float64", DTYPE_FP64},
        {"Double", DTYPE_FP64},  {"Int8", DTYPE_INT8},     {"Int32", DTYPE_INT32},
        {"Int64", DTYPE_INT64},  {"String", DTYPE_STRING},
    };
    for (int i = 0; i < COUNT_OF(names); i++) {
        if (string_equal(names[i].name, name)) {
            return names[i].dtype;
        }
    }
    return DTYPE_COUNT;
}

static void read_array(const Json *json, StatedFeature *feature)
{
    ShapeRule *rule = &feature->shapes;
    feature->dtype = dtype_named(text_of(json, "dataType"));
    rule->usual = shape_of(unquoted(json_member(json, "shape")));
    const Json *ranges = unquoted(json_member(json, "shapeRange"));
    for (int i = 0; i < ranges->items.count; i++) {
        int64_t bounds[2];
        read_pair(ranges->items.items[i], bounds);
        rule_add_range(rule, bounds[0], bounds[1], ranges->place);
    }
    const Json *choices = unquoted(json_member(json, "enumeratedShapes"));
    for (int i = 0; i < choices->items.count; i++) {
        LIST_PUSH(rule->enumerated, shape_of(choices->items.items[i]));
    }
}

static void read_image(const Json *json, StatedFeature *feature)
{
    const char *colours = text_of(json, "colorspace");
    feature->kind = string_equal(colours, "RGB")   ? FEATURE_RGB_IMAGE
                    : string_equal(colours, "BGR") ? FEATURE_BGR_IMAGE
                                                   : FEATURE_GREY_IMAGE;
    const int64_t width = integer_of(json_member(json, "width"));
    const int64_t height = integer_of(json_member(json, "height"));
    feature->shapes.usual = image_shape(feature, width, height);

    const Json *ranges = unquoted(json_member(json, "sizeRange"));
    if (ranges->items.count > 0) {
        int64_t widths[2];
        int64_t heights[2];
        read_pair(item_of_pair(ranges, 0), widths);
        read_pair(item_of_pair(ranges, 1), heights);
        image_set_ranges(feature, widths, heights);
    }
    const Json *choices = unquoted(json_member(json, "enumeratedSizes"));
    for (int i = 0; i < choices->items.count; i++) {
        int64_t size[2];
        read_pair(choices->items.items[i], size);
        LIST_PUSH(feature->shapes.enumerated, image_shape(feature, size[0], size[1]));
    }
}

static StatedFeature read_feature(const Json *json)
{
    StatedFeature feature = {.place = json->place, .dtype = DTYPE_COUNT};
    feature.name = text_of(json, "name");
    if (!feature.name[0]) {
        fail_at(json->place, "this input, output or state has no \"name\"");
    }
    feature.description = text_of(json, "shortDescription");
    const char *optional = json_member(json, "isOptional")->text;
    feature.optional = string_equal(optional, "1") || string_equal(optional, "true");

    const char *type = text_of(json, "type");
    if (string_equal(type, "Image")) {
        read_image(json, &feature);
    } else if (string_equal(type, "Dictionary")) {
        feature.kind = FEATURE_PROBABILITIES;
    } else if (dtype_named(type) != DTYPE_COUNT) {
        feature.is_scalar = true;
        feature.dtype = dtype_named(type);
    } else {
        read_array(json, &feature);
    }
    return feature;
}

static StatedFeatureList read_schema(const Json *function, const char *key)
{
    const Json *schema = json_member_of_kind(function, key, JSON_ARRAY);
    StatedFeatureList features = {0};
    for (int i = 0; i < schema->items.count; i++) {
        LIST_PUSH(features, read_feature(schema->items.items[i]));
    }
    return features;
}

/* "Ios16.reduceL2Norm" is reduce_l2_norm, and "Range1d" is range_1d. */
static const char *op_of_histogram_key(const char *key)
{
    const char *dot = strrchr(key, '.');
    Text op = {0};
    for (const char *next = dot ? dot + 1 : key; *next; next++) {
        const bool is_upper = *next >= 'A' && *next <= 'Z';
        const bool starts_word = is_upper || (digit_value(*next) < 10 && next[1] == 'd');
        text_add(&op, starts_word && op.length > 0 ? "_" : "");
        const char letter = (char)(is_upper ? *next | 0x20 : *next);
        text_add_bytes(&op, &letter, 1);
    }
    return text_string(&op);
}

static void read_function(const Json *json, const char *name, Description *description)
{
    StatedFunction function = {.name = name, .place = json->place};
    function.inputs = read_schema(json, "inputSchema");
    function.outputs = read_schema(json, "outputSchema");
    function.states = read_schema(json, "stateSchema");
    LIST_PUSH(description->functions, function);

    const Json *counts = json_member_of_kind(json, "mlProgramOperationTypeHistogram", JSON_OBJECT);
    for (int i = 0; i < counts->items.count; i++) {
        const Json *entry = counts->items.items[i];
        const int64_t count = integer_of(entry);
        if (count > 0 && count <= INT32_MAX) {
            LIST_PUSH(description->op_counts, ((OpCount){op_of_histogram_key(entry->key), count}));
        }
    }
}

static void read_properties(const Json *model, Description *description)
{
    description->summary = json_member(model, "shortDescription")->text;
    description->author = json_member(model, "author")->text;
    description->license = json_member(model, "license")->text;
    description->version = json_member(model, "version")->text;
    const Json *own = json_member_of_kind(model, "userDefinedMetadata", JSON_OBJECT);
    for (int i = 0; i < own->items.count; i++) {
        const Json *entry = own->items.items[i];
        LIST_PUSH(description->author_properties, ((ModelProperty){entry->key, entry->text}));
    }
    const Json *labels = json_member_of_kind(model, "classLabels", JSON_ARRAY);
    description->labels.are_integers = labels->items.count > 0;
    for (int i = 0; i < labels->items.count; i++) {
        const Json *label = labels->items.items[i];
        int64_t unused = 0;
        LIST_PUSH(description->labels.names, label->text);
        if (label->kind == JSON_STRING || !parse_integer(label->text, DTYPE_INT64, &unused)) {
            description->labels.are_integers = false;
        }
    }
}

/* `model_type` is an object with a name and, for a pipeline, the same for each stage. */
static void check_model_type(const Json *model_type)
{
    const char *name = text_of(model_type, "name");
    if (string_starts_with(name, "MLModelType_neuralNetwork")) {
        fail_model_kind(model_type->place, KIND_NEURAL_NETWORK);
    }
    if (name[0] && !string_starts_with(name, "MLModelType_pipeline") &&
        !string_equal(name, "MLModelType_mlProgram") &&
        !string_equal(name, "MLModelType_nonMaximumSuppression")) {
        fail_at(model_type->place, "this model is of the type %s; milc compiles ML Programs", name);
    }
    const Json *stages = json_member_of_kind(model_type, "structure", JSON_ARRAY);
    for (int i = 0; i < stages->items.count; i++) {
        check_model_type(stages->items.items[i]);
    }
}

Description *metadata_parse(const char *path, FileContents text)
{
    const Json *root = json_parse((Place){.file = path}, text);
    const Json *model = root->kind == JSON_ARRAY && root->items.count ? root->items.items[0] : root;
    if (model->kind != JSON_OBJECT || (json_member(model, "outputSchema")->kind == JSON_NULL &&
                                       json_member(model, "functions")->kind == JSON_NULL)) {
        fail_at(root->place, "this JSON is not a model's metadata: it has no \"outputSchema\"");
    }
    check_model_type(json_member(model, "modelType"));

    Description *description = NEW(Description);
    description->place = model->place;
    description->default_function = text_of(model, "defaultFunctionName");
    read_properties(model, description);
    const Json *functions = json_member_of_kind(model, "functions", JSON_ARRAY);
    for (int i = 0; i < functions->items.count; i++) {
        const Json *function = functions->items.items[i];
        read_function(function, text_of(function, "name"), description);
    }
    if (functions->items.count == 0) {
        read_function(model, NULL, description);
    }
    return description;
}
