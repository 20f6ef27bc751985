/* Elementwise work that has no step yet: operators over views of one shape. */
#ifndef MILC_LAYOUT_EXPRESSION_H
#define MILC_LAYOUT_EXPRESSION_H

#include "steps/step.h"

struct Layout;

typedef enum {
    TERM_VIEW,
    TERM_ANCHOR, /* a view of results that are still to be computed */
    TERM_NUMBER,
    TERM_MAP,
} TermKind;

typedef struct Term {
    TermKind kind;
    bool is_float;
    View view;
    double number;
    Operator op;
    int operand_count;
    struct Term *operands[3];

    /* For compiling the formula. */
    int uses;
    int strip; /* plus one; 0 until it is computed */
} Term;

typedef struct {
    Term *root;
    LIST(Term *) views; /* the terms that have one, the anchor's included */
    struct Anchor *anchor;
    Term *anchor_term;
    LIST(const Node *) anchor_views; /* those applied to the anchor, in order */
    StringList ops;
} Expression;

/* A node together with the deferred nodes that feed it. */
Expression *expression_of(struct Layout *layout, const Node *node);
/* The same if the node is deferred or a number, and otherwise just its view. */
Expression *operand_expression(struct Layout *layout, const Node *node);
Expression *view_expression(const View *view);

void add_op_name(StringList *ops, const Node *node);

/* The view whose memory order a result should follow, or NULL. */
const View *leading_view(const Expression *expression);

/* Compiles the terms, whose views must be matrices by now, for a result of type `output`
 * (formula.c). The anchor's results arrive in strip 0. */
Formula compile_formula(const Expression *expression, Dtype output);

#endif
