/* The first stage: from files to a Model. */
#ifndef MILC_READ_READ_H
#define MILC_READ_READ_H

#include "mil/model.h"

/* Reads a .mlmodelc, a .mlpackage, or a program or metadata file under any name, and checks the
 * description against the program. It opens no weight file. */
const Model *read_model(const char *path);

/* The same for MIL text in memory. `path` names it in messages, and locates its weight files. */
const Model *read_model_text(const char *path, const char *text, size_t length);

#endif
