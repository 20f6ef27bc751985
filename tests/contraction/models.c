/* Contractions in compiled models, whose memory is planned for every size within the bounds. */
#include "support/model.h"
#include "support/test.h"

enum {
    DEPTH = 70,
    ROWS = 40,
    MOST_TOKENS = 300
};

static int weight_at(int matrix, int row, int k)
{
    return (matrix * 5 + row * 7 + k * k) % 13 - 6;
}

static const char *linear_text(int matrix, int rows, const char *tokens)
{
    Text values = {0};
    for (int i = 0; i < rows * DEPTH; i++) {
        text_format(&values, "%s%d", i == 0 ? "" : ", ", weight_at(matrix, i / DEPTH, i % DEPTH));
    }
    return string_format(
        "tensor<fp16, [%s, %d]> y%d = linear(x = x, weight = tensor<fp16, [%d, %d]>([%s]));\n",
        tokens, rows, matrix, rows, DEPTH, text_string(&values));
}

static void check_linear(const TestModel *model, int matrix, int rows, int tokens)
{
    const float *x = test_model_get(model, "x");
    double *want = NEW_ARRAY(double, tokens *rows);
    for (int i = 0; i < tokens * rows; i++) {
        for (int k = 0; k < DEPTH; k++) {
            want[i] += (double)x[i / rows * DEPTH + k] * weight_at(matrix, i % rows, k);
        }
    }
    const float *got = test_model_get(model, string_format("y%d", matrix));
    CHECK(signal_to_noise(got, want, (size_t)tokens * (size_t)rows) > 68);
}

static void call_with_random_tokens(TestModel *model, int tokens)
{
    float *x = NEW_ARRAY(float, tokens *DEPTH);
    for (int i = 0; i < tokens * DEPTH; i++) {
        x[i] = random_normal();
    }
    test_model_set(model, "x", x);
    test_model_call(model);
}

TEST(a_flexible_contraction_takes_each_of_its_ways_within_one_plan)
{
    const char *mil = string_format(
        "program(1.3) { func main<ios18>(tensor<fp16, [?, %d]> x) [FlexibleShapeInformation = "
        "tuple<tuple<string, dict<string, tensor<int32, [?]>>>, tuple<string, dict<string, "
        "list<tensor<int32, [2]>, ?>>>>(((\"DefaultShapes\", {{\"x\", [1, %d]}}), (\"RangeDims\", "
        "{{\"x\", [[1, %d], [%d, %d]]}})))] { %s %s } -> (y0, y1); }",
        DEPTH, DEPTH, MOST_TOKENS, DEPTH, DEPTH, linear_text(0, ROWS, "?"),
        linear_text(1, 4 * ROWS, "?"));
    TestModel *model = test_model_build(mil, "");
    static const int32_t counts[] = {1, 3, 8, 9, 12, 13, 2 * ROWS - 1, 2 * ROWS, MOST_TOKENS};
    for (int i = 0; i < COUNT_OF(counts); i++) {
        model->context.threads = 1 + i % 3;
        test_model_reshape(model, "x", (int32_t[]){counts[i], DEPTH});
        call_with_random_tokens(model, counts[i]);
        check_linear(model, 0, ROWS, counts[i]);
        check_linear(model, 1, 4 * ROWS, counts[i]);
    }
}

/* The second has too few rows for integers, so the tokens are packed anew twice. */
TEST(contractions_of_one_input_share_its_packing)
{
    static const int rows[] = {ROWS, 20, ROWS, 2 * ROWS};
    Text body = {0};
    for (int i = 0; i < COUNT_OF(rows); i++) {
        text_add(&body, linear_text(i, rows[i], "30"));
    }
    const char *mil = mil_main(string_format("tensor<fp16, [30, %d]> x", DEPTH), text_string(&body),
                               "y0, y1, y2, y3");
    TestModel *model = test_model_build(mil, "");
    call_with_random_tokens(model, 30);
    for (int i = 0; i < COUNT_OF(rows); i++) {
        check_linear(model, i, rows[i], 30);
    }
    write_file("model.mil", mil);
    MILC_OK("compile", "model.mil", "-o", "out");
    CHECK_CONTAINS(read_file("out/model.c"), ".already_packed = true");
}
