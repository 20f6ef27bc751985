/* Fuzzes the whole compiler, from MIL text to C and packed weights. */
#include "compiling.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    (void)fuzz_compile((const char *)data, size);
    memory_release();
    return 0;
}
