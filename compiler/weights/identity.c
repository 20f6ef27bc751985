/* Each node is described in terms of its operands' short names, and equal descriptions get one
 * name, so the work is linear however much is shared. */
#include "weights/identity.h"

#include "graph/compressed.h"
#include "weights/constant.h"

#include <inttypes.h>

static void describe_shape(Text *text, Dtype dtype, const Shape *shape)
{
    text_add(text, " ");
    text_add(text, dtype_name(dtype));
    for (int axis = 0; axis < shape->rank; axis++) {
        text_add(text, ",");
        text_add_integer(text, shape->dims[axis].constant);
    }
}

static void describe_literal(Text *text, const MilValue *literal)
{
    if (literal->blob_file) {
        text_format(text, " blob %p %" PRIu64, (void *)literal->blob_file, literal->blob_offset);
    } else {
        text_format(text, " inline %p", (const void *)literal);
    }
}

static void describe_link(Text *text, const Compressed *link);

static void describe_table(Text *text, const BlockTable *table)
{
    describe_link(text, table->values);
    for (int i = 0; i < table->blocks.rank; i++) {
        text_format(text, " %" PRId64 "x%" PRId64, table->blocks.axes[i].unit,
                    table->blocks.axes[i].count);
    }
}

static void describe_link(Text *text, const Compressed *link)
{
    if (!link) {
        text_add(text, "-");
        return;
    }
    text_format(text, "(%d %d %" PRId64 " %" PRId64 " %" PRId64, (int)link->kind, (int)link->stored,
                link->ones, link->vectors.size, link->vectors.stride);
    describe_shape(text, link->dtype, &link->shape);
    if (link->literal) {
        describe_literal(text, link->literal);
    }
    describe_link(text, link->data);
    describe_link(text, link->mask);
    describe_table(text, &link->palette);
    describe_table(text, &link->scale);
    describe_table(text, &link->offset);
    text_add(text, ")");
}

static void describe_walk(const Identities *identities, Text *text, const Node *base,
                          const Walk *walk)
{
    const char *name = table_get(&identities->by_node, constant_key(base));
    text_format(text, " %s+%" PRId64, name, walk->offset);
    for (int i = 0; i < walk->count; i++) {
        text_format(text, ",%" PRId64 "*%" PRId64, walk->factors[i].extent,
                    walk->factors[i].stride);
    }
}

static void describe_attributes(Text *text, const Node *node)
{
    switch (node->kind) {
    case NODE_LITERAL:
        describe_literal(text, node->as.literal);
        break;
    case NODE_COMPRESSED:
        describe_link(text, node->as.compressed);
        break;
    case NODE_NUMBER:
        text_format(text, " %a", node->as.number);
        break;
    case NODE_SIZE:
        text_format(text, " %" PRId64, node->as.size.constant);
        break;
    case NODE_MAP:
        text_format(text, " %d", (int)node->as.op);
        break;
    case NODE_CONCAT:
        text_format(text, " %d", node->as.axis);
        break;
    default:
        break;
    }
}

static const char *describe_node(const Identities *identities, const Node *node)
{
    Text text = {0};
    text_format(&text, "%d", (int)node->kind);
    describe_shape(&text, node->dtype, &node->shape);
    describe_attributes(&text, node);
    for (int i = 0; i < node->inputs.count; i++) {
        Walk walk;
        const Node *base = constant_operand(node, i, &walk);
        describe_walk(identities, &text, base, &walk);
    }
    return text_string(&text);
}

static void name_node(Identities *identities, Node *node)
{
    const char *description = describe_node(identities, node);
    const char *name = table_get(&identities->by_description, description);
    if (!name) {
        name = string_format("#%d", identities->count++);
        table_set(&identities->by_description, description, name);
        if (node->kind == NODE_LITERAL || node->kind == NODE_COMPRESSED) {
            LIST_PUSH(identities->sources, node);
        }
    }
    table_set(&identities->by_node, constant_key(node), name);
}

const char *identity_of(Identities *identities, const Node *node)
{
    Walk walk;
    const Node *base = walk_through(node, &walk);
    const NodeList parts = constant_parts(base, &identities->seen);
    for (int i = 0; i < parts.count; i++) {
        name_node(identities, parts.items[i]);
    }
    Text text = {0};
    describe_walk(identities, &text, base, &walk);
    return text_string(&text);
}
