/* Updates in place, and the plan of the arena. */
#include "ops/shorthand.h"
#include "passes/random_graph.h"
#include "support/model.h"

/* A function that writes `row` into a cache at `at`, with `before` and `after` around that. */
static const char *cache_function(const char *name, const char *before, const char *after)
{
    return string_format(
        "func %s<ios18>(int32[1] at, state<fp16[4, 2]> cache, fp16[1, 2] row) {"
        "int32[1] next = add(x = at, y = int32(1));"
        "int32[2] begin = concat(values = (at, int32[1]([0])), axis = int32(0));"
        "int32[2] end = concat(values = (next, int32[1]([2])), axis = int32(0));"
        "fp16[4, 2] old = read_state(input = cache); %s"
        "fp16[4, 2] updated = slice_update(x = old, update = row, begin = begin, end = end);"
        "write_state(data = updated, input = cache);"
        "fp16[4, 2] now = read_state(input = cache); %s"
        "} -> (y);",
        name, before, after);
}

static const char *cache_program(void)
{
    return program_from_shorthand(
        string_format("%s%s%s", cache_function("a_in_place", "", "fp16[4, 2] y = relu(x = now);"),
                      cache_function("b_read_before", "fp16[4, 2] twice = add(x = old, y = old);",
                                     "fp16[4, 2] y = sub(x = twice, y = now);"),
                      cache_function("c_read_after", "", "fp16[4, 2] y = sub(x = old, y = now);")));
}

static int count_kernels(const Procedure *procedure)
{
    int count = 0;
    for (int i = 0; i < procedure->steps.count; i++) {
        count += procedure->steps.items[i]->kind == STEP_KERNEL;
    }
    return count;
}

TEST(state_is_copied_only_if_its_old_value_is_still_needed)
{
    const Compilation *compilation = compile_text(cache_program(), NULL);
    CHECK_INTEGER(count_kernels(compilation->procedures.items[0]), 2);
    CHECK_INTEGER(count_kernels(compilation->procedures.items[1]), 3);
    CHECK_INTEGER(count_kernels(compilation->procedures.items[2]), 4);
    CHECK_INTEGER(compilation->state_bytes, 16);
}

static milrt_status write_row(TestModel *model, const char *function, double at, double value)
{
    test_model_choose(model, function);
    SET_INPUT(model, "at", at);
    SET_INPUT(model, "row", value, value + 1);
    return test_model_try(model);
}

TEST(updates_leave_earlier_reads_alone)
{
    TestModel *model = test_model_build(cache_program(), "");
    CHECK_INTEGER(write_row(model, "a_in_place", 1, 3), MILRT_OK);
    CHECK_OUTPUT(model, "y", 0, 0, 0, 3, 4, 0, 0, 0, 0);
    CHECK_INTEGER(write_row(model, "b_read_before", 1, 1), MILRT_OK);
    CHECK_OUTPUT(model, "y", 0, 0, 0, 5, 6, 0, 0, 0, 0);
    CHECK_INTEGER(write_row(model, "c_read_after", 3, 7), MILRT_OK);
    CHECK_OUTPUT(model, "y", 0, 0, 0, 0, 0, 0, 0, -7, -8);
    CHECK_INTEGER(write_row(model, "a_in_place", 4, 9), MILRT_BAD_INDEX);
    CHECK_OUTPUT(model, "cache", 0, 0, 0, 1, 2, 0, 0, 7, 8);
}

static bool overwrites(const Buffer *later, const Buffer *earlier)
{
    while (later && later != earlier) {
        later = later->reuses;
    }
    return later != NULL;
}

static void check_no_overlap(const Procedure *procedure)
{
    for (int i = 0; i < procedure->buffers.count; i++) {
        const Buffer *a = procedure->buffers.items[i];
        if (a->kind != BUFFER_ARENA || a->first_step < 0) {
            continue;
        }
        CHECK(a->offset % 64 == 0 && a->offset + a->bytes <= procedure->arena_bytes);
        for (int j = 0; j < i; j++) {
            const Buffer *b = procedure->buffers.items[j];
            const bool live_together = b->kind == BUFFER_ARENA && b->first_step >= 0 &&
                                       a->first_step <= b->last_step &&
                                       b->first_step <= a->last_step;
            const bool overlap =
                a->offset < b->offset + b->bytes && b->offset < a->offset + a->bytes;
            CHECK(!live_together || !overlap || overwrites(a, b) || overwrites(b, a));
        }
    }
}

TEST(live_buffers_never_overlap_and_the_arena_is_near_its_bound)
{
    for (int i = 0; i < 60; i++) {
        const RandomGraph graph = random_graph("main", 40, i % 2);
        const Procedure *procedure =
            compile_text(string_format("program(1.3) {%s}", graph.text), NULL)->procedures.items[0];
        check_no_overlap(procedure);
        CHECK(procedure->arena_bytes >= procedure->arena_lower_bound);
        CHECK(procedure->arena_bytes <= procedure->arena_lower_bound * 105 / 100);
    }
}

TEST(a_result_overwrites_the_operand_that_it_reads_last)
{
    const Procedure *procedure =
        compile_text(program_from_shorthand("func main<ios18>(fp32[64, 64] x) {"
                                            "fp32[64, 64] a = softmax(x = x);"
                                            "fp32[64, 64] b = layer_norm(x = x);"
                                            "fp32[64, 64] c = add(x = a, y = b);"
                                            "fp32[64, 64] y = cumsum(x = c); } -> (y);"),
                     NULL)
            ->procedures.items[0];
    const Buffer *first =
        step_find_field(procedure->steps.items[0], "result.output")->as.view->buffer;
    const Buffer *sum =
        step_find_field(procedure->steps.items[1], "result.output")->as.view->buffer;
    CHECK(sum->reuses == first && sum->offset == first->offset);
}

TEST(outputs_may_overwrite_only_inputs_that_are_read_by_then)
{
    const Procedure *procedure =
        compile_text(
            program_from_shorthand("func main<ios18>(fp32[4] a, fp32[4] b) {"
                                   "fp32[4] first = relu(x = a);"
                                   "fp32[4] second = softmax(x = b); } -> (first, second);"),
            NULL)
            ->procedures.items[0];
    CHECK_INTEGER(procedure->overwrites.count, 2);
    for (int i = 0; i < 2; i++) {
        CHECK_INTEGER(procedure->overwrites.items[i].output, i);
        CHECK_INTEGER(procedure->overwrites.items[i].input, 0);
    }
}

TEST(a_copy_made_in_one_branch_is_not_read_outside_it)
{
    TestModel *model = test_model_build(
        program_from_shorthand(
            "func main<ios18>(bool which, fp32[1, 2, 16] x) {"
            "fp32[1, 2, 8] odd = slice_by_index(x = x, begin = int32[3]([0, 0, 1]),"
            "    end = int32[3]([1, 2, 16]), stride = int32[3]([1, 1, 2]));"
            "fp32[1, 8, 2] image = transpose(x = odd, perm = int32[3]([0, 2, 1]));"
            "fp32[1, 8, 1] pooled = cond(pred = which) {"
            "    fp32[1, 8, 1] a = max_pool(x = image, kernel_sizes = int32[1]([2]),"
            "        pad_type = string(\"custom\"), pad = int32[2]([1, 0]), strides = "
            "int32[1]([2]));"
            "} -> (a) {"
            "    fp32[1, 8, 1] b = fill(shape = int32[3]([1, 8, 1]), value = fp32(0));"
            "} -> (b);"
            "fp32[1, 2, 1] y = reduce_sum(x = odd, axes = int32[1]([2]), keep_dims = bool(true));"
            "} -> (pooled, y);"),
        "");
    float x[32];
    for (int i = 0; i < COUNT_OF(x); i++) {
        x[i] = (float)i;
    }
    test_model_set(model, "x", x);
    for (int which = 0; which < 2; which++) {
        SET_INPUT(model, "which", which);
        test_model_call(model);
        CHECK_OUTPUT(model, "y", 0, 64, 192);
        CHECK_NEAR(test_model_get(model, "pooled")[7], 15 * which, 0);
    }
}
