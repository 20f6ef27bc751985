/* Compiling MIL text and calling the result, for tests.
 *
 *     TestModel *model = test_model_build(mil_main("tensor<fp32, [2]> x",
 *                                                  "tensor<fp32, [2]> y = relu(x = x);", "y"), "");
 *     SET_INPUT(model, "x", -1, 2);
 *     test_model_call(model);
 *     CHECK_OUTPUT(model, "y", 0, 0, 2);
 */
#ifndef MILC_TESTS_MODEL_H
#define MILC_TESTS_MODEL_H

#include "compile.h"
#include "milrt_model.h"
#include "support/command.h"

/* A program of one ios18 function, `main`. */
const char *mil_main(const char *parameters, const char *body, const char *results);

/* Compiles in this process, as "model.mil". NULL options are those of the portable target. */
const Compilation *compile_text(const char *mil, const Options *options);

/* The report of why that fails, or "" if it does not. */
const char *compile_errors(const char *mil, const Options *options);

typedef struct {
    const milrt_model *model;
    const milrt_function *function;
    milrt_argument *arguments; /* one for each of the function's tensors */
    milrt_context context;     /* a test may set `threads` and `isa` */
    Table states;
} TestModel;

/* These run `milc build --shared` with `options`, such as "--unfused", and load the library.
 * The default function is chosen. States are zero, and optional inputs absent until set. */
TestModel *test_model_build(const char *mil, const char *options);
TestModel *test_model_load(const char *path, const char *options);

/* States keep their values from one function to the next. */
void test_model_choose(TestModel *model, const char *function);

/* A flexible input has its usual shape until this gives it another, of the same rank. */
void test_model_reshape(TestModel *model, const char *name, const int32_t *shape);

/* These take all elements of an input or state, and convert them to its type. */
void test_model_set(TestModel *model, const char *name, const float *values);
void test_model_set_integers(TestModel *model, const char *name, const int32_t *values);

/* The arena and the outputs are dirty beforehand, and the bytes around every buffer are checked
 * afterwards. The second fails the test on any status but MILRT_OK. */
milrt_status test_model_try(TestModel *model);
void test_model_call(TestModel *model);

/* Of any tensor, as it is now. The values are converted copies. */
const int32_t *test_model_shape(const TestModel *model, const char *name);
size_t test_model_count(const TestModel *model, const char *name);
const float *test_model_get(const TestModel *model, const char *name);

/* These also check that there is one value for each element. */
void test_model_set_list(TestModel *model, const char *name, const double *values, size_t count);
void check_output(const char *file, int line, const TestModel *model, const char *name,
                  double tolerance, const double *want, size_t count);

#define NUMBER_LIST(...) \
    (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}) / sizeof(double)
#define SET_INPUT(model, name, ...) test_model_set_list(model, name, NUMBER_LIST(__VA_ARGS__))
#define CHECK_OUTPUT(model, name, tolerance, ...) \
    check_output(__FILE__, __LINE__, model, name, tolerance, NUMBER_LIST(__VA_ARGS__))

#endif
