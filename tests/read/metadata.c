/* metadata.json and coremldata.bin, alone and held against a program. */
#include "fixtures.h"

#include <stdio.h>

static const char *properties_of(const Model *model)
{
    Text text = {0};
    for (int i = 0; i < model->properties.count; i++) {
        const ModelProperty *property = &model->properties.items[i];
        text_format(&text, "%s=%s;", property->key, property->value);
    }
    for (int i = 0; i < model->op_counts.count; i++) {
        const OpCount *count = &model->op_counts.items[i];
        text_format(&text, " %d %s", (int)count->count, count->op);
    }
    return text_string(&text);
}

TEST(metadata_alone_gives_functions_without_programs)
{
    fixture_write("any name.txt", fixture_metadata);
    fixture_write("m.mlmodelc/metadata.json", fixture_metadata);
    static const char *const paths[] = {"any name.txt", "m.mlmodelc", "m.mlmodelc/metadata.json"};
    for (int i = 0; i < COUNT_OF(paths); i++) {
        const Model *model = read_model(paths[i]);
        CHECK_INTEGER(model->default_function, 1);
        CHECK_INTEGER(model->source_files.count, 1);
        CHECK(!model->functions.items[0].program);
        CHECK_STRING(fixture_interface(&model->functions.items[0]),
                     "in g fp32[1, 1, ?, ?] grey [1, 1, 4, 6] in [1, 1, 2, 3]..[1, 1, 4, 6]"
                     "|[1, 1, 2, 3]|[1, 1, 4, 6]\n");
        CHECK_STRING(fixture_interface(&model->functions.items[1]),
                     "in r int32[1, ?] [1, 4] in [1, 0]..[1, ?] = 0\n"
                     "in e fp16[?] [8] in [2]..[8]|[2]|[8]\n"
                     "in i fp32[1, 3, 4, ?] rgb [1, 3, 4, 6] in [1, 3, 4, 6]..[1, 3, 4, 12]\n"
                     "in d fp32\n"
                     "out l int32 label\n"
                     "out p fp32[2] probabilities\n"
                     "out u fp32[?]\n"
                     "state s state<fp16[2, 3]>\n");
        CHECK(model->labels_are_integers);
        CHECK_STRING(string_join(&model->labels, " "), "7 -1");
        CHECK_STRING(properties_of(model),
                     "author=\xC3\x89 \xF0\x9F\x98\x80 \xC3\x97;version=2;k=v;z=a/b;"
                     " 1 range_1d 2 reduce_l2_norm 4 relu6");
    }
}

TEST(bad_metadata_is_refused_at_its_place)
{
    static const char *const cases[][2] = {
        {"[{\"a\": tru}]", "m.json:1:8: error: expected a JSON value, but found 'tru'"},
        {"[{\"a\" 1}]", "expected ':'"},
        {"[1,]", "expected a JSON value"},
        {"{\"name\": 1}", "this JSON is not a model's metadata"},
        {"[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "deeper than the limit"},
        {"[{\"outputSchema\": 3}]", "expected an array for \"outputSchema\", but found a number"},
        {"[{\"outputSchema\": [[]]}]", "expected an object, but found an array"},
        {"[{\"outputSchema\": [{}]}]", "has no \"name\""},
        {"[{\"outputSchema\": [{\"name\": \"a\"}, {\"name\": \"a\"}]}]", "lists 'a' twice"},
        {"[{\"outputSchema\": [{\"name\": \"a\",\n\"shape\": \"[1, 0.5]\"}]}]",
         "m.json:2:10: error: expected an integer, but found '0.5'"},
        {"[{\"outputSchema\": [{\"name\": \"a\", \"shapeRange\": \"[[1]]\"}]}]", "expected a pair"},
        {"[{\"outputSchema\": [{\"name\": \"a\", \"shape\": [1,1,1,1,1,1,1,1,1]}]}]", "more axes"},
        {"[{\"outputSchema\": [], \"defaultFunctionName\": \"f\"}]", "default function 'f' is not"},
        {"[{\"outputSchema\": [], \"modelType\": {\"name\": \"MLModelType_pipeline\", "
         "\"structure\": [{\"name\": \"MLModelType_neuralNetworkClassifier\"}]}}]",
         "this is an old NeuralNetwork model"},
        {"[{\"outputSchema\": [], \"modelType\": {\"name\": \"MLModelType_textClassifier\"}}]",
         "of the type MLModelType_textClassifier"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        fixture_write("m.json", cases[i][0]);
        CHECK_CONTAINS(fixture_refusal("m.json"), cases[i][1]);
    }
}

static const char *array(const char *name, const char *dtype, const char *shape)
{
    return string_format("{\"name\": \"%s\", \"type\": \"MultiArray\", \"dataType\": \"%s\", "
                         "\"shape\": \"%s\"}",
                         name, dtype, shape);
}

static void write_metadata(const char *path, const char *first_input, const char *output)
{
    const char *second_input = array("a", "Int32", "[1]");
    fixture_write(path, string_format("[{\"inputSchema\": [%s, %s], \"outputSchema\": [%s]}]",
                                      first_input, second_input, output));
}

static void write_program(const char *path)
{
    fixture_write(path, fixture_main("(int32 a, tensor<fp32, [2, 3]> b)",
                                     "tensor<fp32, [2, 3]> y = relu(x = b);", "y"));
}

static const char *first_input_of(const char *path)
{
    return read_model(path)->functions.items[0].inputs.items[0].name;
}

TEST(the_description_gives_the_authors_order)
{
    write_program("m/model.mil");
    CHECK_STRING(first_input_of("m"), "a");
    fixture_write_bytes("m/coremldata.bin",
                        fixture_coremldata(502,
                                           "1" PB_ARRAY("b", "1[2 3]") "1{1'a' 3{5{2:131104}}}"
                                                                       "10" PB_ARRAY("y", "")));
    CHECK_STRING(first_input_of("m"), "b");
    CHECK_STRING(first_input_of("m/coremldata.bin"), "b");

    fixture_write("m/coremldata.bin", "version https://git-lfs.github.com/spec/v1\n");
    CHECK_CONTAINS(fixture_refusal("m"), "'m/coremldata.bin' is a Git LFS pointer");
    write_metadata("m/metadata.json", array("b", "Float32", "[2, 3]"),
                   array("y", "Float32", "[6]"));
    CHECK_STRING(first_input_of("m"), "b");
    CHECK_STRING(first_input_of("m/model.mil"), "b");
    CHECK(read_model("m/metadata.json")->functions.items[0].program);
}

TEST(the_description_must_agree_with_the_program)
{
    const char *input = array("b", "Float32", "[2, 3]");
    const char *output = array("y", "Float32", "[]");
    const char *const cases[][3] = {
        {array("b", "Float16", "[2, 3]"), output,
         "'b' as fp16[2, 3], but the program has it as fp32"},
        {array("b", "Float32", "[3, 2]"), output, "model.mil:1:63: note: 'b' is declared here"},
        {array("c", "Float32", "[2, 3]"), output, "the input 'c', which function 'main' lacks"},
        {input, array("y", "Float32", "[2, 4]"), "'y' as fp32[2, 4]"},
        {input, "", "does not list the output 'y'"},
        {"{\"name\": \"b\", \"type\": \"Image\", \"width\": \"3\", \"height\": \"2\"}", output,
         "'b' as an image [1, 1, 2, 3]"},
    };
    write_program("m/model.mil");
    for (int i = 0; i < COUNT_OF(cases); i++) {
        write_metadata("m/metadata.json", cases[i][0], cases[i][1]);
        CHECK_CONTAINS(fixture_refusal("m"), cases[i][2]);
    }
    fixture_write("m/metadata.json", fixture_metadata);
    CHECK_CONTAINS(fixture_refusal("m"), "the function 'two', which is not in the program");
}

TEST(a_renamed_file_takes_its_siblings_only_if_they_agree)
{
    write_program("m/copy.txt");
    fixture_write("m/metadata.json", fixture_metadata);
    CHECK_STRING(first_input_of("m/copy.txt"), "a");
    write_metadata("m/metadata.json", array("b", "Float32", "[2, 3]"), array("y", "Float32", "[]"));
    CHECK_STRING(first_input_of("m/copy.txt"), "b");
    CHECK_STRING(read_model("m/copy.txt")->name, "copy");

    CHECK(rename("m/copy.txt", "m/model.mil") == 0 && rename("m/metadata.json", "m/own") == 0);
    fixture_write("m/other", fixture_metadata);
    CHECK(read_model("m/own")->functions.items[0].program);
    CHECK(!read_model("m/other")->functions.items[0].program);
}
