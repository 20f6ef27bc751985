/* Programs that are long, wide or deep, or that make much from little. */
#include "support/model.h"

#include <sys/resource.h>

#define PAIR "tensor<fp32, [2]>"

/* v1 to v`count`, each made from the one before, which `op` calls `@`. */
static const char *chain(const char *type, const char *op, int count)
{
    Text body = {0};
    for (int i = 1; i <= count; i++) {
        text_format(&body, "%s v%d = ", type, i);
        for (const char *next = op; *next; next++) {
            text_add(&body, *next == '@' ? string_format("v%d", i - 1) : string_copy(next, 1));
        }
        text_add(&body, ";\n");
    }
    return text_string(&body);
}

static void discard(void *context, const void *bytes, size_t count)
{
    (void)context;
    (void)bytes;
    (void)count;
}

TEST(long_chains_need_no_deep_stack)
{
    static const char *const OPS[] = {"reverse(x = @)", "tanh(x = @)", "add(x = @, y = @)"};
    static const char *const FIRST[] = {"identity(x = x)", "const()[val = " PAIR "([1, 2])]"};
    const struct rlimit stack = {1 << 20, 1 << 20};
    CHECK(setrlimit(RLIMIT_STACK, &stack) == 0);
    for (int i = 0; i < COUNT_OF(OPS); i++) {
        for (int j = 0; j < COUNT_OF(FIRST); j++) {
            const char *body =
                string_format(PAIR " v0 = %s;\n%s" PAIR " y = mul(x = x, y = v10000);", FIRST[j],
                              chain(PAIR, OPS[i], 10000));
            const Compilation *compilation = compile_text(mil_main(PAIR " x", body, "y"), NULL);
            store_write(compilation->weights, false, discard, NULL);
            CHECK(compilation->procedures.items[0]->steps.count < 1000);
        }
    }
}

static bool is_in_arena(const Buffer *buffer)
{
    return buffer->kind == BUFFER_ARENA && buffer->bytes > 0 && buffer->first_step >= 0;
}

TEST(many_live_buffers_do_not_overlap)
{
    enum {
        COUNT = 600
    };
    Text body = {0};
    text_add(&body, chain(PAIR, "softmax(x = @, axis = int32(0))", COUNT));
    text_format(&body, PAIR " sum%d = identity(x = v%d);\n", COUNT, COUNT);
    for (int i = COUNT - 1; i >= 0; i--) {
        text_format(&body, PAIR " sum%d = add(x = sum%d, y = v%d);\n", i, i + 1, i);
    }
    const char *mil = mil_main(PAIR " v0", text_string(&body), "sum0");
    const Procedure *procedure = compile_text(mil, NULL)->procedures.items[0];
    CHECK(procedure->arena_bytes <= procedure->arena_lower_bound * 21 / 20);
    for (int i = 0; i < procedure->buffers.count; i++) {
        const Buffer *a = procedure->buffers.items[i];
        for (int j = 0; is_in_arena(a) && j < i; j++) {
            const Buffer *b = procedure->buffers.items[j];
            const bool in_place = a->reuses == b || b->reuses == a;
            const bool together = is_in_arena(b) && !in_place && a->first_step <= b->last_step &&
                                  b->first_step <= a->last_step;
            CHECK(!together || a->offset >= b->offset + b->bytes ||
                  b->offset >= a->offset + a->bytes);
        }
    }
}

static const char *parallel_relus(int count)
{
    StringList inputs = {0};
    StringList outputs = {0};
    Text body = {0};
    for (int i = 0; i < count; i++) {
        LIST_PUSH(inputs, string_format(PAIR " x%d", i));
        LIST_PUSH(outputs, string_format("y%d", i));
        text_format(&body, PAIR " y%d = relu(x = x%d);\n", i, i);
    }
    return mil_main(string_join(&inputs, ", "), text_string(&body), string_join(&outputs, ", "));
}

TEST(an_output_lists_only_the_inputs_read_last)
{
    const Compilation *compilation = compile_text(parallel_relus(100), NULL);
    const Procedure *procedure = compilation->procedures.items[0];
    int own = 0;
    for (int i = 0; i < procedure->overwrites.count; i++) {
        const Overwrite *overwrite = &procedure->overwrites.items[i];
        CHECK(overwrite->input <= overwrite->output && overwrite->input > overwrite->output - 8);
        own += overwrite->input == overwrite->output;
    }
    CHECK_INTEGER(own, 100);
}

TEST(too_many_inputs_and_outputs_are_refused)
{
    CHECK_CONTAINS(compile_errors(parallel_relus(2049), NULL),
                   "4098 inputs, outputs and states; the limit is 4096");
}

TEST(a_constant_that_doubles_is_not_stored_whole)
{
    const char *doubling =
        chain("tensor<fp16, [?]>", "concat(values = (@, @), axis = int32(0))", 29);
    const char *body =
        string_format("tensor<fp16, [2]> v0 = const()[val = tensor<fp16, [2]>([1, 2])];\n"
                      "%stensor<fp16, [?]> y = add(x = v29, y = x);",
                      doubling);
    const Compilation *compilation = compile_text(mil_main("tensor<fp16, [1]> x", body, "y"), NULL);
    CHECK(compilation->weights->bytes < 40 << 20);
}

TEST(a_filled_matrix_is_not_stored_whole)
{
    const char *body =
        "tensor<fp16, [30000, 30000]> w = fill(shape = tensor<int32, [2]>([30000, 30000]),"
        " value = fp16(1));\ntensor<fp16, [1, 30000]> y = matmul(x = x, y = w);";
    const char *mil = mil_main("tensor<fp16, [1, 30000]> x", body, "y");
    CHECK(compile_text(mil, NULL)->weights->bytes < 1 << 20);
}
