/* Flattening views into walks. */
#include "weights/walk.h"

#include <assert.h>

int64_t constant_elements(const Shape *shape)
{
    return shape_elements(shape).constant;
}

static void add_outer_factor(Walk *walk, int64_t extent, int64_t stride)
{
    if (extent == 1) {
        return;
    }
    if (walk->count > 0) {
        WalkFactor *last = &walk->factors[walk->count - 1];
        if (last->extent * last->stride == stride) {
            last->extent *= extent;
            return;
        }
    }
    assert(walk->count < MAX_WALK_FACTORS);
    walk->factors[walk->count++] = (WalkFactor){extent, stride};
}

static void add_outer_axis(Walk *walk, const ViewAxis *axis)
{
    for (int i = axis->count - 1; i >= 0; i--) {
        add_outer_factor(walk, axis->factors[i].extent.constant, axis->factors[i].stride.constant);
    }
}

Walk walk_axes(const View *view, int first, int end)
{
    Walk walk = {.offset = view->offset.constant};
    if (constant_elements(&view->shape) > 0) {
        for (int axis = end - 1; axis >= first; axis--) {
            add_outer_axis(&walk, &view->axes[axis]);
        }
    }
    return walk;
}

const Node *walk_through(const Node *node, const Shape *shape, Walk *walk)
{
    View view;
    const Node *base = view_through(node, &view);
    assert(base != node || !node_is_view(node));
    *walk = (Walk){0};
    if (constant_elements(shape) == 0) {
        return base;
    }
    walk->offset = view.offset.constant;
    for (int back = 1; back <= shape->rank; back++) {
        const int axis = view.shape.rank - back;
        if (axis >= 0 && view.shape.dims[axis].constant != 1) {
            add_outer_axis(walk, &view.axes[axis]);
        } else {
            add_outer_factor(walk, shape->dims[shape->rank - back].constant, 0);
        }
    }
    return base;
}

bool walk_is_plain(const Walk *walk)
{
    return walk->offset == 0 &&
           (walk->count == 0 || (walk->count == 1 && walk->factors[0].stride == 1));
}

Run walk_run(const Walk *walk, int64_t index, int64_t limit)
{
    Run run = {walk->offset, 1, 1};
    for (int i = 0; i < walk->count; i++) {
        const WalkFactor *factor = &walk->factors[i];
        const int64_t position = i + 1 == walk->count ? index : index % factor->extent;
        if (i == 0) {
            run.stride = factor->stride;
            run.count = factor->extent - position < limit ? factor->extent - position : limit;
        }
        run.offset += position * factor->stride;
        index /= factor->extent;
    }
    return run;
}
