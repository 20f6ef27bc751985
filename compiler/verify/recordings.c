#include "verify/recordings.h"

#include "base/file.h"
#include "read/json.h"
#include "system/folder.h"
#include "system/process.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* How far below a recording's own floor a result may be, in dB. */
static const double FLOOR_MARGIN = 3;

const char *tensor_path(const char *folder, const char *name)
{
    Text file = {0};
    for (const char *next = name; *next; next++) {
        const unsigned char byte = (unsigned char)*next;
        const bool is_special = byte < ' ' || strchr("/\\%", byte) || (next == name && byte == '.');
        text_format(&file, is_special ? "%%%02X" : "%c", byte);
    }
    return path_join(folder, string_format("%s.npy", text_string(&file)));
}

static StringList input_words(const char *folder, const FunctionSummary *function)
{
    StringList words = {0};
    for (int i = 0; i < function->inputs.count; i++) {
        const Feature *input = function->inputs.items[i].feature;
        const char *path = tensor_path(folder, input->name);
        if (path_exists(path)) {
            words_add(&words, "--input");
            words_add(&words, string_format("%s=%s", input->name, path));
        } else if (!input->optional) {
            fail("the recording lacks the input '%s': there is no '%s'", input->name, path);
        }
    }
    return words;
}

/* NULL if the model has it, but it was not chosen. */
static const FunctionSummary *function_called(const Summary *summary, const char *name,
                                              const char *path)
{
    for (int i = 0; i < summary->functions.count; i++) {
        if (string_equal(summary->functions.items[i].name, name)) {
            return &summary->functions.items[i];
        }
    }
    if (summary->options->functions.count == 0) {
        fail("'%s' records a call of '%s', but the model has no such function", path, name);
    }
    return NULL;
}

static int by_number(const void *a, const void *b)
{
    const char *first = ((const Call *)a)->name;
    const char *second = ((const Call *)b)->name;
    const unsigned long long first_number = strtoull(first, NULL, 10);
    const unsigned long long second_number = strtoull(second, NULL, 10);
    if (first_number != second_number) {
        return first_number < second_number ? -1 : 1;
    }
    return strcmp(first, second);
}

CallList recorded_calls(const char *folder, const Summary *summary)
{
    const StringList entries = folder_entries(folder);
    CallList calls = {0};
    for (int i = 0; i < entries.count; i++) {
        const char *name = entries.items[i];
        const char *path = path_join(folder, name);
        const size_t digits = strspn(name, "0123456789");
        const FunctionSummary *function = digits > 0 && name[digits] == '-' && path_is_folder(path)
                                              ? function_called(summary, name + digits + 1, path)
                                              : NULL;
        if (function) {
            const Call call = {name, function, input_words(path_join(path, "in"), function),
                               path_join(path, "out")};
            LIST_PUSH(calls, call);
        }
    }
    if (!calls.items) {
        report_error((Place){0}, "'%s' holds no recorded calls to replay", folder);
        report_help("each is a folder such as 00-main, with in/INPUT.npy and out/OUTPUT.npy");
        fail_reported();
    }
    qsort(calls.items, (size_t)calls.count, sizeof *calls.items, by_number);
    return calls;
}

static const Json *settings_in(const char *folder, const char *name)
{
    const char *path = path_join(folder, name);
    return path_exists(path) ? json_parse((Place){path, 1, 1}, file_map(path)) : NULL;
}

Standard recorded_standard(const char *folder, const Call *call, const char *output, Standard usual)
{
    const Json *floors = settings_in(folder, "floor.json");
    const Json *floor = floors ? json_member(json_member(floors, call->name), output) : NULL;
    if (floor && floor->kind == JSON_LITERAL) {
        usual.min_snr = fmin(usual.min_snr, strtod(floor->text, NULL) - FLOOR_MARGIN);
    }
    const Json *limits = settings_in(folder, "tolerance.json");
    if (limits) {
        usual.has_limits = true;
        usual.absolute = strtod(json_member(limits, "atol")->text, NULL);
        usual.relative = strtod(json_member(limits, "rtol")->text, NULL);
    }
    return usual;
}
