/* The one product behind both halves of attention: a few fp32 rows, which are queries or their
 * weights, times a block of keys or values. Lanes run along the block's columns. */
#ifndef MILRT_KERNELS_ATTENTION_PRODUCT_H
#define MILRT_KERNELS_ATTENTION_PRODUCT_H

#include "../../steps/attention.h"
#include "../common.h"

/* The heights of a tile of sums that stays in registers. The short one divides the usual sizes of
 * groups of heads. On Arm, each row's factor takes a register too, and a tall one would spill. */
enum {
    ATTENTION_SHORT = MILRT_REGISTERS >= 16 ? 4 : 2,
    ATTENTION_TALL = MILRT_LANES >= 8 ? MILRT_ATTENTION_TILE_ROWS : ATTENTION_SHORT,
    ATTENTION_WIDEST = 4
};

/* sums[r] = keep[r] * sums[r] + left[r] . block, where a NULL `keep` stands for ones. */
typedef struct {
    int32_t rows;
    const float *left;
    ptrdiff_t left_pitch;
    const float *keep;
    float *sums;
    ptrdiff_t sums_pitch;
} attention_product;

/* The right-hand side, as rows of whole vectors. */
typedef struct {
    const char *first;
    ptrdiff_t step;  /* in bytes, between rows */
    ptrdiff_t ahead; /* in bytes, to the block that will be read next */
    int32_t rows;
    int32_t vectors;
} attention_lines;

/* A block of transposed keys or of values, and the panel that it can be converted into. */
typedef struct {
    const milrt_run *run;
    const milrt_view *view;
    milrt_tile tile;
    ptrdiff_t ahead; /* in elements */
    bool in_place;   /* too few queries read it for a conversion to pay */
    bool converted;  /* the panel holds all of it */
    float *panel;
    int32_t panel_lanes;
} attention_block;

MILRT_INLINE void attention_add_tile(const attention_product *product, int32_t first_vector,
                                     vf tile[][ATTENTION_WIDEST], int height, int width)
{
    const attention_product p = *product;
    MILRT_UNROLL
    for (int r = 0; r < height; r++) {
        if (r < p.rows) {
            const vf keep = vf_set(p.keep ? p.keep[r] : 1.0F);
            float *sums = p.sums + r * p.sums_pitch + (ptrdiff_t)first_vector * MILRT_LANES;
            MILRT_UNROLL
            for (ptrdiff_t v = 0; v < width; v++) {
                float *sum = sums + v * MILRT_LANES;
                vf_store(sum, vf_fma(vf_load(sum), keep, tile[r][v]));
            }
        }
    }
}

/* Rows past the product's last repeat it, and are not stored. */
MILRT_INLINE void attention_tile(const attention_product *product, const attention_lines *lines,
                                 int32_t first_vector, bool half, int height, int width)
{
    const ptrdiff_t vector_bytes = (ptrdiff_t)MILRT_LANES * (half ? 2 : 4);
    const float *left[ATTENTION_TALL];
    vf tile[ATTENTION_TALL][ATTENTION_WIDEST];
    MILRT_UNROLL
    for (int r = 0; r < height; r++) {
        left[r] = product->left + smaller_of(r, product->rows - 1) * product->left_pitch;
        MILRT_UNROLL
        for (int v = 0; v < width; v++) {
            tile[r][v] = vf_zero();
        }
    }
    const char *line = lines->first + first_vector * vector_bytes;
    for (ptrdiff_t k = 0; k < lines->rows; k++, line += lines->step) {
        vf right[ATTENTION_WIDEST];
        MILRT_UNROLL
        for (int v = 0; v < width; v++) {
            right[v] = load_some(half, line + v * vector_bytes, MILRT_LANES);
            if (half && MILRT_LANES > 1 && v * vector_bytes % 64 == 0) {
                MILRT_PREFETCH(line + v * vector_bytes + lines->ahead);
            }
        }
        MILRT_UNROLL
        for (int r = 0; r < height; r++) {
            const vf factor = vf_set(left[r][k]);
            MILRT_UNROLL
            for (int v = 0; v < width; v++) {
                tile[r][v] = vf_fma(factor, right[v], tile[r][v]);
            }
        }
    }
    attention_add_tile(product, first_vector, tile, height, width);
}

MILRT_INLINE void attention_tiles(const attention_product *product, const attention_lines *lines,
                                  bool half, int height)
{
    const int width = MILRT_REGISTERS >= 32 || height == 1 ? ATTENTION_WIDEST : 2;
    int32_t done = 0;
    for (; done + width <= lines->vectors; done += width) {
        attention_tile(product, lines, done, half, height, width);
    }
    const int32_t rest = lines->vectors - done;
    if (width > 3 && rest == 3) {
        attention_tile(product, lines, done, half, height, 3);
    } else if (width > 2 && rest == 2) {
        attention_tile(product, lines, done, half, height, 2);
    } else if (rest == 1) {
        attention_tile(product, lines, done, half, height, 1);
    }
}

MILRT_NOINLINE void attention_times_floats(const attention_product *product,
                                           const attention_lines *lines)
{
    if (ATTENTION_TALL > ATTENTION_SHORT && product->rows > ATTENTION_SHORT) {
        attention_tiles(product, lines, false, ATTENTION_TALL);
    } else if (product->rows > 1) {
        attention_tiles(product, lines, false, ATTENTION_SHORT);
    } else {
        attention_tiles(product, lines, false, 1);
    }
}

/* Blocks are read in place only by short tiles. */
MILRT_NOINLINE void attention_times_halves(const attention_product *product,
                                           const attention_lines *lines)
{
    if (product->rows > 1) {
        attention_tiles(product, lines, true, ATTENTION_SHORT);
    } else {
        attention_tiles(product, lines, true, 1);
    }
}

static inline void attention_select(attention_block *block, milrt_tile tile, bool few_queries)
{
    const milrt_view *view = block->view;
    block->tile = tile;
    block->converted = false;
    block->in_place = few_queries && tile.columns % MILRT_LANES == 0 &&
                      axis_step(&view->columns) == 1 &&
                      axis_run(&view->columns, tile.column, tile.columns) == tile.columns &&
                      axis_run(&view->rows, tile.row, tile.rows) == tile.rows;
}

static inline int32_t attention_pitch(const attention_block *block)
{
    return pieces_of(block->tile.columns, MILRT_LANES) * MILRT_LANES;
}

static inline bool attention_fits_panel(const attention_block *block)
{
    return (int64_t)block->tile.rows * attention_pitch(block) <= block->panel_lanes;
}

/* As many rows from `first` on as the panel holds, padded with zeros. */
static inline attention_lines attention_convert(attention_block *block, int32_t first)
{
    const ptrdiff_t pitch = attention_pitch(block);
    milrt_tile piece = block->tile;
    if (!block->converted) {
        block->converted = attention_fits_panel(block);
        piece.row += first;
        piece.rows = smaller_of(piece.rows - first, block->panel_lanes / (int32_t)pitch);
        for (int32_t r = 0; r < piece.rows && pitch != piece.columns; r++) {
            vf_store(block->panel + (r + 1) * pitch - MILRT_LANES, vf_zero());
        }
        load_tile(block->run, block->view, piece, block->panel, pitch);
    }
    return (attention_lines){(const char *)block->panel, pitch * 4, 0, piece.rows,
                             (int32_t)pitch / MILRT_LANES};
}

static inline void attention_multiply_in_place(const attention_product *product,
                                               const attention_block *block)
{
    const milrt_view *view = block->view;
    const ptrdiff_t bytes = element_bytes(view->type);
    const attention_lines lines = {
        view_address(block->run, view, block->tile.row, block->tile.column),
        axis_step(&view->rows) * bytes,
        block->ahead * bytes,
        block->tile.rows,
        block->tile.columns / MILRT_LANES,
    };
    if (view->type == MILRT_F16) {
        attention_times_halves(product, &lines);
    } else {
        attention_times_floats(product, &lines);
    }
}

static inline void attention_multiply(attention_product product, attention_block *block)
{
    if (block->in_place) {
        attention_multiply_in_place(&product, block);
        return;
    }
    for (int32_t done = 0; done < block->tile.rows;) {
        const attention_lines lines = attention_convert(block, done);
        attention_times_floats(&product, &lines);
        product.keep = NULL;
        product.left += lines.rows;
        done += lines.rows;
    }
}

#endif
