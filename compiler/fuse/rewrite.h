/* The frame that the passes over a graph share, and the rules that they apply. */
#ifndef MILC_FUSE_REWRITE_H
#define MILC_FUSE_REWRITE_H

#include "graph/build.h"

typedef struct {
    Graph *graph;
    int node_count; /* when the pass began; the arrays cover no later node */
    int *uses;
    Node **replacements;
    void *context;
} Rewrite;

/* Returns a node of the same value and shape, or NULL to keep `node`. */
typedef Node *Rule(const Rewrite *rewrite, Node *node);

/* Drops dead nodes, and offers the others to `rule` in program order. */
void rewrite_graph(Graph *graph, Rule *rule, void *context);

void remove_dead_nodes(Graph *graph);
void remove_repeated_nodes(Graph *graph);

/* A node made during the pass counts as used once. */
bool is_used_once(const Rewrite *rewrite, const Node *node);

/* Has the nodes made from now on, for the node in hand, go by another op's name. */
void rename_op(Graph *graph, const char *op);

/* Helpers for matching. */

Node *operand(const Node *node, int index);
/* What a broadcast stretches, or the node itself. */
Node *before_broadcast(Node *node);
/* Whether `node` is `op` applied to something and a number. */
bool is_map_with_number(const Node *node, Operator op, double *number);
/* The operand of a commuting map other than `known`, or NULL. */
Node *other_operand(const Node *node, Operator op, const Node *known);
/* The one axis that a slice cuts, or -1. */
int sliced_axis(const Node *node);

/* The rules, a file for each family. */

Rule fuse_activation;
Rule fuse_norm;
Rule fuse_softmax;
Rule fuse_attention;
Rule fuse_rotation;
Rule fuse_padding;
Rule join_slices;
Rule narrow_to_slice;

#endif
