/* The distributions of random tensors. Limits are about five standard errors. */
#include "worked.h"

#include <math.h>

enum {
    DRAWS = 10000,
};

#define SHAPE_OPERAND "shape = int32[1]([10000])"

static double mean_of(const float *x)
{
    double sum = 0;
    for (int i = 0; i < DRAWS; i++) {
        sum += x[i];
    }
    return sum / DRAWS;
}

static double covariance(const float *x, const float *y, int lag)
{
    double sum = 0;
    for (int i = 0; i < DRAWS; i++) {
        sum += (double)x[i] * y[(i + lag) % DRAWS];
    }
    return sum / DRAWS - mean_of(x) * mean_of(y);
}

static double share_within(const float *x, double lowest, double limit)
{
    int count = 0;
    for (int i = 0; i < DRAWS; i++) {
        count += x[i] >= lowest && x[i] < limit;
    }
    return (double)count / DRAWS;
}

TEST(random_tensors_have_their_distributions)
{
    TestModel *model = build_function(
        "(fp32[3] x)",
        "fp32[10000] u = random_uniform(" SHAPE_OPERAND ", seed = int32(1));"
        "fp32[10000] v = random_uniform(" SHAPE_OPERAND ", seed = int32(1));"
        "fp16[10000] coarse = random_uniform(" SHAPE_OPERAND
        ", low = fp16(1020), high = fp16(1024));"
        "fp32[10000] normal = random_normal(" SHAPE_OPERAND ", mean = fp32(3), stddev = fp32(2));"
        "fp32[10000] coin = random_bernoulli(" SHAPE_OPERAND ", prob = fp32(0.2));"
        "fp32[10000] by_odds = random_categorical(x = x, mode = string(\"probs\"), "
        "  size = int32(10000));"
        "fp32[10000] by_logits = random_categorical(x = x, size = int32(10000));",
        "u, v, coarse, normal, coin, by_odds, by_logits");
    SET_INPUT(model, "x", 1, 0, 3);
    test_model_call(model);

    const float *u = test_model_get(model, "u");
    CHECK_NEAR(share_within(u, 0, 1), 1, 0);
    CHECK_NEAR(mean_of(u), 0.5, 0.015);
    CHECK_NEAR(covariance(u, u, 0), 1.0 / 12, 0.004);
    CHECK_NEAR(covariance(u, u, 1), 0, 0.004);
    CHECK_NEAR(covariance(u, test_model_get(model, "v"), 0), 0, 0.004);
    CHECK_NEAR(share_within(test_model_get(model, "coarse"), 1020, 1024), 1, 0);

    const float *normal = test_model_get(model, "normal");
    CHECK_NEAR(mean_of(normal), 3, 0.1);
    CHECK_NEAR(covariance(normal, normal, 0), 4, 0.3);
    CHECK_NEAR(share_within(normal, 1, 5), 0.6827, 0.025);
    CHECK_NEAR(mean_of(test_model_get(model, "coin")), 0.2, 0.02);

    const float *by_odds = test_model_get(model, "by_odds");
    CHECK_NEAR(share_within(by_odds, 1, 2), 0, 0);
    CHECK_NEAR(share_within(by_odds, 2, 3), 0.75, 0.022);
    CHECK_NEAR(share_within(test_model_get(model, "by_logits"), 0, 1),
               exp(1) / (exp(1) + 1 + exp(3)), 0.016);
}
