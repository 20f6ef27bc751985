/* The grammar of MIL text, its errors and its limits. */
#include "fixtures.h"

#include <string.h>

static const char program_graph[] = "(x#0 s#1)\n"
                                    "mul#2 = const val=int4[2, 2](-8 7 0 -1)\n"
                                    "a@1#3 b#4 = mul x=x#0 y=mul#2,bool(1)\n"
                                    " = write_state data=a@1#3 input=s#1\n"
                                    "mul#5 = while_loop loop_vars=a@1#3 name=string(l\")\n"
                                    "(x#6)\n"
                                    "mul#7 = less x=x#6 y=mul#2\n"
                                    "-> mul#7\n"
                                    "(j#8)\n"
                                    "r#9 = cond pred=x#0\n"
                                    "()\n-> j#8\n"
                                    "()\n-> mul#2\n"
                                    "-> r#9\n"
                                    "-> mul#5 x#0\n";

TEST(the_whole_grammar_reads_with_names_resolved_by_scope)
{
    const Model *model = fixture_read_text(fixture_program);
    CHECK_INTEGER(model->functions.count, 2);
    CHECK_STRING(model->functions.items[model->default_function].name, "first");
    const ModelFunction *function = &model->functions.items[1];
    CHECK_STRING(fixture_graph(function), program_graph);
    CHECK_STRING(fixture_interface(function), "in x fp16[?, 2] [3, 2] in [0, 2]..[9, 2] = 1\n"
                                              "out mul fp16\n"
                                              "out x fp16[?, 2]\n"
                                              "state s state<fp16[2]>\n");
    const MilOp *op = function->program->body.ops.items[1];
    CHECK_INTEGER(op->opset, OPSET_IOS16);
    CHECK(op->place.line == 10 && op->place.column == 5);
    CHECK_STRING(mil_type_string(op->outputs.items[1]->type), "list<fp32[?], 1>");
    CHECK_INTEGER(function->program->variable_count, 10);
    CHECK_INTEGER(model->op_counts.count, 5);
    CHECK_STRING(model->op_counts.items[0].op, "cond");
}

TEST(a_bom_crlf_and_other_spacing_change_nothing)
{
    Text text = {0};
    text_add(&text, "\xEF\xBB\xBF");
    for (const char *next = fixture_program; *next; next++) {
        text_add(&text, *next == '\n' ? "\r" : strchr("<([,", *next) ? " \t" : "");
        text_add_bytes(&text, next, 1);
    }
    const Model *model = fixture_read_text(text_string(&text));
    CHECK_STRING(fixture_graph(&model->functions.items[1]), program_graph);
}

static const char *with_constant(const char *value)
{
    return fixture_main("()", string_format("fp32 c = const()[val =\n%s];", value), "c");
}

TEST(constants_take_the_shape_that_is_written)
{
    static const char *const cases[][2] = {
        {"tensor<fp16, []>(0x1p-24)", "fp16(5.960464478e-08)"},
        {"tensor<fp32, [?, 2]>([[1, -inf], [nan, 0x1.8p1]])", "fp32[2, 2](1 -inf nan 3)"},
        {"tensor<uint3, [2, 2]>([1, 2, 3, 7])", "uint3[2, 2](1 2 3 7)"},
        {"tensor<bool, [2]>([false, true])", "bool[2](0 1)"},
        {"tensor<int32, [2, 0, 3]>([[], []])", "int32[2, 0, 3]()"},
        {"tensor<string, [0]>()", "string[0]()"},
        {"tensor<string, [2]>([\"\", \"a\\\\b\"])", "string[2]( a\\b)"},
        {"uint64(18446744073709551615)", "uint64(1.844674407e+19)"},
        {"tuple<int8, dict<string, bool>>((1, {}))",
         "tuple<int8, dict<string, bool>>(int8(1) dict<string, bool>())"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const Model *model = fixture_read_text(with_constant(cases[i][0]));
        const MilOp *op = model->functions.items[0].program->body.ops.items[0];
        CHECK_STRING(fixture_value(op->attributes.items[0].bindings.items[0].value), cases[i][1]);
    }
}

TEST(bad_constants_are_refused_at_their_place)
{
    static const char *const cases[][2] = {
        {"int8(128)", ":3:6: error: expected an integer that fits int8, but found '128'"},
        {"fp32(1.5x)", ":3:6: error: expected a number, but found '1.5x'"},
        {"bool(1)", "expected true or false, but found '1'"},
        {"fp32()", "the value has 0 elements"},
        {"string(3)", "expected a string in double quotes, but found '3'"},
        {"string(\"a)", ":3:8: error: this string has no closing quote"},
        {"string(\"\\q\")", "expected an escape"},
        {"string(\"\\u12\")", "four hexadecimal digits"},
        {"fp8(1)", "expected a type, but found 'fp8'"},
        {"set<fp32>(1)", "expected tensor, state, list, dict or tuple, but found 'set'"},
        {"tensor<fp32, [2000000000]>([1])", "1 elements in the shape [1], but its type is fp32[2"},
        {"tensor<fp32, [2, 3]>([[1, 2], [3, 4], [5, 6]])", "in the shape [3, 2]"},
        {"tensor<fp32, [2, 2]>([[1, 2], [3]])", ":3:31: error: this row has 1 items"},
        {"tensor<fp32, [2, 1]>([[1], 2])", "mixes rows with single elements"},
        {"tensor<fp32, [2, 1]>([1, [2]])", "mixes rows with single elements"},
        {"tensor<fp32, [2]>([1 2])", "expected ',' or ']', but found '2'"},
        {"tensor<fp32, [-2]>([])", "expected '?' or a size"},
        {"tensor<fp32, [65536, 0, 32768]>([])", "more elements than the limit"},
        {"tensor<fp32, [1, 1, 1, 1, 1, 1, 1, 1, 1]>(1)", "more axes than the limit of 8"},
        {"state<fp32>(1)", "a state cannot be a constant"},
        {"list<tuple<>, 1>([])", "a list holds tensors"},
        {"dict<fp32>({})", "a dict has a key type and a value type"},
        {"fp32(BLOBFILE(path = string(\"a\")))", "needs a string 'path' and an integer 'offset'"},
        {"fp32(BLOBFILE(size = int32(1)))", "expected 'path' or 'offset'"},
        {"string(BLOBFILE(path = string(\"a\"), offset = int32(1)))", "cannot hold string"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        CHECK_CONTAINS(fixture_text_refusal(with_constant(cases[i][0])), cases[i][1]);
    }
}

TEST(bad_statements_are_refused_at_their_place)
{
    static const char *const cases[][2] = {
        {"fp32 y = relu(x = z);", "model.mil:2:19: error: 'z' is not defined"},
        {"fp32 y = relu(x = y);", "'y' is not defined"},
        {"f() { fp32 y = g(); } -> (y);", ":3:7: error: 'y' is not defined"},
        {"fp32 y = relu(x = x, x = x);", ":2:22: error: argument 'x' is given twice"},
        {"fp32 y, fp32 y = split(x = x);", ":2:14: error: 'y' is declared twice"},
        {"fp32 y = relu(x = x)", ":3:1: error: expected ';', but found '}'"},
        {"fp32 y = relu(x = \x01);", "expected a variable or a value, but found the byte 0x01"},
        {"fp32 y = relu(\"x\" = x);", "but found a string"},
        {"f() { } (x);", "expected '->'"},
        {"string y = f();", "the output 'y' is string"},
        {"state<fp32> y = f();", "the state 'y' cannot be an output"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const char *text = fixture_main("(fp32 x)", cases[i][0], "y");
        CHECK_CONTAINS(fixture_text_refusal(text), cases[i][1]);
    }
}

TEST(bad_programs_are_refused)
{
    static const char *const cases[][2] = {
        {"programs", "expected 'program'"},
        {"program(2.0) {}", "version 2.0"},
        {"program(1.3) {}", "the program has no function"},
        {"program(1.3) { fun", "expected 'func' or '}'"},
        {"program(1.3) { func f<ios14>", "the opset 'ios14' is unknown"},
        {"program(1.3) { func f<ios15>() {", "is the file cut short?"},
        {"program(1.3) { func f<ios15>() {} -> (); } x", "expected the end of the text"},
        {"program(1.3) { func f<ios15>() {} -> ();\nfunc f<ios15>() {} -> (); }",
         ":2:6: error: function 'f' is given twice"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        CHECK_CONTAINS(fixture_text_refusal(cases[i][0]), cases[i][1]);
    }
}

static const char *repeated(const char *piece, int count)
{
    Text text = {0};
    for (int i = 0; i < count; i++) {
        text_add(&text, piece);
    }
    return text_string(&text);
}

TEST(deep_nesting_and_long_names_are_refused)
{
    CHECK_CONTAINS(fixture_text_refusal(fixture_main("()", repeated("f() {", 100000), "")),
                   "deeper than the limit of 32");
    CHECK_CONTAINS(fixture_text_refusal(with_constant(repeated("tuple<", 100000))),
                   "deeper than the limit of 32");
    const char *rows = string_format("fp32(%s", repeated("[", 100000));
    CHECK_CONTAINS(fixture_text_refusal(with_constant(rows)), "expected a number, but found '['");
    CHECK_CONTAINS(fixture_text_refusal(with_constant(repeated("fp32(BLOBFILE(path=", 100000))),
                   "expected a number, but found 'BLOBFILE'");
    CHECK_CONTAINS(fixture_text_refusal(with_constant(repeated("n", 4097))), "the limit is 4096");
}

static const char *with_shapes(const char *inputs, const char *type, const char *title,
                               const char *contents)
{
    const char *heading = string_format(
        "(%s) [FlexibleShapeInformation = tuple<tuple<string, dict<string, %s>>>(((\"%s\", %s)))]",
        inputs, type, title, contents);
    return fixture_main(heading, "", "");
}

static const char choices_type[] = "dict<string, tensor<int32, [?]>>";
static const char ranges_type[] = "list<tensor<int32, [?]>, ?>";

static const char *interface_of(const char *text)
{
    return fixture_interface(&fixture_read_text(text)->functions.items[0]);
}

TEST(enumerated_shapes_are_sorted_and_stay_paired)
{
    static const char inputs[] = "tensor<fp32, [?]> a, tensor<fp32, [?]> b, tensor<fp32, [2]> c";
    CHECK_STRING(interface_of(with_shapes(inputs, choices_type, "EnumeratedShapes",
                                          "{{\"k\", {{\"a\", [8]}, {\"b\", [1]}, {\"c\", [2]}}},"
                                          " {\"l\", {{\"b\", [5]}, {\"a\", [4]}, {\"c\", [2]}}}}")),
                 "in a fp32[?] [8] in [4]..[8]|[4]|[8]\n"
                 "in b fp32[?] [1] in [1]..[5]|[5]|[1]\n"
                 "in c fp32[2]\n");
    CHECK_STRING(interface_of(with_shapes(inputs, choices_type, "EnumeratedShapes",
                                          "{{\"k\", {{\"a\", [8]}, {\"b\", [3]}}},"
                                          " {\"l\", {{\"a\", [4]}}}}")),
                 "in a fp32[?] [8] in [4]..[8]\nin b fp32[?] [3] in [3]..[3]\nin c fp32[2]\n");
}

TEST(a_size_with_no_range_is_unbounded)
{
    CHECK_STRING(interface_of(fixture_main("(tensor<fp32, [?, 2]> x)", "", "x, x")),
                 "in x fp32[?, 2] [1, 2] in [1, 2]..[?, 2]\nout x fp32[?, 2]\n");
}

TEST(shape_attributes_must_fit_their_inputs)
{
    static const char *const cases[][4] = {
        {ranges_type, "RangeDims", "{{\"x\", [[5, 2], [2, 2]]}}", "from 5 to 2 is empty"},
        {ranges_type, "RangeDims", "{{\"x\", [[-1, 2], [2, 2]]}}", "has the size -1"},
        {ranges_type, "RangeDims", "{{\"x\", [[1, 2]]}}",
         "'x' is fp32[?, 2], but the model allows"},
        {ranges_type, "RangeDims", "{{\"x\", [[1]]}}", "needs two bounds here"},
        {ranges_type, "DefaultShapes", "{{\"x\", []}}", "needs a shape here"},
        {choices_type, "EnumeratedShapes", "{{\"k\", {{\"x\", [1, 3]}}}}", "the shape [1, 3]"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const char *text =
            with_shapes("tensor<fp32, [?, 2]> x", cases[i][0], cases[i][1], cases[i][2]);
        CHECK_CONTAINS(fixture_text_refusal(text), cases[i][3]);
    }
}
