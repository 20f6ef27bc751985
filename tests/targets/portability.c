/* Generated C and the runtime's core, as other compilers and systems see them. .ci/targets has the
 * slower checks. */
#include "support/command.h"

#define STRICT "-std=c11 -Wall -Wextra -Wpedantic -Wconversion -Werror"

static const char *example(const char *name)
{
    return source_path(string_format("examples/%s", name));
}

/* Between them these have convolutions, pooling, attention, norms, state and several functions. */
static void generate(void)
{
    MILC_OK("compile", example("digits/digits.mlmodelc"), example("storyteller/chunk1.mlmodelc"),
            "--weights", "array", "--with-runtime", "-o", "model");
}

static void compile_all(const char *command)
{
    generate();
    RUN_OK("sh", "-c", string_format("%s model/*.c", command));
}

TEST(gcc_finds_nothing_to_warn_of)
{
    need_program("gcc");
    compile_all("gcc -fsyntax-only " STRICT);
}

TEST(clang_finds_nothing_to_warn_of)
{
    need_program("clang");
    compile_all("clang -fsyntax-only " STRICT);
}

TEST(tcc_builds_a_model_that_works)
{
    need_program("tcc");
    generate();
    RUN_OK("sh", "-c", "tcc -Wall -Werror -Imodel model/*.c \"$0\" -lm -o digits",
           example("digits/main.c"));
    CHECK_CONTAINS(RUN_OK("./digits", example("digits/drawings/seven.txt")), "This digit is 7 ");
}

/* Without the system's headers there is no thread pool. */
static void check_object_format(const char *triple, const char *magic)
{
    need_program("clang");
    generate();
    RUN_OK("rm", "model/milrt_host_pool.c");
    const char *command = "clang --target=$0 -ffreestanding -c " STRICT " model/*.c";
    RUN_OK("sh", "-c", command, triple);
    CHECK(string_starts_with(read_file("digits.o"), magic));
    CHECK(string_starts_with(read_file("milrt_core_run.o"), magic));
}

TEST(clang_makes_mach_o_objects)
{
    check_object_format("arm64-apple-macos12", "\xCF\xFA\xED\xFE");
}

TEST(clang_makes_coff_objects)
{
    check_object_format("x86_64-pc-windows-msvc", "\x64\x86");
}

TEST(headers_are_also_cpp)
{
    need_program("c++");
    generate();
    write_file("main.cpp", "#include \"chunk1.h\"\n#include \"digits.h\"\n"
                           "#include \"milrt_pool.h\"\n"
                           "alignas(DIGITS_ALIGNMENT) char arena[DIGITS_ARENA_BYTES(2)];\n");
    RUN_OK("c++", "-std=c++11", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror",
           "-Imodel", "-fsyntax-only", "main.cpp");
}

#if defined(__x86_64__) && defined(__linux__)

TEST(a_portable_program_runs_on_older_cpus)
{
    need_program("qemu-x86_64");
    MILC_OK("build", example("digits/digits.mlmodelc"), "-o", "digits");
    CHECK_STRING(RUN_OK("qemu-x86_64", "-cpu", "Nehalem", "./digits"),
                 RUN_OK("./digits", "--isa", "scalar"));
    CHECK_CONTAINS(RUN_OK("qemu-x86_64", "-cpu", "Haswell", "./digits"), "probabilities: ");
}

#endif
