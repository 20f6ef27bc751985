/* Writing indented JSON. */
#ifndef MILC_REPORT_JSON_WRITER_H
#define MILC_REPORT_JSON_WRITER_H

#include "base/text.h"

#include <stdint.h>

/* Ready when zeroed. */
typedef struct {
    Text text;
    int depth;
    int one_line_depth; /* where the value being written on one line began, or 0 */
    bool needs_comma;
} JsonWriter;

/* `key` is NULL outside an object. `bracket` is the opening or the closing one. */
void json_open(JsonWriter *json, const char *key, char bracket);
void json_open_line(JsonWriter *json, const char *key, char bracket);
void json_close(JsonWriter *json, char bracket);

/* A NULL string, and a negative count, give null. */
void json_put_string(JsonWriter *json, const char *key, const char *string);
void json_put_count(JsonWriter *json, const char *key, int64_t count);
void json_put_flag(JsonWriter *json, const char *key, bool flag);
void json_put_strings(JsonWriter *json, const char *key, const StringList *strings);

#endif
