/* Storing a constant or a compressed node as one of the runtime's weight formats. */
#ifndef MILC_WEIGHTS_PACK_H
#define MILC_WEIGHTS_PACK_H

#include "weights/matrix.h"
#include "weights/store.h"

#include "../../runtime/steps/matrix.h"

typedef struct {
    Matrix source;
    const char *format;  /* the runtime's symbol for it */
    milrt_matrix fields; /* its descriptor, without `format` and `offset` */
    milrt_packing packing;
    milrt_matrix_layout layout;
    bool from_floats; /* the elements' final values are stored, however the model holds them */
    WeightItem *item;
} PackedMatrix;

/* The last axis of `node` is the depth. The format follows from the program text and the options,
 * so every step that uses the same matrix shares one copy. */
const PackedMatrix *pack_matrix(WeightStore *store, const Node *node);

#endif
