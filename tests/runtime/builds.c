/* What the runtime makes of compiler flags, and of CPUs other than this one. */
#include "support/command.h"

static void check_refused(const char *compiler, const char *flag, const char *advice)
{
    need_program(compiler);
    const Outcome outcome = RUN(compiler, flag, "-fsyntax-only", source_path("runtime/core/run.c"));
    CHECK(outcome.status != 0);
    CHECK_CONTAINS(outcome.err, advice);
}

TEST(flags_that_break_the_numbers_are_refused)
{
    check_refused("cc", "-ffast-math", "-fno-fast-math");
    check_refused("cc", "-Ofast", "-fno-fast-math");
    check_refused("cc", "-ffinite-math-only", "-fno-fast-math");
}

TEST(flags_that_drop_simd_are_refused)
{
    check_refused("arm-linux-gnueabihf-gcc", "-mfpu=vfpv3-d16", "-mfpu=neon-vfpv4");
    check_refused("aarch64-linux-gnu-gcc", "-march=armv8-a+nosimd", "-DMILRT_ONLY_SCALAR");
}

#ifdef __x86_64__

/* What milrt_begin() says on an emulated CPU: its status, or the instruction set that it chose. */
static const char *choice_on(const char *cpu, const char *flag)
{
    need_program("qemu-x86_64");
    write_file("main.c",
               "#include \"steps/run.h\"\n"
               "#include <stdio.h>\n"
               "int main(void) {\n"
               "    const char *names[] = {\"\", \"scalar\", \"avx2\", \"avx512\"};\n"
               "    milrt_weights_header weights = {MILRT_WEIGHTS_MAGIC, MILRT_WEIGHTS_VERSION};\n"
               "    milrt_context context = {&weights};\n"
               "    milrt_plan plan = {.alignment = 4};\n"
               "    milrt_run run;\n"
               "    char *memory[2];\n"
               "    milrt_status status = milrt_begin(&run, &context, &plan, memory);\n"
               "    puts(status == MILRT_OK ? names[run.isa] : milrt_status_string(status));\n"
               "}\n");
    RUN_OK("cc", flag, "-I", source_path("runtime"), "main.c", source_path("runtime/core/run.c"));
    return RUN_OK("qemu-x86_64", "-cpu", cpu, "./a.out");
}

TEST(a_portable_build_chooses_by_cpu)
{
    CHECK_STRING(choice_on("Nehalem", "-O1"), "scalar\n");
    CHECK_STRING(choice_on("Haswell", "-O1"), "avx2\n");
}

TEST(a_build_for_a_newer_cpu_says_so)
{
    CHECK_CONTAINS(choice_on("Nehalem", "-DMILRT_ONLY_AVX2"), "lacks instructions");
    CHECK_CONTAINS(choice_on("Haswell", "-DMILRT_ONLY_AVX512"), "lacks instructions");
}

#endif
