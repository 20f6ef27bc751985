/* Sorting, classifying and non-maximum suppression, against worked values. */
#include "worked.h"

TEST(sorting_keeps_the_first_of_equals_first)
{
    TestModel *model =
        build_function("(fp16[2, 3] x, int32 k)",
                       "int32[2, 3] down = argsort(x = x);"
                       "int32[2, 3] up = argsort(x = x, axis = int32(0), ascending = bool(true));"
                       "fp16[2, ?] best, uint16[2, ?] at = topk(x = x, k = k, "
                       "  output_indices_dtype = string(\"uint16\"));"
                       "fp16[2, 3] all = topk(x = x, k = int8(-1), ascending = bool(true), "
                       "  return_indices = bool(false));"
                       "int32 label, fp32[6] odds = classify(probabilities = x);",
                       "down, up, best, at, all, label, odds");
    SET_INPUT(model, "x", 1, 5, 5, 7, 5, -2);
    SET_INPUT(model, "k", 2);
    test_model_call(model);
    CHECK_OUTPUT(model, "down", 0, 1, 2, 0, 0, 1, 2);
    CHECK_OUTPUT(model, "up", 0, 0, 0, 1, 1, 1, 0);
    CHECK_OUTPUT(model, "best", 0, 5, 5, 7, 5);
    CHECK_OUTPUT(model, "at", 0, 1, 2, 0, 1);
    CHECK_OUTPUT(model, "all", 0, 1, 5, 5, -2, 5, 7);
    CHECK_OUTPUT(model, "label", 0, 3);
    CHECK_OUTPUT(model, "odds", 0, 1, 5, 5, 7, 5, -2);
    SET_INPUT(model, "k", 4);
    CHECK_INTEGER(test_model_try(model), MILRT_BAD_SHAPE);
}

/* Boxes 0 and 1 overlap by 0.6 and are of different classes; box 2 stands apart. */
static void set_detections(TestModel *model)
{
    SET_INPUT(model, "boxes", 0, 0, 4, 4, 1, 0, 4, 4, 9, 9, 1, 1);
    SET_INPUT(model, "scores", 0.5, 0, 0, 0.75, 0.25, 0.125);
}

TEST(suppression_pads_what_it_keeps)
{
    TestModel *model = test_model_build(
        program_from_shorthand(
            "func main<ios16>(fp32[1, 3, 4] boxes, fp32[1, 3, 2] scores) {"
            "fp32[1, 3, 4] b, fp32[1, 3, 2] s, int32[1, 3] i, int32[1] n = non_maximum_suppression("
            "  boxes = boxes, scores = scores, iou_threshold = fp32(0.5), "
            "  score_threshold = fp32(0.25), max_boxes = int32(3)); } -> (b, s, i, n);"),
        "");
    set_detections(model);
    test_model_call(model);
    CHECK_OUTPUT(model, "b", 0, 1, 0, 4, 4, 9, 9, 1, 1, 0, 0, 0, 0);
    CHECK_OUTPUT(model, "s", 0, 0, 0.75, 0.25, 0.125, 0, 0);
    CHECK_OUTPUT(model, "i", 0, 1, 2, -1);
    CHECK_OUTPUT(model, "n", 0, 2);
}

TEST(a_pipeline_gives_only_the_boxes_kept)
{
    TestModel *model = build_function(
        "(fp32[3, 4] boxes, fp32[3, 2] scores, fp32 least)",
        "fp32[?, 2] s, fp32[?, 4] b = pipeline_nms(confidence = scores, coordinates = boxes, "
        "  iou_threshold = fp32(0.5), confidence_threshold = least, per_class = bool(true));",
        "s, b");
    set_detections(model);
    SET_INPUT(model, "least", 0.3);
    test_model_call(model);
    CHECK_OUTPUT(model, "s", 0, 0, 0.75, 0.5, 0);
    CHECK_OUTPUT(model, "b", 0, 1, 0, 4, 4, 0, 0, 4, 4);
    SET_INPUT(model, "least", 0.9);
    test_model_call(model);
    CHECK_INTEGER(test_model_shape(model, "b")[0], 0);
}
