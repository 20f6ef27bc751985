#include "weights/digest.h"

#include "base/hash.h"
#include "graph/compressed.h"
#include "read/blob.h"
#include "weights/constant.h"

static void add_literal(Digest *digest, const MilValue *literal)
{
    if (literal->blob_file && blob_file_absence(literal->blob_file)) {
        digest->is_known = false;
        return;
    }
    const int64_t bytes = dtype_bytes(literal->type->dtype, mil_type_elements(literal->type));
    digest->hash = hash_bytes(digest->hash, mil_value_data(literal), (size_t)bytes);
}

static void add_link(Digest *digest, const Compressed *link)
{
    if (!link) {
        return;
    }
    if (link->literal) {
        add_literal(digest, link->literal);
    }
    add_link(digest, link->data);
    add_link(digest, link->mask);
    add_link(digest, link->palette.values);
    add_link(digest, link->scale.values);
    add_link(digest, link->offset.values);
}

static void add_walk(Digest *digest, const Walk *walk)
{
    digest->hash = hash_integer(digest->hash, (uint64_t)walk->offset);
    for (int i = 0; i < walk->count; i++) {
        digest->hash = hash_integer(digest->hash, (uint64_t)walk->factors[i].extent);
        digest->hash = hash_integer(digest->hash, (uint64_t)walk->factors[i].stride);
    }
}

static void add_part(Digest *digest, const Node *part)
{
    if (part->kind == NODE_LITERAL) {
        add_literal(digest, part->as.literal);
    } else if (part->kind == NODE_COMPRESSED) {
        add_link(digest, part->as.compressed);
    } else if (part->kind == NODE_NUMBER) {
        digest->hash = hash_bytes(digest->hash, &part->as.number, sizeof part->as.number);
    } else if (part->kind == NODE_SIZE) {
        digest->hash = hash_integer(digest->hash, size_hash(part->as.size));
    } else if (part->kind == NODE_MAP) {
        digest->hash = hash_integer(digest->hash, (uint64_t)part->as.op);
    }
    for (int i = 0; i < part->inputs.count; i++) {
        Walk walk;
        (void)constant_operand(part, i, &walk);
        add_walk(digest, &walk);
    }
}

Digest digest_of(const Node *node)
{
    Walk walk;
    Table seen = {0};
    const NodeList parts = constant_parts(walk_through(node, &walk), &seen);
    Digest digest = {.is_known = true};
    add_walk(&digest, &walk);
    for (int i = 0; i < parts.count; i++) {
        add_part(&digest, parts.items[i]);
    }
    return digest;
}
