/* Matrix products, attention, normalization and quantization, against worked values. */
#include "worked.h"

TEST(products_give_worked_values)
{
    static const WorkedInput inputs[] = {
        {"fp32[2, 3]", "m", "1 2 3 4 5 6"},
        {"fp32[3]", "v", "1 0 -1"},
        {"fp16[2]", "h", "1 2"},
        {"int32[2, 2]", "big", "16777217 1 2 3"},
        {"fp32[2, 1, 2]", "stack", "1 2 3 4"},
        {"fp32[1, 2, 2]", "pairs", "1 2 3 4"},
        {"fp32[1, 2, 4]", "q", "0 0 0 0 2 0 0 0"},
        {"bool[2, 2]", "mask", "1 0 1 1"},
        {0},
    };
    static const WorkedOp ops[] = {
        {"fp32[2, 1]", "linear(x = m, weight = fp32[1, 3]([[1, 1, 2]]), bias = fp32[1]([0.5]))",
         "9.5 21.5"},
        {"fp16[2]", "linear(x = h, weight = fp32[2, 2]([[1, 2], [3, 4]]))", "5 11"},
        {"fp32[1]", "linear(x = v, weight = int32[1, 3]([[5, 6, 2]]))", "3"},
        {"fp32[2, 2]", "matmul(x = m, y = m, transpose_y = bool(true))", "14 32 32 77"},
        {"fp32[3, 3]", "matmul(x = m, y = m, transpose_x = bool(true))",
         "17 22 27 22 29 36 27 36 45"},
        {"fp32[2]", "matmul(x = m, y = v, transpose_y = bool(true))", "-2 -2"},
        {"fp32", "matmul(x = v, y = v)", "2"},
        {"fp32[2, 1, 3]", "matmul(x = stack, y = m)", "9 12 15 19 26 33"},
        {"fp32[3]", "matmul(x = fp16[2]([1, 0.5]), y = m)", "3 4.5 6"},
        /* Exact only in integers. */
        {"int32[2]", "matmul(x = big, y = int32[2]([1, -16777216]))", "1 -50331646"},
        {"fp32[1, 2, 2]", "einsum(values = (pairs, stack), equation = string(\"chw,whu->chu\"))",
         "7 10 15 22"},
        /* The second query scores 0 and 4 / sqrt(4), so its weights are 1 - s and s = sigmoid(2).
         */
        {"fp32[1, 2, 2]", "scaled_dot_product_attention(query = q, key = q, value = pairs)",
         "2 3 2.761594 3.761594"},
        {"fp32[1, 2, 2]",
         "scaled_dot_product_attention(query = q, key = q, value = pairs, attn_mask = mask)",
         "1 2 2.761594 3.761594"},
        {0},
    };
    check_worked_ops(inputs, ops);
}

TEST(norms_and_quantization_give_worked_values)
{
    static const WorkedInput inputs[] = {
        {"fp32[1, 2, 2]", "x", "1 3 2 6"},
        {"fp16[1, 1, 4]", "large", "1000 1000 -1000 1000"},
        {"fp32[2, 3]", "real", "0.25 0.75 -100 100 1 -1.2"},
        {"int8[2, 2]", "codes", "-128 127 0 10"},
        {0},
    };
    static const WorkedOp ops[] = {
        {"fp32[1, 2, 2]",
         "batch_norm(x = x, mean = fp32[2]([1, 2]), variance = fp32[2]([3, 15]), "
         "gamma = fp32[2]([4, 2]), beta = fp32[2]([0, 10]), epsilon = fp32(1))",
         "0 4 10 12"},
        {"fp32[1, 2, 2]", "instance_norm(x = x, gamma = fp16[2]([2, 3]), epsilon = fp32(0))",
         "-2 2 -3 3"},
        {"fp32[1, 2, 2]",
         "layer_norm(x = x, axes = int32[1]([1]), beta = fp32[2]([0, 5]), epsilon = fp32(0))",
         "-1 -1 6 6"},
        /* The mean is 3 and the variance 3.5. */
        {"fp32[1, 2, 2]", "layer_norm(x = x, epsilon = fp32(0.5))", "-1 0 -0.5 1.5"},
        {"fp32[1, 2, 2]", "l2_norm(x = x, epsilon = fp32(50))", "0.1 0.3 0.2 0.6"},
        /* These squares overflow fp16. */
        {"fp16[1, 1, 4]", "l2_norm(x = large)", "0.5 0.5 -0.5 0.5"},
        {"fp16[1, 1, 1]", "l2_pool(x = large, kernel_sizes = int32[1]([4]))", "2000"},
        /* An even size reaches back one channel further than forward. */
        {"fp32[1, 2, 2]",
         "local_response_norm(x = x, size = int32(2), alpha = fp32(2), beta = fp32(1), k = "
         "fp32(3))",
         "0.25 0.25 0.25 0.125"},
        {"int8[2, 3]", "quantize(input = real, scale = fp32(0.5), output_dtype = string(\"int8\"))",
         "0 2 -128 127 2 -2"},
        {"uint8[2, 3]",
         "quantize(input = real, scale = fp32[2]([0.25, 0.5]), zero_point = uint8(101), "
         "axis = int32(0), output_dtype = string(\"uint8\"))",
         "102 104 0 255 103 99"},
        {"fp16[2, 2]",
         "dequantize(input = codes, scale = fp16(0.5), zero_point = int8[2]([127, -128]), "
         "axis = int32(-1))",
         "-127.5 127.5 -63.5 69"},
        {0},
    };
    check_worked_ops(inputs, ops);
}
