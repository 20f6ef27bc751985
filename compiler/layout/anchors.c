/* The steps of the kernels that can finish their results with a formula, apart from products. */
#include "layout/context.h"

#include "graph/build.h"
#include "steps/contraction.h"
#include "steps/tensor.h"

static View in_anchor_order(const Anchor *anchor, const View *view, int split)
{
    const View transposed = view_transpose(view, anchor->rows_first.axes);
    return view_matrix(&transposed, split);
}

static void prepare_reduction(Layout *layout, Anchor *anchor)
{
    const Node *node = anchor->node;
    const Node *input = node->inputs.items[0];
    anchor->source = operand_expression(layout, input);
    anchor->order = order_of(leading_view(anchor->source));
    int innermost = input->shape.rank - 1;
    while (innermost > 0 && size_is(input->shape.dims[anchor->order.axes[innermost]], 1)) {
        innermost--;
    }
    anchor->across_rows = !(node->axes & AXIS(anchor->order.axes[innermost]));
    const int split =
        move_axes_last(&anchor->order, input->shape.rank,
                       anchor->across_rows ? ~node->axes : node->axes, &anchor->rows_first);
    for (int i = 0; i < anchor->source->views.count; i++) {
        View *view = &anchor->source->views.items[i]->view;
        *view = in_anchor_order(anchor, view, split);
    }
    const View whole = view_dense(NULL, &input->shape, NULL);
    anchor->input = in_anchor_order(anchor, &whole, split);
}

static void prepare_rows(Layout *layout, Anchor *anchor)
{
    const Node *node = anchor->node;
    const View input = memory_of(layout, node->inputs.items[0]);
    anchor->order = order_of(&input);
    anchor->split =
        move_axes_last(&anchor->order, node->shape.rank, node->axes, &anchor->rows_first);
    anchor->input = in_anchor_order(anchor, &input, anchor->split);
}

static bool is_compressed(const Node *node)
{
    return node_is_stored(node) && !node->constant;
}

/* The result lies as the table does, with the indices' axes in place of the table's first. */
static void prepare_gather(Layout *layout, Anchor *anchor)
{
    const Node *table = anchor->node->inputs.items[0];
    const int index_rank = anchor->node->shape.rank - (table->shape.rank - 1);
    anchor->split = index_rank;
    if (is_compressed(table)) {
        return;
    }
    const View view = memory_of(layout, table);
    const Order order = order_of(&view);
    Order row_first = {0};
    int placed = 0;
    int columns = 0;
    for (int i = 0; i < table->shape.rank; i++) {
        const int axis = order.axes[i];
        for (int j = 0; axis == 0 && j < index_rank; j++) {
            anchor->order.axes[placed++] = j;
        }
        if (axis > 0) {
            anchor->order.axes[placed++] = axis - 1 + index_rank;
            anchor->rows_first.axes[index_rank + columns] = axis - 1 + index_rank;
            row_first.axes[++columns] = axis;
        }
    }
    const View transposed = view_transpose(&view, row_first.axes);
    anchor->input = view_matrix(&transposed, 1);
}

Anchor *prepare_anchor(Layout *layout, const Node *node)
{
    Anchor *anchor = NEW(Anchor);
    anchor->node = node;
    anchor->order = row_major();
    anchor->rows_first = row_major();
    if (node->kind == NODE_REDUCE) {
        prepare_reduction(layout, anchor);
    } else if (node->kind == NODE_NORMALIZE || node->kind == NODE_SOFTMAX) {
        prepare_rows(layout, anchor);
    } else if (node->kind == NODE_GATHER) {
        prepare_gather(layout, anchor);
    } else {
        prepare_product(layout, anchor);
    }
    return anchor;
}

bool anchor_matrix(const Anchor *anchor, const View *view, View *matrix)
{
    if (is_grouped_convolution(anchor->node)) {
        return split_into_groups(view, anchor->node->as.sliding.groups, matrix);
    }
    *matrix = in_anchor_order(anchor, view, anchor->split);
    return true;
}

static void describe_reduction(const Layout *layout, Step *step, const Anchor *anchor,
                               const Result *result)
{
    const Node *node = anchor->node;
    const Formula source = compile_formula(anchor->source, DTYPE_FP32);
    const Formula *larger = source.strips > result->finish.strips ? &source : &result->finish;
    set_tensor_kernel(layout, step, "reduce", &anchor->input,
                      formula_strips(larger) + MILRT_REDUCE_STRIPS);
    step_flag(step, "across_rows", anchor->across_rows);
    step_routine(step, "combine", operator_routine(node->as.op, dtype_is_float(node->dtype)));
    step_formula(step, "source", &source);
    step->operations = size_upper(shape_elements(&anchor->input.shape));
}

static void describe_rows(const Layout *layout, Step *step, const Anchor *anchor,
                          const Result *result)
{
    enum {
        OPERATIONS_PER_ELEMENT = 5
    };
    const Node *node = anchor->node;
    const int strips = formula_strips(&result->finish);
    if (node->kind == NODE_SOFTMAX) {
        set_tensor_kernel(layout, step, "softmax", &anchor->input, strips + MILRT_SOFTMAX_STRIPS);
    } else {
        set_tensor_kernel(layout, step, "normalize", &anchor->input,
                          strips + MILRT_NORMALIZE_STRIPS);
        step_flag(step, "centered", node->as.normalize.centered);
        step_float(step, "epsilon", node->as.normalize.epsilon);
    }
    step_view(step, "input", &anchor->input, ACCESS_READ);
    step->operations = OPERATIONS_PER_ELEMENT * size_upper(shape_elements(&node->shape));
}

static Step *add_gather_step(Layout *layout, const Anchor *anchor, const Result *result,
                             const StringList *ops)
{
    const Node *node = anchor->node;
    Node *table = node->inputs.items[0];
    const bool blends = node->inputs.count == 3;
    View indices = memory_of(layout, node->inputs.items[1]);
    indices = view_matrix(&indices, anchor->split);
    View weights = blends ? memory_of(layout, node->inputs.items[2]) : indices;
    View rows = anchor->input;
    if (is_compressed(table) && blends) {
        rows = memory_of(layout, table);
        rows = view_matrix(&rows, 1);
    }
    Step *step = begin_step(layout, node, ops);
    step->can_fault = true;
    if (is_compressed(table) && !blends) {
        const Size width = shape_product(&table->shape, 1, table->shape.rank);
        describe_lookup(step, node_reshape(table, SHAPE(table->shape.dims[0], width)), &indices,
                        result, layout->store);
        return step;
    }
    set_tensor_kernel(layout, step, "gather", &result->output,
                      formula_strips(&result->finish) + MILRT_GATHER_STRIPS);
    step_size(step, "table_rows", table->shape.dims[0]);
    step_size(step, "taps", blends ? indices.shape.dims[1] : size_of(0));
    step_view(step, "table", &rows, ACCESS_READ);
    step_view(step, "indices", &indices, ACCESS_READ);
    if (blends) {
        weights = view_matrix(&weights, anchor->split);
        step_view(step, "weights", &weights, ACCESS_READ);
        step->operations =
            2 * size_upper(size_mul(indices.shape.dims[1], shape_elements(&node->shape)));
    }
    step_result(step, result);
    return step;
}

Step *add_anchor_step(Layout *layout, const Anchor *anchor, const Result *result,
                      const StringList *ops)
{
    const Node *node = anchor->node;
    layout->graph->origin = node->origin;
    if (node->kind == NODE_GATHER) {
        return add_gather_step(layout, anchor, result, ops);
    }
    if (node->kind != NODE_REDUCE && node->kind != NODE_NORMALIZE && node->kind != NODE_SOFTMAX) {
        return add_product_step(layout, anchor, result, ops);
    }
    Step *step = begin_step(layout, node, ops);
    if (node->kind == NODE_REDUCE) {
        describe_reduction(layout, step, anchor, result);
    } else {
        describe_rows(layout, step, anchor, result);
    }
    step_result(step, result);
    return step;
}
