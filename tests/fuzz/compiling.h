/* Takes MIL text through every stage of the compiler, with stand-ins for its weight files. */
#ifndef MILC_TESTS_FUZZ_COMPILING_H
#define MILC_TESTS_FUZZ_COMPILING_H

#include "emit/emit.h"
#include "read/read.h"

#include <assert.h>

enum {
    FUZZ_MOST_WEIGHTS_BYTES = 1 << 20, /* more would only slow the search */
};

typedef struct {
    const char *text;
    size_t length;
} FuzzProgram;

static inline void fuzz_count_bytes(void *context, const void *bytes, size_t count)
{
    (void)bytes;
    *(int64_t *)context += (int64_t)count;
}

/* The length of the text picks the options, so that a search tries them all. */
static inline void fuzz_run_stages(void *context)
{
    const FuzzProgram *program = context;
    const size_t choice = program->length % 5;
    const Options options = {
        .name = "model",
        .target = {.name = "any", .microcontroller = choice == 0, .has_integer_dots = choice > 1},
        .fast = choice == 2,
        .unfused = choice == 3,
    };
    const Model *model = read_model_text("model.mil", program->text, program->length);
    const Compilation *compilation = compile_model(model, &options);
    (void)emit_header(compilation);
    (void)emit_source(compilation);
    if (compilation->weights->bytes <= FUZZ_MOST_WEIGHTS_BYTES) {
        int64_t written = 0;
        store_write(compilation->weights, true, fuzz_count_bytes, &written);
        assert(written == compilation->weights->bytes);
    }
}

/* The report, or NULL if the text compiles. */
static inline const char *fuzz_compile(const char *text, size_t length)
{
    return attempt(fuzz_run_stages, &(FuzzProgram){text, length});
}

#endif
