/* The formats of plain floats: stored as fp16 or fp32, or computed by earlier steps. */
#ifndef MILRT_KERNELS_CONTRACTION_DENSE_H
#define MILRT_KERNELS_CONTRACTION_DENSE_H

#include "decoder.h"

/* Rows of floats that are about to meet tokens. */
typedef struct {
    const char *first;
    size_t step;  /* in bytes */
    size_t ahead; /* how far on to prefetch */
    int32_t rows;
    int32_t depth;
} float_rows;

enum {
    DOT_CHAINS = 4
};

/* Each token has several sums, so that a product need not wait for the one before. */
MILRT_INLINE void dot_float_block(bool half, const char *row, size_t ahead, int32_t count,
                                  float (*x)[MILRT_BLOCK], int tokens, vf sums[][DOT_CHAINS])
{
    const int chains = tokens == 1 ? DOT_CHAINS : 2;
    const int32_t bytes = half ? 2 : 4;
    int32_t k = 0;
    for (; k + chains * MILRT_LANES <= count; k += chains * MILRT_LANES) {
        MILRT_UNROLL
        for (int c = 0; c < chains; c++) {
            const int32_t at = k + c * MILRT_LANES;
            if (c * MILRT_LANES * bytes % 64 == 0) {
                prefetch_at(row + at * bytes, ahead);
            }
            const vf weights = load_some(half, row + at * bytes, MILRT_LANES);
            MILRT_UNROLL
            for (int t = 0; t < tokens; t++) {
                sums[t][c] = vf_fma(weights, vf_load(&x[t][at]), sums[t][c]);
            }
        }
    }
    for (; k < count; k += MILRT_LANES) {
        const vf weights = load_some(half, row + k * bytes, smaller_of(count - k, MILRT_LANES));
        MILRT_UNROLL
        for (int t = 0; t < tokens; t++) {
            sums[t][0] = vf_fma(weights, vf_load(&x[t][k]), sums[t][0]);
        }
    }
}

MILRT_INLINE void dot_float_rows_as(bool half, int tokens, float_rows rows, const token_dots *dots)
{
    for (int32_t r = 0; r < rows.rows; r++) {
        vf sums[4][DOT_CHAINS];
        MILRT_UNROLL
        for (int i = 0; i < tokens * DOT_CHAINS; i++) {
            sums[i / DOT_CHAINS][i % DOT_CHAINS] = vf_zero();
        }
        const char *row = rows.first + (size_t)r * rows.step;
        float(*x)[MILRT_BLOCK] = dots->blocks.floats;
        for (int32_t k = 0; k < rows.depth; k += MILRT_BLOCK) {
            dot_float_block(half, row + (ptrdiff_t)k * (half ? 2 : 4), rows.ahead,
                            smaller_of(rows.depth - k, MILRT_BLOCK),
                            x + k / MILRT_BLOCK * dots->stride, tokens, sums);
        }
        MILRT_UNROLL
        for (int t = 0; t < tokens; t++) {
            vf total = vf_add(sums[t][0], sums[t][1]);
            if (tokens == 1) {
                total = vf_add(total, vf_add(sums[t][2], sums[t][3]));
            }
            dots->sums[t * dots->pitch + r] += vf_sum(total);
        }
    }
}

MILRT_NOINLINE void dot_float_rows(bool half, const float_rows *rows, const token_dots *dots)
{
    if (half && dots->tokens == 1) {
        dot_float_rows_as(true, 1, *rows, dots);
    } else if (half) {
        dot_float_rows_as(true, 4, *rows, dots);
    } else if (dots->tokens == 1) {
        dot_float_rows_as(false, 1, *rows, dots);
    } else {
        dot_float_rows_as(false, 4, *rows, dots);
    }
}

/* Whole rows ahead, so that a part of the depth fetches the same part. */
static inline size_t prefetch_distance(const milrt_decoder *decoder)
{
    const size_t row = decoder->row_bytes;
    return row == 0 ? 0 : (FEW_PREFETCH_BYTES + row - 1) / row * row;
}

static inline const char *dense_element(const milrt_decoder *decoder, milrt_tile tile, size_t bytes)
{
    return (const char *)decoder->base + (size_t)tile.row * decoder->row_bytes +
           (size_t)tile.column * bytes;
}

static void dense_floats(const milrt_decoder *decoder, milrt_tile tile, float *to, ptrdiff_t pitch)
{
    const uint8_t type = decoder->type;
    const int32_t bytes = element_bytes(type);
    char *first = (char *)dense_element(decoder, tile, (size_t)bytes);
    tile_block block = {type, first, (ptrdiff_t)decoder->row_bytes, bytes, tile.rows, tile.columns,
                        to,   pitch};
    move_block(&block, false);
}

static void computed_floats(const milrt_decoder *decoder, milrt_tile tile, float *to,
                            ptrdiff_t pitch)
{
    load_tile(decoder->run, &decoder->matrix.view, tile, to, pitch);
}

static void dense_dots(const milrt_decoder *decoder, milrt_tile tile, const token_dots *tokens)
{
    const bool half = decoder->type == MILRT_F16;
    const float_rows rows = {dense_element(decoder, tile, half ? 2 : 4), decoder->row_bytes,
                             prefetch_distance(decoder), tile.rows, tile.columns};
    dot_float_rows(half, &rows, tokens);
}

void MILRT_ENTRY(dense)(const milrt_run *run, milrt_decoder *decoder)
{
    (void)run;
    decoder->floats = dense_floats;
    decoder->column = dense_floats;
    decoder->row_bytes = (size_t)decoder->depth * (size_t)element_bytes(decoder->type);
    if (DECODES_IN_REGISTERS) {
        find_sections(decoder, MILRT_PLAIN);
        decoder->element_bits = 8 * (size_t)element_bytes(decoder->type);
        decoder->dots = dense_dots;
        decoder->dots_floats = true;
    }
}

void MILRT_ENTRY(computed)(const milrt_run *run, milrt_decoder *decoder)
{
    const milrt_view *view = &decoder->matrix.view;
    decoder->type = view->type;
    decoder->verdict = MILRT_NEEDS_FLOATS;
    decoder->floats = computed_floats;
    decoder->column = computed_floats;
    if (DECODES_IN_REGISTERS && axis_is_plain(&view->rows) && view->rows.stride >= 0 &&
        axis_is_plain(&view->columns) && view->columns.stride == 1) {
        decoder->base = view_base(run, view);
        decoder->element_bits = 8 * (size_t)element_bytes(view->type);
        decoder->row_bytes = (size_t)view->rows.stride * (size_t)element_bytes(view->type);
        decoder->dots = dense_dots;
        decoder->dots_floats = true;
    }
}

#endif
