/* The nodes whose results go straight to memory, with no formula after them. */
#include "layout/context.h"

#include "graph/build.h"
#include "steps/tensor.h"

enum {
    /* What the kernels that sort keep for each entry: a key and a position. */
    SORT_ENTRY_BYTES = 8,
};

void lay_out_concat(Layout *layout, const Node *node)
{
    const Order order = row_major();
    const View assembly = assembly_of(layout, node, &order);
    Size start = size_of(0);
    for (int i = 0; i < node->inputs.count; i++) {
        const Node *part = node->inputs.items[i];
        const View *view = layout->placements[part->id].view;
        const View to = part_of_assembly(&assembly, node, i, start);
        if (!view || !view_same(view, &to)) {
            compute(layout, operand_expression(layout, part), &to, node);
        }
        start = size_add(start, part->shape.dims[node->as.axis]);
    }
    set_view(layout, node, &assembly);
}

static bool is_plain(const View *view)
{
    bool plain = true;
    for (int i = 0; i < view->shape.rank; i++) {
        plain &= view->axes[i].count <= 1;
    }
    return plain;
}

/* Whether a value that was computed inside a concatenation may still be read there. */
static bool has_living_parts(const Layout *layout, const Node *concat)
{
    const Buffer *buffer = layout->placements[concat->id].view->buffer;
    for (int i = 0; i < concat->inputs.count; i++) {
        const Node *part = concat->inputs.items[i];
        const Placement *placement = &layout->placements[part->id];
        const bool only_here = placement->is_home && part->kind != NODE_CONCAT &&
                               layout->usage[part->id].users.count == 1 &&
                               !layout->usage[part->id].is_result;
        if (placement->view && placement->view->buffer == buffer && !only_here) {
            return true;
        }
    }
    return false;
}

/* Whether the first input of `node` is read for the last time, and is ours to overwrite. */
static bool may_overwrite(Layout *layout, const Node *node)
{
    const Node *input = node->inputs.items[0];
    const Node *owner = input;
    for (; node_is_alias(owner); owner = owner->inputs.items[0]) {
        if (owner->kind == NODE_BROADCAST || owner->kind == NODE_SLIDE ||
            layout->placements[owner->id].is_home) {
            return false;
        }
    }
    if (owner->block != node->block || node_is_placed_on_demand(owner) ||
        layout->placements[owner->id].is_home ||
        layout->usage[owner->id].last_read > layout->usage[node->id].position) {
        return false;
    }
    if (owner->kind == NODE_CONCAT && has_living_parts(layout, owner)) {
        return false;
    }
    const View view = view_of(layout, input);
    const BufferKind kind = view.buffer->kind;
    return (kind == BUFFER_ARENA || kind == BUFFER_STATE) && is_plain(&view) &&
           view.buffer->dtype == layout->usage[node->id].storage;
}

/* The first input of `node`, where it may be changed. */
static View writable_input(Layout *layout, const Node *node, bool in_place)
{
    const Node *input = node->inputs.items[0];
    if (in_place) {
        return view_of(layout, input);
    }
    Expression *expression = operand_expression(layout, input);
    const Order order = order_of(leading_view(expression));
    const View copy = destination_of(layout, node, &order);
    compute(layout, expression, &copy, node);
    return copy;
}

/* An expression that does not read `buffer`. */
static Expression *apart_from(Layout *layout, const Node *node, const Buffer *buffer)
{
    Expression *expression = operand_expression(layout, node);
    for (int i = 0; i < expression->views.count; i++) {
        if (expression->views.items[i]->view.buffer == buffer) {
            const Order order = order_of(leading_view(expression));
            const View copy = fresh_view(layout, node, &order);
            compute(layout, expression, &copy, node);
            return view_expression(&copy);
        }
    }
    return expression;
}

void lay_out_update(Layout *layout, const Node *node)
{
    const View whole = writable_input(layout, node, may_overwrite(layout, node));
    View region = whole;
    view_slice(&region, node->as.ranges);
    Expression *update = apart_from(layout, node->inputs.items[1], whole.buffer);
    add_op_name(&update->ops, node);
    compute(layout, update, &region, node);
    set_view(layout, node, &whole);
}

void lay_out_scatter(Layout *layout, const Node *node)
{
    View indices = memory_of(layout, node->inputs.items[1]);
    View updates = memory_of(layout, node->inputs.items[2]);
    bool in_place = may_overwrite(layout, node);
    if (in_place) {
        const Buffer *buffer = view_of(layout, node->inputs.items[0]).buffer;
        in_place = buffer != indices.buffer && buffer != updates.buffer;
    }
    const View whole = writable_input(layout, node, in_place);
    const View table = view_matrix(&whole, 1);
    indices = view_matrix(&indices, 1);
    updates = view_matrix(&updates, 1);

    Step *step = begin_step(layout, node, NULL);
    set_tensor_kernel(layout, step, "scatter", &updates, 1 + MILRT_SCATTER_STRIPS);
    step_size(step, "table_rows", node->shape.dims[0]);
    step_routine(step, "combine", operator_routine(node->as.op, dtype_is_float(node->dtype)));
    step_view(step, "indices", &indices, ACCESS_READ);
    step_view(step, "updates", &updates, ACCESS_READ);
    step_view(step, "table", &table, ACCESS_MODIFY);
    step->can_fault = true;
    step->value = duplicate(&whole, sizeof whole);
    set_view(layout, node, &whole);
}

void lay_out_along_axis(Layout *layout, const Node *node)
{
    const int rank = node->shape.rank;
    View input = memory_of(layout, node->inputs.items[0]);
    const Order order = order_of(&input);
    const View whole = destination_of(layout, node, &order);
    Order axis_last = {0};
    move_axes_last(&order, rank, node->axes, &axis_last);
    input = view_transpose(&input, axis_last.axes);
    input = view_matrix(&input, rank - 1);
    View output = view_transpose(&whole, axis_last.axes);
    output = view_matrix(&output, rank - 1);

    Step *step = begin_step(layout, node, NULL);
    if (node->kind == NODE_SCAN) {
        set_tensor_kernel(layout, step, "scan", &input, 1 + MILRT_SCAN_STRIPS);
    } else {
        set_tensor_kernel(layout, step, "rank", &input, 1 + MILRT_RANK_STRIPS);
        step->scratch_bytes += SORT_ENTRY_BYTES * size_upper(output.shape.dims[1]);
        step_size(step, "count", output.shape.dims[1]);
        step_flag(step, "ascending", node->as.ascending);
    }
    step_view(step, "input", &input, ACCESS_READ);
    step_view(step, "output", &output, ACCESS_WRITE);
    step->operations = size_upper(shape_elements(&input.shape));
    step->value = duplicate(&whole, sizeof whole);
    set_view(layout, node, &whole);
}

void lay_out_suppress(Layout *layout, const Node *node)
{
    static const char *const NAMES[] = {"boxes", "scores", "classes", "thresholds"};
    View inputs[COUNT_OF(NAMES)];
    for (int i = 0; i < COUNT_OF(NAMES); i++) {
        const View view = memory_of(layout, node->inputs.items[i]);
        inputs[i] = view_matrix(&view, view.shape.rank - 1);
    }
    const Order order = row_major();
    const View output = destination_of(layout, node, &order);
    const Size candidates = inputs[1].shape.dims[1];

    Step *step = begin_step(layout, node, NULL);
    set_tensor_kernel(layout, step, "suppress", NULL, 1 + MILRT_SUPPRESS_STRIPS);
    step->scratch_bytes += SORT_ENTRY_BYTES * size_upper(candidates);
    step_size(step, "images", node->shape.dims[0]);
    step_size(step, "candidates", candidates);
    step_size(step, "count", node->shape.dims[1]);
    for (int i = 0; i < COUNT_OF(NAMES); i++) {
        step_view(step, NAMES[i], &inputs[i], ACCESS_READ);
    }
    step_view(step, "output", &output, ACCESS_WRITE);
    set_view(layout, node, &output);
}
