/* Fuzzes the reader of .npy files. */
#include "input_files.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_input_file(milrt_read_npy, data, size);
}
