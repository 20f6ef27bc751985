#include "core_cases.h"

#include <stdlib.h>

static const char *result_name(int index)
{
    return string_format("case%d_", index);
}

TestModel *build_op_cases(const char *head, const OpCase *cases, int count)
{
    Text text = {0};
    StringList results = {0};
    text_format(&text, "%s {\n", head);
    for (int i = 0; i < count; i++) {
        LIST_PUSH(results, result_name(i));
        for (const char *at = cases[i].ops; *at; at++) {
            text_add(&text, *at == '$' ? results.items[i] : string_copy(at, 1));
        }
        text_add(&text, "\n");
    }
    text_format(&text, "} -> (%s);", string_join(&results, ", "));
    return test_model_build(program_from_shorthand(text_string(&text)), "");
}

void check_op_cases(TestModel *model, const OpCase *cases, int count, double tolerance)
{
    test_model_call(model);
    for (int i = 0; i < count; i++) {
        LIST(double) want = {0};
        char *end = NULL;
        for (const char *at = cases[i].want; *at; at = end) {
            LIST_PUSH(want, strtod(at, &end));
            CHECK(end != at);
        }
        check_output(cases[i].ops, i, model, result_name(i), tolerance, want.items,
                     (size_t)want.count);
    }
}
