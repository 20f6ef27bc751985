/* Fuzzes the reader of PGM and PPM images. */
#include "input_files.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_input_file(milrt_read_image, data, size);
}
