/* A model of named layers between numbered temporaries, as converters write it. */
#ifndef MILC_TESTS_REVIEW_LAYERS_H
#define MILC_TESTS_REVIEW_LAYERS_H

#include "support/model.h"

/* Zeroed, it is the usual model: y = six layers of relu(linear(x)), over fp32[1, 4]. */
typedef struct {
    int first_number;       /* of the temporaries */
    double third_weight;    /* added to a weight of layers_2 */
    const char *third_tail; /* an op after the relu of layers_2 */
    bool lacks_third_relu;
} Layers;

const char *layers_mil(Layers layers);

/* `text` with every `old_part` replaced. It fails the test if there is none. */
const char *text_replaced(const char *text, const char *old_part, const char *new_part);

#endif
