/* The lowerings of the ops that sample an image at computed positions. Their rows are in
 * resampling.c. */
#ifndef MILC_OPS_WARPING_H
#define MILC_OPS_WARPING_H

#include "ops/op.h"

void lower_resample(Op *op);
void lower_affine(Op *op);
/* crop_resize up to ios16, and from ios17. */
void lower_crop_regions(Op *op);
void lower_crop_boxes(Op *op);

#endif
