/* Making stand-ins for blobs. */
#include "weights/stand_in.h"

#include "base/hash.h"

#include <math.h>
#include <string.h>

enum {
    LEVELS = 256,
};

StandIn stand_in_for(Dtype dtype, const Shape *shape)
{
    if (!dtype_is_float(dtype)) {
        /* Zero is a valid index into anything, and a mask of ones hides nothing. */
        const double value = dtype == DTYPE_BOOL;
        return (StandIn){.low = value, .high = value};
    }
    int long_axes = 0;
    for (int axis = 0; axis < shape->rank; axis++) {
        long_axes += shape->dims[axis].constant > 1;
    }
    if (long_axes <= 1) {
        /* It may be a variance or a divisor. */
        return (StandIn){.low = 0.25, .high = 0.75};
    }
    const double bound = 1 / sqrt((double)shape_product(shape, 1, shape->rank).constant + 1);
    return (StandIn){.low = -bound, .high = bound};
}

static void fill_bytes(uint64_t seed, uint8_t *data, int64_t count)
{
    for (int64_t i = 0; i < count; i += 8) {
        const uint64_t word = hash_integer(seed, (uint64_t)i);
        memcpy(data + i, &word, count - i < 8 ? (size_t)(count - i) : 8);
    }
}

/* Selection sampling gives exactly the count that is asked for. */
static void fill_mask(uint64_t seed, uint8_t *data, int64_t bits, int64_t ones)
{
    for (int64_t i = 0; i < bits && ones > 0; i++) {
        if (hash_integer(seed, (uint64_t)i) % (uint64_t)(bits - i) < (uint64_t)ones) {
            data[i / 8] |= (uint8_t)(1U << (i % 8));
            ones--;
        }
    }
}

static void fill_range(uint64_t seed, const StandIn *range, Dtype dtype, uint8_t *data,
                       int64_t count)
{
    if (!dtype_is_float(dtype)) {
        for (int64_t i = 0; i < count; i++) {
            element_set_number(dtype, data, i, (range->low + range->high) / 2);
        }
        return;
    }
    uint8_t levels[LEVELS * sizeof(double)] = {0};
    for (int i = 0; i < LEVELS; i++) {
        const double fraction = (i + 0.5) / LEVELS;
        element_set_number(dtype, levels, i, range->low + (range->high - range->low) * fraction);
    }
    const size_t size = (size_t)dtype_bits(dtype) / 8;
    uint64_t word = 0;
    for (size_t i = 0; i < (size_t)count; i++) {
        word = i % 8 == 0 ? hash_integer(seed, i) : word >> 8;
        memcpy(data + i * size, levels + word % LEVELS * size, size);
    }
}

void stand_in_fill(const StandIn *stand_in, const MilValue *literal, uint8_t *data)
{
    const Dtype dtype = literal->type->dtype;
    const int64_t count = mil_type_elements(literal->type);
    const uint64_t seed = hash_integer(0, literal->blob_offset);
    if (stand_in->kind == STAND_IN_MASK) {
        const int64_t room = count * dtype_bits(dtype);
        fill_mask(seed, data, stand_in->bits < room ? stand_in->bits : room, stand_in->ones);
    } else if (stand_in->kind == STAND_IN_CODES) {
        fill_bytes(seed, data, dtype_bytes(dtype, count));
    } else {
        fill_range(seed, stand_in, dtype, data, count);
    }
}
