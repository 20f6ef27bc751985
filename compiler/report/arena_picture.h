/* The arena over time, as SVG. */
#ifndef MILC_REPORT_ARENA_PICTURE_H
#define MILC_REPORT_ARENA_PICTURE_H

#include "compile.h"

/* A chart for each function. Time runs down, a row for each step, so that names stay level and
 * a long model only makes a long page. */
const char *arena_picture(const Compilation *compilation);

#endif
