/* Sizes that do not fit the 32 bits in which kernels count. */
#include "support/model.h"

TEST(a_window_that_reaches_too_far_is_refused)
{
    const char *body =
        "tensor<fp32, [?, ?, ?]> y = conv(x = x, weight = w, pad_type = string(\"custom\"),"
        " pad = tensor<int32, [2]>([2147483647, 2147483647]),"
        " strides = tensor<int32, [1]>([2147483647]));";
    const char *mil = mil_main("tensor<fp32, [1, 1, 4]> x, tensor<fp32, [1, 1, 2]> w", body, "y");
    CHECK_CONTAINS(compile_errors(mil, NULL), "conv 'y': a stride of 2147483647");
}

TEST(an_empty_tensor_with_too_long_an_axis_is_refused)
{
    const char *body =
        "tensor<fp32, [?, ?]> y = tile(x = x, reps = tensor<int32, [2]>([1, 65536]));";
    const char *mil = mil_main("tensor<fp32, [0, 65536]> x", body, "y");
    CHECK_CONTAINS(compile_errors(mil, NULL), "2147483647");
}

TEST(a_run_time_extent_beyond_32_bits_is_an_error_return)
{
    const char *body =
        "tensor<fp32, [?, 1]> column = expand_dims(x = x, axes = tensor<int32, [1]>([1]));\n"
        "tensor<fp32, [?, ?]> pairs = mul(x = column, y = x);\n"
        "tensor<fp32, []> y = reduce_sum(x = pairs);";
    TestModel *model =
        test_model_build(mil_main("tensor<fp32, [?]> x", body, "y"), "--default-bound 65536");
    test_model_reshape(model, "x", (const int32_t[]){3});
    SET_INPUT(model, "x", 1, 2, 3);
    test_model_call(model);
    CHECK_OUTPUT(model, "y", 0, 36);
    test_model_reshape(model, "x", (const int32_t[]){65536});
    CHECK_INTEGER(test_model_try(model), MILRT_BAD_SHAPE);
}
