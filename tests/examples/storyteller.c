/* The storyteller example recites its story, from C++ and from Python. */
#include "support/command.h"

#include <string.h>

/* It takes two calls of `prefill`, and then some of `infer`. */
#define PROMPT "One winter night a storm blew the lamp"

static const char *example(const char *name)
{
    return source_path(string_format("examples/storyteller/%s", name));
}

static void check_recital(const char *told)
{
    const char *passage = strstr(read_file(example("story.txt")), PROMPT);
    CHECK(passage);
    CHECK_STRING(told, string_format("%.128s\n", passage));
}

TEST(the_storyteller_runs_from_cmake)
{
    need_program("cmake");
    need_program("c++");
    /* The scalar kernels alone, unoptimized, compile in a moment. */
    RUN_OK("cmake", "-S", example(""), "-B", "build", "-DCMAKE_BUILD_TYPE=Debug",
           "-DCMAKE_C_FLAGS=-DMILRT_ONLY_SCALAR",
           string_format("-Dmilc_DIR=%s", source_path("compiler/packaging")),
           string_format("-DMILC_EXECUTABLE=%s", build_path("milc")));
    RUN_OK("cmake", "--build", "build");
    check_recital(RUN_OK("build/tell", PROMPT));
    CHECK_CONTAINS(RUN("build/tell", "").err, "1 to 127 ASCII");
}

TEST(the_storyteller_runs_from_python)
{
    need_program("python3");
    MILC_OK("build", example("embeddings.mlmodelc"), example("chunk1.mlmodelc"),
            example("chunk2.mlmodelc"), example("head.mlmodelc"), "--shared", "-o",
            "build/libparts.so");
    check_recital(RUN_OK("python3", example("tell.py"), "build/libparts.so", PROMPT));
}
