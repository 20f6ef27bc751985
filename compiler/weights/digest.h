/* Telling whether two models hold the same values for a constant, without packing it. */
#ifndef MILC_WEIGHTS_DIGEST_H
#define MILC_WEIGHTS_DIGEST_H

#include "graph/graph.h"

typedef struct {
    bool is_known; /* false if some values lie in a weight file that has none to give */
    uint64_t hash;
} Digest;

/* Of all that a constant or compressed node is made from, wherever in a file that lies. */
Digest digest_of(const Node *node);

#endif
