/* Many small cases in one model, so that one build serves them all. */
#ifndef MILC_TESTS_OPS_CORE_CASES_H
#define MILC_TESTS_OPS_CORE_CASES_H

#include "shorthand.h"
#include "support/model.h"

typedef struct {
    const char *ops;  /* in shorthand; `$` names the result, and starts the names of temporaries */
    const char *want; /* its elements, with spaces between */
} OpCase;

/* `head` is all of the function that comes before its body. */
TestModel *build_op_cases(const char *head, const OpCase *cases, int count);

/* Calls the model, and checks each result to within `tolerance`. */
void check_op_cases(TestModel *model, const OpCase *cases, int count, double tolerance);

#endif
