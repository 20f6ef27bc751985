/* The picture of the arena, the CI example, and the example in the manual of the C API. */
#include "cli/samples.h"
#include "review/layers.h"

#include <stdlib.h>
#include <string.h>

TEST(the_picture_names_each_buffer_and_keeps_text_as_text)
{
    write_file("<a&b>.mil", layers_mil((Layers){0}));
    const char *svg = MILC_OK("inspect", "<a&b>.mil", "--svg");
    CHECK(string_starts_with(svg, "<svg xmlns=\"http://www.w3.org/2000/svg\""));
    CHECK(string_ends_with(svg, "</svg>\n"));
    CHECK_CONTAINS(svg, ">&#60;a&#38;b&#62;, function main: an arena of ");
    for (int layer = 0; layer < 5; layer++) {
        CHECK_CONTAINS(svg, string_format("<title>layers_%d: ", layer));
        CHECK_CONTAINS(svg, string_format(">layers_%d ", layer));
    }
    CHECK_CONTAINS(MILC_OK("inspect", source_path("tests/review/data/tally.mil"), "--svg"), "mix");
    CHECK_REFUSAL(MILC("inspect", "<a&b>.mil", "--svg", "--json"), 2, "not both");
}

TEST(the_ci_example_checks_the_c_and_the_budget)
{
    const char *script = source_path("examples/ci/model.sh");
    const char *base = source_path("examples/digits/digits.mlmodelc");
    CHECK(setenv("MILC", build_path("milc"), 1) == 0);
    RUN_OK("cp", "-R", base, ".");
    CHECK_REFUSAL(RUN("sh", script, "check"), 1, "out of date");
    RUN_OK("sh", script, "regenerate");
    RUN_OK("sh", script, "check");
    CHECK_CONTAINS(RUN_OK("sh", script, "report", base), "### No changes");
    CHECK_REFUSAL(RUN("env", "MAX_RAM=4K", "sh", script, "check"), 1, "buffer 'conv1'");

    sample_write_lfs_pointer("digits.mlmodelc/weights/weight.bin");
    const Outcome pointer = RUN("sh", script, "check");
    CHECK_INTEGER(pointer.status, 0);
    CHECK_CONTAINS(pointer.err, "were not checked");

    const char *program = "digits.mlmodelc/model.mil";
    write_file(program, text_replaced(read_file(program), "= relu(", "= silu("));
    CHECK_REFUSAL(RUN("sh", script, "check"), 1, "digits.c");
    CHECK_CONTAINS(RUN_OK("sh", script, "report", base), "| `conv1` | `conv, relu giving");
    CHECK_INTEGER(RUN("sh", script, "report", "missing.mlmodelc").status, 1);
}

TEST(the_example_of_the_c_api_prints_what_the_manual_says)
{
    const char *manual = read_file(source_path("runtime/API.md"));
    const char *start = strstr(manual, "```c\n") + strlen("```c\n");
    write_file_bytes("main.c", start, (size_t)(strstr(start, "```") - start));
    MILC_OK("build", source_path("tests/review/data/tally.mil"), "--lib");
    RUN_OK("cc", "-std=c11", "-Wall", "-Wextra", "-Wconversion", "-Werror", "main.c", "libtally.a",
           "-lm", "-lpthread", "-o", "example");
    CHECK_STRING(RUN_OK("./example"), "2 rows, first score 3.5, first total 11\n");
    CHECK_CONTAINS(manual, "`2 rows, first score 3.5, first total 11`");
}
