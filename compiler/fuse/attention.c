/* Finding attention: a product with the softmax of another product, with scaling, masks, casts,
 * reshapes and transposes anywhere between. */
#include "fuse/rewrite.h"

#include "graph/view.h"

#include <math.h>

enum {
    MAX_PATH = 16,
};

/* A select that puts this or less in place of a score leaves it no weight beside a real one. */
static const double HIDDEN_SCORE = -1e4;
/* Added to a score, this absorbs it, so that rows hidden whole stay uniform as with a select. */
static const double ABSORBING_SCORE = -1e30;

/* A walk from the probabilities back to the scores. */
typedef struct {
    const Node *views[MAX_PATH]; /* those passed so far, the last applied first */
    int view_count;
    double scale;
    Node *mask; /* shaped like the probabilities, or NULL */
} Walk;

static Node *as_probabilities(const Walk *walk, Node *node)
{
    for (int i = walk->view_count - 1; i >= 0; i--) {
        node = node_view_like(node, walk->views[i]);
    }
    return node;
}

/* Where the probabilities lie in a row-major copy of `node`, which the walk has reached. */
static bool locate(const Walk *walk, const Node *node, View *view)
{
    *view = view_dense(NULL, &node->shape, NULL);
    bool found = true;
    for (int i = walk->view_count - 1; found && i >= 0; i--) {
        found = view_apply(view, walk->views[i]);
    }
    return found;
}

static Node *pass_views_and_casts(Walk *walk, Node *node)
{
    for (int i = 0; i < MAX_PATH && walk->view_count < MAX_PATH; i++) {
        if (node->kind == NODE_RESHAPE || node->kind == NODE_TRANSPOSE) {
            walk->views[walk->view_count++] = node;
        } else if (!node_is_map(node, OP_RETYPE) && !node_is_map(node, OP_ROUND_F16)) {
            break;
        }
        node = operand(node, 0);
    }
    return node;
}

static void add_mask(Walk *walk, Node *mask, const Shape *shape)
{
    mask = node_with_number(OP_MUL, before_broadcast(mask), walk->scale);
    mask = as_probabilities(walk, node_broadcast(mask, *shape));
    walk->mask = walk->mask ? node_binary(OP_ADD, walk->mask, mask) : mask;
}

/* Whether a product of two computed operands lies a few elementwise steps behind `node`. */
static bool leads_to_scores(Node *node, int steps)
{
    node = pass_views_and_casts(&(Walk){0}, node);
    if (node->kind == NODE_MATMUL) {
        return node->inputs.count == 2 && !node_is_stored(operand(node, 1));
    }
    for (int i = 0; node->kind == NODE_MAP && steps > 0 && i < node->inputs.count; i++) {
        if (leads_to_scores(operand(node, i), steps - 1)) {
            return true;
        }
    }
    return false;
}

static Node *pass_select(Walk *walk, const Node *node)
{
    double hidden = 0;
    const bool hides_if_true = node_is_number(operand(node, 1), &hidden);
    if ((!hides_if_true && !node_is_number(operand(node, 2), &hidden)) ||
        !(hidden <= HIDDEN_SCORE) || (isfinite(hidden) && (walk->mask || walk->scale != 1))) {
        return NULL;
    }
    Node *zero = node_number(node->graph, DTYPE_FP32, 0);
    Node *penalty = node_number(node->graph, DTYPE_FP32, fmin(hidden, ABSORBING_SCORE));
    Node *condition = before_broadcast(operand(node, 0));
    add_mask(walk,
             node_select(condition, hides_if_true ? penalty : zero, hides_if_true ? zero : penalty),
             &node->shape);
    return operand(node, hides_if_true ? 2 : 1);
}

/* Takes one scaling or mask into the walk, and returns what it applies to, or NULL. */
static Node *pass_map(Walk *walk, const Node *node)
{
    double number = 0;
    if (is_map_with_number(node, OP_MUL, &number) || is_map_with_number(node, OP_DIV, &number)) {
        walk->scale *= node->as.op == OP_MUL ? number : 1 / number;
        return walk->scale > 0 && isfinite(walk->scale) ? operand(node, 0) : NULL;
    }
    if (node_is_map(node, OP_ADD)) {
        const int scores = leads_to_scores(operand(node, 0), 4) ? 0 : 1;
        add_mask(walk, operand(node, 1 - scores), &node->shape);
        return operand(node, scores);
    }
    return node_is_map(node, OP_SELECT) ? pass_select(walk, node) : NULL;
}

static bool is_along_last_axis(const Walk *walk, const Node *softmax)
{
    View seen = {0};
    if (!locate(walk, softmax, &seen)) {
        return false;
    }
    const View own = view_dense(NULL, &softmax->shape, NULL);
    const int last = seen.shape.rank - 1;
    for (int axis = 0; axis < softmax->shape.rank; axis++) {
        if (softmax->axes == AXIS(axis)) {
            return seen.axes[last].count == 1 &&
                   size_same(seen.shape.dims[last], own.shape.dims[axis]) &&
                   size_same(view_inner_stride(&seen, last), view_inner_stride(&own, axis));
        }
    }
    return false;
}

/* Whether the probabilities' rows and columns are those of the product, or the other way round. */
static bool lines_up(const Walk *walk, const Node *product, bool swapped)
{
    const int rank = product->shape.rank;
    int order[MAX_RANK];
    for (int i = 0; i < rank; i++) {
        order[i] = swapped && i >= rank - 2 ? 2 * rank - 3 - i : i;
    }
    const View dense = view_dense(NULL, &product->shape, NULL);
    View expected = view_transpose(&dense, order);
    const Shape matrix = shape_part(&expected.shape, rank - 2, rank);
    View seen = {0};
    if (!locate(walk, product, &seen) || !view_reshape(&expected, &seen.shape)) {
        return false;
    }
    const Shape seen_matrix = shape_part(&seen.shape, seen.shape.rank - 2, seen.shape.rank);
    return shape_same(&matrix, &seen_matrix) && view_same(&seen, &expected);
}

static Node *with_heads(Node *x, const Shape *heads)
{
    const Shape matrix = shape_part(&x->shape, x->shape.rank - 2, x->shape.rank);
    return x->shape.rank == 2 ? x : node_reshape(x, shape_join(heads, &matrix));
}

static Node *swap_last_axes(Node *x)
{
    return node_move_axis(x, x->shape.rank - 2, x->shape.rank - 1);
}

/* `values` is [..., V, S], as a product's operand is. */
static Node *attend_with(Node *probabilities, Node *values)
{
    Walk walk = {.scale = 1};
    Node *node = pass_views_and_casts(&walk, probabilities);
    if (node->kind != NODE_SOFTMAX || !is_along_last_axis(&walk, node)) {
        return NULL;
    }
    node = pass_views_and_casts(&walk, operand(node, 0));
    for (int i = 0; node && node->kind == NODE_MAP && i < MAX_PATH; i++) {
        node = pass_map(&walk, node);
        node = node ? pass_views_and_casts(&walk, node) : NULL;
    }
    if (!node || !leads_to_scores(node, 0)) {
        return NULL;
    }
    const bool swapped = !lines_up(&walk, node, false);
    if (swapped && !lines_up(&walk, node, true)) {
        return NULL;
    }
    rename_op(node->graph, "attention");
    const Shape heads = shape_part(&probabilities->shape, 0, probabilities->shape.rank - 2);
    Node *query = with_heads(operand(node, swapped ? 1 : 0), &heads);
    Node *key = with_heads(operand(node, swapped ? 0 : 1), &heads);
    return node_attend(query, key, swap_last_axes(values), walk.mask, walk.scale);
}

Node *fuse_attention(const Rewrite *rewrite, Node *node)
{
    (void)rewrite;
    if (node->kind != NODE_MATMUL || !leads_to_scores(node, 0)) {
        return NULL;
    }
    Node *direct = attend_with(operand(node, 0), operand(node, 1));
    if (direct) {
        return direct;
    }
    Node *transposed = attend_with(operand(node, 1), operand(node, 0));
    return transposed ? swap_last_axes(transposed) : NULL;
}
