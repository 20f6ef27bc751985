/* Small functions that between them have every kind of tensor. */
#include "host/toy.h"

#include "host/program.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    ARENA_BYTES = 128,
    THREAD_BYTES = 64,
};

/* Gives its first input back as its second tensor. */
static void echo(milrt_argument *arguments, int rank, size_t bytes)
{
    for (int axis = 0; axis < rank; axis++) {
        bytes *= (size_t)arguments[0].shape[axis];
        arguments[1].shape[axis] = arguments[0].shape[axis];
    }
    memcpy(arguments[1].data, arguments[0].data, bytes);
}

static void report(const milrt_context *context, const char *name)
{
    if (context->observer) {
        context->observer(context->observer_user, &(milrt_step_report){name, "map", 12, 48});
    }
}

static const milrt_tensor scale_tensors[] = {
    {"x", MILRT_INPUT, .type = MILRT_F32, .rank = 2, .upper = {2, 3}},
    {"gain", MILRT_INPUT, .type = MILRT_F32, .optional = true},
    {"y", MILRT_OUTPUT, .type = MILRT_F32, .rank = 2, .upper = {2, 3}},
};

static milrt_status call_scale(const milrt_context *context, milrt_argument *arguments)
{
    CHECK_INTEGER(context->arena_bytes, ARENA_BYTES + (context->threads - 1) * THREAD_BYTES);
    CHECK((uintptr_t)context->arena % 64 == 0 && (uintptr_t)arguments[0].data % 64 == 0);
    CHECK(((const milrt_weights_header *)context->weights)->layout == TOY_LAYOUT);
    memset(context->arena, 1, context->arena_bytes);
    const float gain = arguments[1].data ? *(float *)arguments[1].data : 1;
    for (int i = 0; i < 6; i++) {
        ((float *)arguments[2].data)[i] = gain * ((float *)arguments[0].data)[i];
        report(context, i == 0 ? "first" : "others");
    }
    return MILRT_OK;
}

static const milrt_tensor count_tensors[] = {
    {"calls", MILRT_STATE, .type = MILRT_I32, .rank = 1, .upper = {1}},
    {"sum", MILRT_STATE, .type = MILRT_I32, .rank = 1, .upper = {1}},
    {"step", MILRT_INPUT, .type = MILRT_I16, .rank = 1, .upper = {1}},
    {"../total\n", MILRT_OUTPUT, .type = MILRT_I32},
};

/* A negative step fails, after the state has changed. */
static milrt_status call_count(const milrt_context *context, milrt_argument *arguments)
{
    (void)context;
    const int16_t step = *(int16_t *)arguments[2].data;
    ++*(int32_t *)arguments[0].data;
    *(int32_t *)arguments[1].data += step;
    *(int32_t *)arguments[3].data = *(int32_t *)arguments[1].data;
    return step < 0 ? MILRT_BAD_INDEX : MILRT_OK;
}

static const milrt_tensor halves_tensors[] = {
    {"x", MILRT_INPUT, .type = MILRT_F16, .rank = 1, .flexible = true, .upper = {20},
     .usual = {12}},
    {"y", MILRT_OUTPUT, .type = MILRT_F16, .rank = 1, .flexible = true, .upper = {20}},
};

/* Seven elements fail. */
static milrt_status call_halves(const milrt_context *context, milrt_argument *arguments)
{
    (void)context;
    echo(arguments, 1, sizeof(milrt_f16));
    return arguments[0].shape[0] == 7 ? MILRT_BAD_SHAPE : MILRT_OK;
}

static const milrt_tensor sound_tensors[] = {
    {"x", MILRT_INPUT, .type = MILRT_F32, .rank = 2, .flexible = true, .upper = {1, 4},
     .lower = {1, 2}, .usual = {1, 2}, .enumerated_count = 2,
     .enumerated = (const int32_t[]){1, 2, 1, 4}},
    {"y", MILRT_OUTPUT, .type = MILRT_F32, .rank = 2, .flexible = true, .upper = {1, 4}},
};

static milrt_status call_sound(const milrt_context *context, milrt_argument *arguments)
{
    (void)context;
    echo(arguments, 2, sizeof(float));
    return MILRT_OK;
}

static const milrt_tensor colour_tensors[] = {
    {"x", MILRT_INPUT, MILRT_BGR_IMAGE, MILRT_F32, 4, .upper = {1, 3, 1, 2}},
    {"y", MILRT_OUTPUT, MILRT_BGR_IMAGE, MILRT_F32, 4, .upper = {1, 3, 1, 2}},
};

static const milrt_tensor grey_tensors[] = {
    {"x", MILRT_INPUT, MILRT_GREY_IMAGE, MILRT_F32, 4, .upper = {1, 1, 1, 4}},
    {"y", MILRT_OUTPUT, MILRT_GREY_IMAGE, MILRT_F32, 4, .upper = {1, 1, 1, 4}},
};

static milrt_status call_picture(const milrt_context *context, milrt_argument *arguments)
{
    (void)context;
    echo(arguments, 4, sizeof(float));
    return MILRT_OK;
}

static const milrt_tensor see_tensors[] = {
    {"label", MILRT_OUTPUT, MILRT_LABEL, .type = MILRT_I32},
    {"odds", MILRT_OUTPUT, MILRT_PROBABILITIES, MILRT_F32, 1, .upper = {3}},
    {"scores", MILRT_OUTPUT, MILRT_BOX_SCORES, MILRT_F32, 2, .flexible = true, .upper = {9, 3}},
    {"boxes", MILRT_OUTPUT, MILRT_BOXES, MILRT_F32, 2, .flexible = true, .upper = {9, 4}},
};

static milrt_status call_see(const milrt_context *context, milrt_argument *arguments)
{
    (void)context;
    *(int32_t *)arguments[0].data = 1;
    memcpy(arguments[1].data, (float[]){0.25F, 0.5F, 0.25F}, 3 * sizeof(float));
    memcpy(arguments[2].data, (float[]){0.75F, 0, 0, 0, 0.25F, 0.5F}, 6 * sizeof(float));
    memcpy(arguments[3].data, (float[]){1, 2, 3, 4, 5, 6, 7, 8}, 8 * sizeof(float));
    arguments[2].shape[0] = 2;
    arguments[3].shape[0] = 2;
    return MILRT_OK;
}

#define FUNCTION(name, call)                                                             \
    {                                                                                    \
#name, COUNT_OF(name##_tensors), name##_tensors, ARENA_BYTES, THREAD_BYTES, call \
    }

static const milrt_function functions[] = {
    FUNCTION(count, call_count), FUNCTION(scale, call_scale),    FUNCTION(halves, call_halves),
    FUNCTION(sound, call_sound), FUNCTION(colour, call_picture), FUNCTION(grey, call_picture),
    FUNCTION(see, call_see),
};

const milrt_model toy_model = {
    .name = "toy",
    .function_count = COUNT_OF(functions),
    .functions = functions,
    .default_function = 1,
    .alignment = 64,
    .weights_bytes = 32,
    .weights_layout = TOY_LAYOUT,
    .label_count = 3,
    .labels = (const char *const[]){"cat", "\xC3\xA9\xF0\x9F\x90\x95", "\x1B[2J"},
};

/* Running. */

static int redirect(int descriptor, const char *path)
{
    const int saved = dup(descriptor);
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    CHECK(saved >= 0 && file >= 0 && dup2(file, descriptor) >= 0 && close(file) == 0);
    return saved;
}

static ToyRun run_with(const void *weights, const char *words)
{
    LIST(char *) argv = {0};
    char *line = (char *)string_format("./toy %s", words);
    for (char *word = strtok(line, " "); word; word = strtok(NULL, " ")) {
        LIST_PUSH(argv, word);
    }
    const int out = redirect(STDOUT_FILENO, "stdout.txt");
    const int errors = redirect(STDERR_FILENO, "stderr.txt");
    const int status = milrt_program_main(&toy_model, weights, argv.count, argv.items);
    (void)fflush(stdout);
    CHECK(dup2(out, STDOUT_FILENO) >= 0 && dup2(errors, STDERR_FILENO) >= 0);
    CHECK(close(out) == 0 && close(errors) == 0);
    const Text printed = toy_load("stdout.txt");
    const Text reported = toy_load("stderr.txt");
    return (ToyRun){status, text_string(&printed), text_string(&reported)};
}

ToyRun toy_run(const char *words)
{
    static const milrt_weights_header weights = {.layout = TOY_LAYOUT};
    return run_with(&weights, words);
}

ToyRun toy_run_without_weights(const char *words)
{
    return run_with(NULL, words);
}

void toy_check_fails(const char *file, int line, const char *words, int status, const char *message)
{
    const ToyRun run = toy_run(words);
    check_contains(file, line, run.errors, message);
    check_integer(file, line, "the exit status", run.status, status);
}

/* Files. */

void toy_save(const char *path, const void *bytes, size_t count)
{
    FILE *file = fopen(path, "wb");
    CHECK(file && fwrite(bytes, 1, count, file) == count && fclose(file) == 0);
}

void toy_save_npy(const char *path, const char *dictionary, const void *data, size_t bytes)
{
    Text file = {0};
    text_add_bytes(&file, "\x93NUMPY\1\0", 8);
    text_add_bytes(&file, &(uint16_t){(uint16_t)strlen(dictionary)}, 2);
    text_add(&file, dictionary);
    text_add_bytes(&file, data, bytes);
    toy_save(path, file.bytes, file.length);
}

Text toy_load(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        FAIL("%s is missing", path);
    }
    Text text = {0};
    char chunk[1024];
    for (size_t count = 0; (count = fread(chunk, 1, sizeof chunk, file)) > 0;) {
        text_add_bytes(&text, chunk, count);
    }
    CHECK(fclose(file) == 0);
    return text;
}

const void *toy_load_npy(const char *path, const char *type, const char *shape, size_t bytes)
{
    const Text file = toy_load(path);
    CHECK_INTEGER(file.length, 128 + bytes);
    CHECK(file.bytes && memcmp(file.bytes, "\x93NUMPY\1\0\x76\0", 10) == 0);
    const char *header =
        string_format("{'descr': '%s', 'fortran_order': False, 'shape': %s, }", type, shape);
    CHECK_STRING(string_copy(file.bytes + 10, 118), string_format("%-117s\n", header));
    return duplicate(file.bytes + 128, bytes);
}
