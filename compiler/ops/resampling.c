/* Resizing the last axes of a tensor, and the table of all ops that resample. */
#include "ops/grids.h"
#include "ops/warping.h"

#include <inttypes.h>
#include <math.h>

typedef enum {
    METHOD_LINEAR,
    METHOD_UNDER_CENTRE,
    METHOD_UNDER_CORNER,
} Method;

static Node *resize_axis(Node *x, int axis, Size outputs, Method method, GridMode mode)
{
    if (method != METHOD_LINEAR) {
        return resize_nearest(x, axis, outputs, method == METHOD_UNDER_CENTRE);
    }
    return resize_linear(dtype_is_float(x->dtype) ? x : node_cast(x, DTYPE_FP32), axis, outputs,
                         mode);
}

/* Gives the last `count` axes of x those sizes. */
static void return_resized(Op *op, Node *x, const Size *sizes, int count, Method method,
                           GridMode mode)
{
    const int rank = x->shape.rank;
    const int first = rank - count;
    /* With the channels last, and the outermost axis done last, the result is laid out like any
     * other activation. */
    const int moved = first >= 2 ? 1 : 0;
    Node *y = moved == 1 ? node_move_axis(x, 1, rank - 1) : x;
    for (int axis = rank - 1; axis >= first; axis--) {
        const Size outputs = op_extent(op, axis, sizes[axis - first]);
        OP_REQUIRE(op, size_less_equal(size_min(outputs, size_of(1)), x->shape.dims[axis]),
                   FAULT_SHAPE, "x", "axis %d of %s is empty, so it cannot be resized to %s", axis,
                   op_describe(op, "x"), size_string(outputs));
        y = resize_axis(y, axis - moved, outputs, method, mode);
    }
    y = moved == 1 ? node_move_axis(y, rank - 1, 1) : y;
    op_return(op, dtype_is_float(x->dtype) ? node_retype(y, x->dtype) : node_cast(y, x->dtype));
}

static void lower_resize_to_target(Op *op)
{
    Node *x = op_ranked(op, "x", 3, MIL_MAX_RANK);
    const Size height = read_target_size(op, "target_size_height");
    const Size width = read_target_size(op, "target_size_width");
    const Size sizes[] = {height, width};
    return_resized(op, x, sizes, 2, (Method)op->row->variant, read_grid_mode(op));
}

/* floor(extent * factor) for a flexible extent. The factor counts as the first convergent of its
 * continued fraction that rounds to it, so that 0.7 of 10 is 7, as it is in fp32. */
static Size scale_by_fraction(Size extent, float factor)
{
    int64_t numerators[2] = {0, 1};
    int64_t denominators[2] = {1, 0};
    double rest = factor;
    do {
        const int64_t whole = (int64_t)fmin(rest, INT32_MAX);
        const int64_t numerator = whole * numerators[1] + numerators[0];
        const int64_t denominator = whole * denominators[1] + denominators[0];
        if (numerator > INT32_MAX || denominator > INT32_MAX) {
            break;
        }
        numerators[0] = numerators[1];
        numerators[1] = numerator;
        denominators[0] = denominators[1];
        denominators[1] = denominator;
        rest = 1 / (rest - (double)whole);
    } while ((float)((double)numerators[1] / (double)denominators[1]) != factor);
    return size_div(size_times(extent, numerators[1]), size_of(denominators[1]));
}

static Size scaled_extent(const Op *op, const Node *x, int axis, const char *name)
{
    const double factor = op_float(op, name, 1);
    if (!(factor > 0 && factor <= INT32_MAX)) {
        op_fail(op, name, "%s must be a positive number below 2^31, but is %g", name, factor);
    }
    const Size extent = x->shape.dims[axis];
    if (factor == floor(factor)) {
        return size_times(extent, (int64_t)factor);
    }
    if (!size_is_constant(extent)) {
        return scale_by_fraction(extent, (float)factor);
    }
    /* A fractional factor was itself rounded, so the declared size may be the neighbouring one. */
    const int64_t scaled = (int64_t)(float)((double)extent.constant * factor);
    const MilType *declared = op_declared(op, 0);
    const int64_t stated = declared->rank == x->shape.rank ? declared->dims[axis] : MIL_UNKNOWN;
    const bool is_close = stated != MIL_UNKNOWN && stated >= scaled - 1 && stated <= scaled + 1;
    return size_of(is_close ? stated : scaled);
}

static GridMode upsampling_mode(const Op *op)
{
    const bool align_corners = op_bool(op, "align_corners", true);
    const bool half_pixel = op_bool(op, "half_pixel_centers", !align_corners);
    if (align_corners && half_pixel) {
        op_fail(op, "half_pixel_centers",
                "align_corners and half_pixel_centers cannot both be true");
    }
    if (align_corners) {
        return GRID_STRICT_ALIGN_CORNERS;
    }
    return half_pixel ? GRID_UNALIGN_CORNERS : GRID_DEFAULT;
}

static void lower_upsample(Op *op)
{
    Node *x = op_ranked(op, "x", 3, MIL_MAX_RANK);
    const Size height = scaled_extent(op, x, x->shape.rank - 2, "scale_factor_height");
    const Size width = scaled_extent(op, x, x->shape.rank - 1, "scale_factor_width");
    const Size sizes[] = {height, width};
    return_resized(op, x, sizes, 2, (Method)op->row->variant, upsampling_mode(op));
}

static void lower_resize(Op *op)
{
    Node *x = op_ranked(op, "x", 1, MIL_MAX_RANK);
    const int length = op_length(op, "shape");
    const int64_t resized = op_int(op, "resized_dims", 0);
    if (resized < 0 || resized > length || resized > x->shape.rank) {
        op_fail(op, "resized_dims",
                "resized_dims is %" PRId64 ", but shape has %d entries and %s has rank %d", resized,
                length, op_describe(op, "x"), x->shape.rank);
    }
    const int count = (int)resized;
    const Size *stated = op_sizes(op, "shape", length) + (length - count);
    Size sizes[MIL_MAX_RANK];
    for (int i = 0; i < count; i++) {
        const Size kept = x->shape.dims[x->shape.rank - count + i];
        const Size given = op_bounded(op, stated[i], count_from_data(stated, count));
        sizes[i] = size_select(size_equals(given, size_of(0)), kept, given);
    }
    const Method method = (Method)op_choice(op, "interpolation_mode",
                                            CHOICES("LINEAR", "NEAREST_NEIGHBOR"), METHOD_LINEAR);
    return_resized(op, x, sizes, count, method, read_grid_mode(op));
}

/* clang-format off */
#define UPSAMPLE_PARAMETERS \
    {"x", T_FLOAT, P_REQUIRED}, {"scale_factor_height", T_NUMBER, P_OPTION}, \
    {"scale_factor_width", T_NUMBER, P_OPTION}
#define CROP_PARAMETERS \
    {"x", T_FLOAT, P_REQUIRED}, {"target_height", T_INT32, P_OPTION}, \
    {"target_width", T_INT32, P_OPTION}, {"normalized_coordinates", T_BOOL, P_OPTION}, \
    {"spatial_scale", T_FLOAT, P_OPTION}, {"box_coordinate_mode", T_STRING, P_OPTION}, \
    {"sampling_mode", T_STRING, P_OPTION}, {"pad_value", T_FLOAT, P_OPTION | P_FROM_16}
#define SAMPLING_PARAMETERS \
    {"x", T_FLOAT, P_REQUIRED}, {"sampling_mode", T_STRING, P_CONST}, \
    {"padding_mode", T_STRING, P_CONST}, {"padding_value", T_FLOAT, P_CONST}, \
    {"coordinates_mode", T_STRING, P_CONST}, {"align_corners", T_BOOL, P_CONST}
/* clang-format on */

static const OpRow rows[] = {
    {.name = "resize_bilinear",
     .parameters = PARAMETERS({"x", T_FLOAT, P_REQUIRED}, {"target_size_height", T_INT32, P_OPTION},
                              {"target_size_width", T_INT32, P_OPTION},
                              {"sampling_mode", T_STRING, P_OPTION}),
     .lower = lower_resize_to_target,
     .variant = METHOD_LINEAR},
    {.name = "resize_nearest_neighbor",
     .parameters = PARAMETERS({"x", T_FLOAT, P_REQUIRED}, {"target_size_height", T_INT32, P_CONST},
                              {"target_size_width", T_INT32, P_CONST}),
     .lower = lower_resize_to_target,
     .variant = METHOD_UNDER_CENTRE},
    {.name = "upsample_bilinear",
     .parameters = PARAMETERS(UPSAMPLE_PARAMETERS, {"align_corners", T_BOOL, P_OPTION},
                              {"half_pixel_centers", T_BOOL, P_OPTION | P_FROM_16}),
     .lower = lower_upsample,
     .variant = METHOD_LINEAR},
    {.name = "upsample_nearest_neighbor",
     .parameters = PARAMETERS(UPSAMPLE_PARAMETERS),
     .lower = lower_upsample,
     .variant = METHOD_UNDER_CORNER},
    {.name = "resize",
     .since = OPSET_IOS17,
     .parameters = PARAMETERS({"x", T_NUMBER, P_REQUIRED}, {"shape", T_INTEGER, P_REQUIRED},
                              {"resized_dims", T_INTEGER, P_CONST},
                              {"interpolation_mode", T_STRING, P_OPTION},
                              {"sampling_mode", T_STRING, P_OPTION}),
     .lower = lower_resize},
    {.name = "crop_resize",
     .until = OPSET_IOS16,
     .parameters = PARAMETERS(CROP_PARAMETERS, {"roi", T_FLOAT, P_REQUIRED}),
     .lower = lower_crop_regions},
    {.name = "crop_resize",
     .since = OPSET_IOS17,
     .parameters = PARAMETERS(CROP_PARAMETERS, {"boxes", T_FLOAT | 1 << DTYPE_UINT16, P_REQUIRED},
                              {"box_indices", T_INTEGER, P_OPTIONAL}),
     .lower = lower_crop_boxes},
    {.name = "resample",
     .parameters = PARAMETERS(SAMPLING_PARAMETERS, {"coordinates", T_NUMBER | T_SMALL, P_REQUIRED}),
     .lower = lower_resample},
    {.name = "affine",
     .parameters =
         PARAMETERS(SAMPLING_PARAMETERS, {"transform_matrix", T_FLOAT, P_REQUIRED},
                    {"output_height", T_INT32, P_CONST}, {"output_width", T_INT32, P_CONST}),
     .lower = lower_affine},
};

const OpFamily resampling_ops = {"Resizing and sampling", rows, COUNT_OF(rows)};
