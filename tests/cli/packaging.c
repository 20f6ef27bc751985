/* What `make install` and `make dist` give. */
#include "base/version.h"
#include "cli/samples.h"
#include "system/folder.h"

#include <stdlib.h>
#include <unistd.h>

/* Runs make in a copy of the checkout, on what is built already. */
static void make_in_copy(const char *goal)
{
    need_program("make");
    CHECK(unsetenv("MAKEFLAGS") == 0);
    if (!path_exists("a checkout")) {
        folder_make("a checkout/build");
        RUN_OK("cp", "-R", source_path("Makefile"), source_path("compiler"), source_path("runtime"),
               source_path("examples"), source_path("tests"), "a checkout");
        RUN_OK("cp", build_path("milc"), build_path("libmilrt.a"), "a checkout/build");
        write_file("a checkout/README.md", "");
    }
    RUN_OK("make", "-C", "a checkout", "-o", "build/milc", "-o", "build/libmilrt.a", goal,
           string_format("DESTDIR=%s/root", path_resolve(".")), "PREFIX=/opt/milc");
}

TEST(an_installed_milc_serves_pkg_config_and_uninstalls)
{
    need_program("pkg-config");
    make_in_copy("install");
    sample_write("scale.mlmodelc", 4);
    RUN_OK("root/opt/milc/bin/milc", "compile", "scale.mlmodelc", "-o", "generated");
    CHECK(setenv("PKG_CONFIG_PATH", "root/opt/milc/lib/pkgconfig", 1) == 0);
    CHECK_STRING(RUN_OK("pkg-config", "--modversion", "milc"), MILC_VERSION "\n");
    const char *command =
        "${CC:-cc} $CFLAGS $LDFLAGS -Igenerated $(pkg-config --cflags milc) generated/*.c \"$0\" "
        "$(pkg-config --libs milc)";
    RUN_OK("sh", "-c", command, source_path("tests/cli/data/scale.c"));
    CHECK_STRING(RUN_OK("./a.out"), "4\n");
    make_in_copy("uninstall");
    CHECK_STRING(RUN_OK("find", "root", "-type", "f"), "");
}

TEST(cmake_turns_a_model_into_a_library_and_follows_its_weights)
{
    need_program("cmake");
    make_in_copy("install");
    CHECK(unsetenv("CFLAGS") == 0 && unsetenv("LDFLAGS") == 0);
    sample_write("my app/m.mlmodelc", 4);
    write_file("my app/main.c", read_file(source_path("tests/cli/data/scale.c")));
    write_file("my app/CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.12)\n"
               "project(app C)\n"
               "find_package(milc REQUIRED)\n"
               "milc_add_model(scale MODELS m.mlmodelc NAMES scale TARGET x86-64-v1)\n"
               "add_executable(app main.c)\n"
               "target_link_libraries(app PRIVATE scale)\n");
    RUN_OK("cmake", "-S", "my app", "-B", "my build", "-DCMAKE_BUILD_TYPE=None",
           string_format("-DCMAKE_PREFIX_PATH=%s", path_resolve("root/opt/milc")));
    RUN_OK("cmake", "--build", "my build");
    CHECK_STRING(RUN_OK("my build/app"), "4\n");
    sample_write("my app/m.mlmodelc", 5);
    RUN_OK("cmake", "--build", "my build");
    CHECK_STRING(RUN_OK("my build/app"), "5\n");
    RUN_OK("cmake", "--build", "my build", "--target", "clean");
    CHECK_STRING(sample_listing("my app/m.mlmodelc"), "model.mil weights");
}

TEST(the_archive_holds_the_sources_under_the_version)
{
    make_in_copy("dist");
    const char *names = RUN_OK("tar", "-tzf", "a checkout/build/milc-" MILC_VERSION ".tar.gz");
    CHECK_CONTAINS(names, "milc-" MILC_VERSION "/Makefile\n");
    CHECK_CONTAINS(names, "milc-" MILC_VERSION "/runtime/milrt.h\n");
}
