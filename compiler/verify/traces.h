/* Reading what the probes wrote in one call, and finding the first value that went wrong. */
#ifndef MILC_VERIFY_TRACES_H
#define MILC_VERIFY_TRACES_H

#include "steps/trace.h"
#include "verify/probes.h"

typedef struct {
    const ProbeList *probes;
    const milrt_trace_record *records;
    int count;
} Trace;

Trace trace_read(const char *path, const ProbeList *probes);

/* Each adds a line about the first such value, and returns whether there was one. */

/* NaN, infinite, or too large for the fp16 that it is declared as. Masks hold minus infinity on
 * purpose, so that alone counts only `as_last_resort`. */
bool tell_first_overflow(Text *out, const Trace *trace, bool as_last_resort);
bool tell_first_divergence(Text *out, const Trace *subject, const Trace *reference, double min_snr);

#endif
