/* milc build and milc run, with the real C compiler. */
#include "cli/samples.h"

#include <string.h>
#include <unistd.h>

TEST(a_program_stands_alone_unless_its_weights_are_a_file)
{
    sample_write("a b/scale.mlmodelc", 2);
    const Outcome built = MILC("build", "a b/scale.mlmodelc", "-o", "-é \"x\"/program");
    CHECK_REFUSAL(built, 0, "");
    CHECK_STRING(built.err, "");
    CHECK_STRING(sample_listing("-é \"x\""), "program");
    const char *summary = RUN_OK("./-é \"x\"/program");
    CHECK_CONTAINS(summary, "y");

    MILC_OK("build", "a b/scale.mlmodelc", "--weights", "array");
    CHECK_STRING(RUN_OK("./scale"), summary);
    MILC_OK("build", "a b/scale.mlmodelc", "--weights", "file", "-o", "out/mapped");
    CHECK_STRING(sample_listing("out"), "mapped scale.weights");
    CHECK_STRING(RUN_OK("out/mapped"), summary);
    MILC_OK("build", "a b/scale.mlmodelc", "--weights", "none", "-o", "bare");
    CHECK_REFUSAL(RUN("./bare"), 1, "scale.weights");
    CHECK_STRING(RUN_OK("./bare", "--weights", "out/scale.weights"), summary);
    CHECK_STRING(MILC_OK("run", "a b/scale.mlmodelc"), summary);
}

TEST(a_static_library_holds_several_models_and_one_runtime)
{
    sample_write("scale.mlmodelc", 1.5F);
    sample_write_stateful("sum.mil");
    MILC_OK("build", "sum.mil", "scale.mlmodelc", "--lib", "-o", "lib/libboth.a");
    CHECK_STRING(sample_listing("lib"),
                 "libboth.a milrt.h milrt_model.h milrt_pool.h scale.h sum.h");
    RUN_OK("cc", "-Ilib", "-include", "sum.h", source_path("tests/cli/data/scale.c"),
           "lib/libboth.a", "-lm", "-lpthread");
    CHECK_STRING(RUN_OK("./a.out"), "1.5\n");
}

TEST(a_shared_library_keeps_state_between_its_functions)
{
    sample_write_stateful("sum.mil");
    TestModel *model = test_model_load("sum.mil", "");
    test_model_choose(model, "add");
    test_model_reshape(model, "x", (const int32_t[]){4, 256});
    model->context.threads = 2;
    test_model_call(model);
    test_model_choose(model, "peek");
    SET_INPUT(model, "scale", 64);
    test_model_call(model);
    CHECK_NEAR(test_model_get(model, "seen")[255], 1, 0);
}

TEST(run_is_never_stale)
{
    sample_write("scale.mlmodelc", 0);
    const Outcome zero = MILC("run", "scale.mlmodelc", "--threads", "1");
    CHECK_CONTAINS(zero.err, "seeded");
    sample_write("scale.mlmodelc", 1);
    CHECK(!string_equal(MILC_OK("run", "scale.mlmodelc"), zero.out));
    MILC_OK("run", "scale.mlmodelc", "--output", "results");
    CHECK(path_exists("results/y.npy"));
    CHECK_REFUSAL(MILC("run", "scale.mlmodelc", "--input", "z=results/y.npy"), 1, "'z'");
    CHECK_REFUSAL(MILC("run", "scale.mlmodelc", "--threads", "many"), 2, "--threads");
}

TEST(a_failed_build_keeps_the_old_program)
{
    sample_write("scale.mlmodelc", 2);
    write_file("out/program", "old");
    CHECK_REFUSAL(MILC("build", "scale.mlmodelc", "-o", "out/program", "--cc", "false"), 1,
                  "'false' failed with status 1");
    CHECK_REFUSAL(MILC("build", "scale.mlmodelc", "-o", "out/program", "--cc", "absent-cc"), 1,
                  "cannot find the C compiler 'absent-cc'");
    CHECK_REFUSAL(MILC("build", "scale.mlmodelc", "-o", "out"), 1, "it is a folder");
    CHECK_REFUSAL(MILC("build", "scale.mlmodelc", "-o", "out/"), 2, "must name the file");
    CHECK_REFUSAL(RUN("env", "PATH=.", build_path("milc"), "build", "scale.mlmodelc", "--lib",
                      "--target", "cortex-m4"),
                  1, "gcc-arm-none-eabi");
    CHECK_STRING(sample_listing("out"), "program");
    CHECK_STRING(read_file("out/program"), "old");
}

static void write_large_model(void)
{
    write_file(
        "large.mil",
        mil_main("tensor<int32, [1]> row",
                 "tensor<fp32, [4100, 1024]> table = const()[val = tensor<fp32, [4100, 1024]>("
                 "BLOBFILE(path = string(\"@model_path/weights/weight.bin\"), "
                 "offset = uint64(64)))];\n"
                 "tensor<int32, [1]> last = add(x = row, y = int32(4099));\n"
                 "tensor<int32, [1]> held = minimum(x = last, y = int32(4099));\n"
                 "tensor<fp32, [1, 1024]> y = gather(x = table, indices = held, "
                 "axis = int32(0));",
                 "y"));
}

TEST(large_weights_are_appended_to_the_program)
{
    write_large_model();
    const char *summary = MILC_OK("run", "large.mil", "--weights", "random");
    MILC_OK("build", "large.mil", "--weights", "random", "-o", "out/large");
    CHECK_STRING(sample_listing("out"), "large");
    CHECK_STRING(RUN_OK("out/large"), summary);
    need_program("strip");
    RUN_OK("strip", "out/large");
    CHECK_STRING(RUN_OK("out/large"), summary);
}

TEST(large_weights_are_assembled_where_they_cannot_be_appended)
{
    write_large_model();
    sample_write_compiler();
    RUN_OK("env", "MILC_CACHE=cache", build_path("milc"), "build", "large.mil", "--weights",
           "random", "--cc", "./mock-cc");
    CHECK_STRING(RUN_OK("./large"), "ran\n");
    CHECK_INTEGER(sample_compiler_calls("/milrt_main.o><cache/"), sample_compiler_calls("<-lm>"));
    CHECK_INTEGER(sample_compiler_calls("/large><"), 1);
}
