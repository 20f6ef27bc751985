/* milc inspect, and the wording of reports. */
#include "cli/samples.h"
#include "report/json_writer.h"
#include "report/words.h"

#include <string.h>

static const char metadata[] =
    "[{\"metadataOutputVersion\": \"3.0\", \"modelType\": {\"name\": \"MLModelType_mlProgram\"},"
    " \"author\": \"A \\u001b[31m\\\"red\\\"\\nname\", \"license\": \"MIT\","
    " \"mlProgramOperationTypeHistogram\": {\"Ios18.conv\": 3},"
    " \"inputSchema\": [{\"name\": \"x\", \"type\": \"MultiArray\", \"dataType\": \"Float16\","
    "   \"shape\": \"[1, 4]\", \"isOptional\": \"1\", \"shortDescription\": \"the samples\","
    "   \"hasShapeFlexibility\": \"1\", \"enumeratedShapes\": \"[[1, 4], [1, 16]]\"}],"
    " \"stateSchema\": [{\"name\": \"cache\", \"type\": \"State\", \"dataType\": \"Float16\","
    "   \"shape\": \"[2, 512]\"}],"
    " \"outputSchema\": [{\"name\": \"y\", \"type\": \"MultiArray\", \"dataType\": \"Float32\","
    "   \"shape\": \"[3]\"}]}]";

TEST(inspect_shows_what_metadata_alone_holds)
{
    write_file("described.json", metadata);
    const char *text = MILC_OK("inspect", "described.json");
    CHECK_CONTAINS(text, "A \\x1b[31m\"red\"\\nname\n");
    CHECK_CONTAINS(text, "MIT");
    CHECK_CONTAINS(text, "fp16[1, 4..16]");
    CHECK_CONTAINS(text, "optional; one of 1x4, 1x16; the samples\n");
    CHECK_CONTAINS(text, "conv 3\n");
    CHECK_CONTAINS(text, "state  2.00 KiB\n");

    const char *json = MILC_OK("inspect", "described.json", "--json");
    CHECK_CONTAINS(json, "\"A \\u001b[31m\\\"red\\\"\\u000aname\"");
    CHECK_CONTAINS(json, "\"shape\": [1, 16], \"min_shape\": [1, 4], "
                         "\"enumerated_shapes\": [[1, 4], [1, 16]]");
    CHECK_CONTAINS(json, "\"state_bytes\": 2048,");
    CHECK_CONTAINS(json, "\"arena_bytes\": null,");
    CHECK_REFUSAL(MILC("inspect", "described.json", "--function", "other"), 1, "'other'");
    CHECK_REFUSAL(MILC("compile", "described.json"), 1, "program");
}

TEST(inspect_gives_the_figures_of_the_plan)
{
    sample_write_stateful("sum.mil");
    const Procedure *add = compile_text(read_file("sum.mil"), NULL)->procedures.items[0];
    const char *json = MILC_OK("inspect", "sum.mil", "--json");
    CHECK_CONTAINS(json,
                   string_format("\"arena_bytes\": %d,\n      \"arena_lower_bound_bytes\": %d,",
                                 (int)add->arena_bytes, (int)add->arena_lower_bound));
    CHECK_CONTAINS(json, "\"state_bytes\": 512,");
    CHECK_CONTAINS(json, "\"name\": \"x\", \"dtype\": \"fp16\", \"shape\": [8, 256]");
    CHECK_CONTAINS(MILC_OK("inspect", "sum.mil"), "fp16[1..8, 256]");
    CHECK_CONTAINS(MILC_OK("inspect", "sum.mil", "--shape", "x=3x256"), "fp16[3, 256]");
}

TEST(inspect_lists_weights_by_format_and_by_step)
{
    const char *model = source_path("examples/digits/digits.mlmodelc");
    const char *text = MILC_OK("inspect", model);
    CHECK_CONTAINS(strstr(text, "\nWeights\n"), "4-bit");
    CHECK_CONTAINS(strstr(text, "\nSteps of main\n"), "linear, relu");
    MILC_OK("compile", model, "--weights", "file");
    CHECK_CONTAINS(MILC_OK("inspect", model, "--json"),
                   string_format("\n  \"weight_bytes\": %zu,", file_map("digits.weights").length));
}

TEST(sizes_keep_three_digits)
{
    CHECK_STRING(bytes_string(1023), "1023 B");
    CHECK_STRING(bytes_string(1024), "1.00 KiB");
    CHECK_STRING(bytes_string(10239), "10.0 KiB");
    CHECK_STRING(bytes_string((1 << 20) - 1), "1.00 MiB");
    CHECK_STRING(count_string(999), "999");
    CHECK_STRING(count_string(123456789012), "123 G");
}

TEST(columns_line_up_by_characters)
{
    Columns columns = {.alignment = "lrl"};
    ADD_ROW(&columns, "é", "1", "");
    ADD_ROW(&columns, "a\xC2\x9B", "100", "end");
    Text text = {0};
    columns_print(&columns, &text);
    CHECK_STRING(text_string(&text), "  é          1\n  a\\u009b  100  end\n");
}

TEST(json_nests_on_lines_or_on_one)
{
    JsonWriter json = {0};
    json_open(&json, NULL, '{');
    json_open_line(&json, "a", '{');
    json_put_strings(&json, "b", &(StringList){0});
    json_put_string(&json, "c", "\xFF\\");
    json_close(&json, '}');
    json_open(&json, "d", '[');
    json_close(&json, ']');
    json_put_string(&json, "e", NULL);
    json_close(&json, '}');
    CHECK_STRING(text_string(&json.text),
                 "{\n  \"a\": {\"b\": [], \"c\": \"?\\\\\"},\n  \"d\": [],\n  \"e\": null\n}\n");
}
