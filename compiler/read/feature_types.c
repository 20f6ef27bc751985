/* The types and shapes of features: what is stated, held against the program's types. */
#include "read/features.h"

#include "read/builder.h"

#include <stdlib.h>

void fail_disagreement(void)
{
    report_help("the description and the program must come from the same export of the model");
    fail_reported();
}

/* The rank of the first shape that the rule has. */
static int rule_rank(const ShapeRule *rule)
{
    if (rule->lower.rank > 0) {
        return rule->lower.rank;
    }
    return rule->enumerated.count > 0 ? rule->enumerated.items[0].rank : rule->usual.rank;
}

/* The least and greatest size that a flexible rule allows on one axis. */
static void rule_bounds(const ShapeRule *rule, int axis, int64_t *lower, int64_t *upper)
{
    if (rule->enumerated.count == 0) {
        *lower = rule->lower.sizes.dims[axis];
        *upper = rule->upper.sizes.dims[axis];
        return;
    }
    *lower = INT64_MAX;
    *upper = 0;
    for (int i = 0; i < rule->enumerated.count; i++) {
        const int64_t size = rule->enumerated.items[i].sizes.dims[axis];
        *lower = size < *lower ? size : *lower;
        *upper = size > *upper ? size : *upper;
    }
}

MilType *stated_type(const StatedFeature *stated)
{
    const ShapeRule *rule = &stated->shapes;
    const bool is_fp32 = stated->dtype == DTYPE_COUNT || stated->dtype == DTYPE_FP64;
    MilType *type = new_scalar_type(is_fp32 ? DTYPE_FP32 : stated->dtype);
    for (int axis = 0; axis < rule_rank(rule); axis++) {
        int64_t lower = rule->usual.sizes.dims[axis];
        int64_t upper = lower;
        if (rule_is_flexible(rule)) {
            rule_bounds(rule, axis, &lower, &upper);
        }
        type_add_axis(type, lower == upper ? lower : MIL_UNKNOWN, stated->place);
    }
    if (type->rank == 0 && !stated->is_scalar) {
        type_add_axis(type, MIL_UNKNOWN, stated->place);
    }
    return type;
}

static bool shape_fits(const StatedShape *shape, const MilType *type)
{
    bool fits = shape->rank == type->rank;
    for (int i = 0; fits && i < type->rank; i++) {
        fits = type->dims[i] == MIL_UNKNOWN || type->dims[i] == shape->sizes.dims[i];
    }
    return fits;
}

static double shape_elements(const StatedShape *shape)
{
    double elements = 1;
    for (int i = 0; i < shape->rank; i++) {
        elements *= (double)shape->sizes.dims[i];
    }
    return elements;
}

/* Core ML converts between a description's few element types and the program's others. */
static bool dtype_agrees(Dtype stated, Dtype actual)
{
    const bool is_stated = stated == DTYPE_FP16 || stated == DTYPE_FP32 || stated == DTYPE_INT32;
    const bool is_actual = actual == DTYPE_FP16 || actual == DTYPE_FP32 || actual == DTYPE_INT32;
    return stated == actual || !is_stated || !is_actual;
}

static bool shape_agrees(const StatedFeature *stated, const MilType *type, bool is_output)
{
    const StatedShape *shape = &stated->shapes.usual;
    const bool is_flexible = rule_is_flexible(&stated->shapes);
    if (stated_is_image(stated)) {
        StatedShape image = *shape;
        for (int axis = 2; axis < 4 && (is_output || is_flexible); axis++) {
            image.sizes.dims[axis] = type->dims[axis];
        }
        return shape_fits(&image, type);
    }
    if (shape->rank == 0 || shape_fits(shape, type)) {
        return true;
    }
    /* A description has no scalars, and authors edit in the shapes of outputs rather freely. */
    const int64_t elements = mil_type_elements(type);
    if (is_output && (is_flexible || elements == MIL_UNKNOWN)) {
        return true;
    }
    return (is_output || type->rank == 0) && shape_elements(shape) == (double)elements;
}

void check_stated_type(const StatedFeature *stated, const MilVariable *variable, bool is_output)
{
    const MilType *type = variable->type;
    if (dtype_agrees(stated->dtype, type->dtype) && shape_agrees(stated, type, is_output)) {
        return;
    }
    const StatedShape *shape = &stated->shapes.usual;
    const char *elements = stated->dtype == DTYPE_COUNT ? "" : dtype_name(stated->dtype);
    report_error(stated->place, "the description has '%s' as %s%s, but the program has it as %s",
                 stated->name, stated_is_image(stated) ? "an image " : elements,
                 shape->rank > 0 ? mil_dims_string(shape->sizes.dims, shape->rank) : "",
                 mil_type_string(type));
    report_note(variable->place, "'%s' is declared here", variable->name);
    fail_disagreement();
}

static void check_allowed_shape(const Feature *input, const StatedShape *shape, bool is_range)
{
    if (is_range ? shape->rank != input->type->rank : !shape_fits(shape, input->type)) {
        report_error(input->place, "'%s' is %s, but the model allows it the shape %s", input->name,
                     mil_type_string(input->type), mil_dims_string(shape->sizes.dims, shape->rank));
        fail_disagreement();
    }
}

static void set_flexible_axis(Feature *input, const StatedFeature *stated, int axis)
{
    const ShapeRule *rule = &stated->shapes;
    const bool has_usual = rule->usual.rank == input->type->rank;
    int64_t usual = has_usual ? rule->usual.sizes.dims[axis] : 1;
    int64_t lower = usual == 0 ? 0 : 1;
    int64_t upper = FEATURE_UNBOUNDED;
    if (rule_is_flexible(rule)) {
        rule_bounds(rule, axis, &lower, &upper);
    } else if (stated_is_image(stated)) {
        lower = usual;
        upper = usual;
    }
    if (!has_usual && rule->enumerated.count > 0) {
        usual = rule->enumerated.items[0].sizes.dims[axis];
    }
    usual = usual < lower ? lower : usual;
    input->usual.dims[axis] = upper != FEATURE_UNBOUNDED && usual > upper ? upper : usual;
    input->lower.dims[axis] = lower;
    input->upper.dims[axis] = upper;
}

void set_input_shapes(Feature *input, const StatedFeature *stated)
{
    const MilType *type = input->type;
    const ShapeRule *rule = &stated->shapes;
    if (mil_type_elements(type) == MIL_UNKNOWN) {
        for (int i = 0; i < rule->enumerated.count; i++) {
            check_allowed_shape(input, &rule->enumerated.items[i], false);
            LIST_PUSH(input->enumerated, rule->enumerated.items[i].sizes);
        }
        if (rule->lower.rank > 0) {
            check_allowed_shape(input, &rule->lower, true);
        }
    }
    for (int axis = 0; axis < type->rank; axis++) {
        if (type->dims[axis] == MIL_UNKNOWN) {
            set_flexible_axis(input, stated, axis);
        } else {
            input->usual.dims[axis] = type->dims[axis];
            input->lower.dims[axis] = type->dims[axis];
            input->upper.dims[axis] = type->dims[axis];
        }
    }
}

/* One entry of the enumerated shapes: a shape for each input that has them. */
typedef LIST(FeatureShape) Combination;

static int compare_combinations(const void *a, const void *b)
{
    const Combination *left = a;
    const Combination *right = b;
    for (int i = 0; i < left->count; i++) {
        for (int axis = 0; axis < MIL_MAX_RANK; axis++) {
            const int64_t difference = left->items[i].dims[axis] - right->items[i].dims[axis];
            if (difference != 0) {
                return difference < 0 ? -1 : 1;
            }
        }
    }
    return 0;
}

void order_enumerated_shapes(FeatureList *inputs)
{
    LIST(Feature *) enumerating = {0};
    int count = 0;
    bool paired = true;
    for (int i = 0; i < inputs->count; i++) {
        Feature *input = &inputs->items[i];
        if (input->enumerated.count > 0) {
            paired = paired && (count == 0 || input->enumerated.count == count);
            count = input->enumerated.count;
            LIST_PUSH(enumerating, input);
        }
    }
    if (!paired) {
        /* Lists of different lengths do not go together; their bounds still cover them all. */
        for (int i = 0; i < enumerating.count; i++) {
            enumerating.items[i]->enumerated.count = 0;
        }
        return;
    }
    Combination *combinations = NEW_ARRAY(Combination, count);
    for (int c = 0; c < count; c++) {
        for (int i = 0; i < enumerating.count; i++) {
            LIST_PUSH(combinations[c], enumerating.items[i]->enumerated.items[c]);
        }
    }
    qsort(combinations, (size_t)count, sizeof *combinations, compare_combinations);
    for (int c = 0; c < count; c++) {
        for (int i = 0; i < enumerating.count; i++) {
            enumerating.items[i]->enumerated.items[c] = combinations[c].items[i];
        }
    }
}
