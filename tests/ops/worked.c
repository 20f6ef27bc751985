#include "worked.h"

#include <stdlib.h>

#define TOLERANCE 1e-4

typedef LIST(double) Numbers;

static Numbers read_numbers(const char *text)
{
    Numbers numbers = {0};
    while (*text != '\0') {
        char *end = NULL;
        const double number = strtod(text, &end);
        CHECK(end != text);
        LIST_PUSH(numbers, number);
        text = end;
    }
    return numbers;
}

TestModel *build_function(const char *signature, const char *body, const char *results)
{
    const char *function =
        string_format("func main<ios18>%s {\n%s} -> (%s);", signature, body, results);
    return test_model_build(program_from_shorthand(function), "");
}

void check_worked_ops(const WorkedInput *inputs, const WorkedOp *ops)
{
    StringList parameters = {0};
    for (const WorkedInput *input = inputs; input->name != NULL; input++) {
        LIST_PUSH(parameters, string_format("%s %s", input->type, input->name));
    }
    StringList results = {0};
    Text body = {0};
    for (int i = 0; ops[i].op != NULL; i++) {
        LIST_PUSH(results, string_format("case_%d", i));
        text_format(&body, "%s %s = %s;\n", ops[i].type, results.items[i], ops[i].op);
    }
    TestModel *model = build_function(string_format("(%s)", string_join(&parameters, ", ")),
                                      text_string(&body), string_join(&results, ", "));
    for (const WorkedInput *input = inputs; input->name != NULL; input++) {
        const Numbers values = read_numbers(input->values);
        test_model_set_list(model, input->name, values.items, (size_t)values.count);
    }
    test_model_call(model);
    for (int i = 0; i < results.count; i++) {
        const Numbers want = read_numbers(ops[i].values);
        check_all_near(model, results.items[i], want.items, (size_t)want.count);
    }
}

const float *set_random_input(TestModel *model, const char *name)
{
    const size_t count = test_model_count(model, name);
    float *values = NEW_ARRAY(float, count);
    for (size_t i = 0; i < count; i++) {
        values[i] = random_normal();
    }
    test_model_set(model, name, values);
    return values;
}

static void add_random_elements(Text *text, int rank, const int *dims, float **next)
{
    if (rank == 0) {
        **next = random_normal() / 2;
        text_format(text, "%a", (double)*(*next)++);
        return;
    }
    for (int i = 0; i < dims[0]; i++) {
        text_add(text, i == 0 ? "[" : ", ");
        add_random_elements(text, rank - 1, dims + 1, next);
    }
    text_add(text, "]");
}

const char *random_literal(int rank, const int *dims, const float **values)
{
    int count = 1;
    for (int i = 0; i < rank; i++) {
        count *= dims[i];
    }
    float *next = NEW_ARRAY(float, count);
    *values = next;
    Text elements = {0};
    add_random_elements(&elements, rank, dims, &next);
    return string_format("fp32%s(%s)", integer_list(rank, dims), text_string(&elements));
}

const char *integer_list(int count, const int *values)
{
    StringList items = {0};
    for (int i = 0; i < count; i++) {
        LIST_PUSH(items, string_format("%d", values[i]));
    }
    return string_format("[%s]", string_join(&items, ", "));
}

void check_all_near(const TestModel *model, const char *name, const double *want, size_t count)
{
    check_output(__FILE__, __LINE__, model, name, TOLERANCE, want, count);
}
