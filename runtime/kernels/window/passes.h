/* The inner loops for channels-last input. A pass keeps a vector of channels for each of a group of
 * pixels in registers while it works through a table of addresses, so it meets no edges. */
#ifndef MILRT_KERNELS_WINDOW_PASSES_H
#define MILRT_KERNELS_WINDOW_PASSES_H

#include "job.h"

enum {
    WINDOW_GROUP = MILRT_REGISTERS >= 16 ? 8 : 4,
    WINDOW_SHARES_LOADS = MILRT_REGISTERS >= 16,
    WINDOW_MOST_TAPS = 3
};

/* Neighbouring taps of one line that share their loads: pixel p meets input p * stride + tap. */
typedef struct {
    int taps;
    int stride;
} window_span;

struct window_pass {
    window_span span;
    /* For each span, the address of its first weights and then that of each input. */
    const char *const *table;
    const char *const *table_end;
    bool half_inputs;
    bool half_weights;
    ptrdiff_t weight_step; /* in bytes, between taps */
    const float *from;     /* what the sums start from */
    ptrdiff_t from_pitch;
    float *to;
    int32_t channels; /* which is also the pitch of `to` */
};

/* The choices that are constants in each copy of the loops. */
typedef struct {
    window_fold fold;
    window_span span;
    bool half;
} window_variant;

MILRT_INLINE int window_span_inputs(window_span span)
{
    return (WINDOW_GROUP - 1) * span.stride + span.taps;
}

MILRT_INLINE void window_load_weights(const window_pass *pass, const char *first, int taps,
                                      bool half, ptrdiff_t channel, int32_t lanes, vf *weights)
{
    MILRT_UNROLL
    for (int tap = 0; tap < taps; tap++) {
        const char *weight = first + tap * pass->weight_step + channel * (half ? 2 : 4);
        weights[tap] = load_some(half, weight, lanes);
    }
}

MILRT_INLINE void window_fold_span(window_variant variant, const window_pass *pass,
                                   const char *const *entries, ptrdiff_t channel, int32_t lanes,
                                   vf *sums)
{
    const window_span span = variant.span;
    vf weights[WINDOW_MOST_TAPS] = {vf_zero(), vf_zero(), vf_zero()};
    if (variant.fold == WINDOW_WEIGHTED && pass->half_weights) {
        window_load_weights(pass, entries[0], span.taps, true, channel, lanes, weights);
    } else if (variant.fold == WINDOW_WEIGHTED) {
        window_load_weights(pass, entries[0], span.taps, false, channel, lanes, weights);
    }
    const int inputs = window_span_inputs(span);
    MILRT_UNROLL
    for (int i = 0; i < inputs; i++) {
        const char *address = entries[1 + i] + channel * (variant.half ? 2 : 4);
        const vf input = load_some(variant.half, address, lanes);
        MILRT_UNROLL
        for (int tap = 0; tap < span.taps; tap++) {
            const int p = (i - tap) / span.stride;
            if (i >= tap && (i - tap) % span.stride == 0 && p < WINDOW_GROUP) {
                sums[p] = window_combine(variant.fold, sums[p], input, weights[tap]);
            }
        }
    }
}

MILRT_INLINE void window_pass_channels(window_variant variant, const window_pass *pass,
                                       ptrdiff_t channel, int32_t lanes)
{
    vf sums[WINDOW_GROUP];
    const float *from = pass->from + channel;
    MILRT_UNROLL
    for (int p = 0; p < WINDOW_GROUP; p++) {
        sums[p] = load_some(false, from + p * pass->from_pitch, lanes);
    }
    const int entries = 1 + window_span_inputs(variant.span);
    for (const char *const *entry = pass->table; entry < pass->table_end; entry += entries) {
        window_fold_span(variant, pass, entry, channel, lanes, sums);
    }
    float *to = pass->to + channel;
    MILRT_UNROLL
    for (ptrdiff_t p = 0; p < WINDOW_GROUP; p++) {
        store_some(false, to + p * pass->channels, sums[p], lanes);
    }
}

/* A copy of the pass can stay in registers, as no store can change it. */
MILRT_INLINE void window_pass_as(window_variant variant, window_pass pass)
{
    ptrdiff_t channel = 0;
    for (; channel + MILRT_LANES <= pass.channels; channel += MILRT_LANES) {
        window_pass_channels(variant, &pass, channel, MILRT_LANES);
    }
    if (channel < pass.channels) {
        window_pass_channels(variant, &pass, channel, pass.channels - (int32_t)channel);
    }
}

MILRT_INLINE void window_pass_of(window_fold fold, window_span span, const window_pass *pass)
{
    if (pass->half_inputs) {
        window_pass_as((window_variant){fold, span, true}, *pass);
    } else {
        window_pass_as((window_variant){fold, span, false}, *pass);
    }
}

/* Pooling does so little with each input that it takes one tap at a time. */
MILRT_NOINLINE void window_pass_sums(const window_pass *pass)
{
    window_pass_of(WINDOW_SUM, (window_span){1, 1}, pass);
}

MILRT_NOINLINE void window_pass_largest(const window_pass *pass)
{
    window_pass_of(WINDOW_LARGEST, (window_span){1, 1}, pass);
}

MILRT_NOINLINE void window_pass_weighted(const window_pass *pass)
{
    if (!WINDOW_SHARES_LOADS || pass->span.taps == 1) {
        window_pass_of(WINDOW_WEIGHTED, (window_span){1, 1}, pass);
    } else if (pass->span.taps == 2) {
        window_pass_of(WINDOW_WEIGHTED, (window_span){2, 1}, pass);
    } else if (pass->span.stride == 1) {
        window_pass_of(WINDOW_WEIGHTED, (window_span){3, 1}, pass);
    } else {
        window_pass_of(WINDOW_WEIGHTED, (window_span){3, 2}, pass);
    }
}

#endif
