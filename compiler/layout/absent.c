/* Optional inputs. One that the caller leaves out is filled with its default, in the arena, just
 * before it is first read. */
#include "layout/context.h"

typedef struct {
    Layout *layout;
    bool *supplied; /* by input */
} Supply;

static void supply(void *context, const Field *field, Buffer *buffer, const View *view)
{
    (void)field;
    (void)view;
    const Supply *state = context;
    Layout *layout = state->layout;
    if (buffer->kind != BUFFER_INPUT || state->supplied[buffer->feature]) {
        return;
    }
    state->supplied[buffer->feature] = true;
    const Feature *feature = &layout->graph->function->inputs.items[buffer->feature];
    if (!feature->optional) {
        return;
    }
    const Node *input = layout->graph->inputs.items[buffer->feature];
    buffer->stand_in = new_buffer(layout, BUFFER_ARENA, buffer->dtype, input);
    Step *test = procedure_add_step(layout->procedure, STEP_IF_ABSENT);
    test->absent = buffer;

    Expression *fill = NEW(Expression);
    fill->root = NEW(Term);
    fill->root->kind = TERM_NUMBER;
    fill->root->is_float = dtype_is_float(buffer->dtype);
    fill->root->number = feature->default_value;
    LIST_PUSH(fill->ops, "default");
    const View to = view_dense(buffer->stand_in, &input->shape, NULL);
    compute(layout, fill, &to, input);
    procedure_add_step(layout->procedure, STEP_END);
}

void supply_absent_inputs(Layout *layout)
{
    Procedure *procedure = layout->procedure;
    Supply state = {layout, NEW_ARRAY(bool, layout->graph->inputs.count)};
    Step *const *steps = procedure->steps.items;
    const int count = procedure->steps.count;
    procedure->steps.items = NULL;
    procedure->steps.count = procedure->steps.capacity = 0;

    /* What a loop or branch reads is supplied before the whole of it. */
    for (int first = 0, end = 0; first < count; first = end) {
        int depth = 0;
        do {
            depth += step_opens_block(steps[end]) - (steps[end]->kind == STEP_END);
            step_visit_buffers(steps[end++], supply, &state);
        } while (depth > 0);
        for (int i = first; i < end; i++) {
            LIST_PUSH(procedure->steps, steps[i]);
        }
    }
}
