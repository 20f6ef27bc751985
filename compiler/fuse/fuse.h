/* The third stage: rewriting the graph into fewer and larger primitives. Chains of elementwise
 * work are joined later, as they are laid out. */
#ifndef MILC_FUSE_FUSE_H
#define MILC_FUSE_FUSE_H

#include "base/options.h"
#include "graph/graph.h"

/* Afterwards no node is dead or repeated. */
void fuse_graph(Graph *graph, const Options *options);

#endif
