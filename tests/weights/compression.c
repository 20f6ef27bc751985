/* The constexpr ops up to ios17, and what every such op says about bad operands. */
#include "weights/matrix.h"
#include "weights/sample.h"

#include <string.h>

static const float *values_of(const char *opset, const char *ops)
{
    const Matrix matrix = matrix_of(sample_lower_text(opset, ops));
    float *values = NEW_ARRAY(float, matrix.rows *matrix.depth);
    matrix_read_floats(matrix_open(&matrix, evaluator_new(false)), 0, matrix.rows, values);
    return values;
}

static void check_values(const char *ops, const float *want, int count)
{
    const float *got = values_of("ios16", ops);
    for (int i = 0; i < count; i++) {
        CHECK_NEAR(got[i], want[i], 0);
    }
}

TEST(packed_palette_fields_start_at_the_lowest_bit)
{
    check_values("tensor<fp32, [2, 3]> y = constexpr_lut_to_dense()["
                 "indices = tensor<uint8, [2]>([228, 246]), lut = tensor<fp32, [4]>([5, 6, 7, 8]),"
                 "shape = tensor<uint32, [2]>([2, 3])];",
                 (float[]){5, 6, 7, 8, 7, 6}, 6);
}

TEST(packed_mask_ignores_its_padding)
{
    check_values("tensor<fp16, [5]> y = constexpr_sparse_to_dense()["
                 "mask = tensor<uint8, [1]>([242]), nonzero_data = tensor<fp16, [2]>([3, 4]),"
                 "shape = tensor<uint32, [1]>([5])];",
                 (float[]){0, 3, 0, 0, 4}, 5);
}

TEST(affine_scale_and_zero_point_vary_independently)
{
    check_values("tensor<fp32, [2, 2]> y = constexpr_affine_dequantize()[axis = int32(-1),"
                 "quantized_data = tensor<uint8, [2, 2]>([[0, 10], [200, 255]]),"
                 "scale = fp32(0.5), zero_point = tensor<uint8, [2]>([100, 5])];",
                 (float[]){-50, 2.5F, 50, 125}, 4);
}

TEST(constexpr_cast_gives_a_plain_constant)
{
    const char *ops = "tensor<fp32, [2]> y = constexpr_cast()[output_dtype = string(\"fp32\"),"
                      "source_val = tensor<fp16, [2]>([1.5, -2])];";
    CHECK(sample_lower_text("ios16", ops)->constant);
    check_values(ops, (float[]){1.5F, -2}, 2);
}

typedef struct {
    const char *opset;
    const char *ops;
    const char *message;
} Refusal;

static void read_refused(void *refusal)
{
    (void)values_of(((const Refusal *)refusal)->opset, ((const Refusal *)refusal)->ops);
}

#define BYTES "tensor<uint8, [2]>([1, 2])"
#define FLOATS "tensor<fp32, [2]>([1, 2])"
#define BITS "tensor<uint1, [2]>([1, 0])"
#define Y "tensor<fp32, [2]> y = "

TEST(constexpr_ops_refuse_operands_that_do_not_fit)
{
    Refusal refusals[] = {
        {"ios16",
         Y "constexpr_lut_to_dense()[indices = " BYTES ", lut = " FLOATS
           ", shape = tensor<uint32, [1]>([2])];",
         "must be 1 stored bytes: 1 bits for each element of [2]"},
        {"ios16",
         Y "constexpr_lut_to_dense()[indices = " BYTES ", lut = tensor<fp32, [3]>([1, 2, 3]),"
           "shape = tensor<uint32, [1]>([2])];",
         "must have 2, 4, 8, 16, 64 or 256 entries"},
        {"ios16",
         Y "constexpr_sparse_to_dense()[mask = " BYTES ", nonzero_data = " FLOATS
           ", shape = tensor<uint32, [2]>([2000000000, 2000000000])];",
         "shape must hold from 0 to 2147483647 elements"},
        {"ios16",
         Y "constexpr_affine_dequantize()[axis = int32(0), quantized_data = " BYTES
           ", scale = tensor<fp32, [3]>([1, 2, 3]), zero_point = uint8(0)];",
         "one value for each of the 2 positions along axis 0"},
        {"ios18", Y "constexpr_blockwise_shift_scale(data = " BYTES ", scale = fp32(1));",
         "must have the rank of the data"},
        {"ios18",
         Y "constexpr_blockwise_shift_scale(data = " BYTES
           ", scale = tensor<fp32, [3]>([1, 2, 3]));",
         "has 3 blocks along axis 0, which does not divide"},
        {"ios18",
         Y "constexpr_blockwise_shift_scale(data = " BYTES ", scale = " FLOATS
           ", offset = uint8(1));",
         "must have the shape of scale"},
        {"ios18", Y "constexpr_lut_to_dense(indices = " BITS ", lut = " FLOATS ");",
         "must have 3 axes"},
        {"ios18",
         Y "constexpr_lut_to_dense(indices = " BITS
           ", lut = tensor<fp32, [1, 2, 2]>([[[1, 2], [3, 4]]]));",
         "vector_axis must name an axis"},
        {"ios18", Y "constexpr_sparse_to_dense(mask = " BITS ", nonzero_data = fp32(1));",
         "must be a vector"},
        {"ios18",
         Y "constexpr_sparse_to_dense(mask = " BITS
           ", nonzero_data = tensor<fp32, [3]>([1, 2, 3]));",
         "has more values than the mask"},
        {"ios18", Y "constexpr_sparse_to_dense(mask = " BITS ", nonzero_data = " FLOATS ");",
         "constexpr_sparse_to_dense 'y': the mask keeps 1 elements, but there are values for 2"},
    };
    for (int i = 0; i < COUNT_OF(refusals); i++) {
        const char *report = attempt(read_refused, &refusals[i]);
        CHECK_CONTAINS(report, refusals[i].message);
        CHECK_CONTAINS(report, "model.mil:2:");
    }
}

TEST(constexpr_chains_that_double_are_refused_at_once)
{
    Text ops = {0};
    text_add(&ops, "tensor<fp32, [2]> v0 = const()[val = " FLOATS "];\n");
    for (int i = 0; i < 100; i++) {
        text_format(&ops,
                    "tensor<fp32, [2]> v%d = constexpr_blockwise_shift_scale(data = v%d, "
                    "scale = v%d);\n",
                    i + 1, i, i);
    }
    text_add(&ops, Y "identity(x = v100);");
    Refusal refusal = {"ios18", text_string(&ops), NULL};
    CHECK_CONTAINS(attempt(read_refused, &refusal), "more than 64 others");
}
