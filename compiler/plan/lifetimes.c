#include "plan/plan.h"

static void touch(void *context, const Field *field, Buffer *buffer, const View *view)
{
    (void)field;
    (void)view;
    const int step = *(const int *)context;
    for (; buffer; buffer = buffer->stand_in) {
        buffer->first_step = buffer->first_step < 0 ? step : buffer->first_step;
        buffer->last_step = step;
    }
}

/* What a loop touches but does not create must last through all its rounds. */
static void extend_over_loops(Procedure *procedure)
{
    const int count = procedure->steps.count;
    int *enclosing_loop = NEW_ARRAY(int, count);
    int *ends = NEW_ARRAY(int, count);
    int *open = NEW_ARRAY(int, count);
    int depth = 0;
    int loop = -1;
    for (int i = 0; i < count; i++) {
        const Step *step = procedure->steps.items[i];
        enclosing_loop[i] = loop;
        if (step_opens_block(step)) {
            open[depth++] = i;
            loop = step->kind == STEP_LOOP ? i : loop;
        } else if (step->kind == STEP_END) {
            ends[open[--depth]] = i;
            loop = enclosing_loop[open[depth]];
        }
    }
    for (int i = 0; i < procedure->buffers.count; i++) {
        Buffer *buffer = procedure->buffers.items[i];
        const int created = buffer->kind == BUFFER_ARENA ? buffer->first_step : -1;
        loop = buffer->first_step < 0 ? -1 : enclosing_loop[buffer->last_step];
        for (; loop > created; loop = enclosing_loop[loop]) {
            buffer->last_step = ends[loop];
        }
    }
}

typedef struct {
    const Buffer *buffer;
    const View *output;
    bool only_in_step; /* so far, each element is read just as the same element is written */
} Overlap;

static void check_overlap(void *context, const Field *field, Buffer *buffer, const View *view)
{
    Overlap *overlap = context;
    if (buffer == overlap->buffer) {
        overlap->only_in_step &= view && string_equal(field->name, "result.finish") &&
                                 view_same_elements(view, overlap->output);
    }
}

/* Whether the step's result may go on top of `buffer`, which it is the last to read. */
static bool can_overwrite(const Step *step, const Buffer *buffer, const Buffer *target)
{
    const Field *output = step_find_field(step, "result.output");
    if (!output || output->as.view->buffer != target || buffer->bytes != target->bytes ||
        dtype_bits(buffer->dtype) != dtype_bits(target->dtype)) {
        return false;
    }
    Overlap overlap = {buffer, output->as.view, true};
    step_visit_buffers(step, check_overlap, &overlap);
    return overlap.only_in_step;
}

static void reuse_an_operand(const Step *step, int position)
{
    const Field *finish = step_find_field(step, "result.finish");
    Buffer *target = finish ? step_find_field(step, "result.output")->as.view->buffer : NULL;
    if (!target || target->kind != BUFFER_ARENA || target->first_step != position) {
        return;
    }
    for (int i = 0; !target->reuses && i < finish->as.formula->operands.count; i++) {
        Buffer *operand = finish->as.formula->operands.items[i].buffer;
        if (operand->kind == BUFFER_ARENA && operand->last_step == position &&
            operand->first_step >= 0 && operand->first_step < position &&
            can_overwrite(step, operand, target)) {
            target->reuses = operand;
        }
    }
}

static bool can_share_memory(const Procedure *procedure, const Buffer *output, const Buffer *input)
{
    const Graph *graph = procedure->graph;
    const Shape *shape = &graph->inputs.items[input->feature]->shape;
    if (input->dtype != output->dtype || output->first_step < 0 ||
        !size_same(shape_elements(shape),
                   shape_elements(&graph->body->results.items[output->feature]->shape))) {
        return false;
    }
    if (input->first_step < 0 || input->last_step != output->first_step) {
        return input->first_step < 0 || input->last_step < output->first_step;
    }
    return can_overwrite(procedure->steps.items[output->first_step], input, output);
}

static void find_overwrites(Procedure *procedure)
{
    LIST(const Buffer *) inputs = {0};
    for (int i = 0; i < procedure->buffers.count; i++) {
        const Buffer *buffer = procedure->buffers.items[i];
        if (buffer->kind == BUFFER_INPUT) {
            LIST_PUSH(inputs, buffer);
        }
        for (int j = 0; buffer->kind == BUFFER_OUTPUT && j < inputs.count; j++) {
            if (can_share_memory(procedure, buffer, inputs.items[j])) {
                const Overwrite overwrite = {buffer->feature, inputs.items[j]->feature};
                LIST_PUSH(procedure->overwrites, overwrite);
            }
        }
    }
}

void plan_lifetimes(Procedure *procedure)
{
    for (int i = 0; i < procedure->steps.count; i++) {
        Step *step = procedure->steps.items[i];
        step_visit_buffers(step, touch, &i);
        if (step->kind == STEP_KERNEL) {
            step->scratch =
                procedure_add_buffer(procedure, BUFFER_ARENA, DTYPE_UINT8, step->scratch_bytes);
            touch(&i, NULL, step->scratch, NULL);
        }
    }
    extend_over_loops(procedure);
    for (int i = 0; i < procedure->steps.count; i++) {
        reuse_an_operand(procedure->steps.items[i], i);
    }
    find_overwrites(procedure);
}
