/* The commands. Each is one row of the table in commands.c, and one function. */
#ifndef MILC_CLI_COMMANDS_H
#define MILC_CLI_COMMANDS_H

#include "cli/arguments.h"

/* Returns milc's exit status. */
int run_command_line(int argc, char **argv);

/* Each returns the exit status, or fails. */
int command_compile(const Arguments *arguments);
int command_build(const Arguments *arguments);
int command_run(const Arguments *arguments);
int command_inspect(const Arguments *arguments);
int command_verify(const Arguments *arguments);
int command_diff(const Arguments *arguments);

#endif
