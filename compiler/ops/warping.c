/* Sampling images at computed positions: each output pixel is a blend of up to four inputs. */
#include "ops/warping.h"

#include "ops/grids.h"

/* Positions are limited to this before they become integers. */
#define FARTHEST_PIXEL 0x1p30

typedef enum {
    OUTSIDE_CONSTANT,
    OUTSIDE_BORDER,
    OUTSIDE_REFLECTION,
    OUTSIDE_SYMMETRIC,
} Outside;

/* What positions on one axis read, along a new last axis. */
typedef struct {
    Node *pixels;
    Node *weights;
} Taps;

static Node *float_size(Graph *graph, Size size)
{
    return node_cast(node_size(graph, size), DTYPE_FP32);
}

static Node *to_pixel(Node *position)
{
    return node_cast(clamp_between(position, -FARTHEST_PIXEL, FARTHEST_PIXEL), DTYPE_INT32);
}

static Taps linear_taps(Node *positions)
{
    Node *below = node_unary(OP_FLOOR, positions);
    Taps taps = {.pixels = neighbour_pixels(to_pixel(below))};
    taps.weights = neighbour_weights(node_binary(OP_SUB, positions, below));
    return taps;
}

/* Halves go away from zero. */
static Taps nearest_taps(Node *positions)
{
    Node *whole = to_pixel(positions);
    Node *fraction = node_binary(OP_SUB, positions, node_cast(whole, DTYPE_FP32));
    Node *nearest = node_binary(OP_ADD, whole, to_pixel(node_with_number(OP_MUL, fraction, 2)));
    Taps taps = {.pixels = insert_axis(nearest, nearest->shape.rank)};
    taps.weights = node_fill(positions->graph, DTYPE_FP32, taps.pixels->shape, 1);
    return taps;
}

/* `repeated` is 1 if the mirror image repeats the pixel at the edge. */
static Node *mirror(Node *pixels, Size extent, int repeated)
{
    Graph *graph = pixels->graph;
    const Size length = size_max(size_times(size_plus(extent, repeated - 1), 2), size_of(1));
    Node *period = node_size(graph, length);
    Node *start = node_binary(OP_MUL, node_binary(OP_FLOOR_DIV, pixels, period), period);
    Node *forward = node_binary(OP_SUB, pixels, start);
    Node *backward = node_binary(OP_SUB, node_size(graph, size_plus(length, -repeated)), forward);
    return node_binary(OP_MIN, forward, backward);
}

static Node *zero_unless(Node *condition, Node *weights)
{
    return node_select(condition, weights, node_number(weights->graph, DTYPE_FP32, 0));
}

/* Brings every pixel within the image. Under OUTSIDE_CONSTANT those outside lose their weight. */
static Taps bring_inside(Taps taps, Size extent, Outside outside)
{
    if (outside == OUTSIDE_REFLECTION || outside == OUTSIDE_SYMMETRIC) {
        taps.pixels = mirror(taps.pixels, extent, outside == OUTSIDE_SYMMETRIC ? 1 : 0);
    }
    Node *inside = clamp_to_extent(taps.pixels, extent);
    if (outside == OUTSIDE_CONSTANT) {
        taps.weights = zero_unless(node_binary(OP_EQUAL, inside, taps.pixels), taps.weights);
    }
    taps.pixels = inside;
    return taps;
}

/* Every tap of `rows` with every tap of `columns`, along one last axis. */
static Node *pair_taps(Operator op, Node *rows, Node *columns)
{
    rows = insert_axis(rows, rows->shape.rank);
    Node *pairs = node_binary(op, rows, insert_axis(columns, columns->shape.rank - 1));
    return merge_axes(pairs, pairs->shape.rank - 2, pairs->shape.rank);
}

/* Samples x, [B, C, H, W], to [..., C, H2, W2]. The int32 `images` and the taps broadcast to
 * [..., H2, W2, taps]. What the weights lack of a sum of 1 is made up with `padding`. */
static Node *sample(Node *x, Node *images, Taps rows, Taps columns, double padding)
{
    Graph *graph = x->graph;
    const Size *dims = x->shape.dims;
    Node *first_rows = node_binary(OP_MUL, images, node_size(graph, dims[2]));
    Node *starts = node_binary(OP_ADD, rows.pixels, first_rows);
    starts = node_binary(OP_MUL, starts, node_size(graph, dims[3]));
    Node *pixels = pair_taps(OP_ADD, starts, columns.pixels);
    Node *weights = pair_taps(OP_MUL, rows.weights, columns.weights);
    weights = node_broadcast(weights, pixels->shape);

    Node *y = node_blend(merge_axes(node_move_axis(x, 1, 3), 0, 3), pixels, weights);
    const int last = y->shape.rank - 1;
    if (padding != 0) {
        Node *excess = node_with_number(OP_ADD, node_reduce(OP_ADD, weights, AXIS(last)), -1);
        /* An infinite padding must not spoil the pixels that only rounding leaves short of it. */
        Node *is_padded = node_with_number(OP_LESS, excess, -0x1p-21);
        y = node_binary(OP_ADD, y,
                        zero_unless(is_padded, node_with_number(OP_MUL, excess, -padding)));
    }
    return node_move_axis(node_retype(y, x->dtype), last, last - 2);
}

static Node *read_images(const Op *op)
{
    Node *x = op_ranked(op, "x", 4, 4);
    OP_REQUIRE(op, size_less(size_of(0), shape_product(&x->shape, 2, 4)), FAULT_SHAPE, "x",
               "%s has no pixels to sample", op_describe(op, "x"));
    return x;
}

/* resample and affine. */

static Node *pixel_positions(const Op *op, Node *coordinates, Size extent)
{
    enum {
        UNNORMALIZED,
        ZERO_TO_ONE,
        MINUS_ONE_TO_ONE,
    };
    const int mode = op_choice(
        op, "coordinates_mode",
        CHOICES("unnormalized", "normalized_zero_to_one", "normalized_minus_one_to_one"), 0);
    if (mode == UNNORMALIZED) {
        return coordinates;
    }
    if (mode == MINUS_ONE_TO_ONE) {
        coordinates = node_with_number(OP_MUL, node_with_number(OP_ADD, coordinates, 1), 0.5);
    }
    if (op_bool(op, "align_corners", true)) {
        return node_binary(OP_MUL, coordinates, float_size(op->graph, size_plus(extent, -1)));
    }
    return node_with_number(OP_ADD, node_binary(OP_MUL, coordinates, float_size(op->graph, extent)),
                            -0.5);
}

static Taps coordinate_taps(const Op *op, Node *coordinates, Size extent, Outside outside)
{
    Node *positions = pixel_positions(op, coordinates, extent);
    const bool nearest = op_choice(op, "sampling_mode", CHOICES("bilinear", "nearest"), 0) == 1;
    return bring_inside(nearest ? nearest_taps(positions) : linear_taps(positions), extent,
                        outside);
}

/* The coordinates are fp32 [B or 1, H2, W2]. */
static void return_sampled(Op *op, Node *x, Node *across, Node *down)
{
    const Outside outside = (Outside)op_choice(
        op, "padding_mode", CHOICES("constant", "border", "reflection", "symmetric"), 0);
    const Taps rows = coordinate_taps(op, down, x->shape.dims[2], outside);
    const Taps columns = coordinate_taps(op, across, x->shape.dims[3], outside);
    const double padding = outside == OUTSIDE_CONSTANT ? op_float(op, "padding_value", 0) : 0;
    op_return(op, sample(x, positions_along(op->graph, &x->shape, 0), rows, columns, padding));
}

void lower_resample(Op *op)
{
    Node *x = read_images(op);
    Node *given = op_ranked(op, "coordinates", 4, 4);
    const Shape shape =
        SHAPE(x->shape.dims[0], given->shape.dims[1], given->shape.dims[2], size_of(2));
    Node *pairs = node_cast(op_with_shape(op, "coordinates", given, shape), DTYPE_FP32);
    Node *across = take_position(pairs, 3, size_of(0));
    return_sampled(op, x, across, take_position(pairs, 3, size_of(1)));
}

/* From -1 to 1, along one axis of [B, H2, W2]. */
static Node *spread_evenly(const Op *op, const char *name, int axis)
{
    const Size count = read_target_size(op, name);
    const double half = count.constant > 1 ? (double)(count.constant - 1) / 2 : 1;
    Node *steps = node_cast(node_iota(op->graph, count), DTYPE_FP32);
    return along_axis(node_with_number(OP_ADD, node_with_number(OP_DIV, steps, half), -1), axis, 3);
}

static Node *matrix_entry(Node *matrix, int entry)
{
    return along_axis(take_position(matrix, 1, size_of(entry)), 0, 3);
}

static Node *transform(Node *matrix, int first, Node *across, Node *down)
{
    Node *sum = node_binary(OP_MUL, down, matrix_entry(matrix, first + 1));
    sum = node_binary(OP_ADD, sum, matrix_entry(matrix, first + 2));
    return node_binary(OP_ADD, sum, node_binary(OP_MUL, across, matrix_entry(matrix, first)));
}

void lower_affine(Op *op)
{
    Node *x = read_images(op);
    Node *matrix = op_ranked(op, "transform_matrix", 2, 2);
    const Size count = matrix->shape.dims[0];
    const Size fits =
        size_max(size_equals(count, size_of(1)), size_equals(count, x->shape.dims[0]));
    OP_REQUIRE(op, fits, FAULT_SHAPE, "transform_matrix",
               "%s must have one row, or one for each image of %s",
               op_describe(op, "transform_matrix"), op_describe(op, "x"));
    matrix = op_with_shape(op, "transform_matrix", matrix, SHAPE(count, size_of(6)));
    Node *down = spread_evenly(op, "output_height", 1);
    Node *across = spread_evenly(op, "output_width", 2);
    Node *new_across = transform(matrix, 0, across, down);
    return_sampled(op, x, new_across, transform(matrix, 3, across, down));
}

/* crop_resize. */

/* The centres of the first and last pixel of each box along one axis, as [N, 1]. */
typedef struct {
    Node *first;
    Node *last;
} Ends;

static Ends box_ends(const Op *op, Node *boxes, bool is_width, Size extent)
{
    enum {
        WIDTH_FIRST = 1,
        CENTRE_AND_SIZE = 2,
    };
    const int mode = op_choice(op, "box_coordinate_mode",
                               CHOICES("CORNERS_HEIGHT_FIRST", "CORNERS_WIDTH_FIRST",
                                       "CENTER_SIZE_HEIGHT_FIRST", "CENTER_SIZE_WIDTH_FIRST"),
                               0);
    boxes =
        node_with_number(OP_MUL, node_cast(boxes, DTYPE_FP32), op_float(op, "spatial_scale", 1));
    if (op_bool(op, "normalized_coordinates", false)) {
        boxes = node_binary(OP_MUL, boxes, float_size(op->graph, size_plus(extent, -1)));
    }
    const int column = is_width == ((mode & WIDTH_FIRST) != 0) ? 0 : 1;
    Ends ends = {.first = node_slice_axis(boxes, 1, size_of(column), size_of(1), 1)};
    ends.last = node_slice_axis(boxes, 1, size_of(column + 2), size_of(1), 1);
    if ((mode & CENTRE_AND_SIZE) != 0) {
        Node *half = node_with_number(OP_MUL, ends.last, 0.5);
        ends.last = node_binary(OP_ADD, ends.first, half);
        ends.first = node_binary(OP_SUB, ends.first, half);
    }
    return ends;
}

/* [N, outputs]. */
static Node *box_positions(const Op *op, Ends ends, Size outputs)
{
    const Grid grid = grid_of(read_grid_mode(op), outputs);
    Node *span = node_with_number(OP_ADD, node_binary(OP_SUB, ends.last, ends.first), grid.margin);
    if (grid.span_at_least_one) {
        span = node_with_number(OP_MAX, span, 1);
    }
    Node *steps = node_cast(node_iota(op->graph, outputs), DTYPE_FP32);
    steps = node_with_number(OP_ADD, steps, (double)grid.centre.constant / 2);
    Node *offsets =
        node_with_number(OP_DIV, node_binary(OP_MUL, span, steps), (double)grid.intervals.constant);
    return node_binary(OP_ADD, node_with_number(OP_ADD, offsets, -0.5 * grid.shift), ends.first);
}

/* Taps of [N, 1, th or 1, tw or 1, 2]. */
static Taps box_taps(const Op *op, const Node *x, Node *boxes, bool is_width)
{
    const Size extent = x->shape.dims[is_width ? 3 : 2];
    const Size outputs = read_target_size(op, is_width ? "target_width" : "target_height");
    const Ends ends = box_ends(op, boxes, is_width, extent);
    Node *positions = box_positions(op, ends, outputs);

    /* Some grids reach a little beyond the box. That alone does not put a sample outside. */
    Node *in_box = node_binary(OP_MAX, positions, node_binary(OP_MIN, ends.first, ends.last));
    in_box = node_binary(OP_MIN, in_box, node_binary(OP_MAX, ends.first, ends.last));
    Node *in_image = node_binary(OP_MIN, in_box, float_size(op->graph, size_plus(extent, -1)));
    Node *is_inside = node_binary(OP_EQUAL, in_box, node_with_number(OP_MAX, in_image, 0));

    Taps taps = bring_inside(linear_taps(positions), extent, OUTSIDE_BORDER);
    taps.weights = zero_unless(insert_axis(is_inside, 2), taps.weights);
    const Size one = size_of(1);
    const Shape shape = SHAPE(boxes->shape.dims[0], one, is_width ? one : outputs,
                              is_width ? outputs : one, size_of(2));
    taps.pixels = node_reshape(taps.pixels, shape);
    taps.weights = node_reshape(taps.weights, shape);
    return taps;
}

/* [N, images of each box, C, th, tw]. `images` is a vector along `axis` of that. */
static Node *crop(const Op *op, Node *x, Node *boxes, Node *images, int axis)
{
    const Taps rows = box_taps(op, x, boxes, false);
    const Taps columns = box_taps(op, x, boxes, true);
    /* A wrong image number must stay out of range when it is multiplied. */
    images = node_binary(OP_MIN, images, node_size(op->graph, x->shape.dims[0]));
    images = along_axis(node_with_number(OP_MAX, images, -1), axis, 5);
    return sample(x, images, rows, columns, op_float(op, "pad_value", 0));
}

void lower_crop_regions(Op *op)
{
    Node *x = read_images(op);
    Node *roi = op_ranked(op, "roi", 5, 5);
    const Size one = size_of(1);
    const Size count = roi->shape.dims[0];
    const bool names_images = size_is(roi->shape.dims[2], 5);
    const Size numbers = size_of(names_images ? 5 : 4);
    roi = op_with_shape(op, "roi", roi, SHAPE(count, one, numbers, one, one));
    roi = node_reshape(roi, SHAPE(count, numbers));
    if (!names_images) {
        op_return(op, crop(op, x, roi, node_iota(op->graph, x->shape.dims[0]), 1));
        return;
    }
    Node *images = to_pixel(node_retype(take_position(roi, 1, size_of(0)), DTYPE_FP32));
    Node *y = crop(op, x, node_slice_axis(roi, 1, one, size_of(4), 1), images, 0);
    /* Converters may declare a patch for every image here, and type the later ops accordingly. */
    const MilType *declared = op_declared(op, 0);
    if (declared->rank == 5 && size_is(x->shape.dims[0], declared->dims[1])) {
        y = node_broadcast(y, shape_with(&y->shape, 1, x->shape.dims[0]));
    }
    op_return(op, y);
}

void lower_crop_boxes(Op *op)
{
    Node *x = read_images(op);
    Node *boxes = op_ranked(op, "boxes", 2, 2);
    const Size count = boxes->shape.dims[0];
    boxes = op_with_shape(op, "boxes", boxes, SHAPE(count, size_of(4)));
    Node *images = op_optional(op, "box_indices");
    if (images != NULL) {
        images = node_cast(op_with_shape(op, "box_indices", images, SHAPE(count)), DTYPE_INT32);
    } else {
        OP_REQUIRE(
            op, size_less_equal(count, x->shape.dims[0]), FAULT_SHAPE, "boxes",
            "without box_indices each box needs its own image, but there are %s boxes for %s",
            size_string(count), op_describe(op, "x"));
        images = node_iota(op->graph, count);
    }
    op_return(op, remove_axes(crop(op, x, boxes, images, 0), AXIS(1)));
}
