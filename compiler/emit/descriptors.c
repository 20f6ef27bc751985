/* A kernel step as a block of C: its descriptor, the arrays that points to, and the call. */
#include "emit/writer.h"

#include "base/identifier.h"

#include <string.h>

/* An array that the descriptor points to. */
typedef struct {
    const char *type;
    const char *name;
    StringList items;
    bool one_per_line;
} Array;

typedef struct {
    Writer *writer;
    const Step *step;
    LIST(Array) arrays;
    Table array_names;
} Descriptor;

/* A size whose bounds do not prove that it fits is checked before the step. */
static const char *int32_text(const Descriptor *descriptor, Size size)
{
    const bool fits = size_upper(size) <= INT32_MAX && size_lower(size) >= INT32_MIN;
    if (!fits && size_is_constant(size)) {
        const Origin *origin = descriptor->step->node->origin;
        fail_at(origin->place, "%s '%s': a size of %s is more than a step can hold (%d)",
                origin->op, origin->name ? origin->name : "", size_string(size), INT32_MAX);
    }
    Writer *writer = descriptor->writer;
    if (!fits) {
        const char *text = size_text(writer, size);
        const char *fault = string_format("!milrt_fits_i32(%s)", text);
        if (!table_get(&writer->scope->locals, fault)) {
            table_set(&writer->scope->locals, fault, fault);
            add_return_if(writer, fault, "MILRT_BAD_SHAPE");
        }
    }
    return size_text_as(writer, size, "int32_t");
}

static const char *add_array(Descriptor *descriptor, Array array, const char *name)
{
    for (int i = 0; i < descriptor->arrays.count; i++) {
        const Array *known = &descriptor->arrays.items[i];
        if (string_equal(string_join(&known->items, ""), string_join(&array.items, ""))) {
            return known->name;
        }
    }
    array.name = unique_name(&descriptor->array_names, name);
    LIST_PUSH(descriptor->arrays, array);
    return array.name;
}

static const char *stride_text(const Descriptor *descriptor, const ViewAxis *axis)
{
    return axis->count > 0 ? int32_text(descriptor, axis->factors[0].stride) : "0";
}

/* The array of an axis's inner factors, or a null pointer. */
static const char *factors_text(Descriptor *descriptor, const ViewAxis *axis, const char *name)
{
    if (axis->count <= 1) {
        return "0";
    }
    Array inner = {.type = "milrt_factor"};
    for (int i = axis->count - 1; i > 0; i--) {
        const char *extent = int32_text(descriptor, axis->factors[i].extent);
        const char *factor =
            string_format("{%s, %s}", extent, int32_text(descriptor, axis->factors[i].stride));
        LIST_PUSH(inner.items, factor);
    }
    LIST_PUSH(inner.items, "{0, 0}");
    return add_array(descriptor, inner, name);
}

const char *memory_text(const Writer *writer, const Buffer *buffer)
{
    if (buffer->kind == BUFFER_ARENA || buffer->kind == BUFFER_INDEX) {
        return "ARENA";
    }
    if (buffer->kind == BUFFER_WEIGHTS) {
        return "WEIGHTS";
    }
    return entry_tensor(writer->entry, buffer->kind, buffer->feature)->slot;
}

const char *arena_offset_text(Writer *writer, const Buffer *buffer)
{
    writer->varies |= !has_constant_offsets(writer->entry->procedure);
    return string_format("at_%s", buffer->name);
}

const char *offset_text(Writer *writer, const View *view)
{
    const Buffer *buffer = view->buffer;
    const Size bytes =
        size_times(view->offset, buffer->kind == BUFFER_INDEX ? 1 : dtype_bytes(buffer->dtype, 1));
    const char *within = size_text_as(writer, bytes, "size_t");
    if (size_is_constant(bytes) && bytes.constant < 0) {
        within = string_format("(size_t)%s", within);
    }
    if (buffer->kind != BUFFER_ARENA && buffer->kind != BUFFER_WEIGHTS) {
        return within;
    }
    const char *start = buffer->kind == BUFFER_ARENA ? arena_offset_text(writer, buffer)
                                                     : string_format("AT(%s)", buffer->item->name);
    if (size_is(bytes, 0)) {
        return start;
    }
    const bool may_overflow = buffer->kind == BUFFER_ARENA && !size_is_constant(bytes);
    return string_format("%s%s + %s", may_overflow ? "(size_t)" : "", start, within);
}

static const char *view_text(Descriptor *descriptor, const View *view)
{
    const Buffer *buffer = view->buffer;
    const char *type = buffer->kind == BUFFER_INDEX ? "INDEX" : runtime_type(buffer->dtype);
    const char *memory = memory_text(descriptor->writer, buffer);
    const char *offset = offset_text(descriptor->writer, view);
    const char *rows = stride_text(descriptor, &view->axes[0]);
    const char *columns = stride_text(descriptor, &view->axes[1]);
    if (view->axes[0].count <= 1 && view->axes[1].count <= 1) {
        return string_format("VIEW(%s, %s, %s, %s, %s)", type, memory, offset, rows, columns);
    }
    const char *inner_rows = factors_text(descriptor, &view->axes[0], "rows");
    const char *inner_columns = factors_text(descriptor, &view->axes[1], "columns");
    return string_format("NESTED(%s, %s, %s, %s, %s, %s, %s)", type, memory, offset, rows,
                         inner_rows, columns, inner_columns);
}

static const char *formula_text(Descriptor *descriptor, const Formula *formula)
{
    Array operands = {.type = "milrt_view", .one_per_line = formula->operands.count > 1};
    for (int i = 0; i < formula->operands.count; i++) {
        const char *operand = view_text(descriptor, &formula->operands.items[i]);
        LIST_PUSH(operands.items, operand);
    }
    const char *array =
        operands.items.count > 0 ? add_array(descriptor, operands, "operands") : "0";
    return string_format("{%s, %s, %d, %d, %d}",
                         formula_name(descriptor->writer->formulas, formula), array,
                         formula->operands.count, formula->strips, formula->only_bounds);
}

static const char *sizes_text(const Descriptor *descriptor, const Field *field)
{
    if (field->count == 0) {
        return int32_text(descriptor, field->as.sizes[0]);
    }
    StringList sizes = {0};
    for (int i = 0; i < field->count; i++) {
        const char *size = int32_text(descriptor, field->as.sizes[i]);
        LIST_PUSH(sizes, size);
    }
    return string_format("{%s}", string_join(&sizes, ", "));
}

static const char *value_text(Descriptor *descriptor, const Field *field)
{
    switch (field->kind) {
    case FIELD_SIZES:
        return sizes_text(descriptor, field);
    case FIELD_FLOAT:
        return c_float(field->as.number);
    case FIELD_SYMBOL:
        return field->as.symbol;
    case FIELD_VIEW:
        return view_text(descriptor, field->as.view);
    case FIELD_FORMULA:
        return formula_text(descriptor, field->as.formula);
    case FIELD_WEIGHTS:
        return string_format("AT(%s)", field->as.item->name);
    default:
        return arena_offset_text(descriptor->writer, field->as.buffer);
    }
}

/* The length of the part of a field's name before its first dot, with the dot; or 0. */
static size_t group_length(const char *name)
{
    const char *dot = strchr(name, '.');
    return dot && !string_starts_with(name, "result.") ? (size_t)(dot - name) + 1 : 0;
}

static bool is_short(const Field *field)
{
    return group_length(field->name) == 0 &&
           (field->kind == FIELD_SIZES || field->kind == FIELD_FLOAT ||
            field->kind == FIELD_SYMBOL);
}

/* Numbers share lines, and so do the members of a struct. Views get a line each. */
static void add_fields(Text *out, int depth, const Step *step, const char *const *values)
{
    const Field *fields = step->fields.items;
    for (int first = 0, end = 0; first < step->fields.count; first = end) {
        const size_t group = group_length(fields[first].name);
        StringList members = {0};
        do {
            LIST_PUSH(members, string_format(".%s = %s", fields[end].name + group, values[end]));
            end++;
        } while (end < step->fields.count &&
                 (group > 0 ? strncmp(fields[end].name, fields[first].name, group) == 0
                            : is_short(&fields[first]) && is_short(&fields[end])));
        const char *opening =
            group > 0 ? string_format(".%.*s = {", (int)group - 1, fields[first].name) : "";
        add_wrapped(out, depth, opening, &members, group > 0 ? "}," : ",");
    }
}

static void add_declaration(Text *out, int depth, const char *storage, const Array *array)
{
    const char *opening = string_format("%sconst %s %s[] = {", storage, array->type, array->name);
    if (!array->one_per_line) {
        add_wrapped(out, depth, opening, &array->items, "};");
        return;
    }
    add_line(out, depth, "%s", opening);
    for (int i = 0; i < array->items.count; i++) {
        add_line(out, depth + 1, "%s,", array->items.items[i]);
    }
    add_line(out, depth, "};");
}

static const char *summary(const Step *step)
{
    Text text = {0};
    text_format(&text, "%s -> %s", string_join(&step->ops, ", "), node_type_string(step->node));
    if (step->detail) {
        text_format(&text, "; %s", step->detail);
    }
    return c_comment_text(text_string(&text));
}

void write_kernel_step(Writer *writer, const Step *step)
{
    Descriptor descriptor = {.writer = writer, .step = step};
    const char **values = NEW_ARRAY(const char *, step->fields.count);
    writer->varies = false;
    for (int i = 0; i < step->fields.count; i++) {
        values[i] = value_text(&descriptor, &step->fields.items[i]);
    }

    Text *out = writer->out;
    const bool has_block = descriptor.arrays.count > 0;
    const int depth = writer->depth + has_block;
    add_line(out, writer->depth, "%s/* %s */", has_block ? "{ " : "", summary(step));
    for (int i = 0; i < descriptor.arrays.count; i++) {
        add_declaration(out, depth, writer->varies ? "" : "static ", &descriptor.arrays.items[i]);
    }
    add_line(out, depth, "MILRT_%s(%s, %s,", writer->varies ? "VARYING_STEP" : "STEP", step->kernel,
             step->name);
    add_fields(out, depth + 1, step, values);
    add_line(out, depth, ");");
    if (has_block) {
        add_line(out, writer->depth, "}");
    }
}
