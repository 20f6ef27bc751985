#include "verify/agreement.h"

#include "base/file.h"
#include "host/formats.h"

#include <errno.h>
#include <math.h>
#include <string.h>

double snr_of(double signal, double noise, double count)
{
    return noise > 0 ? fmin(EXACT_SNR, 10 * log10((signal > 0 ? signal : count) / noise))
                     : EXACT_SNR;
}

const char *snr_string(double snr)
{
    return snr >= EXACT_SNR ? "exact" : string_format("%.1f dB", snr);
}

static void free_array(void *array)
{
    milrt_array_free(array);
}

/* Floats of any width are read as fp32, and any shape of the right rank is accepted. */
static const milrt_array *read_array(const TensorSummary *output, const char *path)
{
    milrt_tensor *tensor = NEW(milrt_tensor);
    const Dtype dtype = output->feature->type->dtype;
    *tensor = (milrt_tensor){.name = output->feature->name,
                             .role = MILRT_OUTPUT,
                             .type = dtype == DTYPE_INT32 ? MILRT_I32 : MILRT_F32,
                             .rank = output->rank,
                             .flexible = true};
    for (int axis = 0; axis < output->rank; axis++) {
        tensor->upper[axis] = (int32_t)output->upper.dims[axis];
    }
    milrt_array *array = NEW(milrt_array);
    array->tensor = tensor;
    const milrt_source source = {fopen(path, "rb"), path, false};
    if (!source.stream) {
        fail("cannot open '%s': %s", path, strerror(errno));
    }
    const bool is_read = milrt_read_npy(&source, array);
    (void)fclose(source.stream);
    memory_adopt(array, free_array);
    if (!is_read) {
        fail("cannot compare the output '%s' with '%s'", output->feature->name, path);
    }
    return array;
}

/* The bytes after a .npy file's header, without the zeros that pad a string or an integer. */
static FileContents read_label(const char *path)
{
    const FileContents file = file_map(path);
    const char *header_end =
        file.length > 10 ? memchr(file.bytes + 10, '\n', file.length - 10) : NULL;
    if (!header_end) {
        fail("'%s' is not a .npy file", path);
    }
    FileContents label = {header_end + 1, file.length - (size_t)(header_end + 1 - file.bytes)};
    while (label.length > 0 && label.bytes[label.length - 1] == 0) {
        label.length--;
    }
    return label;
}

static Agreement compare_labels(const char *got_path, const char *wanted_path)
{
    const FileContents got = read_label(got_path);
    const FileContents wanted = read_label(wanted_path);
    const bool same =
        got.length == wanted.length && memcmp(got.bytes, wanted.bytes, got.length) == 0;
    return (Agreement){same, true, same ? "exact" : "", same ? "" : "another label"};
}

typedef struct {
    double signal;
    double noise;
    size_t unequal;
    size_t beyond_limits;
    size_t not_finite;
    size_t finite_in_one;
} Tally;

static Tally tally_of(const milrt_array *got, const milrt_array *wanted, const Standard *standard)
{
    Tally tally = {0};
    const size_t count = milrt_array_count(got);
    for (size_t i = 0; i < count; i++) {
        const double value = milrt_array_get(got, i);
        const double truth = milrt_array_get(wanted, i);
        tally.not_finite += isfinite(value) ? 0U : 1U;
        if (!isfinite(value) || !isfinite(truth)) {
            tally.finite_in_one += value != truth && !(isnan(value) && isnan(truth));
            continue;
        }
        const double error = fabs(value - truth);
        tally.signal += truth * truth;
        tally.noise += error * error;
        tally.unequal += error > 0;
        tally.beyond_limits += error > standard->absolute + standard->relative * fabs(truth);
    }
    return tally;
}

static const char *problem_in(const Tally *tally, size_t count, bool is_float,
                              const Standard *standard)
{
    if (tally->finite_in_one > 0) {
        return string_format("%zu of %zu elements differ in NaN or infinity", tally->finite_in_one,
                             count);
    }
    if (!is_float || standard->has_limits) {
        const size_t wrong = is_float ? tally->beyond_limits : tally->unequal;
        return wrong > 0 ? string_format("%zu of %zu elements differ", wrong, count) : "";
    }
    const double snr = snr_of(tally->signal, tally->noise, (double)count);
    return snr < standard->min_snr ? string_format("below %g dB", standard->min_snr) : "";
}

Agreement agreement_of(const TensorSummary *output, const char *got_path, const char *wanted_path,
                       const Standard *standard)
{
    if (output->feature->kind == FEATURE_LABEL) {
        return compare_labels(got_path, wanted_path);
    }
    const milrt_array *got = read_array(output, got_path);
    const milrt_array *wanted = read_array(output, wanted_path);
    if (memcmp(got->shape, wanted->shape, (size_t)output->rank * sizeof *got->shape) != 0) {
        return (Agreement){false, true, "",
                           string_format("its shape is %s, not %s",
                                         milrt_shape_phrase(got->shape, output->rank).text,
                                         milrt_shape_phrase(wanted->shape, output->rank).text)};
    }
    const size_t count = milrt_array_count(got);
    const Tally tally = tally_of(got, wanted, standard);
    const char *problem =
        problem_in(&tally, count, dtype_is_float(output->feature->type->dtype), standard);
    const char *figure = snr_string(snr_of(tally.signal, tally.noise, (double)count));
    return (Agreement){!*problem, tally.not_finite == 0, tally.finite_in_one > 0 ? "" : figure,
                       problem};
}
