#include "verify/verify.h"

#include "base/file.h"
#include "report/words.h"
#include "system/folder.h"
#include "system/progress.h"
#include "verify/recordings.h"
#include "verify/traces.h"

#include <stdio.h>

/* One of the two programs. It is built when first needed, and keeps its state between calls. */
typedef struct {
    const Compilation *compilation;
    const Toolchain *toolchain;
    StringList execution;
    const char *folder;
    ProbeList probes;
    int calls_made;
} Program;

typedef struct {
    const Verification *verification;
    CallList calls;
    Program subject;
    Program reference;
    bool has_explained; /* later calls tend to fail for the same reason */
} Session;

static const Compilation *compile_reference(const Compilation *subject)
{
    Options *options = duplicate(subject->options, sizeof *options);
    options->target = platform_find("portable")->target;
    options->target.has_integer_dots = false;
    options->fast = false;
    options->unfused = true;
    return compile_model(subject->model, options);
}

/* It takes neither --cc nor --cflags, so that it also checks those. */
static const Toolchain *reference_toolchain(void)
{
    StringList flags = {0};
    LIST_PUSH(flags, "-DMILRT_ONLY_SCALAR");
    return toolchain_find(platform_find("portable"), NULL, &flags);
}

static void build(Program *program, bool random_weights)
{
    program->folder = folder_temporary();
    direct_probes(&program->probes, path_join(program->folder, "trace"));
    program->toolchain = program->toolchain ? program->toolchain : reference_toolchain();
    Binary binary = {program->toolchain, PRODUCT_PROGRAM,
                     .weights = {WEIGHTS_FILE, random_weights}};
    LIST_PUSH(binary.models, program->compilation);
    deliver_binary(outputs_private(program->folder), "program", &binary);
}

static const char *file_of(const Program *program, const char *name)
{
    return path_join(program->folder, name);
}

static void make_call(const Program *program, const Call *call)
{
    StringList words = toolchain_runner(program->toolchain);
    words_add(&words, file_of(program, "program"));
    words_add(&words, string_format("--function=%s", call->function->name));
    words_add(&words, string_format("--output=%s", file_of(program, "outputs")));
    words_add(&words, string_format("--state=%s", file_of(program, "state")));
    words_add_all(&words, &call->words);
    words_add_all(&words, &program->execution);
    folder_remove(file_of(program, "trace"));
    progress_show("running %s", printable(call->name));
    if (program_run_logged(&words, file_of(program, "log")) != 0) {
        const FileContents log = file_map(file_of(program, "log"));
        progress_clear();
        (void)fwrite(log.bytes, 1, log.length, stderr);
        fail("the call %s failed", call->name);
    }
}

/* Makes the calls up to and including `index`, and returns the trace of that one. */
static Trace advance_to(const Session *session, Program *program, int index)
{
    if (!program->folder) {
        build(program, session->verification->random_weights);
    }
    for (; program->calls_made <= index; program->calls_made++) {
        make_call(program, &session->calls.items[program->calls_made]);
    }
    progress_clear();
    return trace_read(file_of(program, "trace"), &program->probes);
}

static Agreement judge_output(const Session *session, const Call *call, const TensorSummary *output,
                              const char *expected)
{
    const Verification *verification = session->verification;
    const char *name = output->feature->name;
    Standard standard = {.min_snr = verification->min_snr};
    if (call->expected && verification->heeds_recorded_limits) {
        standard = recorded_standard(verification->recordings, call, name, standard);
    }
    const char *got = tensor_path(file_of(&session->subject, "outputs"), name);
    Agreement agreement = agreement_of(output, got, expected, &standard);
    /* Only a recording can show that the model is meant to give such a result. */
    if (agreement.passes && !agreement.is_finite && !call->expected) {
        agreement = (Agreement){.figure = "", .problem = "not finite in either build"};
    }
    return agreement;
}

static bool judge_outputs(const Session *session, const Call *call, Text *out)
{
    const char *folder = call->expected ? call->expected : file_of(&session->reference, "outputs");
    Columns table = {.alignment = "lrl"};
    bool passes = true;
    int compared = 0;
    for (int i = 0; i < call->function->outputs.count; i++) {
        const TensorSummary *output = &call->function->outputs.items[i];
        const char *expected = tensor_path(folder, output->feature->name);
        if (!path_exists(expected)) {
            ADD_ROW(&table, output->feature->name, "", "not recorded");
            continue;
        }
        const Agreement agreement = judge_output(session, call, output, expected);
        ADD_ROW(&table, output->feature->name, agreement.figure,
                agreement.passes ? "ok" : string_format("FAILED: %s", agreement.problem));
        passes &= agreement.passes;
        compared++;
    }
    if (compared == 0 && call->expected) {
        fail("'%s' holds none of the outputs of '%s'", folder, call->function->name);
    }
    columns_print(&table, out);
    return passes;
}

/* Looks inside a call. The reference is run only if there is a need. */
static void explain(Session *session, int index, bool passes, Text *out)
{
    const Call *call = &session->calls.items[index];
    const Trace subject = advance_to(session, &session->subject, index);
    const bool overflows = tell_first_overflow(out, &subject, false);
    if (!passes || !call->expected) {
        const Trace reference = advance_to(session, &session->reference, index);
        const bool diverges =
            tell_first_divergence(out, &subject, &reference, session->verification->min_snr);
        if (!overflows && !tell_first_overflow(out, &reference, false) && !passes && !diverges) {
            (void)tell_first_overflow(out, &subject, true);
        }
        if (!passes && !diverges && call->expected) {
            text_add(out, "  Was the call recorded with this model and these weights?\n");
        }
    }
    if (overflows && !call->expected && call->words.count == 0) {
        text_add(out,
                 "  The model may not be meant for seeded inputs; give real ones with --input.\n");
    }
    session->has_explained = !passes;
}

static bool check_call(Session *session, int index)
{
    const Call *call = &session->calls.items[index];
    (void)advance_to(session, &session->subject, index);
    if (!call->expected) {
        (void)advance_to(session, &session->reference, index);
    }
    Text out = {0};
    text_format(&out, "%s\n", printable(call->name));
    const bool passes = judge_outputs(session, call, &out);
    if (!session->has_explained) {
        explain(session, index, passes, &out);
    }
    (void)fputs(text_string(&out), stdout);
    (void)fflush(stdout);
    return passes;
}

/* Given inputs are for the default function. Seeded ones suit all. */
static CallList unrecorded_calls(const Summary *summary, const StringList *inputs)
{
    CallList calls = {0};
    for (int i = 0; i < summary->functions.count; i++) {
        const FunctionSummary *function = &summary->functions.items[i];
        if (inputs->count == 0 || function->is_default) {
            const Call call = {function->name, function, *inputs, NULL};
            LIST_PUSH(calls, call);
        }
    }
    return calls;
}

bool verify(const Verification *verification)
{
    const Summary summary = summarize_compilation(verification->compilation);
    const char *recordings = verification->recordings;
    Session session = {
        .verification = verification,
        .calls = recordings ? recorded_calls(recordings, &summary)
                            : unrecorded_calls(&summary, &verification->inputs),
        .subject = {verification->compilation, verification->toolchain,
                    .execution = verification->execution},
        .reference = {.compilation = compile_reference(verification->compilation)},
    };
    add_probes(session.subject.compilation, session.reference.compilation, &session.subject.probes,
               &session.reference.probes);
    int failures = 0;
    for (int i = 0; i < session.calls.count; i++) {
        failures += !check_call(&session, i);
    }
    const char *inputs = verification->inputs.count > 0 ? "the given" : "seeded";
    printf("%d of %d call%s passed, against %s.\n", session.calls.count - failures,
           session.calls.count, session.calls.count == 1 ? "" : "s",
           recordings ? string_format("the recordings in '%s'", printable(recordings))
                      : string_format("an unfused scalar build on %s inputs", inputs));
    return failures == 0;
}
