/* What the commands that compile have in common: from their arguments to compiled models. */
#ifndef MILC_CLI_JOB_H
#define MILC_CLI_JOB_H

#include "cli/arguments.h"
#include "deliver/binary.h"

typedef struct {
    const Arguments *arguments;
    const Platform *platform;
    WeightsMode weights;
    int64_t max_ram; /* INT64_MAX for no limit */
    int64_t max_flash;

    /* One of each for each operand. */
    int count;
    const Model **models;
    Options *options;
} Job;

/* Checks the options' values, and only then reads the models. */
Job job_read(const Arguments *arguments);

/* Compiles each model, and holds them together to the limits. */
CompilationList job_compile(const Job *job);

const Toolchain *job_toolchain(const Job *job);

/* The files that its outputs depend on. */
StringList job_input_files(const Job *job);

/* Commits `outputs`, and then the depfile if one was asked for, which names `target`. */
void job_commit(const Job *job, Outputs *outputs, const char *target);

#endif
