#include "steps/step.h"

#include "weights/store.h"

Buffer *procedure_add_buffer(Procedure *procedure, BufferKind kind, Dtype dtype, int64_t bytes)
{
    Buffer *buffer = NEW(Buffer);
    buffer->kind = kind;
    buffer->dtype = dtype;
    buffer->bytes = bytes;
    buffer->id = procedure->buffers.count;
    buffer->first_step = -1;
    LIST_PUSH(procedure->buffers, buffer);
    return buffer;
}

Step *procedure_add_step(Procedure *procedure, StepKind kind)
{
    Step *step = NEW(Step);
    step->kind = kind;
    LIST_PUSH(procedure->steps, step);
    return step;
}

bool step_opens_block(const Step *step)
{
    return step->kind == STEP_LOOP || step->kind == STEP_IF || step->kind == STEP_IF_ABSENT;
}

static Field *add_field(Step *step, const char *name, FieldKind kind)
{
    const Field field = {.name = name, .kind = kind};
    LIST_PUSH(step->fields, field);
    return &step->fields.items[step->fields.count - 1];
}

void step_size(Step *step, const char *name, Size size)
{
    if (!size_is(size, 0)) {
        add_field(step, name, FIELD_SIZES)->as.sizes = duplicate(&size, sizeof size);
    }
}

void step_sizes(Step *step, const char *name, const Size *sizes, int count)
{
    bool all_zero = true;
    for (int i = 0; i < count; i++) {
        all_zero &= size_is(sizes[i], 0);
    }
    if (!all_zero) {
        Field *field = add_field(step, name, FIELD_SIZES);
        field->as.sizes = duplicate(sizes, (size_t)count * sizeof *sizes);
        field->count = count;
    }
}

void step_integer(Step *step, const char *name, int64_t value)
{
    step_size(step, name, size_of(value));
}

void step_flag(Step *step, const char *name, bool value)
{
    if (value) {
        step_symbol(step, name, "true");
    }
}

void step_float(Step *step, const char *name, double value)
{
    if (value != 0) {
        add_field(step, name, FIELD_FLOAT)->as.number = value;
    }
}

void step_symbol(Step *step, const char *name, const char *symbol)
{
    add_field(step, name, FIELD_SYMBOL)->as.symbol = symbol;
}

void step_routine(Step *step, const char *name, const char *routine)
{
    if (routine) {
        step_symbol(step, name, string_format("milrt_%s", routine));
    }
}

void step_view(Step *step, const char *name, const View *matrix, Access access)
{
    Field *field = add_field(step, name, FIELD_VIEW);
    field->as.view = duplicate(matrix, sizeof *matrix);
    field->access = access;
}

void step_formula(Step *step, const char *name, const Formula *formula)
{
    if (formula->instructions.count > 0) {
        add_field(step, name, FIELD_FORMULA)->as.formula = duplicate(formula, sizeof *formula);
    }
}

void step_weights(Step *step, const char *name, WeightItem *item)
{
    add_field(step, name, FIELD_WEIGHTS)->as.item = item;
}

void step_buffer(Step *step, const char *name, Buffer *buffer, Access access)
{
    Field *field = add_field(step, name, FIELD_BUFFER);
    field->as.buffer = buffer;
    field->access = access;
}

void step_result(Step *step, const Result *result)
{
    step_formula(step, "result.finish", &result->finish);
    step_view(step, "result.output", &result->output, ACCESS_WRITE);
}

void step_window(Step *step, const Window *window, const Shape *input)
{
    static const char *const NAMES[] = {"window.input",  "window.output",   "window.kernel",
                                        "window.stride", "window.dilation", "window.before"};
    const Size one = size_of(1);
    const WindowAxis absent = {.output = one, .kernel = one, .stride = 1, .dilation = 1};
    Size members[COUNT_OF(NAMES)][3];
    for (int i = 0; i < 3; i++) {
        const int own = i - (3 - window->rank);
        const WindowAxis *axis = own < 0 ? &absent : &window->axes[own];
        members[0][i] = own < 0 ? one : input->dims[own + 1];
        members[1][i] = axis->output;
        members[2][i] = axis->kernel;
        members[3][i] = size_of(axis->stride);
        members[4][i] = size_of(axis->dilation);
        members[5][i] = axis->before;
    }
    for (int i = 0; i < COUNT_OF(NAMES); i++) {
        step_sizes(step, NAMES[i], members[i], 3);
    }
}

void step_visit_buffers(const Step *step, BufferVisitor *visit, void *context)
{
    for (int i = 0; i < step->fields.count; i++) {
        const Field *field = &step->fields.items[i];
        if (field->kind == FIELD_VIEW) {
            visit(context, field, field->as.view->buffer, field->as.view);
        } else if (field->kind == FIELD_BUFFER) {
            visit(context, field, field->as.buffer, NULL);
        }
        for (int j = 0; field->kind == FIELD_FORMULA && j < field->as.formula->operands.count;
             j++) {
            const View *operand = &field->as.formula->operands.items[j];
            visit(context, field, operand->buffer, operand);
        }
    }
}

static void collect_item(void *context, const Field *field, Buffer *buffer, const View *view)
{
    (void)field;
    (void)view;
    if (buffer->item) {
        LIST_PUSH(*(WeightItemList *)context, buffer->item);
    }
}

WeightItemList step_weight_items(const Step *step)
{
    WeightItemList items = {0};
    for (int i = 0; i < step->fields.count; i++) {
        if (step->fields.items[i].kind == FIELD_WEIGHTS) {
            LIST_PUSH(items, step->fields.items[i].as.item);
        }
    }
    step_visit_buffers(step, collect_item, &items);
    return items;
}

const Field *step_find_field(const Step *step, const char *name)
{
    for (int i = 0; i < step->fields.count; i++) {
        if (string_equal(step->fields.items[i].name, name)) {
            return &step->fields.items[i];
        }
    }
    return NULL;
}
