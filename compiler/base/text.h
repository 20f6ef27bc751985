/* Strings that grow, in the compiler's memory. */
#ifndef MILC_BASE_TEXT_H
#define MILC_BASE_TEXT_H

#include "base/memory.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

/* Empty when zeroed. */
typedef struct {
    char *bytes;
    size_t length;
    size_t capacity;
} Text;

typedef LIST(const char *) StringList;

void text_add(Text *text, const char *string);
void text_add_bytes(Text *text, const void *bytes, size_t count);
void text_add_integer(Text *text, int64_t value);
void text_format(Text *text, const char *pattern, ...) PRINTF_LIKE(2);
void text_format_list(Text *text, const char *pattern, va_list arguments);
const char *text_string(const Text *text);

const char *string_format(const char *pattern, ...) PRINTF_LIKE(1);
const char *string_copy(const char *bytes, size_t count);
const char *string_join(const StringList *strings, const char *separator);
void string_sort(const StringList *strings); /* by bytes, whatever the locale */
bool string_equal(const char *a, const char *b);
bool string_starts_with(const char *string, const char *prefix);
bool string_ends_with(const char *string, const char *suffix);

#endif
