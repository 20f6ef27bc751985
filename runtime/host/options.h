/* The program's command line. */
#ifndef MILRT_HOST_OPTIONS_H
#define MILRT_HOST_OPTIONS_H

#include "../milrt_model.h"

/* What was not given is NULL, 0 or false. */
typedef struct {
    const char *program;
    const char *function;
    const char **inputs; /* each NAME=FILE, and then NULL */
    int input_count;
    const char *output_folder;
    const char *state_folder;
    const char *weights_file;
    int threads;
    int bench_runs;
    milrt_isa isa;
    bool profile;
    bool fit;
    bool help;
} milrt_options;

/* Reports wrong usage. The caller frees `inputs` in either case. */
bool milrt_parse_options(milrt_options *options, int argc, char **argv);

void milrt_print_usage(const milrt_model *model, const char *program);

#endif
