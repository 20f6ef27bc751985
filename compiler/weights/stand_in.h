/* Seeded values in place of blobs, for --weights random. They are scaled by their use, so that a
 * model's activations stay finite. */
#ifndef MILC_WEIGHTS_STAND_IN_H
#define MILC_WEIGHTS_STAND_IN_H

#include "graph/graph.h"

/* What the values should look like: uniform from `low` to `high`, unless `kind` says otherwise. */
typedef struct {
    enum {
        STAND_IN_RANGE,
        STAND_IN_CODES, /* any bits */
        STAND_IN_MASK,  /* `ones` of the first `bits` bits are set */
    } kind;
    double low;
    double high;
    int64_t bits;
    int64_t ones;
} StandIn;

/* For a tensor that the model uses as it is. */
StandIn stand_in_for(Dtype dtype, const Shape *shape);

/* Fills the zeroed bytes of a blob. The seed is the blob's position. */
void stand_in_fill(const StandIn *stand_in, const MilValue *literal, uint8_t *data);

#endif
