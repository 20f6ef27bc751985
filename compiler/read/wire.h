/* Protobuf's wire format, read in place. Each question scans the fields of one message, stepping
 * over its children, so a reader that asks a few of each message takes linear time. */
#ifndef MILC_READ_WIRE_H
#define MILC_READ_WIRE_H

#include "base/diagnostic.h"
#include "base/file.h"

#include <stdint.h>

/* What is left to read of a message, a string or a packed array. */
typedef struct {
    Place place;
    const char *next;
    size_t left;
} Wire;

typedef struct {
    int64_t number;
    bool is_varint;
    int64_t varint;
    Wire bytes; /* of any other field */
} WireField;

typedef LIST(int64_t) IntegerList;

Wire wire_start(const char *path, FileContents contents);

/* Takes bytes off the front. Like everything here, it fails if the data ends too soon. */
Wire wire_take(Wire *wire, uint64_t count);

/* Each takes one field off the front, and returns false at the end. */
bool wire_next_field(Wire *message, WireField *field);
bool wire_next(Wire *message, int number, Wire *child);

/* A field that is absent is empty or 0. Of several, the last one counts. */
bool wire_has(Wire message, int number);
Wire wire_child(Wire message, int number);
int64_t wire_integer(Wire message, int number);
double wire_float(Wire message, int number); /* a float or a double */
const char *wire_string(Wire message, int number);

/* Repeated fields, packed or not. The bytes are joined. */
IntegerList wire_integers(Wire message, int number);
Wire wire_joined_bytes(Wire message, int number);

const char *wire_text(Wire bytes);

#endif
