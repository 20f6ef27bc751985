/* Walking the blocks: features, control flow, and the nodes that end a formula. */
#include "layout/context.h"

#include "graph/build.h"
#include "graph/control.h"

static void lay_out_block(Layout *layout, const Block *block);

static View feature_view(Layout *layout, const Node *node, BufferKind kind, int feature)
{
    Buffer *buffer = new_buffer(layout, kind, storable_dtype(node->dtype), node);
    buffer->feature = feature;
    return view_dense(buffer, &node->shape, NULL);
}

static void deliver(Layout *layout, int output)
{
    const Node *node = layout->graph->body->results.items[output];
    const View target = view_dense(layout->outputs[output], &node->shape, NULL);
    Expression *value = operand_expression(layout, node);
    const bool is_there = value->root->kind == TERM_VIEW && view_same(&value->root->view, &target);
    if (!is_there && !layout->delivered[output]) {
        compute(layout, value, &target, node);
    }
    layout->delivered[output] = true;
}

/* An output that is a view of the arena is copied at once, so that its buffer can be reused. */
static void deliver_early(Layout *layout, const Node *node)
{
    const int output = layout->usage[node->id].output;
    if (output >= 0 && view_of(layout, node).buffer->kind == BUFFER_ARENA) {
        deliver(layout, output);
    }
}

/* Computes a node that is not deferred, with all that was deferred to it. */
static void lay_out_expression(Layout *layout, const Node *node)
{
    Expression *expression = expression_of(layout, node);
    const Order order = order_of(leading_view(expression));
    const bool is_pending = expression->root->kind == TERM_ANCHOR;
    const Order wanted = order_for_users(layout, node, order);
    const bool only_renames =
        is_pending && node_is_view(node) && !home_of(layout, node, &wanted) &&
        expression->root->view.buffer->dtype == layout->usage[node->id].storage;
    if (only_renames) {
        flush_anchor(layout, expression);
        Step *step = layout->procedure->steps.items[layout->procedure->steps.count - 1];
        step->node = node;
        step->value = duplicate(&expression->root->view, sizeof(View));
    }
    if (expression->root->kind == TERM_VIEW) {
        set_view(layout, node, &expression->root->view);
        deliver_early(layout, node);
        return;
    }
    const View to = destination_of(layout, node, &order);
    compute(layout, expression, &to, node);
    set_view(layout, node, &to);
}

static const char *buffer_key(const Buffer *buffer)
{
    return string_format("%d", buffer->id);
}

/* Gives all the targets their values as if at once. */
static void assign(Layout *layout, const View *targets, Node *const *values, int count)
{
    Table overwritten = {0};
    for (int i = 0; i < count; i++) {
        table_set(&overwritten, buffer_key(targets[i].buffer), targets[i].buffer);
    }
    Expression **sources = NEW_ARRAY(Expression *, count);
    for (int i = 0; i < count; i++) {
        sources[i] = operand_expression(layout, values[i]);
        const View *view = sources[i]->root->kind == TERM_VIEW ? &sources[i]->root->view : NULL;
        if (view && view_same(view, &targets[i])) {
            sources[i] = NULL;
        } else if (view && table_get(&overwritten, buffer_key(view->buffer))) {
            const Order order = order_of(view);
            const View copy = fresh_view(layout, values[i], &order);
            compute(layout, sources[i], &copy, values[i]);
            sources[i] = view_expression(&copy);
        }
    }
    for (int i = 0; i < count; i++) {
        if (sources[i]) {
            compute(layout, sources[i], &targets[i], values[i]);
        }
    }
}

/* Defines a size variable from the one element of `node`. */
static void read_size(Layout *layout, const Node *node, Size variable)
{
    View view = memory_of(layout, node);
    if (view.buffer->dtype != DTYPE_INT32) {
        const View narrow = view;
        view = view_dense(new_buffer(layout, BUFFER_ARENA, DTYPE_INT32, node), &node->shape, NULL);
        copy_view(layout, &narrow, &view, node);
    }
    Step *step = procedure_add_step(layout->procedure, STEP_READ_SIZE);
    step->size = variable;
    step_view(step, "element", &view, ACCESS_READ);
}

static void add_test(Layout *layout, StepKind kind, const Node *condition)
{
    const Size truth = graph_size_variable(layout->graph, "condition", 0, 1, true);
    read_size(layout, condition, truth);
    procedure_add_step(layout->procedure, kind)->size = truth;
}

/* A buffer for each value that a loop carries or a branch gives. */
static View *carriers_for(Layout *layout, const Node *node, const NodeList *values)
{
    View *carriers = NEW_ARRAY(View, values->count);
    for (int i = 0; i < values->count; i++) {
        const Node *value = values->items[i];
        Buffer *buffer = new_buffer(layout, BUFFER_ARENA, storable_dtype(value->dtype), value);
        carriers[i] = view_dense(buffer, &value->shape, NULL);
    }
    const NodeList *results = &layout->usage[node->id].users;
    for (int i = 0; i < results->count; i++) {
        set_view(layout, results->items[i], &carriers[results->items[i]->as.index]);
    }
    return carriers;
}

static void lay_out_side(Layout *layout, const Block *block, const View *carriers)
{
    lay_out_block(layout, block);
    assign(layout, carriers, block->results.items, block->results.count);
    layout->block = block->parent;
}

static void lay_out_loop(Layout *layout, const Node *node)
{
    const Block *test = node->as.blocks[0];
    const View *carriers = carriers_for(layout, node, &test->parameters);
    for (int i = 0; i < test->parameters.count; i++) {
        set_view(layout, test->parameters.items[i], &carriers[i]);
    }
    assign(layout, carriers, node->inputs.items, node->inputs.count);
    procedure_add_step(layout->procedure, STEP_LOOP);
    lay_out_block(layout, test);
    add_test(layout, STEP_LEAVE_UNLESS, test->results.items[0]);
    lay_out_side(layout, node->as.blocks[1], carriers);
    procedure_add_step(layout->procedure, STEP_END);
}

static void lay_out_branch(Layout *layout, const Node *node)
{
    const View *carriers = carriers_for(layout, node, &node->as.blocks[0]->results);
    add_test(layout, STEP_IF, node->inputs.items[0]);
    lay_out_side(layout, node->as.blocks[0], carriers);
    procedure_add_step(layout->procedure, STEP_ELSE);
    lay_out_side(layout, node->as.blocks[1], carriers);
    procedure_add_step(layout->procedure, STEP_END);
}

static void lay_out_requirement(Layout *layout, const Node *node)
{
    Step *step = procedure_add_step(layout->procedure, STEP_REQUIRE);
    step->size = node->as.require.truth;
    step->fault = node->as.require.fault;
}

static void lay_out_node(Layout *layout, const Node *node)
{
    switch (node->kind) {
    case NODE_INPUT:
    case NODE_STATE:
    case NODE_RESULT:
        break;
    case NODE_CONCAT:
        lay_out_concat(layout, node);
        break;
    case NODE_UPDATE:
        lay_out_update(layout, node);
        break;
    case NODE_SCATTER:
        lay_out_scatter(layout, node);
        break;
    case NODE_SCAN:
    case NODE_RANK:
        lay_out_along_axis(layout, node);
        break;
    case NODE_SUPPRESS:
        lay_out_suppress(layout, node);
        break;
    case NODE_READ_SIZE:
        read_size(layout, node->inputs.items[0], node->as.size);
        break;
    case NODE_REQUIRE:
        lay_out_requirement(layout, node);
        break;
    case NODE_LOOP:
        lay_out_loop(layout, node);
        break;
    case NODE_BRANCH:
        lay_out_branch(layout, node);
        break;
    default:
        lay_out_expression(layout, node);
        break;
    }
}

static void lay_out_block(Layout *layout, const Block *block)
{
    for (int i = 0; i < block->nodes.count; i++) {
        const Node *node = block->nodes.items[i];
        layout->block = block;
        layout->graph->origin = node->origin;
        if (!layout->usage[node->id].deferred && !node_is_placed_on_demand(node)) {
            lay_out_node(layout, node);
        }
    }
    layout->block = block;
}

/* Outputs that were not computed in place are copied before any state changes under them. */
static void deliver_results(Layout *layout)
{
    const Graph *graph = layout->graph;
    const int outputs = graph->function->outputs.count;
    for (int i = 0; i < outputs; i++) {
        deliver(layout, i);
    }
    View *states = NEW_ARRAY(View, graph->states.count);
    for (int i = 0; i < graph->states.count; i++) {
        states[i] = view_of(layout, graph->states.items[i]);
    }
    if (graph->states.count > 0) {
        assign(layout, states, graph->body->results.items + outputs, graph->states.count);
    }
}

Procedure *lay_out(Graph *graph, WeightStore *store)
{
    Layout layout = {
        .graph = graph,
        .procedure = NEW(Procedure),
        .store = store,
        .options = store->options,
        .usage = analyze_usage(graph, !store->options->unfused),
        .placements = NEW_ARRAY(Placement, graph->node_count),
        .block = graph->body,
        .outputs = NEW_ARRAY(Buffer *, graph->function->outputs.count),
        .delivered = NEW_ARRAY(bool, graph->function->outputs.count),
    };
    layout.procedure->graph = graph;
    layout.index = procedure_add_buffer(layout.procedure, BUFFER_INDEX, DTYPE_INT32, 0);
    /* The views of weights that this stage makes are no part of the program. */
    graph->current = NEW(Block);

    for (int i = 0; i < graph->states.count; i++) {
        const View view = feature_view(&layout, graph->states.items[i], BUFFER_STATE, i);
        set_view(&layout, graph->states.items[i], &view);
    }
    for (int i = 0; i < graph->inputs.count; i++) {
        const View view = feature_view(&layout, graph->inputs.items[i], BUFFER_INPUT, i);
        set_view(&layout, graph->inputs.items[i], &view);
    }
    for (int i = 0; i < graph->function->outputs.count; i++) {
        layout.outputs[i] =
            feature_view(&layout, graph->body->results.items[i], BUFFER_OUTPUT, i).buffer;
    }
    lay_out_block(&layout, graph->body);
    deliver_results(&layout);
    supply_absent_inputs(&layout);
    return layout.procedure;
}
