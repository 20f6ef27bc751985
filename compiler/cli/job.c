#include "cli/job.h"

#include "base/file.h"
#include "base/identifier.h"
#include "deliver/depfile.h"
#include "read/blob.h"
#include "read/read.h"
#include "report/bounds.h"
#include "report/budget.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    LONGEST_NAME = 100,
};

static const struct {
    const char *name;
    WeightsMode mode;
} weights_modes[] = {
    {"embed", {WEIGHTS_EMBED, false}}, {"array", {WEIGHTS_ARRAY, false}},
    {"file", {WEIGHTS_FILE, false}},   {"none", {WEIGHTS_NONE, false}},
    {"random", {WEIGHTS_EMBED, true}},
};

/* With -IDIR, a NAME.h of one of these names would hide a header of the C library. */
static const char system_headers[] =
    " alloca assert complex cpuid ctype endian errno features fenv float inttypes iso646 limits"
    " locale malloc math memory newlib pthread sched setjmp signal stdalign stdarg stdatomic"
    " stdbool stddef stdint stdio stdlib string strings tgmath threads time unistd wchar wctype ";

static WeightsMode parse_weights(const Arguments *arguments, const Platform *platform)
{
    const char *name = argument_value(arguments, OPTION_WEIGHTS,
                                      platform->target.microcontroller ? "array" : "embed");
    for (int i = 0; i < COUNT_OF(weights_modes); i++) {
        if (string_equal(weights_modes[i].name, name)) {
            return weights_modes[i].mode;
        }
    }
    fail_usage("--weights is '%s', but must be embed, array, file, none or random", name);
}

/* 0 unless it is nothing or one of B, K, KB, KiB, M and so on. */
static double unit_bytes(const char *unit)
{
    const char *letters = "KMG";
    const char *letter = *unit ? strchr(letters, toupper((unsigned char)*unit)) : NULL;
    const char *rest = letter ? unit + 1 : unit;
    if (*rest && strcasecmp(rest, "B") != 0 && !(letter && strcasecmp(rest, "iB") == 0)) {
        return 0;
    }
    return letter ? 1024 << (10 * (letter - letters)) : 1;
}

static int64_t parse_limit(const Arguments *arguments, OptionId option)
{
    const char *text = argument_value(arguments, option, NULL);
    if (!text) {
        return INT64_MAX;
    }
    const char *digits = string_copy(text, strspn(text, "0123456789."));
    char *end = NULL;
    const double unit = unit_bytes(text + strlen(digits));
    const double bytes = strtod(digits, &end) * unit;
    if (end == digits || *end || unit == 0 || bytes > 1e18) {
        fail_usage("%s is '%s', but must be a size such as 65536, 64K or 1.5M", option_name(option),
                   text);
    }
    return (int64_t)bytes;
}

static int64_t parse_default_bound(const Arguments *arguments)
{
    const char *text = argument_value(arguments, OPTION_DEFAULT_BOUND, NULL);
    if (!text) {
        return 0;
    }
    char *end = NULL;
    const int64_t bound = strtoll(text, &end, 10);
    if (*end || bound < 1 || bound > MIL_MAX_ELEMENTS) {
        fail_usage("--default-bound is '%s', but must be from 1 to %d", text, MIL_MAX_ELEMENTS);
    }
    return bound;
}

static void check_pairs(const Arguments *arguments, OptionId option, const char *example)
{
    const StringList *values = &arguments->values[option];
    for (int i = 0; i < values->count; i++) {
        const char *equals = strrchr(values->items[i], '=');
        if (!equals || equals == values->items[i] || !equals[1]) {
            fail_usage("%s is '%s', but must be of the form %s", option_name(option),
                       values->items[i], example);
        }
    }
}

static bool is_name_of_runtime(const char *name)
{
    return strncasecmp(name, "milrt", strlen("milrt")) == 0;
}

static void check_names(const Arguments *arguments)
{
    const StringList *names = &arguments->values[OPTION_NAME];
    if (names->count > 0 && names->count != arguments->operands.count) {
        fail_usage("give --name once for each model, or not at all");
    }
    for (int i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        size_t length = 0;
        while (isalnum((unsigned char)name[length]) || name[length] == '_') {
            length++;
        }
        if (name[length] || isdigit((unsigned char)name[0]) || length > LONGEST_NAME) {
            fail_usage("--name is '%s', but must be a C identifier of at most %d characters", name,
                       LONGEST_NAME);
        }
        if (is_name_of_runtime(name)) {
            fail_usage("--name is '%s', but names that start with milrt are the runtime's", name);
        }
    }
}

/* What the options say of every model. */
static Options common_options(const Arguments *arguments, const Platform *platform)
{
    const char *precision = argument_value(arguments, OPTION_PRECISION, "faithful");
    if (!string_equal(precision, "faithful") && !string_equal(precision, "fast")) {
        fail_usage("--precision is '%s', but must be faithful or fast", precision);
    }
    check_pairs(arguments, OPTION_SHAPE, "tokens=1x128");
    check_pairs(arguments, OPTION_RENAME, "var_12=logits");
    check_names(arguments);
    return (Options){.target = platform->target,
                     .fast = string_equal(precision, "fast"),
                     .unfused = argument_is_given(arguments, OPTION_UNFUSED),
                     .default_bound = parse_default_bound(arguments)};
}

static const char *default_name(const Model *model)
{
    const char *name = identifier_words(model->name);
    const bool is_taken = strstr(system_headers, string_format(" %s ", name)) != NULL;
    if (isdigit((unsigned char)name[0]) || is_name_of_runtime(name) || is_taken) {
        return string_format("model_%s", name);
    }
    return name;
}

static bool has_feature(const FeatureList *features, const char *name)
{
    for (int i = 0; i < features->count; i++) {
        if (string_equal(features->items[i].name, name)) {
            return true;
        }
    }
    return false;
}

/* Whether the model has the function, or else the tensor before the =, that `value` names. */
static bool concerns(const Model *model, OptionId option, const char *value)
{
    const char *equals = option == OPTION_FUNCTION ? NULL : strrchr(value, '=');
    const char *tensor = equals ? string_copy(value, (size_t)(equals - value)) : NULL;
    for (int i = 0; i < model->functions.count; i++) {
        const ModelFunction *function = &model->functions.items[i];
        if (!tensor ? string_equal(function->name, value)
                    : has_feature(&function->inputs, tensor) ||
                          (option == OPTION_RENAME && (has_feature(&function->outputs, tensor) ||
                                                       has_feature(&function->states, tensor)))) {
            return true;
        }
    }
    return false;
}

/* A value goes to the models that it concerns. If there are none it goes to all, to be refused. */
static StringList values_for(const Job *job, int index, OptionId option)
{
    const StringList *values = &job->arguments->values[option];
    StringList chosen = {0};
    for (int i = 0; i < values->count; i++) {
        bool concerns_any = false;
        for (int other = 0; other < job->count; other++) {
            concerns_any = concerns_any || concerns(job->models[other], option, values->items[i]);
        }
        if (!concerns_any || concerns(job->models[index], option, values->items[i])) {
            LIST_PUSH(chosen, values->items[i]);
        }
    }
    return chosen;
}

/* Macros, and files on some systems, ignore case. */
static void check_names_differ(const Job *job)
{
    for (int i = 0; i < job->count; i++) {
        for (int other = 0; other < job->count; other++) {
            const char *name = job->options[other].name;
            const char *weights = string_format("%s_weights", name);
            if ((other < i && strcasecmp(job->options[i].name, name) == 0) ||
                strcasecmp(job->options[i].name, weights) == 0) {
                fail_usage("'%s' and '%s' would both write %s.c: give each a --name",
                           job->arguments->operands.items[other], job->arguments->operands.items[i],
                           job->options[i].name);
            }
        }
    }
}

Job job_read(const Arguments *arguments)
{
    const char *target = argument_value(arguments, OPTION_TARGET, "portable");
    Job job = {arguments, platform_find(target), .count = arguments->operands.count};
    if (!job.platform) {
        fail_usage("--target is '%s', but must be one of %s", target, platform_names());
    }
    job.weights = parse_weights(arguments, job.platform);
    job.max_ram = parse_limit(arguments, OPTION_MAX_RAM);
    job.max_flash = parse_limit(arguments, OPTION_MAX_FLASH);
    const Options common = common_options(arguments, job.platform);

    job.models = NEW_ARRAY(const Model *, job.count);
    for (int i = 0; i < job.count; i++) {
        job.models[i] = read_model(arguments->operands.items[i]);
    }
    const StringList *names = &arguments->values[OPTION_NAME];
    job.options = NEW_ARRAY(Options, job.count);
    for (int i = 0; i < job.count; i++) {
        Options *options = &job.options[i];
        *options = common;
        options->name = names->count > 0 ? names->items[i] : default_name(job.models[i]);
        options->functions = values_for(&job, i, OPTION_FUNCTION);
        options->shapes = values_for(&job, i, OPTION_SHAPE);
        options->renames = values_for(&job, i, OPTION_RENAME);
    }
    check_names_differ(&job);
    return job;
}

CompilationList job_compile(const Job *job)
{
    CompilationList compilations = {0};
    for (int i = 0; i < job->count; i++) {
        LIST_PUSH(compilations, compile_model(job->models[i], &job->options[i]));
        (void)fputs(default_bound_notes(compilations.items[i]), stderr);
    }
    check_budget(compilations.items, compilations.count, job->max_ram, job->max_flash);
    return compilations;
}

const Toolchain *job_toolchain(const Job *job)
{
    return toolchain_find(job->platform, argument_value(job->arguments, OPTION_CC, NULL),
                          &job->arguments->values[OPTION_CFLAGS]);
}

StringList job_input_files(const Job *job)
{
    StringList files = {0};
    for (int i = 0; i < job->count; i++) {
        const Model *model = job->models[i];
        words_add_all(&files, &model->source_files);
        for (int j = 0; j < model->blob_files.count && weights_are_read(job->weights); j++) {
            words_add(&files, blob_file_path(model->blob_files.items[j]));
        }
    }
    return files;
}

void job_commit(const Job *job, Outputs *outputs, const char *target)
{
    const char *path = argument_value(job->arguments, OPTION_DEPFILE, NULL);
    if (!path) {
        outputs_commit(outputs);
        return;
    }
    const StringList inputs = job_input_files(job);
    const char *name = path_last_name(path);
    Outputs *depfile = outputs_staged(path_folder(path), string_format("%s-depfile", name));
    outputs_add_text(depfile, name, depfile_text(target, &inputs));
    outputs_commit(outputs);
    outputs_commit(depfile);
}
