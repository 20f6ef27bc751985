#include "fuse/rewrite.h"

#include <string.h>

static bool has_effect(const Node *node)
{
    return node->kind == NODE_REQUIRE || node->kind == NODE_READ_SIZE || node->kind == NODE_INPUT ||
           node->kind == NODE_STATE;
}

static void count_uses(const NodeList *nodes, int *uses)
{
    for (int i = 0; i < nodes->count; i++) {
        uses[nodes->items[i]->id]++;
    }
}

/* Goes backwards, so that every use of a node is counted before the node is judged. */
static void keep_live_nodes(Block *block, int *uses)
{
    NodeList *nodes = &block->nodes;
    count_uses(&block->results, uses);
    int first = nodes->count;
    for (int i = nodes->count - 1; i >= 0; i--) {
        Node *node = nodes->items[i];
        if (uses[node->id] == 0 && !has_effect(node)) {
            continue;
        }
        if (node_has_blocks(node)) {
            keep_live_nodes(node->as.blocks[1], uses);
            keep_live_nodes(node->as.blocks[0], uses);
        }
        count_uses(&node->inputs, uses);
        nodes->items[--first] = node;
    }
    nodes->count -= first;
    if (nodes->count > 0) {
        memmove(nodes->items, nodes->items + first, (size_t)nodes->count * sizeof(Node *));
    }
}

void remove_dead_nodes(Graph *graph)
{
    keep_live_nodes(graph->body, NEW_ARRAY(int, graph->node_count));
}

static void replace_all(const Rewrite *rewrite, NodeList *nodes)
{
    for (int i = 0; i < nodes->count; i++) {
        Node *replacement = rewrite->replacements[nodes->items[i]->id];
        nodes->items[i] = replacement ? replacement : nodes->items[i];
    }
}

static void rewrite_block(const Rewrite *rewrite, Block *block, Rule *rule)
{
    Graph *graph = rewrite->graph;
    const NodeList old = block->nodes;
    block->nodes = (NodeList){0};
    for (int i = 0; i < old.count; i++) {
        Node *node = old.items[i];
        replace_all(rewrite, &node->inputs);
        for (int j = 0; node_has_blocks(node) && j < 2; j++) {
            rewrite_block(rewrite, node->as.blocks[j], rule);
        }
        graph->current = block;
        graph->origin = node->origin;
        graph_append(node);
        Node *replacement = rule(rewrite, node);
        if (!replacement) {
            continue;
        }
        if (has_effect(node)) {
            block->nodes.count--;
        }
        rewrite->replacements[node->id] = node_retype(replacement, node->dtype);
        if (replacement->id < rewrite->node_count) {
            rewrite->uses[replacement->id] += rewrite->uses[node->id];
        } else if (!replacement->variable && !replacement->constant) {
            replacement->variable = node->variable;
        }
    }
    replace_all(rewrite, &block->results);
}

void rewrite_graph(Graph *graph, Rule *rule, void *context)
{
    const Rewrite rewrite = {
        .graph = graph,
        .node_count = graph->node_count,
        .uses = NEW_ARRAY(int, graph->node_count),
        .replacements = NEW_ARRAY(Node *, graph->node_count),
        .context = context,
    };
    keep_live_nodes(graph->body, rewrite.uses);
    rewrite_block(&rewrite, graph->body, rule);
}

bool is_used_once(const Rewrite *rewrite, const Node *node)
{
    return node->id >= rewrite->node_count || rewrite->uses[node->id] == 1;
}

void rename_op(Graph *graph, const char *op)
{
    Origin *origin = duplicate(graph->origin, sizeof *origin);
    origin->op = op;
    graph->origin = origin;
}

Node *operand(const Node *node, int index)
{
    return index < node->inputs.count ? node->inputs.items[index] : NULL;
}

Node *before_broadcast(Node *node)
{
    return node->kind == NODE_BROADCAST ? operand(node, 0) : node;
}

bool is_map_with_number(const Node *node, Operator op, double *number)
{
    return node_is_map(node, op) && node_is_number(operand(node, 1), number);
}

Node *other_operand(const Node *node, Operator op, const Node *known)
{
    if (!node_is_map(node, op)) {
        return NULL;
    }
    if (operand(node, 0) == known) {
        return operand(node, 1);
    }
    return operand(node, 1) == known ? operand(node, 0) : NULL;
}

int sliced_axis(const Node *node)
{
    int axis = -1;
    for (int i = 0; node->kind == NODE_SLICE && i < node->shape.rank; i++) {
        if (!range_is_whole(&node->as.ranges[i], operand(node, 0)->shape.dims[i])) {
            if (axis >= 0) {
                return -1;
            }
            axis = i;
        }
    }
    return axis;
}
