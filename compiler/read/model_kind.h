/* The kinds of Core ML model, by their field numbers in the Model message. */
#ifndef MILC_READ_MODEL_KIND_H
#define MILC_READ_MODEL_KIND_H

#include "base/diagnostic.h"

#include <stdint.h>

enum {
    KIND_PIPELINE_CLASSIFIER = 200,
    KIND_PIPELINE_REGRESSOR = 201,
    KIND_PIPELINE = 202,
    KIND_NEURAL_REGRESSOR = 303,
    KIND_NEURAL_CLASSIFIER = 403,
    KIND_NEURAL_NETWORK = 500,
    KIND_PROGRAM = 502,
    KIND_SUPPRESSION = 610,
};

bool kind_is_pipeline(int64_t kind);

/* Says what a model of a kind that milc does not compile is, and what to do. */
_Noreturn void fail_model_kind(Place place, int64_t kind);

#endif
