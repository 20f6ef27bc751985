/* Nodes that have no inputs. */
#include "graph/build.h"

#include "graph/compressed.h"

static Node *add_feature(Graph *graph, NodeKind kind, Dtype dtype, const Shape *shape,
                         NodeList *list)
{
    Node *node = graph_node(graph, kind, dtype, shape);
    node->as.index = list->count;
    LIST_PUSH(*list, node);
    return graph_append(node);
}

Node *node_input(Graph *graph, Dtype dtype, Shape shape)
{
    return add_feature(graph, NODE_INPUT, dtype, &shape, &graph->inputs);
}

Node *node_state(Graph *graph, Dtype dtype, Shape shape)
{
    return add_feature(graph, NODE_STATE, dtype, &shape, &graph->states);
}

Node *node_literal(Graph *graph, const MilValue *value, const char *name)
{
    const Shape shape = shape_of(value->type->rank, value->type->dims);
    Node *node = graph_node(graph, NODE_LITERAL, value->type->dtype, &shape);
    node->as.literal = value;
    node->variable = name;
    return graph_append(node);
}

Node *node_compressed(Graph *graph, const Compressed *compressed, const char *name)
{
    Node *node = graph_node(graph, NODE_COMPRESSED, compressed->dtype, &compressed->shape);
    node->as.compressed = compressed;
    node->variable = name;
    return graph_append(node);
}

Node *node_number(Graph *graph, Dtype dtype, double number)
{
    Node *node = graph_node(graph, NODE_NUMBER, dtype, &(Shape){0});
    node->as.number = number;
    return graph_append(node);
}

Node *node_fill(Graph *graph, Dtype dtype, Shape shape, double number)
{
    return node_broadcast(node_number(graph, dtype, number), shape);
}

Node *node_size(Graph *graph, Size size)
{
    if (size_is_constant(size)) {
        return node_number(graph, DTYPE_INT32, (double)size.constant);
    }
    Node *node = graph_node(graph, NODE_SIZE, DTYPE_INT32, &(Shape){0});
    node->as.size = size;
    return graph_append(node);
}

Node *node_sizes(Graph *graph, const Size *sizes, int count)
{
    if (count == 0) {
        return node_iota(graph, size_of(0));
    }
    Node **parts = NEW_ARRAY(Node *, count);
    for (int i = 0; i < count; i++) {
        parts[i] = node_reshape(node_size(graph, sizes[i]), SHAPE(size_of(1)));
    }
    return node_concat(parts, count, 0);
}

Node *node_iota(Graph *graph, Size count)
{
    return graph_append(graph_node(graph, NODE_IOTA, DTYPE_INT32, &SHAPE(count)));
}

bool node_is_number(const Node *node, double *number)
{
    const Node *source = node_behind_views(node);
    if (source->kind == NODE_NUMBER && number) {
        *number = source->as.number;
    }
    return source->kind == NODE_NUMBER;
}
