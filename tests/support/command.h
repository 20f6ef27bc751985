/* Files and commands, for tests. Relative paths are in the test's own scratch folder. */
#ifndef MILC_TESTS_COMMAND_H
#define MILC_TESTS_COMMAND_H

#include "support/test.h"

/* These make the folders that the path needs. */
void write_file(const char *path, const char *text);
void write_file_bytes(const char *path, const void *bytes, size_t count);

/* With a terminator after its last byte. */
const char *read_file(const char *path);

typedef struct {
    int status; /* 128 + the signal, if one ended it */
    const char *out;
    const char *err;
} Outcome;

/* `words` ends with NULL. There is no shell, unless the test asks for "sh", "-c". */
Outcome run_words(const char *const *words);

/* Returns its stdout, and fails the test, showing its stderr, unless it exits with 0. */
const char *run_successfully(const char *file, int line, const char *const *words);

#define RUN(...) run_words((const char *const[]){__VA_ARGS__, NULL})
#define RUN_OK(...) run_successfully(__FILE__, __LINE__, (const char *const[]){__VA_ARGS__, NULL})
#define MILC(...) RUN(build_path("milc"), __VA_ARGS__)
#define MILC_OK(...) RUN_OK(build_path("milc"), __VA_ARGS__)

/* Skips the test unless PATH has the program. */
void need_program(const char *name);

#endif
