/* The op table, and what a lowering works with. An op is one row: its name, its opsets, its
 * parameters and the function that lowers it to the primitives of graph/build.h.
 *
 * Before a lowering runs, every operand has been checked against the row. Afterwards each result is
 * checked against its declared type, so a lowering only has to check shapes and values. */
#ifndef MILC_OPS_OP_H
#define MILC_OPS_OP_H

#include "base/options.h"
#include "graph/build.h"
#include "graph/control.h"

/* Rows. */

/* What a parameter takes in any opset: tensors of some dtypes, a list or a state. */
typedef uint32_t TypeSet;

enum {
    T_BOOL = 1 << DTYPE_BOOL,
    T_STRING = 1 << DTYPE_STRING,
    T_FP16 = 1 << DTYPE_FP16,
    T_FP32 = 1 << DTYPE_FP32,
    T_INT32 = 1 << DTYPE_INT32,
    T_UINT32 = 1 << DTYPE_UINT32,
    T_UINT8 = 1 << DTYPE_UINT8,
    T_BYTE = 1 << DTYPE_INT8 | T_UINT8,
    T_SMALL = T_BYTE | 1 << DTYPE_INT16 | 1 << DTYPE_UINT16,
    T_INDEX = T_INT32 | T_SMALL,
    T_INTEGER = T_INDEX | T_UINT32,
    T_FLOAT = T_FP16 | T_FP32,
    T_NUMBER = T_FLOAT | T_INT32,
    T_DATA = T_NUMBER | T_SMALL | T_BOOL, /* all that a computed tensor can be */
    T_TENSOR = (1 << DTYPE_COUNT) - 1,
    T_LIST = 1 << DTYPE_COUNT,
    T_STATE = T_LIST << 1,
};

enum {
    P_REQUIRED = 0,
    P_OPTIONAL = 1 << 0,
    P_CONST = 1 << 1,
    P_OPTION = P_CONST | P_OPTIONAL,
    P_VARIADIC = 1 << 2,
    P_ALIKE = 1 << 3, /* all operands with this flag have one dtype */
    P_FROM_16 = 1 << 4,
    P_FROM_17 = 1 << 5,
    P_FROM_18 = 1 << 6,
};

typedef struct {
    const char *name;
    TypeSet types;
    unsigned flags;
} Parameter;

/* PARAMETERS({"x", T_FLOAT, P_REQUIRED}, {"axis", T_INT32, P_OPTION}) */
#define PARAMETERS(...) ((const Parameter[]){__VA_ARGS__, {NULL, 0, 0}})

typedef struct Op Op;

/* Written with designated initializers. An op whose parameters change much has a row for each
 * range of opsets. */
typedef struct {
    const char *name;
    Opset since;                 /* 0 for the first */
    Opset until;                 /* inclusive; 0 for the last */
    const Parameter *parameters; /* ends with a NULL name */
    void (*lower)(Op *op);
    int blocks;
    int variant; /* lets one lowering serve several rows */
} OpRow;

typedef struct {
    const char *title; /* in the manual */
    const OpRow *rows;
    int count;
} OpFamily;

/* Each is defined in the file of its name, as {"Title", rows, COUNT_OF(rows)}. */
extern const OpFamily elementwise_ops, activation_ops, reduction_ops, shape_ops, layout_ops,
    pixel_ops, slicing_ops, indexing_ops, creation_ops, state_ops, control_ops, list_ops;
extern const OpFamily product_ops, convolution_ops, pooling_ops, normalization_ops, recurrent_ops,
    resampling_ops, sorting_ops, random_ops, quantization_ops, compression_ops;

/* The lowering of a row whose variant is an Operator of `x` alone (elementwise.c). */
void lower_unary(Op *op);

/* An op while it is lowered. */

/* What a variable or an inline operand holds. */
typedef struct {
    const MilType *type;
    const char *name;        /* NULL if inline */
    bool constant;           /* inline, or the result of `const` or of a `constexpr_` op */
    const MilValue *literal; /* if inline, or the result of `const` */
    const void *description; /* what a `constexpr_` op hands on to the next */
    Node *node;              /* read it through value_tensor; of a list, its slots */
    Node *length;            /* of a list that can grow: how many slots are in use */
} Value;

struct Op {
    Graph *graph;
    const Options *options;
    const MilOp *mil;
    const OpRow *row;
    Opset opset;
    struct Lowering *lowering;
};

/* Operands (operands.c), which may be arguments or attributes. Those that give no fallback must
 * be present. */

bool op_has(const Op *op, const char *name);
int op_count(const Op *op, const char *name); /* of a variadic operand; 0 if absent */
Value *op_value_at(const Op *op, const char *name, int index);
Value *op_value(const Op *op, const char *name); /* NULL if absent */

/* A constant's node is made on first use. An inline scalar becomes a NODE_NUMBER. */
Node *value_tensor(const Op *op, Value *value);
Node *op_tensor(const Op *op, const char *name);
Node *op_optional(const Op *op, const char *name); /* NULL if absent */
Node *op_tensor_or(const Op *op, const char *name, Dtype dtype, double fallback);
/* An operand of one element, with rank 0. */
Node *op_scalar(const Op *op, const char *name);
NodeList op_tensors(const Op *op, const char *name);
/* As op_optional, but a scalar too stays in the weights: for scales, zero points and biases. */
Node *op_weights(const Op *op, const char *name);

/* These take constants of one element, whose values shape the generated code. */
int64_t op_int(const Op *op, const char *name, int64_t fallback);
int64_t op_positive(const Op *op, const char *name, int64_t fallback);
double op_float(const Op *op, const char *name, double fallback); /* takes integers too */
bool op_bool(const Op *op, const char *name, bool fallback);
const char *op_string(const Op *op, const char *name, const char *fallback);
/* The position of a string among `choices`, which end with NULL. Case is ignored. */
int op_choice(const Op *op, const char *name, const char *const *choices, int fallback);
#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})
/* A string that names one of the `allowed` dtypes. */
Dtype op_dtype(const Op *op, const char *name, TypeSet allowed, Dtype fallback);

/* Exactly `count` constant integers or bools; if absent, `count` times the fallback. */
const int64_t *op_ints(const Op *op, const char *name, int count, int64_t fallback);
/* The number of elements in an operand, which must not depend on the call; 0 if absent. */
int op_length(const Op *op, const char *name);
/* Exactly `count` integers, constant or computed. */
const Size *op_sizes(const Op *op, const char *name, int count);
/* An operand that lists the extents of the first result. Each is bounded by op_extent. */
Shape op_shape(const Op *op, const char *name);

/* Negative axes count back from `rank`. An absent set is all axes. */
int op_axis(const Op *op, const char *name, int rank, int fallback);
AxisSet op_axes(const Op *op, const char *name, int rank);

/* Results (results.c). */

int op_result_count(const Op *op);
const MilType *op_declared(const Op *op, int index);
/* The dtype must be the declared one: use node_retype where the op's rule mixes precisions. */
void op_set_result(Op *op, int index, Node *node);
/* The only result. */
void op_return(Op *op, Node *node);
/* A result of a `constexpr_` op. `node` is NULL if only other such ops can use it. */
void op_set_constant(Op *op, int index, Node *node, const void *description);

/* `extent`, which may come from data, as the extent of `axis` in the first result: the declared
 * number if there is one, or else at least 0 and, if nothing bounds it, at most the default bound.
 * A call in which that does not hold returns FAULT_SHAPE. */
Size op_extent(const Op *op, int axis, Size extent);
/* The same for a count that is not itself an extent. The default bound is the lower, the more
 * `axes` of one tensor take their extents from data. */
Size op_bounded(const Op *op, Size count, int axes);
/* The same for how often a tensor of so many `elements` is repeated. */
Size op_bounded_repeats(const Op *op, Size count, int axes, int64_t elements);
int count_from_data(const Size *sizes, int count);

/* Errors (errors.c), as "kind 'name': message" at the operand, or at the op if `name` is NULL. */

_Noreturn void op_fail(const Op *op, const char *name, const char *pattern, ...) PRINTF_LIKE(3);
/* Fails now if `truth` never holds, and else has a call in which it does not return `fault`.
 * As a macro, it words the message only on failure. */
#define OP_REQUIRE(op, truth, fault, name, ...) \
    (graph_require((op)->graph, truth, fault) ? (void)0 : op_fail(op, name, __VA_ARGS__))
/* `position`, required to be the first of `count` on an axis of size `extent`: else FAULT_INDEX. */
Size op_position(const Op *op, const char *name, Size position, Size count, Size extent);
/* The operand as a tensor, whose rank must lie within the bounds. */
Node *op_ranked(const Op *op, const char *name, int lowest, int highest);
/* Fails if a result of this rank could not be declared. */
void op_check_rank(const Op *op, int64_t rank);
/* `node`, which stands for the operand, with its shape required to be `shape` and spelled so. */
Node *op_with_shape(const Op *op, const char *name, Node *node, Shape shape);
/* For messages: "x ('mel', fp16[1, 32, 300])". */
const char *op_describe(const Op *op, const char *name);

/* Compositions of primitives that several families use (compose.c). */

typedef enum {
    PAD_CONSTANT,
    PAD_REFLECT,
    PAD_REPLICATE,
} PadMode;

/* `filler` is a scalar for PAD_CONSTANT, or NULL for zero. The amounts are not negative. */
Node *pad_axis(Node *x, int axis, Size before, Size after, PadMode mode, Node *filler);
Node *insert_axis(Node *x, int axis);
/* The axes must have extent 1. */
Node *remove_axes(Node *x, AxisSet axes);
/* A vector, or a scalar, shaped to broadcast along `axis` of a tensor of that rank. */
Node *along_axis(Node *vector, int axis, int rank);
/* int32 positions along `axis`, shaped to broadcast against `shape`. */
Node *positions_along(Graph *graph, const Shape *shape, int axis);
/* A negative position counts from the end. */
Size wrap_position(Size position, Size extent);
/* One position of an axis, which is removed. */
Node *take_position(Node *x, int axis, Size position);
/* The shape of `indices` replaces `axis`. An index out of range is FAULT_INDEX. */
Node *gather_axis(Node *x, Node *indices, int axis);
/* y[p] is x at p with the `axis` coordinate replaced by indices[p]. The ranks are equal. */
Node *gather_along_axis(Node *x, Node *indices, int axis);
/* Row numbers in a tensor whose leading `extents` are merged into one axis, or -1 where a
 * coordinate is out of range. `count` coordinates from axis `first` on are given, each of the
 * result's shape; on the other axes, a place's coordinate is its own. */
Node *flat_positions(const Shape *extents, Node *const *coordinates, int first, int count);
/* Replaces axes `first` up to `end` by one. */
Node *merge_axes(Node *x, int first, int end);
/* x cut, or padded with zeros, at the end of each axis. */
Node *fit_shape(Node *x, Shape shape);
/* The int32 position of the first largest or smallest. The axis stays, with extent 1. */
Node *extreme_position(Node *x, int axis, bool smallest);
Node *magnitude_of(Node *x); /* takes integers too */
Node *clamp_between(Node *x, double lower, double upper);

#endif
