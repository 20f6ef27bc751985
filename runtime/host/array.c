/* Shapes and elements of the program's tensors. */
#include "array.h"

#include "system.h"

#include <math.h>
#include <string.h>

static const milrt_type_info types[] = {
    [MILRT_F32] = {"float32", 'f', 4}, [MILRT_F16] = {"float16", 'f', 2},
    [MILRT_I32] = {"int32", 'i', 4},   [MILRT_I16] = {"int16", 'i', 2},
    [MILRT_I8] = {"int8", 'i', 1},     [MILRT_U32] = {"uint32", 'u', 4},
    [MILRT_U16] = {"uint16", 'u', 2},  [MILRT_U8] = {"uint8", 'u', 1},
    [MILRT_BOOL] = {"bool", 'b', 1},
};

const milrt_type_info *milrt_type_of(const milrt_tensor *tensor)
{
    return &types[tensor->type];
}

bool milrt_is_image(const milrt_tensor *tensor)
{
    const bool grey = tensor->meaning == MILRT_GREY_IMAGE;
    const bool colour = tensor->meaning == MILRT_RGB_IMAGE || tensor->meaning == MILRT_BGR_IMAGE;
    return (grey || colour) && tensor->rank == 4 && tensor->upper[1] >= (grey ? 1 : 3);
}

const char *milrt_role_name(const milrt_tensor *tensor)
{
    static const char *const names[] = {
        [MILRT_STATE] = "state", [MILRT_INPUT] = "input", [MILRT_OUTPUT] = "output"};
    return names[tensor->role];
}

/* Shapes. */

const int32_t *milrt_usual_shape(const milrt_tensor *tensor)
{
    return tensor->flexible ? tensor->usual : tensor->upper;
}

static const int32_t *lowest_shape(const milrt_tensor *tensor)
{
    return tensor->flexible ? tensor->lower : tensor->upper;
}

static int listed_count(const milrt_tensor *tensor)
{
    return tensor->flexible ? tensor->enumerated_count : 0;
}

static const int32_t *listed_shape(const milrt_tensor *tensor, int index)
{
    return tensor->enumerated + (ptrdiff_t)index * tensor->rank;
}

/* Growing loses nothing, so any amount of it is better than shrinking. */
static double shape_distance(const int32_t *from, const int32_t *to, int rank)
{
    double distance = 0;
    for (int axis = 0; axis < rank; axis++) {
        const double change = (double)to[axis] - from[axis];
        distance += change >= 0 ? change : -change * INT32_MAX;
    }
    return distance;
}

bool milrt_nearest_shape(const milrt_tensor *tensor, const int32_t *shape, int32_t *nearest)
{
    const int rank = tensor->rank;
    for (int axis = 0; axis < rank; axis++) {
        const int32_t lowest = lowest_shape(tensor)[axis];
        nearest[axis] = shape[axis] < tensor->upper[axis] ? shape[axis] : tensor->upper[axis];
        nearest[axis] = nearest[axis] > lowest ? nearest[axis] : lowest;
    }
    for (int i = 0; i < listed_count(tensor); i++) {
        const int32_t *listed = listed_shape(tensor, i);
        if (i == 0 || shape_distance(shape, listed, rank) < shape_distance(shape, nearest, rank)) {
            memcpy(nearest, listed, (size_t)rank * sizeof *nearest);
        }
    }
    return memcmp(shape, nearest, (size_t)rank * sizeof *nearest) == 0;
}

static void add_ranges(milrt_phrase *phrase, const int32_t *lower, const int32_t *upper, int rank)
{
    milrt_phrase_add(phrase, "[");
    for (int axis = 0; axis < rank; axis++) {
        milrt_phrase_add(phrase, "%s%ld", axis > 0 ? ", " : "", (long)lower[axis]);
        if (upper[axis] != lower[axis]) {
            milrt_phrase_add(phrase, "..%ld", (long)upper[axis]);
        }
    }
    milrt_phrase_add(phrase, "]");
}

milrt_phrase milrt_shape_phrase(const int32_t *shape, int rank)
{
    milrt_phrase phrase = {""};
    add_ranges(&phrase, shape, shape, rank);
    return phrase;
}

milrt_phrase milrt_tensor_phrase(const milrt_tensor *tensor)
{
    milrt_phrase phrase = {""};
    milrt_phrase_add(&phrase, "%s ", milrt_type_of(tensor)->name);
    if (listed_count(tensor) == 0) {
        add_ranges(&phrase, lowest_shape(tensor), tensor->upper, tensor->rank);
    }
    for (int i = 0; i < listed_count(tensor); i++) {
        milrt_phrase_add(&phrase, "%s", i > 0 ? " or " : "");
        add_ranges(&phrase, listed_shape(tensor, i), listed_shape(tensor, i), tensor->rank);
    }
    return phrase;
}

/* Memory. */

static size_t saturated_product(size_t a, size_t b)
{
    return b != 0 && a > SIZE_MAX / b ? SIZE_MAX : a * b;
}

size_t milrt_array_count(const milrt_array *array)
{
    size_t count = 1;
    for (int axis = 0; axis < array->tensor->rank; axis++) {
        count = saturated_product(count, (size_t)array->shape[axis]);
    }
    return count;
}

bool milrt_array_allocate(milrt_array *array, const int32_t *shape, bool zeroed)
{
    const milrt_tensor *tensor = array->tensor;
    memcpy(array->shape, shape, (size_t)tensor->rank * sizeof *shape);
    array->capacity = saturated_product(milrt_array_count(array), milrt_type_of(tensor)->bytes);
    array->data = milrt_system_allocate(array->capacity, zeroed);
    return array->data ||
           milrt_error("out of memory for %s '%s', which is %s", milrt_role_name(tensor),
                       tensor->name, milrt_shape_phrase(shape, tensor->rank).text);
}

void milrt_array_free(milrt_array *array)
{
    milrt_system_free(array->data, array->capacity);
    array->data = NULL;
}

/* Elements. Like the weights, they are little-endian. */

uint64_t milrt_decode_word(const unsigned char *bytes, size_t count, bool big_endian)
{
    uint64_t word = 0;
    for (size_t i = 0; i < count; i++) {
        word = word << 8 | bytes[big_endian ? i : count - 1 - i];
    }
    return word;
}

static double decode_float(uint64_t word, size_t bytes)
{
    if (bytes == sizeof(milrt_f16)) {
        return milrt_f16_to_float((milrt_f16){(uint16_t)word});
    }
    if (bytes == sizeof(float)) {
        float single = 0;
        memcpy(&single, &word, sizeof single);
        return single;
    }
    double wide = 0;
    memcpy(&wide, &word, sizeof wide);
    return wide;
}

double milrt_decode_number(uint64_t word, char kind, size_t bytes)
{
    const uint64_t sign = UINT64_C(1) << ((8 * bytes - 1) % 64);
    switch (kind) {
    case 'f':
        return decode_float(word, bytes);
    case 'i':
        return (double)(int64_t)((word ^ sign) - sign);
    case 'b':
        return word != 0;
    default:
        return (double)word;
    }
}

double milrt_array_get(const milrt_array *array, size_t index)
{
    const milrt_type_info *type = milrt_type_of(array->tensor);
    const unsigned char *bytes = (const unsigned char *)array->data + index * type->bytes;
    return milrt_decode_number(milrt_decode_word(bytes, type->bytes, false), type->kind,
                               type->bytes);
}

static uint32_t encode_float(double value, size_t bytes)
{
    float single = (float)value;
    uint32_t bits = 0;
    memcpy(&bits, &single, sizeof bits);
    if (bytes == sizeof single) {
        return bits;
    }
    /* Rounding to odd on the way keeps the second rounding right. */
    if (isfinite(single) && single != value && bits % 2 == 0) {
        bits = fabs((double)single) > fabs(value) ? bits - 1 : bits + 1;
        memcpy(&single, &bits, sizeof single);
    }
    return milrt_f16_from_float(single).bits;
}

bool milrt_array_set(const milrt_array *array, size_t index, double value)
{
    const milrt_type_info *type = milrt_type_of(array->tensor);
    uint32_t word = 0;
    if (type->kind == 'f') {
        word = encode_float(value, type->bytes);
    } else if (fabs(value) <= UINT32_MAX) {
        word = (uint32_t)(int64_t)value;
    }
    memcpy((unsigned char *)array->data + index * type->bytes, &word, type->bytes);
    return milrt_array_get(array, index) == value;
}
