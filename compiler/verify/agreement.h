/* How well an output in a .npy file agrees with the one that was expected. */
#ifndef MILC_VERIFY_AGREEMENT_H
#define MILC_VERIFY_AGREEMENT_H

#include "report/summary.h"

/* In dB, for equal values. */
#define EXACT_SNR 200.0

typedef struct {
    double min_snr;
    /* If there are limits for each element, they take the place of `min_snr`. */
    bool has_limits;
    double absolute;
    double relative;
} Standard;

typedef struct {
    bool passes;
    bool is_finite;
    const char *figure;  /* "61.2 dB", "exact" */
    const char *problem; /* "" if it passes */
} Agreement;

Agreement agreement_of(const TensorSummary *output, const char *got_path, const char *wanted_path,
                       const Standard *standard);

/* From sums of squares. A signal of zeros counts as `count` ones. */
double snr_of(double signal, double noise, double count);
const char *snr_string(double snr);

#endif
