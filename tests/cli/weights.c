/* NAME_weights.c, under each compiler and object format. */
#include "cli/samples.h"
#include "system/process.h"

#include <string.h>
#include <unistd.h>

static void write_weights(const char *folder, const char *mode)
{
    sample_write("scale.mlmodelc", 2);
    MILC_OK("compile", "scale.mlmodelc", "-o", "reference", "--weights", "file");
    MILC_OK("compile", "scale.mlmodelc", "-o", folder, "--weights", mode);
}

static void check_links(const char *compiler, const char *folder, const char *alignment)
{
    StringList words = {0};
    words_split(&words, compiler);
    words_add(&words, path_join(folder, "scale_weights.c"));
    words_add(&words, source_path("tests/cli/data/same_weights.c"));
    words_add(&words, NULL);
    (void)run_successfully(__FILE__, __LINE__, words.items);
    RUN_OK("./a.out", "reference/scale.weights", alignment);
}

static void check_embeds_from_anywhere(const char *compiler)
{
    const char *odd = "a b, é;#\"quoted\" it's \\n%s";
    write_weights("first", "embed");
    RUN_OK("mv", "first", odd);
    write_file("scale.weights", "The file in the current folder is not the one meant.");
    check_links(string_format("%s -std=c11 -Wall -Wextra -Wpedantic -Werror", compiler), odd, "64");
    check_links(string_format("%s -O2 -flto -DSCALE_WEIGHTS_ALIGN=4096", compiler), odd, "4096");
}

TEST(embedded_weights_link_from_any_folder_with_cc)
{
    check_embeds_from_anywhere("cc");
}

TEST(embedded_weights_link_from_any_folder_with_clang)
{
    need_program("clang");
    need_program("ld.lld");
    check_embeds_from_anywhere("clang -fuse-ld=lld");
}

TEST(embedded_weights_link_without_their_locator)
{
    write_weights("out", "embed");
    CHECK(unlink("out/scale.weight") == 0);
    check_links("cc -Iout", "out", "64");
    check_links("cc '-DSCALE_WEIGHTS_FILE=\"out/scale.weights\"'", "out", "64");
}

TEST(weights_compile_for_other_object_formats)
{
    need_program("clang");
    write_weights("out", "embed");
    const char *cases[][2] = {{"arm64-apple-macos12", "_scale_weights"},
                              {"x86_64-pc-windows-msvc", ".rdata"},
                              {"i686-w64-mingw32", "_scale_weights"},
                              {"thumbv7em-none-eabi", ".rodata.scale_weights"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        RUN_OK("clang", "-target", cases[i][0], "-Wall", "-Werror", "-c", "out/scale_weights.c");
        RUN_OK("grep", "-qF", cases[i][1], "scale_weights.o");
        RUN_OK("grep", "-q", "milc", "scale_weights.o");
    }
}

TEST(a_macro_chooses_the_section_of_the_weights)
{
    need_program("arm-none-eabi-gcc");
    const char *modes[] = {"embed", "array"};
    for (int i = 0; i < COUNT_OF(modes); i++) {
        write_weights("out", modes[i]);
        RUN_OK("arm-none-eabi-gcc", "-c", "-DSCALE_WEIGHTS_SECTION=\".qspi\"",
               "out/scale_weights.c");
        CHECK_CONTAINS(RUN_OK("arm-none-eabi-objdump", "-t", "scale_weights.o"),
                       "O .qspi\t00000140 scale_weights");
        CHECK_CONTAINS(RUN_OK("arm-none-eabi-nm", "scale_weights.o"), "R scale_weights");
    }
}

TEST(an_array_of_weights_is_plain_c)
{
    write_weights("out", "array");
    check_links("cc -std=c11 -Wall -Wextra -Wpedantic -Wconversion -Werror", "out", "64");
    need_program("tcc");
    check_links("tcc", "out", "64");
}
