/* Where a matrix's elements come from: what matrix.c finds and matrix_reader.c follows. */
#ifndef MILC_WEIGHTS_MATRIX_SOURCE_H
#define MILC_WEIGHTS_MATRIX_SOURCE_H

#include "graph/compressed.h"
#include "weights/walk.h"

typedef struct MatrixSource {
    const Node *base; /* neither a view nor a change of type */
    /* Each gives positions in the next, and the last in `base`. One is almost always enough. */
    LIST(const Walk *) walks;

    /* Links on the way from a compressed base through each `data`, or NULL. */
    const Compressed *masked;
    const Compressed *affine;
    const Compressed *palette;
    const Compressed *values; /* the codes, or v */
} MatrixSource;

#endif
