#include "base/file.h"

#include "base/diagnostic.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *system_refusal(void)
{
    return errno == ENOENT ? "is missing" : string_format("cannot be read: %s", strerror(errno));
}

static void unmap(void *mapping)
{
    const FileContents *contents = mapping;
    (void)munmap((void *)contents->bytes, contents->length);
}

static const char *map_descriptor(int descriptor, FileContents *contents)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0) {
        return system_refusal();
    }
    if (status.st_size == 0) {
        return NULL;
    }
    if ((uintmax_t)status.st_size > SIZE_MAX / 2) {
        return "is too large to map on this host";
    }
    const void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED) {
        return system_refusal();
    }
    *contents = (FileContents){bytes, (size_t)status.st_size};
    memory_adopt(duplicate(contents, sizeof *contents), unmap);
    return NULL;
}

const char *file_try_map(const char *path, FileContents *contents)
{
    *contents = (FileContents){"", 0};
    struct stat status;
    if (stat(path, &status) != 0) {
        return system_refusal();
    }
    if (!S_ISREG(status.st_mode)) {
        return S_ISDIR(status.st_mode) ? "is a folder" : "is a pipe, socket or device, not a file";
    }
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) {
        return system_refusal();
    }
    const char *refusal = map_descriptor(descriptor, contents);
    (void)close(descriptor);
    return refusal;
}

FileContents file_map(const char *path)
{
    FileContents contents;
    const char *refusal = file_try_map(path, &contents);
    if (refusal) {
        fail("'%s' %s", path, refusal);
    }
    return contents;
}

bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool path_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_is_listed(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

const char *path_resolve(const char *path)
{
    char *resolved = realpath(path, NULL);
    if (resolved) {
        memory_adopt(resolved, free);
    }
    return resolved;
}

const char *path_join(const char *folder, const char *name)
{
    return string_format("%s%s%s", folder, string_ends_with(folder, "/") ? "" : "/", name);
}

/* dirname() and basename() may change their argument, and may return static memory. */
static const char *path_part(const char *path, char *(*choose)(char *))
{
    const char *part = choose(duplicate(path, strlen(path) + 1));
    return string_copy(part, strlen(part));
}

const char *path_folder(const char *path)
{
    return path_part(path, dirname);
}

const char *path_last_name(const char *path)
{
    return path_part(path, basename);
}
