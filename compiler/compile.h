/* The whole pipeline, from a model to the text of its C. */
#ifndef MILC_COMPILE_H
#define MILC_COMPILE_H

#include "steps/step.h"
#include "weights/store.h"

typedef struct {
    const Model *model;
    const Options *options;
    LIST(Procedure *) procedures; /* the chosen functions, in the model's order */
    int default_procedure;
    WeightStore *weights;
    int64_t state_bytes; /* counting once a state that functions share */
} Compilation;

/* Checks, lowers, fuses, lays out and plans. It reads no weights. */
const Compilation *compile_model(const Model *model, const Options *options);

#endif
