/* Which convolutions take Winograd's algorithm, and that they give what the direct kernel does. */
#include "ops/shorthand.h"
#include "support/model.h"

#include <string.h>

enum {
    CHANNELS = 16,
    WEIGHTS = CHANNELS * CHANNELS * 9
};

static const char *const SAME = "pad_type = string(\"same\")";

static const char *random_literal(const char *type, bool whole)
{
    Text text = {0};
    text_format(&text, "%s[16, 16, 3, 3]([", type);
    for (int i = 0; i < WEIGHTS; i++) {
        const double number = whole ? (double)random_below(100) : random_normal();
        text_format(&text, "%s%.*f", i > 0 ? ", " : "", whole ? 0 : 4, number);
    }
    text_add(&text, "])");
    return text_string(&text);
}

/* `body` defines `a` and `w` from `x`. The convolution keeps the shape. */
static bool takes_winograd(int side, const char *body, const char *arguments,
                           const Options *options)
{
    const char *type = string_format("fp32[1, 16, %d, %d]", side, side);
    const char *function = string_format(
        "func main<ios18>(%s x) { %s a = %s; %s y = conv(x = a, weight = w, %s); } -> (y);", type,
        type, body, type, arguments);
    const Compilation *compilation = compile_text(program_from_shorthand(function), options);
    const Procedure *procedure = compilation->procedures.items[0];
    bool found = false;
    for (int i = 0; i < procedure->steps.count; i++) {
        const Step *step = procedure->steps.items[i];
        found |= step->kind == STEP_KERNEL && string_equal(step->kernel, "winograd");
    }
    return found;
}

TEST(winograd_is_for_large_plain_convolutions_with_dense_weights)
{
    const char *dense =
        string_format("fp32[16, 16, 3, 3] w = const()[val = %s]", random_literal("fp32", false));
    const char *quantized =
        string_format("fp32[16, 16, 3, 3] w = constexpr_blockwise_shift_scale(data = %s, "
                      "scale = fp32[1, 1, 1, 1]([0.5]))",
                      random_literal("int8", true));
    const char *plain = string_format("relu(x = x); %s", dense);
    const Options small = {.name = "model", .target = {"cortex-m4", .microcontroller = true}};
    CHECK(takes_winograd(40, plain, SAME, NULL));
    CHECK(!takes_winograd(3, plain, SAME, NULL));
    CHECK(!takes_winograd(40, plain, SAME, &small));
    CHECK(
        !takes_winograd(40, plain, string_format("%s, dilations = int32[2]([1, 2])", SAME), NULL));
    CHECK(!takes_winograd(40, string_format("exp(x = x); %s", dense), SAME, NULL));
    CHECK(!takes_winograd(40, string_format("relu(x = x); %s", quantized), SAME, NULL));
}

static float *random_normals(size_t count)
{
    float *values = NEW_ARRAY(float, count);
    for (size_t i = 0; i < count; i++) {
        values[i] = random_normal();
    }
    return values;
}

/* Weights that depend on an input take the direct kernel. */
TEST(winograd_matches_the_direct_kernel_at_run_time_sizes)
{
    static const int32_t shapes[][4] = {{1, 16, 1, 1}, {3, 16, 40, 37}, {2, 16, 6, 19}};
    const char *program = program_from_shorthand(string_format(
        "func main<ios18>(fp32[?, 16, ?, ?] x, fp32[1] one) "
        "RANGES({\"x\", [[1, 3], [16, 16], [1, 40], [1, 37]]}) {"
        "fp32[16, 16, 3, 3] w = const()[val = %s]; fp32[16, 16, 3, 3] v = mul(x = w, y = one);"
        "fp32[?, 16, ?, ?] a = conv(x = x, weight = w, %s); fp32[?, 16, ?, ?] y = silu(x = a);"
        "fp32[?, 16, ?, ?] b = conv(x = x, weight = v, %s); fp32[?, 16, ?, ?] z = silu(x = b);"
        "} -> (y, z);",
        random_literal("fp32", false), SAME, SAME));
    TestModel *model = test_model_build(program, "");
    SET_INPUT(model, "one", 1);
    for (int i = 0; i < COUNT_OF(shapes); i++) {
        test_model_reshape(model, "x", shapes[i]);
        test_model_set(model, "x", random_normals(test_model_count(model, "x")));
        model->context.threads = i + 1;
        test_model_call(model);
        const size_t count = test_model_count(model, "y");
        const float *got = test_model_get(model, "y");
        const float *direct = test_model_get(model, "z");
        double *want = NEW_ARRAY(double, count);
        for (size_t j = 0; j < count; j++) {
            want[j] = direct[j];
        }
        CHECK(signal_to_noise(got, want, count) > 110);
        CHECK(memcmp(got, direct, count * sizeof *got) != 0); /* else one kernel gave both */
    }
}
