/* Classifiers and pipelines, which reach later stages in one form whichever files they came in. */
#include "fixtures.h"

#include <stdio.h>
#include <unistd.h>

static void check_classifier(const char *path)
{
    const Model *model = read_model(path);
    CHECK_STRING(fixture_graph(&model->functions.items[0]),
                 "(x#0)\n"
                 "p#1 = softmax x=x#0\n"
                 "best#2 odds#3 = classify probabilities=p#1\n"
                 "-> best#2 odds#3\n");
    CHECK_STRING(fixture_interface(&model->functions.items[0]),
                 "in x fp32[1, 2]\nout best int32 label\nout odds fp32[2] probabilities\n");
    CHECK_STRING(string_join(&model->labels, " "), "cat dog");
    CHECK(!model->labels_are_integers);
}

static void add_counted(Text *bytes, const char *three_letters)
{
    fixture_add_integer(bytes, DTYPE_UINT64, 3);
    text_add(bytes, three_letters);
}

/* With two labels, up to where they start. */
static Text classifier_coremldata(const char *outputs, bool integers)
{
    Text bytes = fixture_coremldata(502, string_format("1" PB_ARRAY("x", "1[1 2]") "%s", outputs));
    fixture_add_integer(&bytes, DTYPE_UINT64, 403);
    fixture_add_integer(&bytes, DTYPE_UINT64, integers ? 101 : 100);
    fixture_add_integer(&bytes, DTYPE_UINT64, 2);
    return bytes;
}

static void write_classifier_metadata(const char *labels)
{
    fixture_write("c/metadata.json",
                  string_format("[{\"classLabels\": [%s], \"inputSchema\": [{\"name\": \"x\"}], "
                                "\"outputSchema\": [{\"name\": \"best\", \"type\": \"String\"}, "
                                "{\"name\": \"odds\", \"type\": \"Dictionary\"}]}]",
                                labels));
}

TEST(a_classifier_has_one_form)
{
    fixture_write_package("c.mlpackage", fixture_classifier_model);
    check_classifier("c.mlpackage");

    fixture_write("c/model.mil", fixture_main("(tensor<fp32, [1, 2]> x)",
                                              "tensor<fp32, [1, 2]> p = softmax(x = x);", "p"));
    write_classifier_metadata("\"cat\", \"dog\", \"eel\"");
    CHECK_CONTAINS(fixture_refusal("c"), "3 labels, but its probabilities 'p' are fp32[1, 2]");
    write_classifier_metadata("\"cat\", \"dog\"");
    check_classifier("c");

    Text bytes = classifier_coremldata("10{1'best' 3{3{}}} 10{1'odds' 3{6{}}}", false);
    add_counted(&bytes, "cat");
    add_counted(&bytes, "dog");
    fixture_add_integer(&bytes, DTYPE_UINT64, 1);
    text_add(&bytes, "p");
    fixture_write_bytes("c/coremldata.bin", bytes);
    check_classifier("c");
    CHECK(remove("c/metadata.json") == 0);
    check_classifier("c");

    fixture_write("c/model.mil", fixture_main("(tensor<fp32, [1, 2]> x)", "", "x"));
    CHECK_CONTAINS(fixture_refusal("c"), "cannot tell which output");
}

TEST(a_compiled_classifier_keeps_its_other_outputs)
{
    fixture_write("c/model.mil",
                  fixture_main("(tensor<fp32, [1, 2]> x)", "tensor<fp16, [2]> raw = f();", "raw"));
    Text bytes = classifier_coremldata("10{1'raw' 3{5{}}} 10{1'id' 3{1{}}}", true);
    fixture_add_integer(&bytes, DTYPE_INT64, -5);
    fixture_add_integer(&bytes, DTYPE_INT64, 9);
    add_counted(&bytes, "raw");
    fixture_write_bytes("c/coremldata.bin", bytes);
    const Model *model = read_model("c");
    CHECK_CONTAINS(fixture_graph(&model->functions.items[0]),
                   "raw_to_fp32#2 = cast dtype=string(fp32) x=raw#1\n"
                   "id#3 id_probs#4 = classify probabilities=raw_to_fp32#2\n");
    CHECK_CONTAINS(fixture_interface(&model->functions.items[0]),
                   "out raw fp16[2]\nout id int32 label\n");
    CHECK_STRING(string_join(&model->labels, " "), "-5 9");
    CHECK(model->labels_are_integers);
}

static const char *with_classify(const char *arguments)
{
    const char *body = string_format("list<int64, 2> k = const()[val = list<int64, 2>([4, 6])];"
                                     "int64 l, dict<int64, fp64> d = classify(%s);",
                                     arguments);
    return fixture_main("(tensor<fp32, [2]> x)", body, "l, d");
}

TEST(classify_in_text_takes_constant_classes)
{
    const Model *model = fixture_read_text(with_classify("probabilities = x, classes = k"));
    CHECK_STRING(string_join(&model->labels, " "), "4 6");
    CHECK(model->labels_are_integers);
    static const char *const cases[][2] = {
        {"probabilities = x, classes = x", "the classes must be a constant list"},
        {"probabilities = x, classes = fp32(1)", "strings or integers, not fp32"},
        {"classes = k", "takes a variable as 'probabilities'"},
        {"probabilities = x, classes = k); classify(classes = k", "a second classify op"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        CHECK_CONTAINS(fixture_text_refusal(with_classify(cases[i][0])), cases[i][1]);
    }
}

static void check_detector(const char *path)
{
    const Model *model = read_model(path);
    CHECK_STRING(fixture_graph(&model->functions.items[0]),
                 "(x#0 iou#4 unused#7)\n"
                 "scores#1 = head x=x#0\n"
                 "boxes#2 = relu x=x#0\n"
                 "scores_to_fp32#3 = cast dtype=string(fp32) x=scores#1\n"
                 "confidence#5 coordinates#6 = pipeline_nms confidence=scores_to_fp32#3 "
                 "confidence_threshold=fp32(0.25) coordinates=boxes#2 iou_threshold=iou#4 "
                 "per_class=bool(1)\n"
                 "-> confidence#5 coordinates#6\n");
    CHECK_STRING(fixture_interface(&model->functions.items[0]),
                 "in x fp32[5, 4]\nin iou fp32 = 0.5\nin unused fp32\n"
                 "out confidence fp32[?, 2] scores\nout coordinates fp32[?, 4] boxes\n");
    CHECK_STRING(string_join(&model->labels, " "), "cat dog");
}

static void write_pipeline(const char *path, const char *description, int stages)
{
    Text bytes = fixture_coremldata(202, description);
    fixture_add_integer(&bytes, DTYPE_UINT64, stages);
    fixture_write_bytes(path, bytes);
}

static void write_detector_head(int classes)
{
    const char *body = string_format("tensor<fp16, [5, %d]> scores = head(x = x);"
                                     "tensor<fp32, [5, 4]> boxes = relu(x = x);",
                                     classes);
    fixture_write("d/model0/model.mil",
                  fixture_main("(tensor<fp32, [5, 4]> x)", body, "scores, boxes"));
}

TEST(a_detector_and_its_suppression_become_one_function)
{
    fixture_write_package("d.mlpackage", fixture_detector_model);
    check_detector("d.mlpackage");

    write_pipeline("d/coremldata.bin", fixture_detector_description, 2);
    write_detector_head(2);
    CHECK_CONTAINS(fixture_refusal("d"), "'d/model1/coremldata.bin' is missing");
    fixture_write_bytes("d/model1/coremldata.bin",
                        fixture_coremldata(610, fixture_suppression_model));
    check_detector("d");
    write_detector_head(3);
    CHECK_CONTAINS(fixture_refusal("d"), "has 2 labels, but 'scores' has 3 classes");
}

TEST(a_suppression_may_stand_alone)
{
    fixture_write_package("s", "1:3 2{1{1'c' 3{5{2:65600 1[9 2]}}} 1{1'b' 3{5{2:65600 1[9 4]}}}"
                               "10{1'kept' 3{5{}}}}"
                               "610{101{1[3 8]} 200'c' 201'b' 210'best' 211'kept'}");
    const Model *model = read_model("s");
    CHECK_STRING(fixture_interface(&model->functions.items[0]),
                 "in c fp32[9, 2]\nin b fp32[9, 4]\nout kept fp32[?, 4] boxes\n");
    CHECK(model->labels_are_integers);
}

static void write_second_stage(const char *inputs, const char *output)
{
    fixture_write(
        "p/model1/model.mil",
        fixture_main(inputs, "fp32 y = loop(x = t) (fp32 i) { g(); } -> (i, s);", output));
}

TEST(stages_are_wired_by_name_and_share_states)
{
    write_pipeline("p/coremldata.bin", "1" PB_ARRAY("x", "1[2]") "10" PB_ARRAY("y", ""), 2);
    fixture_write("p/model0/model.mil",
                  "program(1.3) { func main<ios16>(state<fp16> s, tensor<fp32, [2]> x) {"
                  "tensor<fp32, [2]> t = f(x = x); } -> (t, x); }");
    write_second_stage("(state<fp16> s, tensor<fp16, [?]> t)", "y");
    const ModelFunction *function = &read_model("p")->functions.items[0];
    CHECK_STRING(fixture_graph(function), "(s#0 x#1)\n"
                                          "t#2 = f x=x#1\n"
                                          "t_to_fp16#3 = cast dtype=string(fp16) x=t#2\n"
                                          "y#4 = loop x=t_to_fp16#3\n"
                                          "(i#5)\n = g\n-> i#5 s#0\n"
                                          "-> y#4\n");
    CHECK_INTEGER(function->states.count, 1);
    CHECK_INTEGER(function->program->body.ops.items[0]->opset, OPSET_IOS16);
    CHECK_INTEGER(function->program->body.ops.items[2]->opset, OPSET_IOS18);

    write_second_stage("(state<fp16> s, tensor<fp32, [3]> t)", "y");
    CHECK_CONTAINS(fixture_refusal("p"), "takes 't' as fp32[3], but is given fp32[2]");
    write_second_stage("(state<fp16> s, fp32 u, fp32 t)", "y");
    CHECK_CONTAINS(fixture_refusal("p"), "a stage reads 'u', which is neither");
    write_second_stage("(state<fp16> s, tensor<fp32, [2]> t)", "t");
    CHECK_CONTAINS(fixture_refusal("p"), "no stage of the pipeline has the output 'y'");
}

TEST(a_pipeline_cannot_contain_itself_or_go_on_without_end)
{
    write_pipeline("p/coremldata.bin", "", 1);
    CHECK(symlink(".", "p/model0") == 0);
    CHECK_CONTAINS(fixture_refusal("p"), "deeper than the limit");

    Text stages = {0};
    for (int i = 0; i < 300; i++) {
        text_format(&stages, "1{%s}", fixture_suppression_model);
    }
    fixture_write_package("q", string_format("1:5 202{%s}", text_string(&stages)));
    CHECK_CONTAINS(fixture_refusal("q"), "more stages than the limit of 256");
}
