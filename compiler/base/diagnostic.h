/* Errors in what milc was given. They name the place, what was found and what would work.
 * A fault in milc itself is an `assert`. */
#ifndef MILC_BASE_DIAGNOSTIC_H
#define MILC_BASE_DIAGNOSTIC_H

#include "base/text.h"

/* `file` is NULL for no place; `line` is 0 in a file that has no lines. */
typedef struct {
    const char *file;
    int line;
    int column;
} Place;

/* These add a line to the report and return, so that one run can list several errors. */
void report_error(Place place, const char *pattern, ...) PRINTF_LIKE(2);
void report_note(Place place, const char *pattern, ...) PRINTF_LIKE(2);
void report_help(const char *pattern, ...) PRINTF_LIKE(1);

/* These abandon the innermost attempt(). */
_Noreturn void fail(const char *pattern, ...) PRINTF_LIKE(1);
_Noreturn void fail_at(Place place, const char *pattern, ...) PRINTF_LIKE(2);
_Noreturn void fail_reported(void);

/* Runs `work`. Returns NULL if it ends, or the report if it fails; the next failure reuses the
 * report's memory. Control characters in the report are escaped, as models supply some of it. */
const char *attempt(void (*work)(void *), void *context);

#endif
