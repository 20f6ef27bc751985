/* Calling the model's function, and explaining a call that fails. */
#include "call.h"

#include <string.h>

static void list_flexible_inputs(const milrt_call *call)
{
    for (int i = 0; i < call->function->tensor_count; i++) {
        const milrt_array *array = &call->arrays[i];
        const milrt_tensor *tensor = array->tensor;
        if (tensor->role == MILRT_INPUT && tensor->flexible && array->data) {
            milrt_note("input '%s' is %s here, and may be %s%s", tensor->name,
                       milrt_shape_phrase(array->shape, tensor->rank).text,
                       milrt_tensor_phrase(tensor).text,
                       tensor->enumerated_count > 0 ? "; all inputs make the same choice" : "");
        }
    }
}

static bool explain(const milrt_call *call, milrt_status status)
{
    milrt_error("function '%s' failed: %s", call->function->name, milrt_status_string(status));
    if (status == MILRT_BAD_SHAPE) {
        list_flexible_inputs(call);
    } else if (status == MILRT_BAD_INDEX) {
        milrt_help("check the integer inputs, such as tokens and positions, against their limits");
    } else if (status == MILRT_BAD_CPU) {
        milrt_help("build it again with --target portable");
    }
    return false;
}

bool milrt_invoke(milrt_call *call)
{
    const int count = call->function->tensor_count;
    for (int i = 0; i < count; i++) {
        call->arguments[i].data = call->arrays[i].data;
        memcpy(call->arguments[i].shape, call->arrays[i].shape, sizeof call->arrays[i].shape);
    }
    const milrt_status status = call->function->call(&call->context, call->arguments);
    if (status != MILRT_OK) {
        return explain(call, status);
    }
    for (int i = 0; i < count; i++) {
        memcpy(call->arrays[i].shape, call->arguments[i].shape, sizeof call->arrays[i].shape);
    }
    return true;
}

const milrt_array *milrt_find_output(const milrt_call *call, milrt_meaning meaning)
{
    for (int i = 0; i < call->function->tensor_count; i++) {
        const milrt_tensor *tensor = call->arrays[i].tensor;
        if (tensor->role == MILRT_OUTPUT && tensor->meaning == meaning) {
            return &call->arrays[i];
        }
    }
    return NULL;
}

const char *milrt_label(const milrt_model *model, double position)
{
    return position >= 0 && position < model->label_count ? model->labels[(int)position] : NULL;
}
