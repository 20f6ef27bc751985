/* What the values of one item are read through: the model's blobs or stand-ins for them, and
 * memory that is returned as soon as the item is written. */
#ifndef MILC_WEIGHTS_EVALUATOR_H
#define MILC_WEIGHTS_EVALUATOR_H

#include "weights/stand_in.h"

typedef struct Evaluator Evaluator;

/* With `random`, blobs are replaced by stand-ins. */
Evaluator *evaluator_new(bool random);

/* The packed elements of `literal`, which last until the evaluator is cleared. */
const void *evaluator_literal(Evaluator *evaluator, const MilValue *literal, StandIn stand_in);

/* Zeroed memory, aligned to 64 bytes, that lasts until the packer returns. */
void *evaluator_scratch(Evaluator *evaluator, int64_t count, size_t size);

/* Return one piece of scratch early, or all of them. */
void evaluator_release(void *scratch);
void evaluator_clear(Evaluator *evaluator);

#endif
