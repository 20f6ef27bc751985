/* The graph of primitives that every MIL op is lowered to: pure, typed SSA in program order.
 * Nodes are made by the functions in build.h and control.h, which also say what each means. */
#ifndef MILC_GRAPH_GRAPH_H
#define MILC_GRAPH_GRAPH_H

#include "base/table.h"
#include "graph/operator.h"
#include "graph/shape.h"
#include "mil/model.h"

typedef struct Node Node;
typedef struct Block Block;
typedef struct Graph Graph;
typedef LIST(Node *) NodeList;

typedef enum {
    /* Sources. */
    NODE_INPUT,
    NODE_STATE,      /* a state's contents when the call starts */
    NODE_PARAMETER,  /* the current value of what a loop carries */
    NODE_LITERAL,    /* a constant from the model */
    NODE_COMPRESSED, /* a constant that stays compressed */
    NODE_NUMBER,     /* a scalar that is written into the C */
    NODE_SIZE,       /* an int32 scalar that holds a Size */
    NODE_IOTA,
    /* Views, which move no data if that can be avoided. */
    NODE_RESHAPE,
    NODE_TRANSPOSE,
    NODE_SLICE,
    NODE_BROADCAST,
    NODE_SLIDE,
    /* Work. */
    NODE_MAP,
    NODE_CONCAT,
    NODE_UPDATE,
    NODE_REDUCE,
    NODE_NORMALIZE,
    NODE_SOFTMAX,
    NODE_SCAN,
    NODE_RANK,
    NODE_GATHER,
    NODE_SCATTER,
    NODE_SUPPRESS,
    NODE_MATMUL,
    NODE_CONVOLVE,
    NODE_POOL,
    NODE_ATTEND,
    /* Control. */
    NODE_READ_SIZE, /* defines a size variable from an int32 scalar */
    NODE_REQUIRE,
    NODE_LOOP,
    NODE_BRANCH,
    NODE_RESULT, /* one of the values that a loop or branch gives */
} NodeKind;

/* The error that a call returns when a requirement does not hold. */
typedef enum {
    FAULT_SHAPE,
    FAULT_INDEX,
} Fault;

/* Along one axis: start, start + step, and so on, `count` times. */
typedef struct {
    Size start;
    Size count;
    int64_t step;
} Range;

/* Output position p and tap j meet input position p * stride + j * dilation - before. */
typedef struct {
    Size output;
    Size kernel;
    Size before; /* may be negative */
    int64_t stride;
    int64_t dilation;
} WindowAxis;

typedef struct {
    int rank; /* 1 to 3 */
    WindowAxis axes[3];
} Window;

/* The MIL op that a node was made for. */
typedef struct {
    const char *op;
    const char *name; /* of its first result */
    Place place;
} Origin;

struct Node {
    NodeKind kind;
    Dtype dtype;
    Shape shape;
    NodeList inputs;
    Graph *graph;
    Block *block;
    const Origin *origin;
    int id; /* below Graph.node_count */
    /* Whether the weights writer can evaluate it: a literal, or a view, map or concat of
     * constants, numbers and iotas, with constant sizes. Nothing that reads a compressed node is.
     */
    bool constant;
    /* What node_is_stored and node_behind_views say of a view, as its chain may be any length. */
    bool stored;
    Node *viewed;
    /* The MIL variable that it is exactly the value of, if any. */
    const char *variable;
    struct KnownSizes *known; /* a cache for known_sizes.c */
    AxisSet axes;             /* REDUCE, NORMALIZE, SOFTMAX, SCAN, RANK */
    union {
        int index;                           /* INPUT, STATE, PARAMETER, RESULT */
        const MilValue *literal;             /* LITERAL */
        const struct Compressed *compressed; /* COMPRESSED */
        double number;                       /* NUMBER */
        Size size;                           /* SIZE, READ_SIZE */
        const int *permutation;              /* TRANSPOSE */
        const Range *ranges;                 /* SLICE, UPDATE: one for each axis */
        Operator op;                         /* MAP, REDUCE, SCATTER */
        int axis;                            /* CONCAT */
        bool ascending;                      /* RANK */
        double scale;                        /* ATTEND */
        struct {
            int axis;
            int64_t step;
        } slide;
        struct {
            bool centered;
            double epsilon;
        } normalize;
        struct {
            const Window *window;
            int64_t groups; /* CONVOLVE */
            bool largest;   /* POOL */
        } sliding;
        struct {
            Size truth;
            Fault fault;
        } require;
        /* A loop's are its test and its body, a branch's its two sides. */
        Block *blocks[2];
    } as;
};

struct Block {
    Block *parent;
    NodeList parameters; /* the two blocks of a loop share them */
    NodeList nodes;
    NodeList results;
};

/* One function. The results of `body` are its outputs, then the final value of each state. */
struct Graph {
    const ModelFunction *function;
    NodeList inputs; /* in the order of the function's features */
    NodeList states;
    Block *body;
    int node_count;
    double given_elements; /* of the literal and compressed nodes */

    /* Where new nodes go, and what they are for. */
    Block *current;
    const Origin *origin;
    Table size_names;
};

Graph *graph_new(const ModelFunction *function);

/* Reports bad input as "op 'name': message" at the current origin. */
_Noreturn void graph_fail(const Graph *graph, const char *pattern, ...) PRINTF_LIKE(2);

/* A node with no inputs yet, not in any block; graph_append completes it. */
Node *graph_node(Graph *graph, NodeKind kind, Dtype dtype, const Shape *shape);
Node *graph_append(Node *node);

/* Appends a node with one input. Its attributes must not bear on whether it is constant. */
Node *graph_derive(Node *input, NodeKind kind, Dtype dtype, const Shape *shape);

/* Whether what `outer` defines can be used in `inner`. */
bool block_encloses(const Block *outer, const Block *inner);

bool node_has_blocks(const Node *node);
bool node_is_view(const Node *node);
bool node_is_map(const Node *node, Operator op);

/* Whether it belongs in the weights: a constant, or a compressed node under constant views. */
bool node_is_stored(const Node *node);

/* What `node` is a view of, or itself. */
Node *node_behind_views(const Node *node);

/* For messages: "fp16[1, 1..448, 64]". */
const char *node_type_string(const Node *node);

#endif
