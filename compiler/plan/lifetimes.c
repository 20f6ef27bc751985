#include "plan/plan.h"

enum {
    MAX_OVERWRITES = 8, /* of one output */
};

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

/* An input or an output. */
typedef struct {
    const Buffer *buffer;
    Size elements;
} Argument;

typedef LIST(Argument) ArgumentList;

static bool can_share_memory(const Procedure *procedure, const Argument *written,
                             const Argument *read)
{
    const Buffer *output = written->buffer;
    const Buffer *input = read->buffer;
    if (input->dtype != output->dtype || output->first_step < 0 ||
        !size_same(read->elements, written->elements)) {
        return false;
    }
    if (input->first_step < 0 || input->last_step != output->first_step) {
        return input->first_step < 0 || input->last_step < output->first_step;
    }
    return can_overwrite(procedure->steps.items[output->first_step], input, output);
}

/* Of many inputs that would do, those read last are kept: an output is likeliest fed back to them.
 */
static void find_overwrites_of(Procedure *procedure, const Argument *output,
                               const ArgumentList *inputs)
{
    const Buffer *kept[MAX_OVERWRITES];
    int count = 0;
    for (int i = 0; i < inputs->count; i++) {
        const Buffer *input = inputs->items[i].buffer;
        if (!can_share_memory(procedure, output, &inputs->items[i])) {
            continue;
        }
        if (count < MAX_OVERWRITES) {
            kept[count++] = input;
            continue;
        }
        int earliest = 0;
        for (int j = 1; j < count; j++) {
            earliest = kept[j]->last_step < kept[earliest]->last_step ? j : earliest;
        }
        kept[earliest] = input->last_step > kept[earliest]->last_step ? input : kept[earliest];
    }
    for (int i = 0; i < count; i++) {
        const Overwrite overwrite = {output->buffer->feature, kept[i]->feature};
        LIST_PUSH(procedure->overwrites, overwrite);
    }
}

static void find_overwrites(Procedure *procedure)
{
    const Graph *graph = procedure->graph;
    ArgumentList inputs = {0};
    for (int i = 0; i < procedure->buffers.count; i++) {
        Argument argument = {.buffer = procedure->buffers.items[i]};
        const int feature = argument.buffer->feature;
        if (argument.buffer->kind == BUFFER_INPUT) {
            argument.elements = shape_elements(&graph->inputs.items[feature]->shape);
            LIST_PUSH(inputs, argument);
        } else if (argument.buffer->kind == BUFFER_OUTPUT) {
            argument.elements = shape_elements(&graph->body->results.items[feature]->shape);
            find_overwrites_of(procedure, &argument, &inputs);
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
