/* Narrowing the inputs' shapes by --shape, and bounding what the model leaves unbounded. */
#include "ops/lower.h"
#include "ops/lowering.h"
#include "steps/sizes.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* What the default bounds of one input may multiply to. */
    DEFAULT_INPUT_ELEMENTS = 1 << 22,
    /* For a first axis that is unbounded along with others. */
    DEFAULT_BATCH = 4,
    MAX_SHAPES_LISTED = 8,
};

/* One --shape. */
typedef struct {
    const char *text;
    const char *input;
    int rank;
    FeatureShape lower;
    FeatureShape upper;
} Pin;

static bool parse_extent(const char **at, int64_t *extent)
{
    char *end = NULL;
    if (!isdigit((unsigned char)**at)) {
        return false;
    }
    *extent = strtoll(*at, &end, 10);
    *at = end;
    return *extent <= MIL_MAX_ELEMENTS;
}

static bool parse_extents(const char *at, Pin *pin)
{
    do {
        at++;
        const int axis = pin->rank++;
        if (axis == MIL_MAX_RANK || !parse_extent(&at, &pin->lower.dims[axis])) {
            return false;
        }
        pin->upper.dims[axis] = pin->lower.dims[axis];
        if (string_starts_with(at, "..")) {
            at += 2;
            if (!parse_extent(&at, &pin->upper.dims[axis]) ||
                pin->upper.dims[axis] < pin->lower.dims[axis]) {
                return false;
            }
        }
    } while (*at == 'x');
    return *at == '\0';
}

static Pin parse_pin(const char *text)
{
    Pin pin = {.text = text};
    const char *equals = strrchr(text, '=');
    if (!equals || !parse_extents(equals, &pin)) {
        report_error((Place){0}, "--shape %s is not a name and a shape", text);
        report_help("write --shape tokens=1x128 to pin an input, or tokens=1x1..448 to bound it");
        fail_reported();
    }
    pin.input = string_copy(text, (size_t)(equals - text));
    return pin;
}

/* As --shape takes it. */
static const char *range_string(const FeatureShape *lower, const FeatureShape *upper, int rank)
{
    Text text = {0};
    for (int axis = 0; axis < rank; axis++) {
        text_format(&text, "%s%" PRId64, axis > 0 ? "x" : "", lower->dims[axis]);
        if (upper->dims[axis] == FEATURE_UNBOUNDED) {
            text_add(&text, "..");
        } else if (upper->dims[axis] != lower->dims[axis]) {
            text_format(&text, "..%" PRId64, upper->dims[axis]);
        }
    }
    return rank > 0 ? text_string(&text) : "a scalar";
}

static const char *allowed_string(const Feature *input)
{
    const int rank = input->type->rank;
    if (input->enumerated.count == 0) {
        return range_string(&input->lower, &input->upper, rank);
    }
    StringList shapes = {0};
    for (int i = 0; i < input->enumerated.count && i < MAX_SHAPES_LISTED; i++) {
        const FeatureShape *shape = &input->enumerated.items[i];
        LIST_PUSH(shapes, range_string(shape, shape, rank));
    }
    if (input->enumerated.count > MAX_SHAPES_LISTED) {
        LIST_PUSH(shapes, string_format("%d more", input->enumerated.count - MAX_SHAPES_LISTED));
    }
    return alternatives_string(shapes);
}

static bool pin_holds(const Pin *pin, const FeatureShape *shape)
{
    for (int axis = 0; axis < pin->rank; axis++) {
        if (shape->dims[axis] < pin->lower.dims[axis] ||
            shape->dims[axis] > pin->upper.dims[axis]) {
            return false;
        }
    }
    return true;
}

/* Whether the pin leaves the input any shape; if `wholly`, and asks for none outside its range. */
static bool pin_fits(const Pin *pin, const Feature *input, bool wholly)
{
    if (pin->rank != input->type->rank) {
        return false;
    }
    for (int i = 0; i < input->enumerated.count; i++) {
        if (pin_holds(pin, &input->enumerated.items[i])) {
            return true;
        }
    }
    for (int axis = 0; axis < pin->rank; axis++) {
        const int64_t upper = input->upper.dims[axis];
        const int64_t low = (wholly ? pin->lower : pin->upper).dims[axis];
        const int64_t high = (wholly ? pin->upper : pin->lower).dims[axis];
        if (low < input->lower.dims[axis] || (upper != FEATURE_UNBOUNDED && high > upper)) {
            return false;
        }
    }
    return input->enumerated.count == 0;
}

static void bound_by_enumerated(Feature *input)
{
    input->lower = input->upper = input->enumerated.items[0];
    for (int i = 1; i < input->enumerated.count; i++) {
        for (int axis = 0; axis < input->type->rank; axis++) {
            const int64_t extent = input->enumerated.items[i].dims[axis];
            input->lower.dims[axis] = milrt_smaller(input->lower.dims[axis], extent);
            input->upper.dims[axis] = milrt_larger(input->upper.dims[axis], extent);
        }
    }
}

/* Keeps the enumerated shapes that the pin allows, and those of other inputs that go with them. */
static void narrow_enumerated(FeatureList *inputs, Feature pinned, const Pin *pin)
{
    for (int i = 0; i < inputs->count; i++) {
        Feature *input = &inputs->items[i];
        if (input->enumerated.count != pinned.enumerated.count) {
            continue;
        }
        const FeatureShape *shapes = input->enumerated.items;
        memset(&input->enumerated, 0, sizeof input->enumerated);
        bool keeps_usual = false;
        for (int entry = 0; entry < pinned.enumerated.count; entry++) {
            if (pin_holds(pin, &pinned.enumerated.items[entry])) {
                LIST_PUSH(input->enumerated, shapes[entry]);
                keeps_usual |= memcmp(&shapes[entry], &input->usual, sizeof input->usual) == 0;
            }
        }
        bound_by_enumerated(input);
        if (!keeps_usual) {
            input->usual = input->enumerated.items[0];
        }
    }
}

static void narrow_range(Feature *input, const Pin *pin)
{
    for (int axis = 0; axis < pin->rank; axis++) {
        int64_t *lower = &input->lower.dims[axis];
        int64_t *upper = &input->upper.dims[axis];
        *lower = milrt_larger(*lower, pin->lower.dims[axis]);
        *upper = *upper == FEATURE_UNBOUNDED ? pin->upper.dims[axis]
                                             : milrt_smaller(*upper, pin->upper.dims[axis]);
        input->usual.dims[axis] =
            milrt_smaller(milrt_larger(input->usual.dims[axis], *lower), *upper);
    }
}

/* Returns whether the function has the input. */
static bool apply_pin(ModelFunction *narrowed, const ModelFunction *original, const Pin *pin)
{
    for (int i = 0; i < narrowed->inputs.count; i++) {
        Feature *input = &narrowed->inputs.items[i];
        const Feature *stated = &original->inputs.items[i];
        if (!string_equal(input->name, pin->input)) {
            continue;
        }
        if (!pin_fits(pin, stated, true)) {
            report_error(input->place, "--shape %s is outside what function '%s' allows: %s",
                         pin->text, original->name, allowed_string(stated));
            report_help("choose a shape within that, for example --shape %s=%s", input->name,
                        range_string(&stated->usual, &stated->usual, stated->type->rank));
            fail_reported();
        }
        if (!pin_fits(pin, input, false)) {
            fail_at(input->place, "--shape %s contradicts an earlier --shape, which leaves '%s' %s",
                    pin->text, input->name, allowed_string(input));
        }
        if (input->enumerated.count > 0) {
            narrow_enumerated(&narrowed->inputs, *input, pin);
        } else {
            narrow_range(input, pin);
        }
        return true;
    }
    return false;
}

_Noreturn static void fail_unknown_input(const ModelFunction *const *functions, int count,
                                         const Pin *pin)
{
    StringList names = {0};
    Table seen = {0};
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < functions[i]->inputs.count; j++) {
            const char *name = functions[i]->inputs.items[j].name;
            if (!table_get(&seen, name)) {
                table_set(&seen, name, name);
                LIST_PUSH(names, name);
            }
        }
    }
    fail("--shape %s: there is no input '%s'; the inputs are: %s", pin->text, pin->input,
         string_join(&names, ", "));
}

/* A default bound is never below this. */
static int64_t least_bound(const Feature *input, int axis)
{
    const int64_t usual =
        milrt_larger(milrt_larger(input->usual.dims[axis], input->lower.dims[axis]), 1);
    return milrt_smaller(2 * usual, MIL_MAX_ELEMENTS);
}

/* Halves the bound that is furthest above its least, if the input is too large and one can be. */
static bool shrink_default_bounds(Feature *input, AxisSet axes)
{
    double elements = 1;
    int loosest = -1;
    double slack = 1;
    for (int axis = 0; axis < input->type->rank; axis++) {
        const double upper = (double)input->upper.dims[axis];
        elements *= upper;
        if ((axes & AXIS(axis)) && upper / (double)least_bound(input, axis) > slack) {
            slack = upper / (double)least_bound(input, axis);
            loosest = axis;
        }
    }
    if (elements <= DEFAULT_INPUT_ELEMENTS || loosest < 0) {
        return false;
    }
    input->upper.dims[loosest] =
        milrt_larger(input->upper.dims[loosest] / 2, least_bound(input, loosest));
    return true;
}

static void give_default_bounds(Feature *input, int64_t chosen)
{
    AxisSet axes = 0;
    for (int axis = input->type->rank - 1; axis >= 0; axis--) {
        int64_t *upper = &input->upper.dims[axis];
        if (*upper != FEATURE_UNBOUNDED) {
            continue;
        }
        if (chosen) {
            *upper = milrt_larger(chosen, input->lower.dims[axis]);
            input->usual.dims[axis] = milrt_smaller(input->usual.dims[axis], *upper);
        } else {
            const int64_t usual = axis == 0 && axes ? DEFAULT_BATCH : DEFAULT_BOUND;
            *upper = milrt_larger(usual, least_bound(input, axis));
            axes |= AXIS(axis);
        }
    }
    while (shrink_default_bounds(input, axes)) {
    }
}

static ModelFunction *copy_function(const ModelFunction *function)
{
    ModelFunction *copy = duplicate(function, sizeof *function);
    copy->inputs = (FeatureList){0};
    for (int i = 0; i < function->inputs.count; i++) {
        LIST_PUSH(copy->inputs, function->inputs.items[i]);
    }
    return copy;
}

const ModelFunction *const *bound_inputs(const ModelFunction *const *functions, int count,
                                         const Options *options)
{
    ModelFunction **narrowed = NEW_ARRAY(ModelFunction *, count);
    for (int i = 0; i < count; i++) {
        narrowed[i] = copy_function(functions[i]);
    }
    for (int p = 0; p < options->shapes.count; p++) {
        const Pin pin = parse_pin(options->shapes.items[p]);
        bool used = false;
        for (int i = 0; i < count; i++) {
            used |= apply_pin(narrowed[i], functions[i], &pin);
        }
        if (!used) {
            fail_unknown_input(functions, count, &pin);
        }
    }
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < narrowed[i]->inputs.count; j++) {
            give_default_bounds(&narrowed[i]->inputs.items[j], options->default_bound);
        }
    }
    return (const ModelFunction *const *)narrowed;
}
