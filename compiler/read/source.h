/* The files of one model. Every file is opened through here, so that none lies outside it. */
#ifndef MILC_READ_SOURCE_H
#define MILC_READ_SOURCE_H

#include "base/file.h"
#include "base/table.h"
#include "mil/model.h"

typedef struct {
    Model *model;           /* lists the files as they are met */
    const char *root;       /* the model's folder, resolved; NULL if there is no such folder */
    const char *named_file; /* the file that the user named, resolved; it may lie anywhere */
    Table blob_files;       /* by path */
    int stage_count;
} Source;

/* For the model at `path`, a file or a folder. */
Source *source_open(const char *path);

/* A path that a file states, relative to `folder`. Fails if it is absolute or goes up. */
const char *source_inner_path(const char *folder, const char *relative, Place place);

/* As file_try_map(), but it also refuses a link that leaves the model, and a Git LFS pointer. */
const char *source_try_map(const Source *source, const char *path, FileContents *contents);

/* The same, but it fails, and it lists the file in the model. */
FileContents source_read(Source *source, const char *path);

/* Adds what to do about a refusal to the report, and fails. */
_Noreturn void source_fail_with_help(const char *refusal);

/* Makes `value` the blob that a program in `folder` names as "@model_path/...". */
void source_set_blob(Source *source, MilValue *value, const char *folder, const char *stated_path,
                     uint64_t offset);

#endif
