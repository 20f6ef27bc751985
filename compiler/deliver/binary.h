/* From compiled models to a program or a library. */
#ifndef MILC_DELIVER_BINARY_H
#define MILC_DELIVER_BINARY_H

#include "deliver/sources.h"
#include "deliver/weights_files.h"
#include "toolchain/toolchain.h"

typedef LIST(const Compilation *) CompilationList;

typedef struct {
    const Toolchain *toolchain;
    Product product;
    CompilationList models; /* one, for a program */
    WeightsMode weights;
} Binary;

/* Adds the file `name`, and what its user needs beside it: headers, or weights not linked in. */
void deliver_binary(Outputs *outputs, const char *name, const Binary *binary);

#endif
