/* Collecting the items of a weights file, laying them out and writing them. */
#include "weights/store.h"

#include "base/hash.h"
#include "base/integer.h"
#include "milrt.h"
#include "read/blob.h"
#include "weights/constant.h"
#include "weights/decoder.h"
#include "weights/identity.h"

#include <inttypes.h>

enum {
    HEADER_ALIGNMENT = 8,
    LARGEST_ALIGNMENT = 64,
};

WeightStore *store_new(const Options *options)
{
    WeightStore *store = NEW(WeightStore);
    store->options = options;
    store->identities = NEW(Identities);
    return store;
}

/* `arrangement` is whatever else the packing depends on. */
static WeightItem *add_item(WeightStore *store, const WeightItem *item, const char *arrangement)
{
    const char *identity = identity_of(store->identities, item->node);
    const char *key =
        string_format("%s|%" PRId64 "|%s|%s", item->format, item->bytes, arrangement, identity);
    WeightItem *stored = table_get(&store->by_identity, key);
    if (!stored) {
        stored = duplicate(item, sizeof *item);
        stored->bytes = item->bytes > 0 ? item->bytes : 1;
        stored->alignment = 1;
        stored->source_name = item->source_name ? item->source_name : constant_name(item->node);
        LIST_PUSH(store->items, stored);
        table_set(&store->by_identity, key, stored);
    }
    if (item->alignment > stored->alignment) {
        stored->alignment = item->alignment;
    }
    return stored;
}

WeightItem *store_add(WeightStore *store, const WeightItem *item)
{
    return add_item(store, item, shape_string(&item->node->shape));
}

static void pack_tensor(const WeightItem *item, uint8_t *bytes)
{
    const Dtype *dtype = item->recipe;
    Walk walk;
    const Node *base = walk_through(item->node, &walk);
    const Elements elements = constant_evaluate(item->evaluator, base);
    elements_read_walk(elements, &walk, 0, constant_elements(&item->node->shape), *dtype, bytes);
}

WeightItem *store_add_tensor(WeightStore *store, const Node *node, Dtype dtype)
{
    const Target *target = &store->options->target;
    const int64_t bytes = dtype_bytes(dtype, constant_elements(&node->shape));
    const bool fills_lines = !target->microcontroller && bytes >= target_alignment(target);
    const WeightItem item = {
        .node = node,
        .format = dtype_name(dtype),
        .bytes = bytes,
        .alignment = fills_lines ? target_alignment(target) : dtype_bytes(dtype, 1),
        .pack = pack_tensor,
        .recipe = duplicate(&dtype, sizeof dtype),
    };
    return add_item(store, &item, "row-major");
}

void store_finish(WeightStore *store)
{
    int64_t end = sizeof(milrt_weights_header);
    int64_t alignment = HEADER_ALIGNMENT;
    uint64_t layout = 0;
    for (int i = 0; i < store->items.count; i++) {
        WeightItem *item = store->items.items[i];
        if (item->bytes > INT64_MAX / 2 - end) {
            fail("the weights are too large: they would take more than 2^62 bytes");
        }
        item->offset = round_up(end, item->alignment);
        end = item->offset + item->bytes;
        alignment = item->alignment > alignment ? item->alignment : alignment;
        layout = hash_string(layout, item->name);
        layout = hash_string(layout, item->format);
        layout = hash_integer(layout, (uint64_t)item->offset);
        layout = hash_integer(layout, (uint64_t)item->bytes);
    }
    store->bytes = round_up(end, alignment);
    store->layout = hash_integer(layout, (uint64_t)store->bytes);
}

static void check_sources(const WeightStore *store, Evaluator *evaluator)
{
    const NodeList *sources = &store->identities->sources;
    for (int i = 0; i < sources->count; i++) {
        const Node *node = sources->items[i];
        if (node->kind == NODE_COMPRESSED) {
            (void)decoder_open(evaluator, node->as.compressed);
            evaluator_clear(evaluator);
        } else {
            (void)mil_value_data(node->as.literal);
        }
    }
}

void store_write(const WeightStore *store, bool random, WeightSink *sink, void *context)
{
    static const uint8_t padding[LARGEST_ALIGNMENT];
    Evaluator *evaluator = evaluator_new(random);
    if (!random) {
        check_sources(store, evaluator);
    }

    const milrt_weights_header header = {MILRT_WEIGHTS_MAGIC, MILRT_WEIGHTS_VERSION, store->layout,
                                         (uint64_t)store->bytes};
    sink(context, &header, sizeof header);
    int64_t written = sizeof header;
    for (int i = 0; i < store->items.count; i++) {
        WeightItem item = *store->items.items[i];
        item.evaluator = evaluator;
        uint8_t *bytes = evaluator_scratch(evaluator, item.bytes, 1);
        if (constant_elements(&item.node->shape) > 0) {
            item.pack(&item, bytes);
        }
        sink(context, padding, (size_t)(item.offset - written));
        sink(context, bytes, (size_t)item.bytes);
        written = item.offset + item.bytes;
        evaluator_clear(evaluator);
    }
    sink(context, padding, (size_t)(store->bytes - written));
}
