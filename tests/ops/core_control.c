/* State, branches, loops and lists. */
#include "core_cases.h"

static TestModel *build_shorthand(const char *functions)
{
    return test_model_build(program_from_shorthand(functions), "");
}

TEST(a_position_past_the_end_leaves_the_state_usable)
{
    TestModel *model = build_shorthand(
        "func main<ios18>(state<fp16[4]> cache, fp16[2] new, int32[1] at) {"
        "  fp16[4] old = read_state(input = cache);"
        "  int32[1] past = add(x = at, y = int32(2));"
        "  fp16[4] next = slice_update(x = old, update = new, begin = at, end = past);"
        "  fp16[4] now = coreml_update_state(state = cache, value = next);"
        "} -> (old, now);");
    SET_INPUT(model, "new", 1, 2);
    SET_INPUT(model, "at", 2);
    test_model_call(model);
    CHECK_OUTPUT(model, "old", 0, 0, 0, 0, 0);
    CHECK_OUTPUT(model, "now", 0, 0, 0, 1, 2);
    SET_INPUT(model, "at", 3);
    CHECK_INTEGER(test_model_try(model), MILRT_BAD_INDEX);
    SET_INPUT(model, "at", -1);
    CHECK_INTEGER(test_model_try(model), MILRT_BAD_INDEX);
    SET_INPUT(model, "at", 1);
    test_model_call(model);
    CHECK_OUTPUT(model, "now", 0, 0, 1, 2, 2);
}

TEST(state_is_written_inside_branches_and_loops)
{
    TestModel *model =
        build_shorthand("func main<ios18>(state<fp16[1]> total, int32 rounds) {"
                        "  int32 last = while_loop(loop_vars = int32(0))"
                        "  (int32 i) { bool more = less(x = i, y = rounds); } -> (more)"
                        "  (int32 j) {"
                        "    int32 parity = mod(x = j, y = int32(2));"
                        "    bool odd = equal(x = parity, y = int32(1));"
                        "    int32 same = cond(pred = odd) {"
                        "      fp16[1] before = read_state(input = total);"
                        "      fp16[1] after = add(x = before, y = fp16(1));"
                        "      write_state(input = total, data = after);"
                        "    } -> (j) { } -> (j);"
                        "    int32 k = add(x = same, y = int32(1));"
                        "  } -> (k);"
                        "  fp16[1] odds = read_state(input = total);"
                        "} -> (odds);");
    static const int32_t rounds[] = {5, 0, 6};
    static const double odds[] = {2, 2, 5};
    for (int i = 0; i < COUNT_OF(rounds); i++) {
        SET_INPUT(model, "rounds", rounds[i]);
        test_model_call(model);
        CHECK_OUTPUT(model, "odds", 0, odds[i]);
    }
}

TEST(sizes_may_change_in_loops_and_differ_between_branches)
{
    TestModel *model = build_shorthand(
        "func main<ios18>(int32[2] seed, int32 length, bool short) {"
        "  int32[?] series = while_loop(loop_vars = seed)"
        "  (int32[?] a) { int32[1] size = shape(x = a); bool[1] more = less(x = size, y = length); "
        "} -> (more)"
        "  (int32[?] b) {"
        "    int32[2] tail = slice_by_size(x = b, begin = int32[1]([-2]), size = int32[1]([2]));"
        "    int32 sum = reduce_sum(x = tail);"
        "    int32[?] c = concat(values = (b, sum), axis = int32(0));"
        "  } -> (c);"
        "  int32[?] chosen = cond(pred = short) { } -> (seed) { } -> (series);"
        "} -> (chosen);");
    SET_INPUT(model, "seed", 1, 1);
    SET_INPUT(model, "length", 7);
    test_model_call(model);
    CHECK_OUTPUT(model, "chosen", 0, 1, 1, 2, 3, 5, 8, 13);
    SET_INPUT(model, "short", 1);
    test_model_call(model);
    CHECK_OUTPUT(model, "chosen", 0, 1, 1);
    SET_INPUT(model, "length", 1025);
    CHECK_INTEGER(test_model_try(model), MILRT_BAD_SHAPE);
}

TEST(loop_values_change_at_once)
{
    static const OpCase cases[] = {
        {"int32 $n, fp32[1] $, fp32[1] $y = while_loop(loop_vars = (int32(0), a, b))"
         "(int32 $i, fp32[1] $p, fp32[1] $q) { bool $more = less(x = $i, y = int32(3)); } -> "
         "($more)"
         "(int32 $j, fp32[1] $r, fp32[1] $s) { int32 $k = add(x = $j, y = int32(1)); } -> ($k, $s, "
         "$r);",
         "2"},
        /* The constant is first used inside a block, and again after it. */
        {"fp32[1] $w = const()[val = fp32[1]([10])]; bool[1] $c = less(x = b, y = a);"
         "fp32[1] $d = cond(pred = $c) { fp32[1] $e = add(x = a, y = $w); } -> ($e) { } -> (b);"
         "fp32[1] $ = mul(x = $d, y = $w);",
         "20"},
    };
    TestModel *model =
        build_op_cases("func main<ios18>(fp32[1] a, fp32[1] b)", cases, COUNT_OF(cases));
    SET_INPUT(model, "a", 1);
    SET_INPUT(model, "b", 2);
    check_op_cases(model, cases, COUNT_OF(cases), 0);
}

TEST(a_list_grows_in_a_loop_and_takes_the_shape_of_its_elements)
{
    TestModel *model = build_shorthand(
        "func main<ios18>(fp32[?] x, int32 rounds, int32 at) RANGES({\"x\", [[1, 3]]}) {"
        "  list<fp32[?], 1> blank = make_list(elem_shape = string(\"n\"));"
        "  int32 n, fp32[?] y, list<fp32[?], 1> full = while_loop(loop_vars = (int32(0), x, blank))"
        "  (int32 i, fp32[?] a, list<fp32[?], 1> k) { bool more = less(x = i, y = rounds); } -> "
        "(more)"
        "  (int32 j, fp32[?] b, list<fp32[?], 1> l) {"
        "    list<fp32[?], 1> m = list_write(ls = l, index = j, value = b);"
        "    fp32[?] c = add(x = b, y = b);"
        "    int32 next = add(x = j, y = int32(1));"
        "  } -> (next, c, m);"
        "  int32 length = list_length(ls = full);"
        "  int32[?] all = range_1d(start = int32(0), end = length, step = int32(1));"
        "  fp32[?, ?] stacked = list_gather(ls = full, indices = all);"
        "  fp32[?] one = list_read(ls = full, index = at);"
        "} -> (stacked, one);");
    test_model_reshape(model, "x", (int32_t[]){2});
    SET_INPUT(model, "x", 1, 3);
    SET_INPUT(model, "rounds", 3);
    SET_INPUT(model, "at", 1);
    test_model_call(model);
    CHECK_OUTPUT(model, "stacked", 0, 1, 3, 2, 6, 4, 12);
    CHECK_OUTPUT(model, "one", 0, 2, 6);
    SET_INPUT(model, "at", 3);
    CHECK_INTEGER(test_model_try(model), MILRT_BAD_INDEX);
}

TEST(a_list_is_a_value)
{
    static const OpCase cases[] = {
        {"list<int32[], 2> $a = make_list(init_length = int32(2), dtype = string(\"int32\"), "
         "dynamic_length = bool(false));"
         "list<int32[], 2> $b = list_scatter(ls = $a, indices = int32[2]([1, 0]), value = v);"
         "list<int32[], 2> $c = list_write(ls = $b, index = int32(0), value = int32(9));"
         "int32 $old = list_read(ls = $b, index = int32(0)); int32 $new = list_read(ls = $c, index "
         "= int32(0));"
         "int32[2] $ = stack(values = ($old, $new), axis = int32(0));",
         "2 9"},
        {"list<int32[], 1> $a = make_list(dtype = string(\"int32\"));"
         "list<int32[], 1> $b = list_scatter(ls = $a, indices = v, value = v);"
         "list<int32[], 1> $c = identity(x = $b); int32 $ = list_length(ls = $c);",
         "6"},
        {"list<int32[], 1> $a = make_list(dtype = string(\"int32\"));"
         "list<int32[], 1> $b = cond(pred = yes) {"
         "  list<int32[], 1> $c = list_scatter(ls = $a, indices = int32[2]([3, 0]), value = v); } "
         "-> ($c) { } -> ($a);"
         "int32[2] $ = list_gather(ls = $b, indices = int32[2]([0, 3]));",
         "2 5"},
    };
    TestModel *model =
        build_op_cases("func main<ios18>(int32[2] v, bool yes)", cases, COUNT_OF(cases));
    SET_INPUT(model, "v", 5, 2);
    SET_INPUT(model, "yes", 1);
    check_op_cases(model, cases, COUNT_OF(cases), 0);
}
