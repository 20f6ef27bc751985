/* Reading the window of a convolution or a pool, and working out its padding and output size. */
#include "ops/windows.h"

#include <inttypes.h>

Node *channels_last_input(const Op *op)
{
    Node *x = op_ranked(op, "x", 3, 2 + MAX_SPATIAL_AXES);
    return node_move_axis(x, 1, x->shape.rank - 1);
}

Node *channels_first(Node *x)
{
    return node_move_axis(x, x->shape.rank - 1, 1);
}

static const int64_t *ints_from(const Op *op, const char *name, int count, int64_t least)
{
    const int64_t *values = op_ints(op, name, count, least);
    for (int i = 0; i < count; i++) {
        if (values[i] < least) {
            op_fail(op, name, "%s must be at least %" PRId64 ", but holds %" PRId64, name, least,
                    values[i]);
        }
    }
    return values;
}

const int64_t *positive_ints(const Op *op, const char *name, int count)
{
    return ints_from(op, name, count, 1);
}

const SpatialAxis *read_spatial_axes(const Op *op, const Node *x, const Size *kernel)
{
    const int count = x->shape.rank - 2;
    const int64_t *strides = positive_ints(op, "strides", count);
    const int64_t *dilations = positive_ints(op, "dilations", count);
    const Padding padding = (Padding)op_choice(
        op, "pad_type", CHOICES("valid", "custom", "same", "same_lower"), PADDING_VALID);
    const int64_t *pad = padding == PADDING_CUSTOM ? ints_from(op, "pad", 2 * count, 0)
                                                   : NEW_ARRAY(int64_t, 2 * count);
    SpatialAxis *axes = NEW_ARRAY(SpatialAxis, count);
    for (int i = 0; i < count; i++, pad += 2) {
        OP_REQUIRE(op, size_less(size_of(0), kernel[i]), FAULT_SHAPE, NULL,
                   "the kernel is empty along axis %d", i + 2);
        axes[i] = (SpatialAxis){.input = x->shape.dims[i + 1],
                                .kernel = kernel[i],
                                .stride = strides[i],
                                .dilation = dilations[i],
                                .padding = padding,
                                .before = pad[0],
                                .after = pad[1]};
    }
    return axes;
}

Size spatial_span(const SpatialAxis *axis)
{
    return size_plus(size_times(size_plus(axis->kernel, -1), axis->dilation), 1);
}

bool spatial_is_same(const SpatialAxis *axis)
{
    return axis->padding == PADDING_SAME || axis->padding == PADDING_SAME_LOWER;
}

Size spatial_share_before(const SpatialAxis *axis, Size total)
{
    return axis->padding == PADDING_SAME_LOWER ? size_div_up(total, size_of(2))
                                               : size_div(total, size_of(2));
}

Size spatial_total_padding(const SpatialAxis *axis)
{
    if (!spatial_is_same(axis)) {
        return size_of(axis->before + axis->after);
    }
    const Size output = size_div_up(axis->input, size_of(axis->stride));
    const Size reach =
        size_add(size_times(size_plus(output, -1), axis->stride), spatial_span(axis));
    return size_max(size_sub(reach, axis->input), size_of(0));
}

static Size count_windows(const SpatialAxis *axis, bool ceil_mode)
{
    const Size stride = size_of(axis->stride);
    if (spatial_is_same(axis)) {
        return size_div_up(axis->input, stride);
    }
    const Size padded = size_add(axis->input, spatial_total_padding(axis));
    const Size room = size_sub(padded, spatial_span(axis));
    if (!ceil_mode) {
        return size_plus(size_div(room, stride), 1);
    }
    const Size last = size_div_up(room, stride);
    if (axis->before + axis->after == 0) {
        return size_plus(last, 1);
    }
    /* The last window is dropped if it would start after the input. */
    return size_add(last, size_less(size_mul(last, stride), size_plus(axis->input, axis->before)));
}

Window spatial_window(const Op *op, const SpatialAxis *axes, int count, bool ceil_mode)
{
    Window window = {.rank = count};
    for (int i = 0; i < count; i++) {
        const SpatialAxis *axis = &axes[i];
        const Size padding = spatial_total_padding(axis);
        const Size output = count_windows(axis, ceil_mode);
        /* Only an empty input may give an empty output. */
        const Size least = size_min(axis->input, size_of(1));
        OP_REQUIRE(op, size_less_equal(least, output), FAULT_SHAPE, "x",
                   "the kernel spans %s positions, but axis %d of %s has only %s with its padding",
                   size_string(spatial_span(axis)), i + 2, op_describe(op, "x"),
                   size_string(size_add(axis->input, padding)));
        window.axes[i] = (WindowAxis){
            .output =
                graph_bound(op->graph, output, size_lower(least), size_upper(output), FAULT_SHAPE),
            .kernel = axis->kernel,
            .before =
                spatial_is_same(axis) ? spatial_share_before(axis, padding) : size_of(axis->before),
            .stride = axis->stride,
            .dilation = axis->dilation,
        };
    }
    return window;
}
