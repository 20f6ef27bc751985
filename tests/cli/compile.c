/* milc compile: the files that it writes, leaves alone and compares. */
#include "cli/samples.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

static const char embedded_files[] = "scale.c scale.h scale.weight scale.weights scale_weights.c";

static void make_old(const char *path)
{
    CHECK(utime(path, &(struct utimbuf){1000, 1000}) == 0);
}

static bool is_old(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_mtime == 1000;
}

TEST(each_weights_mode_leaves_only_its_own_files)
{
    sample_write("scale.mlmodelc", 2);
    CHECK_STRING(MILC_OK("compile", "scale.mlmodelc/", "-o", "a/b"), "");
    CHECK_STRING(sample_listing("a/b"), embedded_files);
    const char *source = read_file("a/b/scale.c");
    const char *header = read_file("a/b/scale.h");
    const char *modes[][2] = {
        {"array", "scale.c scale.h scale_weights.c"},
        {"file", "scale.c scale.h scale.weights"},
        {"none", "scale.c scale.h scale.weights"},
        {"random", embedded_files},
    };
    for (int i = 0; i < COUNT_OF(modes); i++) {
        MILC_OK("compile", "scale.mlmodelc", "-o", "a/b", "--weights", modes[i][0]);
        CHECK_STRING(sample_listing("a/b"), modes[i][1]);
        CHECK_STRING(read_file("a/b/scale.c"), source);
        CHECK_STRING(read_file("a/b/scale.h"), header);
    }
    write_file("a/b/scale_weights.c", "/* The user's own. */\n");
    MILC_OK("compile", "scale.mlmodelc", "-o", "a/b", "--weights=file");
    CHECK_STRING(read_file("a/b/scale_weights.c"), "/* The user's own. */\n");
}

TEST(new_weights_rewrite_only_the_weights)
{
    sample_write("scale.mlmodelc", 2);
    MILC_OK("compile", "scale.mlmodelc");
    const char *files[] = {"scale.c", "scale.h", "scale.weights", "scale_weights.c"};
    for (int i = 0; i < COUNT_OF(files); i++) {
        make_old(files[i]);
    }
    MILC_OK("compile", "scale.mlmodelc");
    CHECK(is_old("scale.weights") && is_old("scale_weights.c"));
    sample_write("scale.mlmodelc", 3);
    MILC_OK("compile", "scale.mlmodelc");
    CHECK(is_old("scale.c") && is_old("scale.h"));
    CHECK(!is_old("scale.weights") && !is_old("scale_weights.c"));
}

TEST(a_failure_leaves_the_folder_as_it_was)
{
    sample_write("scale.mlmodelc", 2);
    MILC_OK("compile", "scale.mlmodelc", "-o", "out", "--unfused", "--weights", "array");
    const char *header = read_file("out/scale.h");
    CHECK_REFUSAL(RUN("sh", "-c", "ulimit -f 1; exec \"$0\" compile scale.mlmodelc -o out",
                      build_path("milc")),
                  1, "cannot write 'out/scale");
    CHECK(truncate("scale.mlmodelc/weights/weight.bin", 200) == 0);
    CHECK_REFUSAL(MILC("compile", "scale.mlmodelc", "-o", "out"), 1, "truncated");
    CHECK_STRING(sample_listing("out"), "scale.c scale.h scale_weights.c");
    CHECK_STRING(read_file("out/scale.h"), header);

    CHECK_REFUSAL(MILC("compile", "scale.mlmodelc", "-o", "new/deep"), 1, "truncated");
    CHECK(!path_exists("new"));
    CHECK_REFUSAL(MILC("compile", "scale.mlmodelc", "-o", "out/scale.c"), 1, "Not a directory");
    write_file("blocked/scale.h/file", "");
    CHECK_REFUSAL(MILC("compile", "scale.mlmodelc", "-o", "blocked"), 1, "it is a folder");
    CHECK_STRING(sample_listing("blocked"), "scale.h");
}

TEST(the_next_run_clears_away_what_a_killed_one_left)
{
    sample_write("scale.mlmodelc", 2);
    write_file("out/.scale.milc/milc-abcdef/scale.weights", "half");
    write_file("out/.scale.milc-lock", "");
    MILC_OK("compile", "scale.mlmodelc", "-o", "out");
    CHECK_STRING(sample_listing("out"), embedded_files);
}

TEST(runs_at_once_leave_the_files_of_one_of_them)
{
    sample_write("a.mlmodelc", 2);
    sample_write("b.mlmodelc", 3);
    const Outcome outcome =
        RUN("sh", "-c",
            "for m in a b a b a b; do \"$0\" compile $m.mlmodelc --name scale -o out & done; wait",
            build_path("milc"));
    CHECK_STRING(outcome.err, "");
    CHECK_STRING(sample_listing("out"), embedded_files);
    const Outcome a = MILC("compile", "a.mlmodelc", "--name", "scale", "-o", "out", "--check");
    const Outcome b = MILC("compile", "b.mlmodelc", "--name", "scale", "-o", "out", "--check");
    CHECK_INTEGER(a.status + b.status, 1);
}

static Outcome check_out(void)
{
    return MILC("compile", "scale.mlmodelc", "-o", "out", "--check");
}

TEST(check_says_what_differs_and_writes_nothing)
{
    sample_write("scale.mlmodelc", 2);
    CHECK_REFUSAL(check_out(), 1, "out/scale.c is missing");
    CHECK(!path_exists("out"));
    MILC_OK("compile", "scale.mlmodelc", "-o", "elsewhere");
    RUN_OK("mv", "elsewhere", "out");
    CHECK_REFUSAL(check_out(), 0, "");

    const char *source = read_file("out/scale.c");
    write_file("out/scale.c", RUN_OK("awk", "{ printf \"%s\\r\\n\", $0 }", "out/scale.c"));
    CHECK_REFUSAL(check_out(), 0, "");
    write_file("out/scale.c", RUN_OK("sed", "2s/.*/edited/", "out/scale.c"));
    CHECK_REFUSAL(check_out(), 1, "out/scale.c differs from line 2\nmilc: note:   - edited\n");
    write_file("out/scale.c", string_format("%smore\n", source));
    CHECK_REFUSAL(check_out(), 1, "- more");
    write_file("out/scale.c", source);

    CHECK_REFUSAL(MILC("compile", "scale.mlmodelc", "-o", "out", "--check", "--weights", "file"), 1,
                  "out/scale_weights.c is left over");
    sample_write("scale.mlmodelc", 3);
    CHECK_REFUSAL(check_out(), 1, "out/scale.weights has other contents");
    CHECK(!strstr(check_out().err, "scale.c"));
    CHECK_STRING(sample_listing("out"), embedded_files);
}

TEST(check_works_with_only_a_pointer_to_the_weights)
{
    sample_write("scale.mlmodelc", 2);
    MILC_OK("compile", "scale.mlmodelc", "-o", "out");
    sample_write_lfs_pointer("scale.mlmodelc/weights/weight.bin");
    CHECK_REFUSAL(check_out(), 0, "were not checked");
    CHECK_CONTAINS(check_out().err, "Git LFS pointer");
    CHECK_CONTAINS(MILC_OK("inspect", "scale.mlmodelc"), "Git LFS pointer");
    CHECK_REFUSAL(MILC("compile", "scale.mlmodelc", "-o", "out"), 1, "Git LFS pointer");

    sample_write("scale.mlmodelc", 2);
    sample_write_lfs_pointer("out/scale.weights");
    CHECK_REFUSAL(check_out(), 0, "'out/scale.weights' is a Git LFS pointer");
    write_file("out/scale.h", "");
    CHECK_REFUSAL(check_out(), 1, "out/scale.h differs from line 1");
}

TEST(default_names_are_safe_identifiers)
{
    const char *cases[][2] = {{"my café-2.mlmodelc", "my_caf_2"},
                              {"3d.mlmodelc", "model_3d"},
                              {"math.mlmodelc", "model_math"},
                              {"milrt.mlmodelc", "model_milrt"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        sample_write(cases[i][0], 2);
        MILC_OK("compile", cases[i][0], "--weights", "none");
        CHECK(path_exists(string_format("%s.c", cases[i][1])));
    }
}

TEST(options_go_to_the_models_that_they_concern)
{
    sample_write("scale.mlmodelc", 2);
    sample_write_stateful("sum.mil");
    MILC_OK("compile", "scale.mlmodelc", "sum.mil", "-o", "out", "--function", "add", "--rename",
            "var_7=running_total", "--weights", "none");
    CHECK_STRING(sample_listing("out"), "scale.c scale.h sum.c sum.h");
    CHECK_CONTAINS(read_file("out/sum.h"), "running_total");
    CHECK(!strstr(read_file("out/sum.h"), "sum_peek"));
    CHECK_CONTAINS(read_file("out/scale.h"), "scale_main");
    CHECK_REFUSAL(MILC("compile", "scale.mlmodelc", "sum.mil", "--shape", "z=1"), 1, "'z'");
    CHECK_REFUSAL(MILC("compile", "sum.mil", "--function", "subtract"), 1, "subtract");
    CHECK_REFUSAL(MILC("compile", "sum.mil", "./sum.mil"), 2, "would both write sum.c");
}

TEST(limits_name_the_largest_contributors)
{
    sample_write("scale.mlmodelc", 2);
    sample_write_stateful("sum.mil");
    const Outcome ram = MILC("compile", "sum.mil", "-o", "out", "--max-ram", "0.5KiB");
    CHECK_REFUSAL(ram, 1, "512 B of state), but --max-ram allows 512");
    CHECK_CONTAINS(ram.err, "512 B for state 'total'");
    CHECK_CONTAINS(ram.err, "at the fullest step of 'add'");
    CHECK_REFUSAL(MILC("compile", "scale.mlmodelc", "-o", "out", "--max-flash", "319"), 1,
                  "256 B for weight 'factor', fp32");
    CHECK(!path_exists("out"));
    MILC_OK("compile", "scale.mlmodelc", "-o", "out", "--max-flash", "320", "--max-ram", "1m");
}

TEST(make_reads_the_depfile)
{
    need_program("make");
    sample_write("a #$:b/scale.mlmodelc", 2);
    MILC_OK("compile", "a #$:b/scale.mlmodelc", "-o", "out", "--depfile", "deps/scale.d");
    write_file("Makefile", "out/scale.c:\n\t@echo remade\ninclude deps/scale.d\n");
    make_old("a #$:b/scale.mlmodelc/model.mil");
    make_old("a #$:b/scale.mlmodelc/weights/weight.bin");
    make_old("out/scale.c");
    CHECK(!strstr(RUN_OK("env", "MAKEFLAGS=", "make"), "remade"));
    CHECK(utime("a #$:b/scale.mlmodelc/weights/weight.bin", NULL) == 0);
    CHECK_CONTAINS(RUN_OK("env", "MAKEFLAGS=", "make"), "remade");
    CHECK_REFUSAL(MILC("compile", "a #$:b/scale.mlmodelc", "-o", "a;b", "--depfile", "d"), 1,
                  "no way to spell");
}

TEST(the_folder_with_the_runtime_is_a_whole_build)
{
    sample_write("scale.mlmodelc", 2.5F);
    MILC_OK("compile", "scale.mlmodelc", "-o", "out", "--with-runtime", "--target", "cortex-m55");
    CHECK(path_exists("out/milrt_isa_helium.c") && !path_exists("out/milrt_pool.h"));
    MILC_OK("compile", "scale.mlmodelc", "-o", "out", "--with-runtime", "--target", "x86-64-v1");
    CHECK(!path_exists("out/milrt_isa_helium.c") && path_exists("out/milrt_host_pool.c"));
    MILC_OK("compile", "scale.mlmodelc", "-o", "out", "--with-runtime", "--target", "x86-64-v1",
            "--check");
    RUN_OK("sh", "-c",
           "cc -std=c11 -Wall -Wextra -Wpedantic -Wconversion -Werror -Iout out/*.c \"$0\" -lm",
           source_path("tests/cli/data/scale.c"));
    CHECK_STRING(RUN_OK("./a.out"), "2.5\n");
}

TEST(a_bound_that_milc_chose_is_stated)
{
    sample_write_stateful("bounded.mil");
    write_file("sum.mil", RUN_OK("sed", "s/\\[1, 8]/[1, -1]/", "bounded.mil"));
    CHECK_REFUSAL(MILC("compile", "sum.mil", "--rename", "x=rows"), 0,
                  "input 'x' has no upper bound, so it is limited to [1..1024, 256]");
    CHECK_STRING(MILC("compile", "sum.mil", "--shape", "x=1..9x256").err, "");
    CHECK_STRING(MILC("compile", "sum.mil", "--default-bound", "9").err, "");
    CHECK_STRING(MILC("compile", "bounded.mil").err, "");
}
