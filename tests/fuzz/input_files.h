/* What the fuzzers of the per-model program's readers share. They build with runtime/host and
 * runtime/core/run.c, and are best run with -close_fd_mask=2, which silences the refusals. */
#ifndef MILC_TESTS_FUZZ_INPUT_FILES_H
#define MILC_TESTS_FUZZ_INPUT_FILES_H

#include "host/formats.h"

#include <stdlib.h>

typedef bool InputReader(const milrt_source *source, milrt_array *array);

static const milrt_tensor fuzzed_tensors[] = {
    {"scalar", .type = MILRT_F32},
    {"fixed", .type = MILRT_I32, .rank = 2, .upper = {2, 3}},
    {"flags", .type = MILRT_BOOL, .rank = 1, .flexible = true, .upper = {3000}},
    {"ranged", .type = MILRT_F16, .rank = 3, .flexible = true, .upper = {2, 3, 50}},
    {"stereo", .type = MILRT_F32, .rank = 2, .upper = {9, 2}},
    {"listed", .type = MILRT_F32, .rank = 1, .flexible = true, .upper = {8}, .lower = {2},
     .enumerated_count = 2, .enumerated = (const int32_t[]){2, 8}},
    {"grey", .meaning = MILRT_GREY_IMAGE, .type = MILRT_F16, .rank = 4, .upper = {1, 1, 5, 3}},
    {"colour", .meaning = MILRT_BGR_IMAGE, .type = MILRT_F32, .rank = 4, .flexible = true,
     .upper = {1, 3, 9, 9}, .lower = {1, 3, 0, 2}},
};

/* Offers the file to every tensor. What is accepted must have a shape that the tensor allows. */
static inline int fuzz_input_file(InputReader *read, const uint8_t *data, size_t size)
{
    for (size_t i = 0; i < 2 * sizeof fuzzed_tensors / sizeof fuzzed_tensors[0]; i++) {
        const milrt_source source = {fmemopen((void *)data, size, "rb"), "input", i % 2 == 1};
        if (!source.stream) {
            break;
        }
        milrt_array array = {.tensor = &fuzzed_tensors[i / 2]};
        int32_t nearest[MILRT_MAX_RANK];
        if (read(&source, &array) && !milrt_nearest_shape(array.tensor, array.shape, nearest)) {
            abort();
        }
        milrt_array_free(&array);
        (void)fclose(source.stream);
    }
    return 0;
}

#endif
