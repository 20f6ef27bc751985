#include "base/hash.h"

#include <string.h>

uint64_t hash_integer(uint64_t hash, uint64_t value)
{
    hash = (hash + 0x9E3779B97F4A7C15U) ^ value;
    hash *= 0xBF58476D1CE4E5B9U;
    hash ^= hash >> 29;
    hash *= 0x94D049BB133111EBU;
    return hash ^ (hash >> 32);
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count)
{
    const unsigned char *next = bytes;
    uint64_t word = 0;
    for (size_t left = count; left >= sizeof word; left -= sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = hash_integer(hash, word);
        next += sizeof word;
    }
    word = count;
    for (size_t i = 0; i < count % sizeof word; i++) {
        word = (word << 8) | next[i];
    }
    return hash_integer(hash, word);
}

uint64_t hash_string(uint64_t hash, const char *string)
{
    return hash_bytes(hash, string, strlen(string));
}
