#include "toolchain/toolchain.h"

#include "base/diagnostic.h"
#include "base/file.h"
#include "base/hash.h"
#include "toolchain/runtime.h"

#include <stdlib.h>
#include <string.h>

static const char *cross_compiler(const Platform *platform)
{
    const Architecture *architecture = platform->architecture;
    StringList names = {0};
    words_split(&names, architecture->compilers);
    for (int i = 0; i < names.count; i++) {
        if (program_find(names.items[i])) {
            return names.items[i];
        }
    }
    report_error((Place){0}, "found no C compiler for %s: PATH has none of %s",
                 platform->target.name, string_join(&names, ", "));
    report_help("install one (on Debian, %s), or name yours with --cc", architecture->package);
    fail_reported();
}

static const char *usual_compiler(const Platform *platform)
{
    const char *chosen = getenv("CC");
    if (!platform_is_host(platform)) {
        return cross_compiler(platform);
    }
    return chosen && *chosen ? chosen : "cc";
}

/* The words that start both compiling and linking. */
static StringList common_command(const Toolchain *toolchain)
{
    const Platform *platform = toolchain->platform;
    StringList words = {0};
    words_add_all(&words, &toolchain->compiler);
    words_split(&words, platform->target.microcontroller ? "-Os" : "-O2 -fPIC -pthread");
    words_split(&words, "-ffp-contract=off -ffunction-sections -fdata-sections");
    words_split(&words, platform->flags ? platform->flags : "");
    return words;
}

static StringList compile_command(const Toolchain *toolchain, const StringList *flags)
{
    StringList words = common_command(toolchain);
    words_add(&words, "-std=c11");
    if (toolchain->platform->isa_macro) {
        words_add(&words, string_format("-D%s", toolchain->platform->isa_macro));
    }
    words_add_all(&words, flags);
    words_add_all(&words, &toolchain->user_flags);
    return words;
}

/* An upgrade replaces the compiler's file, so it need not be run to learn its version. */
static uint64_t identify(const Toolchain *toolchain)
{
    const StringList words = compile_command(toolchain, &(StringList){0});
    uint64_t hash = hash_string(0, toolchain->platform->instruction_sets);
    for (int i = 0; i < words.count; i++) {
        const char *program = i < toolchain->compiler.count ? program_find(words.items[i]) : NULL;
        hash = hash_string(program ? hash_file_status(hash, program) : hash, words.items[i]);
    }
    return hash;
}

static bool has_user_flag(const Toolchain *toolchain, const char *start)
{
    const char *line = string_format(" %s %s ", string_join(&toolchain->compiler, " "),
                                     string_join(&toolchain->user_flags, " "));
    return strstr(line, string_format(" %s", start)) != NULL;
}

/* The runtime refuses other flags that drop SIMD, but gcc gives it no way to notice this one. */
static void check_keeps_helium(const Toolchain *toolchain)
{
    const Platform *platform = toolchain->platform;
    if (platform->target.microcontroller && strstr(platform->instruction_sets, "helium") &&
        has_user_flag(toolchain, "-mfloat-abi=soft ") &&
        !has_user_flag(toolchain, "-DMILRT_ONLY_SCALAR")) {
        report_error((Place){0}, "-mfloat-abi=soft leaves %s without Helium",
                     platform->target.name);
        report_help("use -mfloat-abi=softfp or hard, or else add -DMILRT_ONLY_SCALAR");
        fail_reported();
    }
}

const Toolchain *toolchain_find(const Platform *platform, const char *compiler,
                                const StringList *flags)
{
    Toolchain *toolchain = NEW(Toolchain);
    toolchain->platform = platform;
    compiler = compiler ? compiler : usual_compiler(platform);
    if (program_find(compiler)) {
        words_add(&toolchain->compiler, compiler);
    } else {
        words_split(&toolchain->compiler, compiler);
    }
    if (toolchain->compiler.count == 0 || !program_find(toolchain->compiler.items[0])) {
        report_error((Place){0}, "cannot find the C compiler '%s'", compiler);
        report_help("install gcc or clang, or name yours with --cc");
        fail_reported();
    }
    for (int i = 0; i < flags->count; i++) {
        words_split(&toolchain->user_flags, flags->items[i]);
    }
    check_keeps_helium(toolchain);
    toolchain->identity = identify(toolchain);
    return toolchain;
}

/* So that a tool takes it for neither an option nor a file of options. */
static void add_path(StringList *words, const char *path)
{
    words_add(words, path[0] == '-' || path[0] == '@' ? path_join(".", path) : path);
}

static void add_paths(StringList *words, const StringList *paths)
{
    for (int i = 0; i < paths->count; i++) {
        add_path(words, paths->items[i]);
    }
}

Process *toolchain_start_compiling(const Toolchain *toolchain, const char *source,
                                   const char *object, const StringList *flags)
{
    StringList words = compile_command(toolchain, flags);
    words_split(&words, "-c -o");
    add_path(&words, object);
    add_path(&words, source);
    return tool_start(&words);
}

/* A cross compiler for Linux names itself so, even on a Mac. */
static bool uses_apple_linker(const Toolchain *toolchain)
{
#ifdef __APPLE__
    const bool host_is_apple = true;
#else
    const bool host_is_apple = false;
#endif
    return host_is_apple && !toolchain->platform->target.microcontroller &&
           !strstr(string_join(&toolchain->compiler, " "), "linux");
}

bool toolchain_links_statically(const Toolchain *toolchain)
{
    return !uses_apple_linker(toolchain) && !has_user_flag(toolchain, "-fsanitize=") &&
           !has_user_flag(toolchain, "-pie");
}

/* The image is for the QEMU board that runtime/board/qemu.sh starts. */
static void add_board_flags(StringList *words, const Platform *platform)
{
    const char *folder = path_join(runtime_sources(), "board");
    words_split(words, "--specs=rdimon.specs -nostartfiles -L");
    add_path(words, folder);
    words_add(words, "-T");
    add_path(words, path_join(folder, string_format("%s.ld", platform->target.name)));
}

static void add_link_flags(StringList *words, const Toolchain *toolchain, Product product,
                           const char *path)
{
    const bool is_shared = product == PRODUCT_SHARED_LIBRARY;
    if (uses_apple_linker(toolchain)) {
        words_add(words, "-Wl,-dead_strip");
        if (is_shared) {
            words_split(words, "-dynamiclib -install_name");
            words_add(words, path_join("@rpath", path_last_name(path)));
        }
        return;
    }
    /* A build ID would be a hash over all the weights. */
    words_split(words, "-Wl,--gc-sections -Wl,--build-id=none");
    if (toolchain->platform->target.microcontroller) {
        add_board_flags(words, toolchain->platform);
    } else if (is_shared) {
        /* Each library keeps to its own runtime, whichever others the process has loaded. */
        words_split(words, "-shared -Wl,-Bsymbolic");
    } else if (toolchain_links_statically(toolchain)) {
        words_add(words, "-static");
    }
}

/* That of a cross compiler has the same prefix. */
static const char *archiver(const Toolchain *toolchain)
{
    const char *compiler = toolchain->compiler.items[0];
    if (string_ends_with(compiler, "-gcc")) {
        const char *sibling =
            string_format("%.*sar", (int)(strlen(compiler) - strlen("gcc")), compiler);
        return program_find(sibling) ? sibling : "ar";
    }
    return "ar";
}

void toolchain_link(const Toolchain *toolchain, Product product, const StringList *objects,
                    const char *path)
{
    StringList words = {0};
    if (product == PRODUCT_STATIC_LIBRARY) {
        words_add(&words, archiver(toolchain));
        words_add(&words, "rcs");
        add_path(&words, path);
        add_paths(&words, objects);
    } else {
        words = common_command(toolchain);
        add_link_flags(&words, toolchain, product, path);
        words_add(&words, "-o");
        add_path(&words, path);
        add_paths(&words, objects);
        words_add_all(&words, &toolchain->user_flags);
        words_add(&words, "-lm");
    }
    tool_run(&words);
}

StringList toolchain_runner(const Toolchain *toolchain)
{
    const Platform *platform = toolchain->platform;
    StringList words = {0};
    if (platform_is_host(platform)) {
        return words;
    }
    const char *emulator = platform->architecture->emulator;
    const bool is_bare = platform->target.microcontroller;
    if (!program_find(emulator)) {
        report_error((Place){0}, "cannot run a program for %s here", platform->target.name);
        report_help("install %s (on Debian, %s)", emulator, is_bare ? emulator : "qemu-user");
        fail_reported();
    }
    if (is_bare) {
        words_add(&words, "sh");
        add_path(&words, path_join(runtime_sources(), "board/qemu.sh"));
        words_add(&words, platform->target.name);
        return words;
    }
    words_add(&words, emulator);
    return words;
}
