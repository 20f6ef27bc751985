/* Following shape arithmetic: the elements of small tensors, as Sizes. */
#include "graph/control.h"

#include "graph/build.h"
#include "graph/view.h"
#include "read/blob.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_DEPTH = 200,
    MAX_DENOMINATOR = 1 << 16,
    EXACT_IN_FP16 = 1 << 11,
    EXACT_IN_FP32 = 1 << 24,
};

/* Converters take sizes through floats, as in floor(size * 0.5), so elements are fractions. */
typedef struct {
    Size above;
    int64_t below;
} Fraction;

/* What was found for a node, without and with reading at run time. */
typedef struct KnownSizes {
    bool tried[2];
    const Fraction *elements[2];
    const Block *read_in;
} KnownSizes;

typedef struct {
    bool may_read;
    int depth;
} Search;

static const Fraction *elements_of(Node *node, Search search);

static bool is_within(Size size, int64_t magnitude)
{
    return size_lower(size) >= -magnitude && size_upper(size) <= magnitude;
}

static bool from_number(double number, Fraction *result)
{
    int64_t below = 1;
    while (number != floor(number) && below < MAX_DENOMINATOR) {
        number *= 2;
        below *= 2;
    }
    const bool exact = number == floor(number) && fabs(number) <= 0x1p31;
    *result = (Fraction){size_of(exact ? (int64_t)number : 0), below};
    return exact;
}

static Size truncated(Size above, Size below)
{
    const Size negative = size_less(size_mul(above, below), size_of(0));
    return size_select(negative, size_div_up(above, below), size_div(above, below));
}

static bool apply_unary(Operator op, Fraction a, Fraction *result)
{
    const Size below = size_of(a.below);
    *result = a;
    switch (op) {
    case OP_RETYPE:
        return true;
    case OP_TO_FLOAT:
        return is_within(a.above, EXACT_IN_FP32);
    case OP_ROUND_F16:
        return a.below == 1 && is_within(a.above, EXACT_IN_FP16);
    case OP_TO_INT:
        *result = (Fraction){truncated(a.above, below), 1};
        return true;
    case OP_FLOOR:
        *result = (Fraction){size_div(a.above, below), 1};
        return true;
    case OP_CEIL:
        *result = (Fraction){size_div_up(a.above, below), 1};
        return true;
    default:
        return false;
    }
}

/* The operators that work on numerators over a common denominator. */
static bool apply_to_numerators(Operator op, Size a, Size b, Size *result)
{
    static Size (*const FUNCTIONS[OP_COUNT])(Size, Size) = {
        [OP_ADD] = size_add,       [OP_SUB] = size_sub,
        [OP_MIN] = size_min,       [OP_MAX] = size_max,
        [OP_EQUAL] = size_equals,  [OP_NOT_EQUAL] = size_equals,
        [OP_LESS] = size_less,     [OP_LESS_EQUAL] = size_less_equal,
        [OP_FLOOR_DIV] = size_div, [OP_DIV] = truncated,
    };
    if (!FUNCTIONS[op]) {
        return false;
    }
    *result = FUNCTIONS[op](a, b);
    *result = op == OP_NOT_EQUAL ? size_sub(size_of(1), *result) : *result;
    return true;
}

static bool apply_binary(const Node *node, Fraction a, Fraction b, Fraction *result)
{
    const Operator op = node->as.op;
    const int64_t below = a.below * b.below;
    if (op == OP_MUL || op == OP_DIV) {
        if (!is_within(a.above, EXACT_IN_FP32) && !is_within(b.above, EXACT_IN_FP32)) {
            return false;
        }
    }
    if (op == OP_MUL) {
        *result = (Fraction){size_mul(a.above, b.above), below};
        return true;
    }
    if (op == OP_DIV && dtype_is_float(node->dtype)) {
        *result = (Fraction){size_times(a.above, b.below), a.below * b.above.constant};
        return size_is_constant(b.above) && b.above.constant > 0;
    }
    result->below = operator_info(op)->compares ? 1 : below;
    return apply_to_numerators(op, size_times(a.above, b.below), size_times(b.above, a.below),
                               &result->above);
}

static bool follow_map(const Node *node, Search search, Fraction *result)
{
    const Fraction *operands[3] = {0};
    for (int i = 0; i < node->inputs.count; i++) {
        operands[i] = elements_of(node->inputs.items[i], search);
        if (!operands[i]) {
            return false;
        }
    }
    const int64_t limit = dtype_is_float(node->dtype) ? EXACT_IN_FP32 : INT64_C(1) << 34;
    bool known = operands[0] != NULL;
    for (int64_t i = 0; known && i < constant_elements(&node->shape); i++) {
        if (operands[2]) {
            result[i].above =
                size_select(operands[0][i].above, operands[1][i].above, operands[2][i].above);
            result[i].below = operands[1][i].below;
            known = operands[1][i].below == operands[2][i].below;
        } else if (operands[1]) {
            known = apply_binary(node, operands[0][i], operands[1][i], &result[i]);
        } else {
            known = apply_unary(node->as.op, operands[0][i], &result[i]);
        }
        known = known && result[i].below <= MAX_DENOMINATOR && is_within(result[i].above, limit);
    }
    return known;
}

static bool follow_view(const Node *node, Search search, Fraction *result)
{
    Node *source = node->inputs.items[0];
    const Fraction *elements = elements_of(source, search);
    View view = view_dense(NULL, &source->shape, NULL);
    if (!elements || !view_apply(&view, node) || !size_is_constant(view.offset)) {
        return false;
    }
    const View flat = view_matrix(&view, 0);
    for (int64_t i = 0; i < constant_elements(&node->shape); i++) {
        result[i] = elements[flat.offset.constant + view_axis_offset(&flat.axes[1], i)];
    }
    return true;
}

static bool follow_concat(const Node *node, Search search, Fraction *result)
{
    const int64_t outer = shape_product(&node->shape, 0, node->as.axis).constant;
    for (int64_t row = 0; row < outer; row++) {
        for (int i = 0; i < node->inputs.count; i++) {
            const Fraction *part = elements_of(node->inputs.items[i], search);
            if (!part) {
                return false;
            }
            const int64_t run = constant_elements(&node->inputs.items[i]->shape) / outer;
            for (int64_t j = 0; j < run; j++) {
                *result++ = part[row * run + j];
            }
        }
    }
    return true;
}

static bool follow_gather(const Node *node, Search search, Fraction *result)
{
    Node *table = node->inputs.items[0];
    const Fraction *indices = elements_of(node->inputs.items[1], (Search){false, search.depth});
    const Fraction *rows = indices && node->inputs.count == 2 ? elements_of(table, search) : NULL;
    if (!rows) {
        return false;
    }
    const int64_t width = shape_product(&table->shape, 1, table->shape.rank).constant;
    for (int64_t i = 0; i < constant_elements(&node->shape); i++) {
        const Size row = indices[i / width].above;
        if (!size_is_constant(row) || row.constant < 0 ||
            row.constant >= table->shape.dims[0].constant) {
            return false;
        }
        result[i] = rows[row.constant * width + i % width];
    }
    return true;
}

static bool follow_reduce(const Node *node, Search search, Fraction *result)
{
    Node *source = node->inputs.items[0];
    const Fraction *elements =
        constant_elements(&node->shape) == 1 ? elements_of(source, search) : NULL;
    if (!elements || constant_elements(&source->shape) == 0) {
        return false;
    }
    *result = elements[0];
    for (int64_t i = 1; i < constant_elements(&source->shape); i++) {
        if (!apply_binary(node, *result, elements[i], result) || result->below != 1 ||
            !is_within(result->above, INT32_MAX)) {
            return false;
        }
    }
    return true;
}

/* Floats are weights, and so are blobs unless there is no other way. */
static bool follow_literal(const Node *node, Search search, Fraction *result)
{
    const MilValue *value = node->as.literal;
    if (dtype_is_float(node->dtype) || (value->blob_file && !search.may_read)) {
        return false;
    }
    const void *data = mil_value_data(value);
    bool known = true;
    for (int64_t i = 0; i < constant_elements(&node->shape); i++) {
        known &= from_number(element_number(node->dtype, data, i), &result[i]);
    }
    return known;
}

static bool follow(const Node *node, Search search, Fraction *result)
{
    switch (node->kind) {
    case NODE_NUMBER:
        return from_number(node->as.number, result);
    case NODE_SIZE:
        *result = (Fraction){node->as.size, 1};
        return true;
    case NODE_IOTA:
        for (int64_t i = 0; i < constant_elements(&node->shape); i++) {
            result[i] = (Fraction){size_of(i), 1};
        }
        return true;
    case NODE_LITERAL:
        return follow_literal(node, search, result);
    case NODE_MAP:
        return follow_map(node, search, result);
    case NODE_CONCAT:
        return follow_concat(node, search, result);
    case NODE_GATHER:
        return follow_gather(node, search, result);
    case NODE_REDUCE:
        return follow_reduce(node, search, result);
    default:
        return node_is_view(node) && follow_view(node, search, result);
    }
}

static void read_at_run_time(Node *node, Fraction *result)
{
    Graph *graph = node->graph;
    const Node *source = node_behind_views(node);
    const char *name = source->kind == NODE_INPUT
                           ? graph->function->inputs.items[source->as.index].name
                           : graph->origin->op;
    const bool truth = node->dtype == DTYPE_BOOL;
    Node *flat = node_reshape(node_retype(node, DTYPE_INT32),
                              SHAPE(size_of(constant_elements(&node->shape))));
    for (int64_t i = 0; i < constant_elements(&node->shape); i++) {
        Node *element = node_slice_axis(flat, 0, size_of(i), size_of(1), 1);
        Node *read = graph_derive(element, NODE_READ_SIZE, DTYPE_INT32, &(Shape){0});
        read->as.size =
            graph_size_variable(graph, name, truth ? 0 : INT32_MIN, truth ? 1 : INT32_MAX, true);
        result[i] = (Fraction){read->as.size, 1};
    }
}

static const Fraction *elements_of(Node *node, Search search)
{
    if (!shape_is_constant(&node->shape) || constant_elements(&node->shape) > MAX_SIZE_ELEMENTS) {
        return NULL;
    }
    node->known = node->known ? node->known : NEW(KnownSizes);
    KnownSizes *known = node->known;
    const int slot = search.may_read;
    if (search.may_read) {
        const Fraction *without_reading = elements_of(node, (Search){false, search.depth});
        if (without_reading) {
            return without_reading;
        }
        known->tried[slot] &= block_encloses(known->read_in, node->graph->current);
        known->read_in = known->tried[slot] ? known->read_in : node->graph->current;
    }
    if (known->tried[slot]) {
        return known->elements[slot];
    }
    Fraction *result = NEW_ARRAY(Fraction, constant_elements(&node->shape));
    search.depth++;
    bool found = search.depth < MAX_DEPTH && follow(node, search, result);
    if (!found && search.may_read && !dtype_is_float(node->dtype)) {
        read_at_run_time(node, result);
        found = true;
    }
    known->tried[slot] = true;
    known->elements[slot] = found ? result : NULL;
    return known->elements[slot];
}

static const Size *sizes_of(Node *node, bool may_read)
{
    const Fraction *elements =
        dtype_is_float(node->dtype) ? NULL : elements_of(node, (Search){may_read, 0});
    if (!elements) {
        return NULL;
    }
    Size *sizes = NEW_ARRAY(Size, constant_elements(&node->shape));
    for (int64_t i = 0; i < constant_elements(&node->shape); i++) {
        sizes[i] = elements[i].above;
    }
    return sizes;
}

const Size *node_known_sizes(Node *node)
{
    return sizes_of(node, false);
}

const Size *node_to_sizes(Node *node)
{
    const Size *sizes = sizes_of(node, true);
    if (!sizes) {
        graph_fail(node->graph, "%s should be a fixed number of integers, at most %d",
                   node_type_string(node), MAX_SIZE_ELEMENTS);
    }
    return sizes;
}
