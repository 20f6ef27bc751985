/* Folders that are costly to fill, kept between runs in $MILC_CACHE, $XDG_CACHE_HOME/milc or
 * ~/.cache/milc. An entry appears whole and never changes. The least recently used are dropped. */
#ifndef MILC_SYSTEM_CACHE_H
#define MILC_SYSTEM_CACHE_H

#include <stdint.h>

typedef void CacheFiller(const char *folder, const void *context);

/* The folder of the entry for `key`, which must cover all that its contents depend on. If there
 * is none, `fill` makes it while other runs that want it wait. `kind` is one lower-case word. */
const char *cache_entry(const char *kind, uint64_t key, CacheFiller *fill, const void *context);

#endif
