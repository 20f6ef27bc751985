/* What layout needs to know about each node before it starts. */
#ifndef MILC_LAYOUT_USAGE_H
#define MILC_LAYOUT_USAGE_H

#include "graph/graph.h"

typedef struct {
    NodeList users; /* one entry for each use */
    bool is_result; /* of its block */
    int output;     /* the first output of the function that it is, or -1 */
    int position;   /* in program order */

    /* It gets no step of its own, but is computed as part of its users' formula. */
    bool deferred;
    /* The position at which its elements are last read, under any view. */
    int last_read;
    /* It holds squares, exponentials or sums of those, which need more range than fp16 has. */
    bool explosive;
    Dtype storage;
} Usage;

/* Indexed by node id. */
const Usage *analyze_usage(const Graph *graph, bool fuse);

/* Whether its kernel can finish its results with a formula. */
bool node_is_anchor(const Node *node);

/* Whether it may be just another name for its input's elements. */
bool node_is_alias(const Node *node);

/* Whether it is a view of what has no place until one is asked for, such as a constant. */
bool node_is_placed_on_demand(const Node *node);

/* The runtime's nearest type. */
Dtype storable_dtype(Dtype dtype);

#endif
