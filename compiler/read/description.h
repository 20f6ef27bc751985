/* What a model says of its interface, in one form for metadata.json and protobuf. Nothing in it
 * has been checked against a program. */
#ifndef MILC_READ_DESCRIPTION_H
#define MILC_READ_DESCRIPTION_H

#include "base/file.h"
#include "base/table.h"
#include "mil/model.h"

/* Of rank 0 if it was not stated. */
typedef struct {
    int rank;
    FeatureShape sizes;
} StatedShape;

typedef struct {
    StatedShape usual;
    StatedShape lower;
    StatedShape upper;
    LIST(StatedShape) enumerated;
} ShapeRule;

typedef struct {
    const char *name;
    const char *description;
    Place place;
    FeatureKind kind;
    Dtype dtype;    /* DTYPE_COUNT if it was not stated */
    bool is_scalar; /* a Double, an Int64 or a String */
    ShapeRule shapes;
    bool optional;
    double default_value;
} StatedFeature;

typedef LIST(StatedFeature) StatedFeatureList;

typedef struct {
    const char *name; /* NULL in a model that names no functions */
    Place place;
    StatedFeatureList inputs;
    StatedFeatureList outputs;
    StatedFeatureList states;
} StatedFunction;

typedef struct {
    StringList names;
    bool are_integers;
} Labels;

typedef struct {
    Place place;
    LIST(StatedFunction) functions;
    const char *default_function; /* "" if none is named */
    Labels labels;
    const char *probabilities_variable; /* of a compiled classifier; may be NULL */
    const char *summary;
    const char *author;
    const char *license;
    const char *version;
    LIST(ModelProperty) author_properties;
    LIST(OpCount) op_counts; /* an op may be listed more than once */
} Description;

void shape_add_size(StatedShape *shape, int64_t size, Place place);

/* An upper bound that is negative, or too large to matter, becomes FEATURE_UNBOUNDED. */
void rule_add_range(ShapeRule *rule, int64_t lower, int64_t upper, Place place);
bool rule_is_flexible(const ShapeRule *rule);

/* [1, channels, height, width], and the ranges for it. */
StatedShape image_shape(const StatedFeature *image, int64_t width, int64_t height);
void image_set_ranges(StatedFeature *image, const int64_t widths[2], const int64_t heights[2]);

bool stated_is_image(const StatedFeature *feature);

/* Of an output: a String or an Int64, which only a classifier has. */
bool stated_is_label(const StatedFeature *output);

/* From each name to its StatedFeature. Fails if a name occurs twice. */
Table stated_features_by_name(const StatedFeatureList *features);

/* Reads a metadata.json. */
Description *metadata_parse(const char *path, FileContents text);

#endif
