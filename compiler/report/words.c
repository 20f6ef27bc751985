#include "report/words.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* A longer cell pushes the rest of its own row along, rather than the whole column. */
    WIDEST_COLUMN = 44,
};

static const char *scaled(int64_t amount, double base, const char *const units[4])
{
    double value = (double)amount / base;
    int unit = 0;
    for (; unit < 3 && value >= 999.5; unit++) {
        value /= base;
    }
    const int decimals = (value < 9.995) + (value < 99.95);
    return string_format("%.*f %s", decimals, value, units[unit]);
}

const char *bytes_string(int64_t bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB"};
    return bytes < 1024 ? string_format("%" PRId64 " B", bytes) : scaled(bytes, 1024, units);
}

const char *count_string(int64_t count)
{
    static const char *const units[] = {"k", "M", "G", "T"};
    return count < 1000 ? string_format("%" PRId64, count) : scaled(count, 1000, units);
}

const char *printable(const char *string)
{
    Text text = {0};
    for (const unsigned char *next = (const unsigned char *)string; *next; next++) {
        if (next[0] == 0xC2 && next[1] >= 0x80 && next[1] < 0xA0) {
            text_format(&text, "\\u%04x", *++next);
        } else if (*next == '\n') {
            text_add(&text, "\\n");
        } else if (*next < ' ' || *next == 0x7F) {
            text_format(&text, "\\x%02x", *next);
        } else {
            text_add_bytes(&text, next, 1);
        }
    }
    return text_string(&text);
}

void columns_add_row(Columns *columns, const char *const *cells)
{
    for (size_t i = 0; columns->alignment[i]; i++) {
        LIST_PUSH(columns->cells, printable(cells[i]));
    }
}

static int characters_in(const char *utf8)
{
    int count = 0;
    for (; *utf8; utf8++) {
        count += ((unsigned char)*utf8 & 0xC0) != 0x80;
    }
    return count;
}

static void print_row(Text *text, const char *const *cells, const char *alignment,
                      const int *widths)
{
    /* Spaces are written only before a cell, so that no line ends with any. */
    int owed = 0;
    for (size_t column = 0; alignment[column]; column++) {
        const int spare = widths[column] - characters_in(cells[column]);
        const int padding = spare > 0 ? spare : 0;
        owed += 2 + (alignment[column] == 'r' ? padding : 0);
        if (*cells[column]) {
            text_format(text, "%*s%s", owed, "", cells[column]);
            owed = 0;
        }
        owed += alignment[column] == 'l' ? padding : 0;
    }
    text_add(text, "\n");
}

void columns_print(const Columns *columns, Text *text)
{
    const int count = (int)strlen(columns->alignment);
    int *widths = NEW_ARRAY(int, count);
    for (int first = 0; first < columns->cells.count; first += count) {
        for (int column = 0; column < count; column++) {
            const int width = characters_in(columns->cells.items[first + column]);
            if (width > widths[column] && width <= WIDEST_COLUMN) {
                widths[column] = width;
            }
        }
    }
    for (int first = 0; first < columns->cells.count; first += count) {
        print_row(text, &columns->cells.items[first], columns->alignment, widths);
    }
}
