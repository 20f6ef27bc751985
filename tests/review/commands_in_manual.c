/* Runs the shell commands that the manual shows, as they stand there, on stand-in models. */
#include "review/layers.h"
#include "support/command.h"

#include <string.h>

/* The compilers are asked for no speed, as each of them compiles the whole runtime. */
static const char PRELUDE[] =
    "set -e\n"
    "export PATH=\"$1:$PATH\"\n"
    "cc() { command cc \"$@\" -O0 -DMILRT_ONLY_SCALAR; }\n"
    "for model in kws old/kws base/kws encoder decoder; do\n"
    "    mkdir -p $model.mlpackage && cp model.mil $model.mlpackage\n"
    "done\n"
    "echo 'int main(void) { return 0; }' > main.c\n"
    "ln -sfn \"$2/examples\" \"$2/runtime\" .\n"
    "mkdir -p build recorded/0-main/in && ln -sf \"$1/milc\" build\n"
    "milc run kws.mlpackage --output recorded/0-main/out\n"
    "cp recorded/0-main/out/scores.npy mel.npy\n"
    "cp mel.npy recorded/0-main/in\n"
    "milc run kws.mlpackage --input mel=mel.npy --output recorded/0-main/out\n";

static const char MODEL[] = "program(1.3) { func main<ios18>(tensor<fp32, [1, 40]> mel) {\n"
                            "tensor<fp32, [1, 40]> scores = softmax(x = mel);\n"
                            "} -> (scores); }\n";

/* The page's shell blocks that hold `word`. */
static const char *blocks_with(const char *page, const char *word)
{
    static const char opening[] = "```sh\n";
    Text found = {0};
    for (const char *at = read_file(source_path(page)); (at = strstr(at, opening));) {
        at += strlen(opening);
        const char *block = string_format("%.*s", (int)(strstr(at, "```") - at), at);
        if (strstr(block, word)) {
            text_add(&found, block);
        }
    }
    CHECK(found.length > 0);
    return text_string(&found);
}

static const char *run_commands(const char *commands)
{
    write_file("model.mil", MODEL);
    write_file("commands.sh", string_format("%s%s", PRELUDE, commands));
    return RUN_OK("sh", "commands.sh", build_path(""), source_path(""));
}

TEST(the_commands_of_the_readme_run)
{
    CHECK_CONTAINS(run_commands(blocks_with("README.md", "build/milc inspect")), "probabilities");
    RUN_OK("build/digits");
    CHECK_CONTAINS(read_file("build/digits-c/digits.h"), "digits_main");
}

TEST(the_commands_for_ci_run)
{
    const char *commands = blocks_with("compiler/emit/GENERATED_CODE.md", "kws");
    const char *generate =
        "milc compile kws.mlpackage --target cortex-m4 --max-ram 48K -o generated";
    CHECK_CONTAINS(run_commands(string_format("%s\n%s", generate, commands)), "No changes");
}

TEST(the_example_of_each_command_runs)
{
    need_program("arm-none-eabi-gcc");
    need_program("qemu-system-arm");
    CHECK_CONTAINS(run_commands(blocks_with("compiler/cli/COMMANDS.md", "milc ")), "No changes");
    RUN_OK("./kws");
    RUN_OK("cmp", "results/scores.npy", "recorded/0-main/out/scores.npy");
}

TEST(the_commands_for_microcontrollers_run)
{
    need_program("arm-none-eabi-gcc");
    need_program("qemu-system-arm");
    const char *commands = blocks_with("runtime/TARGETS.md", "milc ");
    run_commands(text_replaced(commands, "YOUR_FILES", "main.c --specs=nosys.specs"));
    RUN_OK("test", "-s", "results/scores.npy");
}
