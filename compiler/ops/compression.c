/* The constexpr ops. Each adds a link to the description of a constant, and reads no value. */
#include "graph/compressed.h"
#include "ops/op.h"

#include <inttypes.h>

enum {
    T_MASK = 1 << DTYPE_UINT1,
    T_NIBBLE = 1 << DTYPE_INT4 | 1 << DTYPE_UINT4,
    T_INDICES = T_MASK | 1 << DTYPE_UINT2 | 1 << DTYPE_UINT3 | 1 << DTYPE_UINT4 | 1 << DTYPE_UINT6 |
                T_UINT8,
    T_ENTRIES = T_FLOAT | T_BYTE,
    T_QUANTIZED = T_ENTRIES | T_NIBBLE,
};

/* Descriptions. */

static int64_t extent_of(const Compressed *tensor, int axis)
{
    return tensor->shape.dims[axis].constant;
}

static int64_t stride_of(const Shape *shape, int axis)
{
    return shape_product(shape, axis + 1, shape->rank).constant;
}

static const Compressed *linked(const Op *op, Compressed link)
{
    const Compressed *const parts[] = {link.data, link.mask, link.palette.values, link.scale.values,
                                       link.offset.values};
    link.links = 1;
    for (int i = 0; i < COUNT_OF(parts); i++) {
        link.links += parts[i] ? parts[i]->links : 0;
    }
    if (link.links > MAX_COMPRESSED_LINKS) {
        op_fail(op, NULL, "this constant is made from more than %d others, which is milc's limit",
                MAX_COMPRESSED_LINKS);
    }
    link.origin = op->graph->origin;
    return duplicate(&link, sizeof link);
}

static const Compressed *stored_as(const Op *op, const MilValue *literal, Dtype dtype, Shape shape)
{
    return linked(op, (Compressed){.kind = COMPRESSED_STORED,
                                   .dtype = dtype,
                                   .shape = shape,
                                   .literal = literal,
                                   .stored = dtype});
}

static const Compressed *operand(const Op *op, const char *name)
{
    const Value *value = op_value_at(op, name, 0);
    if (value->description) {
        return value->description;
    }
    if (!value->literal) {
        op_fail(op, name, "%s must be a constant or the result of a constexpr op",
                op_describe(op, name));
    }
    const MilType *type = value->literal->type;
    return stored_as(op, value->literal, type->dtype, shape_of(type->rank, type->dims));
}

static const Compressed *vector_operand(const Op *op, const char *name)
{
    const Compressed *vector = operand(op, name);
    if (vector->shape.rank != 1) {
        op_fail(op, name, "%s must be a vector", op_describe(op, name));
    }
    return vector;
}

static void set_result(Op *op, int index, const Compressed *result)
{
    const char *name = index < op_result_count(op) ? op->mil->outputs.items[index]->name : NULL;
    op_set_constant(op, index, node_compressed(op->graph, result, name), result);
}

/* Tables by blocks. */

static void add_block_axis(Blocks *blocks, const Shape *shape, int axis, int64_t count)
{
    if (count > 1) {
        blocks->axes[blocks->rank].unit =
            stride_of(shape, axis) * (shape->dims[axis].constant / count);
        blocks->axes[blocks->rank].count = count;
        blocks->rank++;
    }
}

/* The leading axes of the operand count the blocks of `data`, which is expanded to `dense`. */
static BlockTable by_blocks(const Op *op, const char *name, const Compressed *data,
                            const Shape *dense)
{
    BlockTable table = {.values = operand(op, name)};
    for (int axis = 0; axis < data->shape.rank; axis++) {
        const int64_t count = extent_of(table.values, axis);
        const int64_t extent = extent_of(data, axis);
        if (count == 0 ? extent != 0 : extent % count != 0) {
            op_fail(op, name,
                    "%s has %" PRId64 " blocks along axis %d, which does not divide the data's "
                    "size there; the data is %s",
                    op_describe(op, name), count, axis, shape_string(&data->shape));
        }
        add_block_axis(&table.blocks, dense, axis, count);
    }
    return table;
}

/* The operand is one number, or a vector along the op's axis. */
static BlockTable by_channels(const Op *op, const char *name, const Compressed *data)
{
    BlockTable table = {.values = operand(op, name)};
    if (constant_elements(&table.values->shape) == 1) {
        return table;
    }
    const int axis = op_axis(op, "axis", data->shape.rank, 0);
    if (table.values->shape.rank != 1 ||
        constant_elements(&table.values->shape) != extent_of(data, axis)) {
        op_fail(op, name,
                "%s must be a scalar, or a vector with one value for each of the %" PRId64
                " positions along axis %d",
                op_describe(op, name), extent_of(data, axis), axis);
    }
    add_block_axis(&table.blocks, &data->shape, axis, extent_of(data, axis));
    return table;
}

/* Sparse tensors. */

static bool same_mask(const Compressed *a, const Compressed *b)
{
    return a == b || (a->literal && a->literal == b->literal && shape_same(&a->shape, &b->shape));
}

static bool is_uniform(const Compressed *link)
{
    const bool looks_up = link->kind == COMPRESSED_PALETTE && link->vectors.size == 1;
    return (looks_up || link->kind == COMPRESSED_AFFINE) && link->palette.blocks.rank == 0 &&
           link->scale.blocks.rank == 0 && link->offset.blocks.rank == 0;
}

static const Compressed *with_mask(const Op *op, CompressedKind kind, const Compressed *data,
                                   const Compressed *mask, int64_t ones)
{
    const Shape shape = kind == COMPRESSED_PICKED ? SHAPE(size_of(ones)) : mask->shape;
    return linked(op, (Compressed){.kind = kind,
                                   .dtype = data->dtype,
                                   .shape = shape,
                                   .data = data,
                                   .mask = mask,
                                   .ones = ones});
}

/* `values` at the positions of the mask's ones, and anything elsewhere. The mask is applied as
 * early in the chain as it can be, so that the values stay codes. */
static const Compressed *at_dense_positions(const Op *op, const Compressed *values,
                                            const Compressed *mask)
{
    if (values->kind == COMPRESSED_PICKED && same_mask(values->mask, mask)) {
        return values->data;
    }
    if (is_uniform(values)) {
        Compressed link = *values;
        link.shape = mask->shape;
        link.data = at_dense_positions(op, values->data, mask);
        return linked(op, link);
    }
    return with_mask(op, COMPRESSED_SPREAD, values, mask, constant_elements(&values->shape));
}

static const Compressed *sparse_values(const Op *op, const char *name, const Compressed *mask)
{
    const Compressed *values = vector_operand(op, name);
    if (constant_elements(&values->shape) > constant_elements(&mask->shape)) {
        op_fail(op, name, "%s has more values than the mask, %s, has positions",
                op_describe(op, name), shape_string(&mask->shape));
    }
    return values;
}

static void return_dense(Op *op, const Compressed *mask)
{
    const Compressed *values = sparse_values(op, "nonzero_data", mask);
    const Compressed *dense = at_dense_positions(op, values, mask);
    if (dense->kind != COMPRESSED_SPREAD) {
        dense = with_mask(op, COMPRESSED_MASKED, dense, mask, constant_elements(&values->shape));
    }
    set_result(op, 0, dense);
}

static void return_sparse(Op *op, const Compressed *dense, const Compressed *mask, int64_t ones)
{
    set_result(op, 0, mask);
    set_result(op, 1, with_mask(op, COMPRESSED_PICKED, dense, mask, ones));
}

/* The ops up to ios17. */

static Shape stated_shape(const Op *op)
{
    const int rank = op_length(op, "shape");
    if (rank > MIL_MAX_RANK) {
        op_fail(op, "shape", "shape has %d axes, but at most %d are supported", rank, MIL_MAX_RANK);
    }
    const int64_t *dims = op_ints(op, "shape", rank, 0);
    int64_t count = 1;
    for (int axis = 0; axis < rank; axis++) {
        if (dims[axis] < 0 || dims[axis] > MIL_MAX_ELEMENTS / count) {
            op_fail(op, "shape", "shape must hold from 0 to %d elements", MIL_MAX_ELEMENTS);
        }
        count *= dims[axis] > 0 ? dims[axis] : 1;
    }
    return shape_of(rank, dims);
}

/* An operand whose bytes hold a field of `dtype` for each element of the op's `shape`. */
static const Compressed *packed_operand(const Op *op, const char *name, Dtype dtype)
{
    const Shape shape = stated_shape(op);
    const Compressed *bytes = vector_operand(op, name);
    const int64_t needed = dtype_bytes(dtype, constant_elements(&shape));
    if (!bytes->literal || constant_elements(&bytes->shape) != needed) {
        op_fail(op, name, "%s must be %" PRId64 " stored bytes: %d bits for each element of %s",
                op_describe(op, name), needed, dtype_bits(dtype), shape_string(&shape));
    }
    return stored_as(op, bytes->literal, dtype, shape);
}

static Dtype index_dtype(const Op *op, int64_t entries)
{
    for (int dtype = 0; dtype < DTYPE_COUNT; dtype++) {
        if ((T_INDICES >> dtype & 1) && entries == INT64_C(1) << dtype_bits((Dtype)dtype)) {
            return (Dtype)dtype;
        }
    }
    op_fail(op, "lut", "%s must have 2, 4, 8, 16, 64 or 256 entries", op_describe(op, "lut"));
}

static void lower_affine_dequantize(Op *op)
{
    const Compressed *data = operand(op, "quantized_data");
    const BlockTable scale = by_channels(op, "scale", data);
    const BlockTable offset = by_channels(op, "zero_point", data);
    const Compressed link = {.kind = COMPRESSED_AFFINE,
                             .dtype = scale.values->dtype,
                             .shape = data->shape,
                             .data = data,
                             .scale = scale,
                             .offset = offset};
    set_result(op, 0, linked(op, link));
}

static void lower_cast(Op *op)
{
    Compressed link = *operand(op, "source_val");
    link.dtype = op_dtype(op, "output_dtype", T_FP32, DTYPE_FP32);
    if (!link.literal) {
        set_result(op, 0, linked(op, link));
        return;
    }
    const Value *source = op_value(op, "source_val");
    const char *name = source->name ? source->name : op->graph->origin->name;
    Node *narrow = node_literal(op->graph, link.literal, name);
    Node *wide = node_retype(narrow, link.dtype);
    op_set_constant(op, 0, wide, linked(op, link));
}

static void lower_packed_lut_to_dense(Op *op)
{
    const Compressed *lut = vector_operand(op, "lut");
    const Compressed *indices =
        packed_operand(op, "indices", index_dtype(op, constant_elements(&lut->shape)));
    const Compressed link = {.kind = COMPRESSED_PALETTE,
                             .dtype = lut->dtype,
                             .shape = indices->shape,
                             .data = indices,
                             .palette = {.values = lut},
                             .vectors = {1, 1}};
    set_result(op, 0, linked(op, link));
}

static void lower_packed_sparse_to_dense(Op *op)
{
    return_dense(op, packed_operand(op, "mask", DTYPE_UINT1));
}

/* The ops from ios18. */

static const Compressed *shifted_and_scaled(const Op *op, const Compressed *data)
{
    const Compressed *scale = operand(op, "scale");
    const Compressed *offset = op_has(op, "offset") ? operand(op, "offset") : NULL;
    if (scale->shape.rank != data->shape.rank) {
        op_fail(op, "scale", "%s must have the rank of the data, which is %s",
                op_describe(op, "scale"), shape_string(&data->shape));
    }
    if (offset && !shape_same(&offset->shape, &scale->shape)) {
        op_fail(op, "offset", "%s must have the shape of scale, which is %s",
                op_describe(op, "offset"), shape_string(&scale->shape));
    }
    Compressed link = {
        .kind = COMPRESSED_AFFINE, .dtype = scale->dtype, .shape = data->shape, .data = data};
    link.scale = by_blocks(op, "scale", data, &data->shape);
    if (offset) {
        link.offset = (BlockTable){offset, link.scale.blocks};
    }
    return linked(op, link);
}

/* Gives `link`, which has the shape of the indices, vectors of `size` elements. */
static void widen_to_vectors(const Op *op, Compressed *link, int64_t size)
{
    if (link->shape.rank == 0 || !op_has(op, "vector_axis")) {
        op_fail(op, "lut", "%s holds vectors, so vector_axis must name an axis of the indices",
                op_describe(op, "lut"));
    }
    const int axis = op_axis(op, "vector_axis", link->shape.rank, 0);
    if (constant_elements(&link->shape) > MIL_MAX_ELEMENTS / size) {
        op_fail(op, "lut", "the result would have more than %d elements", MIL_MAX_ELEMENTS);
    }
    link->shape = shape_with(&link->shape, axis, size_of(extent_of(link, axis) * size));
    link->vectors = (Vectors){size, stride_of(&link->shape, axis)};
}

static const Compressed *looked_up(const Op *op, const Compressed *indices)
{
    const Compressed *lut = operand(op, "lut");
    const int rank = indices->shape.rank;
    const int entries = 1 << dtype_bits(indices->dtype);
    if (lut->shape.rank != rank + 2 || extent_of(lut, rank) != entries ||
        extent_of(lut, rank + 1) < 1) {
        op_fail(op, "lut",
                "%s must have %d axes: a count of blocks for each axis of the indices, then %d "
                "entries for %s, then the size of a vector",
                op_describe(op, "lut"), rank + 2, entries, dtype_name(indices->dtype));
    }
    Compressed link = {.kind = COMPRESSED_PALETTE,
                       .dtype = lut->dtype,
                       .shape = indices->shape,
                       .data = indices,
                       .vectors = {1, 1}};
    if (extent_of(lut, rank + 1) > 1) {
        widen_to_vectors(op, &link, extent_of(lut, rank + 1));
    }
    link.palette = by_blocks(op, "lut", indices, &link.shape);
    return linked(op, link);
}

static void lower_blockwise_shift_scale(Op *op)
{
    set_result(op, 0, shifted_and_scaled(op, operand(op, "data")));
}

static void lower_lut_to_dense(Op *op)
{
    set_result(op, 0, looked_up(op, operand(op, "indices")));
}

static void lower_sparse_to_dense(Op *op)
{
    return_dense(op, operand(op, "mask"));
}

static void lower_sparse_blockwise_shift_scale(Op *op)
{
    const Compressed *mask = operand(op, "data_mask");
    const Compressed *values = sparse_values(op, "nonzero_data", mask);
    const Compressed *dense = shifted_and_scaled(op, at_dense_positions(op, values, mask));
    return_sparse(op, dense, mask, constant_elements(&values->shape));
}

static void lower_lut_to_sparse(Op *op)
{
    const Compressed *mask = operand(op, "indices_mask");
    const Compressed *indices = sparse_values(op, "indices_nonzero_data", mask);
    const Compressed *dense = looked_up(op, at_dense_positions(op, indices, mask));
    if (dense->vectors.size > 1) {
        mask = linked(op, (Compressed){.kind = COMPRESSED_REPEAT,
                                       .dtype = mask->dtype,
                                       .shape = dense->shape,
                                       .data = mask,
                                       .vectors = dense->vectors});
    }
    return_sparse(op, dense, mask, constant_elements(&indices->shape) * dense->vectors.size);
}

static const OpRow rows[] = {
    {.name = "constexpr_affine_dequantize",
     .since = OPSET_IOS16,
     .parameters =
         PARAMETERS({"quantized_data", T_BYTE, P_CONST}, {"zero_point", T_ENTRIES, P_CONST},
                    {"scale", T_FLOAT, P_CONST}, {"axis", T_INT32, P_CONST}),
     .lower = lower_affine_dequantize},
    {.name = "constexpr_blockwise_shift_scale",
     .since = OPSET_IOS18,
     .parameters = PARAMETERS({"data", T_QUANTIZED, P_CONST}, {"scale", T_FLOAT, P_CONST},
                              {"offset", T_QUANTIZED, P_OPTION}),
     .lower = lower_blockwise_shift_scale},
    {.name = "constexpr_cast",
     .since = OPSET_IOS16,
     .parameters = PARAMETERS({"source_val", T_FP16, P_CONST}, {"output_dtype", T_STRING, P_CONST}),
     .lower = lower_cast},
    {.name = "constexpr_lut_to_dense",
     .since = OPSET_IOS16,
     .until = OPSET_IOS17,
     .parameters = PARAMETERS({"indices", T_UINT8, P_CONST}, {"lut", T_ENTRIES, P_CONST},
                              {"shape", T_UINT32 | T_INT32, P_CONST}),
     .lower = lower_packed_lut_to_dense},
    {.name = "constexpr_lut_to_dense",
     .since = OPSET_IOS18,
     .parameters = PARAMETERS({"indices", T_INDICES, P_CONST}, {"lut", T_ENTRIES, P_CONST},
                              {"vector_axis", T_INT32, P_OPTION}),
     .lower = lower_lut_to_dense},
    {.name = "constexpr_lut_to_sparse",
     .since = OPSET_IOS18,
     .parameters =
         PARAMETERS({"indices_mask", T_MASK, P_CONST}, {"indices_nonzero_data", T_INDICES, P_CONST},
                    {"lut", T_ENTRIES, P_CONST}, {"vector_axis", T_INT32, P_OPTION}),
     .lower = lower_lut_to_sparse},
    {.name = "constexpr_sparse_blockwise_shift_scale",
     .since = OPSET_IOS18,
     .parameters =
         PARAMETERS({"data_mask", T_MASK, P_CONST}, {"nonzero_data", T_QUANTIZED, P_CONST},
                    {"scale", T_FLOAT, P_CONST}, {"offset", T_QUANTIZED, P_OPTION}),
     .lower = lower_sparse_blockwise_shift_scale},
    {.name = "constexpr_sparse_to_dense",
     .since = OPSET_IOS16,
     .until = OPSET_IOS17,
     .parameters = PARAMETERS({"nonzero_data", T_ENTRIES, P_CONST}, {"mask", T_UINT8, P_CONST},
                              {"shape", T_UINT32 | T_INT32, P_CONST}),
     .lower = lower_packed_sparse_to_dense},
    {.name = "constexpr_sparse_to_dense",
     .since = OPSET_IOS18,
     .parameters =
         PARAMETERS({"nonzero_data", T_QUANTIZED | T_INDICES, P_CONST}, {"mask", T_MASK, P_CONST}),
     .lower = lower_sparse_to_dense},
};

const OpFamily compression_ops = {"Compressed constants", rows, COUNT_OF(rows)};
