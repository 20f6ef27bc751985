/* Fuzzes the reader of WAV files. */
#include "input_files.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_input_file(milrt_read_wave, data, size);
}
