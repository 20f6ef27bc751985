/* Describing contractions, and look-ups in compressed tables, to the runtime. */
#ifndef MILC_STEPS_CONTRACTION_H
#define MILC_STEPS_CONTRACTION_H

#include "steps/step.h"
#include "weights/store.h"

/* result[b, t, o] = bias[b, o] + sum over k of input[b, t, k] * weights[b, o, k].
 * Views are matrices whose rows run over (b, t), or over (b, o) for the weights.
 * With a window, t is an output pixel and k a (tap, channel); the input's rows then run over
 * (b, input pixel) and its columns over the channels. */
typedef struct {
    Size batches;
    Size tokens;
    Size rows;
    Size depth;
    View input;
    const Window *window;      /* or NULL */
    const Shape *window_input; /* [n, D..., channels of one batch] */
    /* A constant or a compressed node under any views, [batches * rows, depth]. If it is NULL,
     * the weights are computed at run time and lie at `computed_weights`. */
    const Node *stored_weights;
    View computed_weights;
    const View *bias; /* [batches, rows], or NULL */
    Result result;
    /* Whether the model holds these values as fp32, or they come from squares or exponentials. */
    bool needs_floats;
    bool explosive; /* the latter */
    /* An earlier step of the same block with the same input, window and extents, or NULL.
     * Nothing has changed that input since, so what the step packed may be used again. */
    Step *same_input;
} Contraction;

/* These set the kernel, fields, scratch, detail and operations of `step`. */
void describe_contraction(Procedure *procedure, Step *step, const Contraction *contraction,
                          WeightStore *store);

/* Row i of the result is row indices[i, 0] of `table`, a matrix that is a compressed node under
 * any views. Without `indices` the result is the whole table. */
void describe_lookup(Step *step, const Node *table, const View *indices, const Result *result,
                     WeightStore *store);

#endif
