/* The formats of plain floats: stored as fp16 or fp32, or computed by earlier steps. */
#ifndef MILRT_KERNELS_CONTRACTION_DENSE_H
#define MILRT_KERNELS_CONTRACTION_DENSE_H

#include "float_dots.h"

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
                             tile.rows, tile.columns};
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
        decoder->is_dense = true;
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
