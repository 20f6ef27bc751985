/* The parts of the runtime, and its objects, which are compiled once and then cached. */
#ifndef MILC_TOOLCHAIN_RUNTIME_H
#define MILC_TOOLCHAIN_RUNTIME_H

#include "toolchain/runtime_files.h"
#include "toolchain/toolchain.h"

/* Whether `file` is a C source that a library for the platform needs, or with `for_program`,
 * that the per-model program does. */
bool runtime_needs_source(const Platform *platform, const RuntimeFile *file, bool for_program);

/* Whether it needs an operating system. */
bool runtime_file_is_hosted(const RuntimeFile *file);

/* NULL if there is none. */
const RuntimeFile *runtime_file_find(const char *path);

/* One name for all folders: "isa/avx2.c" gives "milrt_isa_avx2". */
const char *runtime_flat_name(const RuntimeFile *file);

/* A folder that holds all of its files. */
const char *runtime_sources(void);

StringList runtime_objects(const Toolchain *toolchain, const char *source_folder, Product product);

#endif
