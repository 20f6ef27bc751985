/* The C function that runs a procedure's steps, and the typed entry point in front of it. */
#include "emit/writer.h"

#include <inttypes.h>

bool has_constant_offsets(const Procedure *procedure)
{
    return procedure->arena_bytes <= INT32_MAX;
}

void add_return_if(const Writer *writer, const char *condition, const char *status)
{
    add_line(writer->out, writer->depth, "if (%s) {", condition);
    add_line(writer->out, writer->depth + 1, "return %s;", status);
    add_line(writer->out, writer->depth, "}");
}

static void add_offset(Text *lines, const Procedure *procedure, const char *prefix,
                       const char *name, int64_t offset)
{
    if (has_constant_offsets(procedure)) {
        add_line(lines, 2, "%s_%s = %" PRId64 ",", prefix, name, offset);
    } else {
        add_line(lines, 1, "const size_t %s_%s = %" PRId64 "U;", prefix, name, offset);
    }
}

typedef struct {
    const Procedure *procedure;
    Text lines;
    bool *listed;
} Offsets;

static void list_buffer(void *context, const Field *field, Buffer *buffer, const View *view)
{
    (void)field;
    (void)view;
    Offsets *offsets = context;
    if (buffer->kind == BUFFER_ARENA && !offsets->listed[buffer->id]) {
        offsets->listed[buffer->id] = true;
        add_offset(&offsets->lines, offsets->procedure, "at", buffer->name, buffer->offset);
    }
}

/* All in one place, so that a new plan leaves the steps alone. */
static void add_offsets(Text *out, const Procedure *procedure)
{
    Offsets offsets = {procedure, {0}, NEW_ARRAY(bool, procedure->buffers.count)};
    for (int i = 0; i < procedure->steps.count; i++) {
        const Step *step = procedure->steps.items[i];
        step_visit_buffers(step, list_buffer, &offsets);
        if (step->kind == STEP_KERNEL) {
            add_offset(&offsets.lines, procedure, "scratch", step->name, step->scratch->offset);
        }
    }
    if (offsets.lines.length > 0) {
        const bool in_enum = has_constant_offsets(procedure);
        add_line(out, 1, "/* Byte offsets into the arena. */");
        text_format(out, "%s%s%s", in_enum ? "\tenum {\n" : "", offsets.lines.bytes,
                    in_enum ? "\t};\n" : "");
    }
}

static void add_setup(const Writer *writer, const Interface *interface)
{
    Text *out = writer->out;
    const Entry *entry = writer->entry;
    const Target *target = &interface->compilation->options->target;
    StringList slots = {0};
    StringList addresses = {0};
    LIST_PUSH(slots, "ARENA");
    LIST_PUSH(slots, "WEIGHTS");
    LIST_PUSH(addresses, "NULL, NULL");
    for (int i = 0; i < entry->tensors.count; i++) {
        LIST_PUSH(slots, entry->tensors.items[i].slot);
        LIST_PUSH(addresses, string_format("arguments[%d].data", i));
    }
    add_wrapped(out, 1, "enum { ", &slots, " };");
    add_offsets(out, entry->procedure);
    add_line(out, 1, "static const milrt_plan plan = {");
    add_line(out, 2, ".weights_layout = %s_WEIGHTS_LAYOUT,", interface->macro);
    add_line(out, 2, ".arena_bytes = %s_ARENA_BYTES(1),", entry->macro);
    add_line(out, 2, ".thread_bytes = %s_ARENA_BYTES(2) - %s_ARENA_BYTES(1),", entry->macro,
             entry->macro);
    add_line(out, 2, ".alignment = %s_ALIGNMENT,", interface->macro);
    add_line(out, 2, ".strip = %" PRId64 ",", target_strip(target));
    add_line(out, 1, "};");
    add_wrapped(out, 1, "char *memory[] = {", &addresses, "};");
    if (entry->tensors.count == 0) {
        add_line(out, 1, "(void)arguments;");
    }
    add_line(out, 1, "milrt_run run;");
    add_line(out, 1, "const milrt_status status = milrt_begin(&run, context, &plan, memory);");
    add_return_if(writer, "status != MILRT_OK", "status");
}

static void check_pointers(const Writer *writer)
{
    Text missing = {0};
    for (int i = 0; i < writer->entry->tensors.count; i++) {
        const Tensor *tensor = &writer->entry->tensors.items[i];
        if (tensor->elements > 0 && !(tensor->role == BUFFER_INPUT && tensor->feature->optional)) {
            text_format(&missing, "%smemory[%s] == NULL", missing.length > 0 ? " ||\n\t\t" : "",
                        tensor->slot);
        }
    }
    if (missing.length > 0) {
        add_return_if(writer, missing.bytes, "MILRT_MISSING_ARGUMENT");
    }
}

/* Defines the variables in a flexible input's shape, or checks it against those defined. */
static void read_shape(Writer *writer, int position, Table *defined)
{
    const Shape *shape = writer->entry->tensors.items[position].shape;
    StringList faults = {0};
    for (int axis = 0; axis < shape->rank; axis++) {
        const Size extent = shape->dims[axis];
        const char *given = string_format("arguments[%d].shape[%d]", position, axis);
        const char *name = size_is_constant(extent) ? NULL : variable_name(extent);
        if (!name || table_get(defined, name)) {
            LIST_PUSH(faults, string_format("%s != %s", given, size_text(writer, extent)));
            continue;
        }
        table_set(defined, name, name);
        add_line(writer->out, 1, "const int64_t %s = %s;", name, given);
        LIST_PUSH(faults, string_format("%s < %" PRId64 " || %s > %" PRId64, name,
                                        size_lower(extent), name, size_upper(extent)));
    }
    add_return_if(writer, string_join(&faults, " ||\n\t\t"), "MILRT_BAD_SHAPE");
}

static void write_shape(Writer *writer, int position)
{
    const Shape *shape = writer->entry->tensors.items[position].shape;
    for (int axis = 0; axis < shape->rank; axis++) {
        const char *extent = size_text_as(writer, shape->dims[axis], "int32_t");
        add_line(writer->out, 1, "arguments[%d].shape[%d] = %s;", position, axis, extent);
    }
}

static void open_block(Writer *writer, const char *opening)
{
    add_line(writer->out, writer->depth++, "%s {", opening);
    Scope *scope = NEW(Scope);
    scope->outer = writer->scope;
    writer->scope = scope;
}

static void close_block(Writer *writer)
{
    writer->scope = writer->scope->outer;
    writer->depth--;
}

static void write_size_reading(Writer *writer, const Step *step)
{
    const View *element = step->fields.items[0].as.view;
    const char *offset = offset_text(writer, element);
    const char *name = variable_name(step->size);
    add_line(writer->out, writer->depth, "const int64_t %s = milrt_read_i32(&run, %s, %s);", name,
             memory_text(writer, element->buffer), offset);
    add_line(writer->out, writer->depth, "(void)%s;", name);
}

static void write_stand_in(Writer *writer, const Buffer *input)
{
    const char *slot = memory_text(writer, input);
    open_block(writer, string_format("if (memory[%s] == NULL)", slot));
    if (input->stand_in->name) {
        add_line(writer->out, writer->depth, "memory[%s] = memory[ARENA] + %s;", slot,
                 arena_offset_text(writer, input->stand_in));
    }
}

static void write_step(Writer *writer, const Step *step)
{
    switch (step->kind) {
    case STEP_KERNEL:
        write_kernel_step(writer, step);
        if (step->can_fault) {
            add_return_if(writer, "run.status != MILRT_OK", "run.status");
        }
        break;
    case STEP_READ_SIZE:
        write_size_reading(writer, step);
        break;
    case STEP_REQUIRE:
        add_return_if(writer, negation_text(writer, step->size),
                      step->fault == FAULT_SHAPE ? "MILRT_BAD_SHAPE" : "MILRT_BAD_INDEX");
        break;
    case STEP_LOOP:
        open_block(writer, "for (;;)");
        break;
    case STEP_LEAVE_UNLESS:
        open_block(writer, string_format("if (%s)", negation_text(writer, step->size)));
        add_line(writer->out, writer->depth, "break;");
        close_block(writer);
        add_line(writer->out, writer->depth, "}");
        break;
    case STEP_IF:
        open_block(writer, string_format("if (%s != 0)", size_text(writer, step->size)));
        break;
    case STEP_IF_ABSENT:
        write_stand_in(writer, step->absent);
        break;
    case STEP_ELSE:
        close_block(writer);
        open_block(writer, "} else");
        break;
    case STEP_END:
        close_block(writer);
        add_line(writer->out, writer->depth, "}");
        break;
    }
}

static void add_shape_copy(Text *out, const Tensor *tensor, int position)
{
    for (int axis = 0; axis < tensor->shape->rank; axis++) {
        const char *parameter = string_format("%s[%d]", tensor->shape_parameter, axis);
        const char *argument = string_format("arguments[%d].shape[%d]", position, axis);
        const bool is_input = tensor->role == BUFFER_INPUT;
        add_line(out, 1, "%s = %s;", is_input ? argument : parameter,
                 is_input ? parameter : argument);
    }
}

static void add_entry_point(Writer *writer)
{
    Text *out = writer->out;
    const Entry *entry = writer->entry;
    add_signature(out, entry, "\n{");
    StringList missing = {0};
    add_line(out, 1, "milrt_argument arguments[] = {%s", entry->tensors.count ? "" : "{NULL, {0}}");
    for (int i = 0; i < entry->tensors.count; i++) {
        const Tensor *tensor = &entry->tensors.items[i];
        add_line(out, 2, "{.data = %s%s},", tensor->role == BUFFER_INPUT ? "(void *)" : "",
                 tensor->parameter);
        if (tensor->flexible) {
            LIST_PUSH(missing, string_format("%s == NULL", tensor->shape_parameter));
        }
    }
    add_line(out, 1, "};");
    if (missing.count > 0) {
        add_return_if(writer, string_join(&missing, " || "), "MILRT_MISSING_ARGUMENT");
    }
    Text results = {0};
    for (int i = 0; i < entry->tensors.count; i++) {
        const Tensor *tensor = &entry->tensors.items[i];
        if (tensor->flexible) {
            add_shape_copy(tensor->role == BUFFER_INPUT ? out : &results, tensor, i);
        }
    }
    add_line(out, 1, "const milrt_status status = %s(context, arguments);", entry->runner);
    add_line(out, 0, "%s\treturn status;\n}\n", text_string(&results));
}

void add_function(Text *out, const Interface *interface, const Entry *entry, FormulaSet *formulas)
{
    Writer writer = {
        .out = out, .depth = 1, .entry = entry, .formulas = formulas, .scope = NEW(Scope)};
    add_line(out, 0,
             "static milrt_status %s(const milrt_context *context, milrt_argument *arguments)\n{",
             entry->runner);
    add_setup(&writer, interface);
    check_pointers(&writer);
    Table defined = {0};
    for (int i = 0; i < entry->tensors.count; i++) {
        if (entry->tensors.items[i].flexible && entry->tensors.items[i].role == BUFFER_INPUT) {
            read_shape(&writer, i, &defined);
        }
    }
    text_add(out, "\n");
    for (int i = 0; i < entry->procedure->steps.count; i++) {
        write_step(&writer, entry->procedure->steps.items[i]);
    }
    for (int i = 0; i < entry->tensors.count; i++) {
        if (entry->tensors.items[i].flexible && entry->tensors.items[i].role == BUFFER_OUTPUT) {
            write_shape(&writer, i);
        }
    }
    text_add(out, "\treturn run.status;\n}\n\n");
    add_entry_point(&writer);
}
