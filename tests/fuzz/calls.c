/* Calls the functions of a compiled model with awkward arguments: any allowed shapes, and integers
 * that are small, negative or huge. Each buffer has exactly its size, for AddressSanitizer to
 * guard. Link it with a model named `model`. Its argument is the position of the function to call.
 */
#include "milrt_model.h"

#include <stdio.h>
#include <stdlib.h>

extern const milrt_model model_model;
extern const unsigned char model_weights[];

enum {
    CALLS = 40,
    MOST_ABOVE_LOWER = 6,
};

static uint32_t below(uint32_t limit)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 33) % limit;
}

static int32_t awkward_integer(uint32_t odds)
{
    static const int32_t NUMBERS[] = {1,  -1, 1,  -1,    2,       -2,        3,
                                      -3, 5,  -9, 65536, 1 << 30, INT32_MAX, INT32_MIN};
    return below(odds) == 0 ? NUMBERS[below(sizeof NUMBERS / sizeof NUMBERS[0])] : 0;
}

static size_t bytes_of(milrt_type type)
{
    if (type == MILRT_F32 || type == MILRT_I32 || type == MILRT_U32) {
        return 4;
    }
    return type == MILRT_F16 || type == MILRT_I16 || type == MILRT_U16 ? 2 : 1;
}

/* Most sizes lie `common` above their lower bound, so that inputs often agree. */
static milrt_argument new_argument(const milrt_tensor *tensor, uint32_t common)
{
    milrt_argument argument = {0};
    size_t count = 1;
    for (int axis = 0; axis < tensor->rank; axis++) {
        int64_t extent = tensor->upper[axis];
        if (tensor->flexible && tensor->role == MILRT_INPUT) {
            const uint32_t above = below(4) == 0 ? below(MOST_ABOVE_LOWER) : common;
            const int64_t wanted = (int64_t)tensor->lower[axis] + above;
            extent = wanted < extent ? wanted : extent;
        }
        argument.shape[axis] = (int32_t)extent;
        count *= (size_t)extent;
    }
    argument.data = calloc(count, bytes_of(tensor->type));
    for (size_t i = 0; tensor->role == MILRT_INPUT && i < count; i++) {
        if (tensor->type == MILRT_I32) {
            ((int32_t *)argument.data)[i] = awkward_integer(2);
        } else if (tensor->type == MILRT_F32) {
            ((float *)argument.data)[i] = (float)awkward_integer(2) / 2;
        } else if (tensor->type == MILRT_BOOL) {
            ((bool *)argument.data)[i] = below(2) == 0;
        }
    }
    return argument;
}

static milrt_status call_once(const milrt_function *function, const milrt_context *context)
{
    milrt_argument *arguments = calloc((size_t)function->tensor_count + 1, sizeof *arguments);
    const uint32_t common = below(MOST_ABOVE_LOWER);
    for (int i = 0; i < function->tensor_count; i++) {
        arguments[i] = new_argument(&function->tensors[i], common);
    }
    const milrt_status status = function->call(context, arguments);
    for (int i = 0; i < function->tensor_count; i++) {
        free(arguments[i].data);
    }
    free(arguments);
    return status;
}

int main(int argc, char **argv)
{
    const long position = argc == 2 ? strtol(argv[1], NULL, 10) : -1;
    if (position < 0 || position >= model_model.function_count) {
        return 2;
    }
    const milrt_function *function = &model_model.functions[position];
    const milrt_context context = {
        .weights = model_weights,
        .arena = aligned_alloc(model_model.alignment, function->arena_bytes),
        .arena_bytes = function->arena_bytes,
    };
    int succeeded = 0;
    for (int call = 0; call < CALLS; call++) {
        succeeded += call_once(function, &context) == MILRT_OK;
    }
    free(context.arena);
    printf("%s: %d of %d calls gave a result\n", function->name, succeeded, CALLS);
    return 0;
}
