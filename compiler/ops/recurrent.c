/* Recurrent layers. The input is projected for all steps at once, and a loop then applies a cell to
 * each step. The projection and the states are fp32, whatever the layer's type. */
#include "ops/op.h"

enum {
    MAX_STATES = 2, /* h, then c */
};

typedef enum {
    ACTIVATION_SIGMOID,
    ACTIVATION_TANH,
    ACTIVATION_SCALED_TANH,
    ACTIVATION_RELU,
    ACTIVATION_LINEAR,
    ACTIVATION_HARD_SIGMOID,
    ACTIVATION_SIGMOID_HARD,
} Activation;

typedef enum {
    DIRECTION_FORWARD,
    DIRECTION_REVERSE,
    DIRECTION_BOTH,
} Direction;

/* One direction of a layer. Rows come in blocks of `hidden`, one for each gate. */
typedef struct {
    const Op *op;
    Size hidden;
    Node *input_weight;
    Node *input_bias; /* this and the last two may be NULL */
    Node *hidden_weight;
    Node *hidden_bias;
    Node *peephole;
} Layer;

typedef struct {
    int gates;
    int states;
    /* Advances `states` by one step, given that step's projected input, [batch, gates * hidden]. */
    void (*advance)(const Layer *layer, Node *driven, Node **states);
} Cell;

/* Cells. */

static Node *activate(const Layer *layer, const char *parameter, Activation fallback, Node *x)
{
    switch ((Activation)op_choice(
        layer->op, parameter,
        CHOICES("sigmoid", "tanh", "scaled_tanh", "relu", "linear", "hard_sigmoid", "sigmoid_hard"),
        (int)fallback)) {
    case ACTIVATION_SIGMOID:
        return node_unary(OP_SIGMOID, x);
    case ACTIVATION_TANH:
    case ACTIVATION_SCALED_TANH:
        return node_unary(OP_TANH, x);
    case ACTIVATION_RELU:
        return node_with_number(OP_MAX, x, 0);
    case ACTIVATION_HARD_SIGMOID:
    case ACTIVATION_SIGMOID_HARD:
        return clamp_between(node_with_number(OP_ADD, node_with_number(OP_MUL, x, 0.2), 0.5), 0, 1);
    case ACTIVATION_LINEAR:
        break;
    }
    return x;
}

static Node *gate(const Layer *layer, Node *x)
{
    return activate(layer, "recurrent_activation", ACTIVATION_SIGMOID, x);
}

static Node *squash(const Layer *layer, Node *x)
{
    return activate(layer, "activation", ACTIVATION_TANH, x);
}

static Node *block_along(const Layer *layer, Node *x, int axis, int block)
{
    return node_slice_axis(x, axis, size_times(layer->hidden, block), layer->hidden, 1);
}

static Node *block_of(const Layer *layer, Node *x, int block)
{
    return block_along(layer, x, x->shape.rank - 1, block);
}

static Node *add_product(Node *driven, Node *h, Node *weight)
{
    return node_binary(OP_ADD, node_matmul(h, weight, NULL), driven);
}

static void advance_rnn(const Layer *layer, Node *driven, Node **states)
{
    states[0] = squash(layer, add_product(driven, states[0], layer->hidden_weight));
}

enum {
    GRU_RESET,
    GRU_CANDIDATE,
    GRU_UPDATE,
    GRU_GATES,
};

/* (1 - update) * candidate + update * h. */
static Node *gru_mix(Node *candidate, Node *update, Node *h)
{
    Node *kept = node_binary(OP_MUL, node_binary(OP_SUB, h, candidate), update);
    return node_binary(OP_ADD, candidate, kept);
}

/* The reset and update blocks of an axis, side by side. */
static Node *gru_gate_blocks(const Layer *layer, Node *x, int axis)
{
    const Shape one_block = shape_with(&x->shape, axis, layer->hidden);
    Node *blocks = node_reshape(x, shape_insert(&one_block, axis, size_of(GRU_GATES)));
    blocks = node_slice_axis(blocks, axis, size_of(GRU_RESET), size_of(2), GRU_UPDATE - GRU_RESET);
    return node_reshape(blocks, shape_with(&x->shape, axis, size_times(layer->hidden, 2)));
}

static void advance_gru(const Layer *layer, Node *driven, Node **states)
{
    Node *h = states[0];
    Node *gate_weight = gru_gate_blocks(layer, layer->hidden_weight, 0);
    Node *gates = gate(layer, add_product(gru_gate_blocks(layer, driven, 1), h, gate_weight));
    Node *reset_h = node_binary(OP_MUL, h, block_of(layer, gates, 0));
    Node *weight = block_along(layer, layer->hidden_weight, 0, GRU_CANDIDATE);
    Node *candidate = add_product(block_of(layer, driven, GRU_CANDIDATE), reset_h, weight);
    candidate = squash(layer, candidate);
    states[0] = gru_mix(candidate, block_of(layer, gates, 1), h);
}

static Node *gru_gate(const Layer *layer, Node *driven, Node *recalled, int block)
{
    Node *from_input = block_of(layer, driven, block);
    return gate(layer, node_binary(OP_ADD, from_input, block_of(layer, recalled, block)));
}

static void advance_gru_reset_after(const Layer *layer, Node *driven, Node **states)
{
    Node *recalled = node_matmul(states[0], layer->hidden_weight, layer->hidden_bias);
    Node *reset = gru_gate(layer, driven, recalled, GRU_RESET);
    Node *candidate = node_binary(OP_MUL, reset, block_of(layer, recalled, GRU_CANDIDATE));
    candidate =
        squash(layer, node_binary(OP_ADD, candidate, block_of(layer, driven, GRU_CANDIDATE)));
    states[0] = gru_mix(candidate, gru_gate(layer, driven, recalled, GRU_UPDATE), states[0]);
}

enum {
    LSTM_INPUT,
    LSTM_FORGET,
    LSTM_OUTPUT,
    LSTM_CELL,
    LSTM_GATES,
};

static Node *lstm_gate(const Layer *layer, Node *sums, int block, Node *c)
{
    Node *sum = block_of(layer, sums, block);
    if (layer->peephole != NULL) {
        Node *peeped = node_binary(OP_MUL, c, block_of(layer, layer->peephole, block));
        sum = node_binary(OP_ADD, sum, peeped);
    }
    return gate(layer, sum);
}

static void advance_lstm(const Layer *layer, Node *driven, Node **states)
{
    Node *sums = add_product(driven, states[0], layer->hidden_weight);
    Node *c = states[1];
    Node *kept = node_binary(OP_MUL, lstm_gate(layer, sums, LSTM_FORGET, c), c);
    Node *added =
        activate(layer, "cell_activation", ACTIVATION_TANH, block_of(layer, sums, LSTM_CELL));
    added = node_binary(OP_MUL, added, lstm_gate(layer, sums, LSTM_INPUT, c));
    c = node_binary(OP_ADD, kept, added);
    if (op_has(layer->op, "clip")) {
        const double clip = op_float(layer->op, "clip", 0);
        c = clamp_between(c, -clip, clip);
    }
    Node *output = lstm_gate(layer, sums, LSTM_OUTPUT, c);
    states[0] = node_binary(OP_MUL, output, squash(layer, c));
    states[1] = c;
}

static const Cell rnn_cell = {1, 1, advance_rnn};
static const Cell gru_cell = {GRU_GATES, 1, advance_gru};
static const Cell gru_reset_after_cell = {GRU_GATES, 1, advance_gru_reset_after};
static const Cell lstm_cell = {LSTM_GATES, 2, advance_lstm};

/* The loop over steps. */

static Node *with_row(Node *sequence, Size position, Node *h)
{
    const Range ranges[] = {
        {position, size_of(1), 1},
        {size_of(0), h->shape.dims[0], 1},
        {size_of(0), h->shape.dims[1], 1},
    };
    return node_update(sequence, insert_axis(node_retype(h, sequence->dtype), 0), ranges);
}

/* The loop carries the states, then the step number, then `sequence` unless that is NULL. */
static Node *loop_over_steps(const Cell *cell, const Layer *layer, Node *driven, Node **states,
                             Node *sequence)
{
    Graph *graph = driven->graph;
    const Size steps = driven->shape.dims[0];
    const int counter = cell->states;
    const int count = counter + (sequence == NULL ? 1 : 2);
    Node *carried[MAX_STATES + 2] = {states[0], states[1]};
    carried[counter] = node_number(graph, DTYPE_INT32, 0);
    carried[counter + 1] = sequence;

    Node *loop = loop_begin(graph, carried, count);
    for (int i = 0; i < count; i++) {
        carried[i] = loop_value(loop, i);
    }
    loop_test(loop, node_binary(OP_LESS, carried[counter], node_size(graph, steps)));
    const Size step = graph_bound(graph, node_to_sizes(carried[counter])[0], 0,
                                  size_upper(steps) - 1, FAULT_INDEX);
    cell->advance(layer, take_position(driven, 0, step), carried);
    if (sequence != NULL) {
        carried[counter + 1] = with_row(carried[counter + 1], step, carried[0]);
    }
    carried[counter] = node_with_number(OP_ADD, carried[counter], 1);
    Node **results = loop_end(loop, carried);

    for (int i = 0; i < cell->states; i++) {
        states[i] = results[i];
    }
    return sequence == NULL ? NULL : results[counter + 1];
}

/* Advances `states` through every step. Returns each h in the order computed, or just the last. */
static Node *run_layer(const Cell *cell, const Layer *layer, Node *x, bool backwards, Node **states)
{
    Node *driven = node_retype(node_matmul(x, layer->input_weight, layer->input_bias), DTYPE_FP32);
    if (backwards) {
        driven = node_reverse(driven, 0);
    }
    const Size steps = x->shape.dims[0];
    Node *sequence = NULL;
    if (size_is(steps, 1)) {
        cell->advance(layer, remove_axes(driven, AXIS(0)), states);
    } else if (op_bool(layer->op, "output_sequence", false)) {
        sequence = node_fill(x->graph, x->dtype, shape_with(&x->shape, 2, layer->hidden), 0);
    }
    if (!size_is(steps, 1) && size_upper(steps) > 0) {
        sequence = loop_over_steps(cell, layer, driven, states, sequence);
    }
    return sequence != NULL ? sequence : insert_axis(node_retype(states[0], x->dtype), 0);
}

/* Operands. */

/* NULL if absent. */
static Node *read_shaped(const Op *op, const char *name, const char *suffix, Shape shape)
{
    const char *full_name = string_format("%s%s", name, suffix);
    Node *operand = op_optional(op, full_name);
    return operand == NULL ? NULL : op_with_shape(op, full_name, operand, shape);
}

static Layer read_layer(const Op *op, const Cell *cell, Size inputs, Size hidden,
                        const char *suffix)
{
    const Size rows = size_times(hidden, cell->gates);
    Layer layer = {.op = op, .hidden = hidden};
    layer.input_weight = read_shaped(op, "weight_ih", suffix, SHAPE(rows, inputs));
    layer.hidden_weight = read_shaped(op, "weight_hh", suffix, SHAPE(rows, hidden));
    if (layer.input_weight == NULL || layer.hidden_weight == NULL) {
        op_fail(op, "direction", "a bidirectional layer needs weight_ih_back and weight_hh_back");
    }
    layer.peephole = read_shaped(op, "peephole", suffix, SHAPE(size_times(hidden, LSTM_CELL)));
    layer.input_bias = read_shaped(op, "input_bias", "", SHAPE(rows));
    Node *bias = read_shaped(op, "bias", suffix, SHAPE(rows));
    if (cell == &gru_reset_after_cell) {
        layer.hidden_bias = bias;
    } else if (layer.input_bias == NULL) {
        layer.input_bias = bias;
    } else if (bias != NULL) {
        layer.input_bias = node_binary(OP_ADD, node_retype(bias, DTYPE_FP32), layer.input_bias);
    }
    return layer;
}

static Node *read_input(const Op *op)
{
    Node *x = op_ranked(op, "x", 3, 3);
    const Size inputs = op_ranked(op, "weight_ih", 2, 2)->shape.dims[1];
    OP_REQUIRE(op, size_equals(x->shape.dims[2], inputs), FAULT_SHAPE, "x",
               "weight_ih expects %s input features, but %s has %s", size_string(inputs),
               op_describe(op, "x"), size_string(x->shape.dims[2]));
    return node_with_extent(x, 2, inputs);
}

static void lower_recurrent(Op *op, const Cell *cell)
{
    static const char *const initial_names[MAX_STATES] = {"initial_h", "initial_c"};
    Node *x = read_input(op);
    const Size hidden = op_ranked(op, "weight_hh", 2, 2)->shape.dims[1];
    const Direction direction =
        (Direction)op_choice(op, "direction",
                             cell == &lstm_cell ? CHOICES("forward", "reverse", "bidirectional")
                                                : CHOICES("forward", "reverse"),
                             DIRECTION_FORWARD);
    const int halves = direction == DIRECTION_BOTH ? 2 : 1;
    const Shape state_shape = SHAPE(x->shape.dims[1], size_times(hidden, halves));

    Node *results[1 + MAX_STATES][2] = {{NULL}};
    for (int half = 0; half < halves; half++) {
        const Layer layer =
            read_layer(op, cell, x->shape.dims[2], hidden, half == 0 ? "" : "_back");
        Node *states[MAX_STATES] = {NULL};
        for (int i = 0; i < cell->states && i < MAX_STATES; i++) {
            Node *initial = read_shaped(op, initial_names[i], "", state_shape);
            states[i] = node_retype(block_of(&layer, initial, half), DTYPE_FP32);
        }
        Node *sequence =
            run_layer(cell, &layer, x, direction == DIRECTION_REVERSE || half == 1, states);
        results[0][half] = half == 0 ? sequence : node_reverse(sequence, 0);
        for (int i = 0; i < cell->states; i++) {
            results[1 + i][half] = node_retype(states[i], x->dtype);
        }
    }
    for (int i = 0; i <= cell->states; i++) {
        op_set_result(op, i, node_concat(results[i], halves, i == 0 ? 2 : 1));
    }
}

static void lower_rnn(Op *op)
{
    lower_recurrent(op, &rnn_cell);
}

static void lower_gru(Op *op)
{
    lower_recurrent(op, op_bool(op, "reset_after", false) ? &gru_reset_after_cell : &gru_cell);
}

static void lower_lstm(Op *op)
{
    lower_recurrent(op, &lstm_cell);
}

/* clang-format off */
#define RECURRENT_PARAMETERS \
    {"x", T_FLOAT, P_REQUIRED}, {"initial_h", T_FLOAT, P_REQUIRED}, \
    {"weight_ih", T_FLOAT, P_CONST}, {"weight_hh", T_FLOAT, P_CONST}, {"bias", T_FLOAT, P_OPTION}, \
    {"direction", T_STRING, P_OPTION}, {"output_sequence", T_BOOL, P_OPTION}, \
    {"activation", T_STRING, P_OPTION}
/* clang-format on */

static const OpRow rows[] = {
    {.name = "rnn", .parameters = PARAMETERS(RECURRENT_PARAMETERS), .lower = lower_rnn},
    {.name = "gru",
     .parameters = PARAMETERS(RECURRENT_PARAMETERS, {"recurrent_activation", T_STRING, P_OPTION},
                              {"reset_after", T_BOOL, P_OPTION | P_FROM_18},
                              {"input_bias", T_FLOAT, P_OPTION | P_FROM_18}),
     .lower = lower_gru},
    {.name = "lstm",
     .parameters = PARAMETERS(
         RECURRENT_PARAMETERS, {"initial_c", T_FLOAT, P_REQUIRED}, {"peephole", T_FLOAT, P_OPTION},
         {"weight_ih_back", T_FLOAT, P_OPTION}, {"weight_hh_back", T_FLOAT, P_OPTION},
         {"bias_back", T_FLOAT, P_OPTION}, {"peephole_back", T_FLOAT, P_OPTION},
         {"clip", T_FLOAT, P_OPTION}, {"recurrent_activation", T_STRING, P_OPTION},
         {"cell_activation", T_STRING, P_OPTION}),
     .lower = lower_lstm},
};

const OpFamily recurrent_ops = {"Recurrent layers", rows, COUNT_OF(rows)};
