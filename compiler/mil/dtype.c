/* The table of element types, and the packing of their elements. */
#include "mil/dtype.h"

#include "base/text.h"
#include "milrt.h"

#include <math.h>
#include <string.h>

typedef enum {
    FAMILY_OTHER,
    FAMILY_FLOAT,
    FAMILY_SIGNED,
    FAMILY_UNSIGNED,
} Family;

static const struct {
    const char *name;
    int bits;
    Family family;
} dtypes[DTYPE_COUNT] = {
    [DTYPE_BOOL] = {"bool", 8, FAMILY_OTHER},
    [DTYPE_STRING] = {"string", 0, FAMILY_OTHER},
    [DTYPE_FP16] = {"fp16", 16, FAMILY_FLOAT},
    [DTYPE_FP32] = {"fp32", 32, FAMILY_FLOAT},
    [DTYPE_FP64] = {"fp64", 64, FAMILY_FLOAT},
    [DTYPE_BF16] = {"bf16", 16, FAMILY_FLOAT},
    [DTYPE_INT4] = {"int4", 4, FAMILY_SIGNED},
    [DTYPE_INT8] = {"int8", 8, FAMILY_SIGNED},
    [DTYPE_INT16] = {"int16", 16, FAMILY_SIGNED},
    [DTYPE_INT32] = {"int32", 32, FAMILY_SIGNED},
    [DTYPE_INT64] = {"int64", 64, FAMILY_SIGNED},
    [DTYPE_UINT1] = {"uint1", 1, FAMILY_UNSIGNED},
    [DTYPE_UINT2] = {"uint2", 2, FAMILY_UNSIGNED},
    [DTYPE_UINT3] = {"uint3", 3, FAMILY_UNSIGNED},
    [DTYPE_UINT4] = {"uint4", 4, FAMILY_UNSIGNED},
    [DTYPE_UINT6] = {"uint6", 6, FAMILY_UNSIGNED},
    [DTYPE_UINT8] = {"uint8", 8, FAMILY_UNSIGNED},
    [DTYPE_UINT16] = {"uint16", 16, FAMILY_UNSIGNED},
    [DTYPE_UINT32] = {"uint32", 32, FAMILY_UNSIGNED},
    [DTYPE_UINT64] = {"uint64", 64, FAMILY_UNSIGNED},
};

const char *dtype_name(Dtype dtype)
{
    return dtypes[dtype].name;
}

bool dtype_from_name(const char *name, Dtype *dtype)
{
    for (int i = 0; i < DTYPE_COUNT; i++) {
        if (string_equal(dtypes[i].name, name)) {
            *dtype = (Dtype)i;
            return true;
        }
    }
    return false;
}

int dtype_bits(Dtype dtype)
{
    return dtypes[dtype].bits;
}

bool dtype_is_float(Dtype dtype)
{
    return dtypes[dtype].family == FAMILY_FLOAT;
}

bool dtype_is_integer(Dtype dtype)
{
    return dtypes[dtype].family == FAMILY_SIGNED || dtypes[dtype].family == FAMILY_UNSIGNED;
}

bool dtype_is_signed(Dtype dtype)
{
    return dtypes[dtype].family == FAMILY_SIGNED || dtypes[dtype].family == FAMILY_FLOAT;
}

int64_t dtype_bytes(Dtype dtype, int64_t count)
{
    const int bits = dtypes[dtype].bits;
    return count / 8 * bits + (count % 8 * bits + 7) / 8;
}

/* Elements lie in one little-endian bit stream. None spans more than eight bytes. */
static uint64_t load_bits(Dtype dtype, const void *data, int64_t index)
{
    const int bits = dtypes[dtype].bits;
    const uint8_t *first = (const uint8_t *)data + index * bits / 8;
    const int skipped = (int)(index * bits % 8);
    uint64_t word = 0;
    for (int at = 0; at < skipped + bits; at += 8) {
        word |= (uint64_t)first[at / 8] << at;
    }
    return bits == 64 ? word : (word >> skipped) & ((UINT64_C(1) << bits) - 1);
}

static void store_bits(Dtype dtype, void *data, int64_t index, uint64_t word)
{
    const int bits = dtypes[dtype].bits;
    uint8_t *first = (uint8_t *)data + index * bits / 8;
    const int skipped = (int)(index * bits % 8);
    const uint64_t mask = bits == 64 ? UINT64_MAX : ((UINT64_C(1) << bits) - 1) << skipped;
    for (int at = 0; at < skipped + bits; at += 8) {
        const uint64_t kept = first[at / 8] & ~(mask >> at);
        first[at / 8] = (uint8_t)(kept | (((word << skipped) & mask) >> at));
    }
}

static double decode_float(Dtype dtype, uint64_t word)
{
    if (dtype == DTYPE_FP16) {
        return milrt_f16_to_float((milrt_f16){(uint16_t)word});
    }
    if (dtype == DTYPE_FP64) {
        double wide = 0;
        memcpy(&wide, &word, sizeof wide);
        return wide;
    }
    const uint32_t bits = (uint32_t)(dtype == DTYPE_BF16 ? word << 16 : word);
    float single = 0;
    memcpy(&single, &bits, sizeof single);
    return single;
}

static uint64_t encode_float(Dtype dtype, double value)
{
    if (dtype == DTYPE_FP64) {
        uint64_t word = 0;
        memcpy(&word, &value, sizeof word);
        return word;
    }
    const float single = (float)value;
    if (dtype == DTYPE_FP16) {
        return milrt_f16_from_float(single).bits;
    }
    uint32_t bits = 0;
    memcpy(&bits, &single, sizeof bits);
    if (dtype == DTYPE_FP32) {
        return bits;
    }
    /* bf16 is the upper half, rounded to nearest even. */
    return isnan(single) ? (bits >> 16) | 0x40 : (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16;
}

static int64_t saturated_integer(double value)
{
    if (isnan(value)) {
        return 0;
    }
    if (fabs(value) >= 0x1p63) {
        return value > 0 ? INT64_MAX : INT64_MIN;
    }
    return (int64_t)value;
}

double element_number(Dtype dtype, const void *data, int64_t index)
{
    if (dtype_is_float(dtype)) {
        return decode_float(dtype, load_bits(dtype, data, index));
    }
    if (dtype == DTYPE_UINT64) {
        return (double)load_bits(dtype, data, index);
    }
    return (double)element_integer(dtype, data, index);
}

int64_t element_integer(Dtype dtype, const void *data, int64_t index)
{
    const uint64_t word = load_bits(dtype, data, index);
    if (dtype_is_float(dtype)) {
        return saturated_integer(decode_float(dtype, word));
    }
    if (dtype_is_signed(dtype)) {
        const uint64_t sign = UINT64_C(1) << (dtypes[dtype].bits - 1);
        return (int64_t)((word ^ sign) - sign);
    }
    return dtype == DTYPE_BOOL ? word != 0 : (int64_t)word;
}

void element_set_number(Dtype dtype, void *data, int64_t index, double value)
{
    if (dtype_is_float(dtype)) {
        store_bits(dtype, data, index, encode_float(dtype, value));
    } else if (dtype == DTYPE_BOOL) {
        store_bits(dtype, data, index, value != 0);
    } else {
        store_bits(dtype, data, index, (uint64_t)saturated_integer(value));
    }
}

void element_set_integer(Dtype dtype, void *data, int64_t index, int64_t value)
{
    if (dtype_is_integer(dtype)) {
        store_bits(dtype, data, index, (uint64_t)value);
    } else {
        element_set_number(dtype, data, index, (double)value);
    }
}
