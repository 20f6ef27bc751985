/* Telling which constants are the same, by how they are made and never by their values. */
#ifndef MILC_WEIGHTS_IDENTITY_H
#define MILC_WEIGHTS_IDENTITY_H

#include "graph/graph.h"

/* Empty when zeroed. */
typedef struct Identities {
    Table seen;
    Table by_node;
    Table by_description;
    int count;
    NodeList sources; /* the distinct literal and compressed nodes met so far */
} Identities;

/* Equal for constant or compressed nodes, under any views, that are made alike and so have the
 * same elements in row-major order. It holds addresses: use it only as a key. */
const char *identity_of(Identities *identities, const Node *node);

#endif
