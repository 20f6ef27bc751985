/* Cropping images, and moving blocks of pixels to and from the channel or batch axis. */
#include "ops/op.h"

#include <inttypes.h>

/* The six axes of an image cut into blocks, in the order of the image itself. */
enum {
    BATCH,
    CHANNEL,
    BLOCK_ROW,
    ROW_IN_BLOCK,
    BLOCK_COLUMN,
    COLUMN_IN_BLOCK,
    BLOCKED_RANK,
};

/* Where a pixel's place in its block goes when an image is folded. */
typedef struct {
    const char *parameter;
    int order[BLOCKED_RANK];
    int axis; /* of the folded tensor, which takes the place in the block */
} Folding;

enum {
    TO_DEPTH,
    SHUFFLE,
    UNSHUFFLE,
    TO_BATCH,
};

static const Folding foldings[] = {
    [TO_DEPTH] = {"block_size",
                  {BATCH, ROW_IN_BLOCK, COLUMN_IN_BLOCK, CHANNEL, BLOCK_ROW, BLOCK_COLUMN},
                  CHANNEL},
    [SHUFFLE] = {"upscale_factor",
                 {BATCH, CHANNEL, ROW_IN_BLOCK, COLUMN_IN_BLOCK, BLOCK_ROW, BLOCK_COLUMN},
                 CHANNEL},
    [UNSHUFFLE] = {"downscale_factor",
                   {BATCH, CHANNEL, ROW_IN_BLOCK, COLUMN_IN_BLOCK, BLOCK_ROW, BLOCK_COLUMN},
                   CHANNEL},
    [TO_BATCH] = {"block_shape",
                  {ROW_IN_BLOCK, COLUMN_IN_BLOCK, BATCH, CHANNEL, BLOCK_ROW, BLOCK_COLUMN},
                  BATCH},
};

typedef struct {
    Size height;
    Size width;
} BlockSize;

static BlockSize block_size(const Op *op, const Folding *folding)
{
    const char *name = folding->parameter;
    const int count = folding->axis == BATCH ? 2 : 1;
    const int64_t *sizes = op_ints(op, name, count, 1);
    for (int i = 0; i < count; i++) {
        if (sizes[i] < 1 || sizes[i] > INT32_MAX) {
            op_fail(op, name, "%s holds %" PRId64 ", but must be a positive int32", name, sizes[i]);
        }
    }
    return (BlockSize){size_of(sizes[0]), size_of(sizes[count - 1])};
}

static Size whole_blocks(const Op *op, const Node *x, int axis, Size block)
{
    const Size extent = x->shape.dims[axis];
    const Size blocks = size_div(extent, block);
    OP_REQUIRE(op, size_equals(size_mul(blocks, block), extent), FAULT_SHAPE, "x",
               "axis %d has size %s, but must be a multiple of %s", axis, size_string(extent),
               size_string(block));
    return blocks;
}

static Node *fold(const Op *op, Node *x, const Folding *folding)
{
    const BlockSize block = block_size(op, folding);
    const Size rows = whole_blocks(op, x, 2, block.height);
    const Size columns = whole_blocks(op, x, 3, block.width);
    const Size *dims = x->shape.dims;
    x = node_reshape(x, SHAPE(dims[0], dims[1], rows, block.height, columns, block.width));
    return merge_axes(node_transpose(x, folding->order), folding->axis, folding->axis + 3);
}

static Node *unfold(const Op *op, Node *x, const Folding *folding)
{
    const BlockSize block = block_size(op, folding);
    const Size *dims = x->shape.dims;
    Shape blocked = SHAPE(dims[0], dims[1], dims[2], block.height, dims[3], block.width);
    blocked.dims[folding->axis] =
        whole_blocks(op, x, folding->axis, size_mul(block.height, block.width));

    Shape folded = {.rank = BLOCKED_RANK};
    int inverse[BLOCKED_RANK];
    for (int axis = 0; axis < BLOCKED_RANK; axis++) {
        folded.dims[axis] = blocked.dims[folding->order[axis]];
        inverse[folding->order[axis]] = axis;
    }
    x = node_transpose(node_reshape(x, folded), inverse);
    return merge_axes(merge_axes(x, BLOCK_COLUMN, BLOCKED_RANK), BLOCK_ROW, BLOCK_COLUMN);
}

static void lower_fold(Op *op)
{
    op_return(op, fold(op, op_ranked(op, "x", 4, 4), &foldings[op->row->variant]));
}

static void lower_unfold(Op *op)
{
    op_return(op, unfold(op, op_ranked(op, "x", 4, 4), &foldings[op->row->variant]));
}

static const int64_t *margins(const Op *op, const char *name, int count)
{
    const int64_t *amounts = op_ints(op, name, count, 0);
    for (int i = 0; i < count; i++) {
        if (amounts[i] < 0) {
            op_fail(op, name, "%s holds %" PRId64 ", but cannot be negative", name, amounts[i]);
        }
    }
    return amounts;
}

static Node *cropped(const Op *op, const char *name, Node *x, int axis, const int64_t *amounts)
{
    const Size extent = x->shape.dims[axis];
    const int64_t total = amounts[0] + amounts[1];
    OP_REQUIRE(op, size_less_equal(size_of(total), extent), FAULT_SHAPE, name,
               "%" PRId64 " positions cannot be cut from an axis of size %s", total,
               size_string(extent));
    const Size left = size_max(size_plus(extent, -total), size_of(0));
    return node_slice_axis(x, axis, size_of(amounts[0]), left, 1);
}

static void lower_crop(Op *op)
{
    Node *x = op_ranked(op, "x", 2, MAX_RANK);
    const int rank = x->shape.rank;
    x = cropped(op, "crop_height", x, rank - 2, margins(op, "crop_height", 2));
    op_return(op, cropped(op, "crop_width", x, rank - 1, margins(op, "crop_width", 2)));
}

static void lower_space_to_batch(Op *op)
{
    Node *x = op_ranked(op, "x", 4, 4);
    const int64_t *amounts = margins(op, "paddings", 4);
    x = pad_axis(x, 2, size_of(amounts[0]), size_of(amounts[1]), PAD_CONSTANT, NULL);
    x = pad_axis(x, 3, size_of(amounts[2]), size_of(amounts[3]), PAD_CONSTANT, NULL);
    op_return(op, fold(op, x, &foldings[TO_BATCH]));
}

static void lower_batch_to_space(Op *op)
{
    Node *x = unfold(op, op_ranked(op, "x", 4, 4), &foldings[TO_BATCH]);
    const int64_t *amounts = margins(op, "crops", 4);
    op_return(op, cropped(op, "crops", cropped(op, "crops", x, 2, amounts), 3, amounts + 2));
}

static const Parameter with_block_size[] = {
    {"x", T_FLOAT, P_REQUIRED}, {"block_size", T_INT32, P_CONST}, {0}};

static const OpRow rows[] = {
    {.name = "crop",
     .parameters = PARAMETERS({"x", T_FLOAT, P_REQUIRED}, {"crop_height", T_INT32, P_CONST},
                              {"crop_width", T_INT32, P_CONST}),
     .lower = lower_crop},
    {.name = "depth_to_space",
     .parameters = with_block_size,
     .lower = lower_unfold,
     .variant = TO_DEPTH},
    {.name = "space_to_depth",
     .parameters = with_block_size,
     .lower = lower_fold,
     .variant = TO_DEPTH},
    {.name = "pixel_shuffle",
     .parameters = PARAMETERS({"x", T_FLOAT, P_REQUIRED}, {"upscale_factor", T_INT32, P_CONST}),
     .lower = lower_unfold,
     .variant = SHUFFLE},
    {.name = "pixel_unshuffle",
     .since = OPSET_IOS16,
     .parameters =
         PARAMETERS({"x", T_FLOAT, P_REQUIRED}, {"downscale_factor", T_INT32 | T_UINT32, P_CONST}),
     .lower = lower_fold,
     .variant = UNSHUFFLE},
    {.name = "space_to_batch",
     .parameters = PARAMETERS({"x", T_FLOAT, P_REQUIRED}, {"block_shape", T_INT32, P_CONST},
                              {"paddings", T_INT32, P_CONST}),
     .lower = lower_space_to_batch},
    {.name = "batch_to_space",
     .parameters = PARAMETERS({"x", T_FLOAT, P_REQUIRED}, {"block_shape", T_INT32, P_CONST},
                              {"crops", T_INT32, P_CONST}),
     .lower = lower_batch_to_space},
};

const OpFamily pixel_ops = {"Blocks of pixels", rows, COUNT_OF(rows)};
