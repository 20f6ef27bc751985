/* Reading and replacing slices. */
#include "ops/op.h"

/* Along one axis of size `extent`, Python's x[begin:end:stride], or x[begin] if squeezed. */
typedef struct {
    int axis;
    Size extent;
    Size begin;
    Size end;
    int64_t stride;
    bool from_start;
    bool to_end;
    bool squeezed;
} Slice;

static const Slice *slices_of(const Op *op, const Shape *shape)
{
    const int rank = shape->rank;
    const Size *begins = op_sizes(op, "begin", rank);
    const Size *ends = op_sizes(op, "end", rank);
    const int64_t *strides = op_ints(op, "stride", rank, 1);
    const int64_t *begin_mask = op_ints(op, "begin_mask", rank, false);
    const int64_t *end_mask = op_ints(op, "end_mask", rank, false);
    const int64_t *squeeze_mask = op_ints(op, "squeeze_mask", rank, false);
    Slice *slices = NEW_ARRAY(Slice, rank);
    for (int axis = 0; axis < rank; axis++) {
        if (strides[axis] == 0 && !squeeze_mask[axis]) {
            op_fail(op, "stride", "the stride of axis %d is 0", axis);
        }
        slices[axis] = (Slice){
            .axis = axis,
            .extent = shape->dims[axis],
            .begin = begins[axis],
            .end = ends[axis],
            .stride = strides[axis],
            .from_start = begin_mask[axis],
            .to_end = end_mask[axis],
            .squeezed = squeeze_mask[axis],
        };
    }
    return slices;
}

/* Whether end - begin is the same in every call, though they are not. */
static bool moves_as_a_whole(const Slice *slice, int64_t *span)
{
    if (slice->from_start || slice->to_end || slice->stride < 0 || size_is_constant(slice->begin)) {
        return false;
    }
    const Size difference = size_sub(slice->end, slice->begin);
    *span = difference.constant;
    return size_is_constant(difference) && *span >= 0;
}

static Size limited(const Slice *slice, Size position)
{
    const int64_t shift = slice->stride < 0 ? -1 : 0;
    position = wrap_position(position, slice->extent);
    return size_clamp(position, size_of(shift), size_plus(slice->extent, shift));
}

static Range range_of(const Op *op, const Slice *slice)
{
    const Size zero = size_of(0);
    if (slice->squeezed) {
        const Size position = slice->from_start ? zero : wrap_position(slice->begin, slice->extent);
        return (Range){op_position(op, "begin", position, size_of(1), slice->extent), size_of(1),
                       1};
    }
    const bool forward = slice->stride > 0;
    const Size first = forward ? zero : size_plus(slice->extent, -1);
    const Size past = forward ? slice->extent : size_of(-1);
    const Size begin = slice->from_start ? first : limited(slice, slice->begin);
    const Size end = slice->to_end ? past : limited(slice, slice->end);
    Size distance = size_max(forward ? size_sub(end, begin) : size_sub(begin, end), zero);
    int64_t span = 0;
    if (moves_as_a_whole(slice, &span)) {
        distance = size_min(distance, size_of(span)); /* for its bound alone */
    }
    const Size count = size_div_up(distance, size_of(forward ? slice->stride : -slice->stride));
    return (Range){size_max(begin, zero), count, slice->stride};
}

static void lower_slice_by_index(Op *op)
{
    Node *x = op_tensor(op, "x");
    const Slice *slices = slices_of(op, &x->shape);
    Range ranges[MAX_RANK];
    AxisSet squeezed = 0;
    int result_axis = 0;
    for (int axis = 0; axis < x->shape.rank; axis++) {
        ranges[axis] = range_of(op, &slices[axis]);
        if (slices[axis].squeezed) {
            squeezed |= AXIS(axis);
        } else {
            ranges[axis].count = op_extent(op, result_axis++, ranges[axis].count);
        }
    }
    op_return(op, remove_axes(node_slice(x, ranges), squeezed));
}

static void lower_slice_by_size(Op *op)
{
    Node *x = op_tensor(op, "x");
    const int rank = x->shape.rank;
    const Size *begins = op_sizes(op, "begin", rank);
    const Size *sizes = op_sizes(op, "size", rank);
    Range ranges[MAX_RANK];
    for (int axis = 0; axis < rank; axis++) {
        const Size extent = x->shape.dims[axis];
        const Size start = size_clamp(wrap_position(begins[axis], extent), size_of(0), extent);
        const Size rest = size_max(size_sub(extent, start), size_of(0));
        const Size to_end = size_less(sizes[axis], size_of(0));
        const Size count = size_select(to_end, rest, size_clamp(sizes[axis], size_of(0), rest));
        ranges[axis] = (Range){start, op_extent(op, axis, count), 1};
    }
    op_return(op, node_slice(x, ranges));
}

/* A window of fixed size at a computed position is a cache's. It never wraps or is cut short. */
static Range updated_range(const Op *op, const Slice *slice, Size count)
{
    int64_t span = 0;
    Range range;
    Fault fault = FAULT_SHAPE;
    if (!slice->squeezed && slice->stride == 1 && moves_as_a_whole(slice, &span)) {
        const Size start = op_position(op, "begin", slice->begin, size_of(span), slice->extent);
        range = (Range){start, size_of(span), 1};
    } else {
        range = range_of(op, slice);
        fault = size_is_from_data(range.count) ? FAULT_INDEX : FAULT_SHAPE;
    }
    OP_REQUIRE(op, size_equals(range.count, count), fault, "update",
               "the slice takes %s positions of axis %d, but the update has %s",
               size_string(range.count), slice->axis, size_string(count));
    return (Range){range.start, count, range.step};
}

static void lower_slice_update(Op *op)
{
    Node *x = op_tensor(op, "x");
    Node *update = op_tensor(op, "update");
    const int rank = x->shape.rank;
    const Slice *slices = slices_of(op, &x->shape);
    int missing = rank - update->shape.rank;
    for (int axis = 0; axis < rank && missing > 0; axis++) {
        if (slices[axis].squeezed && axis <= update->shape.rank) {
            update = insert_axis(update, axis);
            missing--;
        }
    }
    if (missing != 0) {
        op_fail(op, "update", "%s must have the rank of the slice", op_describe(op, "update"));
    }
    Range ranges[MAX_RANK];
    for (int axis = 0; axis < rank; axis++) {
        ranges[axis] = updated_range(op, &slices[axis], update->shape.dims[axis]);
    }
    op_return(op, node_update(x, update, ranges));
}

static const OpRow rows[] = {
    {.name = "slice_by_index",
     .parameters = PARAMETERS({"x", T_DATA, P_REQUIRED}, {"begin", T_INDEX, P_REQUIRED},
                              {"end", T_INDEX, P_REQUIRED}, {"stride", T_INDEX, P_OPTION},
                              {"begin_mask", T_BOOL, P_OPTION}, {"end_mask", T_BOOL, P_OPTION},
                              {"squeeze_mask", T_BOOL, P_OPTION}),
     .lower = lower_slice_by_index},
    {.name = "slice_by_size",
     .parameters = PARAMETERS({"x", T_DATA, P_REQUIRED}, {"begin", T_INDEX, P_REQUIRED},
                              {"size", T_INDEX, P_REQUIRED}),
     .lower = lower_slice_by_size},
    {.name = "slice_update",
     .since = OPSET_IOS18,
     .parameters = PARAMETERS({"x", T_DATA, P_ALIKE}, {"update", T_DATA, P_ALIKE},
                              {"begin", T_INDEX, P_REQUIRED}, {"end", T_INDEX, P_REQUIRED},
                              {"stride", T_INDEX, P_OPTION}, {"begin_mask", T_BOOL, P_OPTION},
                              {"end_mask", T_BOOL, P_OPTION}, {"squeeze_mask", T_BOOL, P_OPTION}),
     .lower = lower_slice_update},
};

const OpFamily slicing_ops = {"Slicing", rows, COUNT_OF(rows)};
