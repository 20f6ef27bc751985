#include "verify/traces.h"

#include "base/file.h"
#include "report/words.h"
#include "verify/agreement.h"

#include <inttypes.h>

/* From here on, fp16 rounds to infinity. */
static const double FP16_LIMIT = 65520;

Trace trace_read(const char *path, const ProbeList *probes)
{
    FileContents contents = {0};
    if (path_exists(path)) {
        contents = file_map(path);
    }
    const Trace trace = {probes, duplicate(contents.bytes, contents.length),
                         (int)(contents.length / sizeof(milrt_trace_record))};
    for (int i = 0; i < trace.count; i++) {
        if (trace.records[i].probe >= (uint64_t)probes->count) {
            fail("the program wrote a damaged trace");
        }
    }
    return trace;
}

static const Probe *probe_of(const Trace *trace, const milrt_trace_record *record)
{
    return &trace->probes->items[record->probe];
}

static void tell(Text *out, const Trace *trace, const milrt_trace_record *record, const char *what)
{
    const Probe *probe = probe_of(trace, record);
    const Place place = probe->node->origin->place;
    Text line = {0};
    if (place.file && place.line > 0) {
        text_format(&line, "%s:%d:%d: ", place.file, place.line, place.column);
    }
    text_format(&line, "'%s', from step %s (%s)", probe->node->variable, probe->step->name,
                string_join(&probe->step->ops, ", "));
    if (record->visit > 0) {
        text_format(&line, " in round %" PRIu64 " of its loop", record->visit + 1);
    }
    text_format(out, "  %s, %s\n", printable(text_string(&line)), printable(what));
}

static const char *share_of(const milrt_trace_record *record, uint64_t count)
{
    return string_format("%" PRIu64 " of %" PRIu64 " elements", count, record->elements);
}

/* NULL if nothing is wrong. */
static const char *overflow_in(const milrt_trace_record *record, Dtype dtype, bool as_last_resort)
{
    const uint64_t infinities = record->positive_infinities + record->negative_infinities;
    if (record->positive_infinities > 0 || (as_last_resort && infinities > 0)) {
        return string_format("is the first to overflow %s: %s are infinite", dtype_name(dtype),
                             share_of(record, infinities));
    }
    if (record->nans > 0) {
        return string_format("is the first to become NaN, in %s", share_of(record, record->nans));
    }
    if (dtype == DTYPE_FP16 && record->largest >= FP16_LIMIT) {
        return string_format("is the first to overflow fp16: it reaches %.3g. milc holds it in "
                             "fp32, but a device may not",
                             record->largest);
    }
    return NULL;
}

bool tell_first_overflow(Text *out, const Trace *trace, bool as_last_resort)
{
    bool has_told = false;
    for (int i = 0; i < trace->count; i++) {
        const milrt_trace_record *record = &trace->records[i];
        const char *what =
            overflow_in(record, probe_of(trace, record)->node->dtype, as_last_resort);
        /* An earlier overflow may be harmless, so the first NaN is named as well. */
        if (has_told && record->nans > 0) {
            what =
                string_format("is the first to become NaN, in %s", share_of(record, record->nans));
        }
        if (what && (!has_told || record->nans > 0)) {
            tell(out, trace, record, what);
            has_told = true;
        }
        if (record->nans > 0) {
            break;
        }
    }
    return has_told;
}

static const char *key_of(const Trace *trace, const milrt_trace_record *record)
{
    return string_format("%" PRIu64 " %s", record->visit, probe_of(trace, record)->node->variable);
}

static double snr_between(const milrt_trace_record *got, const milrt_trace_record *wanted)
{
    if (got->elements != wanted->elements || got->nans != wanted->nans ||
        got->positive_infinities != wanted->positive_infinities ||
        got->negative_infinities != wanted->negative_infinities) {
        return -EXACT_SNR;
    }
    double noise = 0;
    for (int i = 0; i < MILRT_SKETCH_SIZE; i++) {
        const double difference = got->sketch[i] - wanted->sketch[i];
        noise += difference * difference;
    }
    return snr_of(wanted->energy, noise, (double)wanted->elements);
}

bool tell_first_divergence(Text *out, const Trace *subject, const Trace *reference, double min_snr)
{
    Table wanted = {0};
    for (int i = 0; i < reference->count; i++) {
        table_set(&wanted, key_of(reference, &reference->records[i]), &reference->records[i]);
    }
    double worst_so_far = EXACT_SNR;
    int compared = 0;
    for (int i = 0; i < subject->count; i++) {
        const milrt_trace_record *record = &subject->records[i];
        const milrt_trace_record *counterpart = table_get(&wanted, key_of(subject, record));
        const double snr = counterpart ? snr_between(record, counterpart) : EXACT_SNR;
        if (snr < min_snr) {
            const char *how = snr > -EXACT_SNR ? snr_string(snr) : "in size, NaNs or infinities";
            tell(out, subject, record,
                 string_format("is the first to diverge from the unfused scalar build: %s (worst "
                               "before it: %s)",
                               how, snr_string(worst_so_far)));
            return true;
        }
        worst_so_far = snr < worst_so_far ? snr : worst_so_far;
        compared += counterpart != NULL;
    }
    text_format(
        out, "  No value diverges from the unfused scalar build (%d of %d compared; worst: %s).\n",
        compared, subject->count, snr_string(worst_so_far));
    return false;
}
