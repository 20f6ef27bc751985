/* Evaluating constant nodes. Views are read in place, each other node is computed once, and its
 * memory is returned after its last use. */
#include "weights/constant.h"

#include "weights/routines.h"

#include <assert.h>
#include <string.h>

enum {
    LANE_BYTES = 4,
    NAME_DEPTH = 5,
    NAME_BREADTH = 3,
};

/* Structure. */

const Node *constant_operand(const Node *node, int index, Walk *walk)
{
    return walk_through(node_is_view(node) ? node : node->inputs.items[index], walk);
}

const char *constant_key(const Node *node)
{
    return string_format("%p", (const void *)node);
}

typedef struct {
    const Node *node;
    int next_operand;
} Visit;

NodeList constant_parts(const Node *node, Table *seen)
{
    NodeList parts = {0};
    LIST(Visit) stack = {0};
    while (node || stack.count > 0) {
        if (node) {
            const char *key = constant_key(node);
            if (!table_get(seen, key)) {
                table_set(seen, key, node);
                LIST_PUSH(stack, ((Visit){node, 0}));
            }
            node = NULL;
            continue;
        }
        Visit *visit = &stack.items[stack.count - 1];
        if (visit->next_operand < visit->node->inputs.count) {
            Walk walk;
            node = constant_operand(visit->node, visit->next_operand++, &walk);
        } else {
            LIST_PUSH(parts, (Node *)visit->node);
            stack.count--;
        }
    }
    return parts;
}

static const Node *largest_named_source(const Node *node, int depth)
{
    node = node_behind_views(node);
    if (node->kind == NODE_LITERAL || node->kind == NODE_COMPRESSED) {
        return node->variable ? node : NULL;
    }
    const Node *largest = NULL;
    for (int i = 0; depth > 0 && i < node->inputs.count && i < NAME_BREADTH; i++) {
        const Node *found = largest_named_source(node->inputs.items[i], depth - 1);
        if (found &&
            (!largest || constant_elements(&found->shape) > constant_elements(&largest->shape))) {
            largest = found;
        }
    }
    return largest;
}

const char *constant_name(const Node *node)
{
    const Node *source = largest_named_source(node, NAME_DEPTH);
    return source ? source->variable : NULL;
}

/* Values. */

typedef struct {
    Elements elements;
    uint8_t *scratch; /* NULL for a literal */
    int uses_left;
} Slot;

typedef struct {
    Slot *slot;
    Walk walk;
} Operand;

static Operand operand_of(const Table *slots, const Node *node, int index)
{
    Operand operand;
    const Node *base = constant_operand(node, index, &operand.walk);
    operand.slot = table_get(slots, constant_key(base));
    return operand;
}

static void read_lanes(const Operand *operand, int64_t first, int64_t count, void *out)
{
    const Elements elements = operand->slot->elements;
    elements_read_walk(elements, &operand->walk, first, count, lane_dtype(elements.dtype), out);
}

static void evaluate_map(const Table *slots, const Node *node, int64_t count, uint8_t *out)
{
    assert(node->inputs.count <= FOLD_STRIPS);
    Operand operands[FOLD_STRIPS];
    for (int i = 0; i < node->inputs.count; i++) {
        operands[i] = operand_of(slots, node, i);
    }
    _Alignas(64) float lanes[FOLD_STRIPS * FOLD_LANES] = {0};
    for (int64_t first = 0; first < count; first += FOLD_LANES) {
        const int32_t width = count - first < FOLD_LANES ? (int32_t)(count - first) : FOLD_LANES;
        for (int i = 0; i < node->inputs.count; i++) {
            read_lanes(&operands[i], first, width, lanes + (ptrdiff_t)i * FOLD_LANES);
        }
        routine_apply(node, lanes, width);
        memcpy(out + first * LANE_BYTES, lanes, (size_t)width * LANE_BYTES);
    }
}

static void evaluate_concat(const Table *slots, const Node *node, uint8_t *out)
{
    const int axis = node->as.axis;
    const int64_t rows = shape_product(&node->shape, 0, axis).constant;
    const int64_t pitch = shape_product(&node->shape, axis, node->shape.rank).constant;
    for (int i = 0; i < node->inputs.count; i++) {
        const Operand part = operand_of(slots, node, i);
        const int64_t width = constant_elements(&node->inputs.items[i]->shape) / rows;
        for (int64_t row = 0; row < rows && width > 0; row++) {
            read_lanes(&part, row * width, width, out + row * pitch * LANE_BYTES);
        }
        out += width * LANE_BYTES;
    }
}

static void evaluate_lanes(const Table *slots, const Node *node, int64_t count, uint8_t *out)
{
    const Dtype lane = lane_dtype(node->dtype);
    if (node->kind == NODE_NUMBER) {
        element_set_number(lane, out, 0, node->as.number);
    } else if (node->kind == NODE_SIZE) {
        element_set_integer(lane, out, 0, node->as.size.constant);
    } else if (node->kind == NODE_IOTA) {
        for (int64_t i = 0; i < count; i++) {
            element_set_integer(lane, out, i, i);
        }
    } else if (node->kind == NODE_MAP) {
        evaluate_map(slots, node, count, out);
    } else if (node->kind == NODE_CONCAT) {
        evaluate_concat(slots, node, out);
    } else {
        assert(node_is_view(node));
        const Operand viewed = operand_of(slots, node, 0);
        read_lanes(&viewed, 0, count, out);
    }
}

static void evaluate_node(Evaluator *evaluator, const Table *slots, const Node *node, Slot *slot)
{
    if (node->kind == NODE_LITERAL) {
        const MilValue *literal = node->as.literal;
        const StandIn stand_in = stand_in_for(node->dtype, &node->shape);
        slot->elements.dtype = literal->type->dtype;
        slot->elements.data = evaluator_literal(evaluator, literal, stand_in);
        return;
    }
    const int64_t count = constant_elements(&node->shape);
    slot->scratch = evaluator_scratch(evaluator, count, LANE_BYTES);
    slot->elements = (Elements){lane_dtype(node->dtype), slot->scratch};
    if (count > 0) {
        evaluate_lanes(slots, node, count, slot->scratch);
    }
    for (int i = 0; i < node->inputs.count; i++) {
        Slot *used = operand_of(slots, node, i).slot;
        if (--used->uses_left == 0 && used->scratch) {
            evaluator_release(used->scratch);
        }
    }
}

Elements constant_evaluate(Evaluator *evaluator, const Node *node)
{
    Table seen = {0};
    Table by_node = {0};
    const NodeList parts = constant_parts(node, &seen);
    Slot *slots = NEW_ARRAY(Slot, parts.count);
    for (int i = 0; i < parts.count; i++) {
        table_set(&by_node, constant_key(parts.items[i]), &slots[i]);
        for (int j = 0; j < parts.items[i]->inputs.count; j++) {
            operand_of(&by_node, parts.items[i], j).slot->uses_left++;
        }
    }
    for (int i = 0; i < parts.count; i++) {
        evaluate_node(evaluator, &by_node, parts.items[i], &slots[i]);
    }
    return slots[parts.count - 1].elements;
}
