/* The types of tensor elements, and reading elements from their packed bytes. */
#ifndef MILC_MIL_DTYPE_H
#define MILC_MIL_DTYPE_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    DTYPE_BOOL,
    DTYPE_STRING,
    DTYPE_FP16,
    DTYPE_FP32,
    DTYPE_FP64,
    DTYPE_BF16,
    DTYPE_INT4,
    DTYPE_INT8,
    DTYPE_INT16,
    DTYPE_INT32,
    DTYPE_INT64,
    DTYPE_UINT1,
    DTYPE_UINT2,
    DTYPE_UINT3,
    DTYPE_UINT4,
    DTYPE_UINT6,
    DTYPE_UINT8,
    DTYPE_UINT16,
    DTYPE_UINT32,
    DTYPE_UINT64,
    DTYPE_COUNT,
} Dtype;

/* As MIL spells it. */
const char *dtype_name(Dtype dtype);
bool dtype_from_name(const char *name, Dtype *dtype);

/* A bool takes 8 bits, and a string none. */
int dtype_bits(Dtype dtype);
bool dtype_is_float(Dtype dtype);
bool dtype_is_integer(Dtype dtype);
bool dtype_is_signed(Dtype dtype);

/* The size of `count` packed elements. */
int64_t dtype_bytes(Dtype dtype, int64_t count);

/* Element `index` of packed data, which need not be aligned. */
double element_number(Dtype dtype, const void *data, int64_t index);
int64_t element_integer(Dtype dtype, const void *data, int64_t index);

/* Sub-byte elements are written into zeroed data. */
void element_set_number(Dtype dtype, void *data, int64_t index, double value);
void element_set_integer(Dtype dtype, void *data, int64_t index, int64_t value);

#endif
