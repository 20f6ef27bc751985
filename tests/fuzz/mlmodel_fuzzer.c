/* Fuzzes the reader of protobuf models. */
#include "reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_one_input(fuzz_mlmodel, data, size);
}
