/* The routines that formulas call, against libm's doubles and plain C. */
#include "core/arrays.h"
#include "rig.h"

#include <float.h>

enum {
    SAMPLES = 1501
};

static const float edges[] = {
    0.0F,    -0.0F,    1.0F,      -1.0F,    0.5F,       -0.5F,     1.5F,     2.5F,  -2.5F,
    2.0F,    3.0F,     -3.0F,     1e-20F,   -1e-20F,    1e-5F,     88.5F,    89.0F, -86.0F,
    -104.0F, 65504.0F, -65504.0F, 65520.0F, 8388609.0F, 0x1p31F,   -0x1p31F, 3e9F,  -3e9F,
    1e30F,   -1e30F,   FLT_MAX,   -FLT_MAX, INFINITY,   -INFINITY, NAN};
static const int32_t integer_edges[] = {0,  1,  -1, 2,     -2,        3,        7,
                                        -7, 31, 40, 65537, INT32_MAX, INT32_MIN};
enum {
    EDGES = sizeof edges / sizeof *edges,
    INTEGER_EDGES = sizeof integer_edges / sizeof *integer_edges,
    LENGTH = 1504
};
_Static_assert(EDGES *EDGES <= SAMPLES, "every pair of edges fits in a strip");

/* Four strips, for the instruction set of a rig. */
static milrt_strips strips_of(Rig *rig, int32_t count)
{
    const uint16_t buffer = rig_buffer(rig, sizeof(float) * 4 * LENGTH);
    milrt_strips s = milrt_scalar_strips(rig->memory[buffer], LENGTH, count);
    s.run = &rig->run;
    return s;
}

/* Routines know nothing of threads, or of the plan's strips. */
static bool next_isa(Rig *rig)
{
    rig_clear(rig);
    rig->setting = (rig->setting + 2) / 3 * 3;
    return rig_next(rig);
}

static void check_lane(const char *name, double x, double y, float got, double want,
                       double relative, double absolute)
{
    const bool same = got == (float)want || (isnan(got) && isnan(want));
    if (!same && !(isfinite(want) && fabs(got - want) <= relative * fabs(want) + absolute)) {
        FAIL("%s(%.9g, %.9g) is %.9g, not %.9g", name, x, y, (double)got, want);
    }
}

static double times_gate(double x, double gate)
{
    return gate == 0 ? 0 : x * gate;
}

static double exact_sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

static double exact_silu(double x)
{
    return times_gate(x, exact_sigmoid(x));
}

static double exact_gelu(double x)
{
    return times_gate(x, erfc(-x / sqrt(2)) / 2);
}

static double exact_gelu_tanh(double x)
{
    return times_gate(x, exact_sigmoid(2 * 0.7978845608028654 * (x + 0.044715 * x * x * x)));
}

static double exact_softplus(double x)
{
    return x > 0 ? x + log1p(exp(-x)) : log1p(exp(x));
}

static double exact_round_f16(double x)
{
    return milrt_f16_to_float(milrt_f16_from_float((float)x));
}

TEST(unary_routines_match_libm)
{
    static const struct {
        const char *name;
        milrt_unary *routine;
        double (*exact)(double);
        float range;
        double relative;
        double absolute;
    } cases[] = {
        {"abs", milrt_abs, fabs, 9, 0, 0},
        {"sqrt", milrt_sqrt, sqrt, 99, 0, 0},
        {"exp", milrt_exp, exp, 90, 3e-7, 2e-38},
        {"log", milrt_log, log, 4, 4e-7, 0},
        {"erf", milrt_erf, erf, 5, 6e-7, 0},
        {"floor", milrt_floor, floor, 9, 0, 0},
        {"ceil", milrt_ceil, ceil, 9, 0, 0},
        {"rint", milrt_rint, rint, 9, 0, 0},
        {"tanh", milrt_tanh, tanh, 11, 6e-7, 0},
        {"sigmoid", milrt_sigmoid, exact_sigmoid, 90, 5e-7, 2e-38},
        {"silu", milrt_silu, exact_silu, 90, 5e-7, 2e-36},
        {"gelu", milrt_gelu, exact_gelu, 9, 2e-6, 1e-8},
        {"gelu_tanh", milrt_gelu_tanh, exact_gelu_tanh, 12, 1e-6, 1e-8},
        {"softplus", milrt_softplus, exact_softplus, 90, 6e-7, 2e-38},
        {"sin", milrt_sin, sin, 7, 3e-7, 0},
        {"sin", milrt_sin, sin, 40000, 3e-7, 1e-9},
        {"cos", milrt_cos, cos, 7, 3e-7, 0},
        {"cos", milrt_cos, cos, 40000, 3e-7, 1e-9},
        {"tan", milrt_tan, tan, 9, 0, 0},
        {"asin", milrt_asin, asin, 1, 0, 0},
        {"acos", milrt_acos, acos, 1, 0, 0},
        {"atan", milrt_atan, atan, 9, 0, 0},
        {"sinh", milrt_sinh, sinh, 9, 0, 0},
        {"cosh", milrt_cosh, cosh, 9, 0, 0},
        {"atanh", milrt_atanh, atanh, 1, 0, 0},
        {"round_f16", milrt_round_f16, exact_round_f16, 1e-3F, 0, 0},
    };
    for (Rig rig = {0}; next_isa(&rig);) {
        const milrt_strips s = strips_of(&rig, SAMPLES);
        for (size_t c = 0; c < sizeof cases / sizeof *cases; c++) {
            for (int i = 0; i < SAMPLES; i++) {
                const float range = i % 3 == 0 ? cases[c].range / 32 : cases[c].range;
                s.lanes[i] = i < EDGES ? edges[i] : range * rig_uniform(&rig);
            }
            cases[c].routine(&s, 1, 0);
            for (int i = 0; i < SAMPLES; i++) {
                check_lane(cases[c].name, s.lanes[i], 0, strip_lanes(&s, 1)[i],
                           cases[c].exact(s.lanes[i]), cases[c].relative, cases[c].absolute);
            }
        }
    }
}

TEST(routines_are_exact_at_landmarks)
{
    static const struct {
        milrt_unary *routine;
        float x;
        float y;
    } cases[] = {
        {milrt_exp, 0, 1},        {milrt_exp, -INFINITY, 0}, {milrt_exp, -65504, 0},
        {milrt_log, 1, 0},        {milrt_tanh, 20, 1},       {milrt_erf, -6, -1},
        {milrt_sigmoid, 0, 0.5F}, {milrt_sigmoid, 30, 1},    {milrt_sigmoid, -INFINITY, 0},
        {milrt_cos, 0, 1},        {milrt_gelu, 0, 0},        {milrt_gelu, 8, 8},
    };
    for (Rig rig = {0}; next_isa(&rig);) {
        const milrt_strips s = strips_of(&rig, 1);
        for (size_t c = 0; c < sizeof cases / sizeof *cases; c++) {
            milrt_fill(&s, 0, cases[c].x);
            cases[c].routine(&s, 0, 0);
            CHECK_NEAR(s.lanes[0], cases[c].y, 0);
        }
        milrt_fill_int(&s, 0, 3); /* the bits of a subnormal */
        milrt_log(&s, 0, 0);
        CHECK_NEAR(s.lanes[0], log(3 * 0x1p-149), 2e-5);
    }
}

/* Strips 0 and 1 get every pair of edges, and then random pairs. */
static void fill_pairs(Rig *rig, const milrt_strips *s)
{
    for (int i = 0; i < SAMPLES; i++) {
        const bool edge = i < EDGES * EDGES;
        strip_lanes(s, 0)[i] = edge ? edges[i / EDGES] : 9 * rig_uniform(rig);
        const float random = 9 * rig_uniform(rig);
        strip_lanes(s, 1)[i] = edge ? edges[i % EDGES] : i % 2 ? random : rintf(random);
    }
}

TEST(binary_routines_match_c)
{
    static milrt_binary *const routines[] = {milrt_add, milrt_sub, milrt_mul, milrt_div,
                                             milrt_min, milrt_max, milrt_pow};
    static const char *const names[] = {"add", "sub", "mul", "div", "min", "max", "pow"};
    for (Rig rig = {0}; next_isa(&rig);) {
        const milrt_strips s = strips_of(&rig, SAMPLES);
        fill_pairs(&rig, &s);
        for (int c = 0; c < 7; c++) {
            routines[c](&s, 2, 0, 1);
            for (int i = 0; i < SAMPLES; i++) {
                const double x = strip_lanes(&s, 0)[i];
                const double y = strip_lanes(&s, 1)[i];
                const bool unordered = isnan(x) || isnan(y);
                const double wants[] = {x + y,
                                        x - y,
                                        x * y,
                                        x / y,
                                        unordered ? NAN : fmin(x, y),
                                        unordered ? NAN : fmax(x, y),
                                        pow(x, y)};
                check_lane(names[c], x, y, strip_lanes(&s, 2)[i], wants[c],
                           routines[c] == milrt_pow ? 2e-6 : 0, FLT_MIN);
            }
        }
    }
}

TEST(comparisons_and_select_match_c)
{
    static milrt_binary *const routines[] = {milrt_equal, milrt_not_equal, milrt_less,
                                             milrt_less_equal};
    for (Rig rig = {0}; next_isa(&rig);) {
        const milrt_strips s = strips_of(&rig, SAMPLES);
        fill_pairs(&rig, &s);
        for (int c = 0; c < 4; c++) {
            routines[c](&s, 2, 0, 1);
            milrt_select(&s, 3, 2, 0, 1);
            for (int i = 0; i < SAMPLES; i++) {
                const float x = strip_lanes(&s, 0)[i];
                const float y = strip_lanes(&s, 1)[i];
                const bool wants[] = {x == y, x != y, x < y, x <= y};
                CHECK_INTEGER(strip_words(&s, 2)[i], wants[c]);
                CHECK_INTEGER(strip_words(&s, 3)[i], strip_words(&s, wants[c] ? 0 : 1)[i]);
            }
        }
    }
}

TEST(routines_with_a_number_keep_nan)
{
    static milrt_with_number *const routines[] = {milrt_add_number, milrt_mul_number,
                                                  milrt_min_number, milrt_max_number,
                                                  milrt_leaky_relu, milrt_capped_relu};
    for (Rig rig = {0}; next_isa(&rig);) {
        const milrt_strips s = strips_of(&rig, EDGES);
        memcpy(s.lanes, edges, sizeof edges);
        for (int c = 0; c < COUNT_OF(routines); c++) {
            routines[c](&s, 1, 0, 0.25F);
            for (int i = 0; i < EDGES; i++) {
                const float x = edges[i];
                const float wants[] = {x + 0.25F,         x / 4,
                                       fminf(x, 0.25F),   fmaxf(x, 0.25F),
                                       x < 0 ? x / 4 : x, fminf(fmaxf(x, 0), 0.25F)};
                CHECK_NEAR(strip_lanes(&s, 1)[i], isnan(x) ? x : wants[c], 0);
            }
        }
    }
}

static int64_t wrapped_power(int64_t base, int64_t exponent)
{
    if (llabs(base) == 1) {
        return exponent % 2 == 0 ? 1 : base;
    }
    if (exponent < 0) {
        return 0;
    }
    const uint32_t half = exponent > 1 ? (uint32_t)wrapped_power(base, exponent / 2) : 1;
    return half * half * (exponent % 2 ? (uint32_t)base : 1);
}

TEST(integer_routines_wrap)
{
    static milrt_binary *const routines[] = {
        milrt_add_int,       milrt_sub_int,       milrt_mul_int,  milrt_div_int,
        milrt_floor_div_int, milrt_min_int,       milrt_max_int,  milrt_pow_int,
        milrt_equal_int,     milrt_not_equal_int, milrt_less_int, milrt_less_equal_int};
    for (Rig rig = {0}; next_isa(&rig);) {
        const milrt_strips s = strips_of(&rig, INTEGER_EDGES * INTEGER_EDGES);
        for (int i = 0; i < s.count; i++) {
            strip_words(&s, 0)[i] = integer_edges[i / INTEGER_EDGES];
            strip_words(&s, 1)[i] = integer_edges[i % INTEGER_EDGES];
        }
        for (int c = 0; c < 12; c++) {
            routines[c](&s, 2, 0, 1);
            for (int i = 0; i < s.count; i++) {
                const int64_t x = strip_words(&s, 0)[i];
                const int64_t y = strip_words(&s, 1)[i];
                const int64_t wants[] = {x + y,
                                         x - y,
                                         x * y,
                                         y ? x / y : 0,
                                         milrt_quotient(x, y),
                                         milrt_smaller(x, y),
                                         milrt_larger(x, y),
                                         wrapped_power(x, y),
                                         x == y,
                                         x != y,
                                         x < y,
                                         x <= y};
                CHECK_INTEGER((uint32_t)strip_words(&s, 2)[i], (uint32_t)wants[c]);
            }
        }
    }
}

TEST(conversions_truncate_and_saturate)
{
    for (Rig rig = {0}; next_isa(&rig);) {
        const milrt_strips s = strips_of(&rig, EDGES);
        memcpy(s.lanes, edges, sizeof edges);
        milrt_to_int(&s, 1, 0);
        milrt_to_float(&s, 2, 1);
        for (int i = 0; i < EDGES; i++) {
            const double want =
                isnan(edges[i]) ? 0 : fmax(INT32_MIN, fmin(INT32_MAX, truncf(edges[i])));
            CHECK_INTEGER(strip_words(&s, 1)[i], want);
            CHECK_NEAR(strip_lanes(&s, 2)[i], (float)want, 0);
        }
    }
}

TEST(hashes_of_counters_are_spread_evenly)
{
    for (Rig rig = {0}; next_isa(&rig);) {
        const milrt_strips s = strips_of(&rig, SAMPLES);
        for (int i = 0; i < SAMPLES; i++) {
            strip_words(&s, 0)[i] = i;
        }
        milrt_hash_int(&s, 0, 0);
        CHECK_INTEGER(strip_words(&s, 0)[0], 0x92CA2F);
        int counts[4] = {0};
        for (int i = 0; i < SAMPLES; i++) {
            CHECK(strip_words(&s, 0)[i] >> 24 == 0);
            counts[strip_words(&s, 0)[i] >> 22]++;
        }
        for (int i = 0; i < 4; i++) {
            CHECK_NEAR(counts[i], SAMPLES / 4.0, 60);
        }
    }
}

TEST(scalar_routines_work_on_plain_arrays)
{
    float lanes[48] = {[0] = 2, [16] = 3, [32] = 4};
    const milrt_strips s = milrt_scalar_strips(lanes, 16, 1);
    milrt_multiply_add(&s, 0, 0, 1, 2);
    CHECK_NEAR(lanes[0], 10, 0);
}
