/* Flexible inputs: their size variables, --shape and default bounds. */
#include "shorthand.h"

#define PINS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char ranged[] = "func main<ios18>(int32[1, ?] tokens) RANGES({\"tokens\", [[1, 1], "
                             "[1, 512]]}) { } -> (tokens);";

static const char enumerated[] =
    "func main<ios18>(int32[1, ?] ids, int32[?, ?] mask) SHAPES("
    "{\"a\", {{\"ids\", [1, 8]}, {\"mask\", [1, 8]}}},"
    "{\"b\", {{\"ids\", [1, 16]}, {\"mask\", [2, 16]}}},"
    "{\"c\", {{\"ids\", [1, 64]}, {\"mask\", [2, 64]}}}) { } -> (ids);";

static const char *input_shape(const Graph *graph, int index)
{
    return shape_string(&graph->inputs.items[index]->shape);
}

TEST(a_shape_pins_or_bounds_a_range)
{
    CHECK_STRING(input_shape(lower_shorthand(ranged, NULL), 0), "[1, 1..512]");
    CHECK_STRING(input_shape(lower_shorthand(ranged, PINS("tokens=1x128")), 0), "[1, 128]");
    const Graph *graph = lower_shorthand(ranged, PINS("tokens=1x4..448", "tokens=1x1..64"));
    CHECK_STRING(input_shape(graph, 0), "[1, 4..64]");
    CHECK_INTEGER(graph->function->inputs.items[0].usual.dims[1], 4);
}

TEST(a_wrong_shape_option_says_what_would_work)
{
    const char *report = refusal_of_shorthand(ranged, PINS("tokens=1x600"));
    CHECK_CONTAINS(report, "--shape tokens=1x600 is outside what function 'main' allows: 1x1..512");
    CHECK_CONTAINS(report, "for example --shape tokens=1x1");
    CHECK_CONTAINS(refusal_of_shorthand(ranged, PINS("tokens=5")), "is outside");
    CHECK_CONTAINS(refusal_of_shorthand(ranged, PINS("token=1x5")),
                   "there is no input 'token'; the inputs are: tokens");
    CHECK_CONTAINS(refusal_of_shorthand(ranged, PINS("tokens=1x5", "tokens=1x6")),
                   "contradicts an earlier --shape, which leaves 'tokens' 1x5");

    static const char *const malformed[] = {
        "tokens",
        "tokens=",
        "tokens=1x",
        "tokens=1x-2",
        "tokens=1x9..3",
        "tokens=1,5",
        "tokens=1x99999999999999999999",
        "tokens=1x1x1x1x1x1x1x1x1",
    };
    for (int i = 0; i < COUNT_OF(malformed); i++) {
        CHECK_CONTAINS(refusal_of_shorthand(ranged, PINS(malformed[i])),
                       "is not a name and a shape");
    }
}

TEST(axes_that_are_equal_in_all_enumerated_shapes_share_a_variable)
{
    const Graph *graph = lower_shorthand(enumerated, NULL);
    const Shape *ids = &graph->inputs.items[0]->shape;
    const Shape *mask = &graph->inputs.items[1]->shape;
    CHECK(size_same(ids->dims[1], mask->dims[1]));
    CHECK_STRING(shape_string(mask), "[1..2, 8..64]");
    CHECK_INTEGER(count_body_nodes(graph, NODE_REQUIRE), 1);
}

TEST(a_shape_narrows_the_inputs_that_are_enumerated_with_it)
{
    CHECK_STRING(input_shape(lower_shorthand(enumerated, PINS("ids=1x16")), 1), "[2, 16]");
    CHECK_STRING(input_shape(lower_shorthand(enumerated, PINS("ids=1x10..99")), 1), "[2, 16..64]");
    CHECK_CONTAINS(refusal_of_shorthand(enumerated, PINS("ids=1x9")), "allows: 1x8, 1x16 or 1x64");
    CHECK_CONTAINS(refusal_of_shorthand(enumerated, PINS("ids=1x16", "mask=2x64")),
                   "which leaves 'mask' 2x16");
}

TEST(unbounded_axes_get_default_bounds)
{
    static const char unbounded[] =
        "func main<ios18>(fp32[?, 3, 416, 416] a, int32[?, ?] b, fp32[1, ?] c) RANGES("
        "{\"a\", [[1, -1], [3, 3], [416, 416], [416, 416]]}, {\"b\", [[1, -1], [1, -1]]},"
        "{\"c\", [[1, 1], [8000, -1]]}) { } -> (a);";
    const Graph *graph = lower_shorthand(unbounded, NULL);
    CHECK_STRING(input_shape(graph, 0), "[1..8, 3, 416, 416]");
    CHECK_STRING(input_shape(graph, 1), "[1..4, 1..1024]");
    CHECK_STRING(input_shape(graph, 2), "[1, 8000..16000]");
    CHECK_STRING(input_shape(lower_shorthand(unbounded, PINS("b=1x1..5000")), 1), "[1, 1..5000]");
}

TEST(extents_from_data_share_a_default_bound)
{
    const Graph *graph = lower_shorthand("func main<ios18>(int32[1] one, int32[4] four) {"
                                         "  fp32[?] a = fill(shape = one);"
                                         "  fp32[?, ?, ?, 7] b = fill(shape = four);"
                                         "} -> (a, b);",
                                         NULL);
    CHECK_STRING(shape_string(&graph->body->results.items[0]->shape), "[0..1024]");
    CHECK_STRING(shape_string(&graph->body->results.items[1]->shape), "[0..32, 0..32, 0..32, 7]");
}

TEST(large_tensors_are_reshaped_and_tiled_by_data_within_default_bounds)
{
    const Graph *graph = lower_shorthand("func main<ios18>(fp32[64, 64, 64] x, int32[3] sizes) {"
                                         "  fp32[?, ?, ?] a = reshape(x = x, shape = sizes);"
                                         "  fp32[?, ?, ?] b = tile(x = x, reps = sizes);"
                                         "} -> (a, b);",
                                         NULL);
    CHECK_STRING(shape_string(&graph->body->results.items[0]->shape), "[0..128, 0..128, 0..128]");
    CHECK_STRING(shape_string(&graph->body->results.items[1]->shape),
                 "[64..256, 64..256, 64..256]");
}
