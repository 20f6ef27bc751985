/* The common cases lower to the few primitives that later stages count on. */
#include "shorthand.h"

static const Node *result_of(const Graph *graph, int index)
{
    return graph->body->results.items[index];
}

TEST(only_constants_used_as_tensors_become_nodes)
{
    const Graph *graph = lower_shorthand("func main<ios18>(fp32[2, 2] x) {"
                                         "  int32[2] order = const()[val = int32[2]([1, 0])];"
                                         "  fp32[1] gain = const()[val = fp32[1]([1])];"
                                         "  fp32[2, 2] t = transpose(x = x, perm = order);"
                                         "  fp32[2, 2] y = mul(x = t, y = gain);"
                                         "} -> (y);",
                                         NULL);
    CHECK_INTEGER(count_body_nodes(graph, NODE_LITERAL), 1);
    /* A gain of 1 is still a weight, which other weights may replace. */
    CHECK(node_is_map(result_of(graph, 0), OP_MUL));
    CHECK_STRING(node_behind_views(result_of(graph, 0)->inputs.items[1])->variable, "gain");
    CHECK_STRING(result_of(graph, 0)->variable, "y");
}

TEST(a_gather_is_one_gather_or_a_view)
{
    const Graph *graph =
        lower_shorthand("func main<ios18>(fp32[2, 5, 3] x, int32[4, 6] i) {"
                        "  fp32[2, 4, 6, 3] a = gather(x = x, indices = i, axis = int32(1));"
                        "  fp32[2, 3] b = gather(x = x, indices = int32(4), axis = int32(1));"
                        "  fp32[4, 5, 9] c = tile(x = x, reps = int32[3]([2, 1, 3]));"
                        "} -> (a, b, c);",
                        NULL);
    CHECK_INTEGER(count_body_nodes(graph, NODE_GATHER), 1);
    CHECK_INTEGER(count_body_nodes(graph, NODE_MAP), 0);
    CHECK_INTEGER(node_behind_views(result_of(graph, 1))->kind, NODE_INPUT);
    CHECK_INTEGER(node_behind_views(result_of(graph, 2))->kind, NODE_INPUT);
}

TEST(a_cache_update_costs_one_requirement)
{
    const Graph *graph = lower_shorthand(
        "func main<ios18>(state<fp16[8]> cache, fp16[2] new, int32[1] at) {"
        "  fp16[8] old = read_state(input = cache);"
        "  int32[1] past = add(x = at, y = int32(2));"
        "  fp16[8] next = slice_update(x = old, update = new, begin = at, end = past);"
        "  write_state(input = cache, data = next);"
        "} -> (new);",
        NULL);
    CHECK_INTEGER(count_body_nodes(graph, NODE_REQUIRE), 1);
    CHECK_INTEGER(result_of(graph, 1)->kind, NODE_UPDATE);
    CHECK_STRING(size_string(result_of(graph, 1)->as.ranges[0].start), "0..6");
}

TEST(a_loop_carries_only_what_changes)
{
    const Graph *graph =
        lower_shorthand("func main<ios18>(fp32[?] x, fp32[?] w, state<fp16[1]> s) RANGES({\"x\", "
                        "[[1, 9]]}, {\"w\", [[1, 5]]}) {"
                        "  fp32[?] y, fp32[?] v = while_loop(loop_vars = (x, w))"
                        "  (fp32[?] a, fp32[?] b) {"
                        "    fp32 top = reduce_max(x = a); bool more = less(x = top, y = fp32(9));"
                        "  } -> (more) (fp32[?] c, fp32[?] d) {"
                        "    fp16[1] unused = read_state(input = s); fp32[?] e = exp(x = c);"
                        "  } -> (e, d);"
                        "} -> (y, v);",
                        NULL);
    const Node *loop = result_of(graph, 0)->inputs.items[0];
    CHECK_INTEGER(loop->kind, NODE_LOOP);
    CHECK_INTEGER(loop->inputs.count, 1);
    CHECK(shape_same(&result_of(graph, 0)->shape, &loop->inputs.items[0]->shape));
    CHECK_INTEGER(result_of(graph, 1)->kind, NODE_INPUT);
}

TEST(a_cond_on_a_known_predicate_lowers_one_side)
{
    const Graph *graph = lower_shorthand("func main<ios18>(fp32[3] x) {"
                                         "  int32[1] size = shape(x = x);"
                                         "  bool[1] many = greater(x = size, y = int32(4));"
                                         "  fp32[3] y = cond(pred = many)"
                                         "    { fp32[3] a = exp(x = x); } -> (a)"
                                         "    { fp32[3] b = tanh(x = x); } -> (b);"
                                         "} -> (y);",
                                         NULL);
    CHECK_INTEGER(count_body_nodes(graph, NODE_BRANCH), 0);
    CHECK(node_is_map(result_of(graph, 0), OP_TANH));
}
