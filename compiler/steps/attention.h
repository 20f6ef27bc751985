/* Describing attention to the runtime. */
#ifndef MILC_STEPS_ATTENTION_H
#define MILC_STEPS_ATTENTION_H

#include "steps/step.h"

/* Views are matrices, as in runtime/steps/attention.h. */
typedef struct {
    Size heads;
    Size queries;
    Size keys;
    double scale;
    View query;
    View key;
    View value;
    const View *mask; /* or NULL */
    Result result;
} Attention;

/* Sets the kernel, fields, scratch, detail and operations of `step`. */
void describe_attention(Procedure *procedure, Step *step, const Attention *attention,
                        const Options *options);

#endif
