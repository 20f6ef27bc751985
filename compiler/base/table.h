/* A hash table from strings to pointers. It has no order, so no output can depend on one. */
#ifndef MILC_BASE_TABLE_H
#define MILC_BASE_TABLE_H

#include <stddef.h>

/* Empty when zeroed. */
typedef struct {
    struct TableEntry *entries;
    size_t count;
    size_t capacity;
} Table;

/* NULL if `key` is absent. */
void *table_get(const Table *table, const char *key);

/* Adds or replaces. The table keeps `key` itself, not a copy. */
void table_set(Table *table, const char *key, const void *value);

#endif
