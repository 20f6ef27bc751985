#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Makes room for `count` more bytes and a terminator. */
static char *reserve(Text *text, size_t count)
{
    const size_t needed = text->length + count + 1;
    if (needed > text->capacity) {
        text->capacity = needed > 2 * text->capacity ? needed + 8 : 2 * text->capacity;
        char *larger = allocate(text->capacity, 1);
        if (text->length > 0) {
            memcpy(larger, text->bytes, text->length);
        }
        text->bytes = larger;
    }
    return text->bytes + text->length;
}

void text_add_bytes(Text *text, const void *bytes, size_t count)
{
    char *end = reserve(text, count);
    if (count > 0) {
        memcpy(end, bytes, count);
    }
    end[count] = '\0';
    text->length += count;
}

void text_add(Text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

/* Shapes are spelled for every step, and printf takes ten times as long. */
void text_add_integer(Text *text, int64_t value)
{
    char digits[sizeof "-9223372036854775808"];
    size_t first = sizeof digits;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do {
        digits[--first] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (value < 0) {
        digits[--first] = '-';
    }
    text_add_bytes(text, digits + first, sizeof digits - first);
}

void text_format_list(Text *text, const char *pattern, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char usual[256];
    const size_t length = (size_t)vsnprintf(usual, sizeof usual, pattern, arguments);
    if (length < sizeof usual) {
        text_add_bytes(text, usual, length);
    } else {
        text->length += (size_t)vsnprintf(reserve(text, length), length + 1, pattern, again);
    }
    va_end(again);
}

void text_format(Text *text, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    text_format_list(text, pattern, arguments);
    va_end(arguments);
}

const char *text_string(const Text *text)
{
    return text->bytes ? text->bytes : "";
}

const char *string_format(const char *pattern, ...)
{
    Text text = {0};
    va_list arguments;
    va_start(arguments, pattern);
    text_format_list(&text, pattern, arguments);
    va_end(arguments);
    return text_string(&text);
}

const char *string_copy(const char *bytes, size_t count)
{
    char *copy = allocate(count + 1, 1);
    if (count > 0) {
        memcpy(copy, bytes, count);
    }
    return copy;
}

const char *string_join(const StringList *strings, const char *separator)
{
    Text text = {0};
    for (int i = 0; i < strings->count; i++) {
        text_add(&text, i > 0 ? separator : "");
        text_add(&text, strings->items[i]);
    }
    return text_string(&text);
}

static int alphabetically(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void string_sort(const StringList *strings)
{
    if (strings->count > 0) {
        qsort(strings->items, (size_t)strings->count, sizeof *strings->items, alphabetically);
    }
}

bool string_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

bool string_starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool string_ends_with(const char *string, const char *suffix)
{
    const size_t length = strlen(string);
    const size_t suffix_length = strlen(suffix);
    return length >= suffix_length && string_equal(string + length - suffix_length, suffix);
}
