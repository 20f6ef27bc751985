/* Questions about the types and ops of a program. */
#include "mil/program.h"

#include <inttypes.h>

int64_t mil_type_elements(const MilType *type)
{
    int64_t elements = 1;
    for (int i = 0; i < type->rank; i++) {
        if (type->dims[i] == MIL_UNKNOWN) {
            return MIL_UNKNOWN;
        }
        elements *= type->dims[i];
    }
    return elements;
}

static const char *size_string(int64_t size)
{
    return size == MIL_UNKNOWN ? "?" : string_format("%" PRId64, size);
}

const char *mil_dims_string(const int64_t *dims, int rank)
{
    StringList sizes = {0};
    for (int i = 0; i < rank; i++) {
        LIST_PUSH(sizes, size_string(dims[i]));
    }
    return string_format("[%s]", string_join(&sizes, ", "));
}

static const char *tensor_string(const MilType *type)
{
    const char *dims = type->rank > 0 ? mil_dims_string(type->dims, type->rank) : "";
    return string_format("%s%s", dtype_name(type->dtype), dims);
}

const char *mil_type_string(const MilType *type)
{
    if (type->kind == MIL_TENSOR) {
        return tensor_string(type);
    }
    if (type->kind == MIL_STATE) {
        return string_format("state<%s>", tensor_string(type));
    }
    StringList members = {0};
    for (int i = 0; i < type->members.count; i++) {
        LIST_PUSH(members, mil_type_string(type->members.items[i]));
    }
    if (type->kind == MIL_LIST) {
        const char *element = members.count > 0 ? members.items[0] : tensor_string(type);
        return string_format("list<%s, %s>", element, size_string(type->length));
    }
    const char *kind = type->kind == MIL_DICT ? "dict" : "tuple";
    return string_format("%s<%s>", kind, string_join(&members, ", "));
}

const MilArgument *mil_find_argument(const MilArgumentList *arguments, const char *name)
{
    for (int i = 0; i < arguments->count; i++) {
        if (string_equal(arguments->items[i].name, name)) {
            return &arguments->items[i];
        }
    }
    return NULL;
}
