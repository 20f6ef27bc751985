/* The values of elementwise ops, activations and reductions. */
#include "core_cases.h"

#include <math.h>

TEST(elementwise_ops_compute_their_formulas)
{
    static const OpCase cases[] = {
        {"fp32[4] $ = abs(x = x);", "2.5 0 0.5 3"},
        {"int32[4] $ = abs(x = i);", "7 0 7 3"},
        {"fp32[4] $ = square(x = x);", "6.25 0 0.25 9"},
        {"fp32[4] $ = sign(x = x);", "-1 0 1 1"},
        {"int32[4] $ = sign(x = i);", "-1 0 1 1"},
        {"fp32[4] $ = exp2(x = x);", "0.1767767 1 1.4142136 8"},
        {"fp32[4] $ = round(x = x);", "-2 0 0 3"},
        {"fp32[4] $ = inverse(x = x, epsilon = fp16(0.5));", "-0.5 2 1 0.2857143"},
        {"fp32[4] $ = log(x = x, epsilon = fp32(3));", "-0.6931472 1.0986123 1.2527630 1.7917595"},
        {"fp32[4] $ = rsqrt(x = x, epsilon = fp32(6.5));", "0.5 0.3922323 0.3779645 0.3244428"},
        {"fp32[4] $ = clip(x = x, alpha = fp32(-inf), beta = fp32(1));", "-2.5 0 0.5 1"},
        {"int32[4] $ = threshold(x = i, alpha = int32(1));", "1 1 7 3"},
        {"int32[4] $ = cast(x = x, dtype = string(\"int32\"));", "-2 0 0 3"},
        {"bool[4] $a = cast(x = x, dtype = string(\"bool\")); bool[4] $ = logical_not(x = $a);",
         "0 1 0 0"},
        {"int32[4] $ = real_div(x = i, y = int32(2));", "-3 0 3 1"},
        {"int32[4] $ = floor_div(x = i, y = int32(2));", "-4 0 3 1"},
        {"fp32[4] $ = floor_div(x = x, y = fp32(2));", "-2 0 0 1"},
        {"int32[4] $ = mod(x = i, y = int32(4));", "1 0 3 3"},
        {"fp32[4] $ = mod(x = x, y = fp32(2));", "1.5 0 0.5 1"},
        {"fp32[4] $ = pow(x = x, y = fp32(2));", "6.25 0 0.25 9"},
        {"fp32[2, 4] $ = sub(x = fp32[2, 1]([[1], [2]]), y = x);", "3.5 1 0.5 -2 4.5 2 1.5 -1"},
        {"bool[4] $ = greater_equal(x = x, y = fp32(0.5));", "0 0 1 1"},
        {"bool[4] $a = greater(x = i, y = int32(0)); bool[4] $b = less(x = i, y = int32(5));"
         "bool[4] $ = logical_xor(x = $a, y = $b);",
         "1 1 1 0"},
        {"bool[4] $a = less(x = x, y = fp32(0)); fp32[4] $ = select(cond = $a, a = fp32(-inf), b = "
         "x);",
         "-inf 0 0.5 3"},
        {"fp16[2] $ = mul(x = h, y = fp16(-inf));", "0 -65504"},
        {"fp16[2] $ = mul(x = fp16[2]([inf, 3]), y = h);", "0 3"},
    };
    TestModel *model = build_op_cases("func main<ios18>(fp32[4] x, int32[4] i, fp16[2] h)", cases,
                                      COUNT_OF(cases));
    SET_INPUT(model, "x", -2.5, 0, 0.5, 3);
    SET_INPUT(model, "i", -7, 0, 7, 3);
    SET_INPUT(model, "h", 0, 1);
    check_op_cases(model, cases, COUNT_OF(cases), 1e-5);
}

TEST(activations_compute_their_formulas)
{
    static const OpCase cases[] = {
        {"fp32[1, 2, 2] $ = relu(x = x);", "0 0 1 8"},
        {"fp32[1, 2, 2] $ = relu6(x = x);", "0 0 1 6"},
        {"fp32[1, 2, 2] $ = silu(x = x);", "-0.2384058 0 0.7310586 7.9973172"},
        {"fp32[1, 2, 2] $ = softsign(x = x);", "-0.6666667 0 0.5 0.8888889"},
        {"fp32[1, 2, 2] $ = leaky_relu(x = x, alpha = fp16(3));", "-6 0 1 8"},
        {"fp32[1, 2, 2] $ = leaky_relu(x = x, alpha = fp32[1]([3]));", "-6 0 1 8"},
        {"fp32[1, 2, 2] $ = elu(x = x, alpha = fp32(2));", "-1.7293294 0 1 8"},
        {"fp32[1, 2, 2] $ = thresholded_relu(x = x, alpha = fp32(1));", "0 0 1 8"},
        {"fp32[1, 2, 2] $ = clamped_relu(x = x, alpha = fp32(-3), beta = fp32(5));", "5 0 1 5"},
        {"fp32[1, 2, 2] $ = linear_activation(x = x, alpha = fp32(2), beta = fp32(1));",
         "-3 1 3 17"},
        {"fp32[1, 2, 2] $ = scaled_tanh(x = x, alpha = fp32(2), beta = fp32(0.5));",
         "-1.5231883 0 0.9242343 1.9986586"},
        {"fp32[1, 2, 2] $ = sigmoid_hard(x = x, alpha = fp32(0.25), beta = fp32(0.25));",
         "0 0.25 0.5 1"},
        {"fp32[1, 2, 2] $ = prelu(x = x, alpha = fp32[2]([0.5, 9]));", "-1 0 1 8"},
        {"fp32[1, 2, 2] $ = softplus_parametric(x = x, alpha = fp32[2]([1, 2]), beta = "
         "fp32[2]([0.5, 1]));",
         "0.3132617 0.6931472 2.6265234 16.0006708"},
        {"fp32[1, 2, 2] $ = gelu(x = x);", "-0.0455003 0 0.8413447 8"},
        {"fp32[1, 2, 2] $ = gelu(x = x, mode = string(\"TANH_APPROXIMATION\"));",
         "-0.0454023 0 0.8411920 8"},
        {"fp32[1, 2, 2] $ = gelu(x = x, mode = string(\"SIGMOID_APPROXIMATION\"));",
         "-0.0643414 0 0.8457958 7.9999902"},
        {"fp32[1, 2, 2] $ = softmax(x = x, axis = int32(1));",
         "0.0474259 0.0003354 0.9525741 0.9996646"},
    };
    TestModel *model = build_op_cases("func main<ios18>(fp32[1, 2, 2] x)", cases, COUNT_OF(cases));
    SET_INPUT(model, "x", -2, 0, 1, 8);
    check_op_cases(model, cases, COUNT_OF(cases), 1e-5);
}

TEST(reductions_follow_a_flexible_size)
{
    static const OpCase cases[] = {
        {"fp32 $ = reduce_sum(x = x);", "13"},
        {"fp32[2, 1] $ = reduce_mean(x = x, axes = int32[1]([-1]), keep_dims = bool(true));",
         "0.6666667 3.6666667"},
        {"fp32[?] $ = reduce_mean(x = x, axes = int32[1]([0]));", "3 1 2.5"},
        {"fp32[2] $ = reduce_prod(x = x, axes = int32[1]([1]));", "-6 40"},
        {"fp32[?] $ = reduce_min(x = x, axes = int32[1]([0]));", "1 -2 2"},
        {"fp32 $ = reduce_l1_norm(x = x);", "17"},
        {"fp32 $ = reduce_l2_norm(x = x);", "7.6811457"},
        {"fp32 $ = reduce_sum_square(x = x);", "59"},
        {"fp32 $ = reduce_log_sum(x = x);", "2.5649494"},
        {"fp32[3] $ = reduce_log_sum_exp(x = large, axes = int32[1]([1]));",
         "100.6931472 -inf inf"},
        {"int32[2] $ = reduce_argmax(x = x);", "2 0"},
        {"uint16[2, 1] $ = reduce_argmin(x = x, keep_dims = bool(true), output_dtype = "
         "string(\"uint16\"));",
         "1 2"},
        {"int32[2, ?] $a = cast(x = x, dtype = string(\"int32\")); int32 $ = reduce_mean(x = $a);",
         "2"},
        {"int32[2, ?] $a = cast(x = x, dtype = string(\"int32\")); int32 $ = reduce_l2_norm(x = "
         "$a);",
         "7"},
        {"fp16 $ = reduce_mean(x = h);", "60000"},
        {"fp32[2, ?] $ = cumsum(x = x, axis = int32(1));", "1 -1 2 5 9 11"},
        {"fp32[2, ?] $ = cumsum(x = x, axis = int32(1), exclusive = bool(true), reverse = "
         "bool(true));",
         "1 3 0 6 2 0"},
    };
    TestModel *model = build_op_cases("func main<ios18>(fp32[2, ?] x, fp32[3, 2] large, fp16[2] h) "
                                      "RANGES({\"x\", [[2, 2], [1, 9]]})",
                                      cases, COUNT_OF(cases));
    test_model_reshape(model, "x", (int32_t[]){2, 3});
    SET_INPUT(model, "x", 1, -2, 3, 5, 4, 2);
    SET_INPUT(model, "large", 100, 100, -INFINITY, -INFINITY, INFINITY, 0);
    SET_INPUT(model, "h", 60000, 60000);
    check_op_cases(model, cases, COUNT_OF(cases), 1e-5);
}
