/* The facts about a model that reports give, apart from how they are worded. */
#ifndef MILC_REPORT_SUMMARY_H
#define MILC_REPORT_SUMMARY_H

#include "compile.h"

/* For a figure that metadata alone does not give, and a size that has no bound. */
enum {
    NOT_KNOWN = -1,
};

typedef struct {
    const Feature *feature;
    int rank;
    FeatureShape lower;
    FeatureShape upper;
    int64_t bytes; /* at the upper bounds */
} TensorSummary;

typedef LIST(TensorSummary) TensorList;

typedef struct {
    const Step *step;
    const char *type; /* of what it computes */
    StringList weight_formats;
    int64_t weight_bytes;
} StepSummary;

typedef struct {
    const char *name;
    bool is_default;
    TensorList inputs;
    TensorList outputs;
    TensorList states;
    int64_t arena_bytes;
    int64_t thread_bytes;
    int64_t arena_lower_bound;
    int64_t operations;
    LIST(StepSummary) steps; /* those that call a kernel */
} FunctionSummary;

typedef struct {
    const char *format;
    int64_t count;
    int64_t bytes;
} FormatSummary;

typedef struct {
    const Model *model;
    const Options *options;
    bool is_compiled;
    LIST(FunctionSummary) functions;
    LIST(FormatSummary) formats; /* largest first */
    int64_t weight_bytes;
    int64_t state_bytes;
    StringList absent_weights; /* for each weight file that has none to give, why */
} Summary;

Summary summarize_compilation(const Compilation *compilation);

/* For a model that has no program. */
Summary summarize_description(const Model *model, const Options *options);

/* "fp16[1, 1..448, 64]". */
const char *tensor_summary_type(const TensorSummary *tensor);

#endif
