/* Weight files. They are mapped, never copied. */
#ifndef MILC_READ_BLOB_H
#define MILC_READ_BLOB_H

#include "mil/program.h"

/* The packed elements of a numeric tensor, inline or in a blob; they need not be aligned.
 * Fails if the file is missing, truncated or a Git LFS pointer, or holds something else there. */
const void *mil_value_data(const MilValue *value);

const char *blob_file_path(const BlobFile *file);

/* Why `file` has no weights to give, such as "is a Git LFS pointer"; NULL if it has. */
const char *blob_file_absence(BlobFile *file);

#endif
