/* The elementwise operators, and the runtime routines that carry them out. */
#ifndef MILC_GRAPH_OPERATOR_H
#define MILC_GRAPH_OPERATOR_H

#include <stdbool.h>

typedef enum {
    /* One float. */
    OP_ABS,
    OP_SQRT,
    OP_EXP,
    OP_LOG,
    OP_ERF,
    OP_FLOOR,
    OP_CEIL,
    OP_RINT,
    OP_TANH,
    OP_SIGMOID,
    OP_SILU,
    OP_GELU,
    OP_GELU_TANH,
    OP_SOFTPLUS,
    OP_SIN,
    OP_COS,
    OP_TAN,
    OP_ASIN,
    OP_ACOS,
    OP_ATAN,
    OP_SINH,
    OP_COSH,
    OP_ATANH,
    /* One integer, scrambled into [0, 2^24). */
    OP_HASH,
    /* Made by node_cast and node_retype. OP_RETYPE keeps the lanes as they are. */
    OP_ROUND_F16,
    OP_TO_INT,
    OP_TO_FLOAT,
    OP_RETYPE,
    /* Two floats, or two integers or bools. On bools, OP_MIN is `and` and OP_MAX is `or`. */
    OP_ADD,
    OP_SUB,
    OP_MUL,
    OP_DIV, /* truncates integers */
    OP_MIN,
    OP_MAX,
    OP_POW,
    OP_EQUAL,
    OP_NOT_EQUAL,
    OP_LESS,
    OP_LESS_EQUAL,
    /* Two integers. */
    OP_FLOOR_DIV,
    /* A float and a NODE_NUMBER, the slope. */
    OP_LEAKY_RELU,
    /* A bool and two values. */
    OP_SELECT,
    /* For node_scatter alone: the update replaces its target. */
    OP_REPLACE,
    OP_COUNT,
} Operator;

/* Routines are named without their prefix, and are NULL where there is none. */
typedef struct {
    const char *name;
    const char *for_floats;
    const char *for_integers;
    const char *with_number; /* for floats, when the second operand is a number */
    bool commutes;
    bool compares;
} OperatorInfo;

const OperatorInfo *operator_info(Operator op);

/* The routine for operands of one kind. */
const char *operator_routine(Operator op, bool floats);

#endif
