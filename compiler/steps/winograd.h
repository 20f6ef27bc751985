/* Choosing Winograd's algorithm for a convolution, and describing it to the runtime. */
#ifndef MILC_STEPS_WINOGRAD_H
#define MILC_STEPS_WINOGRAD_H

#include "steps/contraction.h"
#include "weights/pack.h"

/* Whether it applies and is faster. `weights` is NULL if they are computed. */
bool winograd_wins(const Contraction *contraction, const PackedMatrix *weights);

/* Completes a step that has the fields common to all contractions. */
void describe_winograd(Procedure *procedure, Step *step, const Contraction *contraction);

#endif
