/* Matching files to a function's inputs, or making inputs up. */
#include "call.h"
#include "formats.h"

#include <errno.h>
#include <string.h>

static bool list_inputs(const milrt_function *function)
{
    for (int i = 0; i < function->tensor_count; i++) {
        const milrt_tensor *tensor = &function->tensors[i];
        if (tensor->role == MILRT_INPUT) {
            milrt_help("--input %s=FILE takes %s%s", tensor->name, milrt_tensor_phrase(tensor).text,
                       tensor->optional ? ", and is optional" : "");
        }
    }
    return false;
}

/* The FILE of NAME=FILE, if NAME is that of the input. */
static const char *path_for(const milrt_tensor *tensor, const char *assignment)
{
    const size_t length = strlen(tensor->name);
    const bool matches = tensor->role == MILRT_INPUT &&
                         strncmp(assignment, tensor->name, length) == 0 &&
                         assignment[length] == '=';
    return matches ? assignment + length + 1 : NULL;
}

static bool check_name(const milrt_function *function, const char *assignment)
{
    for (int i = 0; i < function->tensor_count; i++) {
        if (path_for(&function->tensors[i], assignment)) {
            return true;
        }
    }
    milrt_error("function '%s' has no input named '%.*s'", function->name,
                (int)strcspn(assignment, "="), assignment);
    return list_inputs(function);
}

static bool read_input(const char *path, bool fit, milrt_array *array)
{
    const milrt_source source = {fopen(path, "rb"), path, fit};
    if (!source.stream) {
        return milrt_error("cannot open %s for input '%s': %s", path, array->tensor->name,
                           strerror(errno));
    }
    const bool done = milrt_read_any(&source, array);
    (void)fclose(source.stream);
    return done;
}

/* Integers are 0, which is a valid token, index or position, and bools are true. */
static bool seed_input(milrt_array *array, uint32_t seed)
{
    const milrt_tensor *tensor = array->tensor;
    if (!milrt_array_allocate(array, milrt_usual_shape(tensor), false)) {
        return false;
    }
    const char kind = milrt_type_of(tensor)->kind;
    const bool is_image = milrt_is_image(tensor);
    const size_t count = milrt_array_count(array);
    for (size_t i = 0; i < count; i++) {
        seed = seed * 1664525U + 1013904223U;
        const double number = is_image ? seed >> 24 : (seed >> 8) * 0x1p-23 - 1;
        (void)milrt_array_set(array, i, kind == 'f' ? number : kind == 'b');
    }
    return true;
}

static bool load_input(const milrt_call *call, int index)
{
    const milrt_options *options = call->options;
    milrt_array *array = &call->arrays[index];
    const milrt_tensor *tensor = array->tensor;
    for (int i = 0; i < options->input_count; i++) {
        const char *path = path_for(tensor, options->inputs[i]);
        if (path) {
            return read_input(path, options->fit, array);
        }
    }
    if (tensor->optional) {
        memcpy(array->shape, milrt_usual_shape(tensor), sizeof array->shape);
        return true;
    }
    if (options->input_count == 0) {
        return seed_input(array, (uint32_t)index * 0x9E3779B9U);
    }
    milrt_error("input '%s' of function '%s' is missing", tensor->name, call->function->name);
    return list_inputs(call->function);
}

bool milrt_load_inputs(milrt_call *call)
{
    const milrt_function *function = call->function;
    for (int i = 0; i < call->options->input_count; i++) {
        if (!check_name(function, call->options->inputs[i])) {
            return false;
        }
    }
    bool has_values = false;
    for (int i = 0; i < function->tensor_count; i++) {
        const milrt_tensor *tensor = &function->tensors[i];
        if (tensor->role == MILRT_INPUT) {
            if (!load_input(call, i)) {
                return false;
            }
            has_values = has_values || call->arrays[i].data;
        } else if (tensor->role == MILRT_OUTPUT &&
                   !milrt_array_allocate(&call->arrays[i], tensor->upper, false)) {
            return false;
        }
    }
    if (has_values && call->options->input_count == 0) {
        milrt_note("no --input was given, so the inputs are seeded: random floats, and integers 0");
    }
    return true;
}
