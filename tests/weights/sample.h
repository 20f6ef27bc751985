/* Small programs of constants, built together with the values that they should have. */
#ifndef MILC_TESTS_WEIGHTS_SAMPLE_H
#define MILC_TESTS_WEIGHTS_SAMPLE_H

#include "graph/build.h"
#include "support/test.h"

typedef struct {
    int rank;
    int64_t at[MAX_RANK];
} Dims;

#define DIMS(...) ((Dims){(int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), {__VA_ARGS__}})

typedef struct {
    const char *name;
    Dtype dtype;
    Dims dims;
    float *values;
} Known;

/* Empty when zeroed. */
typedef struct {
    Text ops;
    Text blobs;
    int names;
} Sample;

int64_t dims_count(Dims dims);
Dims dims_index(Dims dims, int64_t position);
int64_t dims_position(Dims dims, Dims index);

/* A blob of random values: any for an integer type, and exact in fp16 for a float type. */
Known sample_random(Sample *sample, Dtype dtype, Dims dims);

/* The ios18 ops. `offset` may be NULL. */
Known sample_palette(Sample *sample, Known indices, Known lut, int vector_axis);
Known sample_affine(Sample *sample, Known data, Known scale, const Known *offset);
Known sample_sparse(Sample *sample, Known mask, Known values);

/* The sparse forms of the first two, followed by constexpr_sparse_to_dense. Either step may be
 * left out, by NULL. */
Known sample_sparse_chain(Sample *sample, Known mask, Known values, const Known *lut,
                          int vector_axis, const Known *scale, const Known *offset);

int64_t known_ones(Known mask);

/* Writes the blobs to a new file in the working folder, and lowers a program that gives `result`.
 */
Node *sample_lower(Sample *sample, Known result);

/* The same for ops in text that define `y`. */
Node *sample_lower_text(const char *opset, const char *ops);

#endif
