/* Making, listing and removing folders, and folders to work in. */
#ifndef MILC_SYSTEM_FOLDER_H
#define MILC_SYSTEM_FOLDER_H

#include "base/text.h"

/* Makes `path` and its parents. Those still empty at memory_release() are removed again.
 * The first returns false, with errno set, where the second fails. */
bool folder_try_make(const char *path);
void folder_make(const char *path);

/* Sorted, without "." and ".."; empty if there is no such folder. */
StringList folder_entries(const char *path);

/* Removes a file, or a folder with all in it. It follows no symbolic link. */
void folder_remove(const char *path);

/* These give an empty folder that is this process's alone, and that memory_release() removes. */
const char *folder_temporary(void);

/* It lies in `parent`. Other claims on `name` there wait, and the next one clears away whatever
 * a killed process left. Unless it is released sooner, the claim lasts as long as the folder. */
typedef struct {
    const char *folder;
    const char *root;
    const char *lock_path;
    int lock;
} Claim;

Claim *folder_claim(const char *parent, const char *name);
void claim_release(Claim *claim);

#endif
