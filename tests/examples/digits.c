/* The digits example reads its drawings. */
#include "support/command.h"

static const char *example(const char *name)
{
    return source_path(string_format("examples/digits/%s", name));
}

TEST(the_digits_example_reads_drawn_digits)
{
    MILC_OK("build", example("digits.mlmodelc"), "--lib", "-o", "libdigits.a");
    RUN_OK("cc", "-std=c11", "-Wall", "-Wextra", "-Wconversion", "-Werror", "-I.",
           example("main.c"), "libdigits.a", "-lm", "-lpthread", "-o", "digits");
    CHECK_CONTAINS(RUN_OK("./digits"), "This digit is 3 ");
    CHECK_CONTAINS(RUN_OK("./digits", example("drawings/four.txt")), "This digit is 4 ");
    CHECK_CONTAINS(RUN_OK("./digits", example("drawings/seven.txt")), "This digit is 7 ");
    CHECK_CONTAINS(RUN_OK("./digits", example("drawings/eight.txt")), "This digit is 8 ");

    write_file("small.txt", ".#.\n.#.\n");
    const Outcome refused = RUN("./digits", "small.txt");
    CHECK_INTEGER(refused.status, 1);
    CHECK_CONTAINS(refused.err, "16 lines");
}
