/* Where values lie: in new buffers, in the weights, or at home in an output or a concatenation. */
#include "layout/context.h"

#include "graph/build.h"

#include <assert.h>

enum {
    MAX_NESTED_HOMES = 16,
};

void set_view(Layout *layout, const Node *node, const View *view)
{
    layout->placements[node->id].view = duplicate(view, sizeof *view);
    layout->placements[node->id].scope = layout->block;
}

Buffer *new_buffer(Layout *layout, BufferKind kind, Dtype dtype, const Node *like)
{
    int64_t elements = 1;
    int64_t longest = 0; /* which matters if the tensor is empty */
    for (int i = 0; i < like->shape.rank; i++) {
        const int64_t extent = size_upper(like->shape.dims[i]);
        elements *= extent;
        longest = extent > longest ? extent : longest;
    }
    if (elements > MIL_MAX_ELEMENTS || longest > MIL_MAX_ELEMENTS) {
        layout->graph->origin = like->origin;
        graph_fail(layout->graph, "%s has over %d elements%s", node_type_string(like),
                   MIL_MAX_ELEMENTS,
                   shape_is_constant(&like->shape) ? "" : "; narrow the inputs with --shape");
    }
    return procedure_add_buffer(layout->procedure, kind, dtype, dtype_bytes(dtype, elements));
}

View fresh_view(Layout *layout, const Node *node, const Order *order)
{
    Buffer *buffer = new_buffer(layout, BUFFER_ARENA, layout->usage[node->id].storage, node);
    return view_dense(buffer, &node->shape, order->axes);
}

View stored_view(Layout *layout, const Node *node)
{
    Buffer *buffer = new_buffer(layout, BUFFER_WEIGHTS, storable_dtype(node->dtype), node);
    buffer->item = store_add_tensor(layout->store, node, buffer->dtype);
    return view_dense(buffer, &node->shape, NULL);
}

static View source_view(Layout *layout, const Node *node)
{
    if (node->kind == NODE_COMPRESSED) {
        return decode(layout, node, false);
    }
    if (node->kind != NODE_IOTA && node->kind != NODE_SIZE) {
        return stored_view(layout, node);
    }
    View view = view_dense(layout->index, &node->shape, NULL);
    view.offset = node->kind == NODE_SIZE ? node->as.size : size_of(0);
    return view;
}

static bool has_view(const Layout *layout, const Node *node)
{
    const Placement *placement = &layout->placements[node->id];
    return placement->view && block_encloses(placement->scope, layout->block);
}

/* Walks a chain of views without recursion, as a model may make it any length. */
static void place_on_demand(Layout *layout, const Node *node)
{
    LIST(const Node *) path = {0};
    for (; node_is_view(node) && !has_view(layout, node); node = node->inputs.items[0]) {
        LIST_PUSH(path, node);
    }
    View view = has_view(layout, node) ? view_of(layout, node) : source_view(layout, node);
    set_view(layout, node, &view);
    while (path.count > 0) {
        const Node *next = path.items[--path.count];
        if (!view_apply(&view, next)) {
            const Order order = row_major();
            const View copy =
                node->constant ? stored_view(layout, node) : fresh_view(layout, node, &order);
            if (!node->constant) {
                copy_view(layout, &view, &copy, node);
            }
            view = copy;
            view_apply(&view, next);
        }
        node = next;
        set_view(layout, node, &view);
    }
}

View view_of(Layout *layout, const Node *node)
{
    if (!has_view(layout, node)) {
        assert(node_is_placed_on_demand(node));
        place_on_demand(layout, node);
    }
    return *layout->placements[node->id].view;
}

View memory_of(Layout *layout, const Node *node)
{
    const View view = view_of(layout, node);
    if (view.buffer->kind != BUFFER_INDEX) {
        return view;
    }
    const Order order = row_major();
    const View copy = fresh_view(layout, node, &order);
    copy_view(layout, &view, &copy, node);
    set_view(layout, node, &copy);
    return copy;
}

View part_of_assembly(const View *assembly, const Node *concat, int index, Size start)
{
    const int axis = concat->as.axis;
    Range ranges[MAX_RANK];
    ranges_along(&concat->shape, axis,
                 (Range){start, concat->inputs.items[index]->shape.dims[axis], 1}, ranges);
    View part = *assembly;
    view_slice(&part, ranges);
    return part;
}

static bool is_known_from_the_start(const Shape *shape)
{
    bool known = true;
    for (int i = 0; i < shape->rank; i++) {
        known &= !size_is_from_data(shape->dims[i]);
    }
    return known;
}

static bool takes_part_early(const Layout *layout, const Node *concat, const Node *part)
{
    return concat->kind == NODE_CONCAT && concat->block == part->block &&
           layout->usage[concat->id].storage == layout->usage[part->id].storage &&
           is_known_from_the_start(&concat->shape) && is_known_from_the_start(&part->shape);
}

/* The concatenation that a node is written into as soon as it is computed, or NULL. */
static const Node *home_concat(const Layout *layout, const Node *node)
{
    const Usage *usage = &layout->usage[node->id];
    for (int i = 0; usage->output < 0 && i < usage->users.count; i++) {
        if (takes_part_early(layout, usage->users.items[i], node)) {
            return usage->users.items[i];
        }
    }
    return NULL;
}

/* A part that is already somewhere, and larger, would cost more to transpose. */
static Order order_of_parts(const Layout *layout, const Node *concat, const Node *part, Order order)
{
    int64_t largest = part ? size_upper(part->shape.dims[concat->as.axis]) : 0;
    for (int i = 0; i < concat->inputs.count; i++) {
        const Node *other = concat->inputs.items[i];
        const int64_t extent = size_upper(other->shape.dims[concat->as.axis]);
        if (extent > largest && has_view(layout, other) && !node_is_placed_on_demand(other)) {
            largest = extent;
            order = order_of(layout->placements[other->id].view);
        }
    }
    return order_for_users(layout, concat, order);
}

static const View *find_home(Layout *layout, const Node *node, const Order *order, int depth);

static View find_assembly(Layout *layout, const Node *concat, const Node *part, const Order *order,
                          int depth)
{
    Placement *placement = &layout->placements[concat->id];
    if (placement->assembly) {
        return *placement->assembly;
    }
    const Order chosen = order_of_parts(layout, concat, part, *order);
    const View *home = find_home(layout, concat, &chosen, depth);
    const View assembly = home ? *home : fresh_view(layout, concat, &chosen);
    placement->assembly = duplicate(&assembly, sizeof assembly);
    placement->is_home = home != NULL;

    Size start = size_of(0);
    for (int i = 0; i < concat->inputs.count; i++) {
        const Node *input = concat->inputs.items[i];
        if (!layout->placements[input->id].home && home_concat(layout, input) == concat) {
            const View within = part_of_assembly(&assembly, concat, i, start);
            layout->placements[input->id].home = duplicate(&within, sizeof within);
        }
        start = size_add(start, input->shape.dims[concat->as.axis]);
    }
    return assembly;
}

/* Where a node lies if a transpose of it is a part of a concatenation, or NULL. */
static const View *home_of_transposed(Layout *layout, const Node *node, const Order *order,
                                      int depth)
{
    const NodeList *users = &layout->usage[node->id].users;
    for (int i = 0; i < users->count; i++) {
        const Node *user = users->items[i];
        if (user->kind != NODE_TRANSPOSE || user->block != node->block ||
            !home_concat(layout, user)) {
            continue;
        }
        int inverse[MAX_RANK];
        invert_permutation(user->as.permutation, node->shape.rank, inverse);
        Order transposed = *order;
        for (int axis = 0; axis < node->shape.rank; axis++) {
            transposed.axes[axis] = inverse[order->axes[axis]];
        }
        const View *home = find_home(layout, user, &transposed, depth + 1);
        if (home) {
            const View view = view_transpose(home, inverse);
            return duplicate(&view, sizeof view);
        }
    }
    return NULL;
}

static const View *find_home(Layout *layout, const Node *node, const Order *order, int depth)
{
    Placement *placement = &layout->placements[node->id];
    const int output = layout->usage[node->id].output;
    if (placement->home || depth > MAX_NESTED_HOMES) {
        return placement->home;
    }
    const Node *concat = layout->options->unfused ? NULL : home_concat(layout, node);
    /* An fp16 output would cut short what other steps are to read at full width. */
    const Usage *usage = &layout->usage[node->id];
    if (output >= 0 && (usage->users.count == 0 || usage->storage == node->dtype)) {
        const View view = view_dense(layout->outputs[output], &node->shape, NULL);
        placement->home = duplicate(&view, sizeof view);
    } else if (concat) {
        find_assembly(layout, concat, node, order, depth + 1);
    } else if (!layout->options->unfused && output < 0) {
        placement->home = home_of_transposed(layout, node, order, depth);
    }
    return placement->home;
}

const View *home_of(Layout *layout, const Node *node, const Order *order)
{
    return find_home(layout, node, order, 0);
}

View assembly_of(Layout *layout, const Node *concat, const Order *order)
{
    return find_assembly(layout, concat, NULL, order, 0);
}

View destination_of(Layout *layout, const Node *node, const Order *order)
{
    const Order chosen = order_for_users(layout, node, *order);
    const View *home = home_of(layout, node, &chosen);
    layout->placements[node->id].is_home = home != NULL;
    return home ? *home : fresh_view(layout, node, &chosen);
}
