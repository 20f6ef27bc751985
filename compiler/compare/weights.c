/* Pairing the weights of two models by name: formats, sizes and values. */
#include "compare/comparison.h"

#include "report/words.h"
#include "weights/digest.h"

static const char *weight_text(const WeightItem *item)
{
    return string_format("%s %s, %s", shape_string(&item->node->shape), item->format,
                         bytes_string(item->bytes));
}

static void note_new_format(Comparison *comparison, Table *groups, const WeightItem *before,
                            const WeightItem *after)
{
    const char *key = string_format("%s|%s", before->format, after->format);
    Reformatting *group = table_get(groups, key);
    if (!group) {
        group = NEW(Reformatting);
        group->before = before->format;
        group->after = after->format;
        table_set(groups, key, group);
        LIST_PUSH(comparison->formats, group);
    }
    group->bytes_before += before->bytes;
    group->bytes_after += after->bytes;
    LIST_PUSH(group->names, after->name);
}

/* Returns whether both sides had the values to compare. */
static bool compare_values(Comparison *comparison, const WeightItem *before,
                           const WeightItem *after)
{
    const Digest old_values = digest_of(before->node);
    const Digest new_values = old_values.is_known ? digest_of(after->node) : old_values;
    if (!new_values.is_known) {
        return false;
    }
    if (old_values.hash == new_values.hash) {
        comparison->same_values++;
    } else {
        LIST_PUSH(comparison->new_values, after->name);
    }
    return true;
}

static void note_unchecked_values(Comparison *comparison, int count)
{
    StringList reasons = {0};
    const Side *sides[] = {comparison->before, comparison->after};
    const int distinct = string_equal(sides[0]->path, sides[1]->path) ? 1 : 2;
    for (int i = 0; i < distinct; i++) {
        const StringList *absent = &sides[i]->summary.absent_weights;
        for (int j = 0; j < absent->count; j++) {
            LIST_PUSH(reasons, absent->items[j]);
        }
    }
    LIST_PUSH(comparison->unchecked,
              string_format("the values of %d weight%s, as %s", count, count == 1 ? "" : "s",
                            string_join(&reasons, " and ")));
}

static Table weights_by_name(const WeightStore *store)
{
    Table table = {0};
    for (int i = 0; i < store->items.count; i++) {
        table_set(&table, store->items.items[i]->name, store->items.items[i]);
    }
    return table;
}

void compare_weights(Comparison *comparison)
{
    const WeightStore *before = comparison->before->compilation->weights;
    const WeightStore *after = comparison->after->compilation->weights;
    const Table old_weights = weights_by_name(before);
    const Table new_weights = weights_by_name(after);
    for (int i = 0; i < before->items.count; i++) {
        const WeightItem *item = before->items.items[i];
        if (!table_get(&new_weights, item->name)) {
            note_change(&comparison->weights, (Change){NULL, item->name, weight_text(item), NULL});
        }
    }
    Table groups = {0};
    int unchecked = 0;
    for (int i = 0; i < after->items.count; i++) {
        const WeightItem *item = after->items.items[i];
        const WeightItem *earlier = table_get(&old_weights, item->name);
        if (earlier && !string_equal(earlier->format, item->format)) {
            note_new_format(comparison, &groups, earlier, item);
        } else if (earlier && string_equal(weight_text(earlier), weight_text(item))) {
            unchecked += !compare_values(comparison, earlier, item);
        } else {
            note_change(&comparison->weights,
                        (Change){NULL, item->name, earlier ? weight_text(earlier) : NULL,
                                 weight_text(item)});
        }
    }
    if (unchecked > 0) {
        note_unchecked_values(comparison, unchecked);
    }
}
