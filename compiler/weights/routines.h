/* Elementwise operators on constants, done by the runtime's own routines. */
#ifndef MILC_WEIGHTS_ROUTINES_H
#define MILC_WEIGHTS_ROUTINES_H

#include "graph/graph.h"

enum {
    FOLD_LANES = 256,
    FOLD_STRIPS = 3,
};

/* Applies a NODE_MAP's operator to `count` lanes. `lanes` holds FOLD_STRIPS strips of FOLD_LANES,
 * with operand i in strip i, and receives the result in strip 0. */
void routine_apply(const Node *map, float *lanes, int32_t count);

#endif
