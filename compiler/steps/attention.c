/* Describing attention to the runtime: how its work is cut up, and the memory that takes. */
#include "steps/attention.h"

#include "../../runtime/steps/attention.h"

enum {
    KEY_BLOCK = 64,
    /* A block of queries and their sums stays in the level-2 cache, yet is large enough that
     * converting the keys for it costs little. */
    QUERY_BLOCK_LANES = 48 * 1024,
    FEWEST_BLOCK_QUERIES = 48,
    MOST_BLOCK_QUERIES = 384,

    /* Few heads with few queries are split along their keys, to give threads this many items. */
    WANTED_ITEMS = 8,
    MOST_QUERIES_TO_SPLIT = 16,
    FEWEST_KEYS_IN_A_PART = 2 * KEY_BLOCK,

    TINY_KEY_BLOCK = 16,
    TINY_QUERY_BLOCK = 4,
    TINY_QUERY_BLOCK_LANES = 128,
    TINY_PANEL = 64,
};

/* The upper bounds, each at least 1. */
typedef struct {
    int64_t heads;
    int64_t queries;
    int64_t keys;
    int64_t depth;
    int64_t value_depth;
} Bounds;

static int64_t bound_of(Size size)
{
    return size_upper(size_max(size, size_of(1)));
}

static int64_t clamped(int64_t value, int64_t lower, int64_t upper)
{
    return size_upper(size_clamp(size_of(value), size_of(lower), size_of(upper)));
}

static int64_t padded(int64_t lanes)
{
    return (int64_t)milrt_attention_padded((size_t)lanes);
}

static milrt_attention_blocks tiny_blocks(const Bounds *bounds)
{
    const int64_t fitting = TINY_QUERY_BLOCK_LANES / (bounds->depth + bounds->value_depth);
    const int64_t queries = clamped(fitting, 1, TINY_QUERY_BLOCK);
    return (milrt_attention_blocks){
        .queries = (int32_t)clamped(bounds->queries, 1, queries),
        .keys = TINY_KEY_BLOCK,
        .panel = (int32_t)clamped(padded(bounds->value_depth), TINY_PANEL, INT32_MAX),
    };
}

static int64_t key_parts(const Bounds *bounds)
{
    if (bounds->queries > MOST_QUERIES_TO_SPLIT) {
        return 1;
    }
    const int64_t wanted = (WANTED_ITEMS + bounds->heads - 1) / bounds->heads;
    return clamped(bounds->keys / FEWEST_KEYS_IN_A_PART, 1, wanted);
}

static milrt_attention_blocks cached_blocks(const Bounds *bounds)
{
    const int64_t fitting = QUERY_BLOCK_LANES / (bounds->depth + bounds->value_depth);
    const int64_t queries = clamped(fitting, FEWEST_BLOCK_QUERIES, MOST_BLOCK_QUERIES);
    const int64_t keys = clamped(padded(bounds->keys), 1, KEY_BLOCK);
    const int64_t row = padded(bounds->value_depth);
    const int64_t whole_block = keys * (bounds->depth > row ? bounds->depth : row);
    return (milrt_attention_blocks){
        .queries = (int32_t)clamped(bounds->queries, 1, queries),
        .keys = (int32_t)keys,
        .panel = (int32_t)clamped(whole_block, 1, row + QUERY_BLOCK_LANES),
        .parts = (int32_t)key_parts(bounds),
    };
}

static void describe_blocks(Procedure *procedure, Step *step, const Attention *attention,
                            const Options *options)
{
    const Bounds bounds = {
        bound_of(attention->heads),
        bound_of(attention->queries),
        bound_of(attention->keys),
        bound_of(attention->query.shape.dims[1]),
        bound_of(attention->value.shape.dims[1]),
    };
    const milrt_attend_step largest = {
        .depth = (int32_t)bounds.depth,
        .value_depth = (int32_t)bounds.value_depth,
        .blocks = options->target.microcontroller ? tiny_blocks(&bounds) : cached_blocks(&bounds),
    };
    step_integer(step, "blocks.queries", largest.blocks.queries);
    step_integer(step, "blocks.keys", largest.blocks.keys);
    step_integer(step, "blocks.panel", largest.blocks.panel);
    if (largest.blocks.parts > 1) {
        const int64_t mixture = (int64_t)(milrt_attention_mixture_lanes(&largest) * sizeof(float));
        Buffer *partials = procedure_add_buffer(procedure, BUFFER_ARENA, DTYPE_FP32,
                                                bounds.heads * largest.blocks.parts * mixture);
        step_integer(step, "blocks.parts", largest.blocks.parts);
        step_buffer(step, "partials", partials, ACCESS_WRITE);
    }

    const int64_t strips = clamped(attention->result.finish.strips, 1, INT32_MAX);
    const int64_t own_lanes = (int64_t)milrt_attention_scratch_of(&largest).end;
    step->scratch_bytes =
        (strips * target_strip(&options->target) + own_lanes) * (int64_t)sizeof(float);
}

void describe_attention(Procedure *procedure, Step *step, const Attention *attention,
                        const Options *options)
{
    const Size depth = attention->query.shape.dims[1];
    const Size value_depth = attention->value.shape.dims[1];
    step->kernel = "attend";
    step_size(step, "heads", attention->heads);
    step_size(step, "queries", attention->queries);
    step_size(step, "keys", attention->keys);
    step_size(step, "depth", depth);
    step_size(step, "value_depth", value_depth);
    step_float(step, "scale", attention->scale);
    step_flag(step, "has_mask", attention->mask != NULL);
    describe_blocks(procedure, step, attention, options);
    step_view(step, "query", &attention->query, ACCESS_READ);
    step_view(step, "key", &attention->key, ACCESS_READ);
    step_view(step, "value", &attention->value, ACCESS_READ);
    if (attention->mask) {
        step_view(step, "mask", attention->mask, ACCESS_READ);
    }
    step_result(step, &attention->result);

    step->detail =
        string_format("%s keys%s", size_string(attention->keys), attention->mask ? ", masked" : "");
    const Size scores = size_mul(attention->query.shape.dims[0], attention->keys);
    step->operations = size_upper(size_mul(scores, size_times(size_add(depth, value_depth), 2)));
}
