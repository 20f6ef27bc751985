/* Sorting, choosing the best, and non-maximum suppression. */
#include "ops/op.h"

#include <inttypes.h>
#include <math.h>

static void lower_argsort(Op *op)
{
    Node *x = op_ranked(op, "x", 1, MIL_MAX_RANK);
    const int axis = op_axis(op, "axis", x->shape.rank, -1);
    op_return(op, node_rank(x, axis, x->shape.dims[axis], op_bool(op, "ascending", false)));
}

static void lower_topk(Op *op)
{
    Node *x = op_ranked(op, "x", 1, MIL_MAX_RANK);
    const int axis = op_axis(op, "axis", x->shape.rank, -1);
    const Size extent = x->shape.dims[axis];
    Size count = op_has(op, "k") ? op_sizes(op, "k", 1)[0] : size_of(1);
    if (size_is(count, -1)) {
        count = extent;
    }
    const Size fits = size_mul(size_less_equal(size_of(0), count), size_less_equal(count, extent));
    OP_REQUIRE(op, fits, FAULT_SHAPE, "k", "k is %s, but axis %d of %s has %s entries",
               size_string(count), axis, op_describe(op, "x"), size_string(extent));
    count = graph_bound(op->graph, count, 0, size_upper(extent), FAULT_SHAPE);

    Node *positions = node_rank(x, axis, count, op_bool(op, "ascending", false));
    op_set_result(op, 0, gather_along_axis(x, positions, axis));
    if (op_bool(op, "return_indices", true)) {
        const Dtype dtype =
            op_dtype(op, "output_indices_dtype", T_INT32 | 1 << DTYPE_UINT16, DTYPE_INT32);
        op_set_result(op, 1, node_cast(positions, dtype));
    }
}

/* The probabilities, and before them the position of the largest. */
static void lower_classify(Op *op)
{
    Node *given = op_tensor(op, "probabilities");
    Node *probabilities = node_reshape(given, SHAPE(shape_elements(&given->shape)));
    OP_REQUIRE(op, size_less(size_of(0), probabilities->shape.dims[0]), FAULT_SHAPE,
               "probabilities", "there are no classes to choose from");
    op_set_result(op, 0, remove_axes(extreme_position(probabilities, 0, false), AXIS(0)));
    op_set_result(op, 1, node_retype(probabilities, DTYPE_FP32));
}

typedef struct {
    Node *boxes;  /* [n, B, 4] */
    Node *scores; /* [n, B, classes] */
    const char *score_threshold;
    bool per_class;
} Detections;

static Node *read_threshold(const Op *op, const char *name)
{
    Node *threshold = op_tensor_or(op, name, DTYPE_FP32, -(double)INFINITY);
    OP_REQUIRE(op, size_equals(shape_elements(&threshold->shape), size_of(1)), FAULT_SHAPE, name,
               "%s must be one number, but is %s", name, node_type_string(threshold));
    return node_retype(node_reshape(threshold, SHAPE(size_of(1))), DTYPE_FP32);
}

/* int32 [n, count]: the boxes kept, best first, then -1. */
static Node *suppress(const Op *op, const Detections *detections, Size count)
{
    Node *scores = detections->scores;
    OP_REQUIRE(op, size_less(size_of(0), scores->shape.dims[2]), FAULT_SHAPE, NULL,
               "each box needs a score for at least one class");
    Node *thresholds[2];
    thresholds[0] = read_threshold(op, "iou_threshold");
    thresholds[1] = read_threshold(op, detections->score_threshold);
    Node *best = remove_axes(node_reduce(OP_MAX, scores, AXIS(2)), AXIS(2));
    Node *classes = detections->per_class ? remove_axes(extreme_position(scores, 2, false), AXIS(2))
                                          : node_fill(op->graph, DTYPE_INT32, best->shape, 0);
    return node_suppress(detections->boxes, best, classes, node_concat(thresholds, 2, 0), count);
}

static Node *count_kept(Node *kept)
{
    Node *used = node_with_number(OP_MIN, node_with_number(OP_ADD, kept, 1), 1);
    return remove_axes(node_reduce(OP_ADD, used, AXIS(1)), AXIS(1));
}

/* Each image's rows of x at `kept`, with zeros for -1. */
static Node *kept_rows(Node *x, Node *kept)
{
    Node *padded = pad_axis(x, 1, size_of(1), size_of(0), PAD_CONSTANT, NULL);
    Node *starts = positions_along(x->graph, &kept->shape, 0);
    starts = node_binary(OP_MUL, starts, node_size(x->graph, padded->shape.dims[1]));
    Node *rows = node_binary(OP_ADD, node_with_number(OP_ADD, kept, 1), starts);
    return node_gather(merge_axes(padded, 0, 2), rows);
}

static void lower_suppression(Op *op)
{
    const int box_axis = op->opset >= OPSET_IOS17 ? 2 : 1;
    Node *boxes = op_ranked(op, "boxes", 3, 3);
    Node *scores = op_ranked(op, "scores", 3, 3);
    boxes = op_with_shape(op, "boxes", boxes, shape_with(&scores->shape, 3 - box_axis, size_of(4)));
    const int64_t most = op_int(op, "max_boxes", 0);
    if (most < 0) {
        op_fail(op, "max_boxes", "max_boxes must not be negative, but is %" PRId64, most);
    }
    Detections detections = {.score_threshold = "score_threshold",
                             .per_class = op_bool(op, "per_class_suppression", false)};
    detections.boxes = node_move_axis(boxes, box_axis, 1);
    detections.scores = node_move_axis(scores, box_axis, 1);
    Node *kept = suppress(op, &detections, size_of(most));
    op_set_result(op, 0, node_move_axis(kept_rows(detections.boxes, kept), 1, box_axis));
    op_set_result(op, 1, node_move_axis(kept_rows(detections.scores, kept), 1, box_axis));
    op_set_result(op, 2, kept);
    if (op->opset < OPSET_IOS17) {
        op_set_result(op, 3, count_kept(kept));
    }
}

/* The suppression stage of a pipeline, whose results hold only the boxes kept. */
static void lower_pipeline_nms(Op *op)
{
    Node *confidence = op_ranked(op, "confidence", 2, 2);
    const Size boxes = confidence->shape.dims[0];
    Node *coordinates =
        op_with_shape(op, "coordinates", op_tensor(op, "coordinates"), SHAPE(boxes, size_of(4)));
    Detections detections = {.score_threshold = "confidence_threshold",
                             .per_class = op_bool(op, "per_class", false)};
    detections.boxes = insert_axis(coordinates, 0);
    detections.scores = insert_axis(confidence, 0);
    Node *kept = suppress(op, &detections, boxes);
    const Size count = graph_bound(op->graph, node_to_sizes(count_kept(kept))[0], 0,
                                   size_upper(boxes), FAULT_SHAPE);
    Node *rows = node_slice_axis(remove_axes(kept, AXIS(0)), 0, size_of(0), count, 1);
    op_set_result(op, 0, node_retype(node_gather(confidence, rows), DTYPE_FP32));
    op_set_result(op, 1, node_retype(node_gather(coordinates, rows), DTYPE_FP32));
}

/* clang-format off */
#define SUPPRESSION_PARAMETERS \
    {"boxes", T_FLOAT, P_REQUIRED}, {"scores", T_FLOAT, P_REQUIRED}, \
    {"iou_threshold", T_FLOAT, P_REQUIRED}, {"max_boxes", T_INT32, P_CONST}, \
    {"per_class_suppression", T_BOOL, P_OPTION}
/* clang-format on */

static const OpRow rows[] = {
    {.name = "argsort",
     .parameters = PARAMETERS({"x", T_NUMBER, P_REQUIRED}, {"axis", T_INT32, P_OPTION},
                              {"ascending", T_BOOL, P_OPTION}),
     .lower = lower_argsort},
    {.name = "topk",
     .parameters = PARAMETERS(
         {"x", T_NUMBER | T_SMALL, P_REQUIRED}, {"k", T_INT32 | T_SMALL, P_OPTIONAL},
         {"axis", T_INT32, P_OPTION}, {"ascending", T_BOOL, P_OPTION},
         {"sort", T_BOOL, P_OPTION | P_FROM_16}, {"return_indices", T_BOOL, P_OPTION | P_FROM_16},
         {"output_indices_dtype", T_STRING, P_OPTION | P_FROM_17}),
     .lower = lower_topk},
    {.name = "non_maximum_suppression",
     .until = OPSET_IOS16,
     .parameters = PARAMETERS(SUPPRESSION_PARAMETERS, {"score_threshold", T_FLOAT, P_REQUIRED}),
     .lower = lower_suppression},
    {.name = "non_maximum_suppression",
     .since = OPSET_IOS17,
     .parameters = PARAMETERS(SUPPRESSION_PARAMETERS),
     .lower = lower_suppression},
    /* The readers write these two, for a classifier and for a pipeline's suppression stage. */
    {.name = "classify",
     .parameters = PARAMETERS({"probabilities", T_FLOAT, P_REQUIRED}),
     .lower = lower_classify},
    {.name = "pipeline_nms",
     .parameters =
         PARAMETERS({"confidence", T_FLOAT, P_REQUIRED}, {"coordinates", T_FLOAT, P_REQUIRED},
                    {"iou_threshold", T_FLOAT, P_REQUIRED},
                    {"confidence_threshold", T_FLOAT, P_REQUIRED}, {"per_class", T_BOOL, P_OPTION}),
     .lower = lower_pipeline_nms},
};

const OpFamily sorting_ops = {"Sorting and selection", rows, COUNT_OF(rows)};
