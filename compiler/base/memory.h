/* The compiler's memory: allocated piece by piece, zeroed, and released whole. */
#ifndef MILC_BASE_MEMORY_H
#define MILC_BASE_MEMORY_H

#include <stddef.h>

/* Zeroed memory for `count` objects. Never NULL: running out is a failure with a message. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *duplicate(const void *source, size_t bytes) __attribute__((returns_nonnull));

/* Has memory_release() call `release(resource)`, for what a failure must not leave behind. */
void memory_adopt(void *resource, void (*release)(void *));

/* Invalidates everything that was allocated or adopted. */
void memory_release(void);

#define NEW(type) ((type *)allocate(1, sizeof(type)))
#define NEW_ARRAY(type, count) ((type *)allocate((size_t)(count), sizeof(type)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* A growing array, empty when zeroed. Pushing may move the items. */
#define LIST(type)    \
    struct {          \
        type *items;  \
        int count;    \
        int capacity; \
    }

/* `value` must not itself push to `list`. */
#define LIST_PUSH(list, value)                                                                   \
    do {                                                                                         \
        (list).items =                                                                           \
            list_reserve((list).items, (list).count, &(list).capacity, sizeof((list).items[0])); \
        (list).items[(list).count] = (value);                                                    \
        (list).count++;                                                                          \
    } while (0)

void *list_reserve(void *items, int count, int *capacity, size_t item_size)
    __attribute__((returns_nonnull));

#endif
