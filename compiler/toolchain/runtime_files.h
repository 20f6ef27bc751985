/* The runtime's sources, which milc carries inside it. */
#ifndef MILC_TOOLCHAIN_RUNTIME_FILES_H
#define MILC_TOOLCHAIN_RUNTIME_FILES_H

typedef struct {
    const char *path; /* such as "isa/avx2.c" */
    const char *text;
} RuntimeFile;

/* Sorted by path. */
extern const RuntimeFile runtime_files[];
extern const int runtime_file_count;

#endif
