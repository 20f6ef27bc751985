/* The driver: takes a function's ops in order, checks each against its row and lowers it. */
#include "ops/lower.h"

#include "ops/lowering.h"

enum {
    /* A loop or branch with `?` sizes is lowered a few times over, and so is all within it. */
    MAX_LOWERINGS_PER_OP = 64,
    SPARE_LOWERINGS = 1 << 14,
};

static void check_results_set(const Op *op)
{
    const MilVariableList *outputs = &op->mil->outputs;
    for (int i = 0; i < outputs->count; i++) {
        if (!op->lowering->values[outputs->items[i]->index]) {
            op_fail(op, NULL, "%d results are declared, but the op gives %d", outputs->count, i);
        }
    }
}

static void lower_op(Lowering *lowering, const MilOp *mil)
{
    Op op = {
        .graph = lowering->graph,
        .options = lowering->options,
        .mil = mil,
        .row = op_table_find(&lowering->table, mil),
        .opset = mil->opset,
        .lowering = lowering,
    };
    if (!op.row) {
        op_fail(&op, NULL, "unsupported op");
    }
    if (--lowering->ops_left < 0) {
        op_fail(&op, NULL, "loops and branches whose sizes change are nested too deeply here");
    }
    for (int i = 0; i < mil->outputs.count; i++) {
        lowering->values[mil->outputs.items[i]->index] = NULL;
    }
    const char *name = mil->outputs.count > 0 ? mil->outputs.items[0]->name : mil->kind;
    const Origin origin = {mil->kind, name, mil->place};
    lowering->graph->origin = duplicate(&origin, sizeof origin);

    check_signature(&op);
    op.row->lower(&op);
    check_results_set(&op);
}

ValueList lower_block(Lowering *lowering, const MilBlock *block)
{
    const Origin *origin = lowering->graph->origin;
    for (int i = 0; i < block->ops.count; i++) {
        lower_op(lowering, block->ops.items[i]);
    }
    lowering->graph->origin = origin;

    ValueList results = {0};
    for (int i = 0; i < block->outputs.count; i++) {
        LIST_PUSH(results, lowering->values[block->outputs.items[i]->index]);
    }
    return results;
}

static void set_feature_origin(Graph *graph, const char *role, const Feature *feature)
{
    const Origin origin = {role, feature->name, feature->place};
    graph->origin = duplicate(&origin, sizeof origin);
    const bool holds_tensor = feature->type->kind == MIL_TENSOR || feature->type->kind == MIL_STATE;
    if (!holds_tensor || !(T_DATA >> feature->type->dtype & 1)) {
        graph_fail(graph, "its type is %s, but must be a tensor of %s",
                   mil_type_string(feature->type), type_set_string(T_DATA));
    }
}

static Value *bind_feature(Lowering *lowering, const Feature *feature, Node *node)
{
    Value *value = NEW(Value);
    *value = (Value){.type = feature->variable->type, .name = feature->name, .node = node};
    node->variable = feature->variable->name;
    lowering->values[feature->variable->index] = value;
    return value;
}

static void lower_inputs(Lowering *lowering)
{
    Graph *graph = lowering->graph;
    const FeatureList *inputs = &graph->function->inputs;
    const Shape *shapes = input_shapes(graph);
    for (int i = 0; i < inputs->count; i++) {
        const Feature *input = &inputs->items[i];
        set_feature_origin(graph, "input", input);
        bind_feature(lowering, input, node_input(graph, input->type->dtype, shapes[i]));
        for (int axis = 0; axis < shapes[i].rank; axis++) {
            const Size extent = shapes[i].dims[axis];
            if (!size_is_constant(extent) && size_upper(extent) > lowering->data_bound) {
                lowering->data_bound = size_upper(extent);
            }
        }
    }
    require_enumerated_shapes(graph, shapes);
}

static void lower_states(Lowering *lowering)
{
    Graph *graph = lowering->graph;
    const FeatureList *states = &graph->function->states;
    for (int i = 0; i < states->count; i++) {
        const Feature *state = &states->items[i];
        const MilType *type = state->type;
        set_feature_origin(graph, "state", state);
        if (mil_type_elements(type) == MIL_UNKNOWN) {
            graph_fail(graph, "its type is %s, but a state's sizes must be fixed",
                       mil_type_string(type));
        }
        Node *contents = node_state(graph, type->dtype, shape_of(type->rank, type->dims));
        Value *value = bind_feature(lowering, state, contents);
        LIST_PUSH(lowering->states, value);
    }
}

static void lower_outputs(Lowering *lowering)
{
    Graph *graph = lowering->graph;
    const FeatureList *outputs = &graph->function->outputs;
    for (int i = 0; i < outputs->count; i++) {
        const Feature *output = &outputs->items[i];
        set_feature_origin(graph, "output", output);
        Node *node = value_node(graph, lowering->values[output->variable->index]);
        if (!node) {
            graph_fail(graph, "a value of type %s from this op cannot be an output",
                       mil_type_string(output->variable->type));
        }
        LIST_PUSH(graph->body->results, node);
    }
    for (int i = 0; i < lowering->states.count; i++) {
        LIST_PUSH(graph->body->results, lowering->states.items[i]->node);
    }
}

static int64_t count_ops(const MilBlock *block)
{
    int64_t count = block->ops.count;
    for (int i = 0; i < block->ops.count; i++) {
        const MilOp *op = block->ops.items[i];
        for (int j = 0; j < op->blocks.count; j++) {
            count += count_ops(op->blocks.items[j]);
        }
    }
    return count;
}

Graph *lower_function(const ModelFunction *function, const Options *options)
{
    const MilFunction *program = function->program;
    Lowering lowering = {
        .options = options,
        .table = op_table(),
        .data_bound = options->default_bound ? options->default_bound : DEFAULT_BOUND,
        .ops_left = count_ops(&program->body) * MAX_LOWERINGS_PER_OP + SPARE_LOWERINGS,
    };
    lowering.graph = graph_new(function);
    lowering.values = NEW_ARRAY(Value *, program->variable_count);

    lower_inputs(&lowering);
    lower_states(&lowering);
    lower_block(&lowering, &program->body);
    lower_outputs(&lowering);
    return lowering.graph;
}
