/* Where the pixels of a resized axis read their input, and resizing along one axis. */
#ifndef MILC_OPS_GRIDS_H
#define MILC_OPS_GRIDS_H

#include "ops/op.h"

typedef enum {
    GRID_DEFAULT,
    GRID_UNALIGN_CORNERS,
    GRID_STRICT_ALIGN_CORNERS,
    GRID_ALIGN_CORNERS,
    GRID_OFFSET_CORNERS,
} GridMode;

/* Output i reads position ((2 * i + centre) * span / intervals - shift) / 2. The span is the
 * distance from the first input pixel to the last, plus `margin`. */
typedef struct {
    Size centre;
    Size intervals;
    int shift;
    int margin;
    bool span_at_least_one;
} Grid;

/* A positive constant; 1 if absent. */
Size read_target_size(const Op *op, const char *name);
GridMode read_grid_mode(const Op *op);
Grid grid_of(GridMode mode, Size outputs);

/* These need an input pixel unless `outputs` is 0. The linear result is fp32 unless it is x. */
Node *resize_linear(Node *x, int axis, Size outputs, GridMode mode);
/* Each output is the pixel under its centre, or else under its first corner. */
Node *resize_nearest(Node *x, int axis, Size outputs, bool centred);

/* For a position that lies `fraction` past pixel `below`, the pixels on either side and their
 * weights, along a new last axis. */
Node *neighbour_pixels(Node *below);
Node *neighbour_weights(Node *fraction);
Node *clamp_to_extent(Node *pixels, Size extent);

#endif
