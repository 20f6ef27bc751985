/* The last step of reading: from a Stage to the Model, with its properties and op counts. */
#include "read/features.h"
#include "read/stage.h"

#include <stdlib.h>
#include <string.h>

static int compare_properties(const void *a, const void *b)
{
    const ModelProperty *left = a;
    const ModelProperty *right = b;
    const int order = strcmp(left->key, right->key);
    return order != 0 ? order : strcmp(left->value, right->value);
}

static void add_property(Model *model, const char *key, const char *value)
{
    if (value[0]) {
        LIST_PUSH(model->properties, ((ModelProperty){key, value}));
    }
}

static void add_properties(Model *model, const Description *description)
{
    add_property(model, "description", description->summary);
    add_property(model, "author", description->author);
    add_property(model, "license", description->license);
    add_property(model, "version", description->version);
    ModelProperty *own = description->author_properties.items;
    const int count = description->author_properties.count;
    if (count > 1) {
        qsort(own, (size_t)count, sizeof *own, compare_properties);
    }
    for (int i = 0; i < count; i++) {
        add_property(model, own[i].key, own[i].value);
    }
}

typedef struct {
    Table by_op;
    LIST(OpCount *) counts;
} Tally;

static void tally_add(Tally *tally, const char *op, int64_t count)
{
    if (string_equal(op, "const")) {
        return;
    }
    OpCount *entry = table_get(&tally->by_op, op);
    if (!entry) {
        entry = NEW(OpCount);
        entry->op = op;
        table_set(&tally->by_op, op, entry);
        LIST_PUSH(tally->counts, entry);
    }
    entry->count += count;
}

static void tally_block(Tally *tally, const MilBlock *block)
{
    for (int i = 0; i < block->ops.count; i++) {
        const MilOp *op = block->ops.items[i];
        tally_add(tally, op->kind, 1);
        for (int b = 0; b < op->blocks.count; b++) {
            tally_block(tally, op->blocks.items[b]);
        }
    }
}

static int compare_counts(const void *a, const void *b)
{
    return strcmp(((const OpCount *)a)->op, ((const OpCount *)b)->op);
}

static void set_op_counts(Model *model, const Tally *tally)
{
    for (int i = 0; i < tally->counts.count; i++) {
        LIST_PUSH(model->op_counts, *tally->counts.items[i]);
    }
    if (tally->counts.count > 1) {
        qsort(model->op_counts.items, (size_t)tally->counts.count, sizeof(OpCount), compare_counts);
    }
}

static void add_programs(Model *model, const Stage *stage)
{
    const StatedFunction **stated = stage_stated_functions(stage);
    Tally tally = {0};
    for (int i = 0; i < stage->functions.count; i++) {
        LIST_PUSH(model->functions, join_features(model, stage->functions.items[i], stated[i]));
        tally_block(&tally, &stage->functions.items[i]->body);
    }
    set_op_counts(model, &tally);
}

typedef enum {
    ROLE_INPUT,
    ROLE_OUTPUT,
    ROLE_STATE,
} FeatureRole;

static FeatureList features_as_stated(const Model *model, const StatedFeatureList *listed,
                                      FeatureRole role)
{
    FeatureList features = {0};
    (void)stated_features_by_name(listed);
    for (int i = 0; i < listed->count; i++) {
        const StatedFeature *stated = &listed->items[i];
        Feature feature = {stated->name,        stated->description, stated->kind,
                           stated_type(stated), stated->place,       .variable = NULL};
        if (role == ROLE_STATE) {
            feature.type = new_holder_type(MIL_STATE, feature.type, stated->place);
        }
        if (role != ROLE_OUTPUT) {
            set_input_shapes(&feature, stated);
            feature.optional = stated->optional;
        } else if (stated_is_label(stated)) {
            feature.kind = FEATURE_LABEL;
            feature.type = new_scalar_type(DTYPE_INT32);
        } else if (stated->kind == FEATURE_PROBABILITIES) {
            MilType *vector = new_scalar_type(DTYPE_FP32);
            type_add_axis(vector, model->labels.count, stated->place);
            feature.type = vector;
        }
        LIST_PUSH(features, feature);
    }
    order_enumerated_shapes(&features);
    return features;
}

/* Functions that have only a name stand in for the program, to be ordered and chosen alike. */
static void add_metadata_alone(Model *model, Stage *stage)
{
    const Description *description = stage->description;
    for (int i = 0; i < description->functions.count; i++) {
        const StatedFunction *stated = &description->functions.items[i];
        MilFunction *function = NEW(MilFunction);
        function->name = stated->name ? stated->name : "main";
        function->place = stated->place;
        LIST_PUSH(stage->functions, function);
    }
    sort_functions(&stage->functions, description->place);
    model_set_labels(model, description->labels, description->place);

    const StatedFunction **stated = stage_stated_functions(stage);
    for (int i = 0; i < stage->functions.count; i++) {
        ModelFunction function = {.name = stage->functions.items[i]->name};
        function.inputs = features_as_stated(model, &stated[i]->inputs, ROLE_INPUT);
        function.outputs = features_as_stated(model, &stated[i]->outputs, ROLE_OUTPUT);
        function.states = features_as_stated(model, &stated[i]->states, ROLE_STATE);
        LIST_PUSH(model->functions, function);
    }
    Tally tally = {0};
    for (int i = 0; i < description->op_counts.count; i++) {
        const OpCount *count = &description->op_counts.items[i];
        tally_add(&tally, count->op, count->count);
    }
    set_op_counts(model, &tally);
}

void model_from_stage(Model *model, Stage *stage)
{
    if (stage->suppression || stage->stages.count > 0) {
        stage = flatten_pipeline(stage, model);
        add_programs(model, stage);
    } else if (stage->functions.count > 0) {
        normalize_classifier(stage, model);
        add_programs(model, stage);
    } else {
        add_metadata_alone(model, stage);
    }
    model->default_function = stage_default_function(stage);
    if (stage->description) {
        add_properties(model, stage->description);
    }
}
