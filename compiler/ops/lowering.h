/* The driver's state, for the ops that bind variables or hold blocks. */
#ifndef MILC_OPS_LOWERING_H
#define MILC_OPS_LOWERING_H

#include "ops/table.h"

enum {
    DEFAULT_BOUND = 1024,
};

typedef LIST(Value *) ValueList;

typedef struct Lowering {
    Graph *graph;
    const Options *options;
    OpTable table;
    Value **values;     /* by MilVariable.index */
    ValueList states;   /* each one's node is its contents at this point of the program */
    int64_t data_bound; /* for an extent that comes from data */
    int64_t ops_left;   /* limits how often blocks are lowered on trial */
} Lowering;

/* The shape of each input of the graph's function, with its size variables (inputs.c). */
const Shape *input_shapes(Graph *graph);
void require_enumerated_shapes(Graph *graph, const Shape *shapes);

/* Checks the operands against the row (signature.c). */
void check_signature(const Op *op);

/* Returns what the block does. Its inputs must be bound. */
ValueList lower_block(Lowering *lowering, const MilBlock *block);

/* NULL if absent. */
const MilArgument *op_argument(const Op *op, const char *name);
Value *binding_value(const Op *op, const MilBinding *binding);

/* As value_tensor, but NULL if the value is not a tensor that can be computed with. */
Node *value_node(Graph *graph, Value *value);
/* For messages: "x ('mel', fp16[1, 32, 300])". */
const char *value_describe(const char *parameter, const Value *value);

/* A copy of a tensor or list under the type that `variable` is declared with, which must fit. */
Value *value_as_declared(const Op *op, Value *value, const MilVariable *variable);
void op_set_value(Op *op, int index, Value *value);
void op_set_literal(Op *op, const MilValue *literal);

/* The bound for each of `axes` extents of one tensor that come from data. */
int64_t op_data_bound(const Op *op, int axes);
/* Whether such extents need none, as a tensor with all of them at `upper` is of a useful size. */
bool extents_are_bounded(int64_t upper, int axes);

#endif
