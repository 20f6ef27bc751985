/* Reading and writing packed elements many at a time. */
#ifndef MILC_WEIGHTS_ELEMENTS_H
#define MILC_WEIGHTS_ELEMENTS_H

#include "weights/walk.h"

/* Packed as in a blob, and not necessarily aligned. */
typedef struct {
    Dtype dtype;
    const uint8_t *data;
} Elements;

/* Arithmetic is done in lanes: fp32 for a float type, and int32 for any other. */
Dtype lane_dtype(Dtype dtype);

/* Converts to packed elements of `dtype`, which takes whole bytes. */
void elements_read(Elements elements, Run run, Dtype dtype, void *out);

/* Integers of up to eight bits, as a byte each. */
void elements_read_codes(Elements elements, Run run, uint8_t *out);

/* Elements `first` to `first + count` of the walk. */
void elements_read_walk(Elements elements, const Walk *walk, int64_t first, int64_t count,
                        Dtype dtype, void *out);

#endif
