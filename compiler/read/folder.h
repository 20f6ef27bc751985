/* Which files of a .mlmodelc or a .mlpackage hold the model. */
#ifndef MILC_READ_FOLDER_H
#define MILC_READ_FOLDER_H

#include "read/stage.h"

/* Either kind of folder, under any name. Fails, saying what is there, if it holds no model. */
Stage *folder_read(Source *source, const char *folder);

/* MIL text with no description. */
Stage *program_read(Source *source, const char *path);

/* The same, described by the metadata.json or coremldata.bin in `folder` if there is one. */
Stage *described_program_read(Source *source, const char *path, const char *folder, int depth);

/* A metadata.json with no program. */
Stage *metadata_read(Source *source, const char *path);

#endif
