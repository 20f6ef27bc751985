/* The manual's list of ops is generated from the table. */
#include "base/file.h"
#include "ops/table.h"
#include "support/test.h"

#include <stdio.h>
#include <string.h>

/* One is always refused, and only milc's own reader writes the other. */
static bool is_listed(const OpRow *row)
{
    return !string_equal(row->name, "conv_quantized") && !string_equal(row->name, "pipeline_nms");
}

static const char *opsets_of(const OpRow *row)
{
    if (row->since && row->until) {
        return string_format("%d to %d", (int)row->since, (int)row->until);
    }
    if (row->until) {
        return string_format("up to %d", (int)row->until);
    }
    return row->since ? string_format("from %d", (int)row->since) : "all";
}

static const char *parameters_of(const OpRow *row)
{
    StringList names = {0};
    for (const Parameter *parameter = row->parameters; parameter->name; parameter++) {
        const unsigned flags = parameter->flags;
        Text name = {0};
        text_format(&name, "`%s%s%s%s`", flags & P_CONST ? "*" : "", parameter->name,
                    flags & P_VARIADIC ? "..." : "", flags & P_OPTIONAL ? "?" : "");
        if (parameter_since(parameter) > OPSET_IOS15) {
            text_format(&name, " (%d)", (int)parameter_since(parameter));
        }
        LIST_PUSH(names, text_string(&name));
    }
    return string_join(&names, ", ");
}

static void add_family(Text *page, const OpFamily *family)
{
    text_format(page, "\n### %s\n\n| Op | Opsets | Parameters |\n|---|---|---|\n", family->title);
    for (int i = 0; i < family->count; i++) {
        const OpRow *row = &family->rows[i];
        if (is_listed(row)) {
            text_format(page, "| `%s` | %s | %s |\n", row->name, opsets_of(row),
                        parameters_of(row));
        }
    }
}

TEST(the_list_of_ops_is_current)
{
    const FileContents file = file_map(source_path("compiler/ops/OPS.md"));
    const char *stored = string_copy(file.bytes, file.length);
    const char *list = strstr(stored, "\n### ");
    Text page = {0};
    text_add_bytes(&page, stored, list ? (size_t)(list - stored) : file.length);
    for (const OpFamily *const *family = op_families; *family; family++) {
        add_family(&page, *family);
    }
    if (!string_equal(stored, text_string(&page))) {
        FILE *fresh = fopen(build_path("OPS.md"), "w");
        CHECK(fresh && fputs(text_string(&page), fresh) >= 0 && fclose(fresh) == 0);
        FAIL("compiler/ops/OPS.md is stale; copy %s over it", build_path("OPS.md"));
    }
}

TEST(no_two_rows_of_an_op_share_an_opset)
{
    const OpTable table = op_table();
    for (const OpFamily *const *family = op_families; *family; family++) {
        for (int i = 0; i < (*family)->count; i++) {
            const OpRow *row = &(*family)->rows[i];
            const MilOp first = {.kind = row->name, .opset = row->since ? row->since : OPSET_IOS15};
            const MilOp last = {.kind = row->name, .opset = row->until ? row->until : OPSET_IOS26};
            CHECK(op_table_find(&table, &first) == row);
            CHECK(op_table_find(&table, &last) == row);
        }
    }
}
