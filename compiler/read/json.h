/* JSON, as a tree with places. */
#ifndef MILC_READ_JSON_H
#define MILC_READ_JSON_H

#include "base/diagnostic.h"
#include "base/file.h"

typedef enum {
    JSON_NULL,
    JSON_STRING,
    JSON_LITERAL, /* a number, true or false */
    JSON_ARRAY,
    JSON_OBJECT,
} JsonKind;

typedef struct Json {
    JsonKind kind;
    Place place;
    const char *key;  /* of a member of an object */
    const char *text; /* of a string or literal; else "" */
    LIST(const struct Json *) items;
} Json;

/* `origin` is the file, or else the place of a string that holds JSON itself. */
const Json *json_parse(Place origin, FileContents text);

/* A member of an object. An absent or null one is JSON_NULL, with no text and no items. */
const Json *json_member(const Json *object, const char *key);

/* The same, but it fails if the member is there and of another kind. */
const Json *json_member_of_kind(const Json *object, const char *key, JsonKind kind);

#endif
