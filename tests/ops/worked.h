/* Ops checked against worked values or plain loops, many to one model. Text is in shorthand. */
#ifndef MILC_TESTS_OPS_WORKED_H
#define MILC_TESTS_OPS_WORKED_H

#include "shorthand.h"
#include "support/model.h"

/* `values` are the elements, separated by spaces. */
typedef struct {
    const char *type;
    const char *name;
    const char *values;
} WorkedInput;

/* An op of one result. */
typedef struct {
    const char *type;
    const char *op;
    const char *values;
} WorkedOp;

/* `signature` is what stands between the name of an ios18 function and its body. */
TestModel *build_function(const char *signature, const char *body, const char *results);

/* Both lists end with a zeroed entry. */
void check_worked_ops(const WorkedInput *inputs, const WorkedOp *ops);

/* Gives an input normally distributed values, and returns them. */
const float *set_random_input(TestModel *model, const char *name);

/* An fp32 literal of that shape, whose random elements are left in `values`. */
const char *random_literal(int rank, const int *dims, const float **values);

/* "[1, 2, 3]". */
const char *integer_list(int count, const int *values);

void check_all_near(const TestModel *model, const char *name, const double *want, size_t count);

#endif
