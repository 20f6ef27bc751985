/* Describing pooling and depthwise convolution to the runtime. */
#include "steps/sliding.h"

#include "../../runtime/steps/window.h"

/* The kernels work along the last axis, so it should not be one that a 1-D model was padded with.
 */
static void describe_window(Step *step, const Sliding *sliding)
{
    Window window = *sliding->window;
    while (window.rank > 1) {
        const WindowAxis *last = &window.axes[window.rank - 1];
        if (!size_is(sliding->input_shape->dims[window.rank], 1) || !size_is(last->output, 1) ||
            !size_is(last->kernel, 1) || !size_is(last->before, 0)) {
            break;
        }
        window.rank--;
    }
    step_window(step, &window, sliding->input_shape);
}

static const char *window_string(const Window *window)
{
    const char *text = size_string(window->axes[0].kernel);
    for (int i = 1; i < window->rank; i++) {
        text = string_format("%sx%s", text, size_string(window->axes[i].kernel));
    }
    return string_format("window of %s", text);
}

static int64_t count_operations(const Sliding *sliding)
{
    Size count = shape_elements(&sliding->result.output.shape);
    for (int i = 0; i < sliding->window->rank; i++) {
        count = size_mul(count, sliding->window->axes[i].kernel);
    }
    return size_upper(size_times(count, sliding->weights ? 2 : 1));
}

void describe_sliding(Step *step, const Sliding *sliding, const Options *options)
{
    const Shape *shape = sliding->input_shape;
    step->kernel = sliding->weights ? "depthwise" : "pool";
    step_size(step, "images", shape->dims[0]);
    step_size(step, "channels", shape->dims[shape->rank - 1]);
    step_flag(step, "largest", !sliding->weights && sliding->largest);
    step_flag(step, "has_bias", sliding->bias != NULL);
    describe_window(step, sliding);
    step_view(step, "input", &sliding->input, ACCESS_READ);
    if (sliding->weights) {
        step_view(step, "weights", sliding->weights, ACCESS_READ);
    }
    if (sliding->bias) {
        step_view(step, "bias", sliding->bias, ACCESS_READ);
    }
    step_result(step, &sliding->result);

    const int own = sliding->weights ? MILRT_DEPTHWISE_STRIPS : MILRT_POOL_STRIPS;
    const int strips = sliding->result.finish.strips > own ? sliding->result.finish.strips : own;
    step->scratch_bytes = strips * target_strip(&options->target) * (int64_t)sizeof(float);
    step->detail = window_string(sliding->window);
    step->operations = count_operations(sliding);
}
