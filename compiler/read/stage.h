/* A model as its files state it: a program, a non-maximum suppression, or a pipeline of stages.
 * Packages and compiled models meet here. */
#ifndef MILC_READ_STAGE_H
#define MILC_READ_STAGE_H

#include "read/builder.h"
#include "read/description.h"
#include "read/source.h"

/* The strings name features; those of the two thresholds may name none. */
typedef struct {
    const char *confidence_input;
    const char *coordinates_input;
    const char *iou_threshold_input;
    const char *confidence_threshold_input;
    const char *confidence_output;
    const char *coordinates_output;
    double iou_threshold;
    double confidence_threshold;
    bool per_class;
} Suppression;

/* Metadata alone has a description and none of the three that follow it. */
typedef struct Stage {
    Place place;
    Description *description; /* NULL for a bare program */
    MilFunctionList functions;
    const Suppression *suppression;
    LIST(struct Stage *) stages;
} Stage;

/* Counts against the limit on stages. */
Stage *new_stage(Source *source, Place place, int depth);

/* The position in `functions` of the one that the description names, or else of `main`, or 0. */
int stage_default_function(const Stage *stage);

/* For each of `functions`, what the description says of it, or NULL. */
const StatedFunction **stage_stated_functions(const Stage *stage);

/* A .mlmodel file, the root of a package. */
Stage *mlmodel_parse(Source *source, const char *path, FileContents contents);

/* A coremldata.bin. It leaves a program's functions, and a pipeline's stages, to other files. */
typedef struct {
    Stage *stage;
    int64_t kind;
    int64_t stage_count; /* of a pipeline, if it is stated */
} CoreMlData;

CoreMlData coremldata_parse(Source *source, const char *path, FileContents contents, int depth);

/* Makes a classifier's functions end in `classify(probabilities)`, which gives the position of the
 * best class and the probabilities as a vector. Adds its labels to `model`. */
void normalize_classifier(Stage *stage, Model *model);
void model_set_labels(Model *model, Labels labels, Place place);

/* A program stage that does what the pipeline or suppression does. */
Stage *flatten_pipeline(Stage *pipeline, Model *model);

/* Fills `model` from the stage, checking the description against the program. */
void model_from_stage(Model *model, Stage *stage);

#endif
