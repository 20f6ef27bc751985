/* Packages, and the Model message in them. */
#include "fixtures.h"

static const Model *read_notation(const char *notation)
{
    fixture_write_bytes("m.mlmodel", fixture_protobuf(notation));
    return read_model("m.mlmodel");
}

static const char *notation_refusal(const char *notation)
{
    fixture_write_bytes("m.mlmodel", fixture_protobuf(notation));
    return fixture_refusal("m.mlmodel");
}

TEST(a_package_gives_the_graph_of_its_text)
{
    fixture_write_package("net.mlpackage", fixture_flexible_model);
    const Model *model = read_model("net.mlpackage/");
    const Model *text = fixture_read_text(
        fixture_main("(fp32 a, state<fp16> s, fp32 z)",
                     "fp32 sum = add(x = a, y = z);\n"
                     "fp32 y = while_loop(loop_vars = sum) (fp32 i) {} -> (a) (fp32 i) {} -> (i);",
                     "y"));
    CHECK_STRING(model->name, "net");
    CHECK_INTEGER(model->default_function, 1);
    const ModelFunction *step = &model->functions.items[1];
    CHECK_STRING(fixture_graph(step), fixture_graph(&text->functions.items[0]));
    CHECK_INTEGER(step->program->opset, OPSET_IOS17);
    CHECK_STRING(fixture_interface(step),
                 "in z fp32[?, 2] [3, 2] in [1, 2]..[?, 2]\n"
                 "in a fp32[?, 2] [4, 2] in [1, 2]..[4, 2]|[1, 2]|[4, 2] = 2.5\n"
                 "out y fp32[?, 2]\n"
                 "state s state<fp16[2]>\n");
    CHECK_STRING(step->inputs.items[1].description, "The first");
    CHECK_STRING(fixture_interface(&model->functions.items[0]),
                 "in p fp32[1, 3, ?, ?] bgr [1, 3, 4, 8] in [1, 3, 2, 8]..[1, 3, 4, 16]\n"
                 "out p fp32[1, 3, ?, ?] bgr\n");
    CHECK_INTEGER(model->properties.count, 4);
    CHECK_STRING(model->properties.items[2].value, "first");
    CHECK_STRING(string_join(&model->source_files, " "),
                 "net.mlpackage/Manifest.json net.mlpackage/Data/org/net.mlmodel");
}

static const char *with_input(const char *feature_type, const char *type)
{
    return string_format("1:7 2{1{1'x' 3{%s}}} 502{" PB_FUNCTION("main", "1{1'x' 2{%s}}", "") "}",
                         feature_type, type);
}

TEST(the_programs_fixed_sizes_win_and_an_image_has_the_size_stated)
{
    static const char *const cases[][3] = {
        {"5{1[2] 31{1{1:1 2:9}}}", PB_FP32(PB_DIM(2)), "in x fp32[2]\n"},
        {"1000:1 5{2:131104 41:-3}", PB_TENSOR(23, PB_DIM(2)), "in x int32[2] = -3\n"},
        {"1000:1 5{2:65600 61d0.5}", PB_FP32(PB_DIM(2)), "in x fp32[2] = 0.5\n"},
        {"4{1:5 2:4 3:10}", PB_FP32(PB_ANY_DIM PB_DIM(1) PB_DIM(4) PB_ANY_DIM),
         "in x fp32[?, 1, 4, ?] grey [1, 1, 4, 5] in [1, 1, 4, 5]..[1, 1, 4, 5]\n"},
        {"4{1:5 2:4 3:20 21{1{1:5 2:4} 1{1:7 2:4}}}",
         PB_FP32(PB_DIM(1) PB_DIM(3) PB_DIM(4) PB_ANY_DIM),
         "in x fp32[1, 3, 4, ?] rgb [1, 3, 4, 5] in [1, 3, 4, 5]..[1, 3, 4, 7]"
         "|[1, 3, 4, 5]|[1, 3, 4, 7]\n"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const Model *model = read_notation(with_input(cases[i][0], cases[i][1]));
        CHECK_STRING(fixture_interface(&model->functions.items[0]), cases[i][2]);
    }
}

static const char *with_value(const char *type, const char *contents)
{
    return string_format(
        "1:7 2{} 502{" PB_FUNCTION("main", "", "3{1'f' 5{1'val' 2{2{%s} %s}}}") "}", type,
        contents);
}

TEST(every_kind_of_immediate_reads)
{
    static const char *const cases[][3] = {
        {PB_FP32(PB_DIM(2)), "3{1{1{1<0000803f000000c0>}}}", "fp32[2](1 -2)"},
        {PB_FP32(PB_DIM(2)), "3{1{1{1f3 1f4}}}", "fp32[2](3 4)"},
        {PB_TENSOR(10, ""), "3{1{7{1<003c>}}}", "fp16(1)"},
        {PB_TENSOR(10, ""), "3{1{1{1f0.5}}}", "fp16(0.5)"},
        {PB_TENSOR(12, ""), "3{1{6{1d0.1}}}", "fp64(0.1)"},
        {PB_TENSOR(23, PB_DIM(3)), "3{1{2{1[-1 300] 1:7}}}", "int32[3](-1 300 7)"},
        {PB_TENSOR(24, ""), "3{1{5{1[5000000000]}}}", "int64(5000000000)"},
        {PB_TENSOR(1, PB_DIM(2)), "3{1{3{1[1 0]}}}", "bool[2](1 0)"},
        {PB_TENSOR(25, PB_DIM(3)), "3{1{7{1<f807>}}}", "int4[3](-8 -1 7)"},
        {PB_FP32("3{1{}}"), "3{1{1{}}}", "fp32[0]()"},
        {"3{1{" PB_TENSOR(2, "") "}}", "3{2{1{" PB_STRING("a") "}}}", "tuple<string>(string(a))"},
        {"4{1{" PB_TENSOR(2, "") "} 2{" PB_TENSOR(2, "") "}}",
         "3{4{1{1{" PB_STRING("k") "} 2{" PB_STRING("v") "}}}}",
         "dict<string, string>(string(k) string(v))"},
        {PB_TENSOR(21, PB_DIM(2)), "5{1'@model_path/weights/w.bin' 2:64}", "int8[2](5 -1)"},
    };
    fixture_write_bytes("weights/w.bin", fixture_weights(4, "\x05\xFF", 2));
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const Model *model = read_notation(with_value(cases[i][0], cases[i][1]));
        const MilOp *op = model->functions.items[0].program->body.ops.items[0];
        CHECK_STRING(fixture_value(op->attributes.items[0].bindings.items[0].value), cases[i][2]);
    }
}

TEST(bad_immediates_are_refused)
{
    static const char *const cases[][3] = {
        {PB_FP32(PB_DIM(2000000000)), "3{1{1{1f1}}}", "has 4 bytes, not 8000000000"},
        {PB_TENSOR(23, PB_DIM(2)), "3{1{2{1[1]}}}", "has 1 elements, not 2"},
        {PB_TENSOR(2, ""), "", "has 0 strings, not 1"},
        {PB_FP32(PB_ANY_DIM), "", "the unknown shape fp32[?]"},
        {PB_FP32(PB_DIM(-1)), "", "a type has the size 18446744073709551615"},
        {PB_FP32("2:-1"), "", "unknown rank"},
        {PB_TENSOR(40, ""), "", "element type 40 (fp8)"},
        {"5{1{" PB_FP32("") "}}", "", "a state cannot be a constant"},
        {"", "", "has no type"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        CHECK_CONTAINS(notation_refusal(with_value(cases[i][0], cases[i][1])), cases[i][2]);
    }
    const char *nested = PB_FP32("");
    for (int i = 0; i < 40; i++) {
        nested = string_format("3{1{%s}}", nested);
    }
    CHECK_CONTAINS(notation_refusal(with_value(nested, "")), "deeper than the limit");
}

TEST(other_kinds_of_model_are_named)
{
    static const char *const cases[][2] = {
        {"1:4 2{} 500{}", "m.mlmodel: error: this is an old NeuralNetwork model"},
        {"1:4 2{} 200{1{1{1:4 403{}}}}", "convert_to=\"mlprogram\""},
        {"1:4 2{} 2000{}", "this is a text classifier"},
        {"1:4 2{} 3000{}", "a Core ML model of kind 3000"},
        {"1:8 2'pytorch' 7{}", "this is not a Core ML model"},
        {"1:7 202{}", "the pipeline has no stages"},
        {"1:7 502{2:5}", "a number where a message belongs"},
        {"1:7 502{2{1'f' 2{2'CoreML7'}}}", "function 'f' has no body"},
        {"1:7 502{" PB_FUNCTION("f", "", "3{}") "}", "a name has 0 bytes"},
        {"1:7 502<0f>", "a field that is not protobuf"},
        {"1:7 502<ffffffffffffffffffffff>", "more than ten bytes"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        CHECK_CONTAINS(notation_refusal(cases[i][0]), cases[i][1]);
    }
    Text cut = fixture_protobuf(fixture_flexible_model);
    cut.length -= 9;
    fixture_write_bytes("m.mlmodel", cut);
    CHECK_CONTAINS(fixture_refusal("m.mlmodel"), "damaged or truncated");
}
