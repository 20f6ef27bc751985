#include "system/progress.h"

#include <stdio.h>
#include <unistd.h>

/* Short enough not to wrap, which would leave lines behind. */
enum {
    LINE_BYTES = 72,
};

static bool is_shown;

void progress_show(const char *pattern, ...)
{
    if (!isatty(STDERR_FILENO)) {
        return;
    }
    char line[LINE_BYTES];
    va_list arguments;
    va_start(arguments, pattern);
    (void)vsnprintf(line, sizeof line, pattern, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "\rmilc: %-*s\r", LINE_BYTES, line);
    is_shown = true;
}

void progress_clear(void)
{
    if (is_shown) {
        (void)fprintf(stderr, "\r      %*s\r", LINE_BYTES, "");
        is_shown = false;
    }
}
