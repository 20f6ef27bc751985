#include "passes/random_graph.h"

#include <math.h>

enum {
    MAX_ELEMENTS = 3000,
};

typedef struct {
    int at[GRAPH_MAX_RANK];
} Index;

typedef struct {
    bool flexible;
    Text body;
    GraphValues values;
} Maker;

static int pick(int limit)
{
    return (int)random_below((uint32_t)limit);
}

int graph_value_count(const GraphValue *value)
{
    int count = 1;
    for (int i = 0; i < value->rank; i++) {
        count *= value->dims[i];
    }
    return count;
}

static Index index_of(const GraphValue *value, int position)
{
    Index index = {{0}};
    for (int i = value->rank - 1; i >= 0; i--) {
        index.at[i] = position % value->dims[i];
        position /= value->dims[i];
    }
    return index;
}

/* Positions wrap round, which serves broadcasting and tiling alike. */
static double *element(const GraphValue *value, Index index)
{
    int position = 0;
    for (int i = 0; i < value->rank; i++) {
        position = position * value->dims[i] + index.at[i] % value->dims[i];
    }
    return &value->elements[position];
}

static const char *list_text(const int32_t *items, int count)
{
    Text text = {0};
    for (int i = 0; i < count; i++) {
        text_format(&text, "%s%d", i > 0 ? ", " : "", items[i]);
    }
    return string_format("[%s]", text_string(&text));
}

static const char *vector(const int32_t *items, int count)
{
    return string_format("tensor<int32, [%d]>(%s)", count, list_text(items, count));
}

static const char *type_text(const GraphValue *value, bool flexible)
{
    static const char *const UNKNOWN[] = {"[]", "[?]", "[?, ?]", "[?, ?, ?]", "[?, ?, ?, ?]"};
    return string_format("tensor<fp32, %s>",
                         flexible ? UNKNOWN[value->rank] : list_text(value->dims, value->rank));
}

/* A zeroed value with the dims of `like`. */
static GraphValue blank(const Maker *maker, GraphValue like)
{
    like.name = string_format("var_%d", maker->values.count);
    like.elements = NEW_ARRAY(double, graph_value_count(&like));
    return like;
}

static GraphValue define(Maker *maker, GraphValue value, const char *op)
{
    text_format(&maker->body, "%s %s = %s;\n", type_text(&value, maker->flexible), value.name, op);
    LIST_PUSH(maker->values, value);
    return value;
}

static void fill_randomly(const GraphValue *value)
{
    for (int i = 0; i < graph_value_count(value); i++) {
        value->elements[i] = (pick(33) - 16) / 16.0;
    }
}

static const char *nested_text(const GraphValue *value, int axis, int *next)
{
    if (axis == value->rank) {
        return string_format("%a", value->elements[(*next)++]);
    }
    StringList items = {0};
    for (int i = 0; i < value->dims[axis]; i++) {
        const char *item = nested_text(value, axis + 1, next);
        LIST_PUSH(items, item);
    }
    return string_format("[%s]", string_join(&items, ", "));
}

/* Its name is its own text. */
static GraphValue constant(const Maker *maker, GraphValue like)
{
    GraphValue value = blank(maker, like);
    fill_randomly(&value);
    int next = 0;
    value.name = string_format("%s(%s)", type_text(&value, false), nested_text(&value, 0, &next));
    return value;
}

/* A value that agrees with `like`, except along `free_axis` or where it broadcasts. */
static GraphValue partner(const Maker *maker, GraphValue like, int free_axis, bool broadcasts)
{
    for (int tries = 0; tries < 20; tries++) {
        const GraphValue *other = &maker->values.items[pick(maker->values.count)];
        bool fits = other->rank == like.rank;
        for (int i = 0; fits && i < like.rank; i++) {
            fits = i == free_axis || other->dims[i] == like.dims[i] ||
                   (broadcasts && other->dims[i] == 1);
        }
        if (fits) {
            return *other;
        }
    }
    for (int i = 0; i < like.rank; i++) {
        like.dims[i] = (broadcasts && pick(2)) || i == free_axis ? 1 : like.dims[i];
    }
    return constant(maker, like);
}

static void add_unary(Maker *maker, GraphValue x)
{
    static const char *const OPS[] = {"relu", "tanh", "sigmoid", "abs", "identity"};
    const int choice = pick(COUNT_OF(OPS));
    const GraphValue y = blank(maker, x);
    for (int i = 0; i < graph_value_count(&y); i++) {
        const double v = x.elements[i];
        y.elements[i] = (double[]){fmax(v, 0), tanh(v), 1 / (1 + exp(-v)), fabs(v), v}[choice];
    }
    define(maker, y, string_format("%s(x = %s)", OPS[choice], x.name));
}

static void add_binary(Maker *maker, GraphValue x)
{
    static const char *const OPS[] = {"add", "sub", "mul", "maximum"};
    const int choice = pick(COUNT_OF(OPS));
    const GraphValue other =
        pick(5) == 0 ? constant(maker, (GraphValue){0}) : partner(maker, x, -1, true);
    const GraphValue y = blank(maker, x);
    for (int i = 0; i < graph_value_count(&y); i++) {
        const double a = *element(&other, index_of(&y, i));
        const double b = x.elements[i];
        y.elements[i] = (double[]){a + b, a - b, a * b, fmax(a, b)}[choice];
    }
    define(maker, y, string_format("%s(x = %s, y = %s)", OPS[choice], other.name, x.name));
}

static void add_reshape(Maker *maker, GraphValue x)
{
    GraphValue y = {.rank = 1 + pick(GRAPH_MAX_RANK), .dims = {1, 1, 1, 1}};
    int rest = graph_value_count(&x);
    for (int factor = 2; rest > 1; factor += rest % factor != 0) {
        if (rest % factor == 0) {
            y.dims[pick(y.rank)] *= factor;
            rest /= factor;
        }
    }
    y = blank(maker, y);
    y.elements = x.elements;
    define(maker, y, string_format("reshape(shape = %s, x = %s)", vector(y.dims, y.rank), x.name));
}

static void add_transpose(Maker *maker, GraphValue x)
{
    int32_t order[GRAPH_MAX_RANK] = {0};
    for (int i = 0; i < x.rank; i++) {
        const int other = pick(i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    GraphValue y = blank(maker, x);
    for (int i = 0; i < x.rank; i++) {
        y.dims[i] = x.dims[order[i]];
    }
    for (int i = 0; i < graph_value_count(&y); i++) {
        const Index to = index_of(&y, i);
        Index from = to;
        for (int axis = 0; axis < x.rank; axis++) {
            from.at[order[axis]] = to.at[axis];
        }
        y.elements[i] = *element(&x, from);
    }
    define(maker, y, string_format("transpose(perm = %s, x = %s)", vector(order, x.rank), x.name));
}

/* Slices x, and half of the time writes something else back in the slice's place. */
static void add_slice(Maker *maker, GraphValue x)
{
    int32_t begin[GRAPH_MAX_RANK] = {0};
    int32_t stride[GRAPH_MAX_RANK] = {1, 1, 1, 1};
    int32_t end[GRAPH_MAX_RANK] = {x.dims[0], x.dims[1], x.dims[2], x.dims[3]};
    const int axis = pick(x.rank);
    begin[axis] = pick(x.dims[axis]);
    end[axis] = begin[axis] + 1 + pick(x.dims[axis] - begin[axis]);
    stride[axis] = pick(3) == 0 ? 2 : 1;
    GraphValue part = x;
    part.dims[axis] = (end[axis] - begin[axis] + stride[axis] - 1) / stride[axis];
    part = blank(maker, part);
    const char *range = string_format("begin = %s, end = %s, stride = %s", vector(begin, x.rank),
                                      vector(end, x.rank), vector(stride, x.rank));
    Index *places = NEW_ARRAY(Index, graph_value_count(&part));
    for (int i = 0; i < graph_value_count(&part); i++) {
        places[i] = index_of(&part, i);
        places[i].at[axis] = begin[axis] + places[i].at[axis] * stride[axis];
        part.elements[i] = *element(&x, places[i]);
    }
    define(maker, part, string_format("slice_by_index(%s, x = %s)", range, x.name));
    if (pick(2)) {
        return;
    }
    add_unary(maker, part);
    const GraphValue update = partner(maker, part, -1, false);
    GraphValue y = blank(maker, x);
    y.elements = duplicate(x.elements, (size_t)graph_value_count(&x) * sizeof(double));
    for (int i = 0; i < graph_value_count(&part); i++) {
        *element(&y, places[i]) = update.elements[i];
    }
    define(maker, y,
           string_format("slice_update(%s, update = %s, x = %s)", range, update.name, x.name));
}

static void add_concat(Maker *maker, GraphValue x)
{
    const int axis = pick(x.rank);
    const GraphValue other = partner(maker, x, axis, false);
    GraphValue y = x;
    y.dims[axis] += other.dims[axis];
    y = blank(maker, y);
    for (int i = 0; i < graph_value_count(&y); i++) {
        Index index = index_of(&y, i);
        const bool in_x = index.at[axis] >= other.dims[axis];
        index.at[axis] -= in_x ? other.dims[axis] : 0;
        y.elements[i] = *element(in_x ? &x : &other, index);
    }
    define(maker, y,
           string_format("concat(axis = int32(%d), values = (%s, %s))", axis, other.name, x.name));
}

static void add_tile_or_reverse(Maker *maker, GraphValue x)
{
    const int32_t axis = pick(x.rank);
    const bool tiles = pick(2);
    int32_t repeats[GRAPH_MAX_RANK] = {1, 1, 1, 1};
    repeats[axis] += tiles;
    GraphValue y = x;
    y.dims[axis] *= repeats[axis];
    y = blank(maker, y);
    for (int i = 0; i < graph_value_count(&y); i++) {
        Index index = index_of(&y, i);
        index.at[axis] = tiles ? index.at[axis] : x.dims[axis] - 1 - index.at[axis];
        y.elements[i] = *element(&x, index);
    }
    define(maker, y,
           tiles ? string_format("tile(reps = %s, x = %s)", vector(repeats, x.rank), x.name)
                 : string_format("reverse(axes = %s, x = %s)", vector(&axis, 1), x.name));
}

static void add_row_op(Maker *maker, GraphValue x)
{
    enum {
        MEAN,
        LARGEST,
        SOFTMAX,
        NORM
    };
    const int choice = pick(4);
    const int32_t axis = pick(x.rank);
    GraphValue y = x;
    y.dims[axis] = choice >= SOFTMAX ? x.dims[axis] : 1;
    y = blank(maker, y);
    for (int i = 0; i < graph_value_count(&y); i++) {
        Index index = index_of(&y, i);
        const double own = *element(&x, index);
        double mean = 0;
        double squares = 0;
        double exponentials = 0;
        double largest = -INFINITY;
        for (index.at[axis] = 0; index.at[axis] < x.dims[axis]; index.at[axis]++) {
            const double v = *element(&x, index);
            mean += v / x.dims[axis];
            squares += v * v / x.dims[axis];
            exponentials += exp(v - own);
            largest = fmax(largest, v);
        }
        const double normalized = (own - mean) / sqrt(squares - mean * mean + 1);
        y.elements[i] = (double[]){mean, largest, 1 / exponentials, normalized}[choice];
    }
    const char *axes = vector(&axis, 1);
    const char *ops[] = {
        [MEAN] = string_format("reduce_mean(axes = %s, keep_dims = bool(true)", axes),
        [LARGEST] = string_format("reduce_max(axes = %s, keep_dims = bool(true)", axes),
        [SOFTMAX] = string_format("softmax(axis = int32(%d)", axis),
        [NORM] = string_format("layer_norm(axes = %s, epsilon = fp32(1)", axes),
    };
    define(maker, y, string_format("%s, x = %s)", ops[choice], x.name));
}

static void add_product(Maker *maker, GraphValue x)
{
    if (x.rank < 2) {
        return;
    }
    const int last = x.rank - 1;
    GraphValue w = partner(maker, x, last - 1, false);
    if (pick(2)) {
        w = constant(maker, (GraphValue){.rank = 2, .dims = {1 + pick(12), x.dims[last]}});
    }
    GraphValue y = x;
    y.dims[last] = w.dims[w.rank - 2];
    y = blank(maker, y);
    for (int i = 0; i < graph_value_count(&y); i++) {
        Index left = index_of(&y, i);
        Index right = left;
        right.at[w.rank - 2] = left.at[last];
        for (int k = 0; k < x.dims[last]; k++) {
            left.at[last] = right.at[w.rank - 1] = k;
            y.elements[i] += *element(&x, left) * *element(&w, right);
        }
    }
    add_unary(maker, define(maker, y,
                            string_format("matmul(transpose_y = bool(true), x = %s, y = %s)",
                                          x.name, w.name)));
}

static void add_gather(Maker *maker, GraphValue x)
{
    const int axis = pick(x.rank);
    int32_t indices[4];
    for (int i = 0; i < COUNT_OF(indices); i++) {
        indices[i] = pick(x.dims[axis]);
    }
    GraphValue y = x;
    y.dims[axis] = 1 + pick(COUNT_OF(indices));
    y = blank(maker, y);
    for (int i = 0; i < graph_value_count(&y); i++) {
        Index index = index_of(&y, i);
        index.at[axis] = indices[index.at[axis]];
        y.elements[i] = *element(&x, index);
    }
    define(maker, y,
           string_format("gather(axis = int32(%d), indices = %s, x = %s)", axis,
                         vector(indices, y.dims[axis]), x.name));
}

static bool is_tame(const GraphValue *value)
{
    bool tame = graph_value_count(value) <= MAX_ELEMENTS;
    for (int i = 0; tame && i < graph_value_count(value); i++) {
        tame = fabs(value->elements[i]) < 16;
    }
    return tame;
}

static void add_random_op(Maker *maker)
{
    static void (*const MAKERS[])(Maker *, GraphValue) = {
        add_unary, add_binary, add_binary,          add_reshape, add_transpose, add_transpose,
        add_slice, add_concat, add_tile_or_reverse, add_row_op,  add_product,   add_gather,
    };
    const int count = maker->values.count;
    const GraphValue x = maker->values.items[pick(4) > 0 ? count - 1 : pick(count)];
    if (is_tame(&x)) {
        MAKERS[pick(COUNT_OF(MAKERS))](maker, x);
    }
}

static const char *add_inputs(Maker *maker)
{
    GraphValue like = {.rank = 2 + pick(3)};
    for (int i = 0; i < like.rank; i++) {
        like.dims[i] = (int32_t[]){1, 2, 3, 4, 6, 9}[pick(6)];
    }
    StringList parameters = {0};
    StringList ranges = {0};
    for (int i = 0; i < 2; i++) {
        const GraphValue input = blank(maker, like);
        fill_randomly(&input);
        LIST_PUSH(maker->values, input);
        StringList bounds = {0};
        for (int axis = 0; axis < like.rank; axis++) {
            const int32_t bound[] = {pick(2) ? 1 : like.dims[axis], like.dims[axis] + pick(2)};
            LIST_PUSH(bounds, list_text(bound, 2));
        }
        LIST_PUSH(ranges, string_format("{\"%s\", [%s]}", input.name, string_join(&bounds, ", ")));
        LIST_PUSH(parameters,
                  string_format("%s %s", type_text(&input, maker->flexible), input.name));
    }
    const char *attribute = string_format(
        "[FlexibleShapeInformation = tuple<tuple<string, dict<string, list<tensor<int32, [2]>, "
        "?>>>>(((\"RangeDims\", {%s})))]",
        string_join(&ranges, ", "));
    return string_format("(%s) %s", string_join(&parameters, ", "),
                         maker->flexible ? attribute : "");
}

RandomGraph random_graph(const char *name, int op_count, bool flexible)
{
    Maker maker = {.flexible = flexible};
    const char *signature = add_inputs(&maker);
    RandomGraph graph = {.inputs = maker.values};
    while (maker.values.count < graph.inputs.count + op_count) {
        add_random_op(&maker);
    }
    StringList results = {0};
    for (int i = graph.inputs.count; i < maker.values.count; i++) {
        if (i == maker.values.count - 1 || pick(6) == 0) {
            LIST_PUSH(graph.outputs, maker.values.items[i]);
            LIST_PUSH(results, maker.values.items[i].name);
        }
    }
    graph.text = string_format("func %s<ios18>%s {\n%s} -> (%s);\n", name, signature,
                               text_string(&maker.body), string_join(&results, ", "));
    return graph;
}
