/* A fast 64-bit hash that is the same on every host. It is no defence against forgery. */
#ifndef MILC_BASE_HASH_H
#define MILC_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* Each continues `hash`; start from 0. */
uint64_t hash_integer(uint64_t hash, uint64_t value);
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count);
uint64_t hash_string(uint64_t hash, const char *string);

#endif
