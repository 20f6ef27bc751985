#include "toolchain/runtime.h"

#include "base/file.h"
#include "base/hash.h"
#include "system/cache.h"
#include "system/outputs.h"
#include "system/progress.h"

#include <string.h>

typedef struct {
    const Toolchain *toolchain;
    const char *source_folder;
    bool with_program;
} RuntimeBuild;

bool runtime_file_is_hosted(const RuntimeFile *file)
{
    return string_starts_with(file->path, "host/");
}

static bool is_usable_instruction_set(const Platform *platform, const char *path)
{
    StringList names = {0};
    words_split(&names, platform->instruction_sets);
    for (int i = 0; i < names.count; i++) {
        if (string_equal(path, string_format("isa/%s.c", names.items[i]))) {
            return true;
        }
    }
    return false;
}

bool runtime_needs_source(const Platform *platform, const RuntimeFile *file, bool for_program)
{
    if (!string_ends_with(file->path, ".c")) {
        return false;
    }
    const bool is_bare = platform->target.microcontroller;
    if (string_starts_with(file->path, "board/")) {
        return is_bare && for_program;
    }
    if (string_equal(file->path, "host/pool.c")) {
        return !is_bare;
    }
    if (runtime_file_is_hosted(file)) {
        return for_program && !(is_bare && string_equal(file->path, "host/system_posix.c"));
    }
    return !string_starts_with(file->path, "isa/") ||
           is_usable_instruction_set(platform, file->path);
}

const RuntimeFile *runtime_file_find(const char *path)
{
    for (int i = 0; i < runtime_file_count; i++) {
        if (string_equal(runtime_files[i].path, path)) {
            return &runtime_files[i];
        }
    }
    return NULL;
}

const char *runtime_flat_name(const RuntimeFile *file)
{
    char *name = (char *)string_format("milrt_%s", file->path);
    for (char *slash = strchr(name, '/'); slash; slash = strchr(slash, '/')) {
        *slash = '_';
    }
    name[strcspn(name, ".")] = '\0';
    return name;
}

static uint64_t runtime_hash(void)
{
    uint64_t hash = 0;
    for (int i = 0; i < runtime_file_count; i++) {
        hash = hash_string(hash_string(hash, runtime_files[i].path), runtime_files[i].text);
    }
    return hash;
}

static void write_sources(const char *folder, const void *unused)
{
    (void)unused;
    Outputs *outputs = outputs_private(folder);
    for (int i = 0; i < runtime_file_count; i++) {
        outputs_add_text(outputs, runtime_files[i].path, runtime_files[i].text);
    }
}

const char *runtime_sources(void)
{
    return cache_entry("sources", runtime_hash(), write_sources, NULL);
}

static const char *object_path(const char *folder, const RuntimeFile *file)
{
    return path_join(folder, string_format("%s.o", runtime_flat_name(file)));
}

/* There are few files, and fewer that take long, so all are started at once. */
static void compile_sources(const char *folder, const void *context)
{
    const RuntimeBuild *build = context;
    const Platform *platform = build->toolchain->platform;
    LIST(Process *) processes = {0};
    for (int i = 0; i < runtime_file_count; i++) {
        const RuntimeFile *file = &runtime_files[i];
        if (runtime_needs_source(platform, file, build->with_program)) {
            const char *source = path_join(build->source_folder, file->path);
            const char *object = object_path(folder, file);
            LIST_PUSH(processes, toolchain_start_compiling(build->toolchain, source, object,
                                                           &(StringList){0}));
        }
    }
    for (int i = 0; i < processes.count; i++) {
        progress_show("compiling the runtime for %s, once: %d of %d files", platform->target.name,
                      i, processes.count);
        tool_finish(processes.items[i]);
    }
}

StringList runtime_objects(const Toolchain *toolchain, const char *source_folder, Product product)
{
    /* A library for a microcontroller must build with a compiler that has no newlib. */
    const RuntimeBuild build = {toolchain, source_folder,
                                product == PRODUCT_PROGRAM ||
                                    !toolchain->platform->target.microcontroller};
    const uint64_t key = hash_integer(runtime_hash(), toolchain->identity);
    const char *folder =
        cache_entry("runtime", hash_integer(key, build.with_program), compile_sources, &build);
    StringList objects = {0};
    for (int i = 0; i < runtime_file_count; i++) {
        if (runtime_needs_source(toolchain->platform, &runtime_files[i],
                                 product == PRODUCT_PROGRAM)) {
            words_add(&objects, object_path(folder, &runtime_files[i]));
        }
    }
    return objects;
}
