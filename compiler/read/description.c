#include "read/description.h"

#include <inttypes.h>

static void add_axis(StatedShape *shape, int64_t size, Place place)
{
    if (shape->rank == MIL_MAX_RANK) {
        fail_at(place, "a shape has more axes than the limit of %d", MIL_MAX_RANK);
    }
    shape->sizes.dims[shape->rank++] = size;
}

void shape_add_size(StatedShape *shape, int64_t size, Place place)
{
    if (size < 0 || size > MIL_MAX_ELEMENTS) {
        fail_at(place, "a shape has the size %" PRId64 "; sizes go from 0 to the limit of %d", size,
                MIL_MAX_ELEMENTS);
    }
    add_axis(shape, size, place);
}

void rule_add_range(ShapeRule *rule, int64_t lower, int64_t upper, Place place)
{
    const bool bounded = upper >= 0 && upper < MIL_MAX_ELEMENTS;
    if (bounded && upper < lower) {
        fail_at(place, "the range of sizes from %" PRId64 " to %" PRId64 " is empty", lower, upper);
    }
    shape_add_size(&rule->lower, lower, place);
    add_axis(&rule->upper, bounded ? upper : FEATURE_UNBOUNDED, place);
}

bool rule_is_flexible(const ShapeRule *rule)
{
    return rule->lower.rank > 0 || rule->enumerated.count > 0;
}

static int64_t image_channels(const StatedFeature *image)
{
    return image->kind == FEATURE_GREY_IMAGE ? 1 : 3;
}

StatedShape image_shape(const StatedFeature *image, int64_t width, int64_t height)
{
    StatedShape shape = {2, {{1, image_channels(image)}}};
    shape_add_size(&shape, height, image->place);
    shape_add_size(&shape, width, image->place);
    return shape;
}

void image_set_ranges(StatedFeature *image, const int64_t widths[2], const int64_t heights[2])
{
    rule_add_range(&image->shapes, 1, 1, image->place);
    rule_add_range(&image->shapes, image_channels(image), image_channels(image), image->place);
    rule_add_range(&image->shapes, heights[0], heights[1], image->place);
    rule_add_range(&image->shapes, widths[0], widths[1], image->place);
}

bool stated_is_image(const StatedFeature *feature)
{
    const FeatureKind kind = feature->kind;
    return kind == FEATURE_GREY_IMAGE || kind == FEATURE_RGB_IMAGE || kind == FEATURE_BGR_IMAGE;
}

bool stated_is_label(const StatedFeature *output)
{
    return output->is_scalar && output->dtype != DTYPE_FP64;
}

Table stated_features_by_name(const StatedFeatureList *features)
{
    Table table = {0};
    for (int i = 0; i < features->count; i++) {
        const StatedFeature *feature = &features->items[i];
        if (table_get(&table, feature->name)) {
            fail_at(feature->place, "the description lists '%s' twice", feature->name);
        }
        table_set(&table, feature->name, feature);
    }
    return table;
}
