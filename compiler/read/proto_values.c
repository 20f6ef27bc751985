/* The types and constants of the Program message. Raw numbers stay in the mapped file. */
#include "read/proto.h"

#include <inttypes.h>

enum {
    TYPE_TENSOR = 1,
    TYPE_LIST = 2,
    TYPE_TUPLE = 3,
    TYPE_DICT = 4,
    TYPE_STATE = 5,
    MEMBER_TYPE = 1, /* of a list, tuple or state */
    LIST_LENGTH = 2,

    TENSOR_DATA_TYPE = 1,
    TENSOR_RANK = 2,
    TENSOR_DIMS = 3,
    DIM_CONSTANT = 1,
    CONSTANT_SIZE = 1,

    VALUE_TYPE = 2,
    VALUE_IMMEDIATE = 3,
    VALUE_BLOB = 5,
    BLOB_PATH = 1,
    BLOB_OFFSET = 2,

    IMMEDIATE_TENSOR = 1,
    IMMEDIATE_TUPLE = 2,
    IMMEDIATE_LIST = 3,
    IMMEDIATE_DICT = 4,

    ELEMENTS_FLOATS = 1,
    ELEMENTS_INTS = 2,
    ELEMENTS_BOOLS = 3,
    ELEMENTS_STRINGS = 4,
    ELEMENTS_LONG_INTS = 5,
    ELEMENTS_DOUBLES = 6,
    ELEMENTS_BYTES = 7,
    EACH_VALUE = 1, /* of any immediate, and of any of those elements */
};

static Dtype dtype_of_code(int64_t code, Place place)
{
    static const int codes[DTYPE_COUNT] = {
        [DTYPE_BOOL] = 1,    [DTYPE_STRING] = 2,  [DTYPE_FP16] = 10,   [DTYPE_FP32] = 11,
        [DTYPE_FP64] = 12,   [DTYPE_BF16] = 13,   [DTYPE_INT8] = 21,   [DTYPE_INT16] = 22,
        [DTYPE_INT32] = 23,  [DTYPE_INT64] = 24,  [DTYPE_INT4] = 25,   [DTYPE_UINT8] = 31,
        [DTYPE_UINT16] = 32, [DTYPE_UINT32] = 33, [DTYPE_UINT64] = 34, [DTYPE_UINT4] = 35,
        [DTYPE_UINT2] = 36,  [DTYPE_UINT1] = 37,  [DTYPE_UINT6] = 38,  [DTYPE_UINT3] = 39,
    };
    for (int dtype = 0; dtype < DTYPE_COUNT; dtype++) {
        if (codes[dtype] == code) {
            return (Dtype)dtype;
        }
    }
    fail_at(place, "a tensor has the element type %" PRId64 "%s, which milc does not support", code,
            code == 40 || code == 41 ? " (fp8)" : "");
}

static int64_t read_dim(Wire dim)
{
    if (!wire_has(dim, DIM_CONSTANT)) {
        return MIL_UNKNOWN;
    }
    const int64_t size = wire_integer(wire_child(dim, DIM_CONSTANT), CONSTANT_SIZE);
    if (size < 0 || size > MIL_MAX_ELEMENTS) {
        fail_at(dim.place, "a type has the size %" PRIu64 "; the limit is %d", (uint64_t)size,
                MIL_MAX_ELEMENTS);
    }
    return size;
}

static const MilType *read_tensor_type(Wire tensor)
{
    const Place place = tensor.place;
    MilType *type = new_scalar_type(dtype_of_code(wire_integer(tensor, TENSOR_DATA_TYPE), place));
    if (wire_integer(tensor, TENSOR_RANK) < 0) {
        fail_at(place, "a tensor has an unknown rank; milc needs to know every tensor's axes");
    }
    for (Wire dim; wire_next(&tensor, TENSOR_DIMS, &dim);) {
        type_add_axis(type, read_dim(dim), place);
    }
    return type;
}

static MilType *read_holder_type(MilTypeKind kind, Wire holder, int depth)
{
    const MilType *member = proto_type(wire_child(holder, MEMBER_TYPE), depth + 1);
    return new_holder_type(kind, member, holder.place);
}

const MilType *proto_type(Wire message, int depth)
{
    check_nesting(message.place, depth);
    if (wire_has(message, TYPE_TENSOR)) {
        return read_tensor_type(wire_child(message, TYPE_TENSOR));
    }
    if (wire_has(message, TYPE_STATE)) {
        return read_holder_type(MIL_STATE, wire_child(message, TYPE_STATE), depth);
    }
    if (wire_has(message, TYPE_LIST)) {
        const Wire list = wire_child(message, TYPE_LIST);
        MilType *type = read_holder_type(MIL_LIST, list, depth);
        type->length = read_dim(wire_child(list, LIST_LENGTH));
        return type;
    }
    MilType *type = NEW(MilType);
    if (wire_has(message, TYPE_DICT)) {
        const Wire dict = wire_child(message, TYPE_DICT);
        type->kind = MIL_DICT;
        LIST_PUSH(type->members, proto_type(wire_child(dict, MAP_KEY), depth + 1));
        LIST_PUSH(type->members, proto_type(wire_child(dict, MAP_VALUE), depth + 1));
        return type;
    }
    if (!wire_has(message, TYPE_TUPLE)) {
        fail_at(message.place, "a variable or value has no type");
    }
    type->kind = MIL_TUPLE;
    Wire tuple = wire_child(message, TYPE_TUPLE);
    for (Wire member; wire_next(&tuple, MEMBER_TYPE, &member);) {
        LIST_PUSH(type->members, proto_type(member, depth + 1));
    }
    return type;
}

static void check_amount(const MilValue *value, int64_t found, int64_t wanted, const char *unit)
{
    if (found != wanted) {
        fail_at(value->place, "a constant of %s has %" PRId64 " %s, not %" PRId64,
                mil_type_string(value->type), found, unit, wanted);
    }
}

static void read_strings(Wire strings, MilValue *value, int64_t count)
{
    StringList list = {0};
    for (Wire string; wire_next(&strings, EACH_VALUE, &string);) {
        LIST_PUSH(list, wire_text(string));
    }
    check_amount(value, list.count, count, "strings");
    value->strings = count > 0 ? list.items : NEW(const char *);
}

/* Bytes that hold elements of `stored`. */
static void read_raw(Wire elements, Dtype stored, MilValue *value, int64_t count)
{
    const Dtype dtype = value->type->dtype;
    const Wire raw = wire_joined_bytes(elements, EACH_VALUE);
    check_amount(value, (int64_t)raw.left, dtype_bytes(stored, count), "bytes");
    if (stored == dtype) {
        value->data = raw.next;
        return;
    }
    void *data = allocate((size_t)dtype_bytes(dtype, count), 1);
    for (int64_t i = 0; i < count; i++) {
        element_set_number(dtype, data, i, element_number(stored, raw.next, i));
    }
    value->data = data;
}

static void read_varints(Wire elements, MilValue *value, int64_t count)
{
    const Dtype dtype = value->type->dtype;
    const IntegerList integers = wire_integers(elements, EACH_VALUE);
    check_amount(value, integers.count, count, "elements");
    void *data = allocate((size_t)dtype_bytes(dtype, count), 1);
    for (int i = 0; i < integers.count; i++) {
        element_set_integer(dtype, data, i, integers.items[i]);
    }
    value->data = data;
}

static void read_tensor(Wire tensor, MilValue *value)
{
    const int64_t count = mil_type_elements(value->type);
    if (count == MIL_UNKNOWN) {
        fail_at(value->place, "a constant has the unknown shape %s", mil_type_string(value->type));
    }
    if (value->type->dtype == DTYPE_STRING) {
        read_strings(wire_child(tensor, ELEMENTS_STRINGS), value, count);
    } else if (wire_has(tensor, ELEMENTS_BYTES)) {
        read_raw(wire_child(tensor, ELEMENTS_BYTES), value->type->dtype, value, count);
    } else if (wire_has(tensor, ELEMENTS_FLOATS)) {
        read_raw(wire_child(tensor, ELEMENTS_FLOATS), DTYPE_FP32, value, count);
    } else if (wire_has(tensor, ELEMENTS_DOUBLES)) {
        read_raw(wire_child(tensor, ELEMENTS_DOUBLES), DTYPE_FP64, value, count);
    } else {
        const int number = wire_has(tensor, ELEMENTS_BOOLS)       ? ELEMENTS_BOOLS
                           : wire_has(tensor, ELEMENTS_LONG_INTS) ? ELEMENTS_LONG_INTS
                                                                  : ELEMENTS_INTS;
        read_varints(wire_child(tensor, number), value, count);
    }
}

static void read_items(Source *source, Wire items, MilValue *value, int depth)
{
    for (Wire item; wire_next(&items, EACH_VALUE, &item);) {
        if (value->type->kind == MIL_DICT) {
            LIST_PUSH(value->items, proto_value(source, wire_child(item, MAP_KEY), depth + 1));
            LIST_PUSH(value->items, proto_value(source, wire_child(item, MAP_VALUE), depth + 1));
        } else {
            LIST_PUSH(value->items, proto_value(source, item, depth + 1));
        }
    }
}

const MilValue *proto_value(Source *source, Wire message, int depth)
{
    MilValue *value = NEW(MilValue);
    value->place = message.place;
    value->type = proto_type(wire_child(message, VALUE_TYPE), depth);
    if (wire_has(message, VALUE_BLOB)) {
        const Wire blob = wire_child(message, VALUE_BLOB);
        const uint64_t offset = (uint64_t)wire_integer(blob, BLOB_OFFSET);
        const char *path = proto_name(blob, BLOB_PATH);
        source_set_blob(source, value, path_folder(message.place.file), path, offset);
        return value;
    }
    const Wire immediate = wire_child(message, VALUE_IMMEDIATE);
    switch (value->type->kind) {
    case MIL_TENSOR:
        read_tensor(wire_child(immediate, IMMEDIATE_TENSOR), value);
        break;
    case MIL_LIST:
        read_items(source, wire_child(immediate, IMMEDIATE_LIST), value, depth);
        break;
    case MIL_TUPLE:
        read_items(source, wire_child(immediate, IMMEDIATE_TUPLE), value, depth);
        break;
    case MIL_DICT:
        read_items(source, wire_child(immediate, IMMEDIATE_DICT), value, depth);
        break;
    case MIL_STATE:
        fail_at(value->place, "a state cannot be a constant");
    }
    return value;
}
