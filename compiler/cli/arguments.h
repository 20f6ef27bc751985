/* The options of all commands, and sorting a command line by them. */
#ifndef MILC_CLI_ARGUMENTS_H
#define MILC_CLI_ARGUMENTS_H

#include "base/text.h"

typedef enum {
    OPTION_OUTPUT_FOLDER,
    OPTION_WITH_RUNTIME,
    OPTION_CHECK,
    OPTION_OUTPUT_FILE,
    OPTION_LIB,
    OPTION_SHARED,
    OPTION_DEPFILE,
    OPTION_JSON,
    OPTION_MARKDOWN,
    OPTION_SVG,
    OPTION_CALLS,
    OPTION_SEEDED,
    OPTION_MIN_SNR,
    OPTION_INPUT,
    OPTION_OUTPUT,
    OPTION_STATE,
    OPTION_FIT,
    OPTION_THREADS,
    OPTION_ISA,
    OPTION_BENCH,
    OPTION_PROFILE,
    OPTION_NAME,
    OPTION_FUNCTION,
    OPTION_TARGET,
    OPTION_WEIGHTS,
    OPTION_SHAPE,
    OPTION_DEFAULT_BOUND,
    OPTION_PRECISION,
    OPTION_RENAME,
    OPTION_UNFUSED,
    OPTION_MAX_RAM,
    OPTION_MAX_FLASH,
    OPTION_CC,
    OPTION_CFLAGS,
    OPTION_HELP,
    OPTION_COUNT,
} OptionId;

/* A command takes the options of some groups. */
typedef enum {
    GROUP_SOURCES = 1 << 0,
    GROUP_BINARY = 1 << 1,
    GROUP_REPORT = 1 << 2,
    GROUP_PROGRAM = 1 << 3, /* handed on to the per-model program */
    GROUP_MODEL = 1 << 4,
    GROUP_TOOLCHAIN = 1 << 5,
    GROUP_HELP = 1 << 6,
    GROUP_CALL = 1 << 7, /* those of the program that bear on what a call computes */
    GROUP_INSPECT = 1 << 8,
    GROUP_DIFF = 1 << 9,
    GROUP_VERIFY = 1 << 10,
} OptionGroup;

typedef struct {
    const char *milc; /* as it was called */
    StringList operands;
    StringList values[OPTION_COUNT]; /* one for each use; "" if the option takes none */
} Arguments;

Arguments arguments_parse(char **words, int count, unsigned groups);

bool argument_is_given(const Arguments *arguments, OptionId option);

/* Its last value, or else `otherwise`. */
const char *argument_value(const Arguments *arguments, OptionId option, const char *otherwise);

/* The options of these groups as words again, in the table's order. */
StringList arguments_in_groups(const Arguments *arguments, unsigned groups);

const char *option_name(OptionId option);

/* The lines of --help for the options of these groups. */
const char *options_help(unsigned groups);

/* A failure that is the command line's fault, and gets its own exit status. */
_Noreturn void fail_usage(const char *pattern, ...) PRINTF_LIKE(1);
bool usage_has_failed(void);

#endif
