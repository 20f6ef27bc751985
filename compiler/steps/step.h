/* A function as a list of steps over buffers. A kernel step holds its descriptor as named fields,
 * so that planning and emitting need no code for any one kernel. */
#ifndef MILC_STEPS_STEP_H
#define MILC_STEPS_STEP_H

#include "base/options.h"
#include "graph/view.h"

typedef struct Step Step;
typedef struct WeightItem WeightItem;

typedef enum {
    BUFFER_ARENA,
    BUFFER_WEIGHTS,
    BUFFER_STATE,
    BUFFER_INPUT,
    BUFFER_OUTPUT,
    BUFFER_INDEX, /* no memory: each element is its own offset */
} BufferKind;

typedef struct Buffer {
    BufferKind kind;
    Dtype dtype;
    int64_t bytes;           /* at the upper bounds */
    int feature;             /* of a state, input or output: its position among those */
    WeightItem *item;        /* of weights */
    struct Buffer *stand_in; /* of an optional input: where its default lies if it is absent */
    int id;                  /* below Procedure.buffers.count */

    /* Set by planning. */
    const char *name;
    struct Buffer *reuses; /* the buffer that it overwrites in place, and shares an offset with */
    int first_step;        /* -1 if no step touches it */
    int last_step;
    int64_t offset;
} Buffer;

/* One call in a formula: milrt_<routine>(s, to, sources..., argument). */
typedef struct {
    const char *routine;
    int to;
    int source_count;
    int sources[3];
    enum {
        ARGUMENT_NONE,
        ARGUMENT_OPERAND,
        ARGUMENT_FLOAT,
        ARGUMENT_INTEGER,
    } argument_kind;
    double argument;
} Instruction;

typedef struct {
    LIST(Instruction) instructions;
    LIST(View) operands; /* matrices */
    int strips;
    bool only_bounds; /* as in milrt_formula */
} Formula;

typedef enum {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_MODIFY,
} Access;

typedef enum {
    FIELD_SIZES, /* one integer, or an array of them */
    FIELD_FLOAT,
    FIELD_SYMBOL,
    FIELD_VIEW,
    FIELD_FORMULA,
    FIELD_WEIGHTS, /* an offset into the weights */
    FIELD_BUFFER,  /* an offset into the arena */
} FieldKind;

typedef struct {
    const char *name; /* a member of the descriptor, such as "rows" or "window.stride" */
    FieldKind kind;
    Access access;
    int count; /* of an array of sizes; 0 for a single one */
    union {
        const Size *sizes;
        double number;
        const char *symbol;
        const View *view;
        const Formula *formula;
        WeightItem *item;
        Buffer *buffer;
    } as;
} Field;

typedef enum {
    STEP_KERNEL,
    STEP_READ_SIZE, /* defines the variable `size` from its field */
    STEP_REQUIRE,   /* returns `fault` unless `size` */
    STEP_LOOP,
    STEP_LEAVE_UNLESS, /* leaves the loop unless `size` */
    STEP_IF,           /* on `size` */
    STEP_IF_ABSENT,    /* if the optional input `absent` is NULL, its stand-in takes its place */
    STEP_ELSE,
    STEP_END,
} StepKind;

struct Step {
    StepKind kind;
    const char *kernel; /* calls milrt_<kernel> with a milrt_<kernel>_step */
    LIST(Field) fields;
    int64_t scratch_bytes; /* for each worker */
    bool can_fault;        /* the kernel may set the run's status */
    Size size;
    Fault fault;
    Buffer *absent;

    /* For people. */
    const char *name;
    StringList ops;     /* the MIL ops fused into it */
    const Node *node;   /* what it computes, in whole or in part */
    const View *value;  /* where all of `node` lies afterwards, or NULL */
    const char *detail; /* such as its weights' format; may be NULL */
    int64_t operations; /* at the upper bounds; a multiply and an add count as two */
    Buffer *scratch;    /* set by planning */
};

/* An output that the caller may place on top of an input. */
typedef struct {
    int output;
    int input;
} Overwrite;

typedef struct {
    const Graph *graph;
    LIST(Step *) steps;
    LIST(Buffer *) buffers;

    /* Set by planning. */
    int64_t arena_bytes;       /* for one thread */
    int64_t thread_bytes;      /* for each further thread */
    int64_t arena_lower_bound; /* the most bytes live at one step */
    LIST(Overwrite) overwrites;
} Procedure;

Buffer *procedure_add_buffer(Procedure *procedure, BufferKind kind, Dtype dtype, int64_t bytes);
Step *procedure_add_step(Procedure *procedure, StepKind kind);

/* Whether a STEP_END closes it. */
bool step_opens_block(const Step *step);

/* A field of constant zero or false is left out, as C supplies it. Fields that share a prefix
 * up to a dot must follow each other. */
void step_size(Step *step, const char *name, Size size);
void step_sizes(Step *step, const char *name, const Size *sizes, int count);
void step_integer(Step *step, const char *name, int64_t value);
void step_flag(Step *step, const char *name, bool value);
void step_float(Step *step, const char *name, double value);
void step_symbol(Step *step, const char *name, const char *symbol);
/* A pointer to a strip routine, named without its prefix; NULL leaves the field out. */
void step_routine(Step *step, const char *name, const char *routine);
void step_view(Step *step, const char *name, const View *matrix, Access access);
void step_formula(Step *step, const char *name, const Formula *formula);
void step_weights(Step *step, const char *name, WeightItem *item);
void step_buffer(Step *step, const char *name, Buffer *buffer, Access access);

/* A milrt_result. */
typedef struct {
    Formula finish;
    View output; /* a matrix */
} Result;

void step_result(Step *step, const Result *result);

/* A milrt_window, over the spatial axes of the channels-last shape `input`. */
void step_window(Step *step, const Window *window, const Shape *input);

/* Calls `visit` for each buffer that the step touches. `view` is NULL for a FIELD_BUFFER. */
typedef void BufferVisitor(void *context, const Field *field, Buffer *buffer, const View *view);
void step_visit_buffers(const Step *step, BufferVisitor *visit, void *context);

/* The weights that the step reads, its matrices first. */
typedef LIST(WeightItem *) WeightItemList;
WeightItemList step_weight_items(const Step *step);

/* NULL if absent. */
const Field *step_find_field(const Step *step, const char *name);

#endif
