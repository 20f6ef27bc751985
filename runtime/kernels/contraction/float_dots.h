/* Dot products of one or four tokens with rows of fp16 or fp32 numbers. */
#ifndef MILRT_KERNELS_CONTRACTION_FLOAT_DOTS_H
#define MILRT_KERNELS_CONTRACTION_FLOAT_DOTS_H

#include "decoder.h"

typedef struct {
    const char *first;
    size_t step; /* in bytes */
    int32_t rows;
    int32_t depth;
} float_rows;

/* All of this is constant where the functions below are compiled. Each row and token has several
 * chains of sums if need be, so that a product does not wait for the one before. */
typedef struct {
    bool half;
    int rows;
    int tokens;
    int chains;
} float_dots_kind;

enum {
    DOT_SUMS = 8,   /* rows times tokens times chains, at most */
    DOT_VECTORS = 4 /* of a row, in one turn of the loop */
};

/* Whole groups of rows ahead, so that a part of the depth fetches the same part. */
static inline size_t prefetch_distance(size_t group_bytes)
{
    return group_bytes == 0 ? 0
                            : (FEW_PREFETCH_BYTES + group_bytes - 1) / group_bytes * group_bytes;
}

MILRT_INLINE void dot_float_vector(float_dots_kind kind, const char *const rows[], ptrdiff_t k,
                                   const float *x, int chain, vf sums[DOT_SUMS])
{
    vf weights[4];
    MILRT_UNROLL
    for (int r = 0; r < kind.rows; r++) {
        weights[r] = load_some(kind.half, rows[r] + k * (kind.half ? 2 : 4), MILRT_LANES);
    }
    vf tokens[4];
    MILRT_UNROLL
    for (int t = 0; t < kind.tokens; t++) {
        tokens[t] = vf_load(x + t * MILRT_BLOCK);
        MILRT_HOLD(tokens[t]);
    }
    MILRT_UNROLL
    for (int i = 0; i < kind.tokens * kind.rows; i++) {
        const int sum = i * kind.chains + chain;
        sums[sum] = vf_fma(weights[i % kind.rows], tokens[i / kind.rows], sums[sum]);
    }
}

/* Columns `k` up to `end` of the rows, which meet the block `x`. */
MILRT_INLINE void dot_float_block(float_dots_kind kind, const char *const rows[], size_t ahead,
                                  ptrdiff_t k, ptrdiff_t end, const float *x, vf sums[DOT_SUMS])
{
    const int bytes = kind.half ? 2 : 4;
    const ptrdiff_t turn = DOT_VECTORS * MILRT_LANES;
    const int lines = (DOT_VECTORS * MILRT_LANES * bytes + 32) / 64; /* of the cache */
    for (; k + turn <= end; k += turn, x += turn) {
        MILRT_UNROLL
        for (int i = 0; i < kind.rows * lines; i++) {
            prefetch_at(rows[i % kind.rows] + k * bytes, ahead + (size_t)(i / kind.rows) * 64);
        }
        MILRT_UNROLL
        for (int v = 0; v < DOT_VECTORS; v++) {
            dot_float_vector(kind, rows, k + v * MILRT_LANES, x + v * MILRT_LANES, v % kind.chains,
                             sums);
        }
    }
    for (; k < end; k += MILRT_LANES, x += MILRT_LANES) {
        dot_float_vector(kind, rows, k, x, 0, sums);
    }
}

MILRT_NOINLINE void read_row_end(bool half, const char *from, int32_t count, float *to)
{
    vf_store(to, load_some(half, from, count));
}

/* Starts the sums with the columns from `k` on, which do not fill a vector. */
MILRT_INLINE void start_float_sums(float_dots_kind kind, const char *const rows[], int32_t k,
                                   int32_t depth, const token_dots *dots, vf sums[DOT_SUMS])
{
    float ends[4][MILRT_LANES];
    for (int r = 0; k < depth && r < kind.rows; r++) {
        read_row_end(kind.half, rows[r] + (ptrdiff_t)k * (kind.half ? 2 : 4), depth - k, ends[r]);
    }
    MILRT_UNROLL
    for (int i = 0; i < DOT_SUMS; i++) {
        sums[i] = vf_zero();
    }
    if (k < depth) {
        const char *const copies[4] = {(char *)ends[0], (char *)ends[1], (char *)ends[2],
                                       (char *)ends[3]};
        const float *x = dots->blocks.floats[k / MILRT_BLOCK * dots->stride];
        kind.half = false;
        dot_float_vector(kind, copies, 0, x + k % MILRT_BLOCK, 0, sums);
    }
}

/* The last row stands in for any that a group lacks. */
MILRT_INLINE void dot_float_rows_as(float_dots_kind kind, float_rows all, token_dots dots)
{
    const size_t ahead = prefetch_distance((size_t)kind.rows * all.step);
    const int32_t whole = all.depth / MILRT_LANES * MILRT_LANES;
    for (int32_t first = 0; first < all.rows; first += kind.rows) {
        const char *rows[4];
        MILRT_UNROLL
        for (int r = 0; r < kind.rows; r++) {
            rows[r] = all.first + (size_t)smaller_of(first + r, all.rows - 1) * all.step;
        }
        vf sums[DOT_SUMS];
        start_float_sums(kind, rows, whole, all.depth, &dots, sums);
        for (ptrdiff_t k = 0, block = 0; k < whole; k += MILRT_BLOCK, block += dots.stride) {
            const ptrdiff_t end = k + smaller_of(whole - (int32_t)k, MILRT_BLOCK);
            dot_float_block(kind, rows, ahead, k, end, (const float *)(dots.blocks.floats + block),
                            sums);
        }
        MILRT_UNROLL
        for (int i = 0; i < kind.tokens * kind.rows; i++) {
            vf total = sums[i * kind.chains];
            MILRT_UNROLL
            for (int chain = 1; chain < kind.chains; chain++) {
                total = vf_add(total, sums[i * kind.chains + chain]);
            }
            if (first + i % kind.rows < all.rows) {
                dots.sums[i / kind.rows * dots.pitch + first + i % kind.rows] += vf_sum(total);
            }
        }
    }
}

/* Long rows are read one after the other, which suits memory best. */
MILRT_INLINE void dot_float_rows_of(bool half, const float_rows *rows, const token_dots *dots)
{
    if (dots->tokens == 4) {
        dot_float_rows_as((float_dots_kind){half, 2, 4, 1}, *rows, *dots);
    } else if (rows->depth < LONG_ROW) {
        dot_float_rows_as((float_dots_kind){half, 4, 1, 2}, *rows, *dots);
    } else {
        dot_float_rows_as((float_dots_kind){half, 1, 1, 4}, *rows, *dots);
    }
}

MILRT_NOINLINE void dot_float_rows(bool half, const float_rows *rows, const token_dots *dots)
{
    if (half) {
        dot_float_rows_of(true, rows, dots);
    } else {
        dot_float_rows_of(false, rows, dots);
    }
}

#endif
