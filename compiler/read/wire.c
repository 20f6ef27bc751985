#include "read/wire.h"

#include "mil/dtype.h"
#include "read/unicode.h"

enum {
    ENCODING_VARINT = 0,
    ENCODING_EIGHT_BYTES = 1,
    ENCODING_COUNTED = 2,
    ENCODING_FOUR_BYTES = 5,
};

static _Noreturn void fail_damaged(const Wire *wire, const char *found)
{
    report_error(wire->place, "the file is damaged or truncated: %s", found);
    report_help("download or copy the model again");
    fail_reported();
}

Wire wire_start(const char *path, FileContents contents)
{
    return (Wire){{.file = path}, contents.bytes, contents.length};
}

Wire wire_take(Wire *wire, uint64_t count)
{
    if (count > wire->left) {
        fail_damaged(wire, "a field runs past the end");
    }
    const Wire taken = {wire->place, wire->next, (size_t)count};
    wire->next += count;
    wire->left -= (size_t)count;
    return taken;
}

static uint64_t take_varint(Wire *wire)
{
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        const unsigned char byte = (unsigned char)*wire_take(wire, 1).next;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            return value;
        }
    }
    fail_damaged(wire, "a number has more than ten bytes");
}

bool wire_next_field(Wire *message, WireField *field)
{
    if (message->left == 0) {
        return false;
    }
    const uint64_t key = take_varint(message);
    *field = (WireField){.number = (int64_t)(key >> 3), .bytes = {message->place, "", 0}};
    switch (field->number == 0 ? UINT64_MAX : key & 7) {
    case ENCODING_VARINT:
        field->is_varint = true;
        field->varint = (int64_t)take_varint(message);
        break;
    case ENCODING_EIGHT_BYTES:
        field->bytes = wire_take(message, 8);
        break;
    case ENCODING_COUNTED:
        field->bytes = wire_take(message, take_varint(message));
        break;
    case ENCODING_FOUR_BYTES:
        field->bytes = wire_take(message, 4);
        break;
    default:
        fail_damaged(message, "it has a field that is not protobuf");
    }
    return true;
}

static bool next_numbered(Wire *message, int number, WireField *field)
{
    while (wire_next_field(message, field)) {
        if (field->number == number) {
            return true;
        }
    }
    return false;
}

bool wire_next(Wire *message, int number, Wire *child)
{
    WireField field;
    if (!next_numbered(message, number, &field)) {
        return false;
    }
    if (field.is_varint) {
        fail_damaged(message, "it has a number where a message belongs");
    }
    *child = field.bytes;
    return true;
}

bool wire_has(Wire message, int number)
{
    WireField field;
    return next_numbered(&message, number, &field);
}

Wire wire_child(Wire message, int number)
{
    Wire last = {message.place, "", 0};
    for (Wire child; wire_next(&message, number, &child);) {
        last = child;
    }
    return last;
}

int64_t wire_integer(Wire message, int number)
{
    int64_t last = 0;
    for (WireField field; next_numbered(&message, number, &field);) {
        last = field.varint;
    }
    return last;
}

double wire_float(Wire message, int number)
{
    Wire bytes = wire_child(message, number);
    if (bytes.left == 0) {
        return 0;
    }
    const Dtype dtype = bytes.left == 4 ? DTYPE_FP32 : DTYPE_FP64;
    return element_number(dtype, wire_take(&bytes, (uint64_t)dtype_bytes(dtype, 1)).next, 0);
}

const char *wire_text(Wire bytes)
{
    return unicode_copy(bytes.next, bytes.left);
}

const char *wire_string(Wire message, int number)
{
    return wire_text(wire_child(message, number));
}

IntegerList wire_integers(Wire message, int number)
{
    IntegerList integers = {0};
    for (WireField field; next_numbered(&message, number, &field);) {
        if (field.is_varint) {
            LIST_PUSH(integers, field.varint);
        }
        while (field.bytes.left > 0) {
            LIST_PUSH(integers, (int64_t)take_varint(&field.bytes));
        }
    }
    return integers;
}

Wire wire_joined_bytes(Wire message, int number)
{
    Wire piece = {message.place, "", 0};
    if (!wire_next(&message, number, &piece) || !wire_has(message, number)) {
        return piece;
    }
    Text joined = {0};
    do {
        text_add_bytes(&joined, piece.next, piece.left);
    } while (wire_next(&message, number, &piece));
    return (Wire){message.place, joined.bytes, joined.length};
}
