/* Gives every classifier one form. A package ends in classify(probabilities, classes), which yields
 * a label and a dictionary. Apple's compiler drops that op, and moves the labels to the
 * description. Both become classify(probabilities), which yields a position and a vector. */
#include "read/stage.h"

#include <inttypes.h>

void model_set_labels(Model *model, Labels labels, Place place)
{
    if (model->labels.count == 0 || model->labels.items == labels.names.items) {
        model->labels = labels.names;
        model->labels_are_integers = labels.are_integers;
        return;
    }
    bool same = labels.names.count == model->labels.count;
    for (int i = 0; same && i < labels.names.count; i++) {
        same = string_equal(labels.names.items[i], model->labels.items[i]);
    }
    if (!same) {
        fail_at(place, "the model has two different sets of class labels; milc supports one");
    }
}

static void add_labels(Labels *labels, const MilValue *value, const MilOp *classify)
{
    for (int i = 0; i < value->items.count; i++) {
        add_labels(labels, value->items.items[i], classify);
    }
    if (value->type->kind != MIL_TENSOR) {
        return;
    }
    const Dtype dtype = value->type->dtype;
    const bool are_integers = value->data && dtype_is_integer(dtype);
    if (!are_integers && !value->strings) {
        fail_at(classify->place, "classify: the classes must be strings or integers, not %s",
                mil_type_string(value->type));
    }
    labels->are_integers = are_integers && (labels->are_integers || labels->names.count == 0);
    for (int64_t i = 0; i < mil_type_elements(value->type); i++) {
        const char *label = are_integers
                                ? string_format("%" PRId64, element_integer(dtype, value->data, i))
                                : value->strings[i];
        LIST_PUSH(labels->names, label);
    }
}

static const MilBinding *sole_binding(const MilArgumentList *arguments, const char *name)
{
    const MilArgument *argument = mil_find_argument(arguments, name);
    return argument && argument->bindings.count == 1 ? argument->bindings.items : NULL;
}

static Labels labels_of_op(const MilOp *classify)
{
    const MilBinding *classes = sole_binding(&classify->arguments, "classes");
    if (classes && classes->variable) {
        const MilOp *producer = classes->variable->producer;
        classes = producer ? sole_binding(&producer->attributes, "val") : NULL;
    }
    if (!classes) {
        fail_at(classify->place, "classify: the classes must be a constant list");
    }
    Labels labels = {0};
    add_labels(&labels, classes->value, classify);
    return labels;
}

/* The type of the second result. */
static const MilType *probabilities_type(const MilVariable *probabilities, const Labels *labels)
{
    const MilType *type = probabilities->type;
    const int64_t count = mil_type_elements(type);
    if (type->kind != MIL_TENSOR || !dtype_is_float(type->dtype) || labels->names.count == 0 ||
        (count != MIL_UNKNOWN && count != labels->names.count)) {
        fail_at(probabilities->place,
                "the classifier has %d labels, but its probabilities '%s' are %s",
                labels->names.count, probabilities->name, mil_type_string(type));
    }
    MilType *vector = new_scalar_type(DTYPE_FP32);
    type_add_axis(vector, labels->names.count, probabilities->place);
    return vector;
}

static void rewrite_classify(MilOp *classify, Model *model)
{
    const Labels labels = labels_of_op(classify);
    const MilBinding *probabilities = sole_binding(&classify->arguments, "probabilities");
    if (!probabilities || !probabilities->variable || classify->outputs.count != 2) {
        fail_at(classify->place,
                "classify takes a variable as 'probabilities', and has two results");
    }
    ((MilVariable *)classify->outputs.items[0])->type = new_scalar_type(DTYPE_INT32);
    ((MilVariable *)classify->outputs.items[1])->type =
        probabilities_type(probabilities->variable, &labels);
    classify->arguments = (MilArgumentList){0};
    add_argument(&classify->arguments, "probabilities", *probabilities);
    model_set_labels(model, labels, classify->place);
}

/* The output that coremldata.bin names, or else the only one that the description does not list. */
static const MilVariable *find_probabilities(const MilFunction *function, const Table *listed,
                                             const Description *description)
{
    const char *named = description->probabilities_variable;
    const MilVariable *found = NULL;
    int count = 0;
    for (int i = 0; i < function->body.outputs.count; i++) {
        const MilVariable *output = function->body.outputs.items[i];
        const StatedFeature *stated = table_get(listed, output->name);
        const bool unlisted = !stated || stated->kind == FEATURE_PROBABILITIES;
        if (named ? string_equal(output->name, named) : unlisted) {
            found = output;
            count++;
        }
    }
    if (count != 1) {
        fail_at(description->place,
                "cannot tell which output of function '%s' has the classifier's "
                "probabilities",
                function->name);
    }
    return found;
}

static void append_classify(MilFunction *function, const StatedFunction *stated,
                            const Description *description, Model *model)
{
    const StatedFeature *label = NULL;
    const StatedFeature *dictionary = NULL;
    for (int i = 0; i < stated->outputs.count; i++) {
        const StatedFeature *output = &stated->outputs.items[i];
        label = stated_is_label(output) ? output : label;
        dictionary = output->kind == FEATURE_PROBABILITIES ? output : dictionary;
    }
    if (!label) {
        return;
    }
    const Table listed = stated_features_by_name(&stated->outputs);
    const MilVariable *probabilities = find_probabilities(function, &listed, description);
    const MilType *vector = probabilities_type(probabilities, &description->labels);
    const MilBinding input = {.variable = append_cast(function, probabilities, DTYPE_FP32),
                              .place = probabilities->place};
    MilOp *classify = append_op(function, "classify", probabilities->place);
    add_argument(&classify->arguments, "probabilities", input);
    const char *name = dictionary ? dictionary->name : string_format("%s_probs", label->name);

    MilVariableList outputs = {0};
    LIST_PUSH(outputs, add_output(function, classify, label->name, new_scalar_type(DTYPE_INT32)));
    const MilVariable *second = add_output(function, classify, name, vector);
    if (dictionary) {
        LIST_PUSH(outputs, second);
    }
    for (int i = 0; i < function->body.outputs.count; i++) {
        const MilVariable *output = function->body.outputs.items[i];
        const StatedFeature *kept = table_get(&listed, output->name);
        if (output != probabilities || (kept && kept != dictionary && kept != label)) {
            LIST_PUSH(outputs, output);
        }
    }
    function->body.outputs = outputs;
    model_set_labels(model, description->labels, description->place);
}

void normalize_classifier(Stage *stage, Model *model)
{
    const StatedFunction **stated = stage_stated_functions(stage);
    for (int f = 0; f < stage->functions.count; f++) {
        MilFunction *function = stage->functions.items[f];
        bool classifies = false;
        for (int i = 0; i < function->body.ops.count; i++) {
            MilOp *op = (MilOp *)function->body.ops.items[i];
            if (string_equal(op->kind, "classify") &&
                mil_find_argument(&op->arguments, "classes")) {
                if (classifies) {
                    fail_at(op->place, "function '%s' has a second classify op", function->name);
                }
                rewrite_classify(op, model);
                classifies = true;
            }
        }
        if (!classifies && stated[f]) {
            append_classify(function, stated[f], stage->description, model);
        }
    }
}
