/* Convolutions, ordinary and transposed. */
#include "ops/phases.h"

#include <inttypes.h>

/* The operand x, channels last, required to have the channels that the weight expects. */
static Node *with_channels(const Op *op, Node *x, Size channels)
{
    const int last = x->shape.rank - 1;
    OP_REQUIRE(op, size_equals(x->shape.dims[last], channels), FAULT_SHAPE, "x",
               "weight expects %s input channels, but %s has %s", size_string(channels),
               op_describe(op, "x"), size_string(x->shape.dims[last]));
    return node_with_extent(x, last, channels);
}

static int64_t read_groups(const Op *op, const Node *weight)
{
    const int64_t groups = op_int(op, "groups", 1);
    const Size channels = weight->shape.dims[0];
    const Size whole = size_times(size_div(channels, size_of(groups)), groups);
    OP_REQUIRE(op, groups < 1 ? size_of(0) : size_equals(whole, channels), FAULT_SHAPE, "groups",
               "groups is %" PRId64 ", but must be a positive divisor of the first size of %s",
               groups, op_describe(op, "weight"));
    return groups;
}

static Node *read_bias(const Op *op, Size channels)
{
    Node *bias = op_optional(op, "bias");
    return bias == NULL ? NULL : op_with_shape(op, "bias", bias, SHAPE(channels));
}

static void lower_conv(Op *op)
{
    Node *x = channels_last_input(op);
    const int rank = x->shape.rank;
    Node *weight = op_ranked(op, "weight", rank, rank);
    const int64_t groups = read_groups(op, weight);
    x = with_channels(op, x, size_times(weight->shape.dims[1], groups));
    Node *bias = read_bias(op, weight->shape.dims[0]);
    const SpatialAxis *axes = read_spatial_axes(op, x, &weight->shape.dims[2]);
    const Window window = spatial_window(op, axes, rank - 2, false);
    Node *y = node_convolve(x, node_move_axis(weight, 1, rank - 1), bias,
                            duplicate(&window, sizeof window), groups);
    op_return(op, channels_first(node_retype(y, x->dtype)));
}

/* The part of the full scatter that the result keeps along one axis. */
static Range kept_range(const Op *op, const SpatialAxis *axis, int index, const int64_t *stated)
{
    const Size full =
        size_add(size_times(size_plus(axis->input, -1), axis->stride), spatial_span(axis));
    Size count = size_plus(full, -axis->before - axis->after);
    if (stated != NULL) {
        count = size_of(stated[index]);
    } else if (spatial_is_same(axis)) {
        count = size_times(axis->input, axis->stride);
    }
    OP_REQUIRE(op, size_less_equal(size_of(0), count), FAULT_SHAPE, NULL,
               "axis %d of the result would have size %s", index, size_string(count));
    count = graph_bound(op->graph, count, 0, size_upper(count), FAULT_SHAPE);
    const Size excess = size_max(size_sub(full, count), size_of(0));
    const Size start =
        spatial_is_same(axis) ? spatial_share_before(axis, excess) : size_of(axis->before);
    return (Range){start, count, 1};
}

static void lower_conv_transpose(Op *op)
{
    Node *x = channels_last_input(op);
    const int rank = x->shape.rank;
    Node *weight = op_ranked(op, "weight", rank, rank);
    if (!shape_is_constant(&weight->shape)) {
        op_fail(op, "weight", "%s must have one fixed shape", op_describe(op, "weight"));
    }
    TransposedConvolution convolution = {.weight = weight, .groups = read_groups(op, weight)};
    const Size channels = size_times(weight->shape.dims[1], convolution.groups);
    convolution.x = with_channels(op, x, weight->shape.dims[0]);
    convolution.bias = read_bias(op, channels);
    convolution.axes = read_spatial_axes(op, x, &weight->shape.dims[2]);

    const int64_t *stated =
        op_has(op, "output_shape") ? op_ints(op, "output_shape", rank, 0) : NULL;
    if (stated != NULL && !size_is(channels, stated[1])) {
        op_fail(op, "output_shape", "output_shape has %" PRId64 " channels, but weight gives %s",
                stated[1], size_string(channels));
    }
    for (int i = 0; i < rank - 2; i++) {
        convolution.kept[i] = kept_range(op, &convolution.axes[i], i + 2, stated);
    }
    op_return(op, channels_first(convolve_by_phases(&convolution)));
}

static void reject_conv_quantized(Op *op)
{
    op_fail(op, NULL,
            "this op belongs to the older neural-network format; convert the model again as an ML "
            "program, which has conv with constexpr_ weights in its place");
}

/* clang-format off */
#define CONVOLUTION_PARAMETERS \
    {"x", T_FLOAT, P_REQUIRED}, {"bias", T_FLOAT, P_OPTIONAL}, WINDOW_PARAMETERS, \
    {"dilations", T_INT32, P_OPTION}, {"groups", T_INT32, P_OPTION}
/* clang-format on */

static const OpRow rows[] = {
    {.name = "conv",
     .parameters = PARAMETERS(CONVOLUTION_PARAMETERS, {"weight", T_FLOAT, P_REQUIRED}),
     .lower = lower_conv},
    {.name = "conv_transpose",
     .parameters = PARAMETERS(CONVOLUTION_PARAMETERS, {"weight", T_FLOAT, P_REQUIRED},
                              {"output_shape", T_INT32, P_OPTION}),
     .lower = lower_conv_transpose},
    {.name = "conv_quantized",
     .parameters =
         PARAMETERS(CONVOLUTION_PARAMETERS, {"weight", T_TENSOR, P_REQUIRED},
                    {"quantization_type", T_STRING, P_OPTION}, {"nbits", T_INT32, P_OPTION},
                    {"quant_scale", T_FLOAT, P_OPTION}, {"quant_bias", T_FLOAT, P_OPTION}),
     .lower = reject_conv_quantized},
};

const OpFamily convolution_ops = {"Convolution", rows, COUNT_OF(rows)};
