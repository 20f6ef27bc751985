/* Matrix products, convolution, pooling and attention. */
#include "graph/build.h"

#include "graph/control.h"

static void check_operand(const Node *x, int least_rank)
{
    if (!dtype_is_float(x->dtype) || x->shape.rank < least_rank) {
        graph_fail(x->graph, "%s should be floats of at least %d axes", node_type_string(x),
                   least_rank);
    }
}

static Shape leading_shape(const Node *x)
{
    return shape_part(&x->shape, 0, x->shape.rank - 2);
}

/* Stretches the axes before the last two. */
static Node *with_leading(Node *x, const Shape *leading)
{
    const Shape matrix = shape_part(&x->shape, x->shape.rank - 2, x->shape.rank);
    return node_broadcast(x, shape_join(leading, &matrix));
}

static Node *append_matmul(Node *x, Node *w, Node *bias)
{
    const Size rows = w->shape.dims[w->shape.rank - 2];
    const Shape shape = shape_with(&x->shape, x->shape.rank - 1, rows);
    bias = bias ? node_broadcast(bias, SHAPE(rows)) : NULL;
    Node *node = graph_derive(x, NODE_MATMUL, x->dtype, &shape);
    LIST_PUSH(node->inputs, w);
    if (bias) {
        LIST_PUSH(node->inputs, bias);
    }
    return node;
}

/* Stored weights must not be stretched, so the axes along which they are shared become tokens. */
static Node *multiply_stored(Node *x, Node *w, Node *bias)
{
    const int rank = x->shape.rank;
    const int missing = rank - w->shape.rank;
    int order[MAX_RANK];
    int batch_axes = 0;
    for (int i = missing; i < rank - 2; i++) {
        if (!size_is(w->shape.dims[i - missing], 1)) {
            order[batch_axes++] = i;
        }
    }
    for (int i = 0, next = batch_axes; i < rank; i++) {
        if (i < missing || i >= rank - 2 || size_is(w->shape.dims[i - missing], 1)) {
            order[next++] = i;
        }
    }
    x = node_transpose(x, order);
    const Size batches = shape_product(&x->shape, 0, batch_axes);
    const Size tokens = shape_product(&x->shape, batch_axes, rank - 1);
    const Size rows = w->shape.dims[w->shape.rank - 2];
    const Size depth = x->shape.dims[rank - 1];
    const Shape shape = shape_with(&x->shape, rank - 1, rows);

    x = node_reshape(x, SHAPE(batches, tokens, depth));
    w = node_reshape(w, SHAPE(batches, rows, depth));
    int inverse[MAX_RANK];
    invert_permutation(order, rank, inverse);
    return node_transpose(node_reshape(append_matmul(x, w, bias), shape), inverse);
}

Node *node_matmul(Node *x, Node *w, Node *bias)
{
    check_operand(x, 2);
    check_operand(w, 2);
    if (node_is_stored(x) && !node_is_stored(w)) {
        Node *y = node_retype(node_matmul(w, x, NULL), x->dtype);
        y = node_move_axis(y, y->shape.rank - 2, y->shape.rank - 1);
        return bias ? node_binary(OP_ADD, y, bias) : y;
    }
    const Size depth = w->shape.dims[w->shape.rank - 1];
    if (size_is(size_equals(x->shape.dims[x->shape.rank - 1], depth), 0)) {
        graph_fail(x->graph, "one operand sums over %s elements, and the other over %s",
                   size_string(x->shape.dims[x->shape.rank - 1]), size_string(depth));
    }
    const Shape own = leading_shape(x);
    const Shape other = leading_shape(w);
    const Shape leading = broadcast_shapes(x->graph, &own, &other);
    x = with_leading(node_with_extent(x, x->shape.rank - 1, depth), &leading);
    if (node_is_stored(w)) {
        return multiply_stored(x, w, bias);
    }
    if (size_is(shape_elements(&other), 1)) {
        w = node_reshape(w, shape_part(&w->shape, other.rank, w->shape.rank));
    } else {
        w = with_leading(w, &leading);
    }
    return append_matmul(x, w, bias);
}

/* Kernels count positions in 32 bits, and go some way past the last window to fill a tile. */
static void limit_reach(Graph *graph, const WindowAxis *axis)
{
    const Size strides = size_times(size_plus(axis->output, 64), axis->stride);
    const Size taps = size_times(axis->kernel, axis->dilation);
    const Size padding = size_max(axis->before, size_times(axis->before, -1));
    const Size reach = size_add(size_add(strides, taps), padding);
    if (!graph_require(graph, size_less(reach, size_of(INT64_C(1) << 30)), FAULT_SHAPE)) {
        graph_fail(graph,
                   "a stride of %lld, a dilation of %lld and padding of %s take the window over "
                   "2^30 positions or more; use smaller ones",
                   (long long)axis->stride, (long long)axis->dilation, size_string(padding));
    }
}

static Node *append_sliding(Node *x, NodeKind kind, const Window *window, Size channels)
{
    Shape shape = shape_with(&x->shape, window->rank + 1, channels);
    for (int i = 0; i < window->rank; i++) {
        limit_reach(x->graph, &window->axes[i]);
        shape.dims[i + 1] = window->axes[i].output;
    }
    Node *node = graph_derive(x, kind, x->dtype, &shape);
    node->as.sliding.window = duplicate(window, sizeof *window);
    return node;
}

static void check_window(const Node *x, const Window *window)
{
    check_operand(x, 3);
    if (x->shape.rank != window->rank + 2) {
        graph_fail(x->graph, "%s should have %d axes", node_type_string(x), window->rank + 2);
    }
}

static bool is_pointwise(const Node *x, const Window *window)
{
    bool pointwise = true;
    for (int i = 0; i < window->rank; i++) {
        const WindowAxis *axis = &window->axes[i];
        const Size last = size_times(size_plus(axis->output, -1), axis->stride);
        pointwise &= size_is(axis->kernel, 1) && size_is(axis->before, 0) &&
                     size_is(size_less(last, x->shape.dims[i + 1]), 1);
    }
    return pointwise;
}

Node *node_convolve(Node *x, Node *w, Node *bias, const Window *window, int64_t groups)
{
    check_window(x, window);
    check_window(w, window);
    const int last = window->rank + 1;
    const Size outputs = w->shape.dims[0];
    Size per_group = {0};
    if (!size_divides(size_of(groups), outputs, &per_group) && groups != 1) {
        graph_fail(x->graph, "%s output channels do not form %lld groups", size_string(outputs),
                   (long long)groups);
    }
    x = node_with_extent(x, last, size_times(w->shape.dims[last], groups));
    for (int i = 0; i < window->rank; i++) {
        w = node_with_extent(w, i + 1, window->axes[i].kernel);
    }
    if (groups == 1 && is_pointwise(x, window)) {
        for (int i = 0; i < window->rank; i++) {
            x = node_slice_axis(x, i + 1, size_of(0), window->axes[i].output,
                                window->axes[i].stride);
        }
        return node_matmul(x, node_reshape(w, SHAPE(outputs, w->shape.dims[last])), bias);
    }
    bias = bias ? node_broadcast(bias, SHAPE(outputs)) : NULL;
    Node *node = append_sliding(x, NODE_CONVOLVE, window, outputs);
    node->as.sliding.groups = groups;
    LIST_PUSH(node->inputs, w);
    if (bias) {
        LIST_PUSH(node->inputs, bias);
    }
    return node;
}

Node *node_pool(Node *x, const Window *window, bool largest)
{
    check_window(x, window);
    Node *node = append_sliding(x, NODE_POOL, window, x->shape.dims[window->rank + 1]);
    node->as.sliding.largest = largest;
    return node;
}

Node *node_attend(Node *query, Node *key, Node *value, Node *mask, double scale)
{
    Node *operands[] = {query, key, value};
    Shape leading = {0};
    for (int i = 0; i < COUNT_OF(operands); i++) {
        check_operand(operands[i], 2);
        const Shape own = leading_shape(operands[i]);
        leading = broadcast_shapes(query->graph, &leading, &own);
    }
    const int rows = leading.rank;
    query = with_leading(query, &leading);
    key = node_with_extent(with_leading(key, &leading), rows + 1, query->shape.dims[rows + 1]);
    value = node_with_extent(with_leading(value, &leading), rows, key->shape.dims[rows]);
    if (mask) {
        check_operand(mask, 0);
        mask = node_broadcast(mask, shape_with(&query->shape, rows + 1, key->shape.dims[rows]));
    }
    const Shape shape = shape_with(&query->shape, rows + 1, value->shape.dims[rows + 1]);
    Node *node = graph_derive(query, NODE_ATTEND, query->dtype, &shape);
    LIST_PUSH(node->inputs, key);
    LIST_PUSH(node->inputs, value);
    if (mask) {
        LIST_PUSH(node->inputs, mask);
    }
    node->as.scale = scale;
    return node;
}
