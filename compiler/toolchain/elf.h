/* Adding data to the end of a linked program. An assembler and a linker would each hold and write
 * a copy of it, which for gigabytes of weights is most of a build's time. */
#ifndef MILC_TOOLCHAIN_ELF_H
#define MILC_TOOLCHAIN_ELF_H

#include "base/file.h"

#include <stdint.h>

/* `program` has a one-byte placeholder at `address`, in a section of its own. This changes it so
 * that the `bytes` bytes that follow it in the file are loaded there instead. It returns false
 * unless that is a little-endian ELF64 file, and the placeholder is all of its last segment. */
bool elf_make_room(FileContents *program, uint64_t address, uint64_t bytes);

#endif
