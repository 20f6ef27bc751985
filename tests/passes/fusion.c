/* Each pattern becomes the steps that it should, and gives what its ops give one by one. */
#include "ops/shorthand.h"
#include "support/model.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    const char *parameters;
    const char *body; /* `W[...]` stands for random fp32 weights of that shape */
    const char *kernels;
} Pattern;

static const Pattern PATTERNS[] = {
    {"epilogue", "fp32[1, 5, 8] x, fp32[1, 6, 5] skip",
     "fp32[1, 5, 6] a = linear(x = x, weight = W[6, 8]);"
     "fp32[1, 6, 5] b = transpose(x = a, perm = int32[3]([0, 2, 1]));"
     "fp32[1, 6, 5] gate = sigmoid(x = b); fp32[1, 6, 5] c = mul(x = b, y = gate);"
     "fp32[1, 6, 5] y = add(x = c, y = skip);",
     "contract"},
    {"gate", "fp32[3, 8] x",
     "fp32[3, 6] a = linear(x = x, weight = W[6, 8]);"
     "fp32[3, 6] b = linear(x = x, weight = W[6, 8]);"
     "fp32[3, 6] c = silu(x = a); fp32[3, 6] y = mul(x = c, y = b);",
     "contract contract"},
    {"centered_twice", "fp32[3, 8] x",
     "fp32[3, 1] m = reduce_mean(x = x, axes = int32[1]([1]), keep_dims = bool(true));"
     "fp32[3, 8] c = sub(x = x, y = m);"
     "fp32[3, 8] y = layer_norm(x = c, axes = int32[1]([1]), gamma = W[8]);",
     "normalize"},
    {"rms_by_doubling", "fp32[1, 4, 3] x",
     "fp32[1, 4, 3] n = mul(x = x, y = fp32(-1));"
     "fp32[1, 8, 3] d = concat(values = (x, n), axis = int32(1));"
     "fp32[1, 8, 3] l = layer_norm(x = d, axes = int32[1]([1]), gamma = W[8]);"
     "fp32[1, 4, 3] y, fp32[1, 4, 3] z = split(x = l, axis = int32(1), num_splits = int32(2));",
     "normalize"},
    {"grouped_attention", "fp32[4, 3, 8] q, fp32[2, 1, 5, 8] k, fp32[3, 5] mask",
     "fp32[2, 2, 5, 8] t = tile(x = k, reps = int32[4]([1, 2, 1, 1]));"
     "fp32[4, 5, 8] r = reshape(x = t, shape = int32[3]([4, 5, 8]));"
     "fp32[4, 3, 5] s = matmul(x = q, y = r, transpose_y = bool(true));"
     "fp32[4, 3, 5] a = add(x = mask, y = s); fp32[4, 3, 5] b = real_div(x = a, y = fp32(3));"
     "fp32[4, 3, 1] m = reduce_max(x = b, axes = int32[1]([2]), keep_dims = bool(true));"
     "fp32[4, 3, 5] c = sub(x = b, y = m); fp32[4, 3, 5] e = exp(x = c);"
     "fp32[4, 3, 1] u = reduce_sum(x = e, axes = int32[1]([2]), keep_dims = bool(true));"
     "fp32[4, 3, 5] p = real_div(x = e, y = u); fp32[4, 3, 8] y = matmul(x = p, y = r);",
     "map attend"},
    {"transposed_attention", "fp32[2, 3, 8] q, fp32[2, 5, 8] k, fp32[2, 4, 5] v, fp32[5, 1] m",
     "fp32[2, 5, 3] s = matmul(x = k, y = q, transpose_y = bool(true));"
     "bool[5, 1] hide = greater(x = m, y = fp32(0.5));"
     "fp32[2, 5, 3] h = select(cond = hide, a = fp32(-30000), b = s);"
     "fp32[2, 5, 3] p = softmax(x = h, axis = int32(1)); fp32[2, 4, 3] y = matmul(x = v, y = p);",
     "map attend"},
    {"softmax_over_queries", "fp32[4, 8] q, fp32[4, 8] k",
     "fp32[4, 4] s = matmul(x = q, y = k, transpose_y = bool(true));"
     "fp32[4, 4] p = softmax(x = s, axis = int32(0)); fp32[4, 8] y = matmul(x = p, y = k);",
     "contract softmax contract"},
    {"quarter_turn", "fp32[3, 8] x, fp32[1, 8] s",
     "fp32[3, 4] a, fp32[3, 4] b = split(x = x, axis = int32(1), num_splits = int32(2));"
     "fp32[3, 4] n = mul(x = b, y = fp32(-1));"
     "fp32[3, 8] t = concat(values = (n, a), axis = int32(1));"
     "fp32[3, 8] y = mul(x = t, y = s);",
     "map"},
    {"full_turn", "fp32[3, 8] x",
     "fp32[3, 4] a, fp32[3, 4] b = split(x = x, axis = int32(1), num_splits = int32(2));"
     "fp32[4] c = const()[val = W[4]]; fp32[4] s = const()[val = W[4]];"
     "fp32[3, 4] ac = mul(x = a, y = c); fp32[3, 4] bs = mul(x = s, y = b);"
     "fp32[3, 4] bc = mul(x = b, y = c); fp32[3, 4] as = mul(x = a, y = s);"
     "fp32[3, 4] l = sub(x = ac, y = bs); fp32[3, 4] u = add(x = as, y = bc);"
     "fp32[3, 8] y = concat(values = (l, u), axis = int32(1));",
     "map"},
    {"padding", "fp32[1, 2, 4, 5] x",
     "fp32[1, 2, 7, 6] p = pad(x = x, pad = int32[4]([1, 2, 1, 0]));"
     "fp32[1, 3, 5, 4] y = conv(x = p, weight = W[3, 2, 3, 3]);",
     "contract"},
    {"channel_multiplier", "fp32[1, 2, 6] x",
     "fp32[1, 4, 4] y = conv(x = x, weight = W[4, 1, 3], groups = int32(2));", "copy depthwise"},
    {"concat_in_place", "fp32[3, 8] x",
     "fp32[3, 6] a = linear(x = x, weight = W[6, 8]);"
     "fp32[3, 3] l, fp32[3, 3] r = split(x = a, axis = int32(1), num_splits = int32(2));"
     "fp32[3, 2] b = linear(x = r, weight = W[2, 3]);"
     "fp32[3, 8] y = concat(values = (l, r, b), axis = int32(1));",
     "contract contract"},
    {"repeats_and_dead_code", "fp32[3, 8] x",
     "fp32[3, 8] a = softmax(x = x); fp32[3, 8] b = softmax(x = x);"
     "fp32[3, 8] unused = cumsum(x = x); fp32[3, 8] y = add(x = a, y = b);",
     "softmax"},
    {"one_token_read", "fp32[1, 9, 8] x",
     "fp32[1, 9, 8] n = layer_norm(x = x, axes = int32[1]([2]));"
     "fp32[1, 9, 8] t = scaled_dot_product_attention(query = n, key = x, value = x);"
     "fp32[1, 9, 6] a = linear(x = t, weight = W[6, 8]); fp32[1, 9, 6] r = relu(x = a);"
     "fp32[1, 1, 6] y = slice_by_size(x = r, begin = int32[3]([0, 4, 0]),"
     "                                size = int32[3]([1, 1, 6]));",
     "normalize attend contract"},
};

static void add_random_tensor(Text *text, const char *dims)
{
    char *rest = NULL;
    const long extent = strtol(dims + 1, &rest, 10);
    for (long i = 0; i < extent; i++) {
        text_add(text, i > 0 ? ", " : "[");
        if (*rest == ',') {
            add_random_tensor(text, rest);
        } else {
            text_format(text, "%.3f", (double)random_normal() / 2);
        }
    }
    text_add(text, "]");
}

static const char *function_of(const Pattern *pattern)
{
    Text text = {0};
    text_format(&text, "func %s<ios18>(%s) {", pattern->name, pattern->parameters);
    const char *next = pattern->body;
    for (const char *mark = strstr(next, "W["); mark; mark = strstr(next, "W[")) {
        text_add_bytes(&text, next, (size_t)(mark - next));
        next = strchr(mark, ']') + 1;
        text_format(&text, "fp32%.*s(", (int)(next - mark - 1), mark + 1);
        add_random_tensor(&text, mark + 1);
        text_add(&text, ")");
    }
    text_format(&text, "%s} -> (y);\n", next);
    return text_string(&text);
}

static const Procedure *procedure_of(const Pattern *pattern)
{
    return compile_text(program_from_shorthand(function_of(pattern)), NULL)->procedures.items[0];
}

TEST(patterns_become_the_expected_kernels)
{
    for (int i = 0; i < COUNT_OF(PATTERNS); i++) {
        const Procedure *procedure = procedure_of(&PATTERNS[i]);
        StringList kernels = {0};
        for (int j = 0; j < procedure->steps.count; j++) {
            LIST_PUSH(kernels, procedure->steps.items[j]->kernel);
        }
        CHECK_STRING(string_format("%s: %s", PATTERNS[i].name, string_join(&kernels, " ")),
                     string_format("%s: %s", PATTERNS[i].name, PATTERNS[i].kernels));
    }
}

TEST(only_the_token_that_is_read_is_computed)
{
    const Procedure *procedure = procedure_of(&PATTERNS[COUNT_OF(PATTERNS) - 1]);
    CHECK_INTEGER(step_find_field(procedure->steps.items[0], "rows")->as.sizes->constant, 1);
    CHECK_INTEGER(step_find_field(procedure->steps.items[1], "queries")->as.sizes->constant, 1);
    CHECK_INTEGER(procedure->steps.items[2]->operations, 2 * 6 * 8);
}

static void give_same_inputs(TestModel *const models[2])
{
    const milrt_function *function = models[0]->function;
    for (int i = 0; function->tensors[i].role == MILRT_INPUT; i++) {
        const char *name = function->tensors[i].name;
        float *values = NEW_ARRAY(float, test_model_count(models[0], name));
        for (size_t j = 0; j < test_model_count(models[0], name); j++) {
            values[j] = random_normal();
        }
        test_model_set(models[0], name, values);
        test_model_set(models[1], name, values);
    }
}

TEST(fused_patterns_match_their_unfused_ops)
{
    Text functions = {0};
    for (int i = 0; i < COUNT_OF(PATTERNS); i++) {
        text_add(&functions, function_of(&PATTERNS[i]));
    }
    const char *program = program_from_shorthand(text_string(&functions));
    TestModel *const models[] = {test_model_build(program, ""),
                                 test_model_build(program, "--unfused")};
    for (int i = 0; i < COUNT_OF(PATTERNS); i++) {
        test_model_choose(models[0], PATTERNS[i].name);
        test_model_choose(models[1], PATTERNS[i].name);
        give_same_inputs(models);
        test_model_call(models[0]);
        test_model_call(models[1]);
        const float *got = test_model_get(models[0], "y");
        const float *want = test_model_get(models[1], "y");
        for (size_t j = 0; j < test_model_count(models[0], "y"); j++) {
            check_near(__FILE__, __LINE__, PATTERNS[i].name, got[j], want[j], 2e-5);
        }
    }
}

TEST(squares_and_their_sums_do_not_overflow_fp16)
{
    TestModel *model = test_model_build(
        program_from_shorthand(
            "func main<ios18>(fp16[1, 2] x) {"
            "fp16[1, 2] s = square(x = x);"
            "fp16[1, 1] t = reduce_sum(x = s, axes = int32[1]([1]), keep_dims = bool(true));"
            "fp16[1, 2] share = real_div(x = s, y = t); fp16[1, 1] length = sqrt(x = t);"
            "} -> (share, length);"),
        "");
    SET_INPUT(model, "x", 3000, 4000);
    test_model_call(model);
    CHECK_OUTPUT(model, "share", 1e-3, 0.36, 0.64);
    CHECK_OUTPUT(model, "length", 0, 5000);
}
