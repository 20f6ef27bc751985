/* Splices the stages of a pipeline into one function, wiring them by the names of their features.
 * A non-maximum suppression becomes the op pipeline_nms. */
#include "read/features.h"
#include "read/stage.h"

#include <inttypes.h>

typedef struct {
    Model *model;
    MilFunction *function;
    Table inputs;    /* the pipeline's StatedFeatures, by name */
    Table variables; /* for each input that has one yet, by name */
    Table latest;    /* the variable that each name means by now */
} Splicer;

/* One stage's variables, by index, as they are in the spliced function. */
typedef struct {
    MilFunction *function;
    const MilVariable **copies;
} Copier;

static MilVariableList copy_definitions(Copier *copier, const MilVariableList *variables,
                                        const MilOp *producer)
{
    MilVariableList copies = {0};
    for (int i = 0; i < variables->count; i++) {
        const MilVariable *old = variables->items[i];
        MilVariable *copy = new_variable(copier->function, old->name, old->type, old->place);
        copy->producer = producer;
        copier->copies[old->index] = copy;
        LIST_PUSH(copies, copy);
    }
    return copies;
}

static MilArgument copy_argument(const Copier *copier, const MilArgument *argument)
{
    MilArgument copy = {.name = argument->name, .place = argument->place};
    for (int i = 0; i < argument->bindings.count; i++) {
        MilBinding binding = argument->bindings.items[i];
        binding.variable = binding.variable ? copier->copies[binding.variable->index] : NULL;
        LIST_PUSH(copy.bindings, binding);
    }
    return copy;
}

static void copy_ops(Copier *copier, const MilBlock *from, MilBlock *to);

static const MilBlock *copy_block(Copier *copier, const MilBlock *block)
{
    MilBlock *copy = NEW(MilBlock);
    copy->inputs = copy_definitions(copier, &block->inputs, NULL);
    copy_ops(copier, block, copy);
    for (int i = 0; i < block->outputs.count; i++) {
        LIST_PUSH(copy->outputs, copier->copies[block->outputs.items[i]->index]);
    }
    return copy;
}

static void copy_ops(Copier *copier, const MilBlock *from, MilBlock *to)
{
    for (int i = 0; i < from->ops.count; i++) {
        const MilOp *op = from->ops.items[i];
        MilOp *copy = NEW(MilOp);
        *copy = (MilOp){op->kind, op->place, op->opset, .attributes = op->attributes};
        copy->outputs = copy_definitions(copier, &op->outputs, copy);
        for (int a = 0; a < op->arguments.count; a++) {
            LIST_PUSH(copy->arguments, copy_argument(copier, &op->arguments.items[a]));
        }
        for (int b = 0; b < op->blocks.count; b++) {
            LIST_PUSH(copy->blocks, copy_block(copier, op->blocks.items[b]));
        }
        LIST_PUSH(to->ops, copy);
    }
}

static const MilVariable *add_input(Splicer *splicer, const char *name, const MilType *type,
                                    Place place)
{
    const MilVariable *input = new_variable(splicer->function, name, type, place);
    LIST_PUSH(splicer->function->body.inputs, input);
    table_set(&splicer->variables, name, input);
    if (!table_get(&splicer->latest, name)) {
        table_set(&splicer->latest, name, input);
    }
    return input;
}

/* An input of the pipeline takes the type that its first reader gives it: `type`, unless NULL. */
static const MilVariable *find_feature(Splicer *splicer, const char *name, const MilType *type,
                                       Place place)
{
    const MilVariable *known = table_get(&splicer->latest, name);
    if (known) {
        return known;
    }
    const StatedFeature *stated = table_get(&splicer->inputs, name);
    if (!stated && !(type && type->kind == MIL_STATE)) {
        fail_at(place,
                "a stage reads '%s', which is neither an input of the pipeline nor an "
                "output of an earlier stage",
                name);
    }
    return add_input(splicer, name, type ? type : stated_type(stated), place);
}

static bool can_feed(const MilType *given, const MilType *wanted)
{
    bool fits = given->kind == wanted->kind && given->rank == wanted->rank &&
                (given->kind == MIL_TENSOR || given->dtype == wanted->dtype);
    for (int i = 0; fits && i < given->rank; i++) {
        fits = given->dims[i] == wanted->dims[i] || given->dims[i] == MIL_UNKNOWN ||
               wanted->dims[i] == MIL_UNKNOWN;
    }
    return fits;
}

static void splice_program(Splicer *splicer, Stage *stage)
{
    normalize_classifier(stage, splicer->model);
    const MilFunction *part = stage->functions.items[stage_default_function(stage)];
    MilFunction *function = splicer->function;
    function->opset = part->opset > function->opset ? part->opset : function->opset;

    Copier copier = {function, NEW_ARRAY(const MilVariable *, part->variable_count)};
    for (int i = 0; i < part->body.inputs.count; i++) {
        const MilVariable *input = part->body.inputs.items[i];
        const MilVariable *given = find_feature(splicer, input->name, input->type, input->place);
        if (!can_feed(given->type, input->type)) {
            fail_at(input->place, "a stage of the pipeline takes '%s' as %s, but is given %s",
                    input->name, mil_type_string(input->type), mil_type_string(given->type));
        }
        copier.copies[input->index] = append_cast(function, given, input->type->dtype);
    }
    copy_ops(&copier, &part->body, &function->body);
    for (int i = 0; i < part->body.outputs.count; i++) {
        const MilVariable *output = part->body.outputs.items[i];
        /* An input that is passed through stays the feature that it was. */
        if (output->producer) {
            table_set(&splicer->latest, output->name, copier.copies[output->index]);
        }
    }
}

static MilBinding bind_feature(Splicer *splicer, const char *name, Place place)
{
    const MilVariable *variable = find_feature(splicer, name, NULL, place);
    if (variable->type->kind != MIL_TENSOR) {
        fail_at(place, "non-maximum suppression takes tensors, but '%s' is %s", name,
                mil_type_string(variable->type));
    }
    return (MilBinding){append_cast(splicer->function, variable, DTYPE_FP32), NULL, place};
}

/* A threshold that the pipeline has as an input becomes optional there. */
static MilBinding bind_threshold(Splicer *splicer, const char *name, double usual, Place place)
{
    StatedFeature *stated = table_get(&splicer->inputs, name);
    if (stated) {
        stated->optional = true;
        stated->default_value = usual;
    } else if (!table_get(&splicer->latest, name)) {
        return (MilBinding){NULL, new_number_value(DTYPE_FP32, usual, place), place};
    }
    return bind_feature(splicer, name, place);
}

static void add_rows(Splicer *splicer, MilOp *op, const char *name, int64_t columns)
{
    MilType *type = new_scalar_type(DTYPE_FP32);
    type_add_axis(type, MIL_UNKNOWN, op->place);
    type_add_axis(type, columns, op->place);
    table_set(&splicer->latest, name, add_output(splicer->function, op, name, type));
}

static void splice_suppression(Splicer *splicer, const Stage *stage)
{
    const Suppression *nms = stage->suppression;
    const Place place = stage->place;
    const MilBinding confidence = bind_feature(splicer, nms->confidence_input, place);
    const MilBinding coordinates = bind_feature(splicer, nms->coordinates_input, place);
    const MilBinding iou_threshold =
        bind_threshold(splicer, nms->iou_threshold_input, nms->iou_threshold, place);
    const MilBinding confidence_threshold =
        bind_threshold(splicer, nms->confidence_threshold_input, nms->confidence_threshold, place);
    const MilBinding per_class = {NULL, new_number_value(DTYPE_BOOL, nms->per_class, place), place};

    const MilType *scores = confidence.variable->type;
    const int64_t classes = scores->rank > 0 ? scores->dims[scores->rank - 1] : MIL_UNKNOWN;
    const Labels labels = stage->description->labels;
    if (labels.names.count > 0) {
        if (classes != MIL_UNKNOWN && classes != labels.names.count) {
            fail_at(place,
                    "non-maximum suppression has %d labels, but '%s' has %" PRId64 " classes",
                    labels.names.count, nms->confidence_input, classes);
        }
        model_set_labels(splicer->model, labels, place);
    }

    MilOp *op = append_op(splicer->function, "pipeline_nms", place);
    add_argument(&op->arguments, "confidence", confidence);
    add_argument(&op->arguments, "confidence_threshold", confidence_threshold);
    add_argument(&op->arguments, "coordinates", coordinates);
    add_argument(&op->arguments, "iou_threshold", iou_threshold);
    add_argument(&op->arguments, "per_class", per_class);
    add_rows(splicer, op, nms->confidence_output,
             labels.names.count > 0 ? labels.names.count : classes);
    add_rows(splicer, op, nms->coordinates_output, 4);
}

static void splice(Splicer *splicer, Stage *stage)
{
    if (stage->suppression) {
        splice_suppression(splicer, stage);
    } else if (stage->functions.count > 0) {
        splice_program(splicer, stage);
    }
    for (int i = 0; i < stage->stages.count; i++) {
        splice(splicer, stage->stages.items[i]);
    }
}

Stage *flatten_pipeline(Stage *pipeline, Model *model)
{
    const StatedFunction *stated = &pipeline->description->functions.items[0];
    MilFunction *function = NEW(MilFunction);
    *function = (MilFunction){stated->name ? stated->name : "main", pipeline->place, OPSET_IOS15,
                              .variable_count = 0};
    Splicer splicer = {model, function, .inputs = stated_features_by_name(&stated->inputs)};
    splice(&splicer, pipeline);

    for (int i = 0; i < stated->inputs.count; i++) {
        const StatedFeature *input = &stated->inputs.items[i];
        if (!table_get(&splicer.variables, input->name)) {
            (void)add_input(&splicer, input->name, stated_type(input), input->place);
        }
    }
    for (int i = 0; i < stated->outputs.count; i++) {
        const StatedFeature *output = &stated->outputs.items[i];
        const MilVariable *variable = table_get(&splicer.latest, output->name);
        if (!variable) {
            fail_at(output->place, "no stage of the pipeline has the output '%s'", output->name);
        }
        LIST_PUSH(function->body.outputs, variable);
    }

    Stage *flat = NEW(Stage);
    *flat = (Stage){.place = pipeline->place, .description = pipeline->description};
    LIST_PUSH(flat->functions, function);
    return flat;
}
