/* A transposed convolution as ordinary ones, which multiply no inserted zeros. */
#ifndef MILC_OPS_PHASES_H
#define MILC_OPS_PHASES_H

#include "ops/windows.h"

typedef struct {
    Node *x;      /* [n, D..., C] */
    Node *weight; /* [C, O / groups, K...], of constant shape */
    Node *bias;   /* [O], or NULL */
    int64_t groups;
    const SpatialAxis *axes;
    /* Input p and tap j add to position p * stride + j * dilation. These are the ones wanted. */
    Range kept[MAX_SPATIAL_AXES];
} TransposedConvolution;

/* Gives [n, P..., O], in the dtype of x. */
Node *convolve_by_phases(const TransposedConvolution *convolution);

#endif
