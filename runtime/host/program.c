/* The course of one run: weights, inputs and state in, one call, results out. */
#include "program.h"

#include "folders.h"
#include "system.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXIT_DONE,
    EXIT_FAILED,
    EXIT_USAGE,
};

typedef struct {
    milrt_call call;
    milrt_folders folders;
    const void *mapped;
    size_t mapped_bytes;
} Program;

static bool choose_function(milrt_call *call)
{
    const milrt_model *model = call->model;
    const char *name = call->options->function;
    milrt_phrase names = {""};
    for (int i = 0; i < model->function_count; i++) {
        const milrt_function *function = &model->functions[i];
        if (name ? strcmp(name, function->name) == 0 : i == model->default_function) {
            call->function = function;
            return true;
        }
        milrt_phrase_add(&names, "%s%s", i > 0 ? ", " : "", function->name);
    }
    milrt_error("model '%s' has no function named '%s'", model->name, name ? name : "");
    milrt_help("its functions are: %s", names.text);
    return false;
}

static bool map_weights(Program *program, const char *path)
{
    const milrt_model *model = program->call.model;
    program->mapped = milrt_system_map(path, &program->mapped_bytes);
    if (!program->mapped) {
        milrt_error("cannot read the weights file %s: %s", path,
                    errno == EINVAL ? "it is empty" : strerror(errno));
        return milrt_help("put %s.weights beside the program, or name it with --weights FILE",
                          model->name);
    }
    const milrt_weights_header *header = program->mapped;
    if (program->mapped_bytes < sizeof *header || header->magic != MILRT_WEIGHTS_MAGIC) {
        milrt_error("%s is not a weights file that milc wrote", path);
        return milrt_help("`milc build --weights file` writes %s.weights", model->name);
    }
    if (header->version != MILRT_WEIGHTS_VERSION || header->layout != model->weights_layout) {
        milrt_error("%s holds weights for another model, other options or another milc", path);
        return milrt_help("build the program and its weights together");
    }
    if (program->mapped_bytes < model->weights_bytes) {
        return milrt_error("%s is truncated: it has %.0f of its %.0f bytes", path,
                           (double)program->mapped_bytes, (double)model->weights_bytes);
    }
    program->call.context.weights = program->mapped;
    return true;
}

static bool find_weights(Program *program)
{
    const milrt_call *call = &program->call;
    if (call->options->weights_file) {
        return map_weights(program, call->options->weights_file);
    }
    if (call->context.weights) {
        return true;
    }
    char *own = milrt_system_program_path(call->options->program);
    const char *slash = own ? strrchr(own, '/') : NULL;
    char path[FILENAME_MAX];
    (void)snprintf(path, sizeof path, "%.*s%s.weights", slash ? (int)(slash + 1 - own) : 0,
                   slash ? own : "", call->model->name);
    free(own);
    return map_weights(program, path);
}

static bool make_arrays(milrt_call *call)
{
    const int count = call->function->tensor_count;
    call->arrays = calloc((size_t)count + 1, sizeof *call->arrays);
    call->arguments = calloc((size_t)count + 1, sizeof *call->arguments);
    for (int i = 0; call->arrays && i < count; i++) {
        call->arrays[i].tensor = &call->function->tensors[i];
    }
    return (call->arrays && call->arguments) || milrt_error("out of memory");
}

static bool make_context(milrt_call *call)
{
    const milrt_function *function = call->function;
    milrt_context *context = &call->context;
    context->isa = call->options->isa;
    context->threads = call->options->threads > 0 ? call->options->threads : milrt_system_cores();
    const size_t others = (size_t)context->threads - 1;
    if (others == 0 || function->thread_bytes <= (SIZE_MAX - function->arena_bytes) / others) {
        context->arena_bytes = function->arena_bytes + others * function->thread_bytes;
        context->arena = milrt_system_allocate(context->arena_bytes, false);
    }
    if (!context->arena) {
        milrt_error("out of memory for an arena of %.0f bytes",
                    (double)function->arena_bytes +
                        (double)others * (double)function->thread_bytes);
        return milrt_help("use fewer threads, or build with smaller bounds (--shape)");
    }
    return milrt_system_start_threads(context) ||
           milrt_error("cannot start %d threads; try --threads 1", context->threads);
}

/* Results are those of the first call. Timing repeats it, on the state that it leaves. */
static bool run(Program *program)
{
    milrt_call *call = &program->call;
    const milrt_options *options = call->options;
    const double start = milrt_system_milliseconds();
    if (!choose_function(call) || !find_weights(program) || !make_arrays(call) ||
        !milrt_load_inputs(call) || !milrt_load_state(&program->folders, call) ||
        !make_context(call)) {
        return false;
    }
    const double loaded = milrt_system_milliseconds();
    if (!milrt_invoke(call)) {
        return false;
    }
    const double first_ms = milrt_system_milliseconds() - loaded;
    if (!milrt_draft_results(&program->folders, call)) {
        return false;
    }
    milrt_print_results(call);
    return (!options->profile || milrt_profile(call)) &&
           (options->bench_runs == 0 || milrt_bench(call, loaded - start, first_ms));
}

static bool flush_output(void)
{
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           milrt_error("cannot write to standard output: %s", strerror(errno));
}

static void release(Program *program)
{
    milrt_call *call = &program->call;
    milrt_close_folders(&program->folders);
    milrt_system_stop_threads(&call->context);
    milrt_system_free(call->context.arena, call->context.arena_bytes);
    milrt_system_unmap(program->mapped, program->mapped_bytes);
    for (int i = 0; call->arrays && i < call->function->tensor_count; i++) {
        milrt_array_free(&call->arrays[i]);
    }
    free(call->arrays);
    free(call->arguments);
}

static bool obey(const milrt_model *model, const void *weights, const milrt_options *options)
{
    if (options->help) {
        milrt_print_usage(model, options->program);
        return flush_output();
    }
    Program program = {.call = {.model = model, .options = options, .context.weights = weights}};
    const bool done =
        run(&program) && flush_output() && milrt_publish_results(&program.folders, &program.call);
    release(&program);
    return done;
}

int milrt_program_main(const milrt_model *model, const void *weights, int argc, char **argv)
{
    milrt_options options;
    int status = EXIT_USAGE;
    if (milrt_parse_options(&options, argc, argv)) {
        status = obey(model, weights, &options) ? EXIT_DONE : EXIT_FAILED;
    }
    free((void *)options.inputs);
    return status;
}
