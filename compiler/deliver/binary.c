#include "deliver/binary.h"

#include "base/file.h"
#include "system/folder.h"
#include "system/progress.h"
#include "toolchain/runtime.h"

typedef struct {
    const Binary *binary;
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

static void add_main(Build *build, const char *name)
{
    const bool is_linked = weights_are_linked(build->binary->weights);
    Text text = {0};
    text_add(&text, "#include \"host/program.h\"\n");
    text_format(&text, "extern const milrt_model %s_model;\n", name);
    if (is_linked) {
        text_format(&text, "#include \"%s_weights.c\"\n", name);
    }
    text_format(&text,
                "int main(int argc, char **argv)\n"
                "{\n    return milrt_program_main(&%s_model, %s, argc, argv);\n}\n",
                name, is_linked ? string_format("%s_weights", name) : "NULL");
    outputs_add_text(build->work, "milrt_main.c", text_string(&text));
    start_compiling(build, "milrt_main", "");
}

static void add_model(Build *build, Outputs *outputs, const Compilation *model)
{
    const Binary *binary = build->binary;
    const char *name = model->options->name;
    const bool is_linked = weights_are_linked(binary->weights);
    deliver_header(build->work, model);
    deliver_source(build->work, model);
    /* The time goes into the runtime's kernels, so a program's own C is worth little optimizing. */
    start_compiling(build, name, binary->product == PRODUCT_PROGRAM ? "-DMILRT_OBSERVE -O1" : "");
    if (is_linked) {
        deliver_weights(build->work, model->weights, binary->weights);
    } else if (binary->weights.form == WEIGHTS_FILE) {
        deliver_weights_file(outputs, model->weights, binary->weights);
    }
    if (binary->product == PRODUCT_PROGRAM) {
        add_main(build, name);
        return;
    }
    deliver_header(outputs, model);
    if (is_linked) {
        start_compiling(build, string_format("%s_weights", name), "");
    }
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
    Build build = {binary, outputs_private(string_format("%s.work", path)),
                   .runtime_folder = runtime_sources()};
    folder_make(build.work->folder);
    for (int i = 0; i < binary->models.count; i++) {
        add_model(&build, outputs, binary->models.items[i]);
    }
    if (binary->product != PRODUCT_PROGRAM) {
        deliver_public_headers(outputs, platform);
    }
    const StringList runtime =
        runtime_objects(binary->toolchain, build.runtime_folder, binary->product);
    progress_show("compiling");
    for (int i = 0; i < build.processes.count; i++) {
        tool_finish(build.processes.items[i]);
    }
    progress_show("linking");
    words_add_all(&build.objects, &runtime);
    toolchain_link(binary->toolchain, binary->product, &build.objects, path);
    folder_remove(build.work->folder);
}
