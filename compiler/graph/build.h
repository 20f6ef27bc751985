/* Making nodes. Each function checks its operands and reports a mismatch with graph_fail; sizes
 * that can be compared only at run time become requirements. Any of them may simplify, and so
 * return a node of another kind.
 *
 * Floats of any width mix freely, as do integers and bools: arithmetic is fp32 or int32, and a
 * node's dtype says only how it is stored if it has to be. Results take the dtype of the first
 * operand that is not a number. Views cost nothing, so transpose and reshape freely. */
#ifndef MILC_GRAPH_BUILD_H
#define MILC_GRAPH_BUILD_H

#include "graph/graph.h"

/* Sources (sources.c). */

/* The next input or state of the function. */
Node *node_input(Graph *graph, Dtype dtype, Shape shape);
Node *node_state(Graph *graph, Dtype dtype, Shape shape);
/* Its values go into the weights, and never into the C. `name` is NULL for an inline operand. */
Node *node_literal(Graph *graph, const MilValue *value, const char *name);
Node *node_compressed(Graph *graph, const struct Compressed *compressed, const char *name);
Node *node_number(Graph *graph, Dtype dtype, double number);
Node *node_fill(Graph *graph, Dtype dtype, Shape shape, double number);
Node *node_size(Graph *graph, Size size);
/* An int32 vector of sizes. */
Node *node_sizes(Graph *graph, const Size *sizes, int count);
/* int32 0, 1, 2 and so on. */
Node *node_iota(Graph *graph, Size count);
/* Whether every element is one NODE_NUMBER. */
bool node_is_number(const Node *node, double *number);

/* Views (views.c). Ranges must lie within the tensor: clamp or require first. */

Node *node_reshape(Node *x, Shape shape);
/* x as `view` sees its own input, which has the same shape. */
Node *node_view_like(Node *x, const Node *view);
/* Axis i of the result is axis permutation[i] of x. */
Node *node_transpose(Node *x, const int *permutation);
Node *node_move_axis(Node *x, int from, int to);
Node *node_slice(Node *x, const Range *ranges);
Node *node_slice_axis(Node *x, int axis, Size start, Size count, int64_t step);
Node *node_reverse(Node *x, int axis);
/* NumPy's rule. An extent that is 1 only at run time stretches too. */
Node *node_broadcast(Node *x, Shape shape);
Shape broadcast_shapes(Graph *graph, const Shape *a, const Shape *b);
/* Replaces `axis` by (windows, size): y[w, j] = x[w * step + j]. */
Node *node_slide(Node *x, int axis, Size windows, Size size, int64_t step);
/* x, with its extent along `axis` required to be `extent` and then spelled so. */
Node *node_with_extent(Node *x, int axis, Size extent);
Node *node_with_shape(Node *x, const Shape *shape);

/* Ranges that take `range` along one axis, and all of the others. */
void ranges_along(const Shape *shape, int axis, Range range, Range *ranges);
bool range_is_whole(const Range *range, Size extent);
/* A lasting copy of ranges into x, or NULL if they take all of it; and the shape of their part. */
const Range *checked_ranges(const Node *x, const Range *ranges, Shape *shape);

/* Elementwise work (maps.c). Operands broadcast. */

Node *node_unary(Operator op, Node *x);
Node *node_binary(Operator op, Node *x, Node *y);
/* x op number, with the number of x's kind. */
Node *node_with_number(Operator op, Node *x, double number);
/* An operator other than a cast, on as many operands as it takes. */
Node *node_map(Operator op, Node *const *operands, int count);
Node *node_select(Node *condition, Node *if_true, Node *if_false);
/* MIL's cast: fp32 to fp16 rounds, a float to an integer truncates, and to bool is x != 0. */
Node *node_cast(Node *x, Dtype dtype);
/* The same value under another dtype of its kind, with no rounding asked for. */
Node *node_retype(Node *x, Dtype dtype);

/* Assembling (assemble.c). */

Node *node_concat(Node *const *parts, int count, int axis);
/* x with the elements that node_slice(x, ranges) would read replaced by `update`. */
Node *node_update(Node *x, Node *update, const Range *ranges);
/* Rows of x: the shape is that of `indices`, then that of x without axis 0.
 * An index out of range, negative ones included, is FAULT_INDEX. */
Node *node_gather(Node *x, Node *indices);
/* The sum, over the last axis of `indices` and `weights`, of gathered rows times their weights. */
Node *node_blend(Node *x, Node *indices, Node *weights);
/* x with row indices[i] combined by `op` with updates[i], for each i of a vector in turn. */
Node *node_scatter(Operator op, Node *x, Node *indices, Node *updates);

/* Work along axes (rows.c). */

/* `op` is OP_ADD, OP_MUL, OP_MIN or OP_MAX. The axes stay, with extent 1. */
Node *node_reduce(Operator op, Node *x, AxisSet axes);
/* (x - m) / sqrt(mean((x - m)^2) + epsilon), where m is the mean if `centered`, else 0. */
Node *node_normalize(Node *x, AxisSet axes, bool centered, double epsilon);
Node *node_softmax(Node *x, int axis);
/* Running sums, each including its own position. */
Node *node_scan(Node *x, int axis);
/* The int32 positions of the `count` largest or smallest, in order; ties go to the first. */
Node *node_rank(Node *x, int axis, Size count, bool ascending);
/* Non-maximum suppression. boxes is [n, B, 4], scores and int32 classes [n, B], and thresholds
 * [2]: overlap, then score. Gives int32 [n, count]: the boxes kept, best first, then -1. */
Node *node_suppress(Node *boxes, Node *scores, Node *classes, Node *thresholds, Size count);

/* Products and windows (products.c), on floats. `bias` and `mask` may be NULL. */

/* y[..., t, o] = bias[o] + sum over k of x[..., t, k] * w[..., o, k]. Leading axes broadcast.
 * Either operand may be constant or compressed, under any views. */
Node *node_matmul(Node *x, Node *w, Node *bias);
/* Channels last: x is [n, D..., C], w is [O, K..., C / groups] and the result [n, P..., O]. */
Node *node_convolve(Node *x, Node *w, Node *bias, const Window *window, int64_t groups);
/* Channels last. The largest input in each window or their sum; padding counts for nothing. */
Node *node_pool(Node *x, const Window *window, bool largest);
/* softmax(scale * query . key + mask) . value, for [..., L, E], [..., S, E] and [..., S, V].
 * Leading axes and the float mask broadcast. */
Node *node_attend(Node *query, Node *key, Node *value, Node *mask, double scale);

#endif
