/* Fuzzes the reader of MIL text. */
#include "reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_one_input(fuzz_mil_text, data, size);
}
