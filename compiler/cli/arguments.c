#include "cli/arguments.h"

#include "base/diagnostic.h"

#include <string.h>

enum {
    HELP_INDENT = 26,
    HELP_WIDTH = 80,
};

typedef struct {
    const char *name;
    const char *value; /* what --help calls it; NULL if it takes none */
    unsigned groups;
    const char *help;
} OptionRow;

static const OptionRow rows[OPTION_COUNT] = {
    [OPTION_OUTPUT_FOLDER] = {"-o", "DIR", GROUP_SOURCES,
                              "Where to write. Default: the current folder."},
    [OPTION_WITH_RUNTIME] = {"--with-runtime", NULL, GROUP_SOURCES,
                             "Add the runtime's sources, so that `cc -IDIR DIR/*.c main.c -lm` "
                             "is a whole build."},
    [OPTION_CHECK] = {"--check", NULL, GROUP_SOURCES, "Write nothing; exit 1 if DIR differs."},
    [OPTION_OUTPUT_FILE] = {"-o", "FILE", GROUP_BINARY,
                            "What to write. Default: NAME, libNAME.a or libNAME.so."},
    [OPTION_LIB] = {"--lib", NULL, GROUP_BINARY,
                    "Make a static library, with its headers beside it."},
    [OPTION_SHARED] = {"--shared", NULL, GROUP_BINARY, "Make a shared library, likewise."},
    [OPTION_DEPFILE] = {"--depfile", "FILE", GROUP_SOURCES | GROUP_BINARY,
                        "List the files that were read, for Make or Ninja."},
    [OPTION_JSON] = {"--json", NULL, GROUP_REPORT, "Print JSON."},
    [OPTION_MARKDOWN] = {"--markdown", NULL, GROUP_DIFF, "Print Markdown, for a pull request."},
    [OPTION_SVG] = {"--svg", NULL, GROUP_INSPECT, "Print a picture of the arena over time."},
    [OPTION_CALLS] =
        {"--calls", "DIR", GROUP_VERIFY,
         "Recorded calls: DIR/NN-FUNCTION/{in,out}/NAME.npy. Default: MODEL/calls, if it exists."},
    [OPTION_SEEDED] = {"--seeded", NULL, GROUP_VERIFY,
                       "Use seeded inputs even if MODEL/calls exists."},
    [OPTION_MIN_SNR] = {"--min-snr", "DB", GROUP_VERIFY,
                        "What an output must reach. Default: 40, or 20 with --precision fast."},
    [OPTION_INPUT] = {"--input", "NAME=FILE", GROUP_PROGRAM | GROUP_CALL,
                      "An input, from .npy, PGM, PPM or WAV; repeatable. Default: seeded values."},
    [OPTION_OUTPUT] = {"--output", "DIR", GROUP_PROGRAM,
                       "Write DIR/<output>.npy. Default: print a summary of each output."},
    [OPTION_STATE] = {"--state", "DIR", GROUP_PROGRAM, "Load and save DIR/<state>.npy."},
    [OPTION_FIT] = {"--fit", NULL, GROUP_PROGRAM | GROUP_CALL,
                    "Resize an image, or pad audio, to fit."},
    [OPTION_THREADS] = {"--threads", "N", GROUP_PROGRAM | GROUP_CALL, "Use N threads."},
    [OPTION_ISA] = {"--isa", "ISA", GROUP_PROGRAM | GROUP_CALL,
                    "The widest instructions to use on x86: scalar, avx2 or avx512."},
    [OPTION_BENCH] = {"--bench", "RUNS", GROUP_PROGRAM, "Time that many calls, and print JSON."},
    [OPTION_PROFILE] = {"--profile", NULL, GROUP_PROGRAM, "Time each step."},
    [OPTION_NAME] = {"--name", "NAME", GROUP_MODEL,
                     "The prefix of every file, symbol and macro; one for each model. Default: the "
                     "model's file name."},
    [OPTION_FUNCTION] = {"--function", "F", GROUP_MODEL,
                         "Only this function; repeatable. Default: all."},
    [OPTION_TARGET] = {"--target", "T", GROUP_MODEL,
                       "portable (default), native, x86-64-v1 to x86-64-v4, aarch64, armv7, "
                       "riscv64, cortex-m0, cortex-m4, cortex-m7 or cortex-m55."},
    [OPTION_WEIGHTS] = {"--weights", "MODE", GROUP_MODEL,
                        "embed (default): linked in from a binary file; array (default for "
                        "Cortex-M): plain C; file: passed at run time; none; random: seeded "
                        "stand-ins."},
    [OPTION_SHAPE] = {"--shape", "INPUT=1x128", GROUP_MODEL,
                      "Pin a flexible input, or bound it as in 1x1..448; repeatable."},
    [OPTION_DEFAULT_BOUND] = {"--default-bound", "N", GROUP_MODEL,
                              "The bound for sizes that the model leaves unbounded."},
    [OPTION_PRECISION] = {"--precision", "P", GROUP_MODEL,
                          "faithful (default), or fast, which may use 8-bit activations."},
    [OPTION_RENAME] = {"--rename", "OLD=NEW", GROUP_MODEL,
                       "Rename an input, output or state; repeatable."},
    [OPTION_UNFUSED] = {"--unfused", NULL, GROUP_MODEL, "Give each primitive a step of its own."},
    [OPTION_MAX_RAM] = {"--max-ram", "BYTES", GROUP_MODEL,
                        "Exit 1 if arena and state need more. K, M and G are powers of 1024."},
    [OPTION_MAX_FLASH] = {"--max-flash", "BYTES", GROUP_MODEL, "Exit 1 if the weights need more."},
    [OPTION_CC] = {"--cc", "COMMAND", GROUP_TOOLCHAIN,
                   "The C compiler. Default: $CC or cc, or the target's usual cross compiler."},
    [OPTION_CFLAGS] = {"--cflags", "FLAGS", GROUP_TOOLCHAIN,
                       "More flags for compiling and linking; repeatable."},
    [OPTION_HELP] = {"--help", NULL, GROUP_HELP, "Print this."},
};

static bool is_usage_failure;

void fail_usage(const char *pattern, ...)
{
    Text message = {0};
    va_list values;
    va_start(values, pattern);
    text_format_list(&message, pattern, values);
    va_end(values);
    is_usage_failure = true;
    fail("%s", text_string(&message));
}

bool usage_has_failed(void)
{
    return is_usage_failure;
}

static OptionId find_option(const char *name, unsigned groups)
{
    bool exists = false;
    for (int i = 0; i < OPTION_COUNT; i++) {
        if (string_equal(rows[i].name, string_equal(name, "-h") ? "--help" : name)) {
            if (rows[i].groups & groups) {
                return (OptionId)i;
            }
            exists = true;
        }
    }
    fail_usage(exists ? "%s is not an option of this command" : "there is no option %s", name);
}

/* Returns how many words it took. */
static int parse_option(Arguments *arguments, char **words, int count, unsigned groups)
{
    const size_t length = strcspn(words[0], "=");
    const OptionId option = find_option(string_copy(words[0], length), groups);
    const OptionRow *row = &rows[option];
    const bool is_joined = words[0][length] == '=';
    if (!row->value) {
        if (is_joined) {
            fail_usage("%s takes no value", row->name);
        }
        LIST_PUSH(arguments->values[option], "");
        return 1;
    }
    const char *following = count > 1 ? words[1] : NULL;
    const char *value = is_joined ? words[0] + length + 1 : following;
    if (!value || (!*value && option != OPTION_CFLAGS)) {
        fail_usage("%s needs a value: %s %s", row->name, row->name, row->value);
    }
    LIST_PUSH(arguments->values[option], value);
    return is_joined ? 1 : 2;
}

Arguments arguments_parse(char **words, int count, unsigned groups)
{
    Arguments arguments = {0};
    bool options_ended = false;
    for (int i = 0; i < count;) {
        if (options_ended || words[i][0] != '-') {
            LIST_PUSH(arguments.operands, words[i]);
            i++;
        } else if (string_equal(words[i], "--")) {
            options_ended = true;
            i++;
        } else {
            i += parse_option(&arguments, words + i, count - i, groups);
        }
    }
    return arguments;
}

bool argument_is_given(const Arguments *arguments, OptionId option)
{
    return arguments->values[option].count > 0;
}

const char *argument_value(const Arguments *arguments, OptionId option, const char *otherwise)
{
    const StringList *values = &arguments->values[option];
    return values->count > 0 ? values->items[values->count - 1] : otherwise;
}

StringList arguments_in_groups(const Arguments *arguments, unsigned groups)
{
    StringList words = {0};
    for (int option = 0; option < OPTION_COUNT; option++) {
        const StringList *values = &arguments->values[option];
        for (int i = 0; i < values->count && (rows[option].groups & groups); i++) {
            LIST_PUSH(words, rows[option].name);
            if (rows[option].value) {
                LIST_PUSH(words, values->items[i]);
            }
        }
    }
    return words;
}

const char *option_name(OptionId option)
{
    return rows[option].name;
}

static void add_wrapped(Text *text, const char *sentences)
{
    size_t column = HELP_INDENT;
    for (const char *word = sentences; *word;) {
        const size_t length = strcspn(word, " ");
        if (column + 1 + length > HELP_WIDTH) {
            text_format(text, "\n%*s", HELP_INDENT, "");
            column = HELP_INDENT;
        }
        text_format(text, " %.*s", (int)length, word);
        column += 1 + length;
        word += word[length] ? length + 1 : length;
    }
    text_add(text, "\n");
}

const char *options_help(unsigned groups)
{
    Text text = {0};
    for (const OptionRow *row = rows; row < rows + OPTION_COUNT; row++) {
        if (row->groups & groups) {
            text_format(&text, "%-*s", HELP_INDENT,
                        string_format("  %s %s", row->name, row->value ? row->value : ""));
            add_wrapped(&text, row->help);
        }
    }
    return text_string(&text);
}
