/* The runtime's tree goes unchanged into the subfolder milrt. Its sources are renamed to .inc and
 * included from short files at the top, so that even a build that searches subfolders compiles
 * each of them once. */
#include "deliver/sources.h"

#include "base/file.h"
#include "deliver/weights_files.h"
#include "emit/emit.h"
#include "system/folder.h"
#include "toolchain/runtime.h"

#include <string.h>

#define RUNTIME_MARK GENERATED_MARK ": part of its runtime. Do not edit. */\n"

void deliver_header(Outputs *outputs, const Compilation *compilation)
{
    const char *name = string_format("%s.h", compilation->options->name);
    outputs_add_text(outputs, name, emit_header(compilation));
}

void deliver_source(Outputs *outputs, const Compilation *compilation)
{
    const char *name = string_format("%s.c", compilation->options->name);
    outputs_add_text(outputs, name, emit_source(compilation));
}

static bool is_top_header(const Platform *platform, const RuntimeFile *file)
{
    return !strchr(file->path, '/') &&
           !(platform->target.microcontroller && string_equal(file->path, "milrt_pool.h"));
}

void deliver_public_headers(Outputs *outputs, const Platform *platform)
{
    for (int i = 0; i < runtime_file_count; i++) {
        const RuntimeFile *file = &runtime_files[i];
        if (is_top_header(platform, file) && !string_equal(file->path, "milrt_steps.h")) {
            outputs_add_text(outputs, file->path, file->text);
        }
    }
}

/* NULL if `name` is not of the runtime. */
static const RuntimeFile *included_file(const RuntimeFile *from, const char *name)
{
    const char *folder = path_folder(from->path);
    for (; string_starts_with(name, "../"); name += strlen("../")) {
        folder = path_folder(folder);
    }
    return runtime_file_find(string_equal(folder, ".") ? name : path_join(folder, name));
}

static void mark_with_includes(const RuntimeFile *file, bool *is_needed)
{
    if (!file || is_needed[file - runtime_files]) {
        return;
    }
    is_needed[file - runtime_files] = true;
    const char *opening = "#include \"";
    for (const char *next = strstr(file->text, opening); next; next = strstr(next, opening)) {
        next += strlen(opening);
        mark_with_includes(included_file(file, string_copy(next, strcspn(next, "\""))), is_needed);
    }
}

static const char *nested_name(const RuntimeFile *file)
{
    const bool is_source = string_ends_with(file->path, ".c");
    return string_format("milrt/%.*s%s", (int)strlen(file->path) - 1, file->path,
                         is_source ? "inc" : "h");
}

static const char *source_stub(const Platform *platform, const RuntimeFile *file)
{
    Text text = {0};
    text_add(&text, RUNTIME_MARK);
    if (runtime_file_is_hosted(file)) {
        text_format(&text,
                    "#if (defined(__unix__) || defined(__APPLE__)) && defined(__GNUC__)\n"
                    "#include \"%s\"\n#else\n#include \"milrt/milrt.h\"\n#endif\n",
                    nested_name(file));
        return text_string(&text);
    }
    if (platform->isa_macro) {
        text_format(&text, "#ifndef %s\n#define %s\n#endif\n", platform->isa_macro,
                    platform->isa_macro);
    }
    text_format(&text, "#include \"%s\"\n", nested_name(file));
    return text_string(&text);
}

/* Sources for another target, or from another version, would join the build. */
static void retire_other_stubs(Outputs *outputs)
{
    const StringList names = folder_entries(outputs->folder);
    for (int i = 0; i < names.count; i++) {
        if (string_starts_with(names.items[i], "milrt_") &&
            !table_get(&outputs->has_name, names.items[i])) {
            outputs_retire(outputs, names.items[i], RUNTIME_MARK);
        }
    }
}

void deliver_runtime(Outputs *outputs, const Platform *platform)
{
    bool *is_needed = NEW_ARRAY(bool, runtime_file_count);
    for (int i = 0; i < runtime_file_count; i++) {
        const RuntimeFile *file = &runtime_files[i];
        if (is_top_header(platform, file)) {
            outputs_add_text(outputs, file->path,
                             string_format(RUNTIME_MARK "#include \"%s\"\n", nested_name(file)));
            mark_with_includes(file, is_needed);
        } else if (runtime_needs_source(platform, file, false)) {
            const char *name = string_format("%s.c", runtime_flat_name(file));
            outputs_add_text(outputs, name, source_stub(platform, file));
            mark_with_includes(file, is_needed);
        }
    }
    for (int i = 0; i < runtime_file_count; i++) {
        if (is_needed[i]) {
            outputs_add_text(outputs, nested_name(&runtime_files[i]), runtime_files[i].text);
        }
    }
    retire_other_stubs(outputs);
}
