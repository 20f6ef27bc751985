/* The commands that milc gives the C compiler, and the cache that spares it most of them. */
#include "cli/samples.h"
#include "system/folder.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <utime.h>

static void use_mock_compiler(void)
{
    sample_write("scale.mlmodelc", 2);
    sample_write_compiler();
    CHECK(setenv("MILC_CACHE", "cache", 1) == 0 && setenv("CC", "./mock-cc", 1) == 0);
}

static int runtime_builds(void)
{
    return sample_compiler_calls("/core/run.c>");
}

TEST(the_runtime_is_compiled_once_for_each_toolchain)
{
    use_mock_compiler();
    const Outcome outcome =
        RUN("sh", "-c", "for o in a b c d; do \"$0\" build scale.mlmodelc -o $o & done; wait",
            build_path("milc"));
    CHECK_STRING(outcome.err, "");
    MILC_OK("build", "scale.mlmodelc", "--shared");
    CHECK_INTEGER(runtime_builds(), 1);
    CHECK_INTEGER(sample_compiler_calls("<-lm>"), 5);
    MILC_OK("build", "scale.mlmodelc", "--cflags", "-g");
    CHECK_INTEGER(runtime_builds(), 2);
    MILC_OK("build", "scale.mlmodelc", "--target", "x86-64-v3", "--cc", "./mock-cc");
    CHECK_INTEGER(runtime_builds(), 3);
    write_file("mock-cc", string_format("%s# A new version.\n", read_file("mock-cc")));
    MILC_OK("build", "scale.mlmodelc");
    CHECK_INTEGER(runtime_builds(), 4);
}

TEST(flags_reach_the_compiler_as_words)
{
    use_mock_compiler();
    MILC_OK("build", "scale.mlmodelc", "--cflags", "-DA='b c' $(d)", "--cflags=-fsanitize=address");
    CHECK_INTEGER(sample_compiler_calls("<-DA=b c><$(d)><-fsanitize=address>"),
                  sample_compiler_calls("<-o>"));
    CHECK_INTEGER(sample_compiler_calls("<-static>"), 0);
    CHECK_INTEGER(sample_compiler_calls("<-DMILRT_OBSERVE>"), 1);
}

TEST(each_target_gets_its_own_kernels)
{
    const char *cases[][3] = {{"x86-64-v1", "<-DMILRT_ONLY_SCALAR>", "scalar"},
                              {"x86-64-v3", "<-DMILRT_ONLY_AVX2>", "avx2"},
                              {"armv7", "<-mfpu=neon-vfpv4>", "neon"},
                              {"native", "<-O2>", "scalar"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        use_mock_compiler();
        MILC_OK("build", "scale.mlmodelc", "--target", cases[i][0], "--cc", "./mock-cc");
        CHECK(sample_compiler_calls(cases[i][1]) > 0);
        CHECK_INTEGER(sample_compiler_calls(string_format("/isa/%s.c>", cases[i][2])), 1);
        CHECK_INTEGER(sample_compiler_calls("/isa/helium.c>"), 0);
    }
    CHECK_REFUSAL(MILC("build", "scale.mlmodelc", "--target", "cortex-m55", "--lib", "--cc",
                       "./mock-cc", "--cflags", "-mfloat-abi=soft"),
                  1, "without Helium");
    CHECK_REFUSAL(
        MILC("build", "scale.mlmodelc", "--target", "cortex-m0", "--shared", "--cc", "./mock-cc"),
        1, "no operating system");
}

TEST(the_cache_follows_the_environment_and_may_be_absent)
{
    use_mock_compiler();
    CHECK(unsetenv("MILC_CACHE") == 0 && unsetenv("XDG_CACHE_HOME") == 0);
    RUN_OK("env", "HOME=home", build_path("milc"), "build", "scale.mlmodelc");
    CHECK_CONTAINS(sample_listing("home/.cache/milc"), "runtime-");
    RUN_OK("env", "XDG_CACHE_HOME=xdg", build_path("milc"), "build", "scale.mlmodelc");
    CHECK_CONTAINS(sample_listing("xdg/milc"), "runtime-");

    folder_make("temporary");
    CHECK_STRING(RUN_OK("env", "MILC_CACHE=mock.log/cache", "TMPDIR=temporary", build_path("milc"),
                        "run", "scale.mlmodelc"),
                 "ran\n");
    CHECK_STRING(sample_listing("temporary"), "");
}

TEST(run_builds_again_only_when_something_changed)
{
    use_mock_compiler();
    MILC_OK("run", "scale.mlmodelc");
    CHECK_STRING(MILC_OK("run", "--profile", "scale.mlmodelc", "--input=x=a b.npy"),
                 "ran --input x=a b.npy --profile\n");
    CHECK_INTEGER(sample_compiler_calls("<-lm>"), 1);
    MILC_OK("run", "scale.mlmodelc", "--unfused");
    CHECK_INTEGER(sample_compiler_calls("<-lm>"), 2);
    sample_write("scale.mlmodelc", 3);
    MILC_OK("run", "scale.mlmodelc");
    CHECK_INTEGER(sample_compiler_calls("<-lm>"), 3);
}

static void add_old_folder(const char *name, time_t used)
{
    write_file(string_format("cache/%s/file", name), "");
    CHECK(utime(path_join("cache", name), &(struct utimbuf){used, used}) == 0);
}

TEST(the_cache_drops_what_was_used_longest_ago)
{
    use_mock_compiler();
    for (int i = 0; i < 40; i++) {
        add_old_folder(string_format("program-%016d", i), 1000 + i);
    }
    add_old_folder("program-of-the-user", 1);
    add_old_folder(".program-00000000000000ff.milc", 1);
    MILC_OK("run", "scale.mlmodelc");
    CHECK(!path_exists("cache/program-0000000000000008"));
    CHECK(path_exists("cache/program-0000000000000009/file"));
    CHECK(path_exists("cache/program-of-the-user/file"));
    CHECK(!strstr(sample_listing("cache"), ".milc"));
}

TEST(an_interrupted_build_cleans_up)
{
    use_mock_compiler();
    write_file("mock-cc", "#!/bin/sh\nkill -TERM $PPID\n");
    const Outcome outcome = MILC("build", "scale.mlmodelc", "-o", "out/program");
    CHECK_INTEGER(outcome.status, 128 + SIGTERM);
    CHECK(!path_exists("out"));
    CHECK(!strstr(sample_listing("cache"), "runtime"));
}
