#include "deliver/binary.h"

#include "system/folder.h"
#include "system/progress.h"
#include "toolchain/elf.h"
#include "toolchain/runtime.h"

#include <sys/stat.h>

enum {
    /* Smaller weights cost the assembler and the linker next to nothing. */
    LEAST_APPENDED_BYTES = 1 << 24,
    /* Above all the rest of a static program, and within reach of its code. */
    APPENDED_ADDRESS = 1 << 28,
};

typedef struct {
    const Binary *binary;
    Outputs *outputs;
    const char *name;
    Outputs *work; /* sources and objects that are not kept */
    const char *runtime_folder;
    LIST(Process *) processes;
    StringList objects;
} Build;

/* It runs while milc goes on with the weights. */
static void start_compiling(Build *build, const char *stem, const char *flags)
{
    StringList words = {0};
    words_add(&words, string_format("-I%s", build->runtime_folder));
    words_split(&words, flags);
    const char *path = path_join(build->work->folder, stem);
    const char *object = string_format("%s.o", path);
    words_add(&build->objects, object);
    LIST_PUSH(build->processes,
              toolchain_start_compiling(build->binary->toolchain, string_format("%s.c", path),
                                        object, &words));
}

static void finish_and_link(Build *build, const Toolchain *toolchain, const char *path)
{
    const Product product = build->binary->product;
    const StringList runtime =
        runtime_objects(build->binary->toolchain, build->runtime_folder, product);
    progress_show("compiling");
    for (int i = 0; i < build->processes.count; i++) {
        tool_finish(build->processes.items[i]);
    }
    build->processes.count = 0;
    progress_show("linking");
    StringList objects = {0};
    words_add_all(&objects, &build->objects);
    words_add_all(&objects, &runtime);
    toolchain_link(toolchain, product, &objects, path);
}

static void add_code(Build *build, const Compilation *model)
{
    deliver_header(build->work, model);
    deliver_source(build->work, model);
    /* The time goes into the runtime's kernels, so a program's own C is worth little optimizing. */
    start_compiling(build, model->options->name,
                    build->binary->product == PRODUCT_PROGRAM ? "-DMILRT_OBSERVE -O1" : "");
}

/* Returns whether there is now a NAME_weights.c to compile. */
static bool add_weights(Build *build, const Compilation *model)
{
    const WeightsMode mode = build->binary->weights;
    if (mode.form == WEIGHTS_FILE) {
        deliver_weights_file(build->outputs, model->weights, mode);
        return false;
    }
    deliver_weights(build->work, model->weights, mode);
    return weights_are_linked(mode);
}

/* `weights` is C that defines NAME_weights, or NULL for a program that maps them. */
static void add_main(Build *build, const char *name, const char *weights)
{
    const char *source = string_format(
        "#include \"host/program.h\"\n"
        "extern const milrt_model %s_model;\n"
        "%s\n"
        "int main(int argc, char **argv)\n"
        "{\n    return milrt_program_main(&%s_model, %s, argc, argv);\n}\n",
        name, weights ? weights : "", name, weights ? string_format("%s_weights", name) : "NULL");
    outputs_add_text(build->work, "milrt_main.c", source);
    start_compiling(build, "milrt_main", "");
}

static const char *link_with_placeholder(Build *build, const char *name)
{
    add_main(
        build, name,
        string_format("extern const unsigned char %s_weights[];\n"
                      "__asm__(\".pushsection .milc_weights,\\\"a\\\"\\n.globl %s_weights\\n\"\n"
                      "        \"%s_weights: .byte 0\\n.popsection\");",
                      name, name, name));
    Toolchain placing = *build->binary->toolchain;
    words_add(&placing.user_flags,
              string_format("-Wl,--section-start=.milc_weights=%#x", (unsigned)APPENDED_ADDRESS));
    const char *path = path_join(build->work->folder, "milrt_main");
    finish_and_link(build, &placing, path);
    /* The object of this `main` has served. */
    build->objects.count--;
    return path;
}

/* Returns false where the linker lays programs out in a way that leaves no room. */
static bool try_appending_weights(Build *build, const Compilation *model)
{
    const char *linked = link_with_placeholder(build, model->options->name);
    FileContents program = file_map(linked);
    if (!elf_make_room(&program, APPENDED_ADDRESS, (uint64_t)model->weights->bytes)) {
        return false;
    }
    Output *output = output_open(build->outputs, build->name, false);
    output_write(output, program.bytes, program.length);
    append_weights(output, model->weights, build->binary->weights);
    output_close(output);
    struct stat status;
    if (stat(linked, &status) != 0 ||
        chmod(outputs_reserve(build->outputs, build->name), status.st_mode) != 0) {
        fail("cannot make '%s' executable", build->name);
    }
    return true;
}

static void make_program(Build *build, const char *path)
{
    const Binary *binary = build->binary;
    const Compilation *model = binary->models.items[0];
    const char *name = model->options->name;
    add_code(build, model);
    const bool gains_from_appending =
        binary->weights.form == WEIGHTS_EMBED && model->weights->bytes >= LEAST_APPENDED_BYTES &&
        toolchain_links_statically(binary->toolchain) && !model->options->target.microcontroller;
    if (gains_from_appending && try_appending_weights(build, model)) {
        return;
    }
    const bool is_linked = add_weights(build, model);
    add_main(build, name, is_linked ? string_format("#include \"%s_weights.c\"", name) : NULL);
    finish_and_link(build, binary->toolchain, path);
}

static void make_library(Build *build, const char *path)
{
    const Binary *binary = build->binary;
    for (int i = 0; i < binary->models.count; i++) {
        const Compilation *model = binary->models.items[i];
        add_code(build, model);
        deliver_header(build->outputs, model);
        if (add_weights(build, model)) {
            start_compiling(build, string_format("%s_weights", model->options->name), "");
        }
    }
    deliver_public_headers(build->outputs, binary->toolchain->platform);
    finish_and_link(build, binary->toolchain, path);
}

void deliver_binary(Outputs *outputs, const char *name, const Binary *binary)
{
    const Platform *platform = binary->toolchain->platform;
    if (platform->target.microcontroller && binary->product == PRODUCT_SHARED_LIBRARY) {
        report_error((Place){0}, "%s has no operating system to run that", platform->target.name);
        report_help("use --lib, or 'milc compile --with-runtime', and link it into your firmware");
        fail_reported();
    }
    const char *path = outputs_reserve(outputs, name);
    Build build = {binary, outputs, name, outputs_private(string_format("%s.work", path)),
                   .runtime_folder = runtime_sources()};
    folder_make(build.work->folder);
    if (binary->product == PRODUCT_PROGRAM) {
        make_program(&build, path);
    } else {
        make_library(&build, path);
    }
    folder_remove(build.work->folder);
}
