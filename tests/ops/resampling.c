/* Resizing, cropping and sampling, against worked values. */
#include "worked.h"

#define BILINEAR(width, mode)                                          \
    "resize_bilinear(x = row, target_size_width = int32(" #width "), " \
    "sampling_mode = string(\"" mode "\"))"
#define NEAREST(x, width)                                                 \
    "resize_nearest_neighbor(x = " #x ", target_size_height = int32(1), " \
    "target_size_width = int32(" #width "))"

TEST(resizing_gives_worked_values)
{
    static const WorkedInput inputs[] = {
        {"fp32[1, 1, 3]", "row", "0 12 24"},
        {"fp32[1, 1, 4]", "four", "1 2 3 4"},
        {"fp16[1, 2, 2, 1]", "columns", "0 4 8 16"},
        {"int32[1, 1, 2]", "whole", "0 5"},
        {"int32[2]", "sizes", "0 6"},
        {0},
    };
    static const WorkedOp ops[] = {
        {"fp32[1, 1, 4]", BILINEAR(4, "DEFAULT"), "0 9 18 24"},
        {"fp32[1, 1, 4]", BILINEAR(4, "UNALIGN_CORNERS"), "0 7.5 16.5 24"},
        {"fp32[1, 1, 4]", BILINEAR(4, "STRICT_ALIGN_CORNERS"), "0 8 16 24"},
        {"fp32[1, 1, 1]", BILINEAR(1, "STRICT_ALIGN_CORNERS"), "0"},
        {"fp32[1, 1, 1]", BILINEAR(1, "ALIGN_CORNERS"), "12"},
        {"fp32[1, 1, 3]", BILINEAR(3, "OFFSET_CORNERS"), "4 12 20"},
        {"fp32[1, 1, 4]", NEAREST(row, 4), "0 12 12 24"},
        {"fp32[1, 1, 2]", NEAREST(four, 2), "2 4"},
        {"fp32[1, 1, 4]", "upsample_nearest_neighbor(x = row, scale_factor_width = fp32(1.4))",
         "0 0 12 24"},
        {"fp32[1, 1, 2]", "upsample_nearest_neighbor(x = four, scale_factor_width = fp32(0.5))",
         "1 3"},
        {"fp16[1, 2, 4, 1]",
         "upsample_nearest_neighbor(x = columns, scale_factor_height = int32(2))",
         "0 0 4 4 8 8 16 16"},
        {"fp16[1, 2, 4, 1]",
         "upsample_bilinear(x = columns, scale_factor_height = int32(2), "
         "align_corners = bool(false))",
         "0 1 3 4 8 10 14 16"},
        {"fp32[1, 1, 5]", "upsample_bilinear(x = row, scale_factor_width = fp32(1.7))",
         "0 6 12 18 24"},
        {"int32[1, 1, 4]", "resize(x = whole, shape = int32[1]([4]), resized_dims = uint32(1))",
         "0 2 5 5"},
        {"fp32[1, ?, ?]", "resize(x = row, shape = sizes, resized_dims = uint32(2))",
         "0 6 12 18 24 24"},
        {0},
    };
    check_worked_ops(inputs, ops);
}

/* Position times size passes 2^31 here. */
TEST(long_signals_are_resized_exactly)
{
    enum {
        LENGTH = 100000,
    };
    TestModel *model = build_function(
        "(fp32[1, 1, ?] x) RANGES({\"x\", [[1, 1], [1, 1], [10, 100000]]})",
        "fp32[1, 1, ?] y = upsample_nearest_neighbor(x = x, scale_factor_width = fp32(0.7));", "y");
    float *ramp = NEW_ARRAY(float, LENGTH);
    for (int i = 0; i < LENGTH; i++) {
        ramp[i] = (float)i;
    }
    static const int lengths[] = {10, 99991, LENGTH};
    for (int i = 0; i < COUNT_OF(lengths); i++) {
        test_model_reshape(model, "x", (const int32_t[]){1, 1, lengths[i]});
        test_model_set(model, "x", ramp);
        test_model_call(model);
        const int64_t outputs = lengths[i] * 7 / 10;
        CHECK_INTEGER(test_model_count(model, "y"), outputs);
        const float *y = test_model_get(model, "y");
        for (int64_t at = 0; at < outputs; at++) {
            CHECK_INTEGER(y[at], at * lengths[i] / outputs);
        }
    }
}

#define SAMPLING(sampling, padding, coordinates, align)                                         \
    "sampling_mode = string(\"" sampling "\"), padding_mode = string(\"" padding "\"), "        \
    "padding_value = fp32(9), coordinates_mode = string(\"" coordinates "\"), align_corners = " \
    "bool(" #align "))"
#define SAMPLE_ROW(points, sampling, padding)  \
    "resample(x = row, coordinates = " #points \
    ", " SAMPLING(sampling, padding, "unnormalized", true)
#define CROP(boxes, height, width)                                                    \
    "crop_resize(x = images, boxes = " boxes ", target_height = int32(" #height "), " \
    "target_width = int32(" #width "), "
#define ALIGNED "sampling_mode = string(\"ALIGN_CORNERS\")"

TEST(sampling_gives_worked_values)
{
    static const WorkedInput inputs[] = {
        {"fp32[1, 1, 1, 3]", "row", "1 2 3"},
        {"int32[1, 1, 5, 2]", "far", "-3 0 -1 0 1 0 4 0 5 0"},
        {"fp32[1, 1, 3, 2]", "halves", "-0.5 0 0.5 0 2.5 0"},
        {"fp32[1, 1, 1, 2]", "wild", "1e30 0"},
        {"fp32[1, 1, 1, 2]", "unit", "0.75 0.5"},
        {"fp32[2, 1, 2, 3]", "images", "0 1 2 3 4 5 10 11 12 13 14 15"},
        {"fp32[1, 4]", "box", "0 0 1 2"},
        {0},
    };
    static const WorkedOp ops[] = {
        {"fp32[1, 1, 1, 5]", SAMPLE_ROW(far, "nearest", "constant"), "9 9 2 9 9"},
        {"fp32[1, 1, 1, 5]", SAMPLE_ROW(far, "bilinear", "border"), "1 1 2 3 3"},
        {"fp32[1, 1, 1, 5]", SAMPLE_ROW(far, "bilinear", "reflection"), "2 2 2 1 2"},
        {"fp32[1, 1, 1, 5]", SAMPLE_ROW(far, "nearest", "symmetric"), "3 1 2 2 1"},
        {"fp32[1, 1, 1, 3]", SAMPLE_ROW(halves, "bilinear", "constant"), "5 1.5 6"},
        {"fp32[1, 1, 1, 3]", SAMPLE_ROW(halves, "nearest", "constant"), "9 2 9"},
        {"fp32[1, 1, 1, 1]", SAMPLE_ROW(wild, "bilinear", "border"), "3"},
        {"fp32[1, 1, 1, 1]",
         "resample(x = row, coordinates = unit, " SAMPLING("bilinear", "border",
                                                           "normalized_zero_to_one", false),
         "2.75"},
        /* A mirror image, two pixels wide. */
        {"fp32[2, 1, 2, 2]",
         "affine(x = images, transform_matrix = fp32[1, 6]([[-1, 0, 0, 0, 1, 0]]), output_height = "
         "int32(2), output_width = int32(2), " SAMPLING("bilinear", "constant",
                                                        "normalized_minus_one_to_one", true),
         "2 0 5 3 12 10 15 13"},
        {"fp32[1, 1, 1, 2]", CROP("box", 1, 2) ALIGNED ", box_indices = int32[1]([1]))",
         "11.5 13.5"},
        {"fp32[1, 1, 2, 2]", CROP("box", 2, 2) "spatial_scale = fp32(1))", "0 1.5 3 4.5"},
        {"fp32[1, 1, 3, 1]",
         CROP("box", 3, 1) ALIGNED
         ", box_coordinate_mode = string(\"CORNERS_WIDTH_FIRST\"), pad_value = fp32(7))",
         "0.5 3.5 7"},
        {"fp32[1, 1, 1, 2]",
         CROP("fp32[1, 4]([[1, 0.5, 0, 0.5]])", 1, 2) ALIGNED
         ", box_coordinate_mode = string(\"CENTER_SIZE_HEIGHT_FIRST\"), "
         "normalized_coordinates = bool(true))",
         "3.5 4.5"},
        {0},
    };
    check_worked_ops(inputs, ops);
}

TEST(regions_apply_to_every_image_unless_they_name_one)
{
    TestModel *model = test_model_build(
        program_from_shorthand(
            "func main<ios16>(fp32[2, 1, 1, 2] x, fp32[1, 1, 4, 1, 1] all, fp32[1, 1, 5, 1, 1] "
            "one) {"
            "fp32[1, 2, 1, 1, 1] each = crop_resize(x = x, roi = all, " ALIGNED ");"
            "fp32[1, 1, 1, 1, 1] named = crop_resize(x = x, roi = one); } -> (each, named);"),
        "");
    SET_INPUT(model, "x", 1, 2, 3, 4);
    SET_INPUT(model, "all", 0, 0, 0, 1);
    SET_INPUT(model, "one", 1, 0, 1, 0, 1);
    test_model_call(model);
    CHECK_OUTPUT(model, "each", 0, 1.5, 3.5);
    CHECK_OUTPUT(model, "named", 0, 4);
    SET_INPUT(model, "one", 0x1p31, 0, 1, 0, 1);
    CHECK_INTEGER(test_model_try(model), MILRT_BAD_INDEX);
}
