/* milc compile */
#include "base/file.h"
#include "cli/commands.h"
#include "cli/job.h"
#include "read/blob.h"
#include "report/words.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_LINES_LISTED = 24,
};

static bool is_lfs_pointer(const char *path)
{
    const char *start = "version https://git-lfs";
    FileContents contents;
    return !file_try_map(path, &contents) && contents.length >= strlen(start) &&
           memcmp(contents.bytes, start, strlen(start)) == 0;
}

/* CI often has only pointers to large files. NULL if the weights can be compared. */
static const char *reason_to_skip_weights(const Job *job, const Compilation *compilation,
                                          const char *folder)
{
    const Model *model = compilation->model;
    for (int i = 0; i < model->blob_files.count && weights_are_read(job->weights); i++) {
        BlobFile *file = model->blob_files.items[i];
        if (!path_exists(blob_file_path(file)) || is_lfs_pointer(blob_file_path(file))) {
            return string_format("'%s' %s", blob_file_path(file), blob_file_absence(file));
        }
    }
    const char *written =
        path_join(folder, string_format("%s.weights", compilation->options->name));
    return is_lfs_pointer(written) ? string_format("'%s' is a Git LFS pointer", written) : NULL;
}

static void deliver_all(const Job *job, const CompilationList *compilations, Outputs *outputs)
{
    const bool is_check = argument_is_given(job->arguments, OPTION_CHECK);
    for (int i = 0; i < compilations->count; i++) {
        const Compilation *compilation = compilations->items[i];
        deliver_source(outputs, compilation);
        deliver_header(outputs, compilation);
        const char *reason =
            is_check ? reason_to_skip_weights(job, compilation, outputs->folder) : NULL;
        if (reason) {
            (void)fprintf(stderr, "milc: note: the weights of '%s' were not checked, as %s\n",
                          compilation->options->name, printable(reason));
        } else {
            deliver_weights(outputs, compilation->weights, job->weights);
        }
    }
    if (argument_is_given(job->arguments, OPTION_WITH_RUNTIME)) {
        deliver_runtime(outputs, job->platform);
    }
}

static _Noreturn void fail_as_out_of_date(const Outputs *outputs)
{
    const StringList *lines = &outputs->differences;
    report_error((Place){0}, "'%s' is out of date", outputs->folder);
    for (int i = 0; i < lines->count && i < MOST_LINES_LISTED; i++) {
        report_note((Place){0}, "%s", lines->items[i]);
    }
    if (lines->count > MOST_LINES_LISTED) {
        report_note((Place){0}, "and more");
    }
    report_help("run the same command without --check");
    fail_reported();
}

int command_compile(const Arguments *arguments)
{
    const Job job = job_read(arguments);
    const CompilationList compilations = job_compile(&job);
    const char *folder = argument_value(arguments, OPTION_OUTPUT_FOLDER, ".");
    const char *name = job.options[0].name;
    if (argument_is_given(arguments, OPTION_CHECK)) {
        Outputs *outputs = outputs_compared(folder);
        deliver_all(&job, &compilations, outputs);
        if (outputs->differences.count > 0) {
            fail_as_out_of_date(outputs);
        }
        return 0;
    }
    Outputs *outputs = outputs_staged(folder, name);
    deliver_all(&job, &compilations, outputs);
    job_commit(&job, outputs, path_join(folder, string_format("%s.c", name)));
    return 0;
}
