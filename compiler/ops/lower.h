/* The second stage: checking a function's ops and lowering them to primitives. */
#ifndef MILC_OPS_LOWER_H
#define MILC_OPS_LOWER_H

#include "base/options.h"
#include "graph/graph.h"

/* Fails, listing them all, if the functions use ops that milc lacks. */
void check_ops_supported(const ModelFunction *const *functions, int count);

/* The functions with their inputs narrowed by --shape, and every upper bound finite. */
const ModelFunction *const *bound_inputs(const ModelFunction *const *functions, int count,
                                         const Options *options);

/* Each flexible axis of an input becomes a size variable, which several inputs may share.
 * Enumerated shapes become a requirement. */
Graph *lower_function(const ModelFunction *function, const Options *options);

#endif
