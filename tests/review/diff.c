/* milc diff */
#include "cli/samples.h"
#include "read/json.h"
#include "review/layers.h"

#include <string.h>

static Outcome diff_of(const char *before, const char *after, const char *option)
{
    write_file("old.mil", before);
    write_file("new.mil", after);
    return MILC("diff", "old.mil", "new.mil", option);
}

static const char *differences(const char *before, const char *after)
{
    const Outcome outcome = diff_of(before, after, NULL);
    CHECK_STRING(outcome.err, "");
    CHECK_INTEGER(outcome.status, 1);
    return outcome.out;
}

static const char *one_op(const char *op)
{
    return mil_main("tensor<fp32, [4]> x, tensor<fp32, [4]> z",
                    string_format("tensor<fp32, [4]> y = %s;", op), "y");
}

TEST(diff_finds_nothing_in_a_renumbered_model)
{
    const char *before = layers_mil((Layers){0});
    const Outcome outcome = diff_of(before, layers_mil((Layers){.first_number = 50}), NULL);
    CHECK_INTEGER(outcome.status, 0);
    CHECK(string_starts_with(outcome.out, "Same: interface, flash for weights"));
    CHECK_CONTAINS(outcome.out, "steps (6), the values of 12 weights.\n");
    CHECK_CONTAINS(diff_of(before, before, "--markdown").out, "### No changes from `old.mil`");
}

TEST(diff_names_the_weights_with_new_values)
{
    const char *before = layers_mil((Layers){0});
    const char *out = differences(before, layers_mil((Layers){.third_weight = 1}));
    CHECK(string_starts_with(
        out, "Weights with new values\n  layers_2_data\n  layers_2_weight\nSame: interface"));
    CHECK_CONTAINS(MILC("diff", "old.mil", "new.mil", "--markdown").out, "- `layers_2_weight`\n");
}

TEST(diff_names_the_steps_that_changed)
{
    const char *usual = layers_mil((Layers){0});
    const char *out = differences(usual, layers_mil((Layers){.third_tail = "tanh"}));
    CHECK_CONTAINS(out, "Steps\n  layers_2  linear, relu giving fp32[");
    CHECK_CONTAINS(out, "4] -> linear, relu, tanh giving fp32[");
    CHECK_CONTAINS(out, "4]\nSame:");
    const char *longer = layers_mil((Layers){.third_tail = "softmax"});
    CHECK_CONTAINS(differences(usual, longer), "layers_2_softmax  added: softmax giving");
    CHECK_CONTAINS(differences(longer, usual), "layers_2_softmax  removed: softmax giving");
    CHECK_CONTAINS(differences(longer, usual), "7 -> 6 (-1)");
}

TEST(diff_sees_new_settings_and_operands)
{
    const char *doubling = one_op("mul(x = x, y = fp32(2))");
    const char *out = differences(doubling, one_op("mul(x = x, y = fp32(3))"));
    CHECK_CONTAINS(out, "mul_number(2) -> ");
    CHECK_CONTAINS(out, "mul_number(3)\n");
    const char *subtracting = one_op("sub(x = x, y = z)");
    CHECK_CONTAINS(differences(subtracting, one_op("sub(x = z, y = x)")), "y_sub");
}

TEST(diff_compares_interfaces)
{
    const char *before = one_op("relu(x = x)");
    const char *out =
        differences(before, text_replaced(text_replaced(before, "[4]> z", "[5]> w"), "[4]", "[8]"));
    CHECK_CONTAINS(out, "input x   fp32[4] -> fp32[8]\n");
    CHECK_CONTAINS(out, "input z   removed: fp32[4]\n");
    CHECK_CONTAINS(out, "input w   added: fp32[5]\n");
    out = differences(before, text_replaced(before, "func main", "func other"));
    CHECK_CONTAINS(out, "function main     removed");
    CHECK_CONTAINS(out, "function other    added");
}

TEST(diff_groups_new_weight_formats)
{
    const char *before = layers_mil((Layers){0});
    const char *out = differences(before, text_replaced(before, "fp32", "fp16"));
    CHECK_CONTAINS(out, "Weight formats\n  layers_0_data and 11 more  fp32, ");
    const Outcome outcome = MILC("diff", "old.mil", "new.mil", "--json");
    const Json *json =
        json_parse((Place){"out", 1, 1}, (FileContents){outcome.out, strlen(outcome.out)});
    CHECK_STRING(json_member(json, "differs")->text, "true");
    const Json *group = json_member(json, "weight_formats")->items.items[0];
    CHECK_STRING(json_member(group, "new")->text, "fp16");
    CHECK_INTEGER(json_member(group, "weights")->items.count, 12);
    CHECK_INTEGER(json_member(json, "interface")->items.count, 2);
}

TEST(diff_compares_blobs_or_says_that_it_could_not)
{
    sample_write("a.mlmodelc", 2);
    sample_write("b.mlmodelc", 3);
    const Outcome both = MILC("diff", "a.mlmodelc", "b.mlmodelc");
    CHECK_INTEGER(both.status, 1);
    CHECK_CONTAINS(both.out, "Weights with new values");
    sample_write_lfs_pointer("b.mlmodelc/weights/weight.bin");
    const char *out = MILC_OK("diff", "a.mlmodelc", "b.mlmodelc");
    CHECK_CONTAINS(out, "Not checked: the values of 1 weight, as ");
    CHECK_CONTAINS(out, "is a Git LFS pointer");
    CHECK_CONTAINS(MILC_OK("inspect", "b.mlmodelc"), "is a Git LFS pointer");
}

TEST(diff_compares_compressed_weights_and_metadata_alone)
{
    const char *model = source_path("examples/digits/digits.mlmodelc");
    CHECK_CONTAINS(MILC_OK("diff", model, model), "the values of 8 weights");
    write_file("alone.json", read_file(string_format("%s/metadata.json", model)));
    CHECK_CONTAINS(MILC_OK("diff", "alone.json", model), "'alone.json' is metadata alone");
}

TEST(diff_exits_2_for_trouble)
{
    write_file("old.mil", layers_mil((Layers){0}));
    CHECK_REFUSAL(MILC("diff", "old.mil", "missing.mil"), 2, "missing.mil");
    CHECK_REFUSAL(MILC("diff", "old.mil"), 2, "needs OLD NEW");
    CHECK_REFUSAL(MILC("diff", "old.mil", "old.mil", "--json", "--markdown"), 2, "not both");
}

TEST(diff_keeps_names_as_text_in_markdown)
{
    const char *before = one_op("relu(x = x)");
    write_file("old.mil", before);
    write_file("new.mil", text_replaced(before, "[4]> z", "[5]> z"));
    const Outcome outcome =
        MILC("diff", "old.mil", "new.mil", "--markdown", "--rename", "z=a|`<b>\n");
    CHECK_CONTAINS(outcome.out, "| `input a\\x7c\\x60<b>\\n` | `fp32[4]` | `fp32[5]` |\n");
}
