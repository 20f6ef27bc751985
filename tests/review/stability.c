/* What may and may not change the generated C. */
#include "review/layers.h"

#include <string.h>

static const char *generated(const char *mil, const char *folder, const char *weights)
{
    write_file("model.mil", mil);
    MILC_OK("compile", "model.mil", "--name", "m", "--weights", weights, "-o", folder);
    const char *header = read_file(string_format("%s/m.h", folder));
    return string_format("%s%s", header, read_file(string_format("%s/m.c", folder)));
}

static const char *usual(void)
{
    return generated(layers_mil((Layers){0}), "usual", "file");
}

/* Lines taken out plus lines put in, apart from arena offsets. */
static int changed_lines(Layers layers)
{
    (void)usual();
    (void)generated(layers_mil(layers), "edited", "none");
    const char *report = RUN("diff", "usual/m.c", "edited/m.c").out;
    int count = 0;
    for (const char *line = report; *line; line = strchr(line, '\n') + 1) {
        const char *words = line + strspn(line, "<> \t");
        count += (*line == '<' || *line == '>') && !string_starts_with(words, "at_") &&
                 !string_starts_with(words, "scratch_");
    }
    return count;
}

TEST(generated_c_ignores_line_ends_folders_locale_and_the_weights_mode)
{
    const char *expected = usual();
    write_file("é é/other.mil", text_replaced(layers_mil((Layers){0}), "\n", "\r\n"));
    RUN_OK("env", "LC_ALL=de_DE.UTF-8", "TZ=Asia/Tokyo", build_path("milc"), "compile",
           "é é/other.mil", "--name", "m", "--weights", "file", "-o", "elsewhere");
    RUN_OK("diff", "-r", "usual", "elsewhere");
    CHECK_STRING(generated(layers_mil((Layers){0}), "none", "none"), expected);
    CHECK_STRING(generated(layers_mil((Layers){0}), "embed", "embed"), expected);
}

TEST(new_weight_values_change_only_the_weights)
{
    const char *expected = usual();
    CHECK_STRING(generated(layers_mil((Layers){.third_weight = -1}), "new", "file"), expected);
    CHECK_INTEGER(RUN("cmp", "usual/m.weights", "new/m.weights").status, 1);
}

TEST(renumbering_temporaries_changes_nothing)
{
    const char *expected = usual();
    const char *renumbered = layers_mil((Layers){.first_number = 97});
    CHECK_STRING(generated(renumbered, "new", "file"), expected);
    CHECK_STRING(generated(text_replaced(renumbered, "const_97", "input_5_value"), "new", "file"),
                 expected);
    RUN_OK("cmp", "usual/m.weights", "new/m.weights");
}

TEST(one_op_more_or_fewer_is_a_small_diff)
{
    const int added = changed_lines((Layers){.third_tail = "tanh"});
    const int removed = changed_lines((Layers){.lacks_third_relu = true});
    const int changed = changed_lines((Layers){.lacks_third_relu = true, .third_tail = "tanh"});
    CHECK(added > 0 && added <= 12);
    CHECK(removed > 0 && removed <= 4);
    CHECK(changed > 0 && changed <= 12);
}

TEST(steps_that_finish_outputs_are_named_after_them)
{
    const char *mil = mil_main("tensor<fp32, [4]> x",
                               "tensor<fp32, [4]> high = relu(x = x);\n"
                               "tensor<fp32, [4]> var_9 = tanh(x = x);\n",
                               "high, var_9");
    const char *text = generated(mil, "out", "none");
    CHECK_CONTAINS(text, "(map, high_relu,");
    CHECK_CONTAINS(text, "(map, x_tanh,");
}

TEST(generated_c_equals_the_golden_files)
{
    const Outcome check = MILC("compile", source_path("tests/review/data/tally.mil"), "--weights",
                               "none", "-o", source_path("tests/review/golden"), "--check");
    if (check.status != 0) {
        FAIL("%sIf that is intended, run: build/milc compile tests/review/data/tally.mil "
             "--weights none -o tests/review/golden",
             check.err);
    }
}
