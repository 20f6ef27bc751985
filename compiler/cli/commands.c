#include "cli/commands.h"

#include "base/diagnostic.h"
#include "base/version.h"
#include "system/interrupt.h"
#include "system/progress.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

enum {
    STATUS_FAILED = 1,
    STATUS_WRONG_USAGE = 2,
};

typedef struct {
    const char *name;
    const char *operands;
    int least_operands;
    int most_operands;
    unsigned groups;
    int (*run)(const Arguments *arguments);
    const char *summary;
    const char *example;
} Command;

static const Command commands[] = {
    {"compile", "MODEL...", 1, INT_MAX, GROUP_SOURCES | GROUP_MODEL, command_compile,
     "Write a model as C: NAME.c, NAME.h and its weights.",
     "milc compile kws.mlpackage -o generated --with-runtime"},
    {"build", "MODEL...", 1, INT_MAX, GROUP_BINARY | GROUP_MODEL | GROUP_TOOLCHAIN, command_build,
     "Make a static program from a model, or a library from several.",
     "milc build kws.mlpackage -o kws && ./kws --input mel=mel.npy"},
    {"run", "MODEL", 1, 1, GROUP_PROGRAM | GROUP_MODEL | GROUP_TOOLCHAIN, command_run,
     "Build a model's program, unless it is cached, and run it.",
     "milc run kws.mlpackage --input mel=mel.npy --output results"},
    {"inspect", "MODEL", 1, 1, GROUP_REPORT | GROUP_INSPECT | GROUP_MODEL, command_inspect,
     "Show a model's interface, ops, weights, work, memory and steps.",
     "milc inspect kws.mlpackage --target cortex-m4"},
    {"verify", "MODEL", 1, 1, GROUP_VERIFY | GROUP_CALL | GROUP_MODEL | GROUP_TOOLCHAIN,
     command_verify, "Check a build against recorded calls, or an unfused scalar build.",
     "milc verify kws.mlpackage --calls recorded"},
    {"diff", "OLD NEW", 2, 2, GROUP_REPORT | GROUP_DIFF | GROUP_MODEL, command_diff,
     "Show what changed between two models; exit 1 if anything did.",
     "milc diff old/kws.mlpackage kws.mlpackage --markdown"},
};

static const char model_help[] =
    "MODEL is a .mlmodelc folder, a .mlpackage, or a model.mil or metadata.json\n"
    "under any name. Exit status: 0 done, 1 refused or failed, 2 wrong usage.\n"
    "For diff it is 0 same, 1 different, 2 trouble.\n";

typedef struct {
    int argc;
    char **argv;
    const Command *command; /* once it is known */
    int status;
} Invocation;

static void print_overview(FILE *stream)
{
    (void)fputs("usage: milc COMMAND MODEL [OPTION]...\n\n"
                "Compiles Core ML programs ahead of time to C.\n\ncommands:\n",
                stream);
    for (int i = 0; i < COUNT_OF(commands); i++) {
        (void)fprintf(stream, "  %-9s %s\n", commands[i].name, commands[i].summary);
    }
    (void)fprintf(stream,
                  "\n%s'milc COMMAND --help' lists its options; 'milc --version' gives the "
                  "version.\n\nexample:\n  milc run kws.mlpackage\n",
                  model_help);
}

static void print_help(const Command *command)
{
    printf("usage: milc %s %s [OPTION]...\n\n%s\n\noptions:\n%s\n%s\nexample:\n  %s\n",
           command->name, command->operands, command->summary,
           options_help(command->groups | GROUP_HELP), model_help, command->example);
}

static const Command *find_command(const char *name)
{
    StringList names = {0};
    for (int i = 0; i < COUNT_OF(commands); i++) {
        if (string_equal(commands[i].name, name)) {
            return &commands[i];
        }
        LIST_PUSH(names, commands[i].name);
    }
    fail_usage("there is no command '%s'; the commands are %s", name, string_join(&names, ", "));
}

static int run_command(const Invocation *invocation)
{
    const Command *command = invocation->command;
    Arguments arguments =
        arguments_parse(invocation->argv + 2, invocation->argc - 2, command->groups | GROUP_HELP);
    arguments.milc = invocation->argv[0];
    if (argument_is_given(&arguments, OPTION_HELP)) {
        print_help(command);
        return 0;
    }
    if (arguments.operands.count < command->least_operands) {
        fail_usage("'milc %s' needs %s", command->name, command->operands);
    }
    if (arguments.operands.count > command->most_operands) {
        fail_usage("'milc %s' takes only %s, but was also given '%s'", command->name,
                   command->operands, arguments.operands.items[command->most_operands]);
    }
    return command->run(&arguments);
}

static void dispatch(void *context)
{
    Invocation *invocation = context;
    const char *first = invocation->argv[1];
    if (string_equal(first, "--version")) {
        printf("milc %s\n", MILC_VERSION);
    } else if (string_equal(first, "help") && invocation->argc > 2) {
        print_help(find_command(invocation->argv[2]));
    } else if (string_equal(first, "help") || string_equal(first, "--help") ||
               string_equal(first, "-h")) {
        print_overview(stdout);
    } else {
        invocation->command = find_command(first);
        invocation->status = run_command(invocation);
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fail("cannot write to stdout: %s", strerror(errno));
    }
}

int run_command_line(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return STATUS_WRONG_USAGE;
    }
    Invocation invocation = {.argc = argc, .argv = argv};
    const char *report = attempt(dispatch, &invocation);
    memory_release();
    progress_clear();
    interrupt_resume();
    if (!report) {
        return invocation.status;
    }
    (void)fputs(report, stderr);
    if (!usage_has_failed()) {
        /* Like diff(1), milc diff keeps status 1 for saying that there are differences. */
        const bool is_diff = invocation.command && invocation.command->run == command_diff;
        return is_diff ? STATUS_WRONG_USAGE : STATUS_FAILED;
    }
    (void)fprintf(stderr, "    help: see 'milc %s%s--help'\n",
                  invocation.command ? invocation.command->name : "",
                  invocation.command ? " " : "");
    return STATUS_WRONG_USAGE;
}
