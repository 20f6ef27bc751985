/* The targets, and what it takes to build for each. */
#ifndef MILC_TOOLCHAIN_PLATFORM_H
#define MILC_TOOLCHAIN_PLATFORM_H

#include "base/options.h"

/* A family of CPUs that one compiler serves. Lists are words between spaces. */
typedef struct {
    const char *name;
    const char *compilers; /* the usual cross compilers, in order of preference */
    const char *package;   /* Debian's name for the first */
    const char *emulator;  /* runs its programs on other CPUs */
} Architecture;

typedef struct {
    Target target;
    const Architecture *architecture; /* NULL for whichever the C compiler has */
    const char *instruction_sets;     /* the files in runtime/isa that it can use */
    const char *isa_macro;            /* narrows the runtime (see isa/select.h); may be NULL */
    const char *flags;                /* for the C compiler; may be NULL */
} Platform;

/* NULL if there is no such target. For "native" it asks the CPU. */
const Platform *platform_find(const char *name);

/* For messages: "portable, native, ...". */
const char *platform_names(void);

/* Whether its programs run on the CPU family that milc itself runs on. */
bool platform_is_host(const Platform *platform);

#endif
