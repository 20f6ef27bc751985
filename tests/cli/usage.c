/* Help, versions, and command lines that are wrong. */
#include "base/version.h"
#include "cli/arguments.h"
#include "cli/samples.h"
#include "system/process.h"

#include <string.h>

TEST(every_command_has_help_with_an_example)
{
    const char *commands[] = {"compile", "build", "run", "inspect"};
    for (int i = 0; i < COUNT_OF(commands); i++) {
        const char *help = MILC_OK(commands[i], "--help");
        CHECK_CONTAINS(help, string_format("example:\n  milc %s ", commands[i]));
        CHECK_CONTAINS(help, "--target T");
        CHECK_STRING(MILC_OK("help", commands[i]), help);
        CHECK_CONTAINS(MILC_OK("--help"), string_format("\n  %s ", commands[i]));
    }
    CHECK_STRING(MILC_OK("--version"), "milc " MILC_VERSION "\n");
}

TEST(the_manual_and_the_man_page_name_every_option)
{
    const char *manual = read_file(source_path("compiler/cli/COMMANDS.md"));
    const char *man_page = RUN_OK("sed", "s/\\\\-/-/g", source_path("compiler/packaging/milc.1"));
    for (int option = 0; option < OPTION_COUNT; option++) {
        CHECK_CONTAINS(manual, option_name((OptionId)option));
        CHECK_CONTAINS(man_page, option_name((OptionId)option));
    }
}

/* No model named here exists: usage is judged first. */
TEST(wrong_usage_exits_with_2)
{
    static const char *const cases[][2] = {
        {"", "usage: milc COMMAND"},
        {"complie m", "there is no command 'complie'"},
        {"compile", "needs MODEL"},
        {"run a b", "was also given 'b'"},
        {"compile m --fast", "there is no option --fast"},
        {"compile m --json", "--json is not an option of this command"},
        {"compile m -o", "-o needs a value"},
        {"compile m --name=", "--name needs a value"},
        {"compile m --check=yes", "--check takes no value"},
        {"compile m --target z80", "cortex-m55"},
        {"compile m --weights some", "embed, array, file, none or random"},
        {"compile m --precision 8", "faithful or fast"},
        {"compile m --name a-b", "must be a C identifier"},
        {"compile m --name 3d", "must be a C identifier"},
        {"compile m --name MilRT_x", "the runtime's"},
        {"compile a b --name x", "once for each model"},
        {"compile m --shape 1x2", "tokens=1x128"},
        {"compile m --rename a=", "var_12=logits"},
        {"compile m --default-bound 0", "from 1 to"},
        {"compile m --max-ram lots", "64K"},
        {"compile m --max-ram 1.2.3", "64K"},
        {"compile m --max-flash 4X", "64K"},
        {"compile m --max-flash -4", "64K"},
        {"build a b", "add --lib or --shared"},
        {"build m --lib --shared", "not both"},
        {"run m --weights none", "--weights random"},
        {"run m --function a --function b", "one function"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        StringList words = {0};
        words_add(&words, build_path("milc"));
        words_split(&words, cases[i][0]);
        words_add(&words, NULL);
        CHECK_REFUSAL(run_words(words.items), 2, cases[i][1]);
    }
    CHECK_STRING(sample_listing("."), "");
}

TEST(a_missing_model_exits_with_1)
{
    CHECK_REFUSAL(MILC("compile", "--", "-absent.mlmodelc"), 1, "-absent.mlmodelc");
}

TEST(words_split_as_quotes_and_backslashes_say)
{
    StringList words = {0};
    words_split(&words, " -O2\t'a b' -DX=\"c 'd'\" e\\ f '' $(g);h 'i\\' \"j\\\"");
    CHECK_STRING(string_join(&words, "|"), "-O2|a b|-DX=c 'd'|e f||$(g);h|i\\|j\"");
}
