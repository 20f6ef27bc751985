/* What `milc inspect` prints. */
#ifndef MILC_REPORT_INSPECTION_H
#define MILC_REPORT_INSPECTION_H

#include "report/summary.h"

const char *inspection_text(const Summary *summary);
const char *inspection_json(const Summary *summary);

/* "array", "RGB image" and so on. */
const char *feature_kind_name(FeatureKind kind);

#endif
