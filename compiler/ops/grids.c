/* Resizing along one axis. Positions are exact fractions, since rounding could change a pixel. */
#include "ops/grids.h"

#include <inttypes.h>

Size read_target_size(const Op *op, const char *name)
{
    const int64_t size = op_int(op, name, 1);
    if (size < 1) {
        op_fail(op, name, "%s must be at least 1, but is %" PRId64, name, size);
    }
    return size_of(size);
}

GridMode read_grid_mode(const Op *op)
{
    return (GridMode)op_choice(op, "sampling_mode",
                               CHOICES("DEFAULT", "UNALIGN_CORNERS", "STRICT_ALIGN_CORNERS",
                                       "ALIGN_CORNERS", "OFFSET_CORNERS"),
                               GRID_DEFAULT);
}

Grid grid_of(GridMode mode, Size outputs)
{
    const Size one = size_of(1);
    const Size cells = size_max(outputs, one);
    const Size gaps = size_max(size_plus(outputs, -1), one);
    switch (mode) {
    case GRID_UNALIGN_CORNERS:
        return (Grid){.centre = one, .intervals = cells, .shift = 1, .margin = 1};
    case GRID_STRICT_ALIGN_CORNERS:
        return (Grid){.intervals = gaps};
    case GRID_ALIGN_CORNERS:
        return (Grid){.centre = size_equals(outputs, one), .intervals = gaps};
    case GRID_OFFSET_CORNERS:
        return (Grid){.centre = one, .intervals = cells, .span_at_least_one = true};
    case GRID_DEFAULT:
        break;
    }
    return (Grid){.intervals = cells, .margin = 1};
}

/* whole + remainder / denominator, with 0 <= remainder < denominator. */
typedef struct {
    Node *whole;
    Node *remainder;
    Node *denominator;
} Positions;

/* Moves `amount` from the remainders to the whole parts. */
static void carry(Positions *positions, Node *amount)
{
    Node *taken = node_binary(OP_MUL, amount, positions->denominator);
    positions->remainder = node_binary(OP_SUB, positions->remainder, taken);
    positions->whole =
        positions->whole == NULL ? amount : node_binary(OP_ADD, positions->whole, amount);
}

static Positions grid_positions(Graph *graph, const Grid *grid, Size inputs, Size outputs)
{
    Size span = size_plus(inputs, grid->margin - 1);
    if (grid->span_at_least_one) {
        span = size_max(span, size_of(1));
    }
    const Size slope = size_times(span, 2);
    const Size offset =
        size_sub(size_mul(grid->centre, span), size_times(grid->intervals, grid->shift));
    Node *steps = node_iota(graph, outputs);
    Node *slope_node = node_size(graph, slope);
    Node *products = node_binary(OP_MUL, steps, slope_node);
    Positions positions = {.remainder = node_binary(OP_ADD, products, node_size(graph, offset))};
    positions.denominator = node_size(graph, size_times(grid->intervals, 2));
    if ((double)size_upper(slope) * (double)size_upper(outputs) > INT32_MAX) {
        /* The numerators wrap around, but what an estimate leaves of them is small and exact. */
        Node *ratio = node_cast(slope_node, DTYPE_FP32);
        ratio = node_binary(OP_DIV, ratio, node_cast(positions.denominator, DTYPE_FP32));
        Node *estimate = node_binary(OP_MUL, node_cast(steps, DTYPE_FP32), ratio);
        carry(&positions, node_cast(estimate, DTYPE_INT32));
    }
    carry(&positions, node_binary(OP_FLOOR_DIV, positions.remainder, positions.denominator));
    return positions;
}

Node *neighbour_pixels(Node *below)
{
    Node *sides = node_iota(below->graph, size_of(2));
    return node_binary(OP_ADD, insert_axis(below, below->shape.rank), sides);
}

Node *neighbour_weights(Node *fraction)
{
    Node *sides = node_cast(node_iota(fraction->graph, size_of(2)), DTYPE_FP32);
    Node *far_sides = node_reverse(sides, 0);
    Node *distances = node_binary(OP_SUB, insert_axis(fraction, fraction->shape.rank), far_sides);
    return node_unary(OP_ABS, distances);
}

Node *clamp_to_extent(Node *pixels, Size extent)
{
    Node *last = node_size(pixels->graph, size_plus(extent, -1));
    return node_with_number(OP_MAX, node_binary(OP_MIN, pixels, last), 0);
}

Node *resize_linear(Node *x, int axis, Size outputs, GridMode mode)
{
    const Size inputs = x->shape.dims[axis];
    if (size_is(inputs, 1) || (size_same(inputs, outputs) && mode != GRID_OFFSET_CORNERS)) {
        return node_broadcast(x, shape_with(&x->shape, axis, outputs));
    }
    const Grid grid = grid_of(mode, outputs);
    const Positions positions = grid_positions(x->graph, &grid, inputs, outputs);
    Node *pixels = clamp_to_extent(neighbour_pixels(positions.whole), inputs);
    Node *fraction = node_cast(positions.remainder, DTYPE_FP32);
    fraction = node_binary(OP_DIV, fraction, node_cast(positions.denominator, DTYPE_FP32));
    Node *weights = neighbour_weights(fraction);
    Node *blended = node_blend(node_move_axis(x, axis, 0), pixels, weights);
    return node_move_axis(node_retype(blended, DTYPE_FP32), 0, axis);
}

Node *resize_nearest(Node *x, int axis, Size outputs, bool centred)
{
    const Size inputs = x->shape.dims[axis];
    Size factor;
    if (size_same(inputs, outputs)) {
        return x;
    }
    if (!size_is(inputs, 0) && size_divides(inputs, outputs, &factor)) {
        const Shape repeated = shape_insert(&x->shape, axis + 1, factor);
        return node_reshape(node_broadcast(insert_axis(x, axis + 1), repeated),
                            shape_with(&x->shape, axis, outputs));
    }
    if (size_lower(outputs) > 0 && size_divides(outputs, inputs, &factor) &&
        size_is_constant(factor)) {
        const int64_t step = factor.constant;
        return node_slice_axis(x, axis, size_of(centred ? step / 2 : 0), outputs, step);
    }
    Grid grid = grid_of(GRID_DEFAULT, outputs);
    grid.centre = size_of(centred ? 1 : 0);
    return gather_axis(x, grid_positions(x->graph, &grid, inputs, outputs).whole, axis);
}
