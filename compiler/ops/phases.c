/* Splitting a transposed convolution by output phase.
 *
 * Write an output position as period * stride + phase. A phase meets only some of the taps, and
 * over the periods it is an ordinary convolution of stride 1 with those taps reversed. Neighbouring
 * phases that meet equally many taps form a run: one convolution, with a set of output channels for
 * each phase. Without dilation an axis has at most two runs, whatever its stride. */
#include "ops/phases.h"

#include "base/integer.h"

enum {
    MAX_PIECES = 4096,
    MAX_DEPTHWISE_PIECES = 64,
};

/* Phase first_phase + i meets taps first_tap + i + t * tap_step, for each t below `taps`. */
typedef struct {
    int64_t first_phase;
    int64_t phases;
    int64_t first_tap;
    int64_t taps;
} Run;

typedef struct {
    LIST(Run) runs; /* in order, covering every phase */
    int64_t tap_step;
    Size first_period;
    Size periods;
} AxisPlan;

typedef struct {
    const TransposedConvolution *convolution;
    int rank;
    Size groups;
    Size group_outputs;
    AxisPlan axes[MAX_SPATIAL_AXES];
    const Run *chosen[MAX_SPATIAL_AXES]; /* the piece being built */
} Plan;

static void add_run(AxisPlan *plan, Run run)
{
    if (run.phases > 0) {
        LIST_PUSH(plan->runs, run);
    }
}

static void plan_shared_runs(AxisPlan *plan, const SpatialAxis *axis)
{
    const int64_t taps = axis->kernel.constant / axis->stride;
    const int64_t longer = axis->kernel.constant % axis->stride;
    add_run(plan, (Run){0, longer, 0, taps + 1});
    add_run(plan, (Run){longer, axis->stride - longer, longer, taps});
}

/* A run for each phase that meets a tap, and one without taps for each gap. */
static void plan_single_runs(AxisPlan *plan, const SpatialAxis *axis, int64_t first_taps)
{
    for (int64_t phase = 0; phase < axis->stride;) {
        Run next = {.first_phase = axis->stride};
        for (int64_t tap = 0; tap < first_taps; tap++) {
            const int64_t met = tap * axis->dilation % axis->stride;
            if (met >= phase && met < next.first_phase) {
                next = (Run){met, 1, tap, (axis->kernel.constant - 1 - tap) / plan->tap_step + 1};
            }
        }
        add_run(plan, (Run){phase, next.first_phase - phase, 0, 0});
        add_run(plan, next);
        phase = next.first_phase + 1;
    }
}

static void check_pieces(const Plan *plan, int64_t pieces)
{
    if (pieces > MAX_PIECES) {
        graph_fail(plan->convolution->x->graph,
                   "these strides and dilations would take more than %d convolutions", MAX_PIECES);
    }
}

static void plan_axis(Plan *plan, int index, bool share)
{
    const SpatialAxis *axis = &plan->convolution->axes[index];
    const Range *kept = &plan->convolution->kept[index];
    AxisPlan *result = &plan->axes[index];
    const Size stride = size_of(axis->stride);
    result->tap_step = axis->stride / greatest_common_divisor(axis->stride, axis->dilation);
    result->first_period = size_div(kept->start, stride);
    result->periods =
        size_sub(size_div_up(size_add(kept->start, kept->count), stride), result->first_period);
    if (share && axis->dilation == 1) {
        plan_shared_runs(result, axis);
        return;
    }
    const int64_t first_taps = size_min(axis->kernel, size_of(result->tap_step)).constant;
    check_pieces(plan, first_taps);
    plan_single_runs(result, axis, first_taps);
}

/* With one phase to a piece, a depthwise convolution stays depthwise, which is much faster. */
static bool keeps_phases_apart(const Plan *plan)
{
    const Size channels = plan->convolution->weight->shape.dims[0];
    if (size_is(channels, 1) || !size_same(channels, plan->groups) ||
        !size_is(plan->group_outputs, 1)) {
        return false;
    }
    int64_t phases = 1;
    for (int i = 0; i < plan->rank && phases <= MAX_DEPTHWISE_PIECES; i++) {
        phases *= plan->convolution->axes[i].stride;
    }
    return phases <= MAX_DEPTHWISE_PIECES;
}

static Shape shape_append(const Shape *shape, Size extent)
{
    return shape_insert(shape, shape->rank, extent);
}

/* The output channels of the chosen piece: [groups, phases..., O / groups]. */
static Shape piece_channels(const Plan *plan)
{
    Shape shape = SHAPE(plan->groups);
    for (int i = 0; i < plan->rank; i++) {
        shape = shape_append(&shape, size_of(plan->chosen[i]->phases));
    }
    return shape_append(&shape, plan->group_outputs);
}

/* [groups, phases..., O / groups], or NULL. */
static Node *piece_bias(const Plan *plan)
{
    if (plan->convolution->bias == NULL) {
        return NULL;
    }
    Node *bias = node_reshape(plan->convolution->bias, SHAPE(plan->groups, plan->group_outputs));
    for (int i = 0; i < plan->rank; i++) {
        bias = insert_axis(bias, 1);
    }
    return node_broadcast(bias, piece_channels(plan));
}

/* [channels of the piece, taps..., C / groups], by views alone so that it stays compressed. */
static Node *piece_weight(const Plan *plan)
{
    Node *w = plan->convolution->weight;
    const int rank = plan->rank;
    const Size group_inputs = size_div(w->shape.dims[0], plan->groups);
    const Shape split = shape_with(&w->shape, 0, group_inputs);
    w = node_reshape(w, shape_insert(&split, 0, plan->groups));

    /* From [groups, C / groups, O / groups, taps, phases, taps, phases...]. */
    int order[MAX_RANK] = {0};
    order[rank + 1] = 2;
    order[2 * rank + 2] = 1;
    for (int i = 0; i < rank; i++) {
        const Run *run = plan->chosen[i];
        const int axis = 3 + 2 * i;
        const int64_t step = plan->axes[i].tap_step;
        const Size reach = size_of((run->taps - 1) * step + run->phases);
        w = node_slice_axis(w, axis, size_of(run->first_tap), reach, 1);
        w = node_slide(w, axis, size_of(run->taps), size_of(run->phases), step);
        w = node_reverse(w, axis);
        order[1 + i] = axis + 1;
        order[rank + 2 + i] = axis;
    }
    return merge_axes(node_transpose(w, order), 0, rank + 2);
}

static const Window *piece_window(const Plan *plan)
{
    Window *window = NEW(Window);
    window->rank = plan->rank;
    for (int i = 0; i < plan->rank; i++) {
        const SpatialAxis *axis = &plan->convolution->axes[i];
        const Run *run = plan->chosen[i];
        const int64_t last_tap = run->first_tap + (run->taps - 1) * plan->axes[i].tap_step;
        const Size delay = size_of(last_tap * axis->dilation / axis->stride);
        window->axes[i] = (WindowAxis){
            .output = plan->axes[i].periods,
            .kernel = size_of(run->taps),
            .before = size_sub(delay, plan->axes[i].first_period),
            .stride = 1,
            .dilation = plan->axes[i].tap_step * axis->dilation / axis->stride,
        };
    }
    return window;
}

/* [n, periods..., groups, phases..., O / groups]. */
static Node *piece_values(const Plan *plan)
{
    Node *x = plan->convolution->x;
    Shape pixels = SHAPE(x->shape.dims[0]);
    bool has_taps = true;
    for (int i = 0; i < plan->rank; i++) {
        pixels = shape_append(&pixels, plan->axes[i].periods);
        has_taps = has_taps && plan->chosen[i]->taps > 0;
    }
    const Shape channels = piece_channels(plan);
    const Shape shape = shape_join(&pixels, &channels);
    Node *bias = piece_bias(plan);
    if (!has_taps) {
        return bias == NULL ? node_fill(x->graph, x->dtype, shape, 0)
                            : node_broadcast(node_retype(bias, x->dtype), shape);
    }
    if (bias != NULL) {
        bias = node_reshape(bias, SHAPE(shape_elements(&channels)));
    }
    Node *y = node_convolve(x, piece_weight(plan), bias, piece_window(plan), plan->groups.constant);
    return node_reshape(node_retype(y, x->dtype), shape);
}

/* Joins the pieces for every choice of runs from axis `first` on, as
 * [n, periods, phases, periods, phases..., groups, O / groups]. */
static Node *join_pieces(Plan *plan, int first)
{
    if (first == plan->rank) {
        Node *piece = piece_values(plan);
        for (int i = 0; i < plan->rank; i++) {
            piece = node_move_axis(piece, plan->rank + 2 + i, 2 + 2 * i);
        }
        return piece;
    }
    const AxisPlan *axis = &plan->axes[first];
    Node **parts = NEW_ARRAY(Node *, axis->runs.count);
    for (int i = 0; i < axis->runs.count; i++) {
        plan->chosen[first] = &axis->runs.items[i];
        parts[i] = join_pieces(plan, first + 1);
    }
    return node_concat(parts, axis->runs.count, 2 + 2 * first);
}

Node *convolve_by_phases(const TransposedConvolution *convolution)
{
    Plan plan = {.convolution = convolution,
                 .rank = convolution->x->shape.rank - 2,
                 .groups = size_of(convolution->groups),
                 .group_outputs = convolution->weight->shape.dims[1]};
    const bool share = !keeps_phases_apart(&plan);
    Shape whole = SHAPE(convolution->x->shape.dims[0]);
    int64_t pieces = 1;
    for (int i = 0; i < plan.rank; i++) {
        plan_axis(&plan, i, share);
        pieces *= plan.axes[i].runs.count;
        whole = shape_append(&whole, size_times(plan.axes[i].periods, convolution->axes[i].stride));
    }
    check_pieces(&plan, pieces);
    whole = shape_append(&whole, size_mul(plan.groups, plan.group_outputs));

    Node *y = node_reshape(join_pieces(&plan, 0), whole);
    for (int i = 0; i < plan.rank; i++) {
        const Range *kept = &convolution->kept[i];
        const Size skipped = size_times(plan.axes[i].first_period, convolution->axes[i].stride);
        y = node_slice_axis(y, i + 1, size_sub(kept->start, skipped), kept->count, 1);
    }
    return y;
}
