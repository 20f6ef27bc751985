/* milc inspect */
#include "cli/commands.h"
#include "cli/job.h"
#include "report/inspection.h"

#include <stdio.h>

int command_inspect(const Arguments *arguments)
{
    const Job job = job_read(arguments);
    const Model *model = job.models[0];
    const bool has_program = model->functions.count > 0 && model->functions.items[0].program;
    const Summary summary = has_program ? summarize_compilation(job_compile(&job).items[0])
                                        : summarize_description(model, &job.options[0]);
    const bool as_json = argument_is_given(arguments, OPTION_JSON);
    (void)fputs(as_json ? inspection_json(&summary) : inspection_text(&summary), stdout);
    return 0;
}
