/* Pooling: the largest input, the mean or the Euclidean norm of each window. */
#include "ops/windows.h"

typedef struct {
    Node *x; /* channels last */
    const SpatialAxis *axes;
    Window window;
} Pool;

static Pool read_pool(const Op *op)
{
    Pool pool = {.x = channels_last_input(op)};
    const int count = pool.x->shape.rank - 2;
    const Shape kernel = shape_of(count, positive_ints(op, "kernel_sizes", count));
    pool.axes = read_spatial_axes(op, pool.x, kernel.dims);
    const bool ceil_mode = op_bool(op, "ceil_mode", false);
    if (ceil_mode && spatial_is_same(&pool.axes[0])) {
        op_fail(op, "ceil_mode", "ceil_mode needs the pad_type 'valid' or 'custom'");
    }
    pool.window = spatial_window(op, pool.axes, count, ceil_mode);
    return pool;
}

/* The axes that one window covers whole, or 0 unless it leaves the others as they are. */
static AxisSet reduced_axes(const Pool *pool)
{
    AxisSet reduced = 0;
    for (int i = 0; i < pool->window.rank; i++) {
        const WindowAxis *axis = &pool->window.axes[i];
        const Size input = pool->axes[i].input;
        if (!size_is(axis->before, 0)) {
            return 0;
        }
        if (size_is(axis->output, 1) && size_same(axis->kernel, input)) {
            reduced |= AXIS(i + 1);
        } else if (!size_is(axis->kernel, 1) || axis->stride != 1 ||
                   !size_same(axis->output, input)) {
            return 0;
        }
    }
    return reduced;
}

/* The sum of each window of `values`, or the largest. */
static Node *fold_windows(const Pool *pool, Node *values, bool largest)
{
    const AxisSet reduced = reduced_axes(pool);
    if (reduced != 0) {
        return node_reduce(largest ? OP_MAX : OP_ADD, values, reduced);
    }
    return node_pool(values, duplicate(&pool->window, sizeof pool->window), largest);
}

static void lower_max_pool(Op *op)
{
    const Pool pool = read_pool(op);
    op_return(op, channels_first(fold_windows(&pool, pool.x, true)));
}

static void lower_l2_pool(Op *op)
{
    const Pool pool = read_pool(op);
    Node *wide = node_retype(pool.x, DTYPE_FP32);
    Node *sums = fold_windows(&pool, node_binary(OP_MUL, wide, wide), false);
    op_return(op, channels_first(node_retype(node_unary(OP_SQRT, sums), pool.x->dtype)));
}

/* How many positions of each window count along one axis, or NULL if all of them always do. */
static Node *counted_positions(const Pool *pool, int index, bool exclude_padding)
{
    Graph *graph = pool->x->graph;
    const WindowAxis *axis = &pool->window.axes[index];
    const SpatialAxis *stated = &pool->axes[index];
    /* In the padded input. */
    const Size first = exclude_padding ? axis->before : size_of(0);
    const Size end =
        size_add(stated->input, exclude_padding ? axis->before : spatial_total_padding(stated));
    const Size reach =
        size_add(size_times(size_plus(axis->output, -1), axis->stride), axis->kernel);
    if (size_is(first, 0) && size_upper(size_sub(reach, end)) <= 0) {
        return NULL;
    }
    Node *starts = node_with_number(OP_MUL, node_iota(graph, axis->output), (double)axis->stride);
    Node *ends = node_binary(OP_ADD, starts, node_size(graph, axis->kernel));
    starts = node_binary(OP_MAX, starts, node_size(graph, first));
    ends = node_binary(OP_MIN, ends, node_size(graph, end));
    Node *counts = node_with_number(OP_MAX, node_binary(OP_SUB, ends, starts), 1);
    return along_axis(node_cast(counts, DTYPE_FP32), index + 1, pool->x->shape.rank);
}

/* Unless windows are rounded up, none reaches past the padding. */
static bool windows_are_full(const Op *op, const SpatialAxis *axis, bool exclude_padding)
{
    return !op_bool(op, "ceil_mode", false) &&
           (!exclude_padding || size_is(spatial_total_padding(axis), 0));
}

static void lower_avg_pool(Op *op)
{
    const Pool pool = read_pool(op);
    const bool exclude_padding = op_bool(op, "exclude_padding_from_average", false);
    double uniform = 1;
    Node *varying = NULL;
    for (int i = 0; i < pool.window.rank; i++) {
        Node *counts = windows_are_full(op, &pool.axes[i], exclude_padding)
                           ? NULL
                           : counted_positions(&pool, i, exclude_padding);
        if (counts == NULL) {
            uniform *= (double)pool.axes[i].kernel.constant;
        } else {
            varying = varying == NULL ? counts : node_binary(OP_MUL, varying, counts);
        }
    }
    Node *factor = node_number(op->graph, DTYPE_FP32, 1 / uniform);
    if (varying != NULL) {
        factor = node_binary(OP_DIV, factor, varying);
    }
    Node *sums = node_retype(fold_windows(&pool, pool.x, false), DTYPE_FP32);
    op_return(op, channels_first(node_retype(node_binary(OP_MUL, sums, factor), pool.x->dtype)));
}

/* clang-format off */
#define POOL_PARAMETERS \
    {"x", T_FLOAT, P_REQUIRED}, {"kernel_sizes", T_INT32, P_CONST}, WINDOW_PARAMETERS, \
    {"ceil_mode", T_BOOL, P_OPTION}
/* clang-format on */

static const OpRow rows[] = {
    {.name = "max_pool", .parameters = PARAMETERS(POOL_PARAMETERS), .lower = lower_max_pool},
    {.name = "avg_pool",
     .parameters = PARAMETERS(POOL_PARAMETERS, {"exclude_padding_from_average", T_BOOL, P_OPTION}),
     .lower = lower_avg_pool},
    {.name = "l2_pool", .parameters = PARAMETERS(POOL_PARAMETERS), .lower = lower_l2_pool},
};

const OpFamily pooling_ops = {"Pooling", rows, COUNT_OF(rows)};
