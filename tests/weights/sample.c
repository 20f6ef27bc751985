/* The constexpr ops by their definitions, one index at a time. */
#include "weights/sample.h"

#include "ops/lower.h"
#include "read/read.h"

#include <stdio.h>
#include <string.h>

enum {
    RECORD_BYTES = 64,
};

static int files_written;

int64_t dims_count(Dims dims)
{
    int64_t count = 1;
    for (int axis = 0; axis < dims.rank; axis++) {
        count *= dims.at[axis];
    }
    return count;
}

Dims dims_index(Dims dims, int64_t position)
{
    Dims index = dims;
    for (int axis = dims.rank - 1; axis >= 0; axis--) {
        index.at[axis] = position % dims.at[axis];
        position /= dims.at[axis];
    }
    return index;
}

int64_t dims_position(Dims dims, Dims index)
{
    int64_t position = 0;
    for (int axis = 0; axis < dims.rank; axis++) {
        position = position * dims.at[axis] + index.at[axis];
    }
    return position;
}

static Known new_known(Sample *sample, Dtype dtype, Dims dims)
{
    return (Known){string_format("v%d", sample->names++), dtype, dims,
                   NEW_ARRAY(float, dims_count(dims))};
}

static const char *type_text(Known known)
{
    Text text = {0};
    text_format(&text, "tensor<%s, [", dtype_name(known.dtype));
    for (int axis = 0; axis < known.dims.rank; axis++) {
        text_format(&text, "%s%d", axis > 0 ? ", " : "", (int)known.dims.at[axis]);
    }
    text_add(&text, "]>");
    return text_string(&text);
}

static const char *declaration(Known known)
{
    return string_format("%s %s", type_text(known), known.name);
}

static size_t add_blob(Text *blobs, Dtype dtype, const void *data, size_t bytes)
{
    static const uint64_t codes[DTYPE_COUNT] = {
        [DTYPE_FP16] = 1,   [DTYPE_FP32] = 2,   [DTYPE_UINT8] = 3,  [DTYPE_INT8] = 4,
        [DTYPE_BF16] = 5,   [DTYPE_INT4] = 8,   [DTYPE_UINT1] = 9,  [DTYPE_UINT2] = 10,
        [DTYPE_UINT4] = 11, [DTYPE_UINT3] = 12, [DTYPE_UINT6] = 13, [DTYPE_INT32] = 14};
    if (blobs->length == 0) {
        text_add_bytes(blobs, (uint32_t[]){1, 2}, 8);
    }
    while (blobs->length % RECORD_BYTES != 0) {
        text_add_bytes(blobs, "", 1);
    }
    const size_t offset = blobs->length;
    const uint64_t record[8] = {0xDEADBEEF | codes[dtype] << 32, bytes, offset + RECORD_BYTES};
    text_add_bytes(blobs, record, sizeof record);
    text_add_bytes(blobs, data, bytes);
    return offset;
}

Known sample_random(Sample *sample, Dtype dtype, Dims dims)
{
    const Known known = new_known(sample, dtype, dims);
    const int64_t count = dims_count(dims);
    const size_t bytes = (size_t)dtype_bytes(dtype, count);
    void *data = allocate(bytes, 1);
    for (int64_t i = 0; i < count; i++) {
        const double number = (double)random_below(256) - 128;
        element_set_number(dtype, data, i, dtype_is_float(dtype) ? number / 16 : number);
        known.values[i] = (float)element_number(dtype, data, i);
    }
    const size_t offset = add_blob(&sample->blobs, dtype, data, bytes);
    text_format(&sample->ops,
                "%s = const()[val = %s(BLOBFILE(path = string(\"@model_path/%d.bin\"), "
                "offset = uint64(%zu)))];\n",
                declaration(known), type_text(known), files_written, offset);
    return known;
}

/* The block, among the leading axes of `table`, of an index into `dims`. */
static int64_t block_position(Dims table, Dims dims, Dims index)
{
    table.rank = dims.rank;
    for (int axis = 0; axis < dims.rank; axis++) {
        index.at[axis] /= dims.at[axis] / table.at[axis];
    }
    return dims_position(table, index);
}

/* Without `lut`, each value is repeated `size` times. */
static Known looked_up(Sample *sample, Known indices, const Known *lut, int64_t size, int axis)
{
    Dims dims = indices.dims;
    dims.at[axis] *= size;
    const Known result = new_known(sample, lut ? lut->dtype : indices.dtype, dims);
    for (int64_t i = 0; i < dims_count(dims); i++) {
        Dims index = dims_index(dims, i);
        const int64_t place = index.at[axis] % size;
        index.at[axis] /= size;
        result.values[i] = indices.values[dims_position(indices.dims, index)];
        if (lut) {
            const int64_t table = block_position(lut->dims, indices.dims, index);
            const int64_t entry = table * lut->dims.at[dims.rank] + (int64_t)result.values[i];
            result.values[i] = lut->values[entry * size + place];
        }
    }
    return result;
}

static Known scaled(Sample *sample, Known data, Known scale, const Known *offset)
{
    const Known result = new_known(sample, scale.dtype, data.dims);
    for (int64_t i = 0; i < dims_count(data.dims); i++) {
        const int64_t block = block_position(scale.dims, data.dims, dims_index(data.dims, i));
        result.values[i] =
            (data.values[i] - (offset ? offset->values[block] : 0)) * scale.values[block];
    }
    return result;
}

static Known spread(Sample *sample, Known mask, Known values)
{
    const Known result = new_known(sample, values.dtype, mask.dims);
    int64_t next = 0;
    for (int64_t i = 0; i < dims_count(mask.dims); i++) {
        result.values[i] = mask.values[i] != 0 ? values.values[next++] : 0;
    }
    return result;
}

int64_t known_ones(Known mask)
{
    int64_t ones = 0;
    for (int64_t i = 0; i < dims_count(mask.dims); i++) {
        ones += mask.values[i] != 0;
    }
    return ones;
}

static Known picked(Sample *sample, Known mask, Known dense)
{
    const Known result = new_known(sample, dense.dtype, DIMS(known_ones(mask)));
    int64_t next = 0;
    for (int64_t i = 0; i < dims_count(mask.dims); i++) {
        if (mask.values[i] != 0) {
            result.values[next++] = dense.values[i];
        }
    }
    return result;
}

static const char *scale_arguments(Known scale, const Known *offset)
{
    return string_format("scale = %s%s%s", scale.name, offset ? ", offset = " : "",
                         offset ? offset->name : "");
}

Known sample_palette(Sample *sample, Known indices, Known lut, int vector_axis)
{
    const int64_t size = lut.dims.at[lut.dims.rank - 1];
    const Known result = looked_up(sample, indices, &lut, size, vector_axis);
    text_format(&sample->ops,
                "%s = constexpr_lut_to_dense(indices = %s, lut = %s, vector_axis = int32(%d));\n",
                declaration(result), indices.name, lut.name, vector_axis);
    return result;
}

Known sample_affine(Sample *sample, Known data, Known scale, const Known *offset)
{
    const Known result = scaled(sample, data, scale, offset);
    text_format(&sample->ops, "%s = constexpr_blockwise_shift_scale(data = %s, %s);\n",
                declaration(result), data.name, scale_arguments(scale, offset));
    return result;
}

Known sample_sparse(Sample *sample, Known mask, Known values)
{
    const Known result = spread(sample, mask, values);
    text_format(&sample->ops, "%s = constexpr_sparse_to_dense(mask = %s, nonzero_data = %s);\n",
                declaration(result), mask.name, values.name);
    return result;
}

Known sample_sparse_chain(Sample *sample, Known mask, Known values, const Known *lut,
                          int vector_axis, const Known *scale, const Known *offset)
{
    if (lut) {
        const int64_t size = lut->dims.at[lut->dims.rank - 1];
        const Known dense = looked_up(sample, spread(sample, mask, values), lut, size, vector_axis);
        const Known wide = looked_up(sample, mask, NULL, size, vector_axis);
        const Known kept = picked(sample, wide, dense);
        text_format(
            &sample->ops,
            "%s, %s = constexpr_lut_to_sparse(indices_mask = %s, indices_nonzero_data = %s, "
            "lut = %s, vector_axis = int32(%d));\n",
            declaration(wide), declaration(kept), mask.name, values.name, lut->name, vector_axis);
        mask = wide;
        values = kept;
    }
    if (scale) {
        const Known dense = scaled(sample, spread(sample, mask, values), *scale, offset);
        const Known same = looked_up(sample, mask, NULL, 1, 0);
        const Known kept = picked(sample, mask, dense);
        text_format(&sample->ops,
                    "%s, %s = constexpr_sparse_blockwise_shift_scale(data_mask = %s, "
                    "nonzero_data = %s, %s);\n",
                    declaration(same), declaration(kept), mask.name, values.name,
                    scale_arguments(*scale, offset));
        mask = same;
        values = kept;
    }
    return sample_sparse(sample, mask, values);
}

static Node *lower_ops(const char *opset, const char *ops, const char *result)
{
    static const Options options = {.name = "sample"};
    const char *text =
        string_format("program(1.3) { func main<%s>() {\n%s} -> (%s); }", opset, ops, result);
    const Model *model = read_model_text("./model.mil", text, strlen(text));
    const Graph *graph = lower_function(&model->functions.items[0], &options);
    return graph->body->results.items[0];
}

Node *sample_lower(Sample *sample, Known result)
{
    FILE *file = fopen(string_format("%d.bin", files_written++), "wb");
    CHECK(file && fwrite(sample->blobs.bytes, sample->blobs.length, 1, file) == 1);
    CHECK(fclose(file) == 0);
    return lower_ops("ios18", text_string(&sample->ops), result.name);
}

Node *sample_lower_text(const char *opset, const char *ops)
{
    return lower_ops(opset, ops, "y");
}
