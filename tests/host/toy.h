/* A model written in C, and ways to run the per-model program on it within a test. */
#ifndef MILC_TESTS_HOST_TOY_H
#define MILC_TESTS_HOST_TOY_H

#include "milrt_model.h"
#include "support/test.h"

enum {
    TOY_LAYOUT = 77,
};

/* Its functions are described in toy.c. */
extern const milrt_model toy_model;

typedef struct {
    int status;
    const char *out;
    const char *errors;
} ToyRun;

/* `words` are separated by spaces. The second passes no weights, as --weights file does. */
ToyRun toy_run(const char *words);
ToyRun toy_run_without_weights(const char *words);

/* Checks that a run fails with that status and message. */
#define CHECK_TOY_FAILS(words, want_status, message) \
    toy_check_fails(__FILE__, __LINE__, words, want_status, message)
void toy_check_fails(const char *file, int line, const char *words, int status,
                     const char *message);

void toy_save(const char *path, const void *bytes, size_t count);
void toy_save_npy(const char *path, const char *dictionary, const void *data, size_t bytes);
Text toy_load(const char *path);

/* Checks a .npy file that the program wrote, and returns its data. */
const void *toy_load_npy(const char *path, const char *type, const char *shape, size_t bytes);

#endif
