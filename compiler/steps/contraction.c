/* Describing contractions and look-ups to the runtime: the kernel, the weights' format, how many
 * lines are packed at once, and the memory that takes. */
#include "steps/contraction.h"

#include "base/integer.h"
#include "steps/winograd.h"
#include "weights/pack.h"

#include "../../runtime/steps/contraction.h"
#include "../../runtime/steps/sizes.h"

enum {
    /* Each chunk of tokens decodes the weights again, and has sums that should stay in L2. */
    MOST_CHUNK_TOKENS = 256,
    CHUNK_UNIT = 64,
    MOST_CHUNK_BYTES = 12 << 20,

    SIGNAL_CHANNELS = 4,

    RESIDENT_RATIO = 2, /* with this many tokens for each row, the weights are packed if they fit */
    FEWEST_STREAMED_TOKENS = 32,
    /* Relative times, for one element each: packing weights, packing tokens, transposing sums. */
    WEIGHT_COST = 12,
    TOKEN_COST = 3,
    RESULT_COST = 20,
    CACHED_WEIGHTS = 128 << 10, /* as words, these stay in L2 while tokens stream past */
    MOST_CACHED_ROWS = 1024,
    MOST_RESIDENT_ROWS = 512,
    MOST_RESIDENT_BYTES = 4 << 20,

    MOST_BYTES_IN_SCRATCH = 512 << 10, /* for a worker that packs on its own */
    LANE_UNIT = 16,                    /* the widest vector */
};

typedef struct {
    int64_t chunk;
    int64_t streams_from;
    int64_t packed_bytes;
} Blocking;

static int64_t packed_lines_bytes(int64_t lanes, int64_t depth, bool weights)
{
    return MILRT_PACKED_HEADER_BYTES +
           lanes * milrt_blocks_in(depth) * milrt_lane_bytes(depth, weights);
}

static int64_t token_chunk(int64_t tokens, int64_t depth)
{
    int64_t chunk = MOST_CHUNK_TOKENS;
    while (chunk > CHUNK_UNIT && packed_lines_bytes(chunk, depth, false) > MOST_CHUNK_BYTES) {
        chunk -= CHUNK_UNIT;
    }
    return milrt_smaller(chunk, round_up(tokens, LANE_UNIT));
}

/* From how many tokens on it is quicker to pack the weights than the tokens. Packed weights cost
 * more, but their sums need no transposing. Only packed tokens can be bytes. */
static int64_t fewest_streamed_tokens(int64_t rows, int64_t depth, bool in_bytes)
{
    const int64_t ratio_limit = RESIDENT_RATIO * rows;
    if (in_bytes || rows == 0 || rows * depth > CACHED_WEIGHTS) {
        return milrt_larger(ratio_limit, 1);
    }
    const int64_t even = WEIGHT_COST * rows * depth / (RESULT_COST * rows + TOKEN_COST * depth);
    return milrt_smaller(milrt_larger(even, FEWEST_STREAMED_TOKENS), ratio_limit);
}

/* Makes room for whichever way the kernel may take with sizes within their bounds. */
static Blocking choose_blocking(const Contraction *contraction, bool in_bytes)
{
    const int64_t tokens = size_upper(contraction->tokens);
    const int64_t fewest_tokens = size_lower(contraction->tokens);
    const int64_t rows = size_upper(contraction->rows);
    const int64_t depth = size_upper(contraction->depth);
    Blocking blocking = {0};
    if (fewest_tokens <= MILRT_FEW_TOKENS) {
        const int64_t lines = milrt_few_lines((int32_t)milrt_smaller(tokens, MILRT_FEW_TOKENS));
        blocking.packed_bytes =
            MILRT_PACKED_HEADER_BYTES + lines * milrt_blocks_in(depth) * MILRT_LINE_BYTES;
    }
    if (tokens < MILRT_FEWEST_LANES) {
        return blocking;
    }
    const int64_t lanes = round_up(rows, LANE_UNIT);
    const bool fits =
        rows <= (rows * depth <= CACHED_WEIGHTS ? MOST_CACHED_ROWS : MOST_RESIDENT_ROWS) &&
        packed_lines_bytes(lanes, depth, true) <= MOST_RESIDENT_BYTES;
    const int64_t streams_from = fits ? fewest_streamed_tokens(rows, depth, in_bytes) : INT64_MAX;
    int64_t resident_tokens = tokens;
    if (tokens >= streams_from) {
        blocking.streams_from = streams_from;
        blocking.chunk = lanes;
        blocking.packed_bytes =
            milrt_larger(blocking.packed_bytes, packed_lines_bytes(lanes, depth, true));
        resident_tokens = streams_from - 1;
    }
    if (fewest_tokens <= resident_tokens) {
        blocking.chunk = milrt_larger(blocking.chunk, token_chunk(resident_tokens, depth));
        blocking.packed_bytes =
            milrt_larger(blocking.packed_bytes, packed_lines_bytes(blocking.chunk, depth, false));
    }
    return blocking;
}

/* The buffer in which an earlier step left all these tokens packed, or NULL. */
static Buffer *earlier_packing(const Contraction *contraction, const Blocking *blocking)
{
    const Step *earlier = contraction->same_input;
    if (!earlier || blocking->streams_from > 0 || !size_is(contraction->batches, 1) ||
        size_upper(contraction->tokens) > blocking->chunk ||
        step_find_field(earlier, "streams_from")) {
        return NULL;
    }
    const Field *rows = step_find_field(earlier, "rows");
    const Field *packed = step_find_field(earlier, "packed");
    const bool always_packs = rows && size_lower(rows->as.sizes[0]) > 0 && packed;
    const bool fits = always_packs && packed->as.buffer->bytes >= blocking->packed_bytes;
    return fits ? packed->as.buffer : NULL;
}

/* Tokens that are packed in the arena can serve the next step too. */
static bool packs_in_scratch(const Contraction *contraction, const Blocking *blocking)
{
    if (size_upper(contraction->batches) > 1 || blocking->streams_from > 0) {
        return blocking->packed_bytes <= MOST_BYTES_IN_SCRATCH;
    }
    return blocking->chunk >= CHUNK_UNIT && blocking->packed_bytes <= MOST_BYTES_IN_SCRATCH / 2;
}

static void describe_blocking(Procedure *procedure, Step *step, const Contraction *contraction,
                              bool in_bytes)
{
    const Blocking blocking = choose_blocking(contraction, in_bytes);
    step_integer(step, "streams_from", blocking.streams_from);
    step_integer(step, "chunk", blocking.chunk);
    step->scratch_bytes += milrt_workspace_bytes((int32_t)blocking.chunk);

    Buffer *earlier = earlier_packing(contraction, &blocking);
    if (earlier) {
        step_flag(step, "already_packed", true);
        step_buffer(step, "packed", earlier, ACCESS_MODIFY);
    } else if (packs_in_scratch(contraction, &blocking)) {
        step_flag(step, "packs_in_scratch", true);
        step->scratch_bytes += blocking.packed_bytes;
    } else {
        Buffer *packed =
            procedure_add_buffer(procedure, BUFFER_ARENA, DTYPE_UINT8, blocking.packed_bytes);
        step_buffer(step, "packed", packed, ACCESS_WRITE);
    }
}

static void describe_group(Step *step, const char *name, milrt_group group)
{
    if (group.rows != 0) {
        step_sizes(step, name, (Size[]){size_of(group.rows), size_of(group.depth)}, 2);
    }
}

static void describe_matrix(Step *step, const char *name, const PackedMatrix *matrix)
{
    static const char *const types[] = {[MILRT_F32] = "MILRT_F32",
                                        [MILRT_F16] = "MILRT_F16",
                                        [MILRT_I8] = "MILRT_I8",
                                        [MILRT_U8] = "MILRT_U8"};
    const milrt_matrix *fields = &matrix->fields;
    step_symbol(step, string_format("%s.format", name), matrix->format);
    step_weights(step, string_format("%s.offset", name), matrix->item);
    if (matrix->packing != MILRT_IN_PLANES) {
        step_integer(step, string_format("%s.bits", name), fields->bits);
    }
    step_flag(step, string_format("%s.is_signed", name), fields->is_signed);
    step_flag(step, string_format("%s.is_fp32", name), fields->is_fp32);
    describe_group(step, string_format("%s.palette", name), fields->palette);
    describe_group(step, string_format("%s.vector", name), fields->vector);
    describe_group(step, string_format("%s.scale", name), fields->scale);
    step_flag(step, string_format("%s.has_fp32_scales", name), fields->has_fp32_scales);
    if (fields->has_zero) {
        step_flag(step, string_format("%s.has_zero", name), true);
        step_symbol(step, string_format("%s.zero_type", name), types[fields->zero_type]);
    }
    step_integer(step, string_format("%s.kept", name), fields->kept);
    if (fields->prepared_for != MILRT_WORDS) {
        step_symbol(step, string_format("%s.prepared_for", name),
                    fields->prepared_for == MILRT_FLOATS ? "MILRT_FLOATS" : "MILRT_BYTES");
    }
    step->detail = matrix->item->format;
}

static int64_t strips_bytes(const Result *result, const Target *target)
{
    return milrt_larger(result->finish.strips, 1) * target_strip(target) * (int64_t)sizeof(float);
}

/* Filters over audio or an image, such as a Fourier basis, give their small results by
 * cancellation, which rounding to integers would drown. */
static bool filters_a_signal(const Contraction *contraction)
{
    const Shape *input = contraction->window_input;
    return contraction->window && size_upper(input->dims[input->rank - 1]) <= SIGNAL_CHANNELS;
}

static int64_t count_operations(const Contraction *contraction)
{
    const double operations =
        2.0 * (double)size_upper(contraction->batches) * (double)size_upper(contraction->tokens) *
        (double)size_upper(contraction->rows) * (double)size_upper(contraction->depth);
    return operations < 0x1p62 ? (int64_t)operations : INT64_C(1) << 62;
}

void describe_contraction(Procedure *procedure, Step *step, const Contraction *contraction,
                          WeightStore *store)
{
    const Target *target = &store->options->target;
    step->kernel = target->microcontroller ? "contract_small" : "contract";
    step->operations = count_operations(contraction);
    if (!size_is(contraction->batches, 1)) {
        step_flag(step, "has_batches", true);
        step_size(step, "batches", contraction->batches);
    }
    step_size(step, "tokens", contraction->tokens);
    step_size(step, "rows", contraction->rows);
    step_size(step, "depth", contraction->depth);
    if (contraction->window) {
        step_flag(step, "has_window", true);
        step_window(step, contraction->window, contraction->window_input);
    }
    step_view(step, "input", &contraction->input, ACCESS_READ);
    const PackedMatrix *matrix = NULL;
    if (contraction->stored_weights) {
        matrix = pack_matrix(store, contraction->stored_weights);
        describe_matrix(step, "weights", matrix);
        step_flag(step, "needs_floats",
                  matrix->fields.prepared_for != MILRT_FLOATS &&
                      (contraction->needs_floats || filters_a_signal(contraction)));
    } else {
        step_symbol(step, "weights.format", "milrt_computed");
        step_view(step, "weights.view", &contraction->computed_weights, ACCESS_READ);
    }
    if (contraction->bias) {
        step_flag(step, "has_bias", true);
        step_view(step, "bias", contraction->bias, ACCESS_READ);
    }
    step_result(step, &contraction->result);

    step->scratch_bytes = strips_bytes(&contraction->result, target);
    if (target->microcontroller) {
        step->scratch_bytes += milrt_small_scratch_bytes(size_upper(contraction->tokens),
                                                         size_upper(contraction->depth));
    } else if (winograd_wins(contraction, matrix)) {
        describe_winograd(procedure, step, contraction);
    } else {
        describe_blocking(procedure, step, contraction,
                          matrix && matrix->fields.prepared_for == MILRT_BYTES);
    }
}

void describe_lookup(Step *step, const Node *table, const View *indices, const Result *result,
                     WeightStore *store)
{
    const PackedMatrix *matrix = pack_matrix(store, table);
    const Size table_rows = size_of(matrix->source.rows);
    step->kernel = "look_up";
    step_size(step, "rows", indices ? indices->shape.dims[0] : table_rows);
    step_integer(step, "columns", matrix->source.depth);
    step_size(step, "table_rows", table_rows);
    step_flag(step, "gives_integers", !dtype_is_float(table->dtype));
    describe_matrix(step, "table", matrix);
    if (indices) {
        step_flag(step, "has_indices", true);
        step_view(step, "indices", indices, ACCESS_READ);
        step->can_fault = true;
    }
    step_result(step, result);
    step->scratch_bytes = strips_bytes(result, &store->options->target);
}
