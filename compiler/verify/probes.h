/* Adding steps that summarize named values to two builds of one model. They only read, so each
 * build keeps its plan. */
#ifndef MILC_VERIFY_PROBES_H
#define MILC_VERIFY_PROBES_H

#include "compile.h"

typedef struct {
    const Node *node;
    const Step *step; /* that computed it */
    Step *own_step;
} Probe;

/* A probe's position is its number in the trace. */
typedef LIST(Probe) ProbeList;

/* Where they can, both builds probe a value under the same name of the model's. */
void add_probes(const Compilation *subject, const Compilation *reference, ProbeList *in_subject,
                ProbeList *in_reference);

/* Has them write their records to the file at `path`. */
void direct_probes(const ProbeList *probes, const char *path);

#endif
