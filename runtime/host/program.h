/* The per-model program: the command line around a compiled model. See PROGRAM.md. */
#ifndef MILRT_HOST_PROGRAM_H
#define MILRT_HOST_PROGRAM_H

#include "../milrt_model.h"

/* Returns the exit status. With NULL `weights` they are mapped from NAME.weights beside the
 * program, or from the file that --weights names. */
int milrt_program_main(const milrt_model *model, const void *weights, int argc, char **argv);

#endif
