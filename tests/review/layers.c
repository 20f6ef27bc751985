#include "review/layers.h"

#include <string.h>

enum {
    LAYER_COUNT = 6,
};

static const char *add_op(Text *body, const char *op, const char *x, int number)
{
    text_format(body, "tensor<fp32, [1, 4]> var_%d = %s(x = %s);\n", number, op, x);
    return string_format("var_%d", number);
}

/* The bias has no name of its own, as when a converter makes one up. */
static const char *add_linear(Text *body, int layer, double change, const char *x, int number)
{
    text_format(body,
                "tensor<fp32, [4, 4]> layers_%d_weight = const()[val = tensor<fp32, [4, 4]>(["
                "[%g, 0.25, 0, 0], [0, 1, -0.25, 0], [0, 0.5, 1, 0], [0.25, 0, 0, -1]])];\n",
                layer, 1 + change);
    text_format(body,
                "tensor<fp32, [4]> const_%d = const()[val = tensor<fp32, [4]>([1, 2, %g, 4])];\n",
                number, 3 + change);
    text_format(body,
                "tensor<fp32, [1, 4]> linear_%d = linear(bias = const_%d, "
                "weight = layers_%d_weight, x = %s);\n",
                number, number, layer, x);
    return string_format("linear_%d", number);
}

const char *layers_mil(Layers layers)
{
    Text body = {0};
    const char *x = "x";
    int number = layers.first_number;
    for (int layer = 0; layer < LAYER_COUNT; layer++) {
        const bool is_third = layer == 2;
        x = add_linear(&body, layer, is_third ? layers.third_weight : 0, x, number++);
        if (!is_third || !layers.lacks_third_relu) {
            x = add_op(&body, "relu", x, number++);
        }
        if (is_third && layers.third_tail) {
            x = add_op(&body, layers.third_tail, x, number++);
        }
    }
    text_format(&body, "tensor<fp32, [1, 4]> y = identity(x = %s);\n", x);
    return mil_main("tensor<fp32, [1, 4]> x", text_string(&body), "y");
}

const char *text_replaced(const char *text, const char *old_part, const char *new_part)
{
    CHECK_CONTAINS(text, old_part);
    Text result = {0};
    for (const char *found = strstr(text, old_part); found; found = strstr(text, old_part)) {
        text_add_bytes(&result, text, (size_t)(found - text));
        text_add(&result, new_part);
        text = found + strlen(old_part);
    }
    text_add(&result, text);
    return text_string(&result);
}
