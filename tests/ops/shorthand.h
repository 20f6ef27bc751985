/* MIL text with short types, and lowering it. */
#ifndef MILC_TESTS_OPS_SHORTHAND_H
#define MILC_TESTS_OPS_SHORTHAND_H

#include "ops/lower.h"
#include "support/test.h"

/* A program of the given functions, in which `fp16[2, 3]` stands for `tensor<fp16, [2, 3]>`,
 * and `RANGES(...)` and `SHAPES(...)` for the attribute with those RangeDims or EnumeratedShapes.
 * The functions start on line 1. */
const char *program_from_shorthand(const char *functions);

/* The first function, after each --shape in `shapes`, which end with NULL. */
Graph *lower_shorthand(const char *functions, const char *const *shapes);

/* The report of why that fails. The test fails if it does not. */
const char *refusal_of_shorthand(const char *functions, const char *const *shapes);

/* In the function's body, not counting nested blocks. */
int count_body_nodes(const Graph *graph, NodeKind kind);

#endif
