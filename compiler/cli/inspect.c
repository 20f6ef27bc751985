/* milc inspect */
#include "cli/commands.h"
#include "cli/job.h"
#include "report/arena_picture.h"
#include "report/inspection.h"

#include <stdio.h>

int command_inspect(const Arguments *arguments)
{
    const bool as_json = argument_is_given(arguments, OPTION_JSON);
    const bool as_svg = argument_is_given(arguments, OPTION_SVG);
    if (as_json && as_svg) {
        fail_usage("give --json or --svg, not both");
    }
    const Job job = job_read(arguments);
    if (as_svg) {
        (void)fputs(arena_picture(job_compile(&job).items[0]), stdout);
        return 0;
    }
    const Model *model = job.models[0];
    const bool has_program = model_has_program(model);
    const Summary summary = has_program ? summarize_compilation(job_compile(&job).items[0])
                                        : summarize_description(model, &job.options[0]);
    (void)fputs(as_json ? inspection_json(&summary) : inspection_text(&summary), stdout);
    return 0;
}
