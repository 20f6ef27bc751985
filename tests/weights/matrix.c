/* Matrices: their structure under the views that real models use, and their values under any. */
#include "weights/matrix.h"
#include "weights/sample.h"

#include <math.h>

/* A node and the values that it should have. */
typedef struct {
    Node *node;
    Dims dims;
    const float *values;
} Viewed;

static Viewed viewed(Sample *sample, Known known)
{
    return (Viewed){sample_lower(sample, known), known.dims, known.values};
}

static Viewed reshaped(Viewed x, Dims dims)
{
    return (Viewed){node_reshape(x.node, shape_of(dims.rank, dims.at)), dims, x.values};
}

static Viewed swapped(Viewed x, int a, int b)
{
    int permutation[MAX_RANK];
    Dims dims = x.dims;
    for (int axis = 0; axis < dims.rank; axis++) {
        permutation[axis] = axis == a ? b : (axis == b ? a : axis);
        dims.at[axis] = x.dims.at[permutation[axis]];
    }
    float *values = NEW_ARRAY(float, dims_count(dims));
    for (int64_t i = 0; i < dims_count(dims); i++) {
        const Dims index = dims_index(dims, i);
        Dims from = index;
        from.at[a] = index.at[b];
        from.at[b] = index.at[a];
        values[i] = x.values[dims_position(x.dims, from)];
    }
    return (Viewed){node_transpose(x.node, permutation), dims, values};
}

/* A step of 0 repeats one position. */
static Viewed sliced(Viewed x, int axis, int64_t start, int64_t count, int64_t step)
{
    Dims dims = x.dims;
    dims.at[axis] = count;
    float *values = NEW_ARRAY(float, dims_count(dims));
    for (int64_t i = 0; i < dims_count(dims); i++) {
        Dims from = dims_index(dims, i);
        from.at[axis] = start + from.at[axis] * step;
        values[i] = x.values[dims_position(x.dims, from)];
    }
    Node *node =
        node_slice_axis(x.node, axis, size_of(start), size_of(step ? count : 1), step ? step : 1);
    return (Viewed){node_broadcast(node, shape_of(dims.rank, dims.at)), dims, values};
}

/* As a packer would do it: with the parameters that the tile's first element has. */
static float rebuilt(const Matrix *matrix, const MatrixReader *reader, const void *held,
                     int64_t row, int64_t column)
{
    const int64_t at = row * matrix->depth + column;
    float value = 0;
    if (matrix->kind == MATRIX_DENSE) {
        value = (float)element_number(matrix->dtype, held, at);
    } else if (matrix->kind == MATRIX_QUANTIZED) {
        value = (float)element_number(matrix->signed_codes ? DTYPE_INT8 : DTYPE_UINT8, held, at);
    } else {
        const MatrixTile tile = matrix->palette_tile;
        const MatrixTile vector = matrix->vector;
        const int64_t first = at - row % vector.rows * matrix->depth - column % vector.depth;
        const int64_t place = row % vector.rows + column % vector.depth;
        float palette[256 * 4];
        matrix_read_palette(reader, row - row % tile.rows, column - column % tile.depth, palette);
        value = palette[((const uint8_t *)held)[first] * vector.rows * vector.depth + place];
    }
    row -= row % matrix->scale_tile.rows;
    column -= column % matrix->scale_tile.depth;
    return (value - matrix_offset(reader, row, column)) * matrix_scale(reader, row, column);
}

static void check_tile(const Matrix *matrix, MatrixTile tile)
{
    CHECK(matrix->rows % tile.rows == 0 && matrix->depth % tile.depth == 0);
}

static Matrix checked_matrix(Viewed x)
{
    const Matrix matrix = matrix_of(x.node);
    const int64_t count = dims_count(x.dims);
    CHECK_INTEGER(matrix.rows * matrix.depth, count);
    check_tile(&matrix, matrix.palette_tile);
    check_tile(&matrix, matrix.scale_tile);

    Evaluator *evaluator = evaluator_new(false);
    const MatrixReader *reader = matrix_open(&matrix, evaluator);
    float *floats = evaluator_scratch(evaluator, count, sizeof *floats);
    uint8_t *mask = evaluator_scratch(evaluator, count, 1);
    void *held = evaluator_scratch(evaluator, count, sizeof(float));
    const int64_t half = matrix.rows / 2;
    matrix_read_floats(reader, 0, half, floats);
    matrix_read_floats(reader, half, matrix.rows - half, floats + half * matrix.depth);
    if (matrix.kind == MATRIX_DENSE) {
        matrix_read_raw(reader, 0, matrix.rows, held);
    } else {
        matrix_read_codes(reader, 0, matrix.rows, held);
    }
    if (matrix.sparse) {
        matrix_read_mask(reader, 0, matrix.rows, mask);
    }
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++) {
        const bool keeps = !matrix.sparse || mask[i];
        const float value = rebuilt(&matrix, reader, held, i / matrix.depth, i % matrix.depth);
        CHECK_NEAR(floats[i], x.values[i], 0);
        CHECK_NEAR(keeps ? value : 0, x.values[i], 0);
        kept += keeps;
    }
    CHECK(kept <= matrix.stored);
    evaluator_clear(evaluator);
    return matrix;
}

#define CHECK_TILE(tile, want_rows, want_depth) \
    (CHECK_INTEGER((tile).rows, want_rows), CHECK_INTEGER((tile).depth, want_depth))

static Viewed palettized(Dtype codes, Dims dims, Dims lut, int vector_axis)
{
    Sample sample = {0};
    const Known indices = sample_random(&sample, codes, dims);
    const Known table = sample_random(&sample, DTYPE_FP16, lut);
    return viewed(&sample, sample_palette(&sample, indices, table, vector_axis));
}

static Viewed quantized(Dtype codes, Dims dims, Dims blocks)
{
    Sample sample = {0};
    const Known data = sample_random(&sample, codes, dims);
    const Known scale = sample_random(&sample, DTYPE_FP16, blocks);
    const Known offset = sample_random(&sample, codes, blocks);
    return viewed(&sample, sample_affine(&sample, data, scale, &offset));
}

TEST(matrix_keeps_palette_groups_under_usual_views)
{
    const Viewed w = palettized(DTYPE_UINT6, DIMS(32, 70, 3), DIMS(4, 1, 1, 64, 1), 0);
    const Matrix convolution = checked_matrix(reshaped(swapped(w, 1, 2), DIMS(32, 210)));
    CHECK(convolution.kind == MATRIX_PALETTE && convolution.dtype == DTYPE_FP16);
    CHECK(!convolution.has_scale && !convolution.sparse && !convolution.irregular);
    CHECK_INTEGER(convolution.bits, 6);
    CHECK_STRING(convolution.source_name, "v2");
    CHECK_TILE(convolution.palette_tile, 8, 210);

    const Viewed flat = reshaped(w, DIMS(32, 210));
    CHECK_TILE(checked_matrix(swapped(flat, 0, 1)).palette_tile, 210, 8);
    CHECK_TILE(checked_matrix(sliced(flat, 0, 8, 16, 1)).palette_tile, 8, 210);
    CHECK_TILE(checked_matrix(sliced(flat, 0, 4, 24, 1)).palette_tile, 4, 210);
    CHECK_TILE(checked_matrix(sliced(flat, 0, 31, 32, -1)).palette_tile, 8, 210);
    CHECK_TILE(checked_matrix(sliced(flat, 0, 1, 16, 2)).palette_tile, 4, 210);
    CHECK_TILE(checked_matrix(sliced(flat, 0, 9, 5, 1)).palette_tile, 5, 210);
}

TEST(matrix_keeps_scale_blocks_under_usual_views)
{
    const Viewed w = quantized(DTYPE_INT4, DIMS(6, 64, 4), DIMS(6, 2, 1));
    const Matrix convolution = checked_matrix(reshaped(swapped(w, 1, 2), DIMS(6, 256)));
    CHECK(convolution.kind == MATRIX_QUANTIZED && convolution.signed_codes);
    CHECK(convolution.has_offset && convolution.offset_dtype == DTYPE_INT4);
    CHECK(!convolution.irregular);
    CHECK_TILE(convolution.scale_tile, 1, 32);

    /* One phase of a transposed convolution: [C, O, k] to [O, taps, C], with taps reversed. */
    const Viewed phase = swapped(swapped(sliced(w, 2, 3, 2, -2), 0, 1), 1, 2);
    CHECK_TILE(checked_matrix(reshaped(phase, DIMS(64, 12))).scale_tile, 32, 1);
}

TEST(matrix_finds_vectors_along_either_axis)
{
    const Viewed w = palettized(DTYPE_UINT4, DIMS(8, 12), DIMS(2, 1, 16, 4), 0);
    CHECK_TILE(checked_matrix(w).vector, 4, 1);
    CHECK_TILE(checked_matrix(w).palette_tile, 16, 12);
    CHECK_TILE(checked_matrix(swapped(w, 0, 1)).vector, 1, 4);
    const Matrix cut = checked_matrix(sliced(w, 0, 1, 8, 1));
    CHECK_TILE(cut.vector, 1, 1);
    CHECK_TILE(cut.palette_tile, 1, 12);
}

TEST(matrix_is_irregular_when_views_cut_across_groups)
{
    const Viewed w = palettized(DTYPE_UINT4, DIMS(7, 5), DIMS(7, 1, 16, 1), 0);
    const Viewed cut = reshaped(w, DIMS(5, 7));
    CHECK(!checked_matrix(w).irregular);
    CHECK(checked_matrix(cut).irregular);
}

TEST(matrix_reads_long_rows_of_every_width)
{
    const Dtype widths[] = {DTYPE_UINT1, DTYPE_UINT2, DTYPE_UINT3,
                            DTYPE_UINT4, DTYPE_UINT6, DTYPE_UINT8};
    for (int i = 0; i < COUNT_OF(widths); i++) {
        const int bits = dtype_bits(widths[i]);
        const Viewed w = palettized(widths[i], DIMS(3, 203), DIMS(1, 1, 1 << bits, 1), 0);
        CHECK_INTEGER(checked_matrix(w).bits, bits);
        checked_matrix(sliced(w, 1, 3, 197, 1));
    }
}

TEST(matrix_of_a_widened_constant_stays_narrow)
{
    Sample sample = {0};
    Viewed w = viewed(&sample, sample_random(&sample, DTYPE_FP16, DIMS(70, 40)));
    w.node = node_retype(w.node, DTYPE_FP32);
    const Matrix matrix = checked_matrix(swapped(w, 0, 1));
    CHECK(matrix.kind == MATRIX_DENSE && matrix.dtype == DTYPE_FP16);
}

TEST(matrix_of_a_sparse_chain_keeps_its_codes)
{
    Sample sample = {0};
    const Known mask = sample_random(&sample, DTYPE_UINT1, DIMS(8, 20));
    const Known codes = sample_random(&sample, DTYPE_UINT2, DIMS(known_ones(mask)));
    const Known lut = sample_random(&sample, DTYPE_INT8, DIMS(2, 1, 4, 1));
    const Known scale = sample_random(&sample, DTYPE_FP32, DIMS(8, 1));
    const Known dense = sample_sparse_chain(&sample, mask, codes, &lut, 0, &scale, NULL);
    const Matrix matrix = checked_matrix(swapped(viewed(&sample, dense), 0, 1));
    CHECK(matrix.kind == MATRIX_PALETTE && matrix.dtype == DTYPE_INT8);
    CHECK(matrix.sparse && matrix.has_scale && matrix.scale_dtype == DTYPE_FP32);
    CHECK_INTEGER(matrix.stored, known_ones(mask));
}

/* Random chains under random views. */

static int64_t random_divisor(int64_t number)
{
    int64_t divisor = 1 + random_below((uint32_t)number);
    while (number % divisor != 0) {
        divisor--;
    }
    return divisor;
}

static Dims random_blocks(Dims dims)
{
    for (int axis = 0; axis < dims.rank; axis++) {
        dims.at[axis] = random_below(2) ? 1 : random_divisor(dims.at[axis]);
    }
    return dims;
}

static Known random_scaled(Sample *sample, Known data)
{
    const Dims blocks = random_blocks(data.dims);
    const Known scale = sample_random(sample, DTYPE_FP32, blocks);
    const Known offset = sample_random(sample, random_below(2) ? DTYPE_FP16 : DTYPE_INT8, blocks);
    return sample_affine(sample, data, scale, random_below(2) ? &offset : NULL);
}

/* Its entries may be quantized themselves. */
static Known random_lut(Sample *sample, Dims dims, Dtype codes, int64_t size)
{
    dims = random_blocks(dims);
    dims.at[dims.rank++] = 1 << dtype_bits(codes);
    dims.at[dims.rank++] = size;
    if (random_below(3) == 0) {
        return random_scaled(sample, sample_random(sample, DTYPE_INT4, dims));
    }
    return sample_random(sample, DTYPE_FP32, dims);
}

static Known random_sparse(Sample *sample, Dims dims, int64_t size, int axis)
{
    const Known mask = sample_random(sample, DTYPE_UINT1, dims);
    const Dims ones = DIMS(known_ones(mask));
    if (random_below(3) == 0 && ones.at[0] > 0) {
        const Known codes = sample_random(sample, DTYPE_UINT2, ones);
        const Known lut = random_lut(sample, ones, codes.dtype, 1);
        return sample_sparse(sample, mask, sample_palette(sample, codes, lut, 0));
    }
    const Known codes = sample_random(sample, DTYPE_UINT4, ones);
    const Known lut = random_lut(sample, dims, codes.dtype, size);
    const uint32_t steps = random_below(4);
    dims.at[axis] *= steps & 1 ? size : 1;
    const Dims blocks = random_blocks(dims);
    const Known scale = sample_random(sample, DTYPE_FP32, blocks);
    const Known offset = sample_random(sample, DTYPE_UINT4, blocks);
    return sample_sparse_chain(sample, mask, codes, steps & 1 ? &lut : NULL, axis,
                               steps & 2 ? &scale : NULL, &offset);
}

static Known random_chain(Sample *sample)
{
    Dims dims = {1 + (int)random_below(3), {0}};
    for (int axis = 0; axis < dims.rank; axis++) {
        dims.at[axis] = (const int64_t[]){1, 2, 3, 4, 6, 8}[random_below(6)];
    }
    const int axis = (int)random_below((uint32_t)dims.rank);
    const int64_t size = random_below(2) ? 1 : 2 + random_below(3);
    Known known = random_below(3) == 0
                      ? random_sparse(sample, dims, size, axis)
                      : sample_random(sample, random_below(3) ? DTYPE_UINT4 : DTYPE_INT8, dims);
    if (known.dtype == DTYPE_UINT4 && random_below(3) != 0) {
        const Known lut = random_lut(sample, known.dims, known.dtype, size);
        known = sample_palette(sample, known, lut, axis);
    }
    while (known.dtype != DTYPE_FP32 || random_below(4) == 0) {
        known = random_scaled(sample, known);
    }
    return known;
}

static Viewed random_view(Viewed x)
{
    const int axis = (int)random_below((uint32_t)x.dims.rank);
    const uint32_t choice = random_below(3);
    if (choice == 0) {
        return swapped(x, axis, (int)random_below((uint32_t)x.dims.rank));
    }
    if (choice == 1) {
        const int64_t count = dims_count(x.dims);
        const int64_t rows = random_divisor(count);
        const int64_t middle = random_divisor(count / rows);
        return reshaped(x, random_below(2) ? DIMS(rows, count / rows)
                                           : DIMS(rows, middle, count / rows / middle));
    }
    const int64_t extent = x.dims.at[axis];
    const int64_t step = (int64_t)random_below(5) - 2;
    const int64_t start = random_below((uint32_t)extent);
    const int64_t most = step == 0 ? 3 : (step > 0 ? extent - 1 - start : -start) / step + 1;
    return sliced(x, axis, start, random_below(2) ? most : 1 + random_below((uint32_t)most), step);
}

TEST(matrix_is_exact_for_random_chains_under_random_views)
{
    for (int chain = 0; chain < 300; chain++) {
        Sample sample = {0};
        const Viewed source = viewed(&sample, random_chain(&sample));
        for (int round = 0; round < 6; round++) {
            Viewed x = source;
            for (int views = 0; views < round; views++) {
                x = random_view(x);
            }
            checked_matrix(x);
        }
    }
}

TEST(stand_ins_suit_every_chain)
{
    Evaluator *evaluator = evaluator_new(true);
    for (int chain = 0; chain < 100; chain++) {
        Sample sample = {0};
        const Matrix matrix = matrix_of(sample_lower(&sample, random_chain(&sample)));
        const int64_t count = matrix.rows * matrix.depth;
        float *values = evaluator_scratch(evaluator, count, sizeof *values);
        matrix_read_floats(matrix_open(&matrix, evaluator), 0, matrix.rows, values);
        for (int64_t i = 0; i < count; i++) {
            CHECK(fabsf(values[i]) <= 2);
        }
        evaluator_clear(evaluator);
    }
}
