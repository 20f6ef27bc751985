/* Images for a Cortex-M4 under QEMU, and what a model takes of its memory. */
#include "support/model.h"

#include <stdlib.h>
#include <string.h>

#define ON_BOARD(...) RUN(source_path("runtime/board/qemu.sh"), "cortex-m4", __VA_ARGS__)

static void need_board(void)
{
    need_program("arm-none-eabi-gcc");
    need_program("qemu-system-arm");
}

/* y = total += x, which is exact on every CPU. */
static void write_counter(void)
{
    write_file("counter.mil", mil_main("tensor<fp16, [3]> x, state<tensor<fp16, [3]>> total",
                                       "tensor<fp16, [3]> old = read_state(input = total);\n"
                                       "tensor<fp16, [3]> y = add(x = old, y = x);\n"
                                       "write_state(input = total, data = y);",
                                       "y"));
}

TEST(an_image_reads_and_writes_the_files_of_its_host)
{
    need_board();
    write_counter();
    MILC_OK("build", "counter.mil", "-o", "program");
    MILC_OK("build", "counter.mil", "--target", "cortex-m4", "-o", "image");
    RUN_OK("./program", "--output", "first");
    const char *odd = "a b,c%20/d";
    for (int call = 0; call < 2; call++) {
        RUN_OK("./program", "--input", "x=first/y.npy", "--state", "want", "--output", "want");
        const Outcome outcome =
            ON_BOARD("image", "--input", "x=first/y.npy", "--state", odd, "--output", odd);
        CHECK_STRING(outcome.err, "");
        CHECK_INTEGER(outcome.status, 0);
    }
    RUN_OK("cmp", "want/y.npy", string_format("%s/y.npy", odd));
    RUN_OK("cmp", "want/total.npy", string_format("%s/total.npy", odd));

    const Outcome missing = ON_BOARD("image", "--input", "x=absent.npy");
    CHECK_INTEGER(missing.status, 1);
    CHECK_CONTAINS(missing.err, "absent.npy");
    CHECK_INTEGER(ON_BOARD("image", "--nonsense").status, 2);
    CHECK_INTEGER(RUN(source_path("runtime/board/qemu.sh"), "cortex-m9", "image").status, 2);
}

static double number_after(const char *text, const char *label)
{
    CHECK_CONTAINS(text, label);
    return strtod(strstr(text, label) + strlen(label), NULL);
}

TEST(run_starts_the_board_whose_clock_counts_instructions)
{
    need_board();
    const char *model = source_path("examples/digits/digits.mlmodelc");
    const char *board = MILC_OK("run", model, "--target", "cortex-m4", "--bench", "1");
    CHECK_NEAR(number_after(board, "max "), number_after(MILC_OK("run", model), "max "), 2e-3);

    const double millions_of_products = 0.365;
    const double millions_of_instructions = number_after(board, "\"median_ms\": ");
    CHECK(millions_of_instructions > millions_of_products);
    CHECK(millions_of_instructions < 12 * millions_of_products);
}

/* The digits model has the steps of a network for MNIST, and also palettes and a softmax. */
TEST(a_small_model_links_only_what_it_uses)
{
    need_program("arm-none-eabi-gcc");
    need_program("python3");
    const char *report = RUN_OK("python3", source_path("tests/targets/footprint.py"),
                                source_path("examples/digits/digits.mlmodelc"), "cortex-m4",
                                "--milc", build_path("milc"), "--symbols");
    CHECK(number_after(report, "code ") <= 12 * 1024);
    CHECK(number_after(report, "stack ") <= 1024);
    CHECK_INTEGER(number_after(report, "variables "), 0);
    CHECK_CONTAINS(report, " milrt_packed\n");
    const char *const unused[] = {" milrt_masked\n", " milrt_contract\n",
                                  " milrt_attend\n", " milrt_tanh\n",
                                  "malloc",          "printf"};
    for (int i = 0; i < COUNT_OF(unused); i++) {
        CHECK(!strstr(report, unused[i]));
    }
}
