/* The order in which a view of constant shape visits the elements behind it. */
#ifndef MILC_WEIGHTS_WALK_H
#define MILC_WEIGHTS_WALK_H

#include "graph/view.h"

/* Every factor at least doubles the count of elements. */
enum {
    MAX_WALK_FACTORS = 63,
};

typedef struct {
    int64_t extent;
    int64_t stride;
} WalkFactor;

/* Innermost factor first. None has extent 1, and no two neighbours could be merged. A walk over
 * no elements has no factors. */
typedef struct {
    int64_t offset;
    int count;
    WalkFactor factors[MAX_WALK_FACTORS];
} Walk;

/* The positions offset, offset + stride, and so on. */
typedef struct {
    int64_t offset;
    int64_t stride;
    int64_t count;
} Run;

/* Axes `first` up to `end`, in row-major order. */
Walk walk_axes(const View *view, int first, int end);

/* `node` as a view of, or a walk over, the row-major elements of the node returned. Unlike
 * view_through, these always get behind a node that is a view. */
const Node *view_behind(const Node *node, View *view);
const Node *walk_through(const Node *node, Walk *walk);

/* Whether it takes consecutive elements from the first. */
bool walk_is_plain(const Walk *walk);

/* The longest run of at most `limit` elements from the walk's element `index`. */
Run walk_run(const Walk *walk, int64_t index, int64_t limit);

#endif
