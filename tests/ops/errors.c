/* What milc says about ops that it cannot compile. */
#include "shorthand.h"

typedef struct {
    const char *ops;
    const char *message;
} Refusal;

static const char *refusal_in(const char *opset, const char *ops)
{
    return refusal_of_shorthand(
        string_format("func main<%s>(fp32[2, 3] x, fp16[2, 3] h, int32[2] i, int32 n, bool b, "
                      "fp32[1, 4, 3, 3] image, state<fp16[2]> s) {\n%s\n} -> (x);",
                      opset, ops),
        NULL);
}

static void check_refusals(const Refusal *refusals, int count)
{
    for (int i = 0; i < count; i++) {
        CHECK_CONTAINS(refusal_in("ios18", refusals[i].ops), refusals[i].message);
    }
}

TEST(a_message_names_the_place_the_value_and_what_would_work)
{
    const char *report = refusal_in("ios18", "int32[2] y =\n  sqrt(x = i);");
    CHECK_CONTAINS(report,
                   "model.mil:3:8: error: sqrt 'y': x ('i', int32[2]) must be fp16 or fp32");
    CHECK_CONTAINS(report, "note: 'i' is declared here as int32[2]");
}

TEST(all_unsupported_ops_are_listed_in_one_run)
{
    const char *report =
        refusal_in("ios15", "fp32[2, 3] p = warp(x = x);\n"
                            "fp32[2, 3] q = warp(x = p);\n"
                            "fp32[2, 3] r = cond(pred = b)\n"
                            "  { fp32[2, 3] t = weft(x = x); } -> (t) { } -> (x);\n"
                            "fp32[2, 3] u = fill_like(ref_tensor = x);");
    CHECK_CONTAINS(report, "warp 'p': unsupported op (used 2 times)");
    CHECK_CONTAINS(report, "weft 't': unsupported op\n");
    CHECK_CONTAINS(report,
                   "fill_like 'u': the op exists from ios16, but the function's opset is ios15");
}

TEST(a_parameter_from_a_later_opset_is_refused)
{
    CHECK_CONTAINS(
        refusal_in("ios15", "fp32[2, 3] y = gather(x = x, indices = i, batch_dims = int32(0));"),
        "'batch_dims' exists from ios16, but the function's opset is ios15");
}

TEST(operands_are_checked_against_the_row)
{
    static const Refusal refusals[] = {
        {"fp32[2, 3] y = relu(x = x, z = x);", "no parameter 'z'; the parameters are x"},
        {"fp32[2, 3] y = add(x = x);", "the parameter 'y' (fp16, fp32 or int32) is missing"},
        {"fp32[2, 3] y = relu(x = (x, x));", "x takes one value, but has 2"},
        {"fp32[2, 3] y = softmax(x = x, axis = n);",
         "axis ('n', int32[]) is computed, but must be a constant"},
        {"fp32[2, 3] y = add(x = x, y = h);", "must have the element type of x ('x', fp32[2, 3])"},
        {"fp16[2] y = read_state(input = h);", "must be a state"},
        {"int32 y = list_length(ls = x);", "must be a list"},
        {"fp32[2, 3] y = cond(pred = b);", "takes 2 blocks, but has 0"},
        {"fp32[2, 3] y = gelu(x = x, mode = string(\"FAST\"));",
         "mode is \"FAST\", but must be \"EXACT\", "},
        {"fp32[2, 3] y = cast(x = x, dtype = string(\"fp64\"));", "dtype is \"fp64\", but must be"},
        {"fp32[2, 3] y = softmax(x = x, axis = int32(2));", "names axis 2, but must lie in -2..1"},
        {"int32 y = cumsum(x = n);", "a scalar has none"},
        {"fp32 y = reduce_sum(x = x, axes = int32[2]([1, -1]));", "lists axis 1 twice"},
        {"fp32 y = reduce_sum(x = x, axes = int32[3]([0, 1, 2]));",
         "lists 3 axes, but there are only 2"},
        {"fp32[2, 3] y = elu(x = x, alpha = fp32[2]([1, 2]));", "alpha must have one element"},
        {"fp32[3, 2] y = transpose(x = x, perm = int32[1]([0]));", "must have 2 elements"},
    };
    check_refusals(refusals, COUNT_OF(refusals));
}

TEST(results_are_checked_against_their_declared_types)
{
    static const Refusal refusals[] = {
        {"fp32[3, 2] y = relu(x = x);", "'y' is declared as fp32[3, 2], but is fp32[2, 3]"},
        {"fp16[2, 3] y = relu(x = x);", "'y' is declared as fp16[2, 3], but is fp32[2, 3]"},
        {"fp32[2] y = const()[val = fp32[1]([1])];", "declared as fp32[2], but is fp32[1]"},
        {"fp32[2, 3] y, fp32[2, 3] z = relu(x = x);", "2 results are declared, but the op gives 1"},
        {"relu(x = x);", "at least 1 result, but 0 are declared"},
        {"fp32[5, 3] y = slice_by_size(x = x, begin = i, size = i);", "but is 0..2 long on axis 0"},
    };
    check_refusals(refusals, COUNT_OF(refusals));
}

TEST(impossible_shapes_are_refused)
{
    static const Refusal refusals[] = {
        {"fp32[4] y = reshape(x = x, shape = int32[1]([4]));", "cannot take the shape [4]"},
        {"fp32[?, ?] y = reshape(x = x, shape = int32[2]([-1, -1]));", "more than one -1"},
        {"fp32[?] y = fill(shape = int32[1]([-2]));", "a size is -2, but cannot be negative"},
        {"fp32[?] y = expand_dims(x = image, axes = int32[5]([0, 1, 2, 3, 4]));",
         "more than 8 axes"},
        {"fp32[2, ?] y, fp32[2, ?] z = split(x = x, axis = int32(1), num_splits = int32(2));",
         "the 2 pieces cover 2 positions of axis 1, but it has 3"},
        {"fp32[2, 3] y = split(x = x, axis = int32(1));", "must give the 1 declared results"},
        {"fp32[?] y = stack(values = (x, image), axis = int32(0));", "must have one shape"},
        {"fp32[3] y = pad(x = fp32[0]([]), pad = int32[2]([3, 0]), mode = string(\"reflect\"));",
         "an empty axis can only be padded with a constant"},
        {"fp32[2, 3] y = pad(x = x, pad = int32[1]([0]));", "must hold a pair for each"},
        {"fp32[?] y = sliding_windows(x = x, axis = int32(1), size = int32(4));",
         "a window of 4 does not fit"},
        {"fp32[?] y = sliding_windows(x = x, axis = int32(1), size = int32(0));",
         "size is 0, but must be at least 1"},
        {"fp32[?] y = space_to_depth(x = image, block_size = int32(2));",
         "axis 2 has size 3, but must be a multiple of 2"},
        {"fp32[?] y = depth_to_space(x = image, block_size = int32(0));",
         "must be a positive int32"},
        {"fp32[?] y = depth_to_space(x = x, block_size = int32(1));", "must have rank 4"},
        {"fp32[?] y = crop(x = image, crop_height = int32[2]([2, 2]), crop_width = int32[2]([0, "
         "0]));",
         "4 positions cannot be cut from an axis of size 3"},
        {"fp32[2, 3] y = prelu(x = x, alpha = fp32[2]([1, 2]));", "must have the shape [3]"},
        {"int32[?] y = range_1d(start = n, end = n, step = int32(0));", "the step is 0"},
        {"write_state(input = s, data = h);", "must have the shape [2]"},
    };
    check_refusals(refusals, COUNT_OF(refusals));
}

TEST(impossible_indices_are_refused)
{
    static const Refusal refusals[] = {
        {"fp32[3] y = gather(x = x, indices = int32(2));",
         "position 2 is out of range for an axis of size 2"},
        {"fp32[3] y = gather(x = x, indices = int32(-1));", "position -1 is out of range"},
        {"fp32[2] y = gather(x = x, indices = i, batch_dims = int32(1));",
         "batch_dims is 1, but must lie in 0..0"},
        {"fp32 y = gather_nd(x = x, indices = int32[3]([0, 0, 0]));",
         "must have a fixed size in 1..2"},
        {"fp32[3, 1] y = gather_along_axis(x = x, indices = int32[3, 1]([[0], [0], [0]]), axis = "
         "int32(1));",
         "axis 0 of the indices is longer"},
        {"fp32[2, 3] y = scatter(data = x, indices = i, updates = image);",
         "must have the shape [2, 3]"},
        {"fp32[?, ?] y = slice_by_index(x = x, begin = i, end = i, stride = int32[2]([1, 0]));",
         "the stride of axis 1 is 0"},
        {"fp32[2, 3] y = slice_update(x = x, update = x, begin = int32[2]([0, 0]), end = "
         "int32[2]([1, 3]));",
         "the slice takes 1 positions of axis 0, but the update has 2"},
        {"fp32[2, 3] y = slice_update(x = x, update = image, begin = i, end = i);",
         "must have the rank of the slice"},
        {"list<fp32[2], 1> l = make_list(elem_shape = int32(2)); list<fp32[2], 1> m = "
         "list_write(ls = l, index = n, value = x);",
         "does not fit the elements"},
    };
    check_refusals(refusals, COUNT_OF(refusals));
}

TEST(malformed_blocks_are_refused)
{
    static const Refusal refusals[] = {
        {"fp32[2, 3] y = cond(pred = b) { } -> (x) { } -> (x, x);",
         "block 2 takes 0 values and returns 2, but must take 0 and return 1"},
        {"fp32[2, 3] y = cond(pred = b) { } -> (x) { } -> (h);", "but is fp16[2, 3]"},
        {"int32 y = while_loop(loop_vars = n) (int32 p) { } -> (p) (int32 q) { } -> (n);",
         "the condition is int32[], but must be one bool"},
        {"int32 y = while_loop(loop_vars = n) (int32 p) { write_state(input = s, data = "
         "fp16[2]([1, 2])); } -> (b) (int32 q) { } -> (n);",
         "the condition writes the state 's'"},
    };
    check_refusals(refusals, COUNT_OF(refusals));
}

TEST(nested_trials_end_in_time)
{
    const char *ops = "fp32[?, 3] y0 = relu(x = x);";
    for (int depth = 1; depth < 24; depth++) {
        ops = string_format("fp32[?, 3] y%d = cond(pred = b) { %s } -> (y%d) { } -> (x);", depth,
                            ops, depth - 1);
    }
    CHECK_CONTAINS(refusal_in("ios18", ops), "nested too deeply");
}
