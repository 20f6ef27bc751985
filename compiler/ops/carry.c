/* Padding values whose extents change, so that loops and branches can carry them. */
#include "ops/carry.h"

bool type_is_flexible(const MilType *type)
{
    return type->kind == MIL_LIST || mil_type_elements(type) == MIL_UNKNOWN;
}

Carrier carrier_of(const Value *value)
{
    return (Carrier){
        .shape = value->node->shape,
        .is_list = value->type->kind == MIL_LIST,
        .has_length = value->length != NULL,
    };
}

static int64_t larger_bound(Size a, Size b)
{
    return size_upper(a) > size_upper(b) ? size_upper(a) : size_upper(b);
}

static int count_axes(AxisSet axes)
{
    int count = 0;
    for (int axis = 0; axis < MAX_RANK; axis++) {
        count += (axes & AXIS(axis)) != 0;
    }
    return count;
}

static void widen_axis(const Op *op, Carrier *carrier, int axis, Size extent)
{
    Size *room = &carrier->shape.dims[axis];
    if (carrier->varying & AXIS(axis)) {
        if (size_upper(extent) > size_upper(*room)) {
            const int64_t bound = op_data_bound(op, count_axes(carrier->varying));
            *room = size_of(larger_bound(*room, size_of(bound)));
        }
    } else if (size_same(*room, extent)) {
        return;
    } else if (carrier->is_list && axis == 0) {
        *room = size_of(larger_bound(*room, extent));
        carrier->has_length = true;
    } else if (carrier->is_list && size_is(*room, 0) && !size_is_from_data(extent)) {
        *room = extent; /* the first write settles the shape of a list's elements */
    } else {
        *room = size_of(larger_bound(*room, extent));
        carrier->varying |= AXIS(axis);
    }
}

bool carrier_widen(const Op *op, Carrier *carrier, const Value *value)
{
    const Carrier before = *carrier;
    for (int axis = 0; axis < carrier->shape.rank; axis++) {
        widen_axis(op, carrier, axis, value->node->shape.dims[axis]);
    }
    carrier->has_length |= value->length != NULL;
    return carrier->varying != before.varying || carrier->has_length != before.has_length ||
           !shape_same(&carrier->shape, &before.shape);
}

void carrier_pack(const Op *op, const Carrier *carrier, const Value *value, NodeList *nodes)
{
    const Shape *shape = &value->node->shape;
    for (int axis = 0; axis < shape->rank; axis++) {
        const Size room = carrier->shape.dims[axis];
        OP_REQUIRE(op, size_less_equal(shape->dims[axis], room), FAULT_SHAPE, NULL,
                   "'%s' grows to %s along axis %d, beyond the default bound of %s", value->name,
                   size_string(shape->dims[axis]), axis, size_string(room));
    }
    Node *padded = fit_shape(value->node, carrier->shape);
    LIST_PUSH(*nodes, padded);
    for (int axis = 0; axis < shape->rank; axis++) {
        if (carrier->varying & AXIS(axis)) {
            Node *extent = node_size(op->graph, shape->dims[axis]);
            LIST_PUSH(*nodes, extent);
        }
    }
    if (carrier->has_length) {
        Node *length = value->length ? value->length : node_size(op->graph, shape->dims[0]);
        LIST_PUSH(*nodes, length);
    }
}

static Node *next_node(Node *const **nodes)
{
    return *(*nodes)++;
}

Value *carrier_unpack(const Op *op, const Carrier *carrier, Node *const **nodes)
{
    Value *value = NEW(Value);
    value->node = next_node(nodes);
    for (int axis = 0; axis < carrier->shape.rank; axis++) {
        if (carrier->varying & AXIS(axis)) {
            const Size stored = node_to_sizes(next_node(nodes))[0];
            const int64_t room = carrier->shape.dims[axis].constant;
            const Size extent = graph_bound(op->graph, stored, 0, room, FAULT_SHAPE);
            value->node = node_slice_axis(value->node, axis, size_of(0), extent, 1);
        }
    }
    value->length = carrier->has_length ? next_node(nodes) : NULL;
    const MilType type = {.kind = carrier->is_list ? MIL_LIST : MIL_TENSOR};
    value->type = duplicate(&type, sizeof type);
    return value;
}
