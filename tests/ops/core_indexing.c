/* Gathers and scatters, and indices out of range. */
#include "core_cases.h"

TEST(gathers_and_scatters_wrap_negative_indices_up_to_ios16)
{
    static const OpCase cases[] = {
        {"fp32[2, 2, 2] $ = gather(x = x, indices = pairs, axis = int32(1));", "2 3 1 2 5 6 4 5"},
        {"fp32[2, 2] $ = gather(x = x, indices = pairs, axis = int32(1), batch_dims = int32(1));",
         "2 3 4 5"},
        {"fp32[2, 1, 3] $a = expand_dims(x = x, axes = int32[1]([1])); fp32[2, 2, 3] $b = tile(x = "
         "$a, reps = int32[3]([1, 2, 1]));"
         "fp32[2, 2, 2] $ = gather(x = $b, indices = pairs, axis = int32(2), batch_dims = "
         "int32(1));",
         "2 3 2 3 4 5 4 5"},
        {"fp32[2, 1] $ = gather(x = x, indices = int32[1]([-1]), axis = int32(1));", "3 6"},
        {"fp32[2, 2] $ = gather_along_axis(x = x, indices = pairs, axis = int32(1));", "2 3 4 5"},
        {"fp32[2] $ = gather_nd(x = x, indices = pairs);", "6 2"},
        {"fp32[2] $ = gather_nd(x = x, indices = int32[2, 1]([[2], [-3]]), batch_dims = int32(1));",
         "3 4"},
        {"fp32[2, 3] $ = scatter(data = x, indices = twice, updates = u, axis = int32(1));",
         "1 2 33 4 5 76"},
        {"fp32[2, 3] $ = scatter(data = x, indices = twice, updates = u, axis = int32(1), mode = "
         "string(\"update\"));",
         "1 2 20 4 5 40"},
        {"fp32[2, 3] $ = scatter_along_axis(data = x, indices = pairs, updates = u, axis = "
         "int32(1), mode = string(\"sub\"));",
         "1 -8 -17 -26 -35 6"},
        {"fp32[2, 3] $ = scatter_nd(data = x, indices = pairs, updates = fp32[2]([2, 4]), mode = "
         "string(\"div\"));",
         "1 0.5 3 4 5 3"},
    };
    TestModel *model = build_op_cases(
        "func main<ios16>(fp32[2, 3] x, int32[2, 2] pairs, int32[2] twice, fp32[2, 2] u)", cases,
        COUNT_OF(cases));
    SET_INPUT(model, "x", 1, 2, 3, 4, 5, 6);
    SET_INPUT(model, "pairs", 1, -1, 0, 1);
    SET_INPUT(model, "twice", 2, -1);
    SET_INPUT(model, "u", 10, 20, 30, 40);
    check_op_cases(model, cases, COUNT_OF(cases), 0);
}

TEST(any_coordinate_out_of_range_is_an_error_return)
{
    static const OpCase cases[] = {
        {"fp32[1, 3] $ = gather(x = x, indices = row);", "1 2 3"},
        {"fp32[1, 1] $ = gather_along_axis(x = x, indices = column, axis = int32(1));", "1"},
        {"fp32 $ = gather_nd(x = x, indices = pair);", "1"},
        {"fp32[2, 3] $ = scatter_nd(data = x, indices = target, updates = fp32[1]([7]));",
         "8 2 3 4 5 6"},
    };
    TestModel *model = build_op_cases("func main<ios18>(fp32[2, 3] x, int32[1] row, int32[1, 1] "
                                      "column, int32[2] pair, int32[1, 2] target)",
                                      cases, COUNT_OF(cases));
    SET_INPUT(model, "x", 1, 2, 3, 4, 5, 6);
    /* Most of these would still address an element of x, if only the flat position were checked. */
    static const struct {
        const char *input;
        int32_t values[2];
    } faults[] = {
        {"row", {2}},       {"row", {-1}},     {"column", {3}},
        {"pair", {0, 3}},   {"pair", {1, -1}}, {"pair", {1431655766, 0}},
        {"target", {0, 4}},
    };
    for (int i = 0; i < COUNT_OF(faults); i++) {
        test_model_set_integers(model, faults[i].input, faults[i].values);
        CHECK_INTEGER(test_model_try(model), MILRT_BAD_INDEX);
        test_model_set_integers(model, faults[i].input, (int32_t[]){0, 0});
    }
    check_op_cases(model, cases, COUNT_OF(cases), 0);
}
