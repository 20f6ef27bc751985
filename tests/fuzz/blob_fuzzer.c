/* Fuzzes the reader of weight files. The unused bytes 8 to 23 of the file's header choose the type,
 * the count and the offset of the value that is asked for. */
#include "read/blob.h"
#include "read/builder.h"
#include "read/source.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    REQUEST_BYTES = 24,
};

typedef struct {
    const char *path;
    const uint8_t *request;
} BlobCase;

static void read_blob(void *context)
{
    const BlobCase *fuzzed = context;
    const Dtype dtype = (Dtype)(fuzzed->request[8] % DTYPE_COUNT);
    const int64_t count = element_integer(DTYPE_UINT32, fuzzed->request, 3);
    const uint64_t offset = 64 + (uint64_t)element_integer(DTYPE_UINT64, fuzzed->request, 2);
    MilType *type = new_scalar_type(dtype);
    type_add_axis(type, count, (Place){0});
    MilValue value = {.type = type};
    source_set_blob(source_open(fuzzed->path), &value, ".", fuzzed->path, offset);
    const void *elements = mil_value_data(&value);
    if (count > 0) {
        (void)element_number(dtype, elements, 0);
        (void)element_number(dtype, elements, count - 1);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < REQUEST_BYTES) {
        return 0;
    }
    char path[] = "fuzzed-weights-XXXXXX";
    const int file = mkstemp(path);
    if (file < 0 || write(file, data, size) != (ssize_t)size || close(file) != 0) {
        perror(path);
        abort();
    }
    BlobCase fuzzed = {path, data};
    (void)attempt(read_blob, &fuzzed);
    memory_release();
    (void)remove(path);
    return 0;
}
