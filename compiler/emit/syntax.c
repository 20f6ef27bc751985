#include "emit/syntax.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINE_WIDTH = 100, /* in bytes: a tab counts as one */
    /* C promises string literals of 4095 bytes. */
    MAX_STRING_BYTES = 4095,
};

static bool is_printable(char character)
{
    return character >= ' ' && character <= '~';
}

const char *c_string(const char *text)
{
    Text literal = {0};
    text_add(&literal, "\"");
    for (size_t i = 0; text[i] && i < MAX_STRING_BYTES; i++) {
        if (strchr("\"\\?", text[i])) {
            text_format(&literal, "\\%c", text[i]);
        } else if (is_printable(text[i])) {
            text_add_bytes(&literal, &text[i], 1);
        } else {
            text_format(&literal, "\\%03o", (unsigned char)text[i]);
        }
    }
    text_add(&literal, "\"");
    return text_string(&literal);
}

const char *c_comment_text(const char *text)
{
    char *safe = duplicate(text, strlen(text) + 1);
    for (size_t i = 0; safe[i]; i++) {
        const bool in_trigraph = safe[i] == '?' && safe[i + 1] == '?';
        if (!is_printable(safe[i]) || safe[i] == '*' || safe[i] == '\\' || in_trigraph) {
            safe[i] = '_';
        }
    }
    return safe;
}

const char *c_float(double number)
{
    if (isnan(number)) {
        return "NAN";
    }
    const float value =
        fabs(number) > FLT_MAX ? copysignf(INFINITY, number < 0 ? -1 : 1) : (float)number;
    if (isinf(value)) {
        return value > 0 ? "INFINITY" : "-INFINITY";
    }
    if (value == floorf(value) && fabsf(value) < 1e7F) {
        return string_format("%.1fF", (double)value);
    }
    const char *digits = NULL;
    for (int precision = 1; !digits || strtof(digits, NULL) != value; precision++) {
        digits = string_format("%.*g", precision, (double)value);
    }
    return string_format("%s%sF", digits, strpbrk(digits, ".e") ? "" : ".0");
}

const char *c_integer(int64_t number)
{
    return number == INT32_MIN ? "INT32_MIN" : string_format("%" PRId64, number);
}

static const struct {
    const char *c;
    const char *runtime;
} TYPES[DTYPE_COUNT] = {
    [DTYPE_FP32] = {"float", "F32"},      [DTYPE_FP16] = {"milrt_f16", "F16"},
    [DTYPE_INT32] = {"int32_t", "I32"},   [DTYPE_INT16] = {"int16_t", "I16"},
    [DTYPE_INT8] = {"int8_t", "I8"},      [DTYPE_UINT32] = {"uint32_t", "U32"},
    [DTYPE_UINT16] = {"uint16_t", "U16"}, [DTYPE_UINT8] = {"uint8_t", "U8"},
    [DTYPE_BOOL] = {"bool", "BOOL"},
};

const char *c_type(Dtype dtype)
{
    return TYPES[dtype].c;
}

const char *runtime_type(Dtype dtype)
{
    return TYPES[dtype].runtime;
}

static void indent(Text *out, int depth)
{
    for (int i = 0; i < depth; i++) {
        text_add(out, "\t");
    }
}

void add_line(Text *out, int depth, const char *pattern, ...)
{
    indent(out, depth);
    va_list arguments;
    va_start(arguments, pattern);
    text_format_list(out, pattern, arguments);
    va_end(arguments);
    text_add(out, "\n");
}

void add_wrapped(Text *out, int depth, const char *opening, const StringList *items,
                 const char *closing)
{
    size_t line_start = out->length;
    indent(out, depth);
    text_add(out, opening);
    for (int i = 0; i < items->count; i++) {
        const char *after = i + 1 < items->count ? "," : closing;
        const size_t width = out->length - line_start + 1 + strlen(items->items[i]) + strlen(after);
        if (i > 0 && width > LINE_WIDTH) {
            text_add(out, "\n");
            line_start = out->length;
            indent(out, depth + 1);
        } else if (i > 0) {
            text_add(out, " ");
        }
        text_add(out, items->items[i]);
        text_add(out, after);
    }
    text_add(out, items->count > 0 ? "\n" : string_format("%s\n", closing));
}
