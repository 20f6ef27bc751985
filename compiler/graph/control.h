/* Run-time sizes, requirements, loops and branches. */
#ifndef MILC_GRAPH_CONTROL_H
#define MILC_GRAPH_CONTROL_H

#include "graph/graph.h"

/* The most elements that node_known_sizes and node_to_sizes work on. */
enum {
    MAX_SIZE_ELEMENTS = 64,
};

/* A size variable called `name`, or something like it if that is taken. */
Size graph_size_variable(Graph *graph, const char *name, int64_t lower, int64_t upper,
                         bool from_data);

/* Has the call return `fault` unless `truth` holds. Returns false, and adds nothing, if it never
 * can: the caller then reports bad input. */
bool graph_require(Graph *graph, Size truth, Fault fault);

/* `size`, required to lie within the bounds, and known from then on to do so. */
Size graph_bound(Graph *graph, Size size, int64_t lower, int64_t upper, Fault fault);

/* The elements of a small integer or bool tensor of constant shape, in row-major order
 * (known_sizes.c). Shape arithmetic is followed; what depends on data is read at run time. */
const Size *node_to_sizes(Node *node);

/* The same, but NULL if anything would have to be read at run time. */
const Size *node_known_sizes(Node *node);

/* A loop over values whose shapes do not change. In order:
 *     loop = loop_begin(graph, initial, count);   loop_value(loop, i) is now usable
 *     loop_test(loop, condition);                 after building the condition, of one element
 *     results = loop_end(loop, next);             after building the body */
Node *loop_begin(Graph *graph, Node *const *initial, int count);
Node *loop_value(const Node *loop, int index);
void loop_test(Node *loop, Node *condition);
Node **loop_end(Node *loop, Node *const *next);

/* A branch whose sides give values of equal shapes, known before it. In order:
 *     branch = branch_begin(condition);
 *     branch_else(branch, values, count);         after building the first side
 *     results = branch_end(branch, values);       after building the second */
Node *branch_begin(Node *condition);
void branch_else(Node *branch, Node *const *values, int count);
Node **branch_end(Node *branch, Node *const *values);

#endif
