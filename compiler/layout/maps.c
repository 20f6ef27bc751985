/* Giving an expression its step: its anchor's, if that can finish it, or else a map or a copy. */
#include "layout/context.h"

#include "steps/tensor.h"

Step *begin_step(Layout *layout, const Node *node, const StringList *ops)
{
    Step *step = procedure_add_step(layout->procedure, STEP_KERNEL);
    step->node = node;
    step->ops = ops ? *ops : (StringList){0};
    if (step->ops.count == 0) {
        add_op_name(&step->ops, node);
    }
    return step;
}

int formula_strips(const Formula *formula)
{
    return formula->strips > 1 ? formula->strips : 1;
}

void set_tensor_kernel(const Layout *layout, Step *step, const char *kernel, const View *matrix,
                       int strips)
{
    step->kernel = kernel;
    step->scratch_bytes = strips * target_strip(&layout->options->target) * (int64_t)sizeof(float);
    if (matrix) {
        step_size(step, "rows", matrix->shape.dims[0]);
        step_size(step, "columns", matrix->shape.dims[1]);
    }
}

static bool has_plain_columns(const View *view, int split)
{
    return view_matrix(view, split).axes[1].count <= 1;
}

/* Turns the views into matrices that follow the output, with columns as long as all allow. */
static View make_matrices(Expression *expression, const View *to)
{
    const Order order = order_of(to);
    const View output = view_transpose(to, order.axes);
    for (int i = 0; i < expression->views.count; i++) {
        View *view = &expression->views.items[i]->view;
        *view = view_transpose(view, order.axes);
    }
    int split = output.shape.rank;
    for (bool plain = true; plain && split > 0; split -= plain) {
        plain = has_plain_columns(&output, split - 1);
        for (int i = 0; plain && i < expression->views.count; i++) {
            plain = has_plain_columns(&expression->views.items[i]->view, split - 1);
        }
        plain |= size_is(shape_product(&output.shape, split, output.shape.rank), 1);
    }
    for (int i = 0; i < expression->views.count; i++) {
        View *view = &expression->views.items[i]->view;
        *view = view_matrix(view, split);
    }
    return view_matrix(&output, split);
}

static Step *add_map_step(Layout *layout, Expression *expression, const View *to, const Node *node)
{
    Result result = {.output = make_matrices(expression, to)};
    result.finish = compile_formula(expression, to->buffer->dtype);
    Step *step = begin_step(layout, node, &expression->ops);
    const Formula *formula = &result.finish;
    if (formula->instructions.count == 1 && formula->operands.count == 1 &&
        formula->operands.items[0].buffer->kind != BUFFER_INDEX) {
        set_tensor_kernel(layout, step, "copy", &result.output, 1 + MILRT_COPY_STRIPS);
        step_view(step, "input", &formula->operands.items[0], ACCESS_READ);
        step_view(step, "output", &result.output, ACCESS_WRITE);
        return step;
    }
    set_tensor_kernel(layout, step, "map", &result.output,
                      formula_strips(formula) + MILRT_MAP_STRIPS);
    step_result(step, &result);
    step->operations = size_upper(shape_elements(&to->shape)) *
                       (formula->instructions.count - formula->operands.count);
    return step;
}

/* Undoes, on another view, what was applied to the anchor, and makes it the anchor's matrix. */
static bool as_anchor_matrix(const Expression *expression, View view, View *matrix)
{
    for (int i = expression->anchor_views.count - 1; i >= 0; i--) {
        const Node *applied = expression->anchor_views.items[i];
        if (applied->kind == NODE_TRANSPOSE) {
            int inverse[MAX_RANK];
            invert_permutation(applied->as.permutation, applied->shape.rank, inverse);
            view = view_transpose(&view, inverse);
        } else if (applied->kind != NODE_RESHAPE ||
                   !view_reshape(&view, &applied->inputs.items[0]->shape)) {
            return false;
        }
    }
    return anchor_matrix(expression->anchor, &view, matrix);
}

static Step *add_finishing_step(Layout *layout, Expression *expression, const View *to)
{
    Result result = {0};
    View *matrices = NEW_ARRAY(View, expression->views.count);
    bool fits = as_anchor_matrix(expression, *to, &result.output);
    for (int i = 0; fits && i < expression->views.count; i++) {
        fits = as_anchor_matrix(expression, expression->views.items[i]->view, &matrices[i]);
    }
    if (!fits) {
        return NULL;
    }
    for (int i = 0; i < expression->views.count; i++) {
        expression->views.items[i]->view = matrices[i];
    }
    result.finish = compile_formula(expression, to->buffer->dtype);
    return add_anchor_step(layout, expression->anchor, &result, &expression->ops);
}

void flush_anchor(Layout *layout, Expression *expression)
{
    const Anchor *anchor = expression->anchor;
    Result result = {0};
    anchor_matrix(anchor, &anchor->own, &result.output);
    Step *step = add_anchor_step(layout, anchor, &result, NULL);
    step->value = &anchor->own;
    expression->anchor_term->kind = TERM_VIEW;
    expression->anchor = NULL;

    StringList rest = {0};
    for (int i = 0; i < expression->ops.count; i++) {
        if (expression->ops.items[i] != anchor->node->origin->op) {
            LIST_PUSH(rest, expression->ops.items[i]);
        }
    }
    expression->ops = rest;
}

void compute(Layout *layout, Expression *expression, const View *to, const Node *node)
{
    if (size_upper(shape_elements(&to->shape)) == 0) {
        return;
    }
    Step *step = expression->anchor ? add_finishing_step(layout, expression, to) : NULL;
    if (!step) {
        if (expression->anchor) {
            flush_anchor(layout, expression);
        }
        step = add_map_step(layout, expression, to, node);
    }
    step->node = node;
    step->value = shape_same(&to->shape, &node->shape) ? duplicate(to, sizeof *to) : NULL;
}

void copy_view(Layout *layout, const View *from, const View *to, const Node *node)
{
    compute(layout, view_expression(from), to, node);
}
