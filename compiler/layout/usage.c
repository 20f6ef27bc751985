#include "layout/usage.h"

#include "graph/build.h"

enum {
    /* These keep formulas short enough to read, and few buffers alive for one. */
    MAX_FORMULA_MAPS = 24,
    MAX_FORMULA_NODES = 96,
};

/* The nodes that are computed together, by one step. */
typedef struct {
    int position;
    int maps;
    int nodes;
    bool has_anchor;
} Group;

typedef struct {
    Group *group;
    const Node *region; /* the last of the maps that share one index space with it */
    const Node *owner;  /* the node behind its aliases, whose memory it shares */
    bool mutated;       /* an update or scatter may overwrite it */
} Membership;

typedef struct {
    Usage *usage;
    Membership *members;
    NodeList order;
} Analysis;

bool node_is_anchor(const Node *node)
{
    switch (node->kind) {
    case NODE_REDUCE:
    case NODE_NORMALIZE:
    case NODE_SOFTMAX:
    case NODE_GATHER:
    case NODE_MATMUL:
    case NODE_CONVOLVE:
    case NODE_POOL:
    case NODE_ATTEND:
        return true;
    default:
        return false;
    }
}

bool node_is_alias(const Node *node)
{
    return node_is_view(node) || node_is_map(node, OP_RETYPE) || node_is_map(node, OP_ROUND_F16);
}

bool node_is_placed_on_demand(const Node *node)
{
    const Node *source = node_behind_views(node);
    return source->constant || source->kind == NODE_COMPRESSED || source->kind == NODE_IOTA ||
           source->kind == NODE_SIZE;
}

Dtype storable_dtype(Dtype dtype)
{
    if (dtype_is_float(dtype)) {
        return dtype == DTYPE_FP16 ? dtype : DTYPE_FP32;
    }
    if (dtype_bits(dtype) < 8) {
        return dtype_is_signed(dtype) ? DTYPE_INT8 : DTYPE_UINT8;
    }
    return dtype_bits(dtype) > 32 ? DTYPE_INT32 : dtype;
}

/* Whether all its computed inputs are explosive, and it has one. */
static bool inherits_explosion(const Usage *usage, const Node *node)
{
    bool any = false;
    for (int i = 0; i < node->inputs.count; i++) {
        const Node *input = node->inputs.items[i];
        if (!usage[input->id].explosive && !node_is_placed_on_demand(input)) {
            return false;
        }
        any |= usage[input->id].explosive;
    }
    return any;
}

static bool is_explosive(const Usage *usage, const Node *node)
{
    if (!dtype_is_float(node->dtype)) {
        return false;
    }
    if (node->kind != NODE_MAP) {
        const bool passes_on = node_is_view(node) || node->kind == NODE_CONCAT ||
                               node->kind == NODE_REDUCE || node->kind == NODE_POOL ||
                               node->kind == NODE_SCAN;
        return passes_on && inherits_explosion(usage, node);
    }
    switch (node->as.op) {
    case OP_EXP:
    case OP_POW:
        return true;
    case OP_MUL:
        return node->inputs.items[0] == node->inputs.items[1] || inherits_explosion(usage, node);
    case OP_ADD:
    case OP_MAX:
    case OP_RETYPE:
        return inherits_explosion(usage, node);
    default:
        return false;
    }
}

static Dtype choose_storage(const Usage *usage, const Node *node)
{
    if (!dtype_is_float(node->dtype)) {
        return storable_dtype(node->dtype);
    }
    const Usage *first = node->inputs.count > 0 ? &usage[node->inputs.items[0]->id] : NULL;
    if (first && (node_is_view(node) || node->kind == NODE_UPDATE)) {
        return node->kind == NODE_UPDATE ? node->dtype : first->storage;
    }
    const bool sums_explosive =
        (node->kind == NODE_MATMUL || node->kind == NODE_CONVOLVE) && first && first->explosive;
    const bool wide = usage[node->id].explosive || sums_explosive || node->kind == NODE_REDUCE;
    return wide ? DTYPE_FP32 : storable_dtype(node->dtype);
}

static Membership *owner_of(const Analysis *analysis, const Node *node)
{
    return &analysis->members[analysis->members[node->id].owner->id];
}

static void note_node(Analysis *analysis, Node *node)
{
    Usage *usage = &analysis->usage[node->id];
    usage->position = analysis->order.count;
    usage->output = -1;
    usage->explosive = is_explosive(analysis->usage, node);
    usage->storage = choose_storage(analysis->usage, node);
    LIST_PUSH(analysis->order, node);
    for (int i = 0; i < node->inputs.count; i++) {
        LIST_PUSH(analysis->usage[node->inputs.items[i]->id].users, node);
    }
    analysis->members[node->id].owner =
        node_is_alias(node) ? owner_of(analysis, node->inputs.items[0])->owner : node;
    if (node->kind == NODE_UPDATE || node->kind == NODE_SCATTER) {
        owner_of(analysis, node->inputs.items[0])->mutated = true;
    }
}

static void note_block(Analysis *analysis, const Block *block)
{
    for (int i = 0; i < block->nodes.count; i++) {
        Node *node = block->nodes.items[i];
        note_node(analysis, node);
        if (node_has_blocks(node)) {
            const NodeList *parameters = &node->as.blocks[0]->parameters;
            for (int j = 0; j < parameters->count; j++) {
                note_node(analysis, parameters->items[j]);
            }
            note_block(analysis, node->as.blocks[0]);
            note_block(analysis, node->as.blocks[1]);
        }
    }
    for (int i = 0; i < block->results.count; i++) {
        Usage *usage = &analysis->usage[block->results.items[i]->id];
        usage->is_result = true;
        usage->last_read = analysis->order.count;
    }
}

/* Deferring such a node could make it read what an update has overwritten by then. */
static bool reads_mutated(const Analysis *analysis, const Node *node)
{
    bool reads = false;
    for (int i = 0; i < node->inputs.count && !node_is_alias(node); i++) {
        reads |= owner_of(analysis, node->inputs.items[i])->mutated;
    }
    return reads;
}

static bool absorbs(const Node *user, const Node *node)
{
    switch (user->kind) {
    case NODE_RESHAPE:
    case NODE_TRANSPOSE:
    case NODE_SLICE:
    case NODE_MAP:
        return true;
    case NODE_REDUCE:
        return !node_is_anchor(node);
    case NODE_UPDATE:
        return user->inputs.items[0] != node;
    default:
        return false;
    }
}

static bool can_defer(const Analysis *analysis, const Node *node)
{
    const Usage *usage = &analysis->usage[node->id];
    const bool fusible = node->kind == NODE_MAP || node_is_view(node) || node_is_anchor(node);
    if (!fusible || usage->is_result || usage->users.count == 0 || node_is_placed_on_demand(node) ||
        reads_mutated(analysis, node)) {
        return false;
    }
    const Node *first = usage->users.items[0];
    const Membership *joined = &analysis->members[first->id];
    for (int i = 1; i < usage->users.count; i++) {
        const Node *user = usage->users.items[i];
        if (first->kind != NODE_MAP || user->kind != NODE_MAP ||
            analysis->members[user->id].region != joined->region) {
            return false;
        }
    }
    const Group *group = joined->group;
    return first->block == node->block && absorbs(first, node) && group->maps < MAX_FORMULA_MAPS &&
           group->nodes < MAX_FORMULA_NODES && !(node_is_anchor(node) && group->has_anchor);
}

static void choose_group(Analysis *analysis, const Node *node, bool fuse)
{
    Usage *usage = &analysis->usage[node->id];
    Membership *own = &analysis->members[node->id];
    usage->deferred = fuse && can_defer(analysis, node);
    own->region = node;
    if (usage->deferred) {
        const Node *user = usage->users.items[0];
        own->group = analysis->members[user->id].group;
        if (node->kind == NODE_MAP && user->kind == NODE_MAP) {
            own->region = analysis->members[user->id].region;
        }
    } else {
        own->group = NEW(Group);
        own->group->position = usage->position;
    }
    own->group->nodes++;
    own->group->maps += node->kind == NODE_MAP;
    own->group->has_anchor |= node_is_anchor(node);
}

static void find_last_read(Analysis *analysis, const Node *node)
{
    Usage *usage = &analysis->usage[node->id];
    for (int i = 0; i < usage->users.count; i++) {
        const Node *user = usage->users.items[i];
        int read = analysis->members[user->id].group->position;
        if (node_is_alias(user) && analysis->usage[user->id].last_read > read) {
            read = analysis->usage[user->id].last_read;
        }
        usage->last_read = read > usage->last_read ? read : usage->last_read;
    }
}

const Usage *analyze_usage(const Graph *graph, bool fuse)
{
    Analysis analysis = {
        .usage = NEW_ARRAY(Usage, graph->node_count),
        .members = NEW_ARRAY(Membership, graph->node_count),
    };
    note_block(&analysis, graph->body);
    for (int i = graph->function->outputs.count - 1; i >= 0; i--) {
        analysis.usage[graph->body->results.items[i]->id].output = i;
    }
    for (int i = analysis.order.count - 1; i >= 0; i--) {
        choose_group(&analysis, analysis.order.items[i], fuse);
        find_last_read(&analysis, analysis.order.items[i]);
    }
    return analysis.usage;
}
