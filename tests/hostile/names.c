/* Whatever a model calls its parts, the C compiles. */
#include "support/model.h"

/* Names that are taken in C, C++, the standard headers or generated code, or alike in some way. */
static const char *const NAMES[] = {
    "int",    "class",    "errno", "isnan",  "NULL",    "INFINITY",  "size_t", "linux",
    "VIEW",   "NESTED",   "AT",    "ARENA",  "WEIGHTS", "OPERAND",   "layout", "functions",
    "labels", "run",      "plan",  "memory", "step",    "status",    "header", "context",
    "main",   "run_main", "x",     "X",      "x_",      "_x",        "x_2",    "x_shape",
    "_",      "__",       "_1",    "b_c",    "c",       "milrt_run", "expf",   "arguments",
    "_Bool",  "__FILE__", "and",   "model",  "weights", "in_x",      "n_x",    "unnamed",
};

static const char *const FUNCTIONS[] = {"main", "Main", "model",   "weights", "t",
                                        "a",    "a_b",  "of_main", "assert",  "0_of_main"};

static const char *function_with_inputs(const char *function)
{
    StringList inputs = {0};
    Text body = {0};
    for (int i = 0; i < COUNT_OF(NAMES); i++) {
        LIST_PUSH(inputs, string_format("tensor<fp32, [%s]> %s", i % 2 ? "2" : "?", NAMES[i]));
    }
    text_add(&body, "tensor<fp32, [?]> y = relu(x = x);\n");
    return string_format("func %s<ios18>(%s) {\n%s} -> (y);\n", function,
                         string_join(&inputs, ", "), text_string(&body));
}

static const char *function_with_weights(void)
{
    Text body = {0};
    const char *last = "first";
    for (int i = 0; i < COUNT_OF(NAMES); i++) {
        text_format(
            &body,
            "tensor<fp32, [2, 2]> %s = const()[val = tensor<fp32, [2, 2]>([[%d, 2], [3, 4]])];\n"
            "tensor<fp32, [1, 2]> r%d = linear(x = %s, weight = %s);\n",
            NAMES[i], i, i, last, NAMES[i]);
        last = string_format("r%d", i);
    }
    return string_format("func layers<ios18>(tensor<fp32, [1, 2]> first) {\n%s} -> (%s);\n",
                         text_string(&body), last);
}

static void check_compiles(const char *compiler, const char *language, const char *standard,
                           const char *file)
{
    need_program(compiler);
    RUN_OK(compiler, "-x", language, standard, "-Wall", "-Wextra", "-Wpedantic", "-Werror",
           "-fsyntax-only", "-I", source_path("runtime"), file);
}

static void check_all_compilers(const char *name)
{
    const char *source = string_format("out/%s.c", name);
    check_compiles("gcc", "c", "-std=c11", source);
    check_compiles("clang", "c", "-std=gnu11", source);
    check_compiles("clang", "c++", "-std=c++20", string_format("out/%s.h", name));
}

TEST(awkward_names_of_tensors_and_weights_compile)
{
    const char *first = function_with_inputs("a");
    const char *second = function_with_inputs("a_b");
    write_file("m/model.mil",
               string_format("program(1.3) {\n%s%s%s}\n", first, second, function_with_weights()));
    MILC_OK("compile", "m", "-o", "out");
    check_all_compilers("m");
}

TEST(names_of_a_model_and_its_functions_do_not_join_into_taken_ones)
{
    static const char *const MODELS[] = {"run", "tensors", "tensors_of", "size", "static", "do"};
    Text functions = {0};
    for (int i = 0; i < COUNT_OF(FUNCTIONS); i++) {
        text_format(&functions,
                    "func %s%s<ios18>(tensor<fp32, [2]> x) {\n"
                    "tensor<fp32, [2]> y = relu(x = x); } -> (y);\n",
                    FUNCTIONS[i][0] == '0' ? "_" : "", FUNCTIONS[i]);
    }
    write_file("m/model.mil", string_format("program(1.3) {\n%s}\n", text_string(&functions)));
    for (int i = 0; i < COUNT_OF(MODELS); i++) {
        MILC_OK("compile", "m", "-o", "out", "--name", MODELS[i]);
        check_all_compilers(MODELS[i]);
    }
}

TEST(names_that_are_not_identifiers_stay_text)
{
    const char *const names[] = {"*/ #error /*",
                                 "?\?/",
                                 "\"\\",
                                 "a\nb\r",
                                 "\xc3\xa9\xe2\x80\xa8",
                                 "%s%n",
                                 "9",
                                 " ",
                                 string_format("%05000d", 1)};
    write_file("*?\?\" \xc3\xa9/model.mil",
               mil_main("tensor<fp32, [?]> x", "tensor<fp32, [?]> y = relu(x = x);", "y"));
    for (int i = 0; i < COUNT_OF(names); i++) {
        MILC_OK("compile", "*?\?\" \xc3\xa9", "-o", "out", "--rename",
                string_format("x=%s", names[i]), "--rename", string_format("y=%s/", names[i]));
        check_compiles("gcc", "c", "-std=c11", "out/unnamed.c");
    }
    check_all_compilers("unnamed");
}
