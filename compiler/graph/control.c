#include "graph/control.h"

#include "base/identifier.h"
#include "graph/build.h"

Size graph_size_variable(Graph *graph, const char *name, int64_t lower, int64_t upper,
                         bool from_data)
{
    return size_variable(unique_name(&graph->size_names, identifier_words(name)), lower, upper,
                         from_data);
}

bool graph_require(Graph *graph, Size truth, Fault fault)
{
    if (size_is_constant(truth)) {
        return truth.constant != 0;
    }
    Node *node = graph_node(graph, NODE_REQUIRE, DTYPE_BOOL, &(Shape){0});
    node->as.require.truth = truth;
    node->as.require.fault = fault;
    graph_append(node);
    return true;
}

Size graph_bound(Graph *graph, Size size, int64_t lower, int64_t upper, Fault fault)
{
    const Size within =
        size_mul(size_less_equal(size_of(lower), size), size_less_equal(size, size_of(upper)));
    if (!graph_require(graph, within, fault)) {
        graph_fail(graph, "%s should lie within %lld..%lld", size_string(size), (long long)lower,
                   (long long)upper);
    }
    return size_clamp(size, size_of(lower), size_of(upper));
}

static Node *begin_blocks(Graph *graph, NodeKind kind)
{
    Node *node = graph_node(graph, kind, DTYPE_BOOL, &(Shape){0});
    for (int i = 0; i < 2; i++) {
        node->as.blocks[i] = NEW(Block);
        node->as.blocks[i]->parent = graph->current;
    }
    graph->current = node->as.blocks[0];
    return node;
}

/* Ends the second block with `values`, made like `patterns`, and gives a result for each. */
static Node **end_blocks(Node *node, Node *const *values, const NodeList *patterns)
{
    Graph *graph = node->graph;
    Block *block = node->as.blocks[1];
    for (int i = 0; i < patterns->count; i++) {
        const Node *pattern = patterns->items[i];
        Node *value = node_retype(node_with_shape(values[i], &pattern->shape), pattern->dtype);
        LIST_PUSH(block->results, value);
    }
    graph->current = block->parent;
    graph_append(node);
    Node **results = NEW_ARRAY(Node *, patterns->count);
    for (int i = 0; i < patterns->count; i++) {
        const Node *pattern = patterns->items[i];
        results[i] = graph_derive(node, NODE_RESULT, pattern->dtype, &pattern->shape);
        results[i]->as.index = i;
    }
    return results;
}

/* Conditions are read as sizes are, from an int32 scalar. */
static Node *as_condition(Node *condition)
{
    return node_retype(node_reshape(condition, (Shape){0}), DTYPE_INT32);
}

Node *loop_begin(Graph *graph, Node *const *initial, int count)
{
    Node *loop = begin_blocks(graph, NODE_LOOP);
    Block *body = loop->as.blocks[1];
    for (int i = 0; i < count; i++) {
        LIST_PUSH(loop->inputs, initial[i]);
        Node *parameter = graph_node(graph, NODE_PARAMETER, initial[i]->dtype, &initial[i]->shape);
        parameter->as.index = i;
        parameter->block = body;
        LIST_PUSH(body->parameters, parameter);
    }
    loop->as.blocks[0]->parameters = body->parameters;
    return loop;
}

Node *loop_value(const Node *loop, int index)
{
    return loop->as.blocks[1]->parameters.items[index];
}

void loop_test(Node *loop, Node *condition)
{
    Node *truth = as_condition(condition);
    LIST_PUSH(loop->as.blocks[0]->results, truth);
    loop->graph->current = loop->as.blocks[1];
}

Node **loop_end(Node *loop, Node *const *next)
{
    return end_blocks(loop, next, &loop->as.blocks[1]->parameters);
}

Node *branch_begin(Node *condition)
{
    Node *truth = as_condition(condition);
    Node *branch = begin_blocks(condition->graph, NODE_BRANCH);
    LIST_PUSH(branch->inputs, truth);
    return branch;
}

void branch_else(Node *branch, Node *const *values, int count)
{
    for (int i = 0; i < count; i++) {
        LIST_PUSH(branch->as.blocks[0]->results, values[i]);
    }
    branch->graph->current = branch->as.blocks[1];
}

Node **branch_end(Node *branch, Node *const *values)
{
    return end_blocks(branch, values, &branch->as.blocks[0]->results);
}
