/* What the program tells its user. Names and labels come from strangers, so control characters
 * are escaped. */
#ifndef MILRT_HOST_MESSAGE_H
#define MILRT_HOST_MESSAGE_H

#include <stdbool.h>

#ifdef __GNUC__
#define MILRT_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))
#else
#define MILRT_PRINTF(at)
#endif

/* A part of a line. What does not fit ends in "...". */
typedef struct {
    char text[400];
} milrt_phrase;

void milrt_phrase_add(milrt_phrase *phrase, const char *pattern, ...) MILRT_PRINTF(2);

/* One line on stdout. */
void milrt_print(const char *pattern, ...) MILRT_PRINTF(1);

/* One line on stderr. An error and its help return false, for the caller to return in turn. */
bool milrt_error(const char *pattern, ...) MILRT_PRINTF(1);
bool milrt_help(const char *pattern, ...) MILRT_PRINTF(1);
void milrt_note(const char *pattern, ...) MILRT_PRINTF(1);

#endif
