/* The attributes in which a compiled function states its flexible shapes and default values. */
#include "read/features.h"

#include "read/builder.h"

static void expect(bool holds, const MilValue *value, const char *wanted)
{
    if (!holds) {
        fail_at(value->place, "this function attribute needs %s here, not %s", wanted,
                mil_type_string(value->type));
    }
}

static const char *string_of(const MilValue *value)
{
    expect(value_is_string(value), value, "a string");
    return value->strings[0];
}

static int64_t integer_at(const MilValue *value, int index)
{
    return element_integer(value->type->dtype, value->data, index);
}

static StatedShape shape_of(const MilValue *value)
{
    expect(value->data && dtype_is_integer(value->type->dtype), value, "a shape");
    StatedShape shape = {0};
    for (int i = 0; i < mil_type_elements(value->type); i++) {
        shape_add_size(&shape, integer_at(value, i), value->place);
    }
    return shape;
}

static void set_usual(StatedFeature *input, const MilValue *value)
{
    input->shapes.usual = shape_of(value);
}

static void set_ranges(StatedFeature *input, const MilValue *value)
{
    expect(value->type->kind == MIL_LIST, value, "a list of ranges");
    input->shapes = (ShapeRule){.usual = input->shapes.usual};
    for (int i = 0; i < value->items.count; i++) {
        const MilValue *range = value->items.items[i];
        expect(range->data && mil_type_elements(range->type) == 2, range, "two bounds");
        rule_add_range(&input->shapes, integer_at(range, 0), integer_at(range, 1), range->place);
    }
}

static void forget_rule(StatedFeature *input, const MilValue *value)
{
    (void)value;
    input->shapes = (ShapeRule){.usual = input->shapes.usual};
}

static void add_choice(StatedFeature *input, const MilValue *value)
{
    LIST_PUSH(input->shapes.enumerated, shape_of(value));
}

static void set_default(StatedFeature *input, const MilValue *value)
{
    expect(value_is_number(value), value, "a number");
    input->optional = true;
    input->default_value = element_number(value->type->dtype, value->data, 0);
}

/* `dict` goes from the names of inputs to what `apply` takes. */
static void for_each_input(const MilValue *dict, const Table *inputs,
                           void (*apply)(StatedFeature *, const MilValue *))
{
    expect(dict->type->kind == MIL_DICT, dict, "a dict");
    for (int i = 0; i < dict->items.count; i += 2) {
        StatedFeature *input = table_get(inputs, string_of(dict->items.items[i]));
        if (input) {
            apply(input, dict->items.items[i + 1]);
        }
    }
}

static void apply_shape_section(const MilValue *section, const Table *inputs)
{
    expect(section->items.count == 2, section, "a title and its contents");
    const char *title = string_of(section->items.items[0]);
    const MilValue *contents = section->items.items[1];
    if (string_equal(title, "DefaultShapes")) {
        for_each_input(contents, inputs, set_usual);
    } else if (string_equal(title, "RangeDims")) {
        for_each_input(contents, inputs, set_ranges);
    } else if (string_equal(title, "EnumeratedShapes")) {
        expect(contents->type->kind == MIL_DICT, contents, "a dict");
        for (int i = 1; i < contents->items.count; i += 2) {
            for_each_input(contents->items.items[i], inputs, forget_rule);
        }
        for (int i = 1; i < contents->items.count; i += 2) {
            for_each_input(contents->items.items[i], inputs, add_choice);
        }
    }
}

static const MilValue *find_attribute(const MilFunction *program, const char *name)
{
    const MilArgument *attribute = mil_find_argument(&program->attributes, name);
    return attribute ? attribute->bindings.items[0].value : NULL;
}

void apply_function_attributes(const MilFunction *program, const Table *inputs)
{
    const MilValue *shapes = find_attribute(program, "FlexibleShapeInformation");
    for (int i = 0; shapes && i < shapes->items.count; i++) {
        apply_shape_section(shapes->items.items[i], inputs);
    }
    const MilValue *defaults = find_attribute(program, "CoreML_InputDefaultValues");
    if (defaults) {
        for_each_input(defaults, inputs, set_default);
    }
}
