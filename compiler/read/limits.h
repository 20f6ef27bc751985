/* What the readers refuse at once, besides the limits of mil/program.h. MODELS.md states them. */
#ifndef MILC_READ_LIMITS_H
#define MILC_READ_LIMITS_H

#include <stdint.h>

enum {
    READ_MAX_PROGRAM_BYTES = 1 << 30,    /* which keeps every line and column within an int */
    READ_MAX_JSON_BYTES = 1 << 26,       /* the labels of the largest classifiers take 1 MB */
    READ_MAX_PROTOBUF_BYTES = INT32_MAX, /* the format's own limit */
    READ_MAX_NAME_BYTES = 4096,
    READ_MAX_WEIGHT_FILES = 16384, /* each one is a mapping */
    READ_MAX_STAGES = 256,         /* of a pipeline, nested ones included */
};

#endif
