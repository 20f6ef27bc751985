/* milc verify */
#include "cli/samples.h"
#include "review/layers.h"

/* A vector or matrix of fp32. */
static void write_npy(const char *path, const char *shape, const float *values, size_t count)
{
    Text file = {0};
    text_add_bytes(&file, "\x93NUMPY\x01\x00\x76\x00", 10);
    text_format(&file, "%-117s\n",
                string_format("{'descr': '<f4', 'fortran_order': False, 'shape': (%s), }", shape));
    text_add_bytes(&file, values, count * sizeof *values);
    write_file_bytes(path, file.bytes, file.length);
}

TEST(verify_passes_a_sound_build_and_finds_a_fault_planted_in_one_step)
{
    write_file("m.mil", layers_mil((Layers){.third_tail = "sqrt"}));
    const char *out = MILC_OK("verify", "m.mil");
    CHECK_CONTAINS(out, "No value diverges from the unfused scalar build (6 of 6 compared");
    CHECK_CONTAINS(out, "1 of 1 call passed, against an unfused scalar build on seeded inputs.\n");

    /* A compiler that first swaps one routine. The flags make its runtime quick to build. */
    write_file("bin/cc", "#!/bin/sh\n"
                         "for word; do case $word in */m.c)\n"
                         "    sed 's/milrt_sqrt(/milrt_tanh(/' \"$word\" > edited\n"
                         "    mv edited \"$word\"\n"
                         "esac; done\n"
                         "exec cc \"$@\"\n");
    RUN_OK("chmod", "+x", "bin/cc");
    const Outcome planted =
        MILC("verify", "m.mil", "--cflags", "-O0 -DMILRT_ONLY_SCALAR", "--cc", "bin/cc");
    CHECK_INTEGER(planted.status, 1);
    CHECK_CONTAINS(planted.out, "FAILED: below 40 dB");
    CHECK_CONTAINS(planted.out,
                   "'var_6', from step layers_2 (linear, relu, sqrt), is the first to diverge");
}

TEST(verify_replays_recorded_calls_on_one_state)
{
    write_file("m.mil", mil_main("tensor<fp32, [2]> x, state<tensor<fp32, [2]>> sum",
                                 "tensor<fp32, [2]> old = read_state(input = sum);\n"
                                 "tensor<fp32, [2]> y = add(x = x, y = old);\n"
                                 "write_state(data = y, input = sum);\n",
                                 "y"));
    const float x[] = {1, 2};
    write_npy("calls/9-main/in/x.npy", "2,", x, 2);
    write_npy("calls/9-main/out/y.npy", "2,", x, 2);
    write_npy("calls/10-main/in/x.npy", "2,", x, 2);
    write_npy("calls/10-main/out/y.npy", "2,", (const float[]){2, 4}, 2);
    CHECK_STRING(MILC_OK("verify", "m.mil", "--calls", "calls"),
                 "9-main\n  y  exact  ok\n10-main\n  y  exact  ok\n"
                 "2 of 2 calls passed, against the recordings in 'calls'.\n");

    write_npy("calls/10-main/out/y.npy", "2,", (const float[]){2, 4.5F}, 2);
    const Outcome wrong = MILC("verify", "m.mil", "--calls", "calls");
    CHECK_INTEGER(wrong.status, 1);
    CHECK_CONTAINS(wrong.out, "  y  19.9 dB  FAILED: below 40 dB\n  No value diverges");
    CHECK_CONTAINS(wrong.out, "Was the call recorded with this model");
    write_file("calls/floor.json", "{\"10-main\": {\"y\": 22}}");
    MILC_OK("verify", "m.mil", "--calls", "calls");
    write_file("calls/tolerance.json", "{\"atol\": 0.25}");
    CHECK_CONTAINS(MILC("verify", "m.mil", "--calls", "calls").out, "1 of 2 elements differ");
}

TEST(verify_names_the_first_overflow_and_the_first_nan)
{
    write_file("m.mil", mil_main("tensor<fp16, [2]> x",
                                 "tensor<fp16, [2]> scaled = mul(x = x, y = fp16(1000));\n"
                                 "tensor<fp16, [2]> summed = cumsum(x = scaled);\n"
                                 "tensor<fp16, [2]> y = sub(x = summed, y = scaled);\n",
                                 "y"));
    write_npy("x.npy", "2,", (const float[]){1, 100}, 2);
    const Outcome outcome = MILC("verify", "m.mil", "--input", "x=x.npy");
    CHECK_INTEGER(outcome.status, 1);
    CHECK_CONTAINS(outcome.out, "FAILED: not finite in either build");
    CHECK_CONTAINS(outcome.out, "'scaled', from step x_mul (mul), is the first to overflow fp16: "
                                "1 of 2 elements are infinite");
    CHECK_CONTAINS(outcome.out, "'y', from step y_sub (sub), is the first to become NaN");
}

TEST(verify_follows_the_views_of_a_convolutional_model)
{
    const char *out = MILC_OK("verify", source_path("examples/digits/digits.mlmodelc"));
    CHECK_CONTAINS(out, "(7 of 7 compared");
}

TEST(verify_refuses_what_it_cannot_use)
{
    write_file("m.mil", layers_mil((Layers){0}));
    CHECK_REFUSAL(MILC("verify", "m.mil", "--weights", "none"), 2, "--weights random");
    CHECK_REFUSAL(MILC("verify", "m.mil", "--min-snr", "high"), 2, "decibels");
    CHECK_REFUSAL(MILC("verify", "m.mil", "--seeded", "--calls", "c"), 2, "only one");
    CHECK_REFUSAL(MILC("verify", "m.mil", "--calls", "c"), 1, "holds no recorded calls");
    write_file("c/00-main/in/other.npy", "");
    CHECK_REFUSAL(MILC("verify", "m.mil", "--calls", "c"), 1, "lacks the input 'x'");
    write_npy("c/00-main/in/x.npy", "1,", (const float[]){1}, 1);
    CHECK_REFUSAL(MILC("verify", "m.mil", "--calls", "c"), 1, "has the wrong shape");
    write_file("c/00-guess/in/x.npy", "");
    CHECK_REFUSAL(MILC("verify", "m.mil", "--calls", "c"), 1, "no such function");
}
