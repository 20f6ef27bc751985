/* The choices that shape generated code. */
#ifndef MILC_BASE_OPTIONS_H
#define MILC_BASE_OPTIONS_H

#include "base/text.h"

#include <stdint.h>

/* What the stages need to know of a target. The toolchain knows the rest. */
typedef struct {
    const char *name;
    bool microcontroller;  /* plan for least RAM; weights have no padding and no extras */
    bool has_integer_dots; /* one of its instruction sets gains from int16 products */
} Target;

typedef struct {
    const char *name; /* a C identifier: the prefix of every file, symbol and macro */
    Target target;
    bool fast;             /* --precision fast */
    bool unfused;          /* one step for each primitive, as a reference for `verify` and tests */
    StringList functions;  /* empty for all */
    StringList shapes;     /* each as --shape takes it */
    StringList renames;    /* each as --rename takes it: OLD=NEW */
    int64_t default_bound; /* for sizes that the model does not bound; 0 for the usual one */
} Options;

/* Of the arena, of each buffer in it, and of the weights. */
static inline int64_t target_alignment(const Target *target)
{
    return target->microcontroller ? 16 : 64;
}

/* The lanes in one strip of a formula. */
static inline int64_t target_strip(const Target *target)
{
    return target->microcontroller ? 32 : 1024;
}

#endif
