#include "report/json_writer.h"

#include "read/unicode.h"

#include <inttypes.h>
#include <string.h>

static void add_quoted(Text *text, const char *string)
{
    text_add(text, "\"");
    for (const char *next = unicode_copy(string, strlen(string)); *next; next++) {
        const unsigned char byte = (unsigned char)*next;
        if (byte < ' ' || byte == 0x7F) {
            text_format(text, "\\u%04x", byte);
        } else {
            text_add(text, byte == '"' || byte == '\\' ? "\\" : "");
            text_add_bytes(text, next, 1);
        }
    }
    text_add(text, "\"");
}

static void break_line(JsonWriter *json)
{
    text_format(&json->text, "\n%*s", 2 * json->depth, "");
}

static void start_value(JsonWriter *json, const char *key)
{
    if (json->needs_comma) {
        text_add(&json->text, json->one_line_depth ? ", " : ",");
    }
    if (json->depth > 0 && !json->one_line_depth) {
        break_line(json);
    }
    if (key) {
        add_quoted(&json->text, key);
        text_add(&json->text, ": ");
    }
    json->needs_comma = true;
}

void json_open(JsonWriter *json, const char *key, char bracket)
{
    start_value(json, key);
    text_add_bytes(&json->text, &bracket, 1);
    json->depth++;
    json->needs_comma = false;
}

void json_open_line(JsonWriter *json, const char *key, char bracket)
{
    json_open(json, key, bracket);
    if (!json->one_line_depth) {
        json->one_line_depth = json->depth;
    }
}

void json_close(JsonWriter *json, char bracket)
{
    json->depth--;
    if (json->needs_comma && !json->one_line_depth) {
        break_line(json);
    }
    if (json->depth < json->one_line_depth) {
        json->one_line_depth = 0;
    }
    text_format(&json->text, "%c%s", bracket, json->depth == 0 ? "\n" : "");
    json->needs_comma = true;
}

void json_put_string(JsonWriter *json, const char *key, const char *string)
{
    start_value(json, key);
    if (string) {
        add_quoted(&json->text, string);
    } else {
        text_add(&json->text, "null");
    }
}

void json_put_count(JsonWriter *json, const char *key, int64_t count)
{
    start_value(json, key);
    text_add(&json->text, count < 0 ? "null" : string_format("%" PRId64, count));
}

void json_put_flag(JsonWriter *json, const char *key, bool flag)
{
    start_value(json, key);
    text_add(&json->text, flag ? "true" : "false");
}

void json_put_strings(JsonWriter *json, const char *key, const StringList *strings)
{
    json_open_line(json, key, '[');
    for (int i = 0; i < strings->count; i++) {
        json_put_string(json, NULL, strings->items[i]);
    }
    json_close(json, ']');
}
