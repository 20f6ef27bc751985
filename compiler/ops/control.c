/* cond and while_loop. Where a `?` size might change, the blocks are first lowered on trial, to
 * learn whether it does. States that the blocks write are carried along with the values. */
#include "ops/carry.h"

static const MilBlock *block_of(const Op *op, int index)
{
    return op->mil->blocks.items[index];
}

static void check_block(const Op *op, int index, int inputs, int outputs)
{
    const MilBlock *block = block_of(op, index);
    if (block->inputs.count != inputs || block->outputs.count != outputs) {
        op_fail(op, NULL, "block %d takes %d values and returns %d, but must take %d and return %d",
                index + 1, block->inputs.count, block->outputs.count, inputs, outputs);
    }
}

/* States. */

/* A state is written by the ops that take it along with data. */
static bool may_write(const Lowering *lowering, const MilBlock *block, const Value *state)
{
    for (int i = 0; i < block->ops.count; i++) {
        const MilOp *op = block->ops.items[i];
        for (int j = 0; op->arguments.count > 1 && j < op->arguments.count; j++) {
            const MilArgument *argument = &op->arguments.items[j];
            const MilVariable *variable =
                argument->bindings.count > 0 ? argument->bindings.items[0].variable : NULL;
            if (variable && variable->type->kind == MIL_STATE) {
                const Value *named = lowering->values[variable->index];
                if (!named || named == state) {
                    return true;
                }
            }
        }
        for (int j = 0; j < op->blocks.count; j++) {
            if (may_write(lowering, op->blocks.items[j], state)) {
                return true;
            }
        }
    }
    return false;
}

static ValueList written_states(const Op *op)
{
    const Lowering *lowering = op->lowering;
    ValueList written = {0};
    for (int i = 0; i < lowering->states.count; i++) {
        Value *state = lowering->states.items[i];
        if (may_write(lowering, block_of(op, 0), state) ||
            may_write(lowering, block_of(op, 1), state)) {
            LIST_PUSH(written, state);
        }
    }
    return written;
}

static NodeList nodes_with_room(int count)
{
    return (NodeList){NEW_ARRAY(Node *, count), count, count};
}

static NodeList state_contents(ValueList states)
{
    const NodeList contents = nodes_with_room(states.count);
    for (int i = 0; i < states.count; i++) {
        contents.items[i] = states.items[i]->node;
    }
    return contents;
}

static void set_state_contents(ValueList states, Node *const *contents)
{
    for (int i = 0; i < states.count; i++) {
        states.items[i]->node = contents[i];
    }
}

/* What a loop or branch carries: the states that it writes, then values. */
typedef struct {
    ValueList states;
    Carrier *carriers;
    int count;
} Cargo;

static NodeList pack_cargo(const Op *op, const Cargo *cargo, ValueList values)
{
    NodeList nodes = state_contents(cargo->states);
    for (int i = 0; i < cargo->count; i++) {
        carrier_pack(op, &cargo->carriers[i], values.items[i], &nodes);
    }
    return nodes;
}

static ValueList unpack_cargo(const Op *op, const Cargo *cargo, Node *const *nodes)
{
    set_state_contents(cargo->states, nodes);
    Node *const *rest = nodes + cargo->states.count;
    const ValueList values = {NEW_ARRAY(Value *, cargo->count), cargo->count, cargo->count};
    for (int i = 0; i < cargo->count; i++) {
        values.items[i] = carrier_unpack(op, &cargo->carriers[i], &rest);
    }
    return values;
}

static Cargo cargo_of(ValueList states, ValueList values)
{
    const Cargo cargo = {states, NEW_ARRAY(Carrier, values.count), values.count};
    for (int i = 0; i < values.count; i++) {
        cargo.carriers[i] = carrier_of(values.items[i]);
    }
    return cargo;
}

static bool widen_cargo(const Op *op, const Cargo *cargo, ValueList values)
{
    bool changed = false;
    for (int i = 0; i < cargo->count; i++) {
        changed |= carrier_widen(op, &cargo->carriers[i], values.items[i]);
    }
    return changed;
}

static bool any_flexible(const MilVariableList *variables)
{
    for (int i = 0; i < variables->count; i++) {
        if (type_is_flexible(variables->items[i]->type)) {
            return true;
        }
    }
    return false;
}

/* Trials. */

/* What to restore once nodes have gone into a block that is not part of the graph. */
typedef struct {
    Block *block;
    NodeList contents;
} Trial;

static Trial trial_begin(const Op *op)
{
    Graph *graph = op->graph;
    const Trial trial = {graph->current, state_contents(op->lowering->states)};
    graph->current = NEW(Block);
    graph->current->parent = trial.block;
    return trial;
}

static void trial_end(const Op *op, const Trial *trial)
{
    op->graph->current = trial->block;
    set_state_contents(op->lowering->states, trial->contents.items);
}

/* Branches. */

static ValueList lower_side(const Op *op, int side)
{
    const ValueList values = lower_block(op->lowering, block_of(op, side));
    for (int i = 0; i < values.count; i++) {
        values.items[i] = value_as_declared(op, values.items[i], op->mil->outputs.items[i]);
    }
    return values;
}

static ValueList try_side(const Op *op, int side)
{
    const Trial trial = trial_begin(op);
    const ValueList values = lower_side(op, side);
    trial_end(op, &trial);
    return values;
}

static ValueList lower_both_sides(const Op *op, Node *condition)
{
    const ValueList states = written_states(op);
    const NodeList before = state_contents(states);
    const bool flexible = any_flexible(&op->mil->outputs);
    Cargo cargo = {0};
    if (flexible) {
        cargo = cargo_of(states, try_side(op, 0));
        widen_cargo(op, &cargo, try_side(op, 1));
    }

    Node *branch = branch_begin(condition);
    const ValueList values = lower_side(op, 0);
    if (!flexible) {
        cargo = cargo_of(states, values);
    }
    const NodeList first = pack_cargo(op, &cargo, values);
    branch_else(branch, first.items, first.count);
    set_state_contents(states, before.items);
    const NodeList second = pack_cargo(op, &cargo, lower_side(op, 1));
    return unpack_cargo(op, &cargo, branch_end(branch, second.items));
}

static void lower_cond(Op *op)
{
    check_block(op, 0, 0, op_result_count(op));
    check_block(op, 1, 0, op_result_count(op));
    Node *condition = op_scalar(op, "pred");
    const Size *known = node_known_sizes(condition);
    const ValueList results = known && size_is_constant(*known)
                                  ? lower_side(op, known->constant ? 0 : 1)
                                  : lower_both_sides(op, condition);
    for (int i = 0; i < results.count; i++) {
        op_set_value(op, i, results.items[i]);
    }
}

/* Loops. */

enum {
    TEST_BLOCK,
    BODY_BLOCK,
};

/* A value that the body returns as it came need not be carried, and stays what it is. */
static bool is_invariant(const Op *op, int index)
{
    const MilBlock *body = block_of(op, BODY_BLOCK);
    return body->outputs.items[index] == body->inputs.items[index];
}

static Value *initial_value(const Op *op, int index, const MilVariable *variable)
{
    Value *value = op_value_at(op, "loop_vars", index);
    const bool stays_state = value->type->kind == MIL_STATE && variable->type->kind == MIL_STATE;
    return stays_state ? value : value_as_declared(op, value, variable);
}

/* Gives each of `variables` its initial value if that never changes, or else the next carried. */
static void bind_loop_values(const Op *op, const MilVariableList *variables, ValueList carried)
{
    int next = 0;
    for (int i = 0; i < variables->count; i++) {
        const MilVariable *variable = variables->items[i];
        Value *value = is_invariant(op, i) ? initial_value(op, i, variable)
                                           : value_as_declared(op, carried.items[next++], variable);
        op->lowering->values[variable->index] = value;
    }
}

/* Those of a loop's values that change, under the types that the body takes. */
static ValueList changing_values(const Op *op, ValueList values)
{
    const MilVariableList *parameters = &block_of(op, BODY_BLOCK)->inputs;
    ValueList changing = {0};
    for (int i = 0; i < values.count; i++) {
        if (!is_invariant(op, i)) {
            Value *value = value_as_declared(op, values.items[i], parameters->items[i]);
            LIST_PUSH(changing, value);
        }
    }
    return changing;
}

static ValueList lower_loop_block(const Op *op, int index, const Cargo *cargo, NodeList parameters)
{
    const MilBlock *block = block_of(op, index);
    bind_loop_values(op, &block->inputs, unpack_cargo(op, cargo, parameters.items));
    return lower_block(op->lowering, block);
}

static void lower_loop_test(const Op *op, Node *loop, const Cargo *cargo, NodeList parameters)
{
    Node *condition =
        value_tensor(op, lower_loop_block(op, TEST_BLOCK, cargo, parameters).items[0]);
    if (condition->dtype != DTYPE_BOOL || !size_is(shape_elements(&condition->shape), 1)) {
        op_fail(op, NULL, "the condition is %s, but must be one bool", node_type_string(condition));
    }
    for (int i = 0; i < cargo->states.count; i++) {
        if (cargo->states.items[i]->node != parameters.items[i]) {
            op_fail(op, NULL, "the condition writes the state '%s'; do that in the body",
                    cargo->states.items[i]->name);
        }
    }
    loop_test(loop, condition);
}

/* Lowers the loop up to the end of its body, and returns the next values. */
static ValueList lower_round(const Op *op, const Cargo *cargo, ValueList initial, Node **loop)
{
    const NodeList packed = pack_cargo(op, cargo, initial);
    *loop = loop_begin(op->graph, packed.items, packed.count);
    const NodeList parameters = nodes_with_room(packed.count);
    for (int i = 0; i < packed.count; i++) {
        parameters.items[i] = loop_value(*loop, i);
    }
    lower_loop_test(op, *loop, cargo, parameters);
    return changing_values(op, lower_loop_block(op, BODY_BLOCK, cargo, parameters));
}

static void lower_while_loop(Op *op)
{
    const int count = op_count(op, "loop_vars");
    check_block(op, TEST_BLOCK, count, 1);
    check_block(op, BODY_BLOCK, count, count);
    if (op_result_count(op) != count) {
        op_fail(op, NULL, "%d results are declared, but the op gives %d", op_result_count(op),
                count);
    }
    ValueList operands = {0};
    for (int i = 0; i < count; i++) {
        LIST_PUSH(operands, op_value_at(op, "loop_vars", i));
    }
    const ValueList initial = changing_values(op, operands);
    const Cargo cargo = cargo_of(written_states(op), initial);

    Node *loop = NULL;
    bool unsettled = any_flexible(&block_of(op, BODY_BLOCK)->inputs);
    while (unsettled) {
        const Trial trial = trial_begin(op);
        unsettled = widen_cargo(op, &cargo, lower_round(op, &cargo, initial, &loop));
        trial_end(op, &trial);
    }
    const NodeList next = pack_cargo(op, &cargo, lower_round(op, &cargo, initial, &loop));
    bind_loop_values(op, &op->mil->outputs, unpack_cargo(op, &cargo, loop_end(loop, next.items)));
}

static const OpRow rows[] = {
    {.name = "cond",
     .parameters = PARAMETERS({"pred", T_BOOL, P_REQUIRED}),
     .blocks = 2,
     .lower = lower_cond},
    {.name = "while_loop",
     .parameters = PARAMETERS({"loop_vars", T_DATA | T_LIST | T_STATE, P_VARIADIC}),
     .blocks = 2,
     .lower = lower_while_loop},
};

const OpFamily control_ops = {"Control flow", rows, COUNT_OF(rows)};
