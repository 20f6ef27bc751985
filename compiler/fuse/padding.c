/* Zeros padded onto the input of a convolution become the window's own padding. */
#include "fuse/rewrite.h"

static bool is_zeros(const Node *node)
{
    double number = 0;
    return node_is_number(node, &number) && number == 0;
}

/* The one part of a concatenation that is not zeros, or NULL; and how many zeros precede it. */
static Node *padded_part(const Node *node, Size *before)
{
    Node *part = NULL;
    *before = size_of(0);
    for (int i = 0; i < node->inputs.count; i++) {
        Node *input = operand(node, i);
        if (!is_zeros(input)) {
            if (part) {
                return NULL;
            }
            part = input;
        } else if (!part) {
            *before = size_add(*before, input->shape.dims[node->as.axis]);
        }
    }
    return part;
}

Node *fuse_padding(const Rewrite *rewrite, Node *node)
{
    (void)rewrite;
    if (node->kind != NODE_CONVOLVE) {
        return NULL;
    }
    const Node *transpose = operand(node, 0)->kind == NODE_TRANSPOSE ? operand(node, 0) : NULL;
    Node *const padded = operand(transpose ? transpose : node, 0);
    int axis_in_window[MAX_RANK];
    for (int i = 0; i < padded->shape.rank; i++) {
        axis_in_window[transpose ? transpose->as.permutation[i] : i] = i - 1;
    }

    Window window = *node->as.sliding.window;
    Node *x = padded;
    while (x->kind == NODE_CONCAT) {
        const int axis = axis_in_window[x->as.axis];
        Size before = {0};
        Node *part = padded_part(x, &before);
        if (!part || axis < 0 || axis >= window.rank) {
            break;
        }
        window.axes[axis].before = size_add(window.axes[axis].before, before);
        x = part;
    }
    if (x == padded) {
        return NULL;
    }
    return node_convolve(transpose ? node_view_like(x, transpose) : x, operand(node, 1),
                         operand(node, 2), &window, node->as.sliding.groups);
}
