/* milc run */
#include "base/file.h"
#include "base/hash.h"
#include "base/version.h"
#include "cli/commands.h"
#include "cli/job.h"
#include "system/cache.h"
#include "system/progress.h"

enum {
    /* A larger file is known by its status: reading it would take longer than many a call. */
    LARGEST_HASHED_BYTES = 1 << 26,
};

static uint64_t hash_file(uint64_t hash, const char *path)
{
    FileContents contents;
    if (file_try_map(path, &contents) || contents.length > LARGEST_HASHED_BYTES) {
        return hash_file_status(hash, path);
    }
    return hash_bytes(hash, contents.bytes, contents.length);
}

/* It covers milc's own file, as two builds of one version may compile differently. */
static uint64_t program_key(const Job *job, const Toolchain *toolchain)
{
    const char *milc = program_find(job->arguments->milc);
    uint64_t key = hash_string(toolchain->identity, MILC_VERSION);
    key = hash_string(milc ? hash_file_status(key, milc) : key, job->options[0].name);
    const StringList options = arguments_in_groups(job->arguments, GROUP_MODEL);
    for (int i = 0; i < options.count; i++) {
        key = hash_string(key, options.items[i]);
    }
    const StringList files = job_input_files(job);
    for (int i = 0; i < files.count; i++) {
        key = hash_file(key, files.items[i]);
    }
    return key;
}

/* The weights stay in a file beside the program, which spares the linker's copies of them. */
static void build_program(const char *folder, const void *context)
{
    const Job *job = context;
    const CompilationList compilations = job_compile(job);
    const WeightsMode weights = {WEIGHTS_FILE, job->weights.random};
    const Binary binary = {job_toolchain(job), PRODUCT_PROGRAM, compilations, weights};
    deliver_binary(outputs_private(folder), job->options[0].name, &binary);
}

int command_run(const Arguments *arguments)
{
    if (arguments->values[OPTION_FUNCTION].count > 1) {
        fail_usage("'milc run' calls one function, so it takes --function once");
    }
    if (string_equal(argument_value(arguments, OPTION_WEIGHTS, ""), "none")) {
        fail_usage("a model cannot run with --weights none; --weights random gives it stand-ins");
    }
    const Job job = job_read(arguments);
    const Toolchain *toolchain = job_toolchain(&job);
    StringList command = toolchain_runner(toolchain);
    const char *folder = cache_entry("program", program_key(&job, toolchain), build_program, &job);
    progress_clear();

    const StringList options = arguments_in_groups(arguments, GROUP_PROGRAM);
    words_add(&command, path_join(folder, job.options[0].name));
    words_add_all(&command, &options);
    return program_run(&command);
}
