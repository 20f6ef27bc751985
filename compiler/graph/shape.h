/* The extents of a tensor. */
#ifndef MILC_GRAPH_SHAPE_H
#define MILC_GRAPH_SHAPE_H

#include "graph/size.h"

/* Above MIL's own limit, as lowerings split axes. */
enum {
    MAX_RANK = 12,
};

typedef struct {
    int rank;
    Size dims[MAX_RANK];
} Shape;

/* SHAPE(a, b) from Sizes. A scalar's shape is (Shape){0}. */
#define SHAPE(...) ((Shape){(int)(sizeof((Size[]){__VA_ARGS__}) / sizeof(Size)), {__VA_ARGS__}})

/* Bit i stands for axis i. */
typedef uint32_t AxisSet;

#define AXIS(axis) ((AxisSet)1 << (axis))

Shape shape_of(int rank, const int64_t *dims);

/* These return a changed copy. */
Shape shape_with(const Shape *shape, int axis, Size extent);
Shape shape_insert(const Shape *shape, int axis, Size extent);
Shape shape_remove(const Shape *shape, int axis);
Shape shape_part(const Shape *shape, int first, int end);
Shape shape_join(const Shape *outer, const Shape *inner);
/* Axis i of the result is axis permutation[i]. */
Shape shape_permute(const Shape *shape, const int *permutation);

void invert_permutation(const int *permutation, int rank, int *inverse);

/* The product of the extents of axes `first` up to `end`. */
Size shape_product(const Shape *shape, int first, int end);
Size shape_elements(const Shape *shape);
/* The same, for a constant shape. */
int64_t constant_elements(const Shape *shape);
bool shape_same(const Shape *a, const Shape *b);
bool shape_is_constant(const Shape *shape);

/* For messages: "[1, 1..448, 64]". */
const char *shape_string(const Shape *shape);

#endif
