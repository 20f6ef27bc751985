/* The contraction's choices between speed and speed. steps/contraction.h and
 * compiler/steps/contraction.c have those that also shape its scratch. */
#ifndef MILRT_KERNELS_CONTRACTION_TUNING_H
#define MILRT_KERNELS_CONTRACTION_TUNING_H

#include "../../isa/dots.h"
#include "../../steps/contraction.h"

/* Elsewhere weights are decoded into memory, which takes less code. */
#define DECODES_IN_REGISTERS (MILRT_LANES > 1 && MILRT_REGISTERS >= 16)

enum {
    /* A tile: lines that are broadcast, times vectors of packed lanes. */
    TILE_LINES = 4,
    TILE_VECTORS = MILRT_REGISTERS == 32 || MILRT_LANES == 1 ? 4 : 2,
    TILE_LANES = TILE_VECTORS * MILRT_LANES,
    WORD_TILE_UNROLL = MILRT_REGISTERS == 32 ? 1 : 2, /* divides MILRT_LANES */

    SHORT_TILE_DEPTH = 128, /* up to here, fetching ahead costs more than it gains */

    /* A panel has more than MILRT_PANEL_LINES tokens only within these. */
    PANEL_SUMS = 4096,
    FEWEST_PANELS = 6,

    FEW_DECODED_TOKENS = 8, /* dot products decode compressed weights again for every four */
    FEW_LEAST_DEPTH = 96, /* for more tokens than that; summing the lanes costs too much below it */

    /* With so many streamed lines each, workers pack for themselves sooner than they would
     * fetch from each other's caches. */
    OWN_PACKING_LINES = 64,
    MANY_ITEMS_PER_THREAD = 32,
    FEW_ITEMS_PER_THREAD = 4,
    FEW_PIECE_ROWS = 32,       /* meet all the tokens before the next are read */
    FEW_SLAB_BYTES = 16384,    /* of packed tokens, which stay in L1 meanwhile */
    LONG_ROW = 1024,           /* one token meets shorter rows of floats four at a time */
    FEW_PREFETCH_BYTES = 4096, /* how far ahead weights are fetched */

    /* Below these, rounding to integers costs more than it gains. */
    INTEGER_ROWS = 32,
    INTEGER_DEPTH = 4 * MILRT_LANES,
    INTEGER_RESIDENT_ROWS = 16,          /* or this, where tokens stream */
    INTEGER_WEIGHTS = 256 * MILRT_LANES, /* that meet each streamed token */
    REQUANTIZED_TOKENS = 13              /* for weights that have to be rounded too */
};

#endif
