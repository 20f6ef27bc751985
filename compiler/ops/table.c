/* The families of ops, finding an op's row, and listing the ops that have none. */
#include "ops/table.h"

#include "ops/lower.h"

const OpFamily *const op_families[] = {
    &elementwise_ops,
    &activation_ops,
    &reduction_ops,
    &sorting_ops,
    &product_ops,
    &convolution_ops,
    &pooling_ops,
    &normalization_ops,
    &recurrent_ops,
    &shape_ops,
    &layout_ops,
    &pixel_ops,
    &slicing_ops,
    &indexing_ops,
    &creation_ops,
    &random_ops,
    &resampling_ops,
    &quantization_ops,
    &compression_ops,
    &state_ops,
    &control_ops,
    &list_ops,
    NULL,
};

typedef LIST(const OpRow *) RowList;

OpTable op_table(void)
{
    OpTable table = {0};
    for (const OpFamily *const *family = op_families; *family; family++) {
        for (int i = 0; i < (*family)->count; i++) {
            const OpRow *row = &(*family)->rows[i];
            RowList *rows = table_get(&table.by_name, row->name);
            if (!rows) {
                rows = NEW(RowList);
                table_set(&table.by_name, row->name, rows);
            }
            LIST_PUSH(*rows, row);
        }
    }
    return table;
}

const OpRow *op_table_find(const OpTable *table, const MilOp *op)
{
    const RowList *rows = table_get(&table->by_name, op->kind);
    for (int i = 0; rows && i < rows->count; i++) {
        const OpRow *row = rows->items[i];
        if (op->opset >= row->since && (!row->until || op->opset <= row->until)) {
            return row;
        }
    }
    return NULL;
}

Opset parameter_since(const Parameter *parameter)
{
    if (parameter->flags & P_FROM_18) {
        return OPSET_IOS18;
    }
    if (parameter->flags & P_FROM_17) {
        return OPSET_IOS17;
    }
    return parameter->flags & P_FROM_16 ? OPSET_IOS16 : OPSET_IOS15;
}

const char *type_set_string(TypeSet types)
{
    StringList names = {0};
    if ((types & T_TENSOR) == T_TENSOR) {
        LIST_PUSH(names, "a tensor");
        types &= ~(TypeSet)T_TENSOR;
    }
    for (int dtype = 0; dtype < DTYPE_COUNT; dtype++) {
        if (types >> dtype & 1) {
            LIST_PUSH(names, dtype_name((Dtype)dtype));
        }
    }
    if (types & T_LIST) {
        LIST_PUSH(names, "a list");
    }
    if (types & T_STATE) {
        LIST_PUSH(names, "a state");
    }
    return alternatives_string(names);
}

const char *alternatives_string(StringList names)
{
    if (names.count < 2) {
        return string_join(&names, "");
    }
    const char *last = names.items[--names.count];
    return string_format("%s or %s", string_join(&names, ", "), last);
}

bool type_set_has(TypeSet types, const MilType *type)
{
    switch (type->kind) {
    case MIL_TENSOR:
        return types >> type->dtype & 1;
    case MIL_LIST:
        return types & T_LIST;
    case MIL_STATE:
        return types & T_STATE;
    default:
        return false;
    }
}

/* The uses of one op that has no row. */
typedef struct {
    const MilOp *first;
    int uses;
} Unsupported;

typedef struct {
    OpTable table;
    Table by_kind;
    LIST(Unsupported *) found;
} Search;

static void find_unsupported(Search *search, const MilBlock *block)
{
    for (int i = 0; i < block->ops.count; i++) {
        const MilOp *op = block->ops.items[i];
        if (!op_table_find(&search->table, op)) {
            Unsupported *entry = table_get(&search->by_kind, op->kind);
            if (!entry) {
                entry = NEW(Unsupported);
                entry->first = op;
                table_set(&search->by_kind, op->kind, entry);
                LIST_PUSH(search->found, entry);
            }
            entry->uses++;
        }
        for (int j = 0; j < op->blocks.count; j++) {
            find_unsupported(search, op->blocks.items[j]);
        }
    }
}

static void report_unsupported(const OpTable *table, const Unsupported *entry)
{
    const MilOp *op = entry->first;
    const char *others = entry->uses > 1 ? string_format(" (used %d times)", entry->uses) : "";
    const RowList *rows = table_get(&table->by_name, op->kind);
    if (!rows) {
        report_error(op->place, "%s: unsupported op%s", op_title(op), others);
        return;
    }
    const Opset since = rows->items[0]->since;
    const Opset until = rows->items[rows->count - 1]->until;
    const bool early = op->opset < since;
    report_error(op->place, "%s: the op exists %s ios%d, but the function's opset is ios%d%s",
                 op_title(op), early ? "from" : "up to", (int)(early ? since : until),
                 (int)op->opset, others);
}

const char *op_title(const MilOp *op)
{
    if (op->outputs.count == 0) {
        return op->kind;
    }
    return string_format("%s '%s'", op->kind, op->outputs.items[0]->name);
}

void check_ops_supported(const ModelFunction *const *functions, int count)
{
    Search search = {.table = op_table()};
    for (int i = 0; i < count; i++) {
        if (functions[i]->program) {
            find_unsupported(&search, &functions[i]->program->body);
        }
    }
    for (int i = 0; i < search.found.count; i++) {
        report_unsupported(&search.table, search.found.items[i]);
    }
    if (search.found.count > 0) {
        report_help("the manual's OPS.md lists the ops that milc compiles; "
                    "convert the model again with only those");
        fail_reported();
    }
}
