/* Fuzzes the reader of JSON and metadata.json. */
#include "reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_one_input(fuzz_metadata, data, size);
}
