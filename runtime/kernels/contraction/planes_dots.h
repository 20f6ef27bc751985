/* Dot products of one or four tokens with rows in planes, which are decoded in registers. */
#ifndef MILRT_KERNELS_CONTRACTION_PLANES_DOTS_H
#define MILRT_KERNELS_CONTRACTION_PLANES_DOTS_H

/* All of this is constant where the functions below are compiled. */
typedef struct {
    planes_format format;
    milrt_arithmetic arithmetic;
    int tokens;
} dots_kind;

MILRT_INLINE void dot_run_words(dots_kind kind, const row_tables *tables, const uint8_t *run,
                                const int16_t *x, vi sums[])
{
    MILRT_UNROLL
    for (int part = 0; part < RUN_PARTS; part++) {
        vi words[2];
        part_words(kind.format, tables, run, part, words);
        MILRT_UNROLL
        for (int t = 0; t < kind.tokens; t++) {
            const int16_t *token = x + t * MILRT_BLOCK;
            sums[t] = vw_dot(sums[t], words[0], vi_load(token + part_place(part, 0)));
            sums[t] = vw_dot(sums[t], words[1], vi_load(token + part_place(part, 2)));
        }
    }
}

MILRT_INLINE void dot_run_bytes(dots_kind kind, const row_tables *tables, const uint8_t *run,
                                const char *x, vi sums[])
{
    MILRT_UNROLL
    for (int part = 0; part < RUN_PARTS; part += MILRT_BYTE_STEPS) {
        vi weights[MILRT_BYTE_STEPS];
        MILRT_UNROLL
        for (int i = 0; i < MILRT_BYTE_STEPS; i++) {
            weights[i] = part_bytes(kind.format, tables, run, part + i);
        }
        MILRT_UNROLL
        for (int t = 0; t < kind.tokens; t++) {
            vi bytes[MILRT_BYTE_STEPS];
            MILRT_UNROLL
            for (int i = 0; i < MILRT_BYTE_STEPS; i++) {
                bytes[i] = vi_load(x + t * 2 * MILRT_BLOCK + (part + i) * VECTOR_BYTES);
            }
            sums[t] = vb_dot(sums[t], weights, bytes);
        }
    }
}

/* One token spreads its sum over all four totals. */
MILRT_INLINE void dot_run_floats(dots_kind kind, const row_tables *tables, const uint8_t *run,
                                 const float *x, vf totals[4])
{
    MILRT_UNROLL
    for (int part = 0; part < RUN_PARTS; part++) {
        vi words[2];
        part_words(kind.format, tables, run, part, words);
        MILRT_UNROLL
        for (int i = 0; i < 4; i++) {
            vf weights = word_floats(kind.format, words, i);
            if (!kind.format.palette) {
                weights = vf_add(weights, vf_set((float)tables->cross));
            }
            MILRT_UNROLL
            for (int t = 0; t < kind.tokens; t++) {
                vf *total = &totals[kind.tokens == 1 ? i : t];
                *total =
                    vf_fma(weights, vf_load(x + t * MILRT_BLOCK + part_place(part, i)), *total);
            }
        }
    }
}

MILRT_INLINE void prefetch_block(const uint8_t *run, int bits, size_t ahead)
{
    MILRT_UNROLL
    for (int line = 0; line < MILRT_BLOCK / 8 * bits; line += 64) {
        prefetch_at(run, ahead + (size_t)line);
    }
}

/* The run that starts at column `k` of a block. */
MILRT_INLINE void dot_run(dots_kind kind, const row_tables *tables, const uint8_t *run, ptrdiff_t k,
                          line_blocks x, vi sums[4], vf totals[4])
{
    if (kind.arithmetic == MILRT_FLOATS) {
        dot_run_floats(kind, tables, run, (const float *)x.floats + k, totals);
    } else if (kind.arithmetic == MILRT_WORDS) {
        dot_run_words(kind, tables, run, (const int16_t *)x.integers + k, sums);
    } else {
        dot_run_bytes(kind, tables, run, (const char *)x.integers + k, sums);
    }
}

/* For one token and 4 bits, a loop over the runs would keep the core from matching memory. */
MILRT_INLINE void dot_block(dots_kind kind, const row_tables *tables, const uint8_t *run,
                            size_t ahead, int32_t count, line_blocks x, vf totals[4])
{
    vi sums[4] = {vi_set(0), vi_set(0), vi_set(0), vi_set(0)};
    prefetch_block(run, kind.format.bits, ahead);
    if (kind.tokens == 1 && kind.format.bits == 4 && count == MILRT_BLOCK) {
        MILRT_UNROLL
        for (ptrdiff_t k = 0; k < MILRT_BLOCK; k += MILRT_RUN, run += 8 * kind.format.bits) {
            dot_run(kind, tables, run, k, x, sums, totals);
        }
    } else {
        for (ptrdiff_t k = 0; k < count; k += MILRT_RUN, run += 8 * kind.format.bits) {
            dot_run(kind, tables, run, k, x, sums, totals);
        }
    }
    MILRT_UNROLL
    for (int t = 0; t < kind.tokens; t++) {
        if (kind.arithmetic != MILRT_FLOATS) {
            totals[t] = vf_fma(vf_from_int(sums[t]), vf_set(x.summaries[t].scale), totals[t]);
        }
    }
}

/* The sum of a token in bytes, which each row's zero multiplies. */
static inline float token_total(const token_dots *dots, int token, int32_t depth)
{
    float total = 0.0F;
    for (int32_t b = 0; b * MILRT_BLOCK < depth; b++) {
        const line_summary *summary = &dots->blocks.summaries[b * dots->stride + token];
        total += summary->scale * (float)summary->cross;
    }
    return total;
}

MILRT_INLINE void planes_dots_as(dots_kind kind, const milrt_decoder *decoder, milrt_tile tile,
                                 token_dots dots)
{
    const size_t ahead = prefetch_distance(decoder->row_bytes);
    float token_totals[4] = {0.0F, 0.0F, 0.0F, 0.0F};
    for (int t = 0; kind.arithmetic == MILRT_BYTES && t < kind.tokens; t++) {
        token_totals[t] = token_total(&dots, t, tile.columns);
    }
    for (int32_t r = 0; r < tile.rows; r++) {
        row_tables tables;
        load_row_tables(kind.format, kind.arithmetic, decoder, tile.row + r, &tables);
        vf totals[4] = {vf_zero(), vf_zero(), vf_zero(), vf_zero()};
        const uint8_t *run = run_at(decoder, kind.format.bits, tile.row + r, tile.column);
        line_blocks x = dots.blocks;
        for (int32_t rest = tile.columns;; rest -= MILRT_BLOCK) {
            dot_block(kind, &tables, run, ahead, smaller_of(rest, MILRT_BLOCK), x, totals);
            if (rest <= MILRT_BLOCK) {
                break;
            }
            run += MILRT_BLOCK / 8 * kind.format.bits;
            x = blocks_from(&x, dots.stride);
        }
        if (kind.arithmetic == MILRT_FLOATS && kind.tokens == 1) {
            totals[0] = vf_add(vf_add(totals[0], totals[1]), vf_add(totals[2], totals[3]));
        }
        MILRT_UNROLL
        for (int t = 0; t < kind.tokens; t++) {
            float sum = vf_sum(totals[t]);
            if (kind.arithmetic == MILRT_BYTES) {
                sum += (float)tables.cross * token_totals[t];
            }
            dots.sums[t * dots.pitch + r] += sum * tables.scale;
        }
    }
}

MILRT_INLINE void planes_dots_in(planes_format format, milrt_arithmetic arithmetic,
                                 const milrt_decoder *decoder, milrt_tile tile,
                                 const token_dots *dots)
{
    if (dots->tokens == 1) {
        planes_dots_as((dots_kind){format, arithmetic, 1}, decoder, tile, *dots);
    } else {
        planes_dots_as((dots_kind){format, arithmetic, 4}, decoder, tile, *dots);
    }
}

MILRT_INLINE void planes_dots(planes_format format, const milrt_decoder *decoder, milrt_tile tile,
                              const token_dots *dots)
{
    if (MILRT_BYTES_GAIN && dots->arithmetic == MILRT_BYTES) {
        planes_dots_in(format, MILRT_BYTES, decoder, tile, dots);
    } else {
        planes_dots_in(format, MILRT_WORDS_GAIN ? MILRT_WORDS : MILRT_FLOATS, decoder, tile, dots);
    }
}

#endif
