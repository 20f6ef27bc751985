/* Parsing the command line, and describing it. */
#include "options.h"

#include "../milrt_pool.h"
#include "array.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_BENCH_RUNS = 10000000,
};

typedef enum {
    OPTION_FUNCTION,
    OPTION_INPUT,
    OPTION_FIT,
    OPTION_OUTPUT,
    OPTION_STATE,
    OPTION_WEIGHTS,
    OPTION_THREADS,
    OPTION_ISA,
    OPTION_BENCH,
    OPTION_PROFILE,
    OPTION_HELP,
    OPTION_COUNT,
} Option;

static const struct {
    const char *name;
    const char *value; /* empty if it takes none */
    const char *purpose;
} table[OPTION_COUNT] = {
    [OPTION_FUNCTION] = {"--function", "F", "the function to call"},
    [OPTION_INPUT] = {"--input", "NAME=FILE",
                      "a .npy, PGM, PPM or WAV file; with none, seeded inputs"},
    [OPTION_FIT] = {"--fit", "", "resize an image, or pad or cut audio, to a size that fits"},
    [OPTION_OUTPUT] = {"--output", "DIR", "write DIR/<output>.npy, in place of a summary"},
    [OPTION_STATE] = {"--state", "DIR", "load and save DIR/<state>.npy; zero where absent"},
    [OPTION_WEIGHTS] = {"--weights", "FILE", "use this weights file"},
    [OPTION_THREADS] = {"--threads", "N", "default: one for each core"},
    [OPTION_ISA] = {"--isa", "ISA", "the widest instructions to use: scalar, avx2 or avx512"},
    [OPTION_BENCH] = {"--bench", "RUNS", "time so many further calls, and end with a line of JSON"},
    [OPTION_PROFILE] = {"--profile", "", "time each step"},
    [OPTION_HELP] = {"--help", "", "show this"},
};

static bool parse_count(Option option, const char *text, int limit, int *count)
{
    char *end = NULL;
    const long number = strtol(text, &end, 10);
    if (*end || number < 1 || number > limit) {
        return milrt_error("%s takes a whole number from 1 to %d, not '%s'", table[option].name,
                           limit, text);
    }
    *count = (int)number;
    return true;
}

static bool parse_isa(const char *text, milrt_isa *isa)
{
    static const char *const names[] = {
        [MILRT_ISA_SCALAR] = "scalar", [MILRT_ISA_AVX2] = "avx2", [MILRT_ISA_AVX512] = "avx512"};
    for (int i = MILRT_ISA_SCALAR; i <= MILRT_ISA_AVX512; i++) {
        if (strcmp(text, names[i]) == 0) {
            *isa = (milrt_isa)i;
            return true;
        }
    }
    return milrt_error("--isa takes scalar, avx2 or avx512, not '%s'", text);
}

static bool add_input(milrt_options *options, const char *text)
{
    const size_t length = strcspn(text, "=");
    if (!text[length] || !text[length + 1]) {
        return milrt_error("--input takes NAME=FILE, not '%s'", text);
    }
    for (int i = 0; options->inputs[i]; i++) {
        if (strncmp(options->inputs[i], text, length + 1) == 0) {
            return milrt_error("input '%.*s' is given twice", (int)length, text);
        }
    }
    options->inputs[options->input_count++] = text;
    return true;
}

static bool set_option(milrt_options *options, Option option, const char *value)
{
    switch (option) {
    case OPTION_INPUT:
        return add_input(options, value);
    case OPTION_THREADS:
        return parse_count(option, value, MILRT_MAX_THREADS, &options->threads);
    case OPTION_BENCH:
        return parse_count(option, value, MAX_BENCH_RUNS, &options->bench_runs);
    case OPTION_ISA:
        return parse_isa(value, &options->isa);
    case OPTION_FUNCTION:
        options->function = value;
        break;
    case OPTION_OUTPUT:
        options->output_folder = value;
        break;
    case OPTION_STATE:
        options->state_folder = value;
        break;
    case OPTION_WEIGHTS:
        options->weights_file = value;
        break;
    case OPTION_FIT:
        options->fit = true;
        break;
    case OPTION_PROFILE:
        options->profile = true;
        break;
    default:
        options->help = true;
        break;
    }
    return true;
}

/* Takes "--name value" or "--name=value" at argv[*next]. */
static bool parse_option(milrt_options *options, int argc, char **argv, int *next)
{
    const char *word = argv[(*next)++];
    word = strcmp(word, "-h") == 0 ? "--help" : word;
    const size_t length = strcspn(word, "=");
    for (int i = 0; i < OPTION_COUNT; i++) {
        if (strlen(table[i].name) != length || strncmp(word, table[i].name, length) != 0) {
            continue;
        }
        if (!table[i].value[0]) {
            return word[length] ? milrt_error("%s takes no value", table[i].name)
                                : set_option(options, (Option)i, "");
        }
        const char *value = word[length] ? word + length + 1 : "";
        if (!word[length] && *next < argc) {
            value = argv[(*next)++];
        }
        return value[0] ? set_option(options, (Option)i, value)
                        : milrt_error("%s needs a value: %s", table[i].name, table[i].value);
    }
    return milrt_error("unknown option '%s'", word);
}

bool milrt_parse_options(milrt_options *options, int argc, char **argv)
{
    *options = (milrt_options){.program = argc > 0 ? argv[0] : "model"};
    options->inputs = calloc((size_t)argc + 1, sizeof *options->inputs);
    if (!options->inputs) {
        return milrt_error("out of memory");
    }
    for (int next = 1; next < argc;) {
        if (!parse_option(options, argc, argv, &next)) {
            return milrt_help("--help lists the options, and the model's inputs and outputs");
        }
    }
    return true;
}

static void print_function(const milrt_function *function, bool is_default)
{
    static const char *const meanings[] = {
        [MILRT_ARRAY] = "",
        [MILRT_GREY_IMAGE] = ", a grey image",
        [MILRT_RGB_IMAGE] = ", an RGB image",
        [MILRT_BGR_IMAGE] = ", a BGR image",
        [MILRT_LABEL] = ", a label",
        [MILRT_PROBABILITIES] = ", one for each label",
        [MILRT_BOXES] = ", boxes",
        [MILRT_BOX_SCORES] = ", the boxes' scores",
    };
    (void)putchar('\n');
    milrt_print("Function %s%s:", function->name, is_default ? " (default)" : "");
    for (int i = 0; i < function->tensor_count; i++) {
        const milrt_tensor *tensor = &function->tensors[i];
        milrt_print("  %-6s %s: %s%s%s", milrt_role_name(tensor), tensor->name,
                    milrt_tensor_phrase(tensor).text, meanings[tensor->meaning],
                    tensor->optional ? ", optional" : "");
    }
}

static void print_example(const milrt_function *function, const char *program)
{
    milrt_phrase inputs = {""};
    for (int i = 0; i < function->tensor_count; i++) {
        const milrt_tensor *tensor = &function->tensors[i];
        if (tensor->role == MILRT_INPUT && !tensor->optional) {
            milrt_phrase_add(&inputs, " --input %s=%s.%s", tensor->name, tensor->name,
                             milrt_is_image(tensor) ? "ppm" : "npy");
        }
    }
    (void)puts("\nExample:");
    milrt_print("  %s%s --output out", program, inputs.text);
}

void milrt_print_usage(const milrt_model *model, const char *program)
{
    milrt_print("Usage: %s [OPTION]...", program);
    milrt_print("Runs the model '%s'.", model->name);
    (void)putchar('\n');
    for (int i = 0; i < OPTION_COUNT; i++) {
        const int width = 18 - (int)strlen(table[i].name);
        milrt_print("  %s %-*s %s", table[i].name, width, table[i].value, table[i].purpose);
    }
    for (int i = 0; i < model->function_count; i++) {
        print_function(&model->functions[i], i == model->default_function);
    }
    print_example(&model->functions[model->default_function], program);
}
