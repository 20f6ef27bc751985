/* What milc says about layers whose shapes or parameters do not fit. */
#include "shorthand.h"

#define FILTER "weight = fp32[1, 2, 1]([[[1], [2]]])"
#define CELL "initial_h = one, weight_ih = fp32[1, 1]([[1]]), weight_hh = fp32[1, 1]([[1]])"
#define SAMPLING                                                                                  \
    "sampling_mode = string(\"bilinear\"), padding_mode = string(\"constant\"), padding_value = " \
    "fp32(0), coordinates_mode = string(\"unnormalized\"), align_corners = bool(true)"

/* Each op fails before its result is compared with the declared type. */
static const struct {
    const char *op;
    const char *message;
} refusals[] = {
    {"linear(x = m, weight = fp32[1, 2]([[1, 2]]))",
     "weight expects 2 input features, but x ('m', fp32[2, 3]) has 3"},
    {"linear(x = one, weight = fp32[1, 1]([[1]]), bias = fp32[2]([1, 2]))",
     "bias (fp32[2]) must have the shape [1]"},
    {"matmul(x = m, y = m)", "has size 3 and that of y ('m', fp32[2, 3]) has size 2"},
    {"matmul(x = m, y = h)", "may differ in type only if just one is a constant"},
    {"einsum(values = (m, m), equation = string(\"ij,kj->ik\"))",
     "the equation is 'ij,kj->ik', but must be 'nchw,nwhu->nchu' or 'chw,whu->chu'"},
    {"einsum(values = (m, m), equation = string(\"chw,whu->chu\"))", "two values of rank 3"},
    {"einsum(values = (x, x), equation = string(\"chw,whu->chu\"))", "have sizes 4 and 1"},
    {"scaled_dot_product_attention(query = x, key = x, value = x, attn_mask = m)",
     "does not broadcast to the scores, of shape [1, 2, 2]"},
    {"conv(x = x, weight = fp32[1, 1, 1]([[[1]]]))",
     "conv 'y': weight expects 1 input channels, but x ('x', fp32[1, 2, 4]) has 2"},
    {"conv(x = m, " FILTER ")", "must have rank 3 to 5"},
    {"conv(x = x, " FILTER ", groups = int32(0))", "groups is 0, but must be a positive divisor"},
    {"conv(x = x, " FILTER ", groups = int32(2))", "groups is 2, but must be a positive divisor"},
    {"conv(x = x, " FILTER ", strides = int32[1]([0]))", "strides must be at least 1, but holds 0"},
    {"conv(x = x, " FILTER ", pad_type = string(\"custom\"), pad = int32[2]([0, -1]))",
     "pad must be at least 0, but holds -1"},
    {"conv(x = x, " FILTER ", pad_type = string(\"full\"))", "same_lower"},
    {"conv(x = x, weight = x, dilations = int32[1]([2]))",
     "the kernel spans 7 positions, but axis 2 of x ('x', fp32[1, 2, 4]) has only 4"},
    {"conv_transpose(x = row, " FILTER ", output_shape = int32[3]([1, 3, 4]))",
     "output_shape has 3 channels, but weight gives 2"},
    {"conv_transpose(x = row, " FILTER ", pad_type = string(\"custom\"), pad = int32[2]([3, 3]))",
     "axis 2 of the result would have size -2"},
    {"conv_transpose(x = row, weight = wide, strides = int32[1]([9001]), "
     "dilations = int32[1]([2]))",
     "would take more than 4096 convolutions"},
    {"conv_quantized(x = x, weight = codes)", "older neural-network format"},
    {"max_pool(x = x, kernel_sizes = int32[1]([2]), pad_type = string(\"same\"), "
     "ceil_mode = bool(true))",
     "ceil_mode needs the pad_type 'valid' or 'custom'"},
    {"layer_norm(x = m, gamma = fp32[3]([1, 1, 1]))", "gamma (fp32[3]) must have the shape [2, 3]"},
    {"local_response_norm(x = x, size = int32(0))", "size must be at least 1, but is 0"},
    {"rnn(x = x, " CELL ")", "weight_ih expects 1 input features"},
    {"gru(x = single, " CELL ")", "weight_ih (fp32[1, 1]) must have the shape [3, 1]"},
    {"rnn(x = single, " CELL ", direction = string(\"bidirectional\"))", "reverse"},
    {"rnn(x = single, " CELL ", activation = string(\"swish\"))", "hard_sigmoid"},
    {"lstm(x = single, initial_h = pair, initial_c = pair, direction = string(\"bidirectional\"), "
     "weight_ih = fp32[4, 1]([[1], [1], [1], [1]]), weight_hh = fp32[4, 1]([[1], [1], [1], [1]]))",
     "needs weight_ih_back and weight_hh_back"},
    {"resize_bilinear(x = x, target_size_width = int32(0))",
     "target_size_width must be at least 1, but is 0"},
    {"upsample_bilinear(x = x, scale_factor_width = fp32(-1))", "must be a positive number"},
    {"upsample_bilinear(x = x, half_pixel_centers = bool(true))", "cannot both be true"},
    {"resize(x = x, shape = int32[1]([2]), resized_dims = uint32(2))",
     "resized_dims is 2, but shape has 1 entries"},
    {"crop_resize(x = image, boxes = fp32[2, 4]([[0, 0, 1, 1], [0, 0, 1, 1]]))",
     "without box_indices each box needs its own image"},
    {"resample(x = image, coordinates = image, " SAMPLING ")", "must have the shape [1, 2, 3, 2]"},
    {"affine(x = image, transform_matrix = m, output_height = int32(1), "
     "output_width = int32(1), " SAMPLING ")",
     "must have one row, or one for each image"},
    {"topk(x = m, k = int32(4))", "k is 4, but axis 1 of x ('m', fp32[2, 3]) has 3 entries"},
    {"non_maximum_suppression(boxes = x, scores = x, iou_threshold = fp32(0.5), "
     "max_boxes = int32(1))",
     "must have the shape [1, 4, 4]"},
    {"random_uniform(shape = int32[1]([2]), low = fp32(2))", "low is 2, and must not exceed high"},
    {"random_categorical(x = m, size = int32(-1))", "size must not be negative"},
    {"dequantize(input = codes, scale = fp32[2]([1, 2]))", "is not a scalar, so it needs an axis"},
    {"dequantize(input = codes, scale = fp32(1), zero_point = uint8(1))",
     "must have the type of the quantized values, int8"},
};

TEST(layers_that_do_not_fit_say_why)
{
    for (int i = 0; i < COUNT_OF(refusals); i++) {
        const char *function = string_format(
            "func main<ios18>(fp32[2, 3] m, fp16[3] h, fp32[1, 1] one, fp32[1, 2] pair, "
            "fp32[1, 2, 4] x, fp32[1, 1, 4] row, fp32[1, 1, 1] single, fp32[1, 1, 5000] wide, "
            "fp32[1, 2, 3, 3] image, int8[2] codes) { fp32[1] y = %s; } -> (y);",
            refusals[i].op);
        CHECK_CONTAINS(refusal_of_shorthand(function, NULL), refusals[i].message);
    }
}
