/* Choosing the order of a buffer's axes. A result follows what it is made from, and products
 * write channels last, so most transposes between them disappear. */
#include "layout/context.h"

Order row_major(void)
{
    Order order;
    for (int i = 0; i < MAX_RANK; i++) {
        order.axes[i] = i;
    }
    return order;
}

/* The shortest step that the axis takes, or 0 if it never moves. */
static int64_t finest_stride(const ViewAxis *axis)
{
    int64_t finest = 0;
    for (int i = 0; i < axis->count; i++) {
        const Size stride = axis->factors[i].stride;
        const int64_t longest = size_upper(stride) > 0 ? size_upper(stride) : -size_lower(stride);
        finest = longest > 0 && (finest == 0 || longest < finest) ? longest : finest;
    }
    return finest;
}

/* An axis that never moves stays right behind the one before it. */
Order order_of(const View *view)
{
    Order order = row_major();
    int64_t strides[MAX_RANK];
    for (int axis = 0; view && axis < view->shape.rank; axis++) {
        strides[axis] = finest_stride(&view->axes[axis]);
        if (strides[axis] == 0) {
            strides[axis] = axis > 0 ? strides[axis - 1] : INT64_MAX;
        }
        int place = axis;
        for (; place > 0 && strides[order.axes[place - 1]] < strides[axis]; place--) {
            order.axes[place] = order.axes[place - 1];
        }
        order.axes[place] = axis;
    }
    return order;
}

int move_axes_last(const Order *order, int rank, AxisSet last, Order *result)
{
    *result = row_major();
    int count = 0;
    int split = 0;
    for (int pass = 0; pass < 2; pass++) {
        split = count;
        for (int i = 0; i < rank; i++) {
            if (((last & AXIS(order->axes[i])) != 0) == (pass == 1)) {
                result->axes[count++] = order->axes[i];
            }
        }
    }
    return split;
}

static bool slides_over(const Layout *layout, const Node *node)
{
    const NodeList *users = &layout->usage[node->id].users;
    for (int i = 0; i < users->count; i++) {
        const Node *user = users->items[i];
        if ((user->kind == NODE_CONVOLVE || user->kind == NODE_POOL) &&
            user->inputs.items[0] == node) {
            return true;
        }
    }
    return false;
}

Order order_for_users(const Layout *layout, const Node *node, Order given)
{
    const NodeList *users = &layout->usage[node->id].users;
    for (int i = 0; i < users->count; i++) {
        const Node *user = users->items[i];
        if (user->kind == NODE_TRANSPOSE && slides_over(layout, user)) {
            for (int axis = 0; axis < node->shape.rank; axis++) {
                given.axes[axis] = user->as.permutation[axis];
            }
        }
    }
    return slides_over(layout, node) ? row_major() : given;
}
