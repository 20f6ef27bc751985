/* Products with a matrix of weights (linear, matmul, convolution), and look-ups in one. */
#ifndef MILRT_STEPS_CONTRACTION_H
#define MILRT_STEPS_CONTRACTION_H

#include "matrix.h"
#include "window.h"

/* result[(b, t), o] = bias[b, o] + sum over k of input[(b, t), k] * weights[(b, o), k].
 * With a window, t is an (image, output pixel) and k a (tap, channel); the input's rows then run
 * over (b, image, input pixel), its columns over the channels, and padding reads as zero. */
typedef struct {
    bool has_batches; /* else there is one */
    int32_t batches;
    int32_t tokens;
    int32_t rows;
    int32_t depth;
    bool has_window;
    bool has_bias;
    milrt_window window;
    milrt_view input;
    milrt_matrix weights;
    milrt_view bias;
    milrt_result result;

    /* The rest is not for milrt_contract_small. */
    bool needs_floats;
    bool already_packed;   /* by an earlier step with the same input */
    bool packs_in_scratch; /* so that each worker can take batches, or pack, on its own */
    int32_t streams_from;  /* so many tokens stream past packed weights; 0 if none do */
    int32_t chunk;         /* the most lines that are packed at once: a multiple of 16 */
    size_t packed;         /* otherwise, where in the arena they are packed */
    int32_t tiles;         /* for milrt_winograd: the most in a worker's block */
} milrt_contract_step;

static inline int32_t milrt_batches_of(const milrt_contract_step *step)
{
    return step->has_batches ? step->batches : 1;
}

/* The same product in the least code and scratch, for microcontrollers. */
typedef milrt_contract_step milrt_contract_small_step;

/* The same for one batch of a 2-D window of 3x3 neighbouring taps and stride 1, with milrt_dense
 * weights and an input of floats whose channels lie side by side. It packs the weights of `chunk`
 * rows at once: all of them, or whole passes. See winograd.h. */
typedef milrt_contract_step milrt_winograd_step;

/* Result row i is row indices[i, 0] of `table`, or row i without indices.
 * An index outside the table sets MILRT_BAD_INDEX before anything is written.
 * Its scratch is the strips of its formula. */
typedef struct {
    int32_t rows;
    int32_t columns;
    int32_t table_rows;
    bool has_indices;
    bool gives_integers;
    milrt_matrix table;
    milrt_view indices;
    milrt_result result;
} milrt_look_up_step;

#define MILRT_CONTRACTION_KERNELS(X) X(contract) X(contract_small) X(winograd) X(look_up)
MILRT_CONTRACTION_KERNELS(MILRT_DECLARE_KERNEL)

/* A line is a token or a row of weights. These sizes shape the scratch; the tuning that does not
 * is in kernels/contraction/tuning.h. */
enum {
    MILRT_FEW_TOKENS = 12,  /* up to here, dot products may run along the depth; a multiple of 4 */
    MILRT_FEWEST_LANES = 5, /* but from here, tokens may take the lanes of a vector instead */
    MILRT_FEW_SUMS = 1024,  /* and this many results are finished at once */
    MILRT_PANEL_LINES = 16, /* streamed lines that are prepared at once; a multiple of 16 */
    MILRT_PASS_LINES = 64,  /* and that are summed at once; a multiple of the panel's */

    MILRT_SUMMARY_BYTES = 72, /* of one block of a line in integers */
    MILRT_LINE_BYTES = 6 * MILRT_BLOCK + MILRT_SUMMARY_BYTES, /* as floats, words and summary */
    MILRT_LANE_HEADER_BYTES = 24,
    MILRT_PACKED_HEADER_BYTES = 64,

    MILRT_SMALL_TOKENS = 4,
    MILRT_SMALL_ROWS = 32,
    MILRT_SMALL_DEPTH = 128
};

/* On a microcontroller: the sums, a piece of each token, and a piece of one row of weights. */
static inline int64_t milrt_small_scratch_bytes(int64_t tokens, int64_t depth)
{
    const int64_t lines = (tokens < MILRT_SMALL_TOKENS ? tokens : MILRT_SMALL_TOKENS) + 1;
    const int64_t piece = depth < MILRT_SMALL_DEPTH ? depth : MILRT_SMALL_DEPTH;
    return ((int64_t)MILRT_SMALL_TOKENS * MILRT_SMALL_ROWS + lines * piece) * 4;
}

static inline int64_t milrt_blocks_in(int64_t depth)
{
    return (depth + MILRT_BLOCK - 1) / MILRT_BLOCK;
}

/* Few tokens are multiplied one by one or four at a time; the last four may lack one. */
static inline int32_t milrt_few_lines(int32_t tokens)
{
    return tokens % 4 == 3 ? tokens + 1 : tokens;
}

/* The bytes for one block of one packed line. Tokens are packed as floats or as integers, and
 * weights as both. */
static inline int64_t milrt_lane_bytes(int64_t depth, bool weights)
{
    const int64_t runs = (depth + MILRT_RUN - 1) / MILRT_RUN;
    const int64_t padded = depth < MILRT_BLOCK ? runs * MILRT_RUN : MILRT_BLOCK;
    return MILRT_LANE_HEADER_BYTES + padded * (weights ? 6 : 4);
}

/* A worker's scratch after the strips: a panel, and the summaries and sums of a pass. */
static inline int64_t milrt_workspace_bytes(int32_t chunk)
{
    const int64_t sums = chunk == 0 ? MILRT_FEW_SUMS : (int64_t)MILRT_PASS_LINES * (chunk + 16);
    return (int64_t)MILRT_PANEL_LINES * 6 * MILRT_BLOCK +
           (int64_t)MILRT_PASS_LINES * MILRT_SUMMARY_BYTES + 4 * sums;
}

#endif
