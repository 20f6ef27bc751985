#include "system/folder.h"

#include "base/diagnostic.h"
#include "base/file.h"
#include "system/interrupt.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void remove_if_empty(void *path)
{
    (void)rmdir(path);
}

bool folder_try_make(const char *path)
{
    const size_t length = strlen(path);
    for (size_t end = 1; end <= length; end++) {
        if (path[end] != '/' && end < length) {
            continue;
        }
        char *part = (char *)string_copy(path, end);
        if (mkdir(part, 0777) == 0) {
            memory_adopt(part, remove_if_empty);
            continue;
        }
        const int error = errno == EEXIST ? ENOTDIR : errno;
        if (!path_is_folder(part)) {
            errno = error;
            return false;
        }
    }
    return true;
}

void folder_make(const char *path)
{
    if (!folder_try_make(path)) {
        fail("cannot make the folder '%s': %s", path, strerror(errno));
    }
}

StringList folder_entries(const char *path)
{
    StringList names = {0};
    DIR *folder = opendir(path);
    if (!folder) {
        return names;
    }
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        if (!string_equal(entry->d_name, ".") && !string_equal(entry->d_name, "..")) {
            LIST_PUSH(names, string_copy(entry->d_name, strlen(entry->d_name)));
        }
    }
    (void)closedir(folder);
    string_sort(&names);
    return names;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    (void)remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    const int open_folders = 16;
    (void)nftw(path, remove_entry, open_folders, FTW_DEPTH | FTW_PHYS);
}

static void remove_adopted(void *path)
{
    folder_remove(path);
}

static _Noreturn void fail_to_write_in(const char *parent)
{
    fail("cannot write in '%s': %s", parent, strerror(errno));
}

static char *make_unique_folder(const char *parent)
{
    char *path = (char *)path_join(parent, "milc-XXXXXX");
    if (!mkdtemp(path)) {
        fail_to_write_in(parent);
    }
    return path;
}

const char *folder_temporary(void)
{
    const char *parent = getenv("TMPDIR");
    interrupt_defer();
    char *path = make_unique_folder(parent && path_is_folder(parent) ? parent : "/tmp");
    memory_adopt(path, remove_adopted);
    return path;
}

/* A holder unlinks the file before it unlocks it, so a lock counts only on the file now there. */
static bool try_lock(Claim *claim, const char *parent)
{
    const int file = open(claim->lock_path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (file < 0) {
        fail_to_write_in(parent);
    }
    const struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    const bool is_locked = fcntl(file, F_SETLKW, &whole) == 0;
    if (!is_locked && errno != EINTR) {
        fail("cannot lock '%s': %s", claim->lock_path, strerror(errno));
    }
    struct stat held;
    struct stat named;
    if (is_locked && fstat(file, &held) == 0 && stat(claim->lock_path, &named) == 0 &&
        held.st_ino == named.st_ino) {
        claim->lock = file;
        return true;
    }
    (void)close(file);
    return false;
}

static void release_adopted(void *claim)
{
    claim_release(claim);
}

Claim *folder_claim(const char *parent, const char *name)
{
    Claim *claim = NEW(Claim);
    claim->root = path_join(parent, string_format(".%s.milc", name));
    claim->lock_path = string_format("%s-lock", claim->root);
    interrupt_defer();
    folder_make(parent);
    while (!try_lock(claim, parent)) {
        interrupt_check();
    }
    memory_adopt(claim, release_adopted);
    folder_remove(claim->root);
    if (mkdir(claim->root, 0700) != 0) {
        fail_to_write_in(parent);
    }
    /* The tools of a killed process may still be writing to the paths that they were given. */
    claim->folder = make_unique_folder(claim->root);
    return claim;
}

void claim_release(Claim *claim)
{
    if (claim->lock >= 0) {
        folder_remove(claim->root);
        (void)unlink(claim->lock_path);
        (void)close(claim->lock);
        claim->lock = -1;
    }
}
