/* The last stage: NAME.c and NAME.h. Both are the same however the weights are delivered. */
#ifndef MILC_EMIT_EMIT_H
#define MILC_EMIT_EMIT_H

#include "compile.h"

/* It declares `const milrt_model NAME_model`, which the source defines, and
 * `const unsigned char NAME_weights[]`, which NAME_weights.c defines if there is one. */
const char *emit_header(const Compilation *compilation);
const char *emit_source(const Compilation *compilation);

#endif
