/* The per-model program's options, state and reports. */
#include "host/toy.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

static int count_files(const char *path)
{
    DIR *folder = opendir(path);
    CHECK(folder);
    int count = -2;
    while (readdir(folder)) {
        count++;
    }
    CHECK(closedir(folder) == 0);
    return count;
}

static int32_t state_value(const char *name)
{
    return *(const int32_t *)toy_load_npy(string_format("a/state/%s.npy", name), "<i4", "(1,)", 4);
}

static void save_number(const char *path, int32_t number)
{
    toy_save_npy(path, "{'descr': '<i4', 'fortran_order': False, 'shape': (1,)}", &number, 4);
}

static ToyRun count_by(int32_t step, const char *more)
{
    save_number("step.npy", step);
    return toy_run(
        string_format("--function=count --input step=step.npy --state a/state/ %s", more));
}

TEST(program_tells_wrong_usage_from_failure)
{
    CHECK_TOY_FAILS("--fast", 2, "unknown option '--fast'");
    CHECK_TOY_FAILS("--output", 2, "--output needs a value");
    CHECK_TOY_FAILS("--fit=yes", 2, "--fit takes no value");
    CHECK_TOY_FAILS("--threads 0", 2, "--threads takes a whole number from 1 to 1024");
    CHECK_TOY_FAILS("--bench 3x", 2, "not '3x'");
    CHECK_TOY_FAILS("--isa sse", 2, "scalar, avx2 or avx512");
    CHECK_TOY_FAILS("--input x.npy", 2, "--input takes NAME=FILE");
    CHECK_TOY_FAILS("--input x=a --input x=b", 2, "input 'x' is given twice");
    CHECK_TOY_FAILS("--function main", 1, "its functions are: count, scale, halves");
    CHECK_TOY_FAILS("--input y=a", 1,
                    "has no input named 'y'\n    help: --input x=FILE takes float32 [2, 3]\n");
    CHECK_TOY_FAILS("--input gain=a", 1, "input 'x' of function 'scale' is missing");
}

TEST(program_help_lists_the_model)
{
    const ToyRun run = toy_run("--help");
    CHECK_INTEGER(run.status, 0);
    CHECK_CONTAINS(run.out, "Function scale (default):\n  input  x: float32 [2, 3]\n"
                            "  input  gain: float32 [], optional\n");
    CHECK_CONTAINS(run.out, "output ../total\\x0a: int32 []");
    CHECK_CONTAINS(run.out, "./toy --input x=x.npy --output out");
}

TEST(program_seeds_inputs_and_says_so)
{
    const ToyRun run = toy_run("--function halves --threads 3 --isa scalar");
    CHECK_CONTAINS(run.errors, "the inputs are seeded");
    CHECK_CONTAINS(run.out, "y: float16 [12], min -0.");
    CHECK_STRING(toy_run("--function halves").out, run.out);
    CHECK_STRING(toy_run("--function count").out, "../total\\x0a: int32 []\n  0\n");
    CHECK_STRING(toy_run("--function see").errors, "");
}

TEST(program_summarizes_values_labels_and_boxes)
{
    toy_save_npy("in", "{'descr': '<f4', 'fortran_order': False, 'shape': (9,)}",
                 (float[]){1, 2, 9, 4, 5, 6, -1, 6, 1e9F}, 36);
    CHECK_STRING(toy_run("--function halves --input x=in").out,
                 "y: float16 [9], min -1, mean 4, max 9 at 2, 1 not finite\n"
                 "  1 2 9 4 5 6 -1 6 ...\n");
    CHECK_STRING(toy_run("--function see --output out").out,
                 "label: \xC3\xA9\xF0\x9F\x90\x95\n"
                 "odds:\n  0.5000  \xC3\xA9\xF0\x9F\x90\x95\n  0.2500  cat\n  0.2500  \\x1b[2J\n"
                 "boxes: 2 boxes\n"
                 "  0.7500  cat  centre (1, 2), size 3 x 4\n"
                 "  0.5000  \\x1b[2J  centre (5, 6), size 7 x 8\n");
}

TEST(program_explains_a_call_that_fails)
{
    toy_save_npy("in", "{'descr': '|u1', 'fortran_order': False, 'shape': (7,)}", "1234567", 7);
    CHECK_TOY_FAILS("--function halves --input x=in", 1, "input 'x' is [7] here, and may be");
}

TEST(program_keeps_state_across_runs_that_succeed)
{
    CHECK_INTEGER(count_by(5, "").status, 0);
    CHECK_INTEGER(count_by(6, "--output out --bench 3 --profile").status, 0);
    CHECK_CONTAINS(count_by(-1, "--output failed").errors, "lies outside its tensor");
    CHECK_CONTAINS(count_by(1, "--output step.npy").errors, "cannot make the folder step.npy");
    CHECK_INTEGER(state_value("calls"), 2);
    CHECK_INTEGER(state_value("sum"), 11);
    CHECK_INTEGER(count_files("a/state"), 2);
    CHECK_INTEGER(count_files("out"), 1);
    CHECK_INTEGER(*(const int32_t *)toy_load_npy("out/%2E.%2Ftotal%0A.npy", "<i4", "()", 4), 11);

    toy_save("a/state/sum.npy", "x", 1);
    CHECK_CONTAINS(count_by(1, "").errors, "remove the file to start again");
}

TEST(program_settles_state_that_a_killed_run_left)
{
    CHECK_INTEGER(count_by(5, "").status, 0);
    save_number("a/state/.sum.new", 100);
    CHECK_INTEGER(count_by(1, "").status, 0);
    CHECK_INTEGER(state_value("sum"), 6);

    save_number("a/state/.sum.new", 100);
    toy_save("a/state/.complete", "", 0);
    CHECK_INTEGER(count_by(1, "").status, 0);
    CHECK_INTEGER(state_value("sum"), 101);
    CHECK_INTEGER(count_files("a/state"), 2);
}

TEST(program_leaves_old_results_when_a_write_fails)
{
    CHECK_INTEGER(count_by(5, "--output out").status, 0);
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_FSIZE, &limit) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){130, limit.rlim_max}) == 0);
    const ToyRun run = count_by(1, "--output out");
    CHECK(setrlimit(RLIMIT_FSIZE, &limit) == 0);
    CHECK_INTEGER(run.status, 1);
    CHECK_CONTAINS(run.errors, "cannot write a/state//calls.npy");
    CHECK_INTEGER(state_value("sum"), 5);
    CHECK_INTEGER(count_files("a/state") + count_files("out"), 3);
}

TEST(program_ends_a_bench_with_json_and_sums_a_profile_by_name)
{
    const ToyRun run = toy_run("--bench 4 --profile --threads 2");
    CHECK_CONTAINS(run.out, "  1  map          first\n");
    CHECK_CONTAINS(run.out, "  5  map          others\n");
    CHECK_CONTAINS(run.out, "  6  -            (total)\n{\"median_ms\": ");
    CHECK_CONTAINS(run.out, ", \"min_ms\": ");
    CHECK_CONTAINS(run.out, ", \"load_ms\": ");
    CHECK(string_ends_with(run.out, "\"runs\": 4, \"threads\": 2}\n"));
}

TEST(program_maps_weights_and_checks_them)
{
    struct {
        milrt_weights_header header;
        uint64_t rest;
    } file = {{MILRT_WEIGHTS_MAGIC, MILRT_WEIGHTS_VERSION, TOY_LAYOUT, sizeof file}, 0};
    toy_save("toy", "", 0);
    CHECK_CONTAINS(toy_run_without_weights("").errors, "put toy.weights beside the program");
    toy_save("toy.weights", &file, sizeof file);
    CHECK_INTEGER(toy_run_without_weights("").status, 0);
    toy_save("other", &file, sizeof file - 1);
    CHECK_TOY_FAILS("--weights other", 1, "other is truncated: it has 31 of its 32 bytes");
    file.header.layout++;
    toy_save("other", &file, sizeof file);
    CHECK_TOY_FAILS("--weights other", 1, "weights for another model");
    toy_save("other", "version https:", 14);
    CHECK_TOY_FAILS("--weights other", 1, "not a weights file");
    CHECK_TOY_FAILS("--weights toy", 1, "it is empty");
}
