/* Fuzzes the reader of coremldata.bin. */
#include "reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_one_input(fuzz_coremldata, data, size);
}
