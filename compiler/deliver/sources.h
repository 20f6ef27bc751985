/* The C files that milc hands over: a model's own, and the runtime's. */
#ifndef MILC_DELIVER_SOURCES_H
#define MILC_DELIVER_SOURCES_H

#include "compile.h"
#include "system/outputs.h"
#include "toolchain/platform.h"

/* NAME.h, and NAME.c. */
void deliver_header(Outputs *outputs, const Compilation *compilation);
void deliver_source(Outputs *outputs, const Compilation *compilation);

/* The runtime's headers that the caller of a library includes. */
void deliver_public_headers(Outputs *outputs, const Platform *platform);

/* All of the runtime that the platform needs, arranged so that the folder's own C files are a
 * whole build. */
void deliver_runtime(Outputs *outputs, const Platform *platform);

#endif
