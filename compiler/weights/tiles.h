/* Which parts of a viewed matrix share an entry of a table, found from strides alone. */
#ifndef MILC_WEIGHTS_TILES_H
#define MILC_WEIGHTS_TILES_H

#include "graph/compressed.h"
#include "weights/matrix.h"
#include "weights/walk.h"

/* The element at (r, k) lies at the sum of the two walks' positions, counting the offset once. */
typedef struct {
    Walk rows;
    Walk depth;
} MatrixWalks;

/* Shrinks `tile` until each of its copies lies within one block. */
MatrixTile tile_within_blocks(const MatrixWalks *walks, const Blocks *blocks, MatrixTile tile);

/* The tile that is one whole vector, in order; 1 by 1 if the views break vectors up. */
MatrixTile tile_of_vector(const MatrixWalks *walks, const Vectors *vectors);

#endif
