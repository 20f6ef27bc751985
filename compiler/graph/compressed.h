/* What a chain of constexpr ops says about a constant, in place of its values. Each link says how
 * to find the element at a row-major position p from the links before it. */
#ifndef MILC_GRAPH_COMPRESSED_H
#define MILC_GRAPH_COMPRESSED_H

#include "graph/graph.h"

/* The most links that a description may have, counting one that is shared each time. */
enum {
    MAX_COMPRESSED_LINKS = 64,
};

/* Says which entry of a table serves each position: along every axis that has several, the
 * entry is p / unit % count. The outermost axis comes first. */
typedef struct {
    int rank;
    struct {
        int64_t unit;
        int64_t count;
    } axes[MAX_RANK];
} Blocks;

/* `size` elements, `stride` apart, share one element of `data`. */
typedef struct {
    int64_t size;
    int64_t stride;
} Vectors;

typedef enum {
    COMPRESSED_STORED,  /* the bytes of `literal`, read as packed elements of `stored` */
    COMPRESSED_PALETTE, /* palette[block of p][data[vector of p]][place of p in its vector] */
    COMPRESSED_AFFINE,  /* (data[p] - offset[block of p]) * scale[block of p] */
    COMPRESSED_SPREAD,  /* mask[p] ? data[the number of ones before p] : 0 */
    COMPRESSED_MASKED,  /* mask[p] ? data[p] : 0 */
    COMPRESSED_PICKED,  /* data[the position of the mask's p-th one] */
    COMPRESSED_REPEAT,  /* data[vector of p] */
} CompressedKind;

/* A table that is looked up by blocks. `values` is NULL if there is none. */
typedef struct {
    const struct Compressed *values;
    Blocks blocks;
} BlockTable;

/* Beyond `dtype` and `shape`, only ops/compression.c and weights/ look inside. */
typedef struct Compressed {
    Dtype dtype;
    Shape shape;

    CompressedKind kind;
    int links;
    const Origin *origin;
    const MilValue *literal;
    Dtype stored;
    const struct Compressed *data;
    const struct Compressed *mask;
    int64_t ones; /* that `mask` must have */
    BlockTable palette;
    BlockTable scale;
    BlockTable offset;
    Vectors vectors;
} Compressed;

#endif
