/* The steps of products, convolutions, pooling and attention. All work on channels last. */
#include "layout/context.h"

#include "graph/build.h"
#include "steps/attention.h"
#include "steps/contraction.h"
#include "steps/sliding.h"
#include "weights/matrix.h"

enum {
    /* With fewer channels, a window gathers them where they are. */
    CHANNELS_WORTH_TRANSPOSING = 8,
};

static bool is_depthwise(const Node *node)
{
    const Node *weights = node->inputs.items[1];
    return node->kind == NODE_CONVOLVE && node->as.sliding.groups > 1 &&
           size_is(weights->shape.dims[weights->shape.rank - 1], 1);
}

bool is_grouped_convolution(const Node *node)
{
    return node->kind == NODE_CONVOLVE && node->as.sliding.groups > 1 && !is_depthwise(node);
}

bool split_into_groups(const View *view, int64_t groups, View *matrix)
{
    View split = view_matrix(view, view->shape.rank - 1);
    const Size per_group = size_div(split.shape.dims[1], size_of(groups));
    if (!view_reshape(&split, &SHAPE(split.shape.dims[0], size_of(groups), per_group))) {
        return false;
    }
    split = view_transpose(&split, (int[]){1, 0, 2});
    *matrix = view_matrix(&split, 2);
    return true;
}

static View matrix_of_rows(Layout *layout, const Node *node)
{
    const View view = memory_of(layout, node);
    return view_matrix(&view, node->shape.rank - 1);
}

/* A window reads each pixel many times, so scattered channels are worth one copy. */
static View channels_last(Layout *layout, const Node *node)
{
    const View view = memory_of(layout, node);
    const int last = node->shape.rank - 1;
    const bool in_order = view.axes[last].count == 1 && size_is(view_inner_stride(&view, last), 1);
    if (in_order || (view.axes[last].count <= 1 &&
                     size_upper(node->shape.dims[last]) < CHANNELS_WORTH_TRANSPOSING)) {
        return view;
    }
    Placement *placement = &layout->placements[node->id];
    if (!placement->channels_last || !block_encloses(placement->copied_in, layout->block)) {
        const Order order = row_major();
        const View copy = fresh_view(layout, node, &order);
        copy_view(layout, &view, &copy, node);
        placement->channels_last = duplicate(&copy, sizeof copy);
        placement->copied_in = layout->block;
    }
    return *placement->channels_last;
}

void prepare_product(Layout *layout, Anchor *anchor)
{
    const Node *node = anchor->node;
    const int rank = node->shape.rank;
    anchor->split = rank - 1;
    if (node->kind == NODE_CONVOLVE || node->kind == NODE_POOL) {
        anchor->input = channels_last(layout, node->inputs.items[0]);
    } else {
        anchor->input = memory_of(layout, node->inputs.items[0]);
    }
    /* The heads of a token are read side by side next. */
    if (node->kind == NODE_ATTEND && rank > 2) {
        anchor->order.axes[rank - 3] = rank - 2;
        anchor->order.axes[rank - 2] = rank - 3;
    }
}

View decode(Layout *layout, const Node *node, bool transposed)
{
    const int split = node->shape.rank > 1 ? 1 : 0;
    Buffer *buffer = new_buffer(layout, BUFFER_ARENA, storable_dtype(node->dtype), node);
    const Order order = {{transposed ? 1 : 0, transposed ? 0 : 1}};
    const View view = view_dense(buffer, &node->shape, transposed ? order.axes : NULL);
    const Result result = {.output = view_matrix(&view, split)};
    Step *step = begin_step(layout, node, NULL);
    describe_lookup(step, node_reshape((Node *)node, result.output.shape), NULL, &result,
                    layout->store);
    return view;
}

/* Weights of any rank as [their outputs, what each sums over]. */
static Node *weight_matrix(Node *weights, int split)
{
    const Shape *shape = &weights->shape;
    return node_reshape(
        weights, SHAPE(shape_product(shape, 0, split), shape_product(shape, split, shape->rank)));
}

/* Long rows decode fastest, unless they would cut through palettes. */
static bool decodes_well_by_taps(const Layout *layout, const Node *by_taps)
{
    const Matrix matrix = matrix_of(by_taps);
    return !layout->options->target.microcontroller && !matrix.irregular && !matrix.sparse &&
           matrix.vector.rows * matrix.vector.depth == 1 &&
           matrix.palette_tile.depth == matrix.depth;
}

static View depthwise_weights(Layout *layout, Node *weights)
{
    const int swap[] = {1, 0};
    if (node_is_stored(weights)) {
        Node *by_taps = node_transpose(weight_matrix(weights, 1), swap);
        if (weights->constant) {
            return stored_view(layout, by_taps);
        }
        if (decodes_well_by_taps(layout, by_taps)) {
            return decode(layout, by_taps, false);
        }
    }
    View view = node_is_stored(weights) ? decode(layout, weight_matrix(weights, 1), true)
                                        : memory_of(layout, weights);
    view = view_matrix(&view, 1);
    return view_transpose(&view, swap);
}

/* The bias as [batches, rows], or NULL. Groups divide it, and other batches share it. */
static const View *bias_matrix(Layout *layout, const Node *node, Size batches)
{
    if (node->inputs.count < 3) {
        return NULL;
    }
    Node *bias = node->inputs.items[2];
    View view = bias->constant ? stored_view(layout, bias) : memory_of(layout, bias);
    const Shape grouped = SHAPE(batches, size_div(bias->shape.dims[0], batches));
    if (node->kind == NODE_CONVOLVE) {
        if (!view_reshape(&view, &grouped)) {
            const View scattered = view;
            const Order order = row_major();
            view = fresh_view(layout, bias, &order);
            copy_view(layout, &scattered, &view, bias);
            view_reshape(&view, &grouped);
        }
    } else {
        view = view_matrix(&view, 0);
        const Node stretch = {.kind = NODE_BROADCAST, .shape = SHAPE(batches, bias->shape.dims[0])};
        view_apply(&view, &stretch);
    }
    return duplicate(&view, sizeof view);
}

/* Shows each channel once for each output that is made from it. */
static View repeat_channels(const View *input, Size outputs)
{
    View matrix = view_matrix(input, input->shape.rank - 1);
    const Size channels = matrix.shape.dims[1];
    const Size repeats = size_div(outputs, channels);
    view_reshape(&matrix, &SHAPE(matrix.shape.dims[0], channels, size_of(1)));
    const Node stretch = {.kind = NODE_BROADCAST,
                          .shape = SHAPE(matrix.shape.dims[0], channels, repeats)};
    view_apply(&matrix, &stretch);
    return view_matrix(&matrix, 1);
}

/* Following nested axes tap by tap costs more than one copy, if there is RAM for it. */
static View without_nesting(Layout *layout, const View *matrix, const Node *node)
{
    if ((matrix->axes[0].count <= 1 && matrix->axes[1].count <= 1) ||
        layout->options->target.microcontroller) {
        return *matrix;
    }
    const Node like = {.dtype = node->dtype, .shape = matrix->shape, .origin = node->origin};
    Buffer *buffer = new_buffer(layout, BUFFER_ARENA, matrix->buffer->dtype, &like);
    const View copy = view_dense(buffer, &matrix->shape, NULL);
    copy_view(layout, matrix, &copy, node);
    return copy;
}

static Step *add_sliding_step(Layout *layout, const Anchor *anchor, const Result *result,
                              const StringList *ops)
{
    const Node *node = anchor->node;
    const int last = node->shape.rank - 1;
    const Shape input_shape = shape_with(&anchor->input.shape, last, node->shape.dims[last]);
    Sliding sliding = {
        .window = node->as.sliding.window,
        .input_shape = &input_shape,
        .input = view_matrix(&anchor->input, last),
        .largest = node->as.sliding.largest,
        .result = *result,
    };
    View weights = {0};
    if (node->kind == NODE_CONVOLVE) {
        sliding.input = repeat_channels(&anchor->input, node->shape.dims[last]);
        sliding.input = without_nesting(layout, &sliding.input, node);
        weights = depthwise_weights(layout, node->inputs.items[1]);
        sliding.weights = &weights;
        sliding.bias = bias_matrix(layout, node, size_of(1));
    }
    Step *step = begin_step(layout, node, ops);
    describe_sliding(step, &sliding, layout->options);
    return step;
}

/* How many neighbouring heads read the same elements of a [..., rows, columns] view. */
static int64_t heads_sharing(const View *view)
{
    const View heads = view_matrix(view, view->shape.rank - 2);
    const ViewAxis *axis = &heads.axes[0];
    const Factor *inner = axis->count > 0 ? &axis->factors[axis->count - 1] : NULL;
    return inner && size_is(inner->stride, 0) && size_is_constant(inner->extent)
               ? inner->extent.constant
               : 1;
}

/* The matrix of one head out of each `group`. */
static View distinct_heads(const View *view, int64_t group)
{
    const int rank = view->shape.rank;
    View heads = view_matrix(view, rank - 2);
    const Size count = size_div(heads.shape.dims[0], size_of(group));
    heads.axes[0].count -= group > 1;
    const View distinct = {
        .buffer = view->buffer,
        .offset = view->offset,
        .shape = SHAPE(count, view->shape.dims[rank - 2], view->shape.dims[rank - 1]),
        .axes = {heads.axes[0], view->axes[rank - 2], view->axes[rank - 1]},
    };
    return view_matrix(&distinct, 2);
}

static Step *add_attention_step(Layout *layout, const Anchor *anchor, const Result *result,
                                const StringList *ops)
{
    const Node *node = anchor->node;
    const int rows = node->shape.rank - 2;
    const View key = memory_of(layout, node->inputs.items[1]);
    const View value = memory_of(layout, node->inputs.items[2]);
    const int64_t group = heads_sharing(&key) == heads_sharing(&value) ? heads_sharing(&key) : 1;
    Attention attention = {
        .heads = size_div(shape_product(&node->shape, 0, rows), size_of(group)),
        .queries = size_times(node->shape.dims[rows], group),
        .keys = key.shape.dims[rows],
        .scale = node->as.scale,
        .query = view_matrix(&anchor->input, rows + 1),
        .key = distinct_heads(&key, group),
        .value = distinct_heads(&value, group),
        .result = *result,
    };
    View mask = {0};
    if (node->inputs.count == 4) {
        mask = matrix_of_rows(layout, node->inputs.items[3]);
        attention.mask = &mask;
    }
    Step *step = begin_step(layout, node, ops);
    describe_attention(layout->procedure, step, &attention, layout->options);
    return step;
}

static void describe_convolution(const Anchor *anchor, Contraction *contraction)
{
    const Node *node = anchor->node;
    const int last = node->shape.rank - 1;
    const Shape *weights = &node->inputs.items[1]->shape;
    const Shape input = shape_with(&anchor->input.shape, last, weights->dims[last]);
    contraction->batches = size_of(node->as.sliding.groups);
    contraction->tokens = shape_product(&node->shape, 0, last);
    contraction->rows = size_div(weights->dims[0], contraction->batches);
    contraction->depth = shape_product(weights, 1, weights->rank);
    contraction->window = node->as.sliding.window;
    contraction->window_input = duplicate(&input, sizeof input);
    split_into_groups(&anchor->input, node->as.sliding.groups, &contraction->input);
}

static void describe_matmul(const Anchor *anchor, Contraction *contraction)
{
    const Node *node = anchor->node;
    const int last = node->shape.rank - 1;
    const int batch_axes = node->inputs.items[1]->shape.rank - 2;
    contraction->batches = shape_product(&node->shape, 0, batch_axes);
    contraction->tokens = shape_product(&node->shape, batch_axes, last);
    contraction->rows = node->shape.dims[last];
    contraction->depth = anchor->input.shape.dims[last];
    contraction->input = view_matrix(&anchor->input, last);
}

/* The step that last packed the same tokens, if it is recent enough for those to be kept. */
static Step *earlier_product(const Layout *layout, const Node *node)
{
    enum {
        MOST_STEPS_BETWEEN = 4
    };
    const Placement *input = &layout->placements[node->inputs.items[0]->id];
    const Node *earlier = input->last_product_node;
    if (!earlier || node->kind != NODE_MATMUL || earlier->block != node->block ||
        earlier->inputs.items[1]->shape.rank != node->inputs.items[1]->shape.rank) {
        return NULL;
    }
    const int count = layout->procedure->steps.count;
    for (int i = count - 1; i >= 0 && i >= count - 1 - MOST_STEPS_BETWEEN; i--) {
        if (layout->procedure->steps.items[i] == input->last_product) {
            return input->last_product;
        }
    }
    return NULL;
}

static Step *add_contraction_step(Layout *layout, const Anchor *anchor, const Result *result,
                                  const StringList *ops)
{
    const Node *node = anchor->node;
    const Node *input = node->inputs.items[0];
    Node *weights = node->inputs.items[1];
    Contraction contraction = {
        .result = *result,
        .needs_floats = layout->usage[input->id].storage != DTYPE_FP16,
        .explosive = layout->usage[input->id].explosive,
    };
    if (node->kind == NODE_CONVOLVE) {
        describe_convolution(anchor, &contraction);
    } else {
        describe_matmul(anchor, &contraction);
    }
    const int split = node->kind == NODE_CONVOLVE ? 1 : weights->shape.rank - 1;
    if (node_is_stored(weights)) {
        contraction.stored_weights = weight_matrix(weights, split);
    } else {
        const View view = memory_of(layout, weights);
        contraction.computed_weights = view_matrix(&view, split);
    }
    contraction.bias = bias_matrix(layout, node, contraction.batches);
    contraction.same_input = earlier_product(layout, node);

    Step *step = begin_step(layout, node, ops);
    describe_contraction(layout->procedure, step, &contraction, layout->store);
    if (node->kind == NODE_MATMUL) {
        layout->placements[input->id].last_product = step;
        layout->placements[input->id].last_product_node = node;
    }
    return step;
}

Step *add_product_step(Layout *layout, const Anchor *anchor, const Result *result,
                       const StringList *ops)
{
    if (anchor->node->kind == NODE_ATTEND) {
        return add_attention_step(layout, anchor, result, ops);
    }
    if (anchor->node->kind == NODE_POOL || is_depthwise(anchor->node)) {
        return add_sliding_step(layout, anchor, result, ops);
    }
    return add_contraction_step(layout, anchor, result, ops);
}
