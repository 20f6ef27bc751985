/* Small models, and a stand-in C compiler, for the tests of the commands. */
#ifndef MILC_TESTS_CLI_SAMPLES_H
#define MILC_TESTS_CLI_SAMPLES_H

#include "base/file.h"
#include "support/model.h"

/* A model folder for y = x * factor, over 64 floats. The factors are in its weight file. */
void sample_write(const char *folder, float factor);

/* A file with two functions, `add` and `peek`, that share the state `total`, of 256 fp16.
 * `add` takes `x`, of 1 to 8 rows, and gives `var_7`. */
void sample_write_stateful(const char *path);

void sample_write_lfs_pointer(const char *path);

/* Writes ./mock-cc. It adds each command line to the file mock.log, and gives as its output a
 * script that prints its arguments. */
void sample_write_compiler(void);

/* How many lines of mock.log have `part`. */
int sample_compiler_calls(const char *part);

/* The names in a folder, sorted, between spaces. */
const char *sample_listing(const char *folder);

void check_refusal(const char *file, int line, Outcome outcome, int status, const char *part);

/* Also checks that nothing went to stdout. */
#define CHECK_REFUSAL(outcome, status, part) \
    check_refusal(__FILE__, __LINE__, outcome, status, part)

#endif
