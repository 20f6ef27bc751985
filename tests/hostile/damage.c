/* A quick, seeded search for numbers that upset a stage of the compiler. */
#include "fuzz/compiling.h"
#include "support/model.h"

#include <string.h>

/* Each `#` stands before a number that may be replaced. Results leave their sizes open. */
static const struct {
    const char *parameters;
    const char *body;
} PROGRAMS[] = {
    {"tensor<fp16, [#1, #4, #9, #9]> x, tensor<fp16, [#6, #2, #3, #3]> w",
     "tensor<fp16, [?, ?, ?, ?]> c = conv(x = x, weight = w, groups = int32(#2),"
     " strides = tensor<int32, [2]>([#1, #2]), dilations = tensor<int32, [2]>([#2, #1]),"
     " pad_type = string(\"custom\"), pad = tensor<int32, [4]>([#1, #1, #0, #2]));\n"
     "tensor<fp16, [?, ?, ?, ?]> y = max_pool(x = c, pad_type = string(\"same\"),"
     " kernel_sizes = tensor<int32, [2]>([#2, #2]), strides = tensor<int32, [2]>([#2, #1]));"},
    {"tensor<fp32, [#2, #3, #5]> x, tensor<fp32, [#3, #2, #4]> w",
     "tensor<fp32, [?, ?, ?]> y = conv_transpose(x = x, weight = w, pad_type = string(\"custom\"),"
     " strides = tensor<int32, [1]>([#2]), dilations = tensor<int32, [1]>([#1]),"
     " pad = tensor<int32, [2]>([#1, #0]));"},
    {"tensor<fp32, [?, #6]> x",
     "tensor<fp32, [?, ?]> t = tile(x = x, reps = tensor<int32, [2]>([#2, #3]));\n"
     "tensor<fp32, [?, ?]> p = pad(x = t, pad = tensor<int32, [4]>([#0, #1, #2, #2]),"
     " mode = string(\"replicate\"));\n"
     "tensor<fp32, [?, ?]> s = slice_by_index(x = p, begin = tensor<int32, [2]>([#0, #1]),"
     " end = tensor<int32, [2]>([#9, #7]), stride = tensor<int32, [2]>([#1, #2]));\n"
     "tensor<fp32, [?, ?]> y = softmax(x = s, axis = int32(#1));"},
    {"tensor<fp16, [#2, #5, #8]> q, tensor<fp16, [#2, #7, #8]> k, tensor<int32, [#3]> i",
     "tensor<fp16, [?, ?, ?]> a = scaled_dot_product_attention(query = q, key = k, value = k);\n"
     "tensor<fp16, [?, ?, ?]> g = gather(x = a, indices = i, axis = int32(#1));\n"
     "tensor<fp16, [?, ?, ?]> y, tensor<int32, [?, ?, ?]> j = topk(x = g, k = int32(#2),"
     " axis = int32(#2));"},
    {"tensor<fp32, [#4, #12]> x",
     "tensor<fp32, [?, ?]> w = fill(shape = tensor<int32, [2]>([#12, #5]), value = fp32(#1));\n"
     "tensor<fp32, [?, ?]> m = matmul(x = x, y = w);\n"
     "tensor<fp32, [?, ?, ?]> s = sliding_windows(x = m, axis = int32(#1), size = int32(#2),"
     " stride = int32(#1));\n"
     "tensor<fp32, [?, ?]> y = reshape(x = s, shape = tensor<int32, [2]>([#2, -1]));"},
};

/* Replaces one marked number in `odds`, or none if that is 0. */
static const char *with_damage(const char *marked, uint32_t odds)
{
    static const char *const NUMBERS[] = {"0",     "1",          "-1",         "3",          "17",
                                          "46341", "1073741824", "2147483647", "-2147483648"};
    Text text = {0};
    for (const char *next = marked; *next; next++) {
        if (*next != '#') {
            text_add_bytes(&text, next, 1);
        } else if (odds > 0 && random_below(odds) == 0) {
            text_add(&text, NUMBERS[random_below(COUNT_OF(NUMBERS))]);
            next += strspn(next + 1, "0123456789");
        }
    }
    return text_string(&text);
}

TEST(damaged_programs_give_c_or_an_error)
{
    for (int i = 0; i < COUNT_OF(PROGRAMS); i++) {
        const char *marked = mil_main(PROGRAMS[i].parameters, PROGRAMS[i].body, "y");
        CHECK_STRING(compile_errors(with_damage(marked, 0), NULL), "");
        int refused = 0;
        const int rounds = 400;
        for (int round = 0; round < rounds; round++) {
            const char *mil = with_damage(marked, 7);
            const char *report = fuzz_compile(mil, strlen(mil));
            if (report) {
                CHECK_CONTAINS(report, "error: ");
                refused++;
            }
        }
        CHECK(refused > rounds / 10 && refused < rounds * 9 / 10);
    }
}
