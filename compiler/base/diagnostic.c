#include "base/diagnostic.h"

#include <assert.h>
#include <setjmp.h>
#include <stdio.h>

enum {
    LINE_BYTES = 2048,
    REPORT_BYTES = 1 << 16,
};

/* Static, so that running out of memory can be reported too. */
static char report[REPORT_BYTES];
static size_t report_length;
static jmp_buf *handler;

static void append(const char *string)
{
    for (; *string && report_length + 8 < REPORT_BYTES; string++) {
        const unsigned char byte = (unsigned char)*string;
        if (byte < ' ' || byte == 0x7F) {
            report_length += (size_t)snprintf(report + report_length, 8, "\\x%02x", byte);
        } else {
            report[report_length++] = *string;
        }
    }
}

static void add_line(const char *prefix, const char *pattern, va_list arguments)
{
    char message[LINE_BYTES];
    (void)vsnprintf(message, sizeof message, pattern, arguments);
    append(prefix);
    append(message);
    if (report_length + 1 < REPORT_BYTES) {
        report[report_length++] = '\n';
    }
    report[report_length] = '\0';
}

static void add_placed_line(Place place, const char *kind, const char *pattern, va_list arguments)
{
    char prefix[LINE_BYTES];
    if (place.file && place.line > 0) {
        (void)snprintf(prefix, sizeof prefix, "%s:%d:%d: %s: ", place.file, place.line,
                       place.column, kind);
    } else {
        (void)snprintf(prefix, sizeof prefix, "%s: %s: ", place.file ? place.file : "milc", kind);
    }
    add_line(prefix, pattern, arguments);
}

void report_error(Place place, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    add_placed_line(place, "error", pattern, arguments);
    va_end(arguments);
}

void report_note(Place place, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    add_placed_line(place, "note", pattern, arguments);
    va_end(arguments);
}

void report_help(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    add_line("    help: ", pattern, arguments);
    va_end(arguments);
}

void fail_reported(void)
{
    assert(handler && "a failure outside attempt()");
    longjmp(*handler, 1);
}

void fail(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    add_placed_line((Place){0}, "error", pattern, arguments);
    va_end(arguments);
    fail_reported();
}

void fail_at(Place place, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    add_placed_line(place, "error", pattern, arguments);
    va_end(arguments);
    fail_reported();
}

const char *attempt(void (*work)(void *), void *context)
{
    jmp_buf here;
    jmp_buf *const outer = handler;
    handler = &here;
    if (setjmp(here) != 0) {
        handler = outer;
        report_length = 0;
        return report;
    }
    work(context);
    handler = outer;
    return NULL;
}
