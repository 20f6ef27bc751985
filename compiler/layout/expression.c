#include "layout/context.h"

#include "graph/build.h"

typedef struct {
    const Node *node;
    Term *term;
} Known;

/* Builds the terms of one index space. */
typedef struct {
    Layout *layout;
    Expression *expression;
    LIST(Known) known;
} Builder;

static Term *term_of(Builder *builder, const Node *node);

static Term *view_term(Expression *expression, const View *view)
{
    for (int i = 0; i < expression->views.count; i++) {
        if (view_same(&expression->views.items[i]->view, view)) {
            return expression->views.items[i];
        }
    }
    Term *term = NEW(Term);
    term->view = *view;
    term->is_float = dtype_is_float(view->buffer->dtype);
    LIST_PUSH(expression->views, term);
    return term;
}

Expression *view_expression(const View *view)
{
    Expression *expression = NEW(Expression);
    expression->root = view_term(expression, view);
    return expression;
}

static void add_name(StringList *ops, const char *name)
{
    if (ops->count == 0 || ops->items[ops->count - 1] != name) {
        LIST_PUSH(*ops, name);
    }
}

/* The nodes of one MIL op share its name's address, and so give one entry. */
void add_op_name(StringList *ops, const Node *node)
{
    add_name(ops, node->origin->op);
}

static bool apply_view(Expression *expression, const Node *node)
{
    View *views = NEW_ARRAY(View, expression->views.count);
    for (int i = 0; i < expression->views.count; i++) {
        views[i] = expression->views.items[i]->view;
        if (!view_apply(&views[i], node)) {
            return false;
        }
    }
    for (int i = 0; i < expression->views.count; i++) {
        expression->views.items[i]->view = views[i];
    }
    if (expression->anchor) {
        LIST_PUSH(expression->anchor_views, node);
    }
    return true;
}

/* A view of an expression is that expression over views. */
static Term *viewed_term(Builder *builder, const Node *node)
{
    const Node *input = node->inputs.items[0];
    Expression *inner = operand_expression(builder->layout, input);
    if (!apply_view(inner, node)) {
        const Order order = row_major();
        const View copy = fresh_view(builder->layout, input, &order);
        compute(builder->layout, inner, &copy, input);
        inner = view_expression(&copy);
        apply_view(inner, node);
    }
    Expression *outer = builder->expression;
    for (int i = 0; i < inner->ops.count; i++) {
        add_name(&outer->ops, inner->ops.items[i]);
    }
    if (inner->root->kind == TERM_VIEW) {
        return view_term(outer, &inner->root->view);
    }
    for (int i = 0; i < inner->views.count; i++) {
        LIST_PUSH(outer->views, inner->views.items[i]);
    }
    if (inner->anchor) {
        outer->anchor = inner->anchor;
        outer->anchor_term = inner->anchor_term;
        outer->anchor_views = inner->anchor_views;
    }
    return inner->root;
}

static Term *anchor_term(Builder *builder, const Node *node)
{
    Expression *expression = builder->expression;
    expression->anchor = prepare_anchor(builder->layout, node);
    const View own = fresh_view(builder->layout, node, &expression->anchor->order);
    const Expression *source = expression->anchor->source;
    for (int i = 0; source && i < source->ops.count; i++) {
        add_name(&expression->ops, source->ops.items[i]);
    }
    add_op_name(&expression->ops, node);
    expression->anchor->own = own;
    expression->anchor_term = view_term(expression, &own);
    expression->anchor_term->kind = TERM_ANCHOR;
    return expression->anchor_term;
}

static Term *map_term(Builder *builder, const Node *node)
{
    Term *term = NEW(Term);
    term->kind = TERM_MAP;
    term->op = node->as.op;
    term->is_float = dtype_is_float(node->dtype);
    term->operand_count = node->inputs.count;
    for (int i = 0; i < node->inputs.count; i++) {
        term->operands[i] = term_of(builder, node->inputs.items[i]);
    }
    Term *first = term->operands[0];
    const bool is_rounded = first->kind == TERM_VIEW && first->view.buffer->dtype == DTYPE_FP16;
    if (term->op == OP_RETYPE || (term->op == OP_ROUND_F16 && is_rounded)) {
        return first;
    }
    add_op_name(&builder->expression->ops, node);
    return term;
}

static Term *compute_term(Builder *builder, const Node *node)
{
    if (node_is_view(node)) {
        return viewed_term(builder, node);
    }
    return node->kind == NODE_MAP ? map_term(builder, node) : anchor_term(builder, node);
}

static Term *term_of(Builder *builder, const Node *node)
{
    for (int i = 0; i < builder->known.count; i++) {
        if (builder->known.items[i].node == node) {
            return builder->known.items[i].term;
        }
    }
    Known known = {.node = node};
    double number = 0;
    if (node_is_number(node, &number)) {
        known.term = NEW(Term);
        known.term->kind = TERM_NUMBER;
        known.term->number = number;
        known.term->is_float = dtype_is_float(node->dtype);
    } else if (builder->layout->usage[node->id].deferred) {
        known.term = compute_term(builder, node);
    } else {
        const View view = view_of(builder->layout, node);
        known.term = view_term(builder->expression, &view);
    }
    LIST_PUSH(builder->known, known);
    return known.term;
}

Expression *expression_of(Layout *layout, const Node *node)
{
    Builder builder = {.layout = layout, .expression = NEW(Expression)};
    builder.expression->root = compute_term(&builder, node);
    return builder.expression;
}

Expression *operand_expression(Layout *layout, const Node *node)
{
    Builder builder = {.layout = layout, .expression = NEW(Expression)};
    builder.expression->root = term_of(&builder, node);
    return builder.expression;
}

/* How many elements the view tells apart. Computed values outrank weights. */
static double weight_of(const View *view)
{
    double distinct = view->buffer->kind == BUFFER_ARENA ? 1.5 : 1;
    for (int i = 0; i < view->shape.rank; i++) {
        for (int j = 0; j < view->axes[i].count; j++) {
            const Factor *factor = &view->axes[i].factors[j];
            distinct *= size_is(factor->stride, 0) ? 1 : (double)size_upper(factor->extent);
        }
    }
    return distinct;
}

const View *leading_view(const Expression *expression)
{
    if (expression->anchor) {
        return &expression->anchor_term->view;
    }
    const View *leader = NULL;
    for (int i = 0; i < expression->views.count; i++) {
        const View *view = &expression->views.items[i]->view;
        leader = !leader || weight_of(view) > weight_of(leader) ? view : leader;
    }
    return leader;
}
