/* Flattening views into walks. */
#include "weights/walk.h"

#include <assert.h>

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

Walk walk_axes(const View *view, int first, int end)
{
    if (constant_elements(&view->shape) == 0) {
        return (Walk){0};
    }
    Walk walk = {.offset = view->offset.constant};
    for (int axis = end - 1; axis >= first; axis--) {
        for (int i = view->axes[axis].count - 1; i >= 0; i--) {
            const Factor *factor = &view->axes[axis].factors[i];
            add_outer_factor(&walk, factor->extent.constant, factor->stride.constant);
        }
    }
    return walk;
}

const Node *view_behind(const Node *node, View *view)
{
    const Node *base = view_through(node, view);
    if (base != node || !node_is_view(node)) {
        return base;
    }
    base = node->inputs.items[0];
    *view = view_dense(NULL, &base->shape, NULL);
    const bool applied = view_apply(view, node);
    assert(applied && "any view applies to a dense tensor");
    (void)applied;
    return base;
}

const Node *walk_through(const Node *node, Walk *walk)
{
    View view;
    const Node *base = view_behind(node, &view);
    *walk = walk_axes(&view, 0, view.shape.rank);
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
