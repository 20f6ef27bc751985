/* Gathers, scatters and non_zero. Each becomes a gather or scatter of rows, whose own check turns
 * any coordinate out of range into FAULT_INDEX. */
#include "ops/op.h"

#include <inttypes.h>

static bool wraps(const Op *op, const Node *indices)
{
    return op->opset <= OPSET_IOS16 && dtype_is_signed(indices->dtype);
}

static Node *wrapped(const Op *op, Node *indices, Size extent)
{
    if (!wraps(op, indices)) {
        return indices;
    }
    indices = node_cast(indices, DTYPE_INT32);
    Node *from_end = node_binary(OP_ADD, indices, node_size(op->graph, extent));
    return node_select(node_with_number(OP_LESS, indices, 0), from_end, indices);
}

/* The indices, whose first `*batch` axes are shared with x. */
static Node *batched_indices(const Op *op, const Node *x, int most, int *batch)
{
    Node *indices = op_tensor(op, "indices");
    const int64_t stated = op_int(op, "batch_dims", 0);
    if (stated < 0 || stated > most) {
        op_fail(op, "batch_dims", "batch_dims is %" PRId64 ", but must lie in 0..%d", stated, most);
    }
    *batch = (int)stated;
    Shape shape = indices->shape;
    for (int axis = 0; axis < *batch; axis++) {
        shape.dims[axis] = x->shape.dims[axis];
    }
    return op_with_shape(op, "indices", indices, shape);
}

static int fewer(int a, int b)
{
    return a < b ? a : b;
}

/* With one known index a gather is a view. NULL if that is not the case. */
static Node *gather_known(const Op *op, Node *x, Node *indices, int axis)
{
    const Size *known =
        size_is(shape_elements(&indices->shape), 1) ? node_known_sizes(indices) : NULL;
    if (!known) {
        return NULL;
    }
    const Size extent = x->shape.dims[axis];
    const Size index = wraps(op, indices) ? wrap_position(*known, extent) : *known;
    Node *row = take_position(x, axis, op_position(op, "indices", index, size_of(1), extent));
    for (int i = 0; i < indices->shape.rank; i++) {
        row = insert_axis(row, axis);
    }
    return row;
}

static Node *gather_batches(Node *x, Node *indices, int axis, int batch)
{
    x = node_move_axis(x, axis, batch);
    const Shape extents = shape_part(&x->shape, 0, batch + 1);
    Node *positions = flat_positions(&extents, &indices, batch, 1);
    Node *rows = node_gather(merge_axes(x, 0, batch + 1), positions);
    for (int i = 0; i < axis - batch; i++) {
        rows = node_move_axis(rows, indices->shape.rank + i, batch + i);
    }
    return rows;
}

static void lower_gather(Op *op)
{
    Node *x = op_tensor(op, "x");
    const int axis = op_axis(op, "axis", x->shape.rank, 0);
    int batch = 0;
    Node *indices =
        batched_indices(op, x, fewer(axis, op_value(op, "indices")->type->rank), &batch);
    op_check_rank(op, x->shape.rank - 1 + indices->shape.rank - batch);
    Node *result = batch == 0 ? gather_known(op, x, indices, axis) : NULL;
    if (!result) {
        indices = wrapped(op, indices, x->shape.dims[axis]);
        result =
            batch == 0 ? gather_axis(x, indices, axis) : gather_batches(x, indices, axis, batch);
    }
    op_return(op, result);
}

/* Indices of x's rank, which replace one coordinate and keep the others. */
static Node *indices_along(const Op *op, const Node *x, int axis)
{
    Node *indices = op_ranked(op, "indices", x->shape.rank, x->shape.rank);
    for (int i = 0; i < x->shape.rank; i++) {
        if (i != axis) {
            OP_REQUIRE(op, size_less_equal(indices->shape.dims[i], x->shape.dims[i]), FAULT_SHAPE,
                       "indices", "axis %d of the indices is longer than the data's", i);
        }
    }
    return wrapped(op, indices, x->shape.dims[axis]);
}

static void lower_gather_along_axis(Op *op)
{
    Node *x = op_tensor(op, "x");
    const int axis = op_axis(op, "axis", x->shape.rank, 0);
    op_return(op, gather_along_axis(x, indices_along(op, x, axis), axis));
}

/* The row that each tuple of coordinates names, once the first `*addressed` axes of x are one. */
static Node *rows_of_tuples(const Op *op, const Node *x, Node *tuples, int batch, int *addressed)
{
    const int last = tuples->shape.rank - 1;
    const Size length = tuples->shape.dims[last];
    const int most = x->shape.rank - batch;
    if (!size_is_constant(length) || length.constant < 1 || length.constant > most) {
        op_fail(op, "indices", "the last axis of %s must have a fixed size in 1..%d",
                op_describe(op, "indices"), most);
    }
    const int count = (int)length.constant;
    *addressed = batch + count;
    op_check_rank(op, last + x->shape.rank - *addressed);
    Node *coordinates[MAX_RANK];
    for (int i = 0; i < count; i++) {
        coordinates[i] =
            wrapped(op, take_position(tuples, last, size_of(i)), x->shape.dims[batch + i]);
    }
    const Shape extents = shape_part(&x->shape, 0, *addressed);
    return flat_positions(&extents, coordinates, batch, count);
}

static void lower_gather_nd(Op *op)
{
    Node *x = op_ranked(op, "x", 1, MAX_RANK);
    const int index_rank = op_ranked(op, "indices", 1, MAX_RANK)->shape.rank;
    int batch = 0;
    Node *tuples = batched_indices(op, x, fewer(x->shape.rank, index_rank) - 1, &batch);
    int addressed = 0;
    Node *rows = rows_of_tuples(op, x, tuples, batch, &addressed);
    op_return(op, node_gather(merge_axes(x, 0, addressed), rows));
}

/* Scatters. */

/* The first `addressed` axes of the data count as one, and so do those of `rows`. */
static Node *scatter_rows(const Op *op, Node *data, int addressed, Node *rows, Node *updates)
{
    static const Operator operators[] = {OP_ADD, OP_REPLACE, OP_SUB, OP_MUL,
                                         OP_DIV, OP_MAX,     OP_MIN};
    const int mode =
        op_choice(op, "mode", CHOICES("add", "update", "sub", "mul", "div", "max", "min"), 0);
    Node *table = merge_axes(data, 0, addressed);
    Node *positions = merge_axes(rows, 0, rows->shape.rank);
    Node *values = merge_axes(updates, 0, rows->shape.rank);
    return node_reshape(node_scatter(operators[mode], table, positions, values), data->shape);
}

static Node *updates_of_shape(const Op *op, Shape shape)
{
    return op_with_shape(op, "updates", op_tensor(op, "updates"), shape);
}

static void lower_scatter(Op *op)
{
    Node *data = op_tensor(op, "data");
    const int axis = op_axis(op, "axis", data->shape.rank, 0);
    Node *indices = wrapped(op, op_ranked(op, "indices", 1, 1), data->shape.dims[axis]);
    Node *updates = updates_of_shape(op, shape_with(&data->shape, axis, indices->shape.dims[0]));
    data = node_move_axis(data, axis, 0);
    updates = node_move_axis(updates, axis, 0);
    op_return(op, node_move_axis(scatter_rows(op, data, 1, indices, updates), 0, axis));
}

static void lower_scatter_along_axis(Op *op)
{
    Node *data = op_tensor(op, "data");
    const int axis = op_axis(op, "axis", data->shape.rank, 0);
    Node *indices = indices_along(op, data, axis);
    Node *updates = updates_of_shape(op, indices->shape);
    Node *positions = flat_positions(&data->shape, &indices, axis, 1);
    op_return(op, scatter_rows(op, data, data->shape.rank, positions, updates));
}

static void lower_scatter_nd(Op *op)
{
    Node *data = op_ranked(op, "data", 1, MAX_RANK);
    int addressed = 0;
    Node *rows = rows_of_tuples(op, data, op_ranked(op, "indices", 1, MAX_RANK), 0, &addressed);
    const Shape row = shape_part(&data->shape, addressed, data->shape.rank);
    Node *updates = updates_of_shape(op, shape_join(&rows->shape, &row));
    op_return(op, scatter_rows(op, data, addressed, rows, updates));
}

/* The flat positions of x's non-zero elements. Each goes to the slot that a running count gives it,
 * and the others to a spare slot at the end. */
static Node *non_zero_positions(const Op *op, Node *x)
{
    Graph *graph = op->graph;
    const Size total = shape_elements(&x->shape);
    Node *found = node_cast(merge_axes(x, 0, x->shape.rank), DTYPE_BOOL);
    Node *ones = node_cast(found, DTYPE_INT32);
    Node *slots = node_with_number(OP_SUB, node_scan(ones, 0), 1);
    slots = node_select(found, slots, node_size(graph, total));
    Node *blank = node_fill(graph, DTYPE_INT32, SHAPE(size_plus(total, 1)), 0);
    Node *packed = node_scatter(OP_REPLACE, blank, slots, node_iota(graph, total));

    const Size counted = node_to_sizes(node_reduce(OP_ADD, ones, AXIS(0)))[0];
    const Size count = graph_bound(graph, counted, 0, size_upper(total), FAULT_SHAPE);
    return node_slice_axis(packed, 0, size_of(0), count, 1);
}

static void lower_non_zero(Op *op)
{
    Node *x = op_tensor(op, "x");
    const int rank = x->shape.rank;
    Node *rest = insert_axis(non_zero_positions(op, x), 1);
    if (rank == 0) {
        op_return(op, node_slice_axis(rest, 1, size_of(0), size_of(0), 1));
        return;
    }
    Node *columns[MAX_RANK];
    for (int axis = 0; axis < rank - 1; axis++) {
        Node *stride = node_size(op->graph, shape_product(&x->shape, axis + 1, rank));
        columns[axis] = node_binary(OP_DIV, rest, stride);
        rest = node_binary(OP_SUB, rest, node_binary(OP_MUL, columns[axis], stride));
    }
    columns[rank - 1] = rest;
    op_return(op, node_concat(columns, rank, 1));
}

/* Indices are checked whatever validate_indices says. */

static const OpRow rows[] = {
    {.name = "gather",
     .parameters =
         PARAMETERS({"x", T_DATA, P_REQUIRED}, {"indices", T_INDEX, P_REQUIRED},
                    {"validate_indices", T_BOOL, P_OPTION | P_FROM_17}, {"axis", T_INT32, P_OPTION},
                    {"batch_dims", T_INT32, P_OPTION | P_FROM_16}),
     .lower = lower_gather},
    {.name = "gather_along_axis",
     .parameters = PARAMETERS({"x", T_DATA, P_REQUIRED}, {"indices", T_INDEX, P_REQUIRED},
                              {"validate_indices", T_BOOL, P_OPTION | P_FROM_17},
                              {"axis", T_INT32, P_OPTION}),
     .lower = lower_gather_along_axis},
    {.name = "gather_nd",
     .parameters = PARAMETERS({"x", T_DATA, P_REQUIRED}, {"indices", T_INDEX, P_REQUIRED},
                              {"validate_indices", T_BOOL, P_OPTION | P_FROM_17},
                              {"batch_dims", T_INT32, P_OPTION | P_FROM_16}),
     .lower = lower_gather_nd},
    {.name = "scatter",
     .parameters = PARAMETERS({"data", T_NUMBER, P_ALIKE}, {"indices", T_INT32, P_REQUIRED},
                              {"updates", T_NUMBER, P_ALIKE}, {"mode", T_STRING, P_OPTION},
                              {"validate_indices", T_BOOL, P_OPTION | P_FROM_17},
                              {"axis", T_INT32, P_OPTION}),
     .lower = lower_scatter},
    {.name = "scatter_along_axis",
     .parameters = PARAMETERS({"data", T_NUMBER, P_ALIKE}, {"indices", T_INT32, P_REQUIRED},
                              {"updates", T_NUMBER, P_ALIKE}, {"mode", T_STRING, P_OPTION},
                              {"validate_indices", T_BOOL, P_OPTION | P_FROM_17},
                              {"axis", T_INT32, P_OPTION}),
     .lower = lower_scatter_along_axis},
    {.name = "scatter_nd",
     .parameters = PARAMETERS({"data", T_NUMBER, P_ALIKE}, {"indices", T_INT32, P_REQUIRED},
                              {"updates", T_NUMBER, P_ALIKE}, {"mode", T_STRING, P_OPTION},
                              {"validate_indices", T_BOOL, P_OPTION | P_FROM_17}),
     .lower = lower_scatter_nd},
    {.name = "non_zero",
     .parameters = PARAMETERS({"x", T_DATA, P_REQUIRED}),
     .lower = lower_non_zero},
};

const OpFamily indexing_ops = {"Gather and scatter", rows, COUNT_OF(rows)};
