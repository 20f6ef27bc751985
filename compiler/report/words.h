/* Numbers, a model's own text, and tables, as people read them. */
#ifndef MILC_REPORT_WORDS_H
#define MILC_REPORT_WORDS_H

#include "base/text.h"

#include <stdint.h>

/* "912 B", "14.3 KiB". */
const char *bytes_string(int64_t bytes);

/* "912", "14.3 M". */
const char *count_string(int64_t count);

/* One line that can do nothing to a terminal: control characters are spelled out. */
const char *printable(const char *string);

/* Rows of cells. `alignment` has an 'l' or an 'r' for each column. */
typedef struct {
    const char *alignment;
    StringList cells;
} Columns;

/* Takes one string for each column, and makes each printable. */
void columns_add_row(Columns *columns, const char *const *cells);
#define ADD_ROW(columns, ...) columns_add_row(columns, (const char *const[]){__VA_ARGS__})

/* Adds the table to `text`, indented. */
void columns_print(const Columns *columns, Text *text);

#endif
