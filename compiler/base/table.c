#include "base/table.h"

#include "base/hash.h"
#include "base/text.h"

typedef struct TableEntry {
    const char *key;
    uint64_t hash;
    const void *value;
} TableEntry;

static TableEntry *find(const Table *table, const char *key, uint64_t hash)
{
    const size_t mask = table->capacity - 1;
    for (size_t i = (size_t)hash & mask;; i = (i + 1) & mask) {
        TableEntry *entry = &table->entries[i];
        if (!entry->key || (entry->hash == hash && string_equal(entry->key, key))) {
            return entry;
        }
    }
}

static void grow(Table *table)
{
    const Table old = *table;
    table->capacity = old.capacity > 0 ? 4 * old.capacity : 16;
    table->entries = NEW_ARRAY(TableEntry, table->capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].key) {
            *find(table, old.entries[i].key, old.entries[i].hash) = old.entries[i];
        }
    }
}

void *table_get(const Table *table, const char *key)
{
    return table->count > 0 ? (void *)find(table, key, hash_string(0, key))->value : NULL;
}

void table_set(Table *table, const char *key, const void *value)
{
    if (2 * table->count >= table->capacity) {
        grow(table);
    }
    const uint64_t hash = hash_string(0, key);
    TableEntry *entry = find(table, key, hash);
    table->count += !entry->key;
    *entry = (TableEntry){key, hash, value};
}
