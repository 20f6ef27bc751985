/* The models that several of the readers' tests share. */
#include "fixtures.h"

/* clang-format off */
#define ROWS PB_FP32(PB_ANY_DIM PB_DIM(2))
#define PICTURE PB_FP32(PB_DIM(1) PB_DIM(3) PB_ANY_DIM PB_ANY_DIM)
#define LOOP_BLOCK(output) "4{1" PB_VARIABLE("i", ROWS) " 2'" output "'}"

const char fixture_flexible_model[] =
    "1:9 2{"
    "20{1'step'"
    "   2" PB_ARRAY("z", "1[3 2] 31{1{1:1 2:-1} 1{1:2 2:2}}")
    "   2{1'a' 2'The first' 3{1000:1 5{2:65568 1:4 1:2 51f2.5 21{1{1[4 2]} 1{1[1 2]}}}}}"
    "   3" PB_ARRAY("y", "")
    "   6{1's' 3{8{1{2:65552 1[2]}}}}}"
    "20{1'look'"
    "   2{1'p' 3{4{1:8 2:4 3:30 31{1{1:8 2:16} 2{1:2 2:4}}}}}"
    "   3{1'p' 3{4{1:8 2:4 3:30}}}}"
    "21'step' 100{3'An author' 4'MIT' 100{1'z' 2'last'} 100{1'b' 2'first'}}}"
    "502{1:1 "
    PB_FUNCTION("step",
        "1" PB_VARIABLE("z", ROWS) "1" PB_VARIABLE("a", ROWS)
        "1" PB_VARIABLE("s", "5{1{" PB_TENSOR(10, PB_DIM(2)) "}}"),
        "2'y'"
        PB_OP("add", "sum", ROWS, PB_USE("y", "z") PB_USE("x", "a"))
        PB_OP("while_loop", "y", ROWS, PB_USE("loop_vars", "sum") LOOP_BLOCK("a") LOOP_BLOCK("i")))
    PB_FUNCTION("look", "1" PB_VARIABLE("p", PICTURE), "2'p'")
    "}";

#define SCORES PB_FP32(PB_DIM(1) PB_DIM(2))
#define CLASSES \
    "2{2{1{" PB_TENSOR(2, "") "} 2{1{1:2}}}} 3{3{1{" PB_STRING("cat") "} 1{" PB_STRING("dog") "}}}"

const char fixture_classifier_model[] =
    "1:7 2{1" PB_ARRAY("x", "1[1 2]") "10{1'best' 3{3{}}} 10{1'odds' 3{6{2{}}}} 11'best' 12'odds'}"
    "502{" PB_FUNCTION("main", "1" PB_VARIABLE("x", SCORES),
        "2'best' 2'odds'"
        PB_OP("softmax", "p", SCORES, PB_USE("x", "x"))
        PB_OP("classify", "best", PB_TENSOR(2, ""),
            "3" PB_VARIABLE("odds", "4{1{" PB_TENSOR(2, "") "} 2{" PB_TENSOR(12, "") "}}")
            PB_USE("probabilities", "p") "2{1'classes' 2{1{2{" CLASSES "}}}}"))
    "}";

#define RAW_SCORES PB_TENSOR(10, PB_DIM(5) PB_DIM(2))
#define RAW_BOXES PB_FP32(PB_DIM(5) PB_DIM(4))
#define DETECTOR_DESCRIPTION \
    "1" PB_ARRAY("x", "1[5 4]") "1{1'iou' 3{2{}}} 1{1'unused' 3{2{}}}" \
    "10" PB_ARRAY("confidence", "") "10" PB_ARRAY("coordinates", "")
#define SUPPRESSION \
    "1:5 2{} 610{1{1:1} 100{1'cat' 1'dog'} 110d0.5 111d0.25 200'scores' 201'boxes' 202'iou'" \
    "203'floor' 210'confidence' 211'coordinates'}"

const char fixture_detector_description[] = DETECTOR_DESCRIPTION;
const char fixture_suppression_model[] = SUPPRESSION;
const char fixture_detector_model[] =
    "1:5 2{" DETECTOR_DESCRIPTION "} 202{"
    "1{1:7 2{} 502{" PB_FUNCTION("main", "1" PB_VARIABLE("x", RAW_BOXES),
        "2'scores' 2'boxes'"
        PB_OP("head", "scores", RAW_SCORES, PB_USE("x", "x"))
        PB_OP("relu", "boxes", RAW_BOXES, PB_USE("x", "x"))) "}}"
    "1{" SUPPRESSION "}}";
/* clang-format on */

const char fixture_program[] =
    "program(1.0)\n"
    "[buildInfo = dict<tensor<string, []>, tensor<string, []>>({{\"a\", \"1\"}, {\"b\", \"\"}})]\n"
    "{\n"
    "  func select<ios16>(tensor<fp16, [?, 2]> x, state<tensor<fp16, [2]>> s)\n"
    "  [FlexibleShapeInformation = tuple<tuple<string, dict<string, tensor<int32, [?]>>>,\n"
    "      tuple<string, dict<string, list<tensor<int32, [2]>, ?>>>>(((\"DefaultShapes\",\n"
    "      {{\"x\", [3, 2]}}), (\"RangeDims\", {{\"x\", [[0, 9], [2, 2]]}}))),\n"
    "   CoreML_InputDefaultValues = dict<string, fp32>({{\"x\", 1}})] {\n"
    "    tensor<int4, [2, 2]> mul = const()[val = tensor<int4, [2, 2]>([[-8, 7], [0, -1]])];\n"
    "    fp16 a@1, list<tensor<fp32, [?]>, 1> b = mul(y = (mul, bool(true)), x = x); // why\n"
    "    write_state(data = a@1, input = s);\n"
    "    fp16 mul = while_loop(loop_vars = (a@1))[name = string(\"l\\\"\")]\n"
    "      (fp16 x) { bool mul = less(x = x, y = mul); } -> (mul)\n"
    "      (fp16 j) { fp16 r = cond(pred = x) { } -> (j) { } -> (mul); } -> (r);\n"
    "  } -> (mul, x);\n"
    "  func first<ios26>() { } -> ();\n"
    "}";

const char fixture_metadata[] =
    "[{\"author\": \"\\u00c9 \\ud83d\\ude00 \xC3\x97\", \"license\": null, \"version\": \"2\",\n"
    "\"userDefinedMetadata\": {\"z\": \"a\\/b\", \"k\": \"v\"}, \"classLabels\": [7, -1],\n"
    "\"specificationVersion\": 9, \"isUpdatable\": false, \"defaultFunctionName\": \"two\",\n"
    "\"modelType\": {\"name\": \"MLModelType_mlProgram\"}, \"functions\": [{\"name\": \"two\",\n"
    "\"mlProgramOperationTypeHistogram\": {\"Ios16.reduceL2Norm\": 2, \"Range1d\": 1, \"Relu6\": "
    "1},"
    "\"inputSchema\": [\n"
    " {\"name\": \"r\", \"type\": \"MultiArray\", \"dataType\": \"Int32\", \"shape\": \"[1, 4]\",\n"
    "  \"shapeRange\": \"[[1, 1], [0, -1]]\", \"isOptional\": \"1\"},\n"
    " {\"name\": \"e\", \"type\": \"MultiArray\", \"dataType\": \"Float16\", \"shape\": \"[8]\",\n"
    "  \"enumeratedShapes\": \"[[8], [2]]\"},\n"
    " {\"name\": \"i\", \"type\": \"Image\", \"colorspace\": \"RGB\", \"width\": \"6\",\n"
    "  \"height\": \"4\", \"sizeRange\": \"[[6, 12], [4, 4]]\"},\n"
    " {\"name\": \"d\", \"type\": \"Double\"}],\n"
    "\"outputSchema\": [{\"name\": \"l\", \"type\": \"Int64\"},\n"
    " {\"name\": \"p\", \"type\": \"Dictionary\"},\n"
    " {\"name\": \"u\", \"type\": \"MultiArray\", \"dataType\": \"Float32\", \"shape\": \"[]\"}],\n"
    "\"stateSchema\": [{\"name\": \"s\", \"type\": \"State\", \"dataType\": \"Float16\",\n"
    " \"shape\": \"[2, 3]\"}]},\n"
    "{\"name\": \"one\", \"mlProgramOperationTypeHistogram\": {\"Ios17.relu6\": 3},\n"
    "\"inputSchema\": [{\"name\": \"g\", \"type\": \"Image\", \"colorspace\": \"Grayscale\",\n"
    " \"width\": \"6\", \"height\": \"4\", \"enumeratedSizes\": \"[[6, 4], [3, 2]]\"}]}]}]";
