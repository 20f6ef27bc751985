#include "graph/view.h"

#include "graph/build.h"

#include <assert.h>

typedef LIST(Factor) FactorList;

/* Adds the next inner factor, merging it with the last if they step evenly. */
static void append_factor(FactorList *list, Factor factor)
{
    if (size_is(factor.extent, 1)) {
        return;
    }
    Factor *last = list->count > 0 ? &list->items[list->count - 1] : NULL;
    if (last && size_same(last->stride, size_mul(factor.extent, factor.stride))) {
        *last = (Factor){size_mul(last->extent, factor.extent), factor.stride};
    } else {
        LIST_PUSH(*list, factor);
    }
}

static ViewAxis axis_from(const FactorList *list)
{
    return (ViewAxis){list->count, list->items};
}

static ViewAxis plain_axis(Size extent, Size stride)
{
    if (size_is(extent, 1)) {
        return (ViewAxis){0};
    }
    return (ViewAxis){1, duplicate(&(Factor){extent, stride}, sizeof(Factor))};
}

static FactorList merge_axes(const View *view, int first, int end)
{
    FactorList list = {0};
    for (int i = first; i < end; i++) {
        for (int j = 0; j < view->axes[i].count; j++) {
            append_factor(&list, view->axes[i].factors[j]);
        }
    }
    return list;
}

static void lay_out_evenly(View *view, const Shape *shape, const int *order, Size stride)
{
    view->shape = *shape;
    for (int i = shape->rank - 1; i >= 0; i--) {
        const int axis = order ? order[i] : i;
        view->axes[axis] = plain_axis(shape->dims[axis], stride);
        stride = size_mul(stride, shape->dims[axis]);
    }
}

View view_dense(struct Buffer *buffer, const Shape *shape, const int *order)
{
    View view = {.buffer = buffer};
    lay_out_evenly(&view, shape, order, size_of(1));
    return view;
}

View view_transpose(const View *view, const int *permutation)
{
    View result = *view;
    result.shape = shape_permute(&view->shape, permutation);
    for (int i = 0; i < view->shape.rank; i++) {
        result.axes[i] = view->axes[permutation[i]];
    }
    return result;
}

/* Takes from the front of `rest` the factors that make up an axis, splitting one if need be. */
static bool take_axis(FactorList *rest, Size extent, ViewAxis *axis)
{
    FactorList taken = {0};
    while (!size_is(extent, 1)) {
        if (rest->count == 0) {
            return false;
        }
        Factor *next = rest->items;
        Size quotient = {0};
        if (size_divides(next->extent, extent, &quotient)) {
            append_factor(&taken, *next);
            extent = quotient;
            rest->items++;
            rest->count--;
        } else if (size_divides(extent, next->extent, &quotient)) {
            append_factor(&taken, (Factor){extent, size_mul(next->stride, quotient)});
            next->extent = quotient;
            extent = size_of(1);
        } else {
            return false;
        }
    }
    *axis = axis_from(&taken);
    return true;
}

bool view_reshape(View *view, const Shape *shape)
{
    FactorList rest = merge_axes(view, 0, view->shape.rank);
    if (rest.count <= 1 || size_is(shape_elements(shape), 0)) {
        lay_out_evenly(view, shape, NULL, rest.count == 1 ? rest.items[0].stride : size_of(1));
        return true;
    }
    View result = *view;
    result.shape = *shape;
    for (int i = 0; i < shape->rank; i++) {
        if (!take_axis(&rest, shape->dims[i], &result.axes[i])) {
            return false;
        }
    }
    if (rest.count > 0) {
        return false;
    }
    *view = result;
    return true;
}

/* Whether positions start, start + step and so on all lie in one run of `run` positions. */
static bool stays_in_one_run(const Range *range, Size run)
{
    const Size last = size_add(range->start, size_times(size_plus(range->count, -1), range->step));
    return size_is(range->count, 1) || size_same(size_div(range->start, run), size_div(last, run));
}

static bool slice_axis(ViewAxis *axis, Range range, Size *offset)
{
    while (axis->count > 1) {
        const Factor outer = axis->factors[0];
        Size run = size_of(1);
        for (int i = 1; i < axis->count; i++) {
            run = size_mul(run, axis->factors[i].extent);
        }
        Size first = {0};
        Size runs = {0};
        if (range.step == 1 && size_divides(run, range.start, &first) &&
            size_divides(run, range.count, &runs)) {
            FactorList kept = {0};
            for (int i = 0; i < axis->count; i++) {
                append_factor(&kept, i == 0 ? (Factor){runs, outer.stride} : axis->factors[i]);
            }
            *offset = size_add(*offset, size_mul(first, outer.stride));
            *axis = axis_from(&kept);
            return true;
        }
        if (!size_is_constant(range.start) || !size_is_constant(run) ||
            !stays_in_one_run(&range, run)) {
            return false;
        }
        first = size_div(range.start, run);
        *offset = size_add(*offset, size_mul(first, outer.stride));
        range.start = size_sub(range.start, size_mul(first, run));
        *axis = (ViewAxis){axis->count - 1, axis->factors + 1};
    }
    const Size stride = axis->count == 1 ? axis->factors[0].stride : size_of(0);
    *offset = size_add(*offset, size_mul(range.start, stride));
    *axis = plain_axis(range.count, size_times(stride, range.step));
    return true;
}

bool view_slice(View *view, const Range *ranges)
{
    View result = *view;
    for (int i = 0; i < view->shape.rank; i++) {
        result.shape.dims[i] = ranges[i].count;
        if (!range_is_whole(&ranges[i], view->shape.dims[i]) &&
            !slice_axis(&result.axes[i], ranges[i], &result.offset)) {
            return false;
        }
    }
    *view = result;
    return true;
}

static bool view_broadcast(View *view, const Shape *shape)
{
    View result = *view;
    result.shape = *shape;
    for (int i = 0; i < shape->rank; i++) {
        const Size extent = view->shape.dims[i];
        if (size_same(extent, shape->dims[i])) {
            continue;
        }
        if (view->axes[i].count > 1) {
            return false;
        }
        const Size moves = size_sub(size_of(1), size_equals(extent, size_of(1)));
        result.axes[i] = plain_axis(shape->dims[i], size_mul(view_inner_stride(view, i), moves));
    }
    *view = result;
    return true;
}

static bool view_slide(View *view, const Node *node)
{
    const int axis = node->as.slide.axis;
    if (view->axes[axis].count > 1) {
        return false;
    }
    const Size stride = view_inner_stride(view, axis);
    for (int i = view->shape.rank; i > axis + 1; i--) {
        view->axes[i] = view->axes[i - 1];
    }
    view->shape = node->shape;
    view->axes[axis] = plain_axis(node->shape.dims[axis], size_times(stride, node->as.slide.step));
    view->axes[axis + 1] = plain_axis(node->shape.dims[axis + 1], stride);
    return true;
}

bool view_apply(View *view, const Node *view_node)
{
    switch (view_node->kind) {
    case NODE_RESHAPE:
        return view_reshape(view, &view_node->shape);
    case NODE_TRANSPOSE:
        *view = view_transpose(view, view_node->as.permutation);
        return true;
    case NODE_SLICE:
        return view_slice(view, view_node->as.ranges);
    case NODE_BROADCAST:
        return view_broadcast(view, &view_node->shape);
    default:
        assert(view_node->kind == NODE_SLIDE);
        return view_slide(view, view_node);
    }
}

View view_matrix(const View *view, int split)
{
    const int rank = view->shape.rank;
    const FactorList rows = merge_axes(view, 0, split);
    const FactorList columns = merge_axes(view, split, rank);
    return (View){
        .buffer = view->buffer,
        .offset = view->offset,
        .shape =
            SHAPE(shape_product(&view->shape, 0, split), shape_product(&view->shape, split, rank)),
        .axes = {axis_from(&rows), axis_from(&columns)},
    };
}

const Node *view_through(const Node *node, View *view)
{
    LIST(const Node *) path = {0};
    const Node *source = node;
    for (; node_is_view(source); source = source->inputs.items[0]) {
        LIST_PUSH(path, source);
    }
    *view = view_dense(NULL, &source->shape, NULL);
    for (int i = path.count - 1; i >= 0; i--) {
        if (!view_apply(view, path.items[i])) {
            source = path.items[i]->inputs.items[0];
            *view = view_dense(NULL, &source->shape, NULL);
            view_apply(view, path.items[i]);
        }
    }
    return source;
}

int64_t view_axis_offset(const ViewAxis *axis, int64_t index)
{
    int64_t offset = 0;
    for (int i = axis->count - 1; i > 0; i--) {
        const int64_t extent = axis->factors[i].extent.constant;
        offset += index % extent * axis->factors[i].stride.constant;
        index /= extent;
    }
    return axis->count > 0 ? offset + index * axis->factors[0].stride.constant : 0;
}

Size view_inner_stride(const View *view, int axis)
{
    const ViewAxis *factors = &view->axes[axis];
    return factors->count > 0 ? factors->factors[factors->count - 1].stride : size_of(0);
}

bool view_same_elements(const View *a, const View *b)
{
    bool same = size_same(a->offset, b->offset) && shape_same(&a->shape, &b->shape);
    for (int i = 0; same && i < a->shape.rank; i++) {
        same = a->axes[i].count == b->axes[i].count;
        for (int j = 0; same && j < a->axes[i].count; j++) {
            same = size_same(a->axes[i].factors[j].extent, b->axes[i].factors[j].extent) &&
                   size_same(a->axes[i].factors[j].stride, b->axes[i].factors[j].stride);
        }
    }
    return same;
}

bool view_same(const View *a, const View *b)
{
    return a->buffer == b->buffer && view_same_elements(a, b);
}

bool view_is_dense(const View *view)
{
    const FactorList factors = merge_axes(view, 0, view->shape.rank);
    return factors.count == 0 || (factors.count == 1 && size_is(factors.items[0].stride, 1));
}
