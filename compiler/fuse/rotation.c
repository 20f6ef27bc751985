/* Rotary embedding. Models cut x in halves and join them crosswise; seen as x with its halves
 * swapped, which is a view, the whole rotation is one elementwise step. */
#include "fuse/rewrite.h"

/* The x whose lower and upper halves along `axis` these are, or NULL. */
static Node *whole_of(const Node *lower, const Node *upper, int axis)
{
    if (sliced_axis(lower) != axis || sliced_axis(upper) != axis ||
        operand(lower, 0) != operand(upper, 0)) {
        return NULL;
    }
    Node *x = operand(lower, 0);
    const Range *first = &lower->as.ranges[axis];
    const Range *second = &upper->as.ranges[axis];
    const Size half = first->count;
    const bool halves = size_is_constant(half) && size_is(first->start, 0) && first->step == 1 &&
                        size_same(second->start, half) && size_same(second->count, half) &&
                        second->step == 1 && size_same(x->shape.dims[axis], size_times(half, 2));
    return halves && x->shape.rank < MAX_RANK && dtype_is_float(x->dtype) ? x : NULL;
}

static Node *swap_halves(Node *x, int axis)
{
    const Shape halved = shape_with(&x->shape, axis, size_div(x->shape.dims[axis], size_of(2)));
    Node *pairs = node_reshape(x, shape_insert(&halved, axis, size_of(2)));
    return node_reshape(node_reverse(pairs, axis), x->shape);
}

/* concat(-upper, lower) */
static Node *fuse_quarter_turn(const Node *node)
{
    const int axis = node->as.axis;
    double factor = 0;
    if (!is_map_with_number(operand(node, 0), OP_MUL, &factor) || factor != -1) {
        return NULL;
    }
    Node *x = whole_of(operand(node, 1), operand(operand(node, 0), 0), axis);
    if (!x) {
        return NULL;
    }
    rename_op(x->graph, "rotary");
    Shape half = x->shape;
    for (int i = 0; i < half.rank; i++) {
        half.dims[i] = i == axis ? operand(node, 1)->shape.dims[i] : size_of(1);
    }
    Node *minus = node_fill(x->graph, DTYPE_FP32, half, -1);
    Node *plus = node_fill(x->graph, DTYPE_FP32, half, 1);
    Node *signs = node_concat((Node *[]){minus, plus}, 2, axis);
    return node_binary(OP_MUL, swap_halves(x, axis), signs);
}

/* The factor beside `half` in either product of a sum. */
static Node *factor_of(const Node *sum, const Node *half)
{
    Node *factor = other_operand(operand(sum, 0), OP_MUL, half);
    return factor ? factor : other_operand(operand(sum, 1), OP_MUL, half);
}

static Node *join_tables(Node *table, double first_sign, int axis, Size half)
{
    table = before_broadcast(table);
    table = node_broadcast(table, shape_with(&table->shape, axis, half));
    Node *first = node_with_number(OP_MUL, table, first_sign);
    return node_concat((Node *[]){first, table}, 2, axis);
}

/* concat(lower * cos - upper * sin, upper * cos + lower * sin) */
static Node *fuse_full_turn(const Node *node)
{
    const int axis = node->as.axis;
    const Node *difference = operand(node, 0);
    const Node *sum = operand(node, 1);
    if (!node_is_map(difference, OP_SUB) || !node_is_map(sum, OP_ADD) ||
        !node_is_map(operand(difference, 0), OP_MUL) ||
        !node_is_map(operand(difference, 1), OP_MUL)) {
        return NULL;
    }
    for (int choice = 0; choice < 4; choice++) {
        const Node *lower = operand(operand(difference, 0), choice / 2);
        const Node *upper = operand(operand(difference, 1), choice % 2);
        Node *cosines = operand(operand(difference, 0), 1 - choice / 2);
        Node *sines = operand(operand(difference, 1), 1 - choice % 2);
        Node *x = whole_of(lower, upper, axis);
        if (x && factor_of(sum, upper) == cosines && factor_of(sum, lower) == sines) {
            rename_op(x->graph, "rotary");
            cosines = join_tables(cosines, 1, axis, lower->shape.dims[axis]);
            sines = join_tables(sines, -1, axis, lower->shape.dims[axis]);
            Node *direct = node_binary(OP_MUL, x, cosines);
            Node *crossed = node_binary(OP_MUL, swap_halves(x, axis), sines);
            return node_binary(OP_ADD, direct, crossed);
        }
    }
    return NULL;
}

Node *fuse_rotation(const Rewrite *rewrite, Node *node)
{
    (void)rewrite;
    if (node->kind != NODE_CONCAT || node->inputs.count != 2) {
        return NULL;
    }
    Node *turned = fuse_quarter_turn(node);
    return turned ? turned : fuse_full_turn(node);
}
