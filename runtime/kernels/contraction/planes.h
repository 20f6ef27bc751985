/* The formats whose codes lie in planes, for vectors to decode: palettes and quantized weights on
 * all but microcontrollers. */
#ifndef MILRT_KERNELS_CONTRACTION_PLANES_H
#define MILRT_KERNELS_CONTRACTION_PLANES_H

#include "decoder.h"

/* What is known of a format when its functions are compiled. */
typedef struct {
    int bits;
    bool palette;
} planes_format;

MILRT_INLINE const uint8_t *run_at(const milrt_decoder *decoder, int bits, int32_t row,
                                   int32_t column)
{
    return decoder->base + (size_t)row * decoder->row_bytes +
           (size_t)column / MILRT_RUN * (size_t)(8 * bits);
}

MILRT_INLINE uint32_t plane_field(const uint8_t *plane, int bits, int position)
{
    const uint32_t at = (uint32_t)position;
    const uint32_t bytes = 8U * (uint32_t)bits;
    return (uint32_t)plane[at % bytes] >> (at / bytes * (uint32_t)bits) & ((1U << bits) - 1U);
}

MILRT_INLINE uint32_t code_in_run(const uint8_t *run, int bits, int index)
{
    const int position = milrt_piece_position(index / 8) * 8 + index % 8;
    const int low = milrt_low_bits(bits);
    const uint32_t code = plane_field(run, low, position);
    return low == bits ? code : code | plane_field(run + 8 * low, bits - low, position) << low;
}

MILRT_INLINE float entry_in_planes(const uint8_t *palette, int bits, uint8_t type, uint32_t code)
{
    const size_t plane = (size_t)milrt_plane_bytes(bits);
    const uint32_t low = palette[code] | (uint32_t)palette[plane + code] << 8;
    if (type == MILRT_F16) {
        return f16_to_float((milrt_f16){(uint16_t)low});
    }
    const union {
        uint32_t bits;
        float number;
    } entry = {low | (uint32_t)palette[2 * plane + code] << 16 |
               (uint32_t)palette[3 * plane + code] << 24};
    return entry.number;
}

MILRT_INLINE void planes_column(planes_format format, const milrt_decoder *decoder, milrt_tile tile,
                                float *to, ptrdiff_t pitch)
{
    const milrt_matrix *matrix = &decoder->matrix;
    const int32_t sharing = format.palette ? matrix->palette.rows : decoder->rows;
    for (int32_t r = 0; r < tile.rows;) {
        const uint8_t *palette =
            format.palette ? palette_at(decoder, tile.row + r, tile.column) : NULL;
        const int32_t end = r + smaller_of(tile.rows - r, sharing - (tile.row + r) % sharing);
        for (; r < end; r++) {
            const uint8_t *run = run_at(decoder, format.bits, tile.row + r, tile.column);
            const uint32_t code = code_in_run(run, format.bits, tile.column % MILRT_RUN);
            to[r * pitch] = format.palette
                                ? entry_in_planes(palette, format.bits, decoder->type, code)
                                : (float)code;
        }
    }
    for (int32_t r = 0; r < tile.rows && (!format.palette || matrix->scale.rows != 0); r++) {
        const element_scaling scaling = scaling_at(decoder, tile.row + r, tile.column);
        to[r * pitch] = (to[r * pitch] - scaling.zero) * scaling.scale;
    }
}

#if MILRT_HAS_DOTS
#include "planes_by_vectors.h"
#else

/* The v of `count` elements, in whole runs, that share a palette. */
MILRT_INLINE void decode_runs(planes_format format, const uint8_t *run, const uint8_t *palette,
                              uint8_t type, int32_t count, float *to)
{
    float entries[64];
    const bool converted = format.palette && format.bits <= 6;
    for (int i = 0; converted && i < 1 << format.bits; i++) {
        entries[i] = entry_in_planes(palette, format.bits, type, (uint32_t)i);
    }
    for (int32_t k = 0; k < count; k += MILRT_RUN, run += 8 * format.bits) {
        MILRT_UNROLL
        for (int piece = 0; piece < 8; piece++) {
            for (int i = 0; i < 8; i++) {
                const uint32_t code = code_in_run(run, format.bits, 8 * piece + (i & 7));
                if (converted) {
                    to[k + 8 * piece + i] = entries[code];
                } else {
                    to[k + 8 * piece + i] = format.palette
                                                ? entry_in_planes(palette, format.bits, type, code)
                                                : (float)code;
                }
            }
        }
    }
}

#define DEFINE_VECTOR_DECODING(name, format)
#define SET_VECTOR_DECODING(name, format, decoder) (void)0
#endif

MILRT_INLINE void planes_floats(planes_format format, const milrt_decoder *decoder, milrt_tile tile,
                                float *to, ptrdiff_t pitch)
{
    const milrt_matrix *matrix = &decoder->matrix;
    for (int32_t r = 0; r < tile.rows; r++) {
        const int32_t row = tile.row + r;
        for (int32_t i = 0; i < tile.columns;) {
            const int32_t column = tile.column + i;
            const int32_t count = group_run(matrix->palette, column, tile.columns - i);
            decode_runs(format, run_at(decoder, format.bits, row, column),
                        format.palette ? palette_at(decoder, row, column) : NULL, decoder->type,
                        count, to + r * pitch + i);
            i += count;
        }
        if (!format.palette || matrix->scale.rows != 0) {
            scale_row(decoder, row, tile.column, tile.columns, to + r * pitch);
        }
    }
}

/* Each format gets its own copy of the functions above, with its constants folded in. */
#define DEFINE_PLANES_FORMAT(name, width, palette)                                      \
    static void name##_floats(const milrt_decoder *decoder, milrt_tile tile, float *to, \
                              ptrdiff_t pitch)                                          \
    {                                                                                   \
        planes_floats((planes_format){width, palette}, decoder, tile, to, pitch);       \
    }                                                                                   \
    static void name##_column(const milrt_decoder *decoder, milrt_tile tile, float *to, \
                              ptrdiff_t pitch)                                          \
    {                                                                                   \
        planes_column((planes_format){width, palette}, decoder, tile, to, pitch);       \
    }                                                                                   \
    DEFINE_VECTOR_DECODING(name, ((planes_format){width, palette}))                     \
    void MILRT_ENTRY(name)(const milrt_run *run, milrt_decoder *decoder)                \
    {                                                                                   \
        (void)run;                                                                      \
        decoder->matrix.bits = width;                                                   \
        find_sections(decoder, MILRT_IN_PLANES);                                        \
        decoder->row_bytes = (size_t)decoder->layout.row_bytes;                         \
        decoder->element_bits = width;                                                  \
        decoder->floats = name##_floats;                                                \
        decoder->column = name##_column;                                                \
        SET_VECTOR_DECODING(name, ((planes_format){width, palette}), decoder);          \
    }

DEFINE_PLANES_FORMAT(palette1, 1, true)
DEFINE_PLANES_FORMAT(palette2, 2, true)
DEFINE_PLANES_FORMAT(palette3, 3, true)
DEFINE_PLANES_FORMAT(palette4, 4, true)
DEFINE_PLANES_FORMAT(palette6, 6, true)
DEFINE_PLANES_FORMAT(palette8, 8, true)
DEFINE_PLANES_FORMAT(quantized4, 4, false)
DEFINE_PLANES_FORMAT(quantized8, 8, false)

#endif
