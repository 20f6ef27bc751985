#include "graph/operator.h"

#include <stddef.h>

static const OperatorInfo OPERATORS[OP_COUNT] = {
    [OP_ABS] = {.name = "abs", .for_floats = "abs"},
    [OP_SQRT] = {.name = "sqrt", .for_floats = "sqrt"},
    [OP_EXP] = {.name = "exp", .for_floats = "exp"},
    [OP_LOG] = {.name = "log", .for_floats = "log"},
    [OP_ERF] = {.name = "erf", .for_floats = "erf"},
    [OP_FLOOR] = {.name = "floor", .for_floats = "floor"},
    [OP_CEIL] = {.name = "ceil", .for_floats = "ceil"},
    [OP_RINT] = {.name = "rint", .for_floats = "rint"},
    [OP_TANH] = {.name = "tanh", .for_floats = "tanh"},
    [OP_SIGMOID] = {.name = "sigmoid", .for_floats = "sigmoid"},
    [OP_SILU] = {.name = "silu", .for_floats = "silu"},
    [OP_GELU] = {.name = "gelu", .for_floats = "gelu"},
    [OP_GELU_TANH] = {.name = "gelu_tanh", .for_floats = "gelu_tanh"},
    [OP_SOFTPLUS] = {.name = "softplus", .for_floats = "softplus"},
    [OP_SIN] = {.name = "sin", .for_floats = "sin"},
    [OP_COS] = {.name = "cos", .for_floats = "cos"},
    [OP_TAN] = {.name = "tan", .for_floats = "tan"},
    [OP_ASIN] = {.name = "asin", .for_floats = "asin"},
    [OP_ACOS] = {.name = "acos", .for_floats = "acos"},
    [OP_ATAN] = {.name = "atan", .for_floats = "atan"},
    [OP_SINH] = {.name = "sinh", .for_floats = "sinh"},
    [OP_COSH] = {.name = "cosh", .for_floats = "cosh"},
    [OP_ATANH] = {.name = "atanh", .for_floats = "atanh"},
    [OP_HASH] = {.name = "hash", .for_integers = "hash_int"},
    [OP_ROUND_F16] = {.name = "round_f16", .for_floats = "round_f16"},
    [OP_TO_INT] = {.name = "to_int", .for_floats = "to_int"},
    [OP_TO_FLOAT] = {.name = "to_float", .for_integers = "to_float"},
    [OP_RETYPE] = {.name = "retype"},
    [OP_ADD] = {"add", "add", "add_int", "add_number", .commutes = true},
    [OP_SUB] = {.name = "sub", .for_floats = "sub", .for_integers = "sub_int"},
    [OP_MUL] = {"mul", "mul", "mul_int", "mul_number", .commutes = true},
    [OP_DIV] = {.name = "div", .for_floats = "div", .for_integers = "div_int"},
    [OP_MIN] = {"min", "min", "min_int", "min_number", .commutes = true},
    [OP_MAX] = {"max", "max", "max_int", "max_number", .commutes = true},
    [OP_POW] = {.name = "pow", .for_floats = "pow", .for_integers = "pow_int"},
    [OP_EQUAL] = {"equal", "equal", "equal_int", .commutes = true, .compares = true},
    [OP_NOT_EQUAL] = {"not_equal", "not_equal", "not_equal_int", .commutes = true,
                      .compares = true},
    [OP_LESS] = {"less", "less", "less_int", .compares = true},
    [OP_LESS_EQUAL] = {"less_equal", "less_equal", "less_equal_int", .compares = true},
    [OP_FLOOR_DIV] = {.name = "floor_div", .for_integers = "floor_div_int"},
    [OP_LEAKY_RELU] = {.name = "leaky_relu", .with_number = "leaky_relu"},
    [OP_SELECT] = {.name = "select", .for_floats = "select", .for_integers = "select"},
    [OP_REPLACE] = {.name = "replace"},
};

const OperatorInfo *operator_info(Operator op)
{
    return &OPERATORS[op];
}

const char *operator_routine(Operator op, bool floats)
{
    return floats ? OPERATORS[op].for_floats : OPERATORS[op].for_integers;
}
