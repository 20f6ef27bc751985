/* A constant or a compressed node under any views, seen as a matrix: first its structure, which
 * follows from the program text alone, then readers of its values for packers.
 *
 * Element (r, k) is 0 where a sparse matrix's mask is 0, and otherwise
 *     (v - offset) * scale
 * where v is a float, an integer code or a palette's entry, as `kind` says. */
#ifndef MILC_WEIGHTS_MATRIX_H
#define MILC_WEIGHTS_MATRIX_H

#include "graph/graph.h"
#include "weights/evaluator.h"

typedef enum {
    MATRIX_DENSE,     /* v is stored as `dtype` */
    MATRIX_QUANTIZED, /* v is the code */
    MATRIX_PALETTE,   /* v is the entry that the code selects */
} MatrixKind;

/* A part of the matrix. Such tiles cover it exactly: `rows` and `depth` divide the matrix's. */
typedef struct {
    int64_t rows;
    int64_t depth;
} MatrixTile;

typedef struct {
    const Node *node;
    const char *source_name; /* for WeightItem.source_name */
    int64_t rows;
    int64_t depth;

    MatrixKind kind;
    /* How v is held: for MATRIX_DENSE the elements, for MATRIX_PALETTE the entries (fp16, fp32,
     * int8 or uint8), for MATRIX_QUANTIZED the codes. It may be narrower than the node's. */
    Dtype dtype;
    int bits;          /* of a code: 1, 2, 3, 4, 6 or 8; 0 for MATRIX_DENSE */
    bool signed_codes; /* only for MATRIX_QUANTIZED */

    MatrixTile palette_tile; /* shares one palette; the whole matrix if there are none */
    /* Shares one code, which selects a vector of entries. One extent is 1; usually both are. */
    MatrixTile vector;

    bool has_scale;        /* else it is 1 */
    bool has_offset;       /* else it is 0; only with a scale */
    MatrixTile scale_tile; /* shares one scale and offset; the whole matrix if there are none */
    Dtype scale_dtype;
    Dtype offset_dtype; /* an integer or a float type */

    bool sparse;
    /* The most elements that the mask can keep: exact if the views take each element once.
     * rows * depth if the matrix is not sparse. */
    int64_t stored;

    /* Where views cut across the model's groups or vectors, the tiles above are made smaller, so
     * all of the above always holds. This says that they became so small that their parameters
     * outweigh the matrix's values. */
    bool irregular;

    const struct MatrixSource *source;
} Matrix;

/* `node` has a constant shape. Its last axis is the depth, and the others are rows. */
Matrix matrix_of(const Node *node);

/* Reading, in a WeightPacker: matrix_open(matrix, item->evaluator). A reader lasts until the
 * packer returns. Each function fills `out[count][depth]` from rows `first` onwards. Transposed
 * sources are read fastest 16 or more rows at a time. */
typedef struct MatrixReader MatrixReader;

MatrixReader *matrix_open(const Matrix *matrix, Evaluator *evaluator);

/* One byte for each element, even where a vector shares a code. Signed codes are extended to
 * int8. Where the mask is 0 the code is 0. Not for MATRIX_DENSE. */
void matrix_read_codes(const MatrixReader *reader, int64_t first, int64_t count, uint8_t *out);

/* v as `dtype`, bit for bit; 0 where the mask is 0. Only for MATRIX_DENSE. */
void matrix_read_raw(const MatrixReader *reader, int64_t first, int64_t count, void *out);

/* The elements' final values, for any kind. */
void matrix_read_floats(const MatrixReader *reader, int64_t first, int64_t count, float *out);

/* 1 or 0 for each element. Only for a sparse matrix. */
void matrix_read_mask(const MatrixReader *reader, int64_t first, int64_t count, uint8_t *out);

/* The parameters that serve element (row, column). A palette is out[1 << bits][vector size]. */
void matrix_read_palette(const MatrixReader *reader, int64_t row, int64_t column, float *out);
float matrix_scale(const MatrixReader *reader, int64_t row, int64_t column);
float matrix_offset(const MatrixReader *reader, int64_t row, int64_t column);

#endif
