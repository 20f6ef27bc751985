/* State. A state's Value holds the node of its current contents, so a write makes no node. */
#include "ops/op.h"

static void lower_read_state(Op *op)
{
    op_return(op, op_value(op, "input")->node);
}

static Node *write_state(const Op *op, const char *state_name, const char *data_name)
{
    Value *state = op_value(op, state_name);
    Node *data = op_tensor(op, data_name);
    state->node = op_with_shape(op, data_name, data, state->node->shape);
    return state->node;
}

static void lower_write_state(Op *op)
{
    write_state(op, "input", "data");
}

/* How a converter spells a write followed by a read. */
static void lower_update_state(Op *op)
{
    op_return(op, write_state(op, "state", "value"));
}

static const OpRow rows[] = {
    {.name = "read_state",
     .since = OPSET_IOS18,
     .parameters = PARAMETERS({"input", T_STATE, P_REQUIRED}),
     .lower = lower_read_state},
    {.name = "write_state",
     .since = OPSET_IOS18,
     .parameters = PARAMETERS({"input", T_STATE, P_ALIKE}, {"data", T_DATA, P_ALIKE}),
     .lower = lower_write_state},
    {.name = "coreml_update_state",
     .since = OPSET_IOS18,
     .parameters = PARAMETERS({"state", T_STATE, P_ALIKE}, {"value", T_DATA, P_ALIKE}),
     .lower = lower_update_state},
};

const OpFamily state_ops = {"State", rows, COUNT_OF(rows)};
