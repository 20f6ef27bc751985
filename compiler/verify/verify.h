/* Running a build beside recorded calls or beside a plain build of the same model. */
#ifndef MILC_VERIFY_VERIFY_H
#define MILC_VERIFY_VERIFY_H

#include "deliver/binary.h"

typedef struct {
    const Compilation *compilation;
    const Toolchain *toolchain;
    bool random_weights;
    StringList execution;   /* the program's options for threads and instructions */
    StringList inputs;      /* its options for inputs; empty for seeded ones */
    const char *recordings; /* their folder, or NULL */
    double min_snr;
    bool heeds_recorded_limits;
} Verification;

/* Prints its findings as it goes. Returns whether every output is as it should be. */
bool verify(const Verification *verification);

#endif
