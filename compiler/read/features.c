#include "read/features.h"

/* The program's inputs, its outputs or its states. */
typedef struct {
    const MilFunction *program;
    const char *role; /* "input", "output" or "state" */
    MilVariableList variables;
    Table by_name;
} Role;

static void role_add(Role *role, const MilVariable *variable)
{
    if (!table_get(&role->by_name, variable->name)) {
        table_set(&role->by_name, variable->name, variable);
        LIST_PUSH(role->variables, variable);
    }
}

static _Noreturn void fail_not_in_program(const Role *role, const StatedFeature *stated)
{
    StringList names = {0};
    for (int i = 0; i < role->variables.count; i++) {
        LIST_PUSH(names, role->variables.items[i]->name);
    }
    report_error(stated->place, "the description lists the %s '%s', which function '%s' lacks",
                 role->role, stated->name, role->program->name);
    report_note(role->program->place, "its %ss are: %s", role->role,
                names.count > 0 ? string_join(&names, ", ") : "none");
    fail_disagreement();
}

/* One StatedFeature for each variable. `listed` is NULL if there is no description. */
static StatedFeatureList match_features(const Role *role, const StatedFeatureList *listed)
{
    StatedFeatureList features = {0};
    const Table by_name = listed ? stated_features_by_name(listed) : (Table){0};
    for (int i = 0; listed && i < listed->count; i++) {
        if (!table_get(&role->by_name, listed->items[i].name)) {
            fail_not_in_program(role, &listed->items[i]);
        }
        LIST_PUSH(features, listed->items[i]);
    }
    for (int i = 0; i < role->variables.count; i++) {
        const MilVariable *variable = role->variables.items[i];
        if (table_get(&by_name, variable->name)) {
            continue;
        }
        /* Some descriptions have no place for states. */
        if (listed && variable->type->kind != MIL_STATE) {
            report_error(variable->place,
                         "the description does not list the %s '%s' of function '%s'", role->role,
                         variable->name, role->program->name);
            fail_disagreement();
        }
        const StatedFeature unstated = {variable->name, "", variable->place, .dtype = DTYPE_COUNT};
        LIST_PUSH(features, unstated);
    }
    return features;
}

static Feature new_feature(const Role *role, const StatedFeature *stated)
{
    const MilVariable *variable = table_get(&role->by_name, stated->name);
    const MilType *type = variable->type;
    if ((type->kind != MIL_TENSOR && type->kind != MIL_STATE) || type->dtype == DTYPE_STRING) {
        fail_at(variable->place, "the %s '%s' is %s; milc supports tensors of numbers there",
                role->role, variable->name, mil_type_string(type));
    }
    return (Feature){.name = variable->name,
                     .description = stated->description,
                     .kind = stated_is_image(stated) ? stated->kind : FEATURE_ARRAY,
                     .type = type,
                     .place = variable->place,
                     .variable = variable};
}

static FeatureList join_inputs(const Role *role, const StatedFeatureList *listed)
{
    const StatedFeatureList stated = match_features(role, listed);
    FeatureList inputs = {0};
    for (int i = 0; i < stated.count; i++) {
        LIST_PUSH(inputs, new_feature(role, &stated.items[i]));
        check_stated_type(&stated.items[i], inputs.items[i].variable, false);
    }
    const Table by_name = stated_features_by_name(&stated);
    apply_function_attributes(role->program, &by_name);
    for (int i = 0; i < stated.count; i++) {
        set_input_shapes(&inputs.items[i], &stated.items[i]);
        inputs.items[i].optional = stated.items[i].optional;
        inputs.items[i].default_value = stated.items[i].default_value;
    }
    order_enumerated_shapes(&inputs);
    return inputs;
}

/* The results of the two ops that the readers make up have a meaning of their own. */
static FeatureKind kind_by_producer(const Model *model, const MilVariable *variable)
{
    const MilOp *producer = variable->producer;
    if (!producer || producer->outputs.count != 2) {
        return FEATURE_ARRAY;
    }
    const bool is_first = variable == producer->outputs.items[0];
    if (string_equal(producer->kind, "pipeline_nms")) {
        return is_first ? FEATURE_BOX_SCORES : FEATURE_BOXES;
    }
    if (string_equal(producer->kind, "classify") && model->labels.count > 0 &&
        mil_type_elements(producer->outputs.items[1]->type) == model->labels.count) {
        return is_first ? FEATURE_LABEL : FEATURE_PROBABILITIES;
    }
    return FEATURE_ARRAY;
}

static FeatureList join_outputs(const Model *model, const Role *role,
                                const StatedFeatureList *listed)
{
    const StatedFeatureList stated = match_features(role, listed);
    FeatureList outputs = {0};
    for (int i = 0; i < stated.count; i++) {
        Feature output = new_feature(role, &stated.items[i]);
        if (output.type->kind == MIL_STATE) {
            fail_at(output.place, "the state '%s' cannot be an output; return read_state of it",
                    output.name);
        }
        const FeatureKind kind = kind_by_producer(model, output.variable);
        if (kind == FEATURE_ARRAY) {
            check_stated_type(&stated.items[i], output.variable, true);
        } else {
            output.kind = kind;
        }
        LIST_PUSH(outputs, output);
    }
    return outputs;
}

ModelFunction join_features(const Model *model, const MilFunction *program,
                            const StatedFunction *stated)
{
    Role inputs = {.program = program, .role = "input"};
    Role states = {.program = program, .role = "state"};
    Role outputs = {.program = program, .role = "output"};
    for (int i = 0; i < program->body.inputs.count; i++) {
        const MilVariable *input = program->body.inputs.items[i];
        role_add(input->type->kind == MIL_STATE ? &states : &inputs, input);
    }
    for (int i = 0; i < program->body.outputs.count; i++) {
        role_add(&outputs, program->body.outputs.items[i]);
    }
    ModelFunction function = {.name = program->name, .program = program};
    function.inputs = join_inputs(&inputs, stated ? &stated->inputs : NULL);
    function.states = join_inputs(&states, stated ? &stated->states : NULL);
    function.outputs = join_outputs(model, &outputs, stated ? &stated->outputs : NULL);
    return function;
}
