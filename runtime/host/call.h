/* One run of the program: the function that it calls, and the stages that prepare the call and
 * deal with its results. Each stage that can fail reports why, and returns false. */
#ifndef MILRT_HOST_CALL_H
#define MILRT_HOST_CALL_H

#include "array.h"
#include "options.h"

typedef struct {
    const milrt_model *model;
    const milrt_function *function;
    const milrt_options *options;
    milrt_context context;
    milrt_array *arrays; /* one for each of the function's tensors */
    milrt_argument *arguments;
} milrt_call;

/* Fills the inputs, and makes room for the outputs (inputs.c). */
bool milrt_load_inputs(milrt_call *call);

/* Calls the function once (call.c). */
bool milrt_invoke(milrt_call *call);

/* The first array of that meaning among the outputs, or NULL. */
const milrt_array *milrt_find_output(const milrt_call *call, milrt_meaning meaning);

/* The label at a position, or NULL if there is none. */
const char *milrt_label(const milrt_model *model, double position);

/* Labels and boxes, and without an output folder a line for each other output (summary.c). */
void milrt_print_results(const milrt_call *call);

/* These call the function again and again, and print their figures (timing.c). */
bool milrt_profile(milrt_call *call);
bool milrt_bench(milrt_call *call, double load_ms, double first_ms);

#endif
