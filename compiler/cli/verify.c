/* milc verify */
#include "verify/verify.h"

#include "base/file.h"
#include "cli/commands.h"
#include "cli/job.h"

#include <math.h>
#include <stdlib.h>

/* In dB. Rounding every op to fp16 leaves 45 to 60 in a deep model, and a fault far less. */
enum {
    FAITHFUL_SNR = 40,
    FAST_SNR = 20,
};

static double parse_min_snr(const char *text)
{
    char *end = NULL;
    const double snr = strtod(text, &end);
    if (*end || !isfinite(snr)) {
        fail_usage("--min-snr is '%s', but must be a number of decibels", text);
    }
    return snr;
}

static StringList program_words(const Arguments *arguments, OptionId first, OptionId second)
{
    Arguments chosen = {0};
    chosen.values[first] = arguments->values[first];
    chosen.values[second] = arguments->values[second];
    return arguments_in_groups(&chosen, GROUP_CALL);
}

/* NULL if none are to be replayed. */
static const char *recordings_folder(const Arguments *arguments)
{
    const int choices = argument_is_given(arguments, OPTION_CALLS) +
                        argument_is_given(arguments, OPTION_SEEDED) +
                        argument_is_given(arguments, OPTION_INPUT);
    if (choices > 1) {
        fail_usage("give only one of --calls, --seeded and --input");
    }
    const char *own = path_join(arguments->operands.items[0], "calls");
    const bool has_own_weights =
        !string_equal(argument_value(arguments, OPTION_WEIGHTS, ""), "random");
    return argument_value(arguments, OPTION_CALLS,
                          choices == 0 && has_own_weights && path_is_folder(own) ? own : NULL);
}

int command_verify(const Arguments *arguments)
{
    if (string_equal(argument_value(arguments, OPTION_WEIGHTS, ""), "none")) {
        fail_usage("a model cannot run with --weights none; --weights random gives it stand-ins");
    }
    const char *min_snr = argument_value(arguments, OPTION_MIN_SNR, NULL);
    Verification verification = {
        .execution = program_words(arguments, OPTION_THREADS, OPTION_ISA),
        .recordings = recordings_folder(arguments),
        .min_snr = min_snr ? parse_min_snr(min_snr) : FAITHFUL_SNR,
        .heeds_recorded_limits = !min_snr,
    };
    if (argument_is_given(arguments, OPTION_INPUT)) {
        verification.inputs = program_words(arguments, OPTION_INPUT, OPTION_FIT);
    }
    const Job job = job_read(arguments);
    if (job.options[0].fast && !min_snr) {
        verification.min_snr = FAST_SNR;
        verification.heeds_recorded_limits = false;
    }
    verification.compilation = job_compile(&job).items[0];
    verification.toolchain = job_toolchain(&job);
    verification.random_weights = job.weights.random;
    return verify(&verification) ? 0 : 1;
}
