#include "system/cache.h"

#include "base/diagnostic.h"
#include "base/file.h"
#include "system/folder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

/* For each kind of entry. */
enum {
    MOST_ENTRIES = 32,
    MOST_MEBIBYTES = 4096,
    /* An entry used this recently may be in use still. */
    SPARED_SECONDS = 120,
    KEY_DIGITS = 16,
};

typedef struct {
    const char *name;
    time_t used;
} Entry;

static const char *setting(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value ? value : NULL;
}

/* NULL if there is none. */
static const char *cache_folder(void)
{
    if (setting("MILC_CACHE")) {
        return setting("MILC_CACHE");
    }
    if (setting("XDG_CACHE_HOME")) {
        return path_join(setting("XDG_CACHE_HOME"), "milc");
    }
    return setting("HOME") ? path_join(setting("HOME"), ".cache/milc") : NULL;
}

/* Only names of this form are ever removed, as the folder may hold other things. */
static bool is_entry_of(const char *name, const char *kind)
{
    const size_t start = strlen(kind) + 1;
    return string_starts_with(name, kind) && strlen(name) == start + KEY_DIGITS &&
           name[start - 1] == '-' && strspn(name + start, "0123456789abcdef") == KEY_DIGITS;
}

static int64_t bytes_in(const char *folder)
{
    const StringList names = folder_entries(folder);
    int64_t bytes = 0;
    for (int i = 0; i < names.count; i++) {
        struct stat status;
        if (stat(path_join(folder, names.items[i]), &status) == 0) {
            bytes += status.st_size;
        }
    }
    return bytes;
}

static int newest_first(const void *a, const void *b)
{
    const Entry *first = a;
    const Entry *second = b;
    return (first->used < second->used) - (first->used > second->used);
}

/* The entry leaves by one rename, so that nobody finds half of it. */
static void drop(const char *cache, const char *name)
{
    Claim *claim = folder_claim(cache, name);
    (void)rename(path_join(cache, name), path_join(claim->folder, name));
    claim_release(claim);
}

/* The name of the entry that `name` is the unfinished work for, or else `name`. */
static const char *entry_behind(const char *name)
{
    const char *suffix = ".milc";
    const bool is_work = name[0] == '.' && string_ends_with(name + 1, suffix);
    return is_work ? string_copy(name + 1, strlen(name) - 1 - strlen(suffix)) : name;
}

static void trim(const char *cache, const char *kind)
{
    const StringList names = folder_entries(cache);
    Entry *entries = NEW_ARRAY(Entry, names.count);
    size_t count = 0;
    const time_t now = time(NULL);
    for (int i = 0; i < names.count; i++) {
        const char *name = entry_behind(names.items[i]);
        struct stat status;
        if (!is_entry_of(name, kind) || stat(path_join(cache, names.items[i]), &status) != 0) {
            continue;
        }
        const double day = 24 * 60 * 60;
        if (name == names.items[i]) {
            entries[count++] = (Entry){name, status.st_mtime};
        } else if (difftime(now, status.st_mtime) > day) {
            claim_release(folder_claim(cache, name));
        }
    }
    qsort(entries, count, sizeof *entries, newest_first);
    int64_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        bytes += bytes_in(path_join(cache, entries[i].name));
        if ((i >= MOST_ENTRIES || bytes >> 20 > MOST_MEBIBYTES) &&
            difftime(now, entries[i].used) > SPARED_SECONDS) {
            drop(cache, entries[i].name);
        }
    }
}

const char *cache_entry(const char *kind, uint64_t key, CacheFiller *fill, const void *context)
{
    const char *cache = cache_folder();
    const char *name = string_format("%s-%016" PRIx64, kind, key);
    const char *entry = cache ? path_join(cache, name) : NULL;
    if (entry && path_is_folder(entry)) {
        (void)utime(entry, NULL);
        return entry;
    }
    if (!cache || !folder_try_make(cache) || access(cache, W_OK) != 0) {
        const char *folder = folder_temporary();
        fill(folder, context);
        return folder;
    }
    Claim *claim = folder_claim(cache, name);
    if (!path_is_folder(entry)) {
        const char *fresh = path_join(claim->folder, name);
        folder_make(fresh);
        fill(fresh, context);
        if (rename(fresh, entry) != 0) {
            fail("cannot write '%s': %s", entry, strerror(errno));
        }
    }
    claim_release(claim);
    trim(cache, kind);
    return entry;
}
