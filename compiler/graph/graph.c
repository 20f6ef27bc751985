#include "graph/graph.h"

#include <stddef.h>

enum {
    /* A constant of more elements is folded only if that does not make the weights much larger. */
    ALWAYS_FOLDED_ELEMENTS = 1 << 16,
    /* Beyond this, a constant may be only so many times as large as all that the model holds. */
    MAX_INFLATED_ELEMENTS = 1 << 24,
    MAX_INFLATION = 4,
    MAX_NODES = 1 << 21,
    MAX_FEATURES = 4096, /* each is a parameter of the entry point */
};

/* No buffer is this large, but a view or a matrix of scores that is never stored may be. */
static const double MAX_VIEWED_ELEMENTS = 0x1p46;

Graph *graph_new(const ModelFunction *function)
{
    Graph *graph = NEW(Graph);
    graph->function = function;
    graph->body = NEW(Block);
    graph->current = graph->body;
    Origin *origin = NEW(Origin);
    origin->op = "function";
    origin->name = function->name;
    origin->place = function->program ? function->program->place : (Place){0};
    graph->origin = origin;
    const int features = function->inputs.count + function->outputs.count + function->states.count;
    if (features > MAX_FEATURES) {
        graph_fail(graph, "it has %d inputs, outputs and states; the limit is %d", features,
                   MAX_FEATURES);
    }
    return graph;
}

void graph_fail(const Graph *graph, const char *pattern, ...)
{
    Text message = {0};
    va_list arguments;
    va_start(arguments, pattern);
    text_format_list(&message, pattern, arguments);
    va_end(arguments);
    const Origin *origin = graph->origin;
    fail_at(origin->place, "%s '%s': %s", origin->op, origin->name ? origin->name : "",
            text_string(&message));
}

Node *graph_node(Graph *graph, NodeKind kind, Dtype dtype, const Shape *shape)
{
    double elements = 1;
    for (int i = 0; i < shape->rank; i++) {
        const int64_t extent = size_upper(shape->dims[i]);
        elements *= extent > 0 ? (double)extent : 1;
        if (extent < 0) {
            graph_fail(graph, "it would give a tensor of shape %s", shape_string(shape));
        }
    }
    if (elements > MAX_VIEWED_ELEMENTS) {
        graph_fail(graph, "a tensor of shape %s is too large", shape_string(shape));
    }
    if (graph->node_count == MAX_NODES) {
        graph_fail(graph, "the function takes more than %d primitives", MAX_NODES);
    }
    graph->given_elements += kind == NODE_LITERAL || kind == NODE_COMPRESSED ? elements : 0;
    Node *node = NEW(Node);
    node->kind = kind;
    node->dtype = dtype;
    node->shape = *shape;
    node->graph = graph;
    node->origin = graph->origin;
    node->id = graph->node_count++;
    return node;
}

static bool has_constant_sizes(const Node *node)
{
    bool constant = shape_is_constant(&node->shape);
    for (int i = 0; node->kind == NODE_SLICE && i < node->shape.rank; i++) {
        constant &= size_is_constant(node->as.ranges[i].start);
    }
    return constant;
}

/* A few lines can repeat a number, or double a tensor, until it would fill a disk. */
static bool is_inflated(const Node *node)
{
    const bool repeats = node->kind == NODE_BROADCAST || node->kind == NODE_SLIDE ||
                         node->kind == NODE_CONCAT || node->kind == NODE_MAP;
    const int64_t elements = repeats ? shape_elements(&node->shape).constant : 0;
    return elements > MAX_INFLATED_ELEMENTS &&
           (double)elements > MAX_INFLATION * node->graph->given_elements;
}

static bool is_worth_folding(const Node *node)
{
    int64_t stored = 0;
    for (int i = 0; i < node->inputs.count; i++) {
        const Node *source = node_behind_views(node->inputs.items[i]);
        stored += source->kind == NODE_IOTA ? 0 : shape_elements(&source->shape).constant;
    }
    const int64_t elements = shape_elements(&node->shape).constant;
    return elements <= ALWAYS_FOLDED_ELEMENTS || elements <= stored;
}

static bool is_constant(const Node *node)
{
    for (int i = 0; i < node->inputs.count; i++) {
        if (!node->inputs.items[i]->constant) {
            return false;
        }
    }
    if (!has_constant_sizes(node) || is_inflated(node)) {
        return false;
    }
    if (node->kind == NODE_MAP || node->kind == NODE_CONCAT) {
        return is_worth_folding(node);
    }
    return node->kind == NODE_LITERAL || node->kind == NODE_NUMBER || node->kind == NODE_IOTA ||
           node_is_view(node);
}

Node *graph_append(Node *node)
{
    node->constant = is_constant(node);
    if (node_is_view(node)) {
        node->stored =
            has_constant_sizes(node) && !is_inflated(node) && node_is_stored(node->inputs.items[0]);
        node->viewed = node_behind_views(node->inputs.items[0]);
    }
    node->block = node->graph->current;
    LIST_PUSH(node->block->nodes, node);
    return node;
}

Node *graph_derive(Node *input, NodeKind kind, Dtype dtype, const Shape *shape)
{
    Node *node = graph_node(input->graph, kind, dtype, shape);
    LIST_PUSH(node->inputs, input);
    return graph_append(node);
}

bool block_encloses(const Block *outer, const Block *inner)
{
    while (inner && inner != outer) {
        inner = inner->parent;
    }
    return inner != NULL;
}

bool node_has_blocks(const Node *node)
{
    return node->kind == NODE_LOOP || node->kind == NODE_BRANCH;
}

bool node_is_view(const Node *node)
{
    return node->kind >= NODE_RESHAPE && node->kind <= NODE_SLIDE;
}

bool node_is_map(const Node *node, Operator op)
{
    return node->kind == NODE_MAP && node->as.op == op;
}

bool node_is_stored(const Node *node)
{
    return node->constant || node->stored || node->kind == NODE_COMPRESSED;
}

Node *node_behind_views(const Node *node)
{
    return node_is_view(node) ? node->viewed : (Node *)node;
}

const char *node_type_string(const Node *node)
{
    return string_format("%s%s", dtype_name(node->dtype), shape_string(&node->shape));
}
