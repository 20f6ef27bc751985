/* Bulk conversions. The fast paths serve the billions of elements in a large model. */
#include "weights/elements.h"

#include "milrt.h"

#include <string.h>

enum {
    HALVES = 1 << 16,
};

Dtype lane_dtype(Dtype dtype)
{
    return dtype_is_float(dtype) ? DTYPE_FP32 : DTYPE_INT32;
}

/* Inlined with a constant size, so that each copy is one load and one store. */
static inline void copy_strided(const uint8_t *data, Run run, int64_t size, uint8_t *out)
{
    for (int64_t i = 0; i < run.count; i++) {
        memcpy(out + i * size, data + (run.offset + i * run.stride) * size, (size_t)size);
    }
}

static void copy_run(const uint8_t *data, Run run, int64_t size, uint8_t *out)
{
    if (run.stride == 1) {
        memcpy(out, data + run.offset * size, (size_t)(run.count * size));
    } else if (size == 1) {
        copy_strided(data, run, 1, out);
    } else if (size == 2) {
        copy_strided(data, run, 2, out);
    } else if (size == 4) {
        copy_strided(data, run, 4, out);
    } else {
        copy_strided(data, run, size, out);
    }
}

static const float *floats_of_halves(void)
{
    static float floats[HALVES];
    static bool filled;
    if (!filled) {
        for (int bits = 0; bits < HALVES; bits++) {
            floats[bits] = milrt_f16_to_float((milrt_f16){(uint16_t)bits});
        }
        filled = true;
    }
    return floats;
}

static void widen_halves(const uint8_t *data, Run run, uint8_t *out)
{
    const float *floats = floats_of_halves();
    for (int64_t i = 0; i < run.count; i++) {
        const uint8_t *half = data + 2 * (run.offset + i * run.stride);
        memcpy(out + 4 * i, &floats[half[0] | half[1] << 8], sizeof(float));
    }
}

/* Narrower integers wrap, as they do at run time; 64-bit ones saturate, as their extremes
 * usually stand for "no limit". */
static void convert_element(Elements elements, int64_t from, Dtype dtype, void *out, int64_t to)
{
    if (dtype_is_float(elements.dtype) || dtype_is_float(dtype)) {
        element_set_number(dtype, out, to, element_number(elements.dtype, elements.data, from));
        return;
    }
    int64_t value = element_integer(elements.dtype, elements.data, from);
    if (dtype_bits(elements.dtype) == 64) {
        if (value > INT32_MAX || (value < 0 && !dtype_is_signed(elements.dtype))) {
            value = INT32_MAX;
        }
        value = value < INT32_MIN ? INT32_MIN : value;
    }
    element_set_integer(dtype, out, to, value);
}

void elements_read(Elements elements, Run run, Dtype dtype, void *out)
{
    if (dtype == elements.dtype && dtype != DTYPE_BOOL) {
        copy_run(elements.data, run, dtype_bits(dtype) / 8, out);
    } else if (dtype == DTYPE_FP32 && elements.dtype == DTYPE_FP16) {
        widen_halves(elements.data, run, out);
    } else {
        for (int64_t i = 0; i < run.count; i++) {
            convert_element(elements, run.offset + i * run.stride, dtype, out, i);
        }
    }
}

static uint8_t field_at(const uint8_t *data, int bits, int64_t index)
{
    const uint8_t *first = data + (index * bits >> 3);
    const int skipped = (int)(index * bits & 7);
    const int pair = first[0] | (skipped + bits > 8 ? first[1] << 8 : 0);
    return (uint8_t)(pair >> skipped & ((1 << bits) - 1));
}

/* Moves the eight fields at the low end of `word` into a byte each, halving the groups thrice. */
static inline uint64_t spread_fields(uint64_t word, int bits)
{
    const uint64_t four = (UINT64_C(1) << 4 * bits) - 1;
    const uint64_t two = ((UINT64_C(1) << 2 * bits) - 1) * UINT64_C(0x0000000100000001);
    const uint64_t one = ((UINT64_C(1) << bits) - 1) * UINT64_C(0x0001000100010001);
    word = (word & four) | (word >> 4 * bits & four) << 32;
    word = (word & two) | (word >> 2 * bits & two) << 16;
    return (word & one) | (word >> bits & one) << 8;
}

/* Unpacks eight fields at a time while a whole word lies within the run, and returns how many
 * it did. */
static inline int64_t unpack_words(const uint8_t *data, int bits, int64_t count, uint8_t *out)
{
    int64_t done = 0;
    for (; (count - done) * bits >= 64; done += 8, data += bits) {
        uint64_t word = 0;
        memcpy(&word, data, sizeof word);
        word = spread_fields(word, bits);
        memcpy(out + done, &word, sizeof word);
    }
    return done;
}

static void unpack_fields(const uint8_t *data, int bits, Run run, uint8_t *out)
{
    int64_t i = 0;
    if (run.stride == 1) {
        for (; i < run.count && (run.offset + i) % 8 != 0; i++) {
            out[i] = field_at(data, bits, run.offset + i);
        }
        const uint8_t *words = data + (run.offset + i) / 8 * bits;
        /* The common widths get constant shifts. */
        if (bits == 4) {
            i += unpack_words(words, 4, run.count - i, out + i);
        } else if (bits == 6) {
            i += unpack_words(words, 6, run.count - i, out + i);
        } else {
            i += unpack_words(words, bits, run.count - i, out + i);
        }
    }
    for (; i < run.count; i++) {
        out[i] = field_at(data, bits, run.offset + i * run.stride);
    }
}

void elements_read_codes(Elements elements, Run run, uint8_t *out)
{
    const int bits = dtype_bits(elements.dtype);
    if (bits == 8) {
        copy_run(elements.data, run, 1, out);
        return;
    }
    unpack_fields(elements.data, bits, run, out);
    if (dtype_is_signed(elements.dtype)) {
        const int sign = 1 << (bits - 1);
        for (int64_t i = 0; i < run.count; i++) {
            out[i] = (uint8_t)((out[i] ^ sign) - sign);
        }
    }
}

void elements_read_walk(Elements elements, const Walk *walk, int64_t first, int64_t count,
                        Dtype dtype, void *out)
{
    for (int64_t done = 0; done < count;) {
        const Run run = walk_run(walk, first + done, count - done);
        elements_read(elements, run, dtype, (uint8_t *)out + dtype_bytes(dtype, done));
        done += run.count;
    }
}
