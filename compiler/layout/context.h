/* What the files of this stage share. */
#ifndef MILC_LAYOUT_CONTEXT_H
#define MILC_LAYOUT_CONTEXT_H

#include "layout/expression.h"
#include "layout/layout.h"
#include "layout/usage.h"

/* Axes from the outermost in memory to the innermost. */
typedef struct {
    int axes[MAX_RANK];
} Order;

typedef struct {
    const View *view;          /* where its elements are, once they are somewhere */
    const Block *scope;        /* the block whose steps put them there */
    const View *home;          /* where an output or a part of a concatenation is wanted */
    bool is_home;              /* it was computed there, and so shares its buffer */
    const View *assembly;      /* where a concatenation's parts are gathered */
    const View *channels_last; /* a copy for windows to slide over, or NULL */
    const Block *copied_in;
    Step *last_product; /* the last contraction that read it */
    const Node *last_product_node;
} Placement;

typedef struct Layout {
    Graph *graph;
    Procedure *procedure;
    WeightStore *store;
    const Options *options;
    const Usage *usage;
    Placement *placements;
    const Block *block; /* the one being laid out */
    Buffer **outputs;
    bool *delivered; /* by output */
    Buffer *index;
} Layout;

/* Places (places.c). */

void set_view(Layout *layout, const Node *node, const View *view);
/* The view may be of type MILRT_INDEX, which only formulas read. */
View view_of(Layout *layout, const Node *node);
View memory_of(Layout *layout, const Node *node);
Buffer *new_buffer(Layout *layout, BufferKind kind, Dtype dtype, const Node *like);
View fresh_view(Layout *layout, const Node *node, const Order *order);
/* A node's home, or NULL. `order` is how it would like to lie. */
const View *home_of(Layout *layout, const Node *node, const Order *order);
/* Where to compute a node: at home, or in a new buffer. */
View destination_of(Layout *layout, const Node *node, const Order *order);
View assembly_of(Layout *layout, const Node *concat, const Order *order);
View part_of_assembly(const View *assembly, const Node *concat, int index, Size start);
/* A constant, stored in row-major order. */
View stored_view(Layout *layout, const Node *node);

/* Memory order (order.c). */

Order row_major(void);
Order order_of(const View *view);
/* `order` with the axes of `last` moved to its end. Returns how many precede them. */
int move_axes_last(const Order *order, int rank, AxisSet last, Order *result);
/* The order that suits the nodes that will read `node`, or else `given`. */
Order order_for_users(const Layout *layout, const Node *node, Order given);

/* Elementwise steps (maps.c). */

Step *begin_step(Layout *layout, const Node *node, const StringList *ops);
/* Makes `step` a call of a kernel of runtime/steps/tensor.h. */
void set_tensor_kernel(const Layout *layout, Step *step, const char *kernel, const View *matrix,
                       int strips);
int formula_strips(const Formula *formula);
/* Adds the steps that compute an expression into `to`. They are said to compute `node`. */
void compute(Layout *layout, Expression *expression, const View *to, const Node *node);
void copy_view(Layout *layout, const View *from, const View *to, const Node *node);
/* Computes the expression's anchor into a buffer of its own, for the expression to read. */
void flush_anchor(Layout *layout, Expression *expression);

/* Kernels (anchors.c, products.c). */

/* An anchor whose inputs have their places, and whose step is still to be added. */
typedef struct Anchor {
    const Node *node;
    Order order; /* of `own` */
    View own;    /* a buffer for its results, unless they are finished in its own step */
    /* Its results, transposed by `rows_first` and split before axis `split`, are its matrix. */
    Order rows_first;
    int split;
    View input;
    Expression *source; /* of a reduction */
    bool across_rows;   /* of a reduction */
} Anchor;

Anchor *prepare_anchor(Layout *layout, const Node *node);
/* A view shaped like the anchor's node, as the kernel's matrix. */
bool anchor_matrix(const Anchor *anchor, const View *view, View *matrix);
Step *add_anchor_step(Layout *layout, const Anchor *anchor, const Result *result,
                      const StringList *ops);

void prepare_product(Layout *layout, Anchor *anchor);
bool is_grouped_convolution(const Node *node);
/* A channels-last view as a matrix whose rows run over (group, pixel). */
bool split_into_groups(const View *view, int64_t groups, View *matrix);
Step *add_product_step(Layout *layout, const Anchor *anchor, const Result *result,
                       const StringList *ops);
/* Decodes a compressed node, under any views, into the arena. */
View decode(Layout *layout, const Node *node, bool transposed);

/* Nodes that take no formula (direct.c). */

void lay_out_concat(Layout *layout, const Node *node);
void lay_out_update(Layout *layout, const Node *node);
void lay_out_scatter(Layout *layout, const Node *node);
void lay_out_along_axis(Layout *layout, const Node *node);
void lay_out_suppress(Layout *layout, const Node *node);

/* Optional inputs (absent.c). */

void supply_absent_inputs(Layout *layout);

#endif
