/* The values of the ops that move, slice and make tensors. */
#include "core_cases.h"

static const char flexible_head[] = "func main<ios18>(fp32[2, ?] x, int32[2] v, int32[2] w, int32 "
                                    "n, fp32 f) RANGES({\"x\", [[2, 2], [1, 7]]})";

static void check_flexible(const OpCase *cases, int count)
{
    TestModel *model = build_op_cases(flexible_head, cases, count);
    test_model_reshape(model, "x", (int32_t[]){2, 3});
    SET_INPUT(model, "x", 1, 2, 3, 4, 5, 6);
    SET_INPUT(model, "v", 1, 2);
    SET_INPUT(model, "w", 0, -1);
    SET_INPUT(model, "n", 3);
    SET_INPUT(model, "f", 1.25);
    check_op_cases(model, cases, count, 0);
}

TEST(layout_ops_move_elements)
{
    static const OpCase cases[] = {
        {"fp32[2, ?] $ = identity(x = x);", "1 2 3 4 5 6"},
        {"fp32[?, ?, ?] $a = reshape(x = x, shape = int32[3]([0, -1, 0])); int32[3] $ = shape(x = "
         "$a);",
         "1 2 3"},
        {"fp32[?, ?] $a = reshape(x = x, shape = w); int32[2] $ = shape(x = $a);", "2 3"},
        {"fp32[?, 2] $a = reshape_like(x = x, ref_tensors = (x, v), begins = (int32(-1), int32(0)),"
         " ends = (int32(0), int32(1)), end_masks = (bool(true), bool(false))); int32[2] $ = "
         "shape(x = $a);",
         "3 2"},
        {"fp32[1, 2, ?, 1] $a = expand_dims(x = x, axes = int32[2]([-1, 0])); fp32[2, ?] $b = "
         "squeeze(x = $a);"
         "fp32[?, 1] $c = flatten2d(x = $b, axis = int32(2)); int32[2] $ = shape(x = $c);",
         "6 1"},
        {"fp32[?, 2] $ = transpose(x = x, perm = int32[2]([-1, 0]));", "1 4 2 5 3 6"},
        {"fp32[2, ?] $ = reverse(x = x);", "6 5 4 3 2 1"},
        {"fp32[2, ?] $ = reverse_sequence(x = x, lengths = v, seq_axis = int32(1));",
         "1 2 3 5 4 6"},
        {"int32[3] $ = concat(values = (n, v), axis = int32(0));", "3 1 2"},
        {"int32[4] $ = concat(values = (v, w), axis = int32(0), interleave = bool(true));",
         "1 0 2 -1"},
        {"int32[2, 2] $ = stack(values = (v, w), axis = int32(0));", "1 2 0 -1"},
        {"fp32[2, ?] $a, fp32[2, ?] $ = split(x = x, split_sizes = v, axis = int32(1));",
         "2 3 5 6"},
        {"fp32[1, ?] $a, fp32[1, ?] $ = split(x = x, num_splits = int32(2), axis = int32(0));",
         "4 5 6"},
        {"fp32[?, ?] $ = tile(x = x, reps = v);", "1 2 3 1 2 3 4 5 6 4 5 6"},
        {"fp32[?, ?] $ = tile(x = x, reps = int32[2]([-1, 1]));", "1 2 3 4 5 6"},
        {"fp32[2, ?] $ = pad(x = x, pad = v, constant_val = fp32(9));", "9 1 2 3 9 9 9 4 5 6 9 9"},
        {"fp32[2, ?] $ = pad(x = x, pad = int32[2]([2, 1]), mode = string(\"reflect\"));",
         "3 2 1 2 3 2 6 5 4 5 6 5"},
        {"fp32[2, ?] $ = pad(x = x, pad = int32[2]([5, 0]), mode = string(\"reflect\"));",
         "2 1 2 3 2 1 2 3 5 4 5 6 5 4 5 6"},
        {"fp32[4] $ = pad(x = fp32[1]([7]), pad = int32[2]([1, 2]), mode = string(\"reflect\"));",
         "7 7 7 7"},
        {"fp32[6] $ = pad(x = fp32[3]([1, 2, 3]), pad = int32[2]([1, 2]), mode = "
         "string(\"reflect\"));",
         "2 1 2 3 2 1"},
        {"fp32[3, ?] $ = pad(x = x, pad = int32[4]([1, 0, 0, 1]), mode = string(\"replicate\"));",
         "1 2 3 3 1 2 3 3 4 5 6 6"},
        {"fp32[2, ?, 2] $ = sliding_windows(x = x, axis = int32(1), size = int32(2));",
         "1 2 2 3 4 5 5 6"},
        {"fp32[2, ?] $ = band_part(x = x, lower = int32(0), upper = int32(1));", "1 2 0 0 5 6"},
    };
    check_flexible(cases, COUNT_OF(cases));
}

TEST(slices_are_pythons)
{
    static const OpCase cases[] = {
        {"fp32[?, ?] $ = slice_by_index(x = x, begin = w, end = int32[2]([9, 9]));", "3 6"},
        {"fp32[?, ?] $ = slice_by_index(x = x, begin = v, end = w);", ""},
        {"fp32[?, ?] $ = slice_by_index(x = x, begin = v, end = w, stride = int32[2]([-1, -2]), "
         "end_mask = bool[2]([true, true]));",
         "6 4 3 1"},
        {"fp32[2] $ = slice_by_index(x = x, begin = w, end = v, begin_mask = bool[2]([true, "
         "false]),"
         " end_mask = bool[2]([true, false]), squeeze_mask = bool[2]([false, true]));",
         "3 6"},
        {"int32[2] $a = add(x = w, y = int32(1)); fp32[?, ?] $ = slice_by_index(x = x, begin = w, "
         "end = $a);",
         ""},
        {"fp32[?, ?] $ = slice_by_size(x = x, begin = int32[2]([-1, 1]), size = int32[2]([1, "
         "-1]));",
         "5 6"},
        {"fp32[?, ?] $ = slice_by_size(x = x, begin = int32[2]([0, 0]), size = v);", "1 2"},
        {"fp32[2, ?] $ = slice_update(x = x, update = fp32[2]([8, 9]), begin = w, end = v,"
         " end_mask = bool[2]([true, true]), squeeze_mask = bool[2]([false, true]));",
         "1 2 8 4 5 9"},
        {"fp32[2, ?] $ = slice_update(x = x, update = fp32[1, 2]([[8, 9]]), begin = v, end = v,"
         " stride = int32[2]([1, -2]), end_mask = bool[2]([true, true]));",
         "1 2 3 9 5 8"},
    };
    check_flexible(cases, COUNT_OF(cases));
}

TEST(tensors_are_made_at_computed_sizes)
{
    static const OpCase cases[] = {
        {"int32[?, ?] $ = fill(shape = v, value = int32(7));", "7 7"},
        {"fp32[2, ?] $ = fill_like(ref_tensor = x);", "0 0 0 0 0 0"},
        {"int32[?] $ = range_1d(start = n, end = int32(-2), step = int32(-2));", "3 1 -1"},
        {"int32[?] $ = range_1d(start = int32(0), end = int32(7), step = n);", "0 3 6"},
        {"int32[?] $ = range_1d(start = n, end = int32(0), step = int32(1));", ""},
        {"fp32[?] $ = range_1d(start = fp32(0.5), end = fp32(3.5), step = f);", "0.5 1.75 3"},
        {"fp16[3] $ = range_1d(start = fp16(0), end = fp16(1.25), step = fp16(0.5));", "0 0.5 1"},
        {"int32[2, ?] $ = one_hot(indices = w, one_hot_vector_size = n);", "1 0 0 0 0 0"},
        {"fp32[3, 2] $ = one_hot(indices = v, one_hot_vector_size = int32(3), axis = int32(0), "
         "on_value = fp32(5), off_value = fp32(-1));",
         "-1 -1 5 -1 -1 5"},
        {"fp32[2, ?] $a = mod(x = x, y = fp32(2)); int32[?, 2] $ = non_zero(x = $a);",
         "0 0 0 2 1 1"},
        {"int32[?, 0] $ = non_zero(x = n);", ""},
    };
    check_flexible(cases, COUNT_OF(cases));
}

TEST(blocks_of_pixels_move_to_channels_and_batches)
{
    static const OpCase cases[] = {
        {"fp32[1, 8, 1, 1] $ = space_to_depth(x = x, block_size = int32(2));", "0 4 1 5 2 6 3 7"},
        {"fp32[1, 8, 1, 1] $ = pixel_unshuffle(x = x, downscale_factor = uint32(2));",
         "0 1 2 3 4 5 6 7"},
        {"fp32[1, 2, 2, 2] $ = depth_to_space(x = deep, block_size = int32(2));",
         "0 2 4 6 1 3 5 7"},
        {"fp32[1, 2, 2, 2] $ = pixel_shuffle(x = deep, upscale_factor = int32(2));",
         "0 1 2 3 4 5 6 7"},
        {"fp32[1, 2, 1, 1] $ = crop(x = x, crop_height = int32[2]([1, 0]), crop_width = "
         "int32[2]([0, 1]));",
         "2 6"},
        {"fp32[3, 2, 2, 1] $ = space_to_batch(x = x, block_shape = int32[2]([1, 3]), paddings = "
         "int32[2, 2]([[0, 0], [1, 0]]));",
         "0 0 0 0 0 2 4 6 1 3 5 7"},
        {"fp32[4, 2, 1, 1] $a = reshape(x = x, shape = int32[4]([4, 2, 1, 1]));"
         "fp32[1, 2, 2, 1] $ = batch_to_space(x = $a, block_shape = int32[2]([2, 2]), crops = "
         "int32[2, 2]([[0, 0], [1, 0]]));",
         "2 6 3 7"},
    };
    TestModel *model = build_op_cases("func main<ios18>(fp32[1, 2, 2, 2] x, fp32[1, 8, 1, 1] deep)",
                                      cases, COUNT_OF(cases));
    SET_INPUT(model, "x", 0, 1, 2, 3, 4, 5, 6, 7);
    SET_INPUT(model, "deep", 0, 1, 2, 3, 4, 5, 6, 7);
    check_op_cases(model, cases, COUNT_OF(cases), 0);
}

TEST(empty_tensors_pass_through)
{
    static const OpCase cases[] = {
        {"fp32[?, 2] $ = relu(x = x);", ""},
        {"fp32[2] $ = reduce_sum(x = x, axes = int32[1]([0]));", "0 0"},
        {"fp32[?, 2] $ = cumsum(x = x, exclusive = bool(true), reverse = bool(true));", ""},
        {"fp32[?] $ = reshape(x = x, shape = int32[1]([-1]));", ""},
        {"fp32[?, 2] $ = concat(values = (x, fp32[1, 2]([[3, 4]]), x), axis = int32(0));", "3 4"},
        {"fp32[?, 2] $ = pad(x = x, pad = int32[4]([0, 1, 0, 0]));", "0 0"},
        {"fp32[?, 4] $ = tile(x = x, reps = int32[2]([3, 2]));", ""},
        {"fp32[?, 1] $ = slice_by_index(x = x, begin = int32[2]([-1, 1]), end = int32[2]([9, 2]));",
         ""},
        {"int32[?, 2] $ = non_zero(x = x);", ""},
    };
    TestModel *model = build_op_cases(
        "func main<ios18>(fp32[?, 2] x) RANGES({\"x\", [[0, 5], [2, 2]]})", cases, COUNT_OF(cases));
    test_model_reshape(model, "x", (int32_t[]){0, 2});
    check_op_cases(model, cases, COUNT_OF(cases), 0);
}
