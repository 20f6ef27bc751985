/* What the kernels ask of a weight format, and what the formats have in common. */
#ifndef MILRT_KERNELS_CONTRACTION_DECODER_H
#define MILRT_KERNELS_CONTRACTION_DECODER_H

#include "../common.h"
#include "tuning.h"

enum {
    MOST_OUTLIERS = 12
};

/* One block of a line in integers: its values are the integers times `scale`, plus the outliers.
 * The sum of a tile starts from the `cross` of its two lines. For words those are their terms of
 * Winograd's identity, to be added; for bytes a token's sum and minus the weights' zero, to be
 * multiplied. */
typedef struct {
    float scale;
    int32_t cross;
    int32_t outliers;
    uint8_t channels[MOST_OUTLIERS];
    float values[MOST_OUTLIERS];
} line_summary;

typedef char summary_has_its_planned_size[sizeof(line_summary) == MILRT_SUMMARY_BYTES ? 1 : -1];

/* Blocks of lines, in either form. A block of bytes takes the first half of one of words. */
typedef struct {
    float (*floats)[MILRT_BLOCK];
    int16_t (*integers)[MILRT_BLOCK];
    line_summary *summaries;
} line_blocks;

/* The same at any pitch. Short lines lie closer together than blocks do, so that more fit. */
typedef struct {
    float *floats;
    int16_t *integers;
    line_summary *summaries;
    ptrdiff_t pitch; /* in elements; MILRT_BLOCK for weights */
} line_panel;

/* One or four tokens that meet rows of weights. Token t's block b is number b * stride + t, and
 * is padded with zeros to whole runs. Its product with row r is added to sums[t * pitch + r]. */
typedef struct {
    milrt_arithmetic arithmetic;
    int32_t tokens;
    line_blocks blocks;
    ptrdiff_t stride;
    float *sums;
    ptrdiff_t pitch;
} token_dots;

/* A tile's rows are the matrix's and its columns run along the depth. Row r goes to
 * to + r * pitch. A format in planes starts at a run, and fills whole runs. */
typedef void float_decoding(const milrt_decoder *decoder, milrt_tile tile, float *to,
                            ptrdiff_t pitch);

/* Decodes one block of each row. It leaves the `cross` of words unset. */
typedef void integer_decoding(const milrt_decoder *decoder, milrt_tile tile,
                              milrt_arithmetic arithmetic, const line_blocks *to);

/* Decodes in registers. The tile starts at a block. */
typedef void dot_products(const milrt_decoder *decoder, milrt_tile tile, const token_dots *tokens);

struct milrt_decoder {
    /* Set before the format is called. */
    const milrt_run *run;
    milrt_matrix matrix;
    int32_t rows;
    int32_t depth;

    float_decoding *floats;
    float_decoding *column; /* for tiles of any one column */
    /* The rest is optional. */
    integer_decoding *integers;
    dot_products *dots; /* serves the integers that `integers` gives, and what the flags say */
    bool is_dense;      /* rows of `type` lie at `base` */
    bool dots_floats;
    bool dots_words;
    uint8_t verdict;
    uint8_t type; /* of values or entries */

    const uint8_t *base;
    size_t row_bytes; /* these two are 0 unless elements are evenly spaced */
    size_t element_bits;
    milrt_matrix_layout layout;
};

static inline void open_decoder(milrt_decoder *decoder, const milrt_run *run,
                                const milrt_matrix *matrix, int32_t rows, int32_t depth)
{
    decoder->run = run;
    decoder->matrix = *matrix;
    decoder->rows = rows;
    decoder->depth = depth;
    decoder->integers = NULL;
    decoder->dots = NULL;
    decoder->is_dense = false;
    decoder->dots_floats = false;
    decoder->dots_words = false;
    decoder->verdict = 0;
    decoder->base = (const uint8_t *)run->memory[MILRT_WEIGHTS] + matrix->offset;
    decoder->row_bytes = 0;
    decoder->element_bits = 0;
    decoder->type = milrt_float_type(matrix);
    decoder->layout.bytes = 0;
    matrix->format(run, decoder);
}

MILRT_NOINLINE void find_sections(milrt_decoder *decoder, milrt_packing packing)
{
    milrt_lay_out(&decoder->layout, &decoder->matrix, packing, decoder->rows, decoder->depth);
    if (decoder->matrix.prepared_for != MILRT_FLOATS) {
        decoder->verdict = decoder->base[decoder->layout.verdict];
    }
}

static inline line_blocks blocks_from(const line_blocks *blocks, ptrdiff_t first)
{
    const line_blocks rest = {blocks->floats + first, blocks->integers + first,
                              blocks->summaries + first};
    return rest;
}

static inline line_panel panel_from(const line_panel *panel, ptrdiff_t first)
{
    return (line_panel){panel->floats + first * panel->pitch,
                        panel->integers + first * panel->pitch, panel->summaries + first,
                        panel->pitch};
}

MILRT_INLINE int32_t rounded_up(int32_t count, int32_t size)
{
    return pieces_of(count, size) * size;
}

static inline void clear_floats(float *floats, int32_t count)
{
    int32_t i = 0;
    for (; i + MILRT_LANES <= count; i += MILRT_LANES) {
        vf_store(floats + i, vf_zero());
    }
    if (MILRT_LANES > 1 && i < count) {
        vf_store_part(floats + i, vf_zero(), count - i);
    }
}

MILRT_INLINE float stored_number(uint8_t type, const uint8_t *numbers, size_t index)
{
    if (type == MILRT_F16) {
        return f16_to_float(((const milrt_f16 *)(const void *)numbers)[index]);
    }
    if (type == MILRT_F32) {
        return ((const float *)(const void *)numbers)[index];
    }
    return type == MILRT_I8 ? (float)((const int8_t *)numbers)[index] : (float)numbers[index];
}

/* Which group holds an element. Groups are stored row-major. */
static inline size_t group_at(const milrt_decoder *decoder, milrt_group group, int32_t row,
                              int32_t column)
{
    const size_t down = (size_t)(row / group.rows);
    if (group.depth == decoder->depth) {
        return down;
    }
    return down * (size_t)(decoder->depth / group.depth) + (size_t)(column / group.depth);
}

/* How many elements from `column` on share a group, up to `limit`. */
static inline int32_t group_run(milrt_group group, int32_t column, int32_t limit)
{
    return group.rows == 0 ? limit : smaller_of(limit, group.depth - column % group.depth);
}

static inline const uint8_t *palette_at(const milrt_decoder *decoder, int32_t row, int32_t column)
{
    const size_t group = group_at(decoder, decoder->matrix.palette, row, column);
    return decoder->base + decoder->layout.palettes + group * decoder->layout.palette_bytes;
}

/* What turns a stored value, entry or unsigned code v into an element: (v - zero) * scale. */
typedef struct {
    float zero;
    float scale;
} element_scaling;

static inline float code_zero(const milrt_matrix *matrix)
{
    return matrix->is_signed ? (float)(1 << (matrix->bits - 1)) : 0.0F;
}

MILRT_INLINE element_scaling scaling_of_group(const milrt_decoder *decoder, size_t group)
{
    const milrt_matrix *matrix = &decoder->matrix;
    element_scaling scaling = {code_zero(matrix), 1.0F};
    if (matrix->scale.rows != 0) {
        scaling.scale =
            stored_number(milrt_scale_type(matrix), decoder->base + decoder->layout.scales, group);
    }
    if (matrix->has_zero) {
        scaling.zero +=
            stored_number(matrix->zero_type, decoder->base + decoder->layout.zeros, group);
    }
    return scaling;
}

static inline element_scaling scaling_at(const milrt_decoder *decoder, int32_t row, int32_t column)
{
    const milrt_group group = decoder->matrix.scale;
    return scaling_of_group(decoder, group.rows == 0 ? 0 : group_at(decoder, group, row, column));
}

/* Up to a run of the scales or zeros of neighbouring groups, as whole vectors of floats. */
static inline void read_parameters(uint8_t type, const uint8_t *numbers, size_t first,
                                   int32_t count, float to[MILRT_RUN])
{
    const ptrdiff_t bytes = element_bytes(type);
    tile_block block = {type, (char *)numbers + (ptrdiff_t)first * bytes, 0, bytes, 1, count, to,
                        0};
    move_block(&block, false);
    for (int32_t i = 0; !holds_floats(type) && i < count; i += MILRT_LANES) {
        vf_store(to + i, vf_from_int(vi_load(to + i)));
    }
}

/* For elements that each have a group of their own, from `group` on. `count` is whole vectors. */
MILRT_NOINLINE void scale_columns(const milrt_decoder *decoder, size_t group, int32_t count,
                                  float *values)
{
    const milrt_matrix *matrix = &decoder->matrix;
    float scales[MILRT_RUN];
    float zeros[MILRT_RUN] = {0};
    for (int32_t done = 0; done < count; done += MILRT_RUN, group += MILRT_RUN) {
        const int32_t some = smaller_of(count - done, MILRT_RUN);
        read_parameters(milrt_scale_type(matrix), decoder->base + decoder->layout.scales, group,
                        some, scales);
        if (matrix->has_zero) {
            read_parameters(matrix->zero_type, decoder->base + decoder->layout.zeros, group, some,
                            zeros);
        }
        for (int32_t i = 0; i < some; i += MILRT_LANES) {
            const vf zero = vf_add(vf_set(code_zero(matrix)), vf_load(zeros + i));
            const vf centered = vf_sub(vf_load(values + done + i), zero);
            vf_store(values + done + i, vf_mul(centered, vf_load(scales + i)));
        }
    }
}

/* Turns the v of `count` elements of a row, from `column` on, into the elements. */
MILRT_NOINLINE void scale_row(const milrt_decoder *decoder, int32_t row, int32_t column,
                              int32_t count, float *values)
{
    const milrt_group shared = decoder->matrix.scale;
    if (shared.rows == 0 && !decoder->matrix.is_signed) {
        return;
    }
    size_t group = shared.rows == 0 ? 0 : group_at(decoder, shared, row, column);
    int32_t i = 0;
    if (MILRT_RARE_FAST_PATHS && shared.depth == 1 && count >= MILRT_LANES) {
        i = count / MILRT_LANES * MILRT_LANES;
        scale_columns(decoder, group, i, values);
        group += (size_t)i;
    }
    for (int32_t end = i + group_run(shared, column, count - i); i < count;
         end += smaller_of(shared.depth, count - end)) {
        const element_scaling scaling = scaling_of_group(decoder, group++);
        for (; MILRT_LANES > 1 && i + MILRT_LANES <= end; i += MILRT_LANES) {
            const vf centered = vf_sub(vf_load(values + i), vf_set(scaling.zero));
            vf_store(values + i, vf_mul(centered, vf_set(scaling.scale)));
        }
        for (; i < end; i++) {
            values[i] = (values[i] - scaling.zero) * scaling.scale;
        }
    }
}

#endif
