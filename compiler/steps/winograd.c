/* When a convolution takes Winograd's algorithm, and in what blocks. */
#include "steps/winograd.h"

#include "../../runtime/steps/sizes.h"
#include "../../runtime/steps/winograd.h"

enum {
    /* Filters over fewer channels often give small results by cancellation. */
    FEWEST_CHANNELS = 8,
    MOST_CHANNELS = 2048,

    /* The weights that are transformed at once should stay in L3. Each further chunk of them
     * transforms the input again. */
    MOST_CHUNK_BYTES = 5 << 20,
    /* Weights up to this size stay in L2 beside a small block of tiles. Larger ones are fetched
     * again for each block. Blocks are multiples of MILRT_WINOGRAD_GROUP. */
    CACHED_WEIGHT_BYTES = 300 << 10,
    SMALL_BLOCK_TILES = 12,
    LARGE_BLOCK_TILES = 24,

    /* The costs are those of one core with AVX2. These two are multiply-adds in a cycle. */
    WORD_RATE = 25,
    FLOAT_RATE = 15,
    COST_LANES = 8,
    /* The rest are cycles. */
    GATHER_CYCLES = 3,  /* directly, for each channel of a pixel */
    TILE_CYCLES = 200,  /* for each tile */
    INPUT_CYCLES = 16,  /* for each input channel of a tile */
    OUTPUT_CYCLES = 12, /* for each output channel of a tile */
    WEIGHT_CYCLES = 24, /* to transform the taps of one pair of channels */
    STREAM_CYCLES = 6,  /* to fetch their points for a block, unless they are cached */
};

typedef struct {
    int32_t channels;
    int32_t rows;
    int32_t chunk;
    int32_t tiles;
    bool cached;
} Blocks;

static int64_t pieces(int64_t count, int64_t size)
{
    return (count + size - 1) / size;
}

static int64_t input_channels(const Contraction *contraction)
{
    return size_upper(contraction->depth) / MILRT_WINOGRAD_TAPS / MILRT_WINOGRAD_TAPS;
}

static Blocks choose_blocks(const Contraction *contraction)
{
    const int64_t channels = input_channels(contraction);
    const int64_t rows = size_upper(contraction->rows);
    const int64_t row_bytes = MILRT_WINOGRAD_POINTS * channels * (int64_t)sizeof(float);
    const int64_t passes = milrt_larger(MOST_CHUNK_BYTES / row_bytes / MILRT_WINOGRAD_PASS, 1);
    const bool cached = rows * row_bytes <= CACHED_WEIGHT_BYTES;
    return (Blocks){
        .channels = (int32_t)channels,
        .rows = (int32_t)rows,
        .chunk = (int32_t)milrt_smaller(passes * MILRT_WINOGRAD_PASS, rows),
        .tiles = cached ? SMALL_BLOCK_TILES : LARGE_BLOCK_TILES,
        .cached = cached,
    };
}

static bool is_plain_3x3(const Window *window)
{
    bool plain = window && window->rank == 2;
    for (int i = 0; plain && i < window->rank; i++) {
        const WindowAxis *axis = &window->axes[i];
        plain = size_is(axis->kernel, MILRT_WINOGRAD_TAPS) && axis->stride == 1 &&
                axis->dilation == 1 && size_upper(axis->output) > 0;
    }
    return plain;
}

static bool has_floats_side_by_side(const View *input)
{
    return dtype_is_float(input->buffer->dtype) && input->axes[1].count == 1 &&
           size_is(view_inner_stride(input, 1), 1);
}

/* A tile's rounding errors follow its largest input, and would drown its small results if the input
 * is explosive. */
static bool applies(const Contraction *contraction, const PackedMatrix *weights)
{
    const int64_t channels = input_channels(contraction);
    return weights && weights->source.kind == MATRIX_DENSE && !weights->source.has_scale &&
           !weights->source.sparse && weights->source.rows > 0 &&
           is_plain_3x3(contraction->window) && size_is(contraction->batches, 1) &&
           !contraction->explosive && channels >= FEWEST_CHANNELS && channels <= MOST_CHANNELS &&
           has_floats_side_by_side(&contraction->input);
}

static int64_t whole_vectors(int64_t lanes)
{
    return pieces(lanes, COST_LANES) * COST_LANES;
}

/* Run-time sizes are taken at their upper bounds, where the most time is at stake. A tensor's size
 * is limited, so these products are far from overflowing. */
static int64_t direct_cycles(const Contraction *contraction, const PackedMatrix *weights)
{
    const bool words = weights->fields.prepared_for != MILRT_FLOATS && !contraction->needs_floats;
    const int64_t products = size_upper(contraction->depth) * whole_vectors(weights->source.rows);
    const int64_t pixel =
        products / (words ? WORD_RATE : FLOAT_RATE) + GATHER_CYCLES * input_channels(contraction);
    return size_upper(contraction->tokens) * pixel;
}

static int64_t winograd_cycles(const Contraction *contraction)
{
    const Blocks blocks = choose_blocks(contraction);
    const int64_t height = size_upper(contraction->window->axes[0].output);
    const int64_t width = size_upper(contraction->window->axes[1].output);
    const int64_t tiles = pieces(size_upper(contraction->tokens), height * width) *
                          pieces(height, MILRT_WINOGRAD_OUTPUTS) *
                          pieces(width, MILRT_WINOGRAD_OUTPUTS);
    const int64_t pairs = blocks.channels * whole_vectors(blocks.rows);
    const int64_t inputs = whole_vectors(blocks.channels) * pieces(blocks.rows, blocks.chunk);
    const int64_t tile = TILE_CYCLES + MILRT_WINOGRAD_POINTS * pairs / FLOAT_RATE +
                         INPUT_CYCLES * inputs + OUTPUT_CYCLES * whole_vectors(blocks.rows);
    const int64_t fetches = blocks.cached ? 0 : pieces(tiles, blocks.tiles);
    return milrt_larger(tiles, MILRT_WINOGRAD_GROUP) * tile +
           pairs * (WEIGHT_CYCLES + STREAM_CYCLES * fetches);
}

bool winograd_wins(const Contraction *contraction, const PackedMatrix *weights)
{
    return applies(contraction, weights) &&
           winograd_cycles(contraction) < direct_cycles(contraction, weights);
}

void describe_winograd(Procedure *procedure, Step *step, const Contraction *contraction)
{
    const Blocks blocks = choose_blocks(contraction);
    const milrt_winograd_layout layout =
        milrt_winograd_lay_out(blocks.channels, blocks.rows, blocks.tiles);
    Buffer *packed = procedure_add_buffer(procedure, BUFFER_ARENA, DTYPE_UINT8,
                                          milrt_winograd_packed_bytes(&layout, blocks.chunk));
    step->kernel = "winograd";
    step->scratch_bytes += milrt_winograd_scratch_bytes(&layout);
    step_integer(step, "chunk", blocks.chunk);
    step_integer(step, "tiles", blocks.tiles);
    step_buffer(step, "packed", packed, ACCESS_WRITE);
}
