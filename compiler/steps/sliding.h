/* Describing pooling and depthwise convolution to the runtime. */
#ifndef MILC_STEPS_SLIDING_H
#define MILC_STEPS_SLIDING_H

#include "steps/step.h"

/* Views are matrices, as in runtime/steps/window.h. */
typedef struct {
    const Window *window;
    const Shape *input_shape; /* [n, D..., channels] */
    View input;
    const View *weights; /* NULL to pool */
    const View *bias;    /* or NULL */
    bool largest;        /* when pooling */
    Result result;
} Sliding;

/* Sets the kernel, fields, scratch, detail and operations of `step`. */
void describe_sliding(Step *step, const Sliding *sliding, const Options *options);

#endif
