/* Computing once what the program computes several times. */
#include "fuse/rewrite.h"

#include "base/hash.h"

#include <string.h>

/* A node spelled out as integers: equal spellings mean equal values. */
typedef LIST(uint64_t) Spelling;

typedef struct {
    Node *node;
    Spelling spelling;
} Seen;

typedef struct {
    Seen *slots;
    size_t mask;
    Spelling scratch;
} SeenSet;

static void spell(Spelling *spelling, int64_t value)
{
    LIST_PUSH(*spelling, (uint64_t)value);
}

static void spell_size(Spelling *spelling, Size size)
{
    spell(spelling, size.sum ? (int64_t)size_hash(size) : size.constant);
}

static void spell_number(Spelling *spelling, double number)
{
    int64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    spell(spelling, bits);
}

/* Returns false for the kinds that are never merged. */
static bool spell_attributes(Spelling *spelling, const Node *node)
{
    switch (node->kind) {
    case NODE_NUMBER:
        spell_number(spelling, node->as.number);
        return true;
    case NODE_SIZE:
        spell_size(spelling, node->as.size);
        return true;
    case NODE_REQUIRE:
        spell_size(spelling, node->as.require.truth);
        return true;
    case NODE_TRANSPOSE:
        for (int i = 0; i < node->shape.rank; i++) {
            spell(spelling, node->as.permutation[i]);
        }
        return true;
    case NODE_SLICE:
        for (int i = 0; i < node->shape.rank; i++) {
            spell_size(spelling, node->as.ranges[i].start);
            spell(spelling, node->as.ranges[i].step);
        }
        return true;
    case NODE_MAP:
    case NODE_REDUCE:
        spell(spelling, node->as.op);
        return true;
    case NODE_CONCAT:
        spell(spelling, node->as.axis);
        return true;
    case NODE_RANK:
        spell(spelling, node->as.ascending);
        return true;
    case NODE_NORMALIZE:
        spell(spelling, node->as.normalize.centered);
        spell_number(spelling, node->as.normalize.epsilon);
        return true;
    case NODE_IOTA:
    case NODE_RESHAPE:
    case NODE_BROADCAST:
    case NODE_SOFTMAX:
    case NODE_SCAN:
    case NODE_GATHER:
    case NODE_MATMUL:
        return true;
    default:
        return false;
    }
}

static bool spell_node(Spelling *spelling, const Node *node)
{
    spelling->count = 0;
    spell(spelling, node->kind);
    spell(spelling, node->dtype);
    spell(spelling, node->axes);
    spell(spelling, node->shape.rank);
    for (int i = 0; i < node->shape.rank; i++) {
        spell_size(spelling, node->shape.dims[i]);
    }
    for (int i = 0; i < node->inputs.count; i++) {
        spell(spelling, node->inputs.items[i]->id);
    }
    return spell_attributes(spelling, node);
}

static Node *find_earlier(const Rewrite *rewrite, Node *node)
{
    SeenSet *set = rewrite->context;
    const Spelling *spelling = &set->scratch;
    if (!spell_node(&set->scratch, node)) {
        return NULL;
    }
    const size_t bytes = (size_t)spelling->count * sizeof(uint64_t);
    size_t slot = (size_t)hash_bytes(0, spelling->items, bytes) & set->mask;
    for (; set->slots[slot].node; slot = (slot + 1) & set->mask) {
        const Seen *seen = &set->slots[slot];
        if (seen->spelling.count == spelling->count &&
            memcmp(seen->spelling.items, spelling->items, bytes) == 0) {
            if (block_encloses(seen->node->block, node->block)) {
                return seen->node;
            }
            break;
        }
    }
    set->slots[slot] =
        (Seen){node, {.items = duplicate(spelling->items, bytes), .count = spelling->count}};
    return NULL;
}

void remove_repeated_nodes(Graph *graph)
{
    size_t capacity = 16;
    while (capacity < 2 * (size_t)graph->node_count) {
        capacity *= 2;
    }
    SeenSet set = {.slots = NEW_ARRAY(Seen, capacity), .mask = capacity - 1};
    rewrite_graph(graph, find_earlier, &set);
}
