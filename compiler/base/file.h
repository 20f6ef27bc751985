/* Reading whole files, and taking paths apart. */
#ifndef MILC_BASE_FILE_H
#define MILC_BASE_FILE_H

#include <stdbool.h>
#include <stddef.h>

/* The bytes have no terminator, and last until memory_release(). */
typedef struct {
    const char *bytes;
    size_t length;
} FileContents;

/* Maps a regular file; a FIFO or a device is not even opened. Returns NULL, or else why it could
 * not, worded to follow the file's name: "is missing", "is a folder", "cannot be read: ...". */
const char *file_try_map(const char *path, FileContents *contents);

/* The same, but it fails with that message. */
FileContents file_map(const char *path);

/* Both follow symbolic links. */
bool path_exists(const char *path);
bool path_is_folder(const char *path);

/* Whether its folder lists it, be it only as a link to nothing. */
bool path_is_listed(const char *path);

/* The absolute path with no links, "." or ".." in it; NULL if nothing is there. */
const char *path_resolve(const char *path);

const char *path_join(const char *folder, const char *name);

/* Of "a/b.c/", these are "a" and "b.c". The folder of a bare name is ".". */
const char *path_folder(const char *path);
const char *path_last_name(const char *path);

#endif
