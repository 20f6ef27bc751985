/* Dot products of one or four tokens, as words, with quantized rows whose scale changes along the
 * depth. The codes are exact as words, and the sum of each half of a run takes its own scale. */
#ifndef MILRT_KERNELS_CONTRACTION_STEPPED_DOTS_H
#define MILRT_KERNELS_CONTRACTION_STEPPED_DOTS_H

enum {
    HALF_RUN = MILRT_RUN / 2,
    STEPPED_DEPTH = 2048 /* whose scales are converted at once */
};

static inline bool has_steps(const milrt_decoder *decoder)
{
    const milrt_matrix *matrix = &decoder->matrix;
    const int32_t group = matrix->scale.depth;
    return group >= HALF_RUN && STEPPED_DEPTH % group == 0 &&
           !(matrix->has_zero && holds_floats(matrix->zero_type));
}

/* A part of one row may start within a group, and end in the padding after the last. */
typedef struct {
    float scales[STEPPED_DEPTH / HALF_RUN + 2 + MILRT_LANES];
    int32_t zeros[STEPPED_DEPTH / HALF_RUN + 2]; /* each a pair of words */
    int32_t start;                               /* of the part, within its first group */
    int shift;                                   /* from columns to groups */
} row_steps;

MILRT_INLINE void load_steps(const milrt_decoder *decoder, milrt_tile part, row_steps *steps)
{
    const milrt_matrix *matrix = &decoder->matrix;
    const size_t first = group_at(decoder, matrix->scale, part.row, part.column);
    steps->start = part.column & (matrix->scale.depth - 1);
    const int32_t count = ((steps->start + part.columns - 1) >> steps->shift) + 1;
    const bool half = !matrix->has_fp32_scales;
    const uint8_t *scales = decoder->base + decoder->layout.scales;
    for (int32_t i = 0; i < count; i += MILRT_LANES) {
        const uint8_t *from = scales + (first + (size_t)i) * (half ? 2 : 4);
        vf_store(steps->scales + i, load_some(half, from, smaller_of(count - i, MILRT_LANES)));
    }
    steps->scales[count] = 0.0F;
    for (int32_t i = 0; matrix->has_zero && i < count; i++) {
        steps->zeros[i] = word_pair((int32_t)scaling_of_group(decoder, first + (size_t)i).zero);
    }
}

/* `column` counts from the start of the first group. */
MILRT_INLINE void dot_stepped_run(int bits, int tokens, const row_steps *steps, int32_t column,
                                  const uint8_t *run, const int16_t *x, vf sums[4])
{
    vi codes[RUN_PARTS];
    MILRT_UNROLL
    for (int part = 0; part < RUN_PARTS; part++) {
        codes[part] = part_codes(run, bits, part);
    }
    MILRT_UNROLL
    for (int half = 0; half < 2; half++) {
        const int32_t group = (column + half * HALF_RUN) >> steps->shift;
        vi words[RUN_PARTS];
        MILRT_UNROLL
        for (int part = 0; part < RUN_PARTS; part++) {
            const vi widened = half == 0 ? vb_zip_low(codes[part], vi_set(0))
                                         : vb_zip_high(codes[part], vi_set(0));
            words[part] = vw_sub(widened, vi_set(steps->zeros[group]));
        }
        MILRT_UNROLL
        for (int t = 0; t < tokens; t++) {
            vi sum = vi_set(0);
            MILRT_UNROLL
            for (int part = 0; part < RUN_PARTS; part++) {
                const int16_t *token = x + t * MILRT_BLOCK + part_place(part, 2 * half);
                sum = vw_dot(sum, words[part], vi_load(token));
            }
            sums[t] = vf_fma(vf_from_int(sum), vf_set(steps->scales[group]), sums[t]);
        }
    }
}

MILRT_INLINE void dot_stepped_row(int bits, int tokens, const row_steps *steps, const uint8_t *run,
                                  size_t ahead, int32_t count, const token_dots *dots)
{
    vf totals[4] = {vf_zero(), vf_zero(), vf_zero(), vf_zero()};
    for (int32_t first = 0; first < count; first += MILRT_BLOCK) {
        const line_blocks x = blocks_from(&dots->blocks, first / MILRT_BLOCK * dots->stride);
        vf sums[4] = {vf_zero(), vf_zero(), vf_zero(), vf_zero()};
        prefetch_block(run, bits, ahead);
        const int32_t end = smaller_of(count - first, MILRT_BLOCK);
        for (int32_t k = 0; k < end; k += MILRT_RUN, run += 8 * bits) {
            dot_stepped_run(bits, tokens, steps, steps->start + first + k, run,
                            (const int16_t *)x.integers + k, sums);
        }
        MILRT_UNROLL
        for (int t = 0; t < tokens; t++) {
            totals[t] = vf_fma(sums[t], vf_set(x.summaries[t].scale), totals[t]);
        }
    }
    MILRT_UNROLL
    for (int t = 0; t < tokens; t++) {
        dots->sums[t * dots->pitch] += vf_sum(totals[t]);
    }
}

MILRT_INLINE void stepped_dots(int bits, const milrt_decoder *decoder, milrt_tile tile,
                               const token_dots *dots)
{
    const size_t ahead = prefetch_distance(decoder->row_bytes);
    row_steps steps;
    steps.shift = 0;
    while (1 << steps.shift < decoder->matrix.scale.depth) {
        steps.shift++;
    }
    for (size_t i = 0; i < sizeof steps.zeros / sizeof *steps.zeros; i++) {
        steps.zeros[i] = word_pair((int32_t)code_zero(&decoder->matrix));
    }
    for (int32_t r = 0; r < tile.rows; r++) {
        for (int32_t k = 0, count = 0; k < tile.columns; k += count) {
            count = smaller_of(tile.columns - k, STEPPED_DEPTH);
            load_steps(decoder, (milrt_tile){tile.row + r, tile.column + k, 1, count}, &steps);
            const uint8_t *run = run_at(decoder, bits, tile.row + r, tile.column + k);
            token_dots part = *dots;
            part.blocks = blocks_from(&dots->blocks, k / MILRT_BLOCK * dots->stride);
            part.sums += r;
            if (dots->tokens == 1) {
                dot_stepped_row(bits, 1, &steps, run, ahead, count, &part);
            } else {
                dot_stepped_row(bits, 4, &steps, run, ahead, count, &part);
            }
        }
    }
}

static inline void stepped4_dots(const milrt_decoder *decoder, milrt_tile tile,
                                 const token_dots *dots)
{
    stepped_dots(4, decoder, tile, dots);
}

static inline void stepped8_dots(const milrt_decoder *decoder, milrt_tile tile,
                                 const token_dots *dots)
{
    stepped_dots(8, decoder, tile, dots);
}

#endif
