/* milc diff */
#include "cli/commands.h"
#include "cli/job.h"
#include "compare/comparison.h"

#include <stdio.h>

/* Each model is a job of its own, as the two do not share a program. */
static Side read_side(const Arguments *both, int index)
{
    Arguments *arguments = duplicate(both, sizeof *both);
    arguments->operands = (StringList){both->operands.items + index, 1, 1};
    const Job job = job_read(arguments);
    /* Under one name, the same model gives the same C. */
    job.options[0].name = "model";
    Side side = {.path = both->operands.items[index]};
    if (model_has_program(job.models[0])) {
        side.compilation = job_compile(&job).items[0];
    }
    side.summary = side.compilation ? summarize_compilation(side.compilation)
                                    : summarize_description(job.models[0], &job.options[0]);
    return side;
}

int command_diff(const Arguments *arguments)
{
    const bool as_json = argument_is_given(arguments, OPTION_JSON);
    const bool as_markdown = argument_is_given(arguments, OPTION_MARKDOWN);
    if (as_json && as_markdown) {
        fail_usage("give --json or --markdown, not both");
    }
    const Side before = read_side(arguments, 0);
    const Side after = read_side(arguments, 1);
    const Comparison comparison = compare_models(&before, &after);
    if (as_json) {
        (void)fputs(comparison_json(&comparison), stdout);
    } else {
        (void)fputs(as_markdown ? comparison_markdown(&comparison) : comparison_text(&comparison),
                    stdout);
    }
    return comparison_has_changes(&comparison) ? 1 : 0;
}
