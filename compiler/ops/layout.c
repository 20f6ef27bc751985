/* The ops that reorder, join, split, repeat and pad tensors. */
#include "ops/op.h"

#include <inttypes.h>

static void lower_transpose(Op *op)
{
    Node *x = op_tensor(op, "x");
    const int rank = x->shape.rank;
    const int64_t *listed = op_ints(op, "perm", rank, 0);
    op_axes(op, "perm", rank); /* each exists, and is listed once */
    int permutation[MAX_RANK];
    for (int axis = 0; axis < rank; axis++) {
        permutation[axis] = (int)(listed[axis] < 0 ? listed[axis] + rank : listed[axis]);
    }
    op_return(op, node_transpose(x, permutation));
}

static void lower_reverse(Op *op)
{
    Node *x = op_tensor(op, "x");
    const AxisSet axes = op_axes(op, "axes", x->shape.rank);
    for (int axis = 0; axis < x->shape.rank; axis++) {
        if (axes & AXIS(axis)) {
            x = node_reverse(x, axis);
        }
    }
    op_return(op, x);
}

static void lower_reverse_sequence(Op *op)
{
    Node *x = op_tensor(op, "x");
    const int rank = x->shape.rank;
    const int sequence_axis = op_axis(op, "seq_axis", rank, 0);
    const int batch_axis = op_axis(op, "batch_axis", rank, 0);
    Node *lengths = op_tensor(op, "lengths");
    lengths = op_with_shape(op, "lengths", lengths, SHAPE(x->shape.dims[batch_axis]));
    lengths = along_axis(node_cast(lengths, DTYPE_INT32), batch_axis, rank);

    Node *own = positions_along(op->graph, &x->shape, sequence_axis);
    Node *mirrored = node_binary(OP_SUB, node_with_number(OP_SUB, lengths, 1), own);
    Node *sources = node_select(node_binary(OP_LESS, own, lengths), mirrored, own);
    op_return(op, gather_along_axis(x, node_broadcast(sources, x->shape), sequence_axis));
}

static Node *stacked(const Op *op, NodeList parts, int axis)
{
    const Shape shape = parts.items[0]->shape;
    for (int i = 0; i < parts.count; i++) {
        if (parts.items[i]->shape.rank != shape.rank) {
            op_fail(op, "values", "the values must have one shape, but include %s and %s",
                    shape_string(&shape), shape_string(&parts.items[i]->shape));
        }
        parts.items[i] = insert_axis(parts.items[i], axis);
    }
    return node_concat(parts.items, parts.count, axis);
}

static void lower_stack(Op *op)
{
    const NodeList parts = op_tensors(op, "values");
    op_return(op, stacked(op, parts, op_axis(op, "axis", parts.items[0]->shape.rank + 1, 0)));
}

static void lower_concat(Op *op)
{
    const NodeList parts = op_tensors(op, "values");
    for (int i = 0; i < parts.count; i++) {
        if (parts.items[i]->shape.rank == 0) {
            parts.items[i] = insert_axis(parts.items[i], 0);
        }
    }
    const int axis = op_axis(op, "axis", parts.items[0]->shape.rank, 0);
    if (op_bool(op, "interleave", false)) {
        op_return(op, merge_axes(stacked(op, parts, axis + 1), axis, axis + 2));
    } else {
        op_return(op, node_concat(parts.items, parts.count, axis));
    }
}

static void lower_split(Op *op)
{
    Node *x = op_tensor(op, "x");
    const int axis = op_axis(op, "axis", x->shape.rank, 0);
    const Size extent = x->shape.dims[axis];
    const int count = op_result_count(op);
    const Size *sizes = op_has(op, "split_sizes") ? op_sizes(op, "split_sizes", count) : NULL;
    const int64_t stated = op_int(op, "num_splits", sizes ? count : 0);
    if (stated != count || count == 0) {
        op_fail(op, "num_splits", "num_splits or split_sizes must give the %d declared results",
                count);
    }
    Size *starts = NEW_ARRAY(Size, count + 1);
    Size *pieces = NEW_ARRAY(Size, count);
    starts[0] = size_of(0);
    for (int i = 0; i < count; i++) {
        pieces[i] = sizes ? op_bounded(op, sizes[i], 1) : size_div(extent, size_of(count));
        starts[i + 1] = size_add(starts[i], pieces[i]);
    }
    OP_REQUIRE(op, size_equals(starts[count], extent), FAULT_SHAPE, "x",
               "the %d pieces cover %s positions of axis %d, but it has %s", count,
               size_string(starts[count]), axis, size_string(extent));
    for (int i = 0; i < count; i++) {
        op_set_result(op, i, node_slice_axis(x, axis, starts[i], pieces[i], 1));
    }
}

static void lower_tile(Op *op)
{
    Node *x = op_tensor(op, "x");
    const int rank = x->shape.rank;
    const Size *counts = op_sizes(op, "reps", rank);
    const int from_data = count_from_data(counts, rank);
    const int64_t elements = size_upper(shape_elements(&x->shape));
    for (int axis = 0; axis < rank; axis++) {
        /* Converters compute a count below 1 for PyTorch's expand(-1), which keeps the axis. */
        const Size count =
            op_bounded_repeats(op, size_max(counts[axis], size_of(1)), from_data, elements);
        if (size_is(count, 1)) {
            continue;
        }
        if (size_is(x->shape.dims[axis], 1)) {
            x = node_broadcast(x, shape_with(&x->shape, axis, count));
        } else {
            const Shape repeated = shape_insert(&x->shape, axis, count);
            x = merge_axes(node_broadcast(insert_axis(x, axis), repeated), axis, axis + 2);
        }
    }
    op_return(op, x);
}

static Size pad_amount(const Op *op, Size amount, int from_data, Size extent, PadMode mode)
{
    amount = op_bounded(op, amount, from_data);
    if (mode != PAD_CONSTANT && !size_is(amount, 0)) {
        OP_REQUIRE(op, size_less(size_of(0), extent), FAULT_SHAPE, "x",
                   "an empty axis can only be padded with a constant");
    }
    return amount;
}

static void lower_pad(Op *op)
{
    Node *x = op_tensor(op, "x");
    const int count = op_length(op, "pad");
    if (count % 2 != 0 || count / 2 > x->shape.rank) {
        op_fail(op, "pad", "%s must hold a pair for each of at most %d axes",
                op_describe(op, "pad"), x->shape.rank);
    }
    const Size *amounts = op_sizes(op, "pad", count);
    const int from_data = (count_from_data(amounts, count) + 1) / 2;
    const PadMode mode =
        (PadMode)op_choice(op, "mode", CHOICES("constant", "reflect", "replicate"), PAD_CONSTANT);
    const bool has_filler = mode == PAD_CONSTANT && op_has(op, "constant_val");
    Node *filler = has_filler ? op_scalar(op, "constant_val") : NULL;
    for (int i = 0; i < count; i += 2) {
        const int axis = x->shape.rank - (count - i) / 2;
        const Size before = pad_amount(op, amounts[i], from_data, x->shape.dims[axis], mode);
        const Size after = pad_amount(op, amounts[i + 1], from_data, x->shape.dims[axis], mode);
        x = pad_axis(x, axis, before, after, mode, filler);
    }
    op_return(op, x);
}

static void lower_sliding_windows(Op *op)
{
    Node *x = op_tensor(op, "x");
    const int axis = op_axis(op, "axis", x->shape.rank, 0);
    const int64_t size = op_positive(op, "size", 1);
    const int64_t stride = op_positive(op, "stride", 1);
    const Size extent = x->shape.dims[axis];
    OP_REQUIRE(op, size_less_equal(size_of(size), extent), FAULT_SHAPE, "size",
               "a window of %" PRId64 " does not fit an axis of size %s", size,
               size_string(extent));
    const Size slack = size_max(size_plus(extent, -size), size_of(0));
    const Size windows = size_plus(size_div(slack, size_of(stride)), 1);
    op_return(op, node_slide(x, axis, windows, size_of(size), stride));
}

/* Zeroes x where one position exceeds the other by more than the limit, if there is one. */
static Node *within_band(Node *x, Node *positions, Node *others, int64_t limit)
{
    if (limit < 0) {
        return x;
    }
    Node *least = node_with_number(OP_SUB, positions, (double)limit);
    Node *kept = node_binary(OP_LESS_EQUAL, least, others);
    return node_select(kept, x, node_number(x->graph, x->dtype, 0));
}

static void lower_band_part(Op *op)
{
    Node *x = op_ranked(op, "x", 2, MAX_RANK);
    Node *row = positions_along(op->graph, &x->shape, x->shape.rank - 2);
    Node *column = positions_along(op->graph, &x->shape, x->shape.rank - 1);
    x = within_band(x, row, column, op_int(op, "lower", -1));
    op_return(op, within_band(x, column, row, op_int(op, "upper", -1)));
}

static const OpRow rows[] = {
    {.name = "transpose",
     .parameters = PARAMETERS({"x", T_DATA, P_REQUIRED}, {"perm", T_INT32, P_CONST}),
     .lower = lower_transpose},
    {.name = "reverse",
     .parameters = PARAMETERS({"x", T_DATA, P_REQUIRED}, {"axes", T_INT32, P_OPTION}),
     .lower = lower_reverse},
    {.name = "reverse_sequence",
     .parameters = PARAMETERS({"x", T_DATA, P_REQUIRED}, {"lengths", T_INDEX, P_REQUIRED},
                              {"seq_axis", T_INT32, P_OPTION}, {"batch_axis", T_INT32, P_OPTION}),
     .lower = lower_reverse_sequence},
    {.name = "concat",
     .parameters = PARAMETERS({"values", T_DATA, P_VARIADIC | P_ALIKE}, {"axis", T_INT32, P_CONST},
                              {"interleave", T_BOOL, P_OPTION}),
     .lower = lower_concat},
    {.name = "stack",
     .parameters = PARAMETERS({"values", T_DATA, P_VARIADIC | P_ALIKE}, {"axis", T_INT32, P_CONST}),
     .lower = lower_stack},
    {.name = "split",
     .parameters = PARAMETERS({"x", T_DATA, P_REQUIRED}, {"num_splits", T_INT32, P_OPTION},
                              {"split_sizes", T_INT32, P_OPTIONAL}, {"axis", T_INT32, P_CONST}),
     .lower = lower_split},
    {.name = "tile",
     .parameters = PARAMETERS({"x", T_DATA, P_REQUIRED}, {"reps", T_INT32, P_REQUIRED}),
     .lower = lower_tile},
    {.name = "pad",
     .parameters = PARAMETERS({"x", T_FLOAT, P_REQUIRED}, {"pad", T_INT32, P_REQUIRED},
                              {"mode", T_STRING, P_OPTION}, {"constant_val", T_FLOAT, P_OPTION}),
     .lower = lower_pad},
    {.name = "sliding_windows",
     .parameters = PARAMETERS({"x", T_DATA, P_REQUIRED}, {"axis", T_INT32, P_CONST},
                              {"size", T_INT32, P_CONST}, {"stride", T_INT32, P_OPTION}),
     .lower = lower_sliding_windows},
    {.name = "band_part",
     .parameters = PARAMETERS({"x", T_DATA, P_REQUIRED}, {"lower", T_INT32, P_OPTION},
                              {"upper", T_INT32, P_OPTION}),
     .lower = lower_band_part},
};

const OpFamily layout_ops = {"Layout", rows, COUNT_OF(rows)};
