#include "base/memory.h"

#include "base/diagnostic.h"

#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    ALIGNMENT = 16,
    CHUNK_BYTES = 1 << 20,
};

/* AddressSanitizer sees an overrun only between allocations of its own. */
#if defined(__has_feature)
#define IS_SANITIZED __has_feature(address_sanitizer)
#elif defined(__SANITIZE_ADDRESS__)
#define IS_SANITIZED 1
#else
#define IS_SANITIZED 0
#endif

typedef struct Resource {
    struct Resource *next;
    void *resource;
    void (*release)(void *);
} Resource;

static Resource *resources;
static char *chunk_next;
static size_t chunk_left;

static void *or_fail(void *memory)
{
    if (!memory) {
        fail("out of memory");
    }
    return memory;
}

void memory_adopt(void *resource, void (*release)(void *))
{
    Resource *entry = or_fail(malloc(sizeof *entry));
    *entry = (Resource){resources, resource, release};
    resources = entry;
}

static void *new_chunk(size_t bytes)
{
    void *chunk = or_fail(calloc(1, bytes));
    memory_adopt(chunk, free);
    return chunk;
}

void *allocate(size_t count, size_t size)
{
    if (size != 0 && count > (SIZE_MAX / 2) / size) {
        fail("out of memory");
    }
    if (IS_SANITIZED) {
        return new_chunk(count * size > 0 ? count * size : 1);
    }
    const size_t bytes =
        count * size > 0 ? (count * size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT : ALIGNMENT;
    if (bytes > CHUNK_BYTES / 8) {
        return new_chunk(bytes);
    }
    if (bytes > chunk_left) {
        chunk_next = new_chunk(CHUNK_BYTES);
        chunk_left = CHUNK_BYTES;
    }
    void *memory = chunk_next;
    chunk_next += bytes;
    chunk_left -= bytes;
    return memory;
}

void *duplicate(const void *source, size_t bytes)
{
    void *copy = allocate(1, bytes);
    if (bytes > 0) {
        memcpy(copy, source, bytes);
    }
    return copy;
}

void memory_release(void)
{
    while (resources) {
        Resource *entry = resources;
        resources = entry->next;
        entry->release(entry->resource);
        free(entry);
    }
    chunk_next = NULL;
    chunk_left = 0;
}

void *list_reserve(void *items, int count, int *capacity, size_t item_size)
{
    if (count < *capacity) {
        return items;
    }
    if (count > INT_MAX / 2) {
        fail("out of memory");
    }
    /* Most lists of a program, such as an argument's values, stay at one item. */
    const int least = count == 0 && item_size > sizeof(void *) ? 1 : 4;
    *capacity = count < 2 ? least : 2 * count;
    void *larger = allocate((size_t)*capacity, item_size);
    if (count > 0) {
        memcpy(larger, items, (size_t)count * item_size);
    }
    return larger;
}
