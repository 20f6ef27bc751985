/* Where a tensor's elements lie within a buffer. An axis is a list of factors, so that merging
 * axes never needs a copy. */
#ifndef MILC_GRAPH_VIEW_H
#define MILC_GRAPH_VIEW_H

#include "graph/graph.h"

typedef struct {
    Size extent;
    Size stride; /* in elements; may be zero or negative */
} Factor;

/* Outermost factor first. None has extent 1, and no two neighbours could be merged. */
typedef struct {
    int count;
    const Factor *factors;
} ViewAxis;

typedef struct {
    struct Buffer *buffer; /* NULL for a view of a constant that is not stored yet */
    Size offset;           /* in elements */
    Shape shape;
    ViewAxis axes[MAX_RANK];
} View;

/* Dense. `order` lists the axes from outermost to innermost; NULL is row-major. */
View view_dense(struct Buffer *buffer, const Shape *shape, const int *order);

View view_transpose(const View *view, const int *permutation);

/* These return false, and leave `view` alone, if only a copy can give the result.
 * They never do for a row-major view. */
bool view_reshape(View *view, const Shape *shape);
bool view_slice(View *view, const Range *ranges);
bool view_apply(View *view, const Node *view_node);

/* Two axes: those before `split` merged into rows, and the rest into columns. */
View view_matrix(const View *view, int split);

/* `node` as a view of the row-major elements of the node returned. That is the first node behind
 * it that is not a view, or else a view that must be copied before the next one can apply. */
const Node *view_through(const Node *node, View *view);

/* The offset that `index` adds along an axis whose factors are constant. */
int64_t view_axis_offset(const ViewAxis *axis, int64_t index);

/* The stride of the innermost factor, or 0 for an axis of extent 1. */
Size view_inner_stride(const View *view, int axis);

bool view_same(const View *a, const View *b);
/* The same but for the buffer. */
bool view_same_elements(const View *a, const View *b);

/* Whether the elements are consecutive in row-major order. */
bool view_is_dense(const View *view);

#endif
