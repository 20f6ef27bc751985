/* The formats that keep one stream of values or codes, with no padding: any compression on a
 * microcontroller, and on other CPUs the sparse and the unusual ones. */
#ifndef MILRT_KERNELS_CONTRACTION_STREAMS_H
#define MILRT_KERNELS_CONTRACTION_STREAMS_H

#include "decoder.h"

#ifdef MILRT_ISA_HELIUM_H
#include "../../isa/helium_look_ups.h"
#endif

/* The bits from `position` on: at least 25 of them. */
MILRT_INLINE uint32_t bits_at(const uint8_t *stream, size_t position)
{
    const uint8_t *bytes = stream + position / 8;
    const uint32_t four = (uint32_t)bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 |
                          (uint32_t)bytes[3] << 24;
    return four >> position % 8;
}

MILRT_INLINE uint32_t code_at(const uint8_t *stream, size_t index, uint32_t bits)
{
    return bits_at(stream, index * bits) & ((1U << bits) - 1U);
}

/* Codes from the bit `position` on, as entries of a palette of `type`; for MILRT_U8, as they are.
 */
MILRT_INLINE void read_codes(uint8_t type, const uint8_t *palette, const uint8_t *stream,
                             size_t position, uint32_t bits, int32_t count, float *to)
{
    const float *end = to + count;
#ifdef MILRT_ISA_HELIUM_H
    for (const float *whole = to + (count & -MILRT_LANES); to != whole; to += MILRT_LANES) {
        const vi codes = vi_fields(bits_at(stream, position), bits);
        vf_store(to, type == MILRT_U8 ? vf_from_int(codes)
                                      : vf_look_up(type == MILRT_F16, palette, codes));
        position += MILRT_LANES * bits;
    }
#endif
    const uint32_t mask = (1U << bits) - 1U;
    const int32_t in_word = (int32_t)(24U / bits);
    for (; to != end; position += (uint32_t)in_word * bits) {
        uint32_t word = bits_at(stream, position);
        const float *stop = to + smaller_of(in_word, (int32_t)(end - to));
        do {
            const uint32_t code = word & mask;
            *to++ = type == MILRT_U8 ? (float)(int32_t)code : stored_number(type, palette, code);
            word >>= bits;
        } while (to != stop);
    }
}

/* The v of `count` consecutive elements of the stream. `palette` may be NULL. */
MILRT_NOINLINE void read_stream(const milrt_decoder *decoder, const uint8_t *palette, size_t index,
                                int32_t count, float *to)
{
    const uint8_t *stream = decoder->base;
    const uint32_t bits = decoder->matrix.bits;
    const uint8_t type = decoder->type;
    if (bits == 0) {
        load_row(type, (const char *)stream + index * (size_t)element_bytes(type),
                 element_bytes(type), to, count);
        return;
    }
    if (!palette) {
        read_codes(MILRT_U8, NULL, stream, index * bits, bits, count, to);
    } else if (type == MILRT_F16) {
        read_codes(MILRT_F16, palette, stream, index * bits, bits, count, to);
    } else {
        read_codes(MILRT_F32, palette, stream, index * bits, bits, count, to);
    }
}

static inline const uint8_t *palette_if_any(const milrt_decoder *decoder, int32_t row,
                                            int32_t column)
{
    return decoder->matrix.palette.rows == 0 ? NULL : palette_at(decoder, row, column);
}

/* The entry that an element takes from the vector that `code` selects. */
static inline float vector_entry(const milrt_matrix *matrix, const uint8_t *palette, uint32_t code,
                                 int32_t row, int32_t column)
{
    const int32_t place = row % matrix->vector.rows + column % matrix->vector.depth;
    const size_t first = code * (size_t)milrt_vector_size(matrix);
    return stored_number(milrt_float_type(matrix), palette, first + (size_t)place);
}

/* The v of elements that share a palette. */
static void read_packed(const milrt_decoder *decoder, int32_t row, int32_t column, int32_t count,
                        float *to)
{
    const milrt_matrix *matrix = &decoder->matrix;
    const uint8_t *palette = palette_if_any(decoder, row, column);
    if (matrix->vector.rows == 0) {
        read_stream(decoder, palette, (size_t)row * (size_t)decoder->depth + (size_t)column, count,
                    to);
        return;
    }
    for (int32_t i = 0; i < count; i++) {
        const size_t index = group_at(decoder, matrix->vector, row, column + i);
        const uint32_t code = code_at(decoder->base, index, matrix->bits);
        to[i] = vector_entry(matrix, palette, code, row, column + i);
    }
}

static void packed_floats(const milrt_decoder *decoder, milrt_tile tile, float *to, ptrdiff_t pitch)
{
    for (int32_t r = 0; r < tile.rows; r++) {
        float *row = to + r * pitch;
        for (int32_t i = 0; i < tile.columns;) {
            const int32_t column = tile.column + i;
            const int32_t count = group_run(decoder->matrix.palette, column, tile.columns - i);
            read_packed(decoder, tile.row + r, column, count, row + i);
            i += count;
        }
        scale_row(decoder, tile.row + r, tile.column, tile.columns, row);
    }
}

void MILRT_ENTRY(packed)(const milrt_run *run, milrt_decoder *decoder)
{
    (void)run;
    find_sections(decoder, MILRT_PLAIN);
    decoder->floats = packed_floats;
    decoder->column = packed_floats;
}

MILRT_INLINE uint32_t ones_in(uint32_t bits)
{
    bits -= bits >> 1 & 0x55555555U;
    bits = (bits & 0x33333333U) + (bits >> 2 & 0x33333333U);
    return ((bits + (bits >> 4)) & 0x0F0F0F0FU) * 0x01010101U >> 24;
}

static inline const uint32_t *stored_counts(const milrt_decoder *decoder)
{
    return (const uint32_t *)(const void *)(decoder->base + decoder->layout.counts);
}

/* How many of the elements before `position` are kept. The mask is padded to whole words. */
static inline size_t kept_before(const milrt_decoder *decoder, const uint32_t *mask,
                                 size_t position)
{
    size_t kept = stored_counts(decoder)[position / MILRT_MASK_SPAN];
    for (size_t word = position / MILRT_MASK_SPAN * (MILRT_MASK_SPAN / 32); word < position / 32;
         word++) {
        kept += ones_in(mask[word]);
    }
    return kept + ones_in(mask[position / 32] & ((1U << position % 32) - 1U));
}

/* Elements that share a palette and a scale, and whose bits of the mask are `kept`. The first that
 * is kept is number `index` of the stream. A sparse matrix has a code for each element of a
 * vector. */
static void read_masked(const milrt_decoder *decoder, milrt_tile part, uint32_t kept, size_t index,
                        float *to)
{
    const milrt_matrix *matrix = &decoder->matrix;
    const uint8_t *palette = palette_if_any(decoder, part.row, part.column);
    const element_scaling scaling = scaling_at(decoder, part.row, part.column);
    const bool vectors = matrix->vector.rows != 0;
    const int32_t count = (int32_t)ones_in(kept);
    /* The values are read into the end of their own place, and move forward from there. */
    float *values = to + part.columns - count;
    read_stream(decoder, vectors ? NULL : palette, index, count, values);
    for (int32_t i = 0; i < part.columns; i++, kept >>= 1) {
        float value = 0.0F;
        if (kept & 1U) {
            value = *values++;
            if (vectors) {
                value = vector_entry(matrix, palette, (uint32_t)value, part.row, part.column + i);
            }
            value = (value - scaling.zero) * scaling.scale;
        }
        to[i] = value;
    }
}

static void masked_floats(const milrt_decoder *decoder, milrt_tile tile, float *to, ptrdiff_t pitch)
{
    const uint32_t *mask = (const uint32_t *)(const void *)(decoder->base + decoder->layout.places);
    for (int32_t r = 0; r < tile.rows; r++) {
        const size_t start = (size_t)(tile.row + r) * (size_t)decoder->depth + (size_t)tile.column;
        size_t index = kept_before(decoder, mask, start);
        for (int32_t i = 0; i < tile.columns;) {
            const size_t position = start + (size_t)i;
            milrt_tile part = {tile.row + r, tile.column + i, 1, 32 - (int32_t)(position % 32)};
            part.columns = smaller_of(part.columns, tile.columns - i);
            part.columns = group_run(decoder->matrix.palette, part.column, part.columns);
            part.columns = group_run(decoder->matrix.scale, part.column, part.columns);
            const uint32_t kept =
                mask[position / 32] >> position % 32 & UINT32_MAX >> (32 - part.columns);
            read_masked(decoder, part, kept, index, to + r * pitch + i);
            index += ones_in(kept);
            i += part.columns;
        }
    }
}

void MILRT_ENTRY(masked)(const milrt_run *run, milrt_decoder *decoder)
{
    (void)run;
    find_sections(decoder, MILRT_MASKED);
    decoder->floats = masked_floats;
    decoder->column = masked_floats;
}

/* The kept values of a row from some column on. */
typedef struct {
    const uint16_t *columns;
    uint32_t index;
    uint32_t end;
} listed_row;

static inline listed_row find_listed(const milrt_decoder *decoder, int32_t row, int32_t column)
{
    const uint32_t *starts = stored_counts(decoder);
    listed_row found = {(const uint16_t *)(const void *)(decoder->base + decoder->layout.places),
                        starts[row], starts[row + 1]};
    uint32_t last = column == 0 ? found.index : found.end;
    while (found.index < last) {
        const uint32_t middle = found.index + (last - found.index) / 2;
        if (found.columns[middle] < column) {
            found.index = middle + 1;
        } else {
            last = middle;
        }
    }
    return found;
}

static void scattered_floats(const milrt_decoder *decoder, milrt_tile tile, float *to,
                             ptrdiff_t pitch)
{
    for (int32_t r = 0; r < tile.rows; r++) {
        clear_floats(to + r * pitch, tile.columns);
        listed_row row = find_listed(decoder, tile.row + r, tile.column);
        for (; row.index < row.end && row.columns[row.index] - tile.column < tile.columns;
             row.index++) {
            to[r * pitch + row.columns[row.index] - tile.column] =
                stored_number(decoder->type, decoder->base, row.index);
        }
    }
}

static void scattered_dots(const milrt_decoder *decoder, milrt_tile tile, const token_dots *tokens)
{
    const uint8_t type = decoder->type;
    for (int32_t r = 0; r < tile.rows; r++) {
        const listed_row row = find_listed(decoder, tile.row + r, tile.column);
        for (int32_t t = 0; t < tokens->tokens; t++) {
            float sum = 0.0F;
            for (uint32_t i = row.index; i < row.end && row.columns[i] - tile.column < tile.columns;
                 i++) {
                const uint32_t k = (uint32_t)(row.columns[i] - tile.column);
                const float *x =
                    tokens->blocks.floats[(ptrdiff_t)(k / MILRT_BLOCK) * tokens->stride + t];
                sum += stored_number(type, decoder->base, i) * x[k % MILRT_BLOCK];
            }
            tokens->sums[t * tokens->pitch + r] += sum;
        }
    }
}

void MILRT_ENTRY(scattered)(const milrt_run *run, milrt_decoder *decoder)
{
    (void)run;
    find_sections(decoder, MILRT_LISTED);
    decoder->floats = scattered_floats;
    decoder->column = scattered_floats;
    decoder->dots = scattered_dots;
    decoder->dots_floats = true;
}

#endif
