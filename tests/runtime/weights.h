/* Random weight matrices in each format, written bit by bit from the description in
 * steps/matrix.h, together with the elements that they stand for. */
#ifndef MILC_TESTS_RUNTIME_WEIGHTS_H
#define MILC_TESTS_RUNTIME_WEIGHTS_H

#include "rig.h"

/* Extents of WHOLE in a group stand for the matrix's own. */
enum {
    WHOLE = -1
};

typedef struct {
    const char *name;
    milrt_packing packing;
    uint32_t kept_in_64; /* of a sparse matrix */
    milrt_matrix fields;
} Format;

typedef struct {
    milrt_matrix matrix;
    milrt_matrix_layout layout;
    milrt_packing packing;
    int32_t rows;
    int32_t depth;
    uint8_t *bytes;
    double *elements;
} Weights;

/* NOLINTBEGIN(clang-analyzer-core.*): it does not see that rig_allocate fills all its memory. */
static inline void put_bits(uint8_t *bytes, uint64_t position, int count, uint32_t value)
{
    for (int i = 0; i < count; i++, position++) {
        bytes[position / 8] |= (uint8_t)((value >> i & 1U) << position % 8);
    }
}

/* The bits of `number` as `type`. It is first rounded to fp16, or to a whole number. */
static inline uint32_t number_bits(uint8_t type, float *number)
{
    if (!holds_floats(type)) {
        *number = rintf(*number);
        return (uint32_t)(int32_t)*number & 0xFFU;
    }
    uint32_t bits = milrt_f16_from_float(*number).bits;
    if (type == MILRT_F16) {
        *number = milrt_f16_to_float((milrt_f16){(uint16_t)bits});
    } else {
        memcpy(&bits, number, sizeof bits);
    }
    return bits;
}

static inline float put_stored(uint8_t *numbers, uint64_t index, uint8_t type, float number)
{
    const int width = 8 * (int)milrt_type_bytes(type);
    put_bits(numbers, index * (uint64_t)width, width, number_bits(type, &number));
    return number;
}

/* The scale is the one that suits any codes. */
static inline void put_levels(const Weights *w, uint64_t palette, const float *entries)
{
    float largest = 0;
    for (int i = 0; i < 1 << w->matrix.bits; i++) {
        largest = fmaxf(largest, fabsf(entries[i]));
    }
    const milrt_levels levels = {16 * largest / MILRT_WORD_NORM, largest / MILRT_BYTE_LIMIT};
    uint8_t *record = w->bytes + w->layout.levels + palette * w->layout.level_bytes;
    memcpy(record, &levels, sizeof levels);
    const int plane = milrt_plane_bytes(w->matrix.bits);
    for (int i = 0; i < 1 << w->matrix.bits; i++) {
        const uint16_t word = (uint16_t)lrintf(entries[i] / levels.word_scale);
        record[sizeof levels + (size_t)i] = (uint8_t)word;
        record[sizeof levels + (size_t)(plane + i)] = (uint8_t)(word >> 8);
        if (w->matrix.prepared_for == MILRT_BYTES) {
            record[sizeof levels + (size_t)(2 * plane + i)] =
                (uint8_t)(lrintf(entries[i] / levels.byte_scale) + MILRT_BYTE_ZERO);
        }
    }
}

static inline float *put_palettes(Rig *rig, const Weights *w)
{
    const milrt_matrix *m = &w->matrix;
    const uint64_t palettes = milrt_group_count(m->palette, w->rows, w->depth);
    const uint64_t size = (uint64_t)milrt_vector_size(m) << m->bits;
    float *entries = rig_allocate((size_t)(palettes * size) * sizeof(float), 0);
    for (uint64_t p = 0; p < palettes; p++) {
        uint8_t *palette = w->bytes + w->layout.palettes + p * w->layout.palette_bytes;
        for (uint64_t i = 0; i < size; i++) {
            float *entry = &entries[p * size + i];
            *entry = rig_uniform(rig);
            const uint32_t bits = number_bits(milrt_float_type(m), entry);
            for (uint64_t b = 0; b < milrt_type_bytes(milrt_float_type(m)); b++) {
                const uint64_t in_planes = b * (uint64_t)milrt_plane_bytes(m->bits) + i;
                const uint64_t in_order = i * milrt_type_bytes(milrt_float_type(m)) + b;
                palette[w->packing == MILRT_IN_PLANES ? in_planes : in_order] =
                    (uint8_t)(bits >> 8 * b);
            }
        }
        if (w->layout.level_bytes != 0) {
            put_levels(w, p, entries + p * size);
        }
    }
    return entries;
}

/* Each group's scale, then its zero. */
static inline float *put_scales(Rig *rig, const Weights *w)
{
    const milrt_matrix *m = &w->matrix;
    const uint64_t count = milrt_group_count(m->scale, w->rows, w->depth);
    const float range = m->palette.rows == 0 ? (float)(1 << m->bits) : 1.0F;
    float *scales = rig_allocate((size_t)count * 2 * sizeof(float), 0);
    for (uint64_t i = 0; i < count; i++) {
        const float scale = (1.5F + rig_uniform(rig)) / range;
        const float zero = range * (0.25F * rig_uniform(rig) + (m->is_signed ? 0 : 0.5F));
        scales[2 * i] = put_stored(w->bytes + w->layout.scales, i, milrt_scale_type(m), scale);
        if (m->has_zero) {
            scales[2 * i + 1] = put_stored(w->bytes + w->layout.zeros, i, m->zero_type, zero);
        }
    }
    return scales;
}

static inline size_t group_number(const Weights *w, milrt_group group, int32_t row, int32_t k)
{
    return (size_t)(row / group.rows) * (size_t)(w->depth / group.depth) +
           (size_t)(k / group.depth);
}

static inline void put_in_planes(const Weights *w, int32_t row, int32_t k, uint32_t code)
{
    const int bits = w->matrix.bits;
    uint8_t *plane = w->bytes + (uint64_t)row * w->layout.row_bytes + k / MILRT_RUN * 8 * bits;
    const int position = milrt_piece_position(k % MILRT_RUN / 8) * 8 + k % 8;
    const int widths[2] = {milrt_low_bits(bits), bits - milrt_low_bits(bits)};
    for (int i = 0; i < 2 && widths[i] > 0; i++) {
        const int bytes = 8 * widths[i];
        const int bit = position % bytes * 8 + position / bytes * widths[i];
        put_bits(plane, (uint64_t)bit, widths[i], code);
        code >>= widths[i];
        plane += bytes;
    }
}

/* Stores v as number `index` of the stream, unless a vector has already, and returns it. */
static inline double put_value(Rig *rig, const Weights *w, const float *entries, int32_t row,
                               int32_t k, uint64_t index)
{
    const milrt_matrix *m = &w->matrix;
    if (m->bits == 0) {
        return put_stored(w->bytes, index, milrt_float_type(m), rig_uniform(rig));
    }
    const uint32_t code = ((uint32_t)index * (uint32_t)index * 2654435761U) >> (32 - m->bits);
    if (w->packing == MILRT_IN_PLANES) {
        put_in_planes(w, row, k, code);
    } else {
        put_bits(w->bytes, index * m->bits, m->bits, code);
    }
    if (m->palette.rows == 0) {
        return (double)code - (m->is_signed ? 1 << (m->bits - 1) : 0);
    }
    const size_t size = (size_t)milrt_vector_size(m);
    const int32_t place = size == 1 ? 0 : row % m->vector.rows + k % m->vector.depth;
    return entries[((group_number(w, m->palette, row, k) << m->bits) + code) * size +
                   (size_t)place];
}

/* Decides whether a sparse matrix keeps an element, which follows `kept` others. */
static inline bool put_place(Rig *rig, const Weights *w, uint32_t kept_in_64, int32_t row,
                             int32_t k, uint32_t kept)
{
    const uint64_t position = (uint64_t)row * (uint64_t)w->depth + (uint64_t)k;
    const bool keeps = rig_below(rig, 64) < kept_in_64;
    uint8_t *counts = w->bytes + w->layout.counts;
    if (w->packing == MILRT_MASKED) {
        put_bits(w->bytes + w->layout.places, position, 1, keeps);
        if (position % MILRT_MASK_SPAN == 0) {
            put_bits(counts, position / MILRT_MASK_SPAN * 32, 32, kept);
        }
        return keeps;
    }
    put_bits(w->bytes + w->layout.places, 16 * (uint64_t)kept, keeps ? 16 : 0, (uint32_t)k);
    if (k == w->depth - 1) {
        put_bits(counts, 32 * (uint64_t)(row + 1), 32, kept + keeps);
    }
    return keeps;
}

static inline void fill_whole(milrt_group *group, int32_t rows, int32_t depth)
{
    group->rows = group->rows == WHOLE ? rows : group->rows;
    group->depth = group->depth == WHOLE ? depth : group->depth;
}

/* The matrix becomes the run's weights, and ends where their memory does. */
static inline Weights random_weights(Rig *rig, const Format *format, milrt_arithmetic arithmetic,
                                     int32_t rows, int32_t depth)
{
    Weights w = {
        .matrix = format->fields, .packing = format->packing, .rows = rows, .depth = depth};
    milrt_matrix *m = &w.matrix;
    fill_whole(&m->palette, rows, depth);
    fill_whole(&m->scale, rows, depth);
    m->prepared_for = (uint8_t)arithmetic;
    m->kept = format->kept_in_64 != 0 ? (uint32_t)(rows * depth) : 0;
    milrt_lay_out(&w.layout, m, w.packing, rows, depth);
    w.bytes = rig_allocate((size_t)w.layout.bytes, 0);
    w.elements = rig_allocate((size_t)(rows * depth) * sizeof(double), 0);
    rig->memory[MILRT_WEIGHTS] = (char *)w.bytes;
    float *entries = put_palettes(rig, &w);
    float *scales = put_scales(rig, &w);
    uint32_t kept = 0;
    for (int32_t i = 0; i < rows * depth; i++) {
        const int32_t row = i / depth;
        const int32_t k = i % depth;
        if (m->kept != 0 && !put_place(rig, &w, format->kept_in_64, row, k, kept)) {
            continue;
        }
        const bool shares = m->vector.rows != 0 && m->kept == 0;
        w.elements[i] = put_value(rig, &w, entries, row, k,
                                  shares ? group_number(&w, m->vector, row, k) : kept);
        kept++;
        if (m->scale.rows != 0) {
            const float *scale = scales + 2 * group_number(&w, m->scale, row, k);
            w.elements[i] = (w.elements[i] - scale[1]) * scale[0];
        }
    }
    free(entries);
    free(scales);
    return w;
}

/* NOLINTEND(clang-analyzer-core.*) */

static inline void free_weights(const Weights *w)
{
    free(w->bytes);
    free(w->elements);
}

#endif
