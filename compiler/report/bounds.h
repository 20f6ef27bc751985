/* Telling the user of bounds that milc chose for them. */
#ifndef MILC_REPORT_BOUNDS_H
#define MILC_REPORT_BOUNDS_H

#include "compile.h"

/* A line for each input that neither the model nor the options bound; "" if there is none. */
const char *default_bound_notes(const Compilation *compilation);

#endif
