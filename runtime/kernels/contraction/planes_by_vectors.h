/* Decoding planes with the integer layer: to floats, to integers, and within dot products.
 * A part is one vector of a run's codes. As words it gives a vector in each half of the run. */
#ifndef MILRT_KERNELS_CONTRACTION_PLANES_BY_VECTORS_H
#define MILRT_KERNELS_CONTRACTION_PLANES_BY_VECTORS_H

#include "float_dots.h"
#include "rounding.h"

typedef uint64_t vector_of_pieces __attribute__((vector_size(VECTOR_BYTES)));

/* A part's fields from a plane of `bits`, moved up to bit `place` of each byte. */
MILRT_INLINE vi part_fields(const uint8_t *plane, int bits, int part, int place)
{
    const int pieces = VECTOR_BYTES / 8;
    const vi bytes =
        bits < pieces ? vb_repeat(plane, 8 * bits) : vi_load(plane + part * pieces % bits * 8);
    vector_of_pieces up = {0};
    vector_of_pieces down = {0};
    MILRT_UNROLL
    for (int i = 0; i < pieces; i++) {
        const int field = (part * pieces + i) / bits * bits;
        up[i] = (uint64_t)larger_of(place - field, 0);
        down[i] = (uint64_t)larger_of(field - place, 0);
    }
    const uint32_t mask = ((1U << bits) - 1U) << place;
    return (vi)((vector_of_pieces)bytes << up >> down) & mask * 0x01010101U;
}

MILRT_INLINE vi part_codes(const uint8_t *run, int bits, int part)
{
    const int low = milrt_low_bits(bits);
    const vi codes = part_fields(run, low, part, 0);
    return low == bits ? codes : codes | part_fields(run + 8 * low, bits - low, part, low);
}

/* What turns the codes of a row into words or bytes, and those into its elements. */
typedef struct {
    vb_table low; /* alone for bytes */
    vb_table high;
    vi zero;
    int32_t cross; /* for bytes */
    float scale;
} row_tables;

MILRT_INLINE void load_word_tables(row_tables *tables, int bits, const uint8_t *planes)
{
    const int entries = milrt_plane_bytes(bits);
    vb_load_table(&tables->low, planes, entries);
    vb_load_table(&tables->high, planes + entries, entries);
}

MILRT_INLINE void part_words(planes_format format, const row_tables *tables, const uint8_t *run,
                             int part, vi words[2])
{
    const vi codes = part_codes(run, format.bits, part);
    if (format.palette) {
        const vi low = vb_look_up(&tables->low, milrt_plane_bytes(format.bits), codes);
        const vi high = vb_look_up(&tables->high, milrt_plane_bytes(format.bits), codes);
        words[0] = vb_zip_low(low, high);
        words[1] = vb_zip_high(low, high);
    } else {
        words[0] = vw_sub(vb_zip_low(codes, vi_set(0)), tables->zero);
        words[1] = vw_sub(vb_zip_high(codes, vi_set(0)), tables->zero);
    }
}

MILRT_INLINE vi part_bytes(planes_format format, const row_tables *tables, const uint8_t *run,
                           int part)
{
    const vi codes = part_codes(run, format.bits, part);
    const int entries = milrt_plane_bytes(format.bits);
    return flip_bytes(format.palette ? vb_look_up(&tables->low, entries, codes) : codes);
}

/* Where floats i of the four that a part gives, or its words i / 2, lie in the run. */
MILRT_INLINE int part_place(int part, int i)
{
    return i / 2 * (MILRT_RUN / 2) + part * VECTOR_WORDS + i % 2 * MILRT_LANES;
}

MILRT_INLINE vf word_floats(planes_format format, const vi words[2], int i)
{
    return format.palette ? vw_to_floats(words[i / 2], i % 2)
                          : vf_from_int(vw_widen(words[i / 2], i % 2));
}

/* The words are whole values, or else the low or the high half of fp32 entries. */
MILRT_INLINE void store_decoded_part(planes_format format, const vi words[2], int part, bool whole,
                                     int half, float *run)
{
    MILRT_UNROLL
    for (int i = 0; i < 4; i++) {
        float *floats = run + part_place(part, i);
        if (whole) {
            vf_store(floats, word_floats(format, words, i));
        } else {
            const vi bits = vw_widen(words[i / 2], i % 2);
            vi_store(floats, half == 0 ? bits : vi_load(floats) | bits << 16);
        }
    }
}

/* The v of `count` elements, in whole runs, that share a palette. The halves of fp32 entries are
 * looked up in turn. */
MILRT_INLINE void decode_runs(planes_format format, const uint8_t *runs, const uint8_t *palette,
                              uint8_t type, int32_t count, float *to)
{
    const int passes = format.palette && type == MILRT_F32 ? 2 : 1;
    for (int pass = 0; pass < passes; pass++) {
        row_tables tables;
        tables.zero = vi_set(0);
        if (format.palette) {
            load_word_tables(&tables, format.bits,
                             palette + 2 * pass * milrt_plane_bytes(format.bits));
        }
        const uint8_t *run = runs;
        for (int32_t k = 0; k < count; k += MILRT_RUN, run += 8 * format.bits) {
            MILRT_UNROLL
            for (int part = 0; part < RUN_PARTS; part++) {
                vi words[2];
                part_words(format, &tables, run, part, words);
                store_decoded_part(format, words, part, passes == 1, pass, to + k);
            }
        }
    }
}

/* For a format whose parameters each serve whole rows. With floats, words are fp16 entries or
 * unsigned codes. */
MILRT_INLINE void load_row_tables(planes_format format, milrt_arithmetic arithmetic,
                                  const milrt_decoder *decoder, int32_t row, row_tables *tables)
{
    const milrt_matrix *matrix = &decoder->matrix;
    const size_t group = matrix->scale.rows == 0 ? 0 : (size_t)(row / matrix->scale.rows);
    tables->scale = 1.0F;
    if (!format.palette) {
        const element_scaling scaling = scaling_of_group(decoder, group);
        tables->scale = scaling.scale;
        tables->zero = vw_set(arithmetic == MILRT_FLOATS ? 0 : (int32_t)scaling.zero);
        tables->cross = (arithmetic == MILRT_BYTES ? MILRT_BYTE_FLIP : 0) - (int32_t)scaling.zero;
        return;
    }
    if (matrix->scale.rows != 0) {
        tables->scale =
            stored_number(milrt_scale_type(matrix), decoder->base + decoder->layout.scales, group);
    }
    tables->cross = MILRT_BYTE_FLIP - MILRT_BYTE_ZERO;
    if (arithmetic == MILRT_FLOATS) {
        load_word_tables(tables, format.bits, palette_at(decoder, row, 0));
        return;
    }
    const uint8_t *record = decoder->base + decoder->layout.levels +
                            (size_t)(row / matrix->palette.rows) * decoder->layout.level_bytes;
    const milrt_levels *levels = (const milrt_levels *)(const void *)record;
    const uint8_t *planes = record + sizeof *levels;
    if (arithmetic == MILRT_WORDS) {
        load_word_tables(tables, format.bits, planes);
        tables->scale *= levels->word_scale;
    } else {
        const int entries = milrt_plane_bytes(format.bits);
        vb_load_table(&tables->low, planes + 2 * entries, entries);
        tables->scale *= levels->byte_scale;
    }
}

MILRT_INLINE void decode_integers_as(planes_format format, milrt_arithmetic arithmetic,
                                     const milrt_decoder *decoder, milrt_tile tile,
                                     const line_blocks *to)
{
    for (int32_t r = 0; r < tile.rows; r++) {
        row_tables tables;
        load_row_tables(format, arithmetic, decoder, tile.row + r, &tables);
        to->summaries[r].scale = tables.scale;
        to->summaries[r].cross = tables.cross;
        int16_t *line = to->integers[r];
        const uint8_t *run = run_at(decoder, format.bits, tile.row + r, tile.column);
        for (ptrdiff_t k = 0; k < tile.columns; k += MILRT_RUN, run += 8 * format.bits) {
            MILRT_UNROLL
            for (int part = 0; part < RUN_PARTS; part++) {
                if (arithmetic == MILRT_BYTES) {
                    vi_store((char *)line + k + part * VECTOR_BYTES,
                             part_bytes(format, &tables, run, part));
                    continue;
                }
                vi words[2];
                part_words(format, &tables, run, part, words);
                vi_store(line + k + part_place(part, 0), words[0]);
                vi_store(line + k + part_place(part, 2), words[1]);
            }
        }
    }
}

MILRT_INLINE void planes_integers(planes_format format, const milrt_decoder *decoder,
                                  milrt_tile tile, milrt_arithmetic arithmetic,
                                  const line_blocks *to)
{
    if (MILRT_WORDS_GAIN && arithmetic == MILRT_WORDS) {
        decode_integers_as(format, MILRT_WORDS, decoder, tile, to);
    } else if (MILRT_BYTES_GAIN) {
        decode_integers_as(format, MILRT_BYTES, decoder, tile, to);
    }
}

#include "planes_dots.h"
#include "stepped_dots.h"

/* Whether one scale and one whole zero serve each row. */
static inline bool scales_whole_rows(planes_format format, const milrt_decoder *decoder)
{
    const milrt_matrix *matrix = &decoder->matrix;
    if (matrix->has_zero && (format.palette || holds_floats(matrix->zero_type))) {
        return false;
    }
    return matrix->scale.rows == 0 || matrix->scale.depth == decoder->depth;
}

static inline bool has_integers(planes_format format, const milrt_decoder *decoder)
{
    const bool has_levels =
        decoder->layout.level_bytes != 0 && !(decoder->verdict & MILRT_COARSE_LEVELS);
    return scales_whole_rows(format, decoder) && (!format.palette || has_levels);
}

static inline bool has_float_dots(planes_format format, const milrt_decoder *decoder)
{
    const milrt_matrix *matrix = &decoder->matrix;
    const bool halves = decoder->type == MILRT_F16 && matrix->palette.depth == decoder->depth;
    return !MILRT_WORDS_GAIN && scales_whole_rows(format, decoder) && (!format.palette || halves);
}

/* Keeps those of a format's functions that suit the matrix. */
MILRT_INLINE void set_vector_decoding(planes_format format, milrt_decoder *decoder,
                                      integer_decoding *integers, dot_products *dots)
{
    decoder->integers = has_integers(format, decoder) ? integers : NULL;
    decoder->dots = dots;
    decoder->dots_floats = has_float_dots(format, decoder);
    if (MILRT_WORDS_GAIN && !format.palette && !decoder->integers && has_steps(decoder)) {
        decoder->dots = format.bits == 4 ? stepped4_dots : stepped8_dots;
        decoder->dots_words = true;
    }
}

#define DEFINE_VECTOR_DECODING(name, format)                                                       \
    static void name##_integers(const milrt_decoder *decoder, milrt_tile tile,                     \
                                milrt_arithmetic arithmetic, const line_blocks *to)                \
    {                                                                                              \
        planes_integers(format, decoder, tile, arithmetic, to);                                    \
    }                                                                                              \
    static void name##_dots(const milrt_decoder *decoder, milrt_tile tile, const token_dots *dots) \
    {                                                                                              \
        planes_dots(format, decoder, tile, dots);                                                  \
    }

#define SET_VECTOR_DECODING(name, format, decoder) \
    set_vector_decoding(format, decoder, name##_integers, name##_dots)

#endif
