/* Recorded calls: DIR/NN-FUNCTION/in/INPUT.npy and DIR/NN-FUNCTION/out/OUTPUT.npy. */
#ifndef MILC_VERIFY_RECORDINGS_H
#define MILC_VERIFY_RECORDINGS_H

#include "verify/agreement.h"

typedef struct {
    const char *name;
    const FunctionSummary *function;
    StringList words;     /* that give the program its inputs */
    const char *expected; /* the folder of its recorded outputs; NULL if it was not recorded */
} Call;

typedef LIST(Call) CallList;

/* In order of NN, leaving out calls of functions that were not compiled. */
CallList recorded_calls(const char *folder, const Summary *summary);

/* `usual`, as relaxed by the folder's floor.json or tolerance.json if it has one. */
Standard recorded_standard(const char *folder, const Call *call, const char *output,
                           Standard usual);

/* Where the program writes an output in `folder`. */
const char *tensor_path(const char *folder, const char *name);

#endif
