/* Printing lines. */
#include "message.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    LINE_BYTES = 1536,
};

void milrt_phrase_add(milrt_phrase *phrase, const char *pattern, ...)
{
    const size_t used = strlen(phrase->text);
    const size_t room = sizeof phrase->text - used;
    va_list arguments;
    va_start(arguments, pattern);
    const int wanted = vsnprintf(phrase->text + used, room, pattern, arguments);
    va_end(arguments);
    if ((size_t)wanted >= room) {
        memcpy(phrase->text + sizeof phrase->text - sizeof "...", "...", sizeof "...");
    }
}

static void put_line(FILE *stream, const char *prefix, const char *pattern, va_list arguments)
{
    char line[LINE_BYTES];
    (void)vsnprintf(line, sizeof line, pattern, arguments);
    (void)fputs(prefix, stream);
    const char *plain = line;
    for (const char *next = line; *next; next++) {
        if ((unsigned char)*next < ' ' || *next == 0x7F) {
            (void)fprintf(stream, "%.*s\\x%02x", (int)(next - plain), plain, (unsigned)*next);
            plain = next + 1;
        }
    }
    (void)fprintf(stream, "%s\n", plain);
}

void milrt_print(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    put_line(stdout, "", pattern, arguments);
    va_end(arguments);
}

bool milrt_error(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    put_line(stderr, "error: ", pattern, arguments);
    va_end(arguments);
    return false;
}

bool milrt_help(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    put_line(stderr, "    help: ", pattern, arguments);
    va_end(arguments);
    return false;
}

void milrt_note(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    put_line(stderr, "note: ", pattern, arguments);
    va_end(arguments);
}
