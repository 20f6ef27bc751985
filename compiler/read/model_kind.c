#include "read/model_kind.h"

#include <inttypes.h>

bool kind_is_pipeline(int64_t kind)
{
    return kind >= KIND_PIPELINE_CLASSIFIER && kind <= KIND_PIPELINE;
}

static const char *kind_in_words(int64_t kind)
{
    static const struct {
        int first;
        int last;
        const char *words;
    } kinds[] = {
        {300, 300, "a linear regressor"},
        {301, 301, "a support vector regressor"},
        {302, 302, "a tree ensemble regressor"},
        {400, 400, "a linear classifier"},
        {401, 401, "a support vector classifier"},
        {402, 402, "a tree ensemble classifier"},
        {404, 404, "a nearest neighbours classifier"},
        {555, 555, "a custom model"},
        {556, 556, "a link to another model"},
        {600, 609, "a feature transformer"},
        {2000, 2000, "a text classifier"},
        {2001, 2006, "a wrapper around a model built into Apple's systems"},
    };
    for (int i = 0; i < COUNT_OF(kinds); i++) {
        if (kind >= kinds[i].first && kind <= kinds[i].last) {
            return kinds[i].words;
        }
    }
    return string_format("a Core ML model of kind %" PRId64, kind);
}

void fail_model_kind(Place place, int64_t kind)
{
    const bool is_old = kind == KIND_NEURAL_NETWORK || kind == KIND_NEURAL_CLASSIFIER ||
                        kind == KIND_NEURAL_REGRESSOR;
    report_error(place, "this is %s, not an ML Program",
                 is_old ? "an old NeuralNetwork model" : kind_in_words(kind));
    report_help("milc compiles ML Programs: convert the original network with "
                "coremltools.convert(..., convert_to=\"mlprogram\")");
    fail_reported();
}
