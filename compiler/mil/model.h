/* A model: its programs joined with its description, whichever files those came from. */
#ifndef MILC_MIL_MODEL_H
#define MILC_MIL_MODEL_H

#include "mil/program.h"

enum {
    FEATURE_UNBOUNDED = -1,
};

typedef enum {
    FEATURE_ARRAY,
    FEATURE_GREY_IMAGE,
    FEATURE_RGB_IMAGE,
    FEATURE_BGR_IMAGE,
    FEATURE_LABEL,         /* an int32 scalar: the position of the class in Model.labels */
    FEATURE_PROBABILITIES, /* an fp32 vector in the order of Model.labels */
    FEATURE_BOXES,         /* a detector's [found, 4]: centre x, centre y, width, height */
    FEATURE_BOX_SCORES,    /* a detector's [found, classes] */
} FeatureKind;

typedef struct {
    int64_t dims[MIL_MAX_RANK];
} FeatureShape;

/* An input, output or state, with the type that the program gives it. */
typedef struct {
    const char *name;
    const char *description; /* never NULL */
    FeatureKind kind;
    const MilType *type;
    Place place;
    const MilVariable *variable; /* NULL without a program */

    /* Inputs only. On a fixed axis all three are its size. `upper` may be FEATURE_UNBOUNDED. */
    FeatureShape usual;
    FeatureShape lower;
    FeatureShape upper;
    /* If not empty, the only shapes allowed. Entry i goes with entry i of the other inputs. */
    LIST(FeatureShape) enumerated;
    bool optional;
    double default_value;
} Feature;

typedef LIST(Feature) FeatureList;

/* Features are in the author's order where that is known. A pipeline is one function. */
typedef struct {
    const char *name;
    FeatureList inputs;
    FeatureList outputs;
    FeatureList states;
    const MilFunction *program; /* NULL if only metadata was read */
} ModelFunction;

typedef struct {
    const char *key;
    const char *value;
} ModelProperty;

typedef struct {
    const char *op;
    int64_t count;
} OpCount;

typedef struct {
    const char *name; /* of the file or folder, without its extension */
    LIST(ModelFunction) functions;
    int default_function;
    StringList labels;
    bool labels_are_integers;
    LIST(ModelProperty) properties; /* author, license, version and the like, in a fixed order */
    LIST(OpCount) op_counts;        /* by name, without `const` */
    StringList source_files;        /* every file that was read, apart from weight files */
    LIST(BlobFile *) blob_files;
} Model;

static inline bool model_has_program(const Model *model)
{
    return model->functions.count > 0 && model->functions.items[0].program;
}

#endif
