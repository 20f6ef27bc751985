/* Convolutions against plain loops, and pools against worked values. */
#include "worked.h"

typedef struct {
    bool transposed;
    int groups;
    int inputs; /* these two are channels in each group */
    int outputs;
    int kernel[2];
    int stride[2];
    int dilation[2];
    int pad[4];
} Convolution;

enum {
    CHANNELS = 4,
    WIDTH = 6,
};

static const Convolution convolutions[] = {
    {false, 1, 4, 3, {3, 3}, {1, 1}, {1, 1}, {1, 1, 1, 1}},
    {false, 2, 2, 3, {2, 3}, {2, 1}, {1, 2}, {0, 1, 2, 0}},
    {false, 4, 1, 1, {3, 2}, {2, 3}, {1, 1}, {2, 0, 0, 1}},
    {true, 1, 4, 3, {2, 2}, {2, 2}, {1, 1}, {0, 0, 0, 0}},
    {true, 1, 4, 2, {4, 3}, {2, 2}, {1, 1}, {1, 1, 1, 0}},
    {true, 2, 2, 3, {5, 2}, {3, 4}, {1, 1}, {4, 0, 0, 1}},
    {true, 1, 4, 2, {3, 4}, {4, 3}, {2, 2}, {0, 1, 2, 0}},
    {true, 4, 1, 1, {4, 3}, {2, 1}, {1, 2}, {1, 1, 0, 0}},
};

static int output_size(const Convolution *c, int axis, int input)
{
    const int span = (c->kernel[axis] - 1) * c->dilation[axis] + 1;
    const int padding = axis == 0 ? c->pad[0] + c->pad[1] : c->pad[2] + c->pad[3];
    return c->transposed ? (input - 1) * c->stride[axis] + span - padding
                         : (input + padding - span) / c->stride[axis] + 1;
}

/* Whether a tap joins an input position to an output position. */
static bool joins(const Convolution *c, int axis, int input, int tap, int output)
{
    const int offset = tap * c->dilation[axis] - (axis == 0 ? c->pad[0] : c->pad[2]);
    return c->transposed ? output == input * c->stride[axis] + offset
                         : input == output * c->stride[axis] + offset;
}

static double convolve_at(const Convolution *c, const float *x, int height, const float *weight,
                          int channel, int row, int column)
{
    const int taps = c->kernel[0] * c->kernel[1];
    const int pixels = height * WIDTH;
    double sum = 0;
    for (int i = 0; i < c->inputs; i++) {
        const int input = channel / c->outputs * c->inputs + i;
        const int filter =
            c->transposed ? input * c->outputs + channel % c->outputs : channel * c->inputs + i;
        for (int tap = 0; tap < taps; tap++) {
            for (int pixel = 0; pixel < pixels; pixel++) {
                if (joins(c, 0, pixel / WIDTH, tap / c->kernel[1], row) &&
                    joins(c, 1, pixel % WIDTH, tap % c->kernel[1], column)) {
                    sum += (double)x[input * pixels + pixel] * weight[filter * taps + tap];
                }
            }
        }
    }
    return sum;
}

static const char *convolution_op(const Convolution *c, const float **weight, const float **bias)
{
    const int outputs = c->groups * c->outputs;
    const int dims[] = {c->transposed ? CHANNELS : outputs, c->transposed ? c->outputs : c->inputs,
                        c->kernel[0], c->kernel[1]};
    const char *weight_text = random_literal(4, dims, weight);
    return string_format("%s(x = x, weight = %s, bias = %s, groups = int32(%d), strides = "
                         "int32[2](%s), dilations = int32[2](%s), pad = int32[4](%s), pad_type = "
                         "string(\"custom\"))",
                         c->transposed ? "conv_transpose" : "conv", weight_text,
                         random_literal(1, &outputs, bias), c->groups, integer_list(2, c->stride),
                         integer_list(2, c->dilation), integer_list(4, c->pad));
}

TEST(convolutions_match_plain_loops_at_every_size)
{
    const float *weights[COUNT_OF(convolutions)];
    const float *biases[COUNT_OF(convolutions)];
    StringList names = {0};
    Text body = {0};
    for (int i = 0; i < COUNT_OF(convolutions); i++) {
        LIST_PUSH(names, string_format("y%d", i));
        text_format(&body, "fp32[1, ?, ?, ?] y%d = %s;\n", i,
                    convolution_op(&convolutions[i], &weights[i], &biases[i]));
    }
    TestModel *model =
        build_function("(fp32[1, 4, ?, 6] x) RANGES({\"x\", [[1, 1], [4, 4], [1, 5], [6, 6]]})",
                       text_string(&body), string_join(&names, ", "));
    for (int height = 1; height <= 5; height++) {
        test_model_reshape(model, "x", (const int32_t[]){1, CHANNELS, height, WIDTH});
        const float *x = set_random_input(model, "x");
        test_model_call(model);
        for (int i = 0; i < COUNT_OF(convolutions); i++) {
            const Convolution *c = &convolutions[i];
            const int rows = output_size(c, 0, height);
            const int columns = output_size(c, 1, WIDTH);
            const int count = c->groups * c->outputs * rows * columns;
            double *want = NEW_ARRAY(double, count);
            for (int at = 0; at < count; at++) {
                const int channel = at / columns / rows;
                want[at] = biases[i][channel] + convolve_at(c, x, height, weights[i], channel,
                                                            at / columns % rows, at % columns);
            }
            check_all_near(model, names.items[i], want, (size_t)count);
        }
    }
}

static int convolutions_for(int kernel, int stride)
{
    const Graph *graph = lower_shorthand(
        string_format("func main<ios18>(fp32[1, 4, 9] x, fp32[4, 1, %d] w) { fp32[1, 1, ?] y = "
                      "conv_transpose(x = x, weight = w, strides = int32[1]([%d])); } -> (y);",
                      kernel, stride),
        NULL);
    return count_body_nodes(graph, NODE_CONVOLVE) + count_body_nodes(graph, NODE_MATMUL);
}

TEST(a_large_transposed_stride_takes_at_most_two_convolutions)
{
    CHECK_INTEGER(convolutions_for(1024, 256), 1);
    CHECK_INTEGER(convolutions_for(400, 160), 2);
    CHECK_INTEGER(convolutions_for(3, 1000), 1);
}

#define WINDOW(kernel, stride, type) \
    "kernel_sizes = int32[1]([" #kernel "]), strides = int32[1]([" #stride "]), " PAD_TYPE(type)
#define PAD_TYPE(type) "pad_type = string(\"" type "\")"
#define PAD_BY_ONE ", pad = int32[2]([1, 1])"
#define CEIL ", ceil_mode = bool(true)"
#define EXCLUDE ", exclude_padding_from_average = bool(true)"
#define TAPS "weight = fp32[1, 1, 2]([[[1, 10]]]), "

TEST(padding_and_pools_give_worked_values)
{
    static const WorkedInput inputs[] = {
        {"fp32[1, 1, 5]", "x", "1 2 3 4 5"},
        {"fp32[1, 1, 3]", "low", "-3 -4 -12"},
        {"fp32[1, 2, 2, 2]", "image", "1 2 3 4 5 6 7 8"},
        {0},
    };
    static const WorkedOp ops[] = {
        {"fp32[1, 1, 5]", "conv(x = x, " TAPS PAD_TYPE("same") ")", "21 32 43 54 5"},
        {"fp32[1, 1, 5]", "conv(x = x, " TAPS PAD_TYPE("same_lower") ")", "10 21 32 43 54"},
        {"fp32[1, 1, 3]", "conv(x = x, weight = low)", "-47 -66 -85"},
        {"fp32[1, 1, 5]", "conv_transpose(x = x, " TAPS PAD_TYPE("same") ")", "1 12 23 34 45"},
        {"fp32[1, 1, 6]",
         "conv_transpose(x = low, " TAPS "bias = fp32[1]([1]), output_shape = int32[3]([1, 1, 6]))",
         "-2 -33 -51 -119 1 1"},
        {"fp32[1, 1, 4]", "max_pool(x = low, " WINDOW(2, 1, "custom") PAD_BY_ONE ")",
         "-3 -3 -4 -12"},
        {"fp32[1, 1, 3]", "max_pool(x = x, " WINDOW(2, 2, "valid") CEIL ")", "2 4 5"},
        /* A fourth window would start in the padding. */
        {"fp32[1, 1, 3]", "max_pool(x = x, " WINDOW(2, 2, "custom") PAD_BY_ONE CEIL ")", "1 3 5"},
        {"fp32[1, 1, 3]", "avg_pool(x = x, " WINDOW(2, 2, "same") ")", "1.5 3.5 2.5"},
        {"fp32[1, 1, 3]", "avg_pool(x = x, " WINDOW(2, 2, "same_lower") EXCLUDE ")", "1 2.5 4.5"},
        /* The last window has 4, 5 and padding, and one position that counts for nothing. */
        {"fp32[1, 1, 3]", "avg_pool(x = x, " WINDOW(4, 2, "custom") PAD_BY_ONE CEIL ")",
         "1.5 3.5 3"},
        {"fp32[1, 1, 2]", "l2_pool(x = low, " WINDOW(2, 2, "same") ")", "5 12"},
        {"fp32[1, 2, 1, 1]", "avg_pool(x = image, kernel_sizes = int32[2]([2, 2]))", "2.5 6.5"},
        {"fp32[1, 2, 2, 1]", "max_pool(x = image, kernel_sizes = int32[2]([1, 2]))", "2 4 6 8"},
        {"fp32[1, 2, 2, 2]",
         "avg_pool(x = image, kernel_sizes = int32[2]([2, 2]), " PAD_TYPE("same") EXCLUDE ")",
         "2.5 3 3.5 4 6.5 7 7.5 8"},
        {0},
    };
    check_worked_ops(inputs, ops);
}

TEST(an_input_shorter_than_the_kernel_is_an_error_return)
{
    TestModel *model =
        build_function("(fp32[1, 1, ?] x) RANGES({\"x\", [[1, 1], [1, 1], [1, 9]]})",
                       "fp32[1, 1, ?] y = max_pool(x = x, " WINDOW(3, 2, "valid") ");", "y");
    test_model_reshape(model, "x", (const int32_t[]){1, 1, 2});
    CHECK_INTEGER(test_model_try(model), MILRT_BAD_SHAPE);
    test_model_reshape(model, "x", (const int32_t[]){1, 1, 4});
    SET_INPUT(model, "x", 1, 3, 2, 9);
    test_model_call(model);
    CHECK_OUTPUT(model, "y", 0, 3);
}
