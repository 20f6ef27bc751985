/* What a chain of constexpr ops says about a constant, in place of its values. */
#ifndef MILC_GRAPH_COMPRESSED_H
#define MILC_GRAPH_COMPRESSED_H

#include "graph/graph.h"

/* Beyond `dtype` and `shape`, only ops/compression.c and weights/ look inside. */
typedef struct Compressed {
    Dtype dtype;
    Shape shape;
} Compressed;

#endif
