/* Matrix products and attention. */
#include "ops/op.h"

#include <math.h>

static Size extent_from_end(const Node *x, int position)
{
    return x->shape.dims[x->shape.rank - position];
}

static Node *swap_last_axes(Node *x)
{
    return node_move_axis(x, x->shape.rank - 1, x->shape.rank - 2);
}

static Node *as_float(Node *x)
{
    return x == NULL || dtype_is_float(x->dtype) ? x : node_cast(x, DTYPE_FP32);
}

static Node *integer_product(Node *x, Node *w)
{
    Node *rows = insert_axis(x, x->shape.rank - 1);
    Node *columns = insert_axis(w, w->shape.rank - 2);
    Node *terms = node_binary(OP_MUL, rows, columns);
    const AxisSet depth = AXIS(terms->shape.rank - 1);
    return remove_axes(node_reduce(OP_ADD, terms, depth), depth);
}

/* As node_matmul, for any mix of floats and integers. */
static Node *product(Node *x, Node *w, Node *bias, Dtype dtype)
{
    if (!dtype_is_float(x->dtype) && !dtype_is_float(w->dtype)) {
        Node *y = integer_product(x, w);
        return bias == NULL ? y : node_binary(OP_ADD, y, node_cast(bias, DTYPE_INT32));
    }
    x = as_float(x);
    w = as_float(w);
    Node *y = node_matmul(x, w, as_float(bias));
    return dtype_is_float(dtype) ? node_retype(y, dtype) : node_cast(y, dtype);
}

static void lower_linear(Op *op)
{
    Node *x = op_ranked(op, "x", 1, MIL_MAX_RANK);
    Node *weight = op_ranked(op, "weight", 2, 2);
    const int last = x->shape.rank - 1;
    const Size outputs = weight->shape.dims[0];
    const Size inputs = weight->shape.dims[1];
    OP_REQUIRE(op, size_equals(x->shape.dims[last], inputs), FAULT_SHAPE, "x",
               "weight expects %s input features, but %s has %s", size_string(inputs),
               op_describe(op, "x"), size_string(x->shape.dims[last]));
    x = node_with_extent(x, last, inputs);
    Node *bias = op_optional(op, "bias");
    if (bias != NULL) {
        bias = op_with_shape(op, "bias", bias, SHAPE(outputs));
    }
    Node *rows = last == 0 ? insert_axis(x, 0) : x;
    Node *y = product(rows, weight, bias, x->dtype);
    op_return(op, node_reshape(y, shape_with(&x->shape, last, outputs)));
}

/* Operands of two types are a constant and the one that gives the result its type. */
static Dtype matmul_dtype(const Op *op)
{
    const Value *x = op_value(op, "x");
    const Value *y = op_value(op, "y");
    if (x->type->dtype != y->type->dtype && x->constant == y->constant) {
        op_fail(op, "y", "%s and %s may differ in type only if just one is a constant",
                op_describe(op, "x"), op_describe(op, "y"));
    }
    return x->constant ? y->type->dtype : x->type->dtype;
}

static void lower_matmul(Op *op)
{
    const Dtype dtype = matmul_dtype(op);
    Node *x = op_ranked(op, "x", 1, MIL_MAX_RANK);
    Node *y = op_ranked(op, "y", 1, MIL_MAX_RANK);
    const bool x_is_vector = x->shape.rank == 1;
    const bool y_is_vector = y->shape.rank == 1;

    /* Both get the summed axis last. */
    if (x_is_vector) {
        x = insert_axis(x, 0);
    } else if (op_bool(op, "transpose_x", false)) {
        x = swap_last_axes(x);
    }
    if (y_is_vector) {
        y = insert_axis(y, 0);
    } else if (!op_bool(op, "transpose_y", false)) {
        y = swap_last_axes(y);
    }
    const Size depth = extent_from_end(y, 1);
    OP_REQUIRE(op, size_equals(extent_from_end(x, 1), depth), FAULT_SHAPE, "y",
               "the summed axes must agree, but that of %s has size %s and that of %s has size %s",
               op_describe(op, "x"), size_string(extent_from_end(x, 1)), op_describe(op, "y"),
               size_string(depth));
    if (size_is_constant(depth)) {
        x = node_with_extent(x, x->shape.rank - 1, depth);
    } else {
        y = node_with_extent(y, y->shape.rank - 1, extent_from_end(x, 1));
    }

    Node *result = product(x, y, NULL, dtype);
    const int rank = result->shape.rank;
    const AxisSet added = (x_is_vector ? AXIS(rank - 2) : 0) | (y_is_vector ? AXIS(rank - 1) : 0);
    op_return(op, remove_axes(result, added));
}

/* The equation without spaces, and with its letters renamed a, b, c... in order of appearance. */
static const char *canonical_equation(const char *equation)
{
    char renamed[256] = {0};
    char next = 'a';
    Text text = {0};
    for (const unsigned char *at = (const unsigned char *)equation; *at != '\0'; at++) {
        const bool is_letter = (*at >= 'a' && *at <= 'z') || (*at >= 'A' && *at <= 'Z');
        if (renamed[*at] == '\0') {
            renamed[*at] = (char)(is_letter && next <= 'z' ? next++ : *at);
        }
        if (*at != ' ') {
            text_add_bytes(&text, &renamed[*at], 1);
        }
    }
    return text_string(&text);
}

static int einsum_rank(const Op *op)
{
    const char *equation = op_string(op, "equation", "");
    const char *canonical = canonical_equation(equation);
    if (string_equal(canonical, "abcd,adce->abce")) {
        return 4;
    }
    if (string_equal(canonical, "abc,cbd->abd")) {
        return 3;
    }
    op_fail(op, "equation",
            "the equation is '%s', but must be 'nchw,nwhu->nchu' or 'chw,whu->chu', in any letters",
            equation);
}

static void lower_einsum(Op *op)
{
    const int rank = einsum_rank(op);
    const NodeList values = op_tensors(op, "values");
    if (values.count != 2 || values.items[0]->shape.rank != rank ||
        values.items[1]->shape.rank != rank) {
        op_fail(op, "values", "the equation needs two values of rank %d", rank);
    }
    /* h becomes a batch axis: [n, h, c, w] by [n, h, u, w]. */
    Node *a = node_move_axis(values.items[0], rank - 2, rank - 3);
    Node *b = node_move_axis(values.items[1], rank - 3, rank - 1);
    OP_REQUIRE(op, size_equals(extent_from_end(a, 1), extent_from_end(b, 1)), FAULT_SHAPE, "values",
               "the summed axes must agree, but have sizes %s and %s",
               size_string(extent_from_end(a, 1)), size_string(extent_from_end(b, 1)));
    b = node_with_extent(b, rank - 1, extent_from_end(a, 1));
    op_return(op, node_move_axis(node_matmul(a, b, NULL), rank - 3, rank - 2));
}

/* What is added to the scores, or NULL. */
static Node *attention_mask(const Op *op, const Node *query, const Shape *scores)
{
    if (!op_has(op, "attn_mask")) {
        return NULL;
    }
    Node *mask = op_ranked(op, "attn_mask", 0, scores->rank);
    for (int position = 1; position <= mask->shape.rank; position++) {
        const Size extent = extent_from_end(mask, position);
        const Size matches = size_equals(extent, scores->dims[scores->rank - position]);
        OP_REQUIRE(op, size_max(matches, size_equals(extent, size_of(1))), FAULT_SHAPE, "attn_mask",
                   "%s does not broadcast to the scores, of shape %s", op_describe(op, "attn_mask"),
                   shape_string(scores));
    }
    if (mask->dtype != DTYPE_BOOL) {
        return mask;
    }
    Node *visible = node_number(op->graph, query->dtype, 0);
    Node *hidden = node_number(op->graph, query->dtype, -(double)INFINITY);
    return node_select(mask, visible, hidden);
}

static void lower_attention(Op *op)
{
    Node *query = op_ranked(op, "query", 3, MIL_MAX_RANK);
    const int rank = query->shape.rank;
    Node *key = op_ranked(op, "key", rank, rank);
    Node *value = op_ranked(op, "value", rank, rank);
    const Size keys = extent_from_end(key, 2);
    key = op_with_shape(op, "key", key, shape_with(&query->shape, rank - 2, keys));
    value = op_with_shape(op, "value", value,
                          shape_with(&key->shape, rank - 1, extent_from_end(value, 1)));
    const Shape scores = shape_with(&query->shape, rank - 1, keys);
    Node *mask = attention_mask(op, query, &scores);

    const Size depth = extent_from_end(query, 1);
    double scale = 1;
    if (!size_is_constant(depth)) {
        Node *root = node_unary(OP_SQRT, node_cast(node_size(op->graph, depth), DTYPE_FP32));
        query = node_binary(OP_DIV, node_retype(query, DTYPE_FP32), root);
    } else if (depth.constant > 0) {
        scale = 1 / sqrt((double)depth.constant);
    }
    op_return(op, node_retype(node_attend(query, key, value, mask, scale), value->dtype));
}

static const OpRow rows[] = {
    {.name = "linear",
     .parameters = PARAMETERS({"x", T_NUMBER, P_REQUIRED}, {"weight", T_NUMBER, P_CONST},
                              {"bias", T_NUMBER, P_OPTION}),
     .lower = lower_linear},
    {.name = "matmul",
     .parameters = PARAMETERS({"x", T_NUMBER, P_REQUIRED}, {"y", T_NUMBER, P_REQUIRED},
                              {"transpose_x", T_BOOL, P_OPTION}, {"transpose_y", T_BOOL, P_OPTION}),
     .lower = lower_matmul},
    {.name = "einsum",
     .parameters =
         PARAMETERS({"values", T_FLOAT, P_VARIADIC | P_ALIKE}, {"equation", T_STRING, P_CONST}),
     .lower = lower_einsum},
    {.name = "scaled_dot_product_attention",
     .since = OPSET_IOS18,
     .parameters =
         PARAMETERS({"query", T_FLOAT, P_ALIKE}, {"key", T_FLOAT, P_ALIKE},
                    {"value", T_FLOAT, P_ALIKE}, {"attn_mask", T_FLOAT | T_BOOL, P_OPTIONAL}),
     .lower = lower_attention},
};

const OpFamily product_ops = {"Matrix products", rows, COUNT_OF(rows)};
