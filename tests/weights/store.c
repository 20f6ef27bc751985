/* The weights file: sharing, layout, and the values of constant nodes. */
#include "weights/store.h"
#include "graph/compressed.h"
#include "milrt.h"
#include "weights/sample.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const Options desktop = {.name = "sample"};
static const Options microcontroller = {.name = "sample", .target.microcontroller = true};

static void collect(void *text, const void *bytes, size_t count)
{
    text_add_bytes(text, bytes, count);
}

static Text written(WeightStore *store, bool random)
{
    for (int i = 0; i < store->items.count; i++) {
        store->items.items[i]->name = string_format("item%d", i);
    }
    store_finish(store);
    Text file = {0};
    store_write(store, random, collect, &file);
    CHECK_INTEGER(file.length, store->bytes);
    return file;
}

static void check_stored(const Node *node, Dtype dtype, const double *want, int count)
{
    WeightStore *store = store_new(&desktop);
    const WeightItem *item = store_add_tensor(store, node, dtype);
    const Text file = written(store, false);
    CHECK_INTEGER(item->bytes, dtype_bytes(dtype, count));
    for (int i = 0; i < count; i++) {
        CHECK_NEAR(element_number(dtype, file.bytes + item->offset, i), want[i], 0);
    }
}

#define CHECK_STORED(node, dtype, ...) \
    check_stored(node, dtype, (double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__})))

static Node *inline_literal(Graph *graph, Dtype dtype, const double *values, int count)
{
    const MilType type = {.kind = MIL_TENSOR, .dtype = dtype, .rank = 1, .dims = {count}};
    void *data = allocate((size_t)dtype_bytes(dtype, count), 1);
    for (int i = 0; i < count; i++) {
        element_set_number(dtype, data, i, values[i]);
    }
    const MilValue value = {.type = duplicate(&type, sizeof type), .data = data};
    return node_literal(graph, duplicate(&value, sizeof value), "w");
}

#define LITERAL(graph, dtype, ...) \
    inline_literal(graph, dtype, (double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__})))

static Graph *empty_graph(void)
{
    return graph_new(NEW(ModelFunction));
}

TEST(store_converts_literals_of_every_type)
{
    Graph *graph = empty_graph();
    CHECK_STORED(LITERAL(graph, DTYPE_FP64, 0.5, 1e300), DTYPE_FP32, 0.5, INFINITY);
    CHECK_STORED(LITERAL(graph, DTYPE_BF16, -3, 0.25), DTYPE_FP16, -3, 0.25);
    CHECK_STORED(LITERAL(graph, DTYPE_FP16, 0x1p-24, NAN), DTYPE_FP32, 0x1p-24, NAN);
    CHECK_STORED(LITERAL(graph, DTYPE_INT64, -7, 1e18, -1e18), DTYPE_INT32, -7, INT32_MAX,
                 INT32_MIN);
    CHECK_STORED(LITERAL(graph, DTYPE_INT4, -8, 7, -1), DTYPE_INT8, -8, 7, -1);
    CHECK_STORED(LITERAL(graph, DTYPE_UINT3, 7, 0, 5), DTYPE_FP32, 7, 0, 5);
    CHECK_STORED(LITERAL(graph, DTYPE_BOOL, 1, 0), DTYPE_BOOL, 1, 0);
}

TEST(store_evaluates_views_maps_and_concats)
{
    Graph *graph = empty_graph();
    Node *iota = node_iota(graph, size_of(6));
    Node *grid = node_move_axis(node_reshape(iota, SHAPE(size_of(2), size_of(3))), 0, 1);
    CHECK_STORED(grid, DTYPE_INT32, 0, 3, 1, 4, 2, 5);
    Node *flat = node_reshape(grid, SHAPE(size_of(6)));
    Node *middle = node_slice_axis(flat, 0, size_of(1), size_of(3), 1);
    CHECK_STORED(middle, DTYPE_INT16, 3, 1, 4);
    CHECK_STORED(node_reverse(middle, 0), DTYPE_INT32, 4, 1, 3);
    CHECK_STORED(node_slide(iota, 0, size_of(2), size_of(3), 2), DTYPE_INT32, 0, 1, 2, 2, 3, 4);

    Node *nines = node_fill(graph, DTYPE_INT32, SHAPE(size_of(3), size_of(1)), 9);
    Node *joined = node_concat((Node *[]){nines, grid}, 2, 1);
    CHECK_STORED(joined, DTYPE_INT32, 9, 0, 3, 9, 1, 4, 9, 2, 5);

    Node *small = node_with_number(OP_LESS, iota, 2);
    Node *floats = node_with_number(OP_ADD, node_cast(iota, DTYPE_FP32), -3);
    Node *leaky = node_with_number(OP_LEAKY_RELU, floats, 0.5);
    CHECK_STORED(small, DTYPE_BOOL, 1, 1, 0, 0, 0, 0);
    CHECK_STORED(node_select(small, leaky, node_unary(OP_ABS, floats)), DTYPE_FP16, -1.5, -1, 1, 0,
                 1, 2);
}

TEST(store_rounds_only_where_it_is_asked_to)
{
    Graph *graph = empty_graph();
    Node *x = LITERAL(graph, DTYPE_FP16, 1000, 2049);
    CHECK_STORED(node_unary(OP_SQRT, node_binary(OP_MUL, x, x)), DTYPE_FP16, 1000, 2048);
    CHECK_STORED(node_cast(LITERAL(graph, DTYPE_FP32, 2049), DTYPE_FP16), DTYPE_FP32, 2048);
}

TEST(store_evaluates_deep_shared_graphs_in_linear_time)
{
    Node *x = LITERAL(empty_graph(), DTYPE_FP32, 1, 2);
    for (int i = 0; i < 20000; i++) {
        x = node_binary(OP_MAX, x, node_reverse(x, 0));
    }
    CHECK_STORED(x, DTYPE_FP32, 2, 2);
}

TEST(store_evaluates_maps_longer_than_a_strip)
{
    Node *iota = node_iota(empty_graph(), size_of(1000));
    Node *squares = node_binary(OP_MUL, iota, iota);
    CHECK_STORED(node_slice_axis(squares, 0, size_of(255), size_of(3), 372), DTYPE_INT32, 65025,
                 393129, 998001);
}

TEST(store_shares_by_structure_and_never_by_value)
{
    Sample sample = {0};
    Node *first = sample_lower(&sample, sample_random(&sample, DTYPE_FP16, DIMS(4, 4)));
    Graph *other = empty_graph();
    Node *second = node_literal(other, duplicate(first->as.literal, sizeof(MilValue)), "again");
    WeightStore *store = store_new(&desktop);
    const WeightItem *item = store_add_tensor(store, first, DTYPE_FP16);
    CHECK_STRING(item->source_name, "v0");
    CHECK(store_add_tensor(store, node_reshape(second, SHAPE(size_of(16))), DTYPE_FP16) == item);
    CHECK(store_add_tensor(store, second, DTYPE_FP32) != item);
    CHECK(store_add_tensor(store, node_move_axis(second, 0, 1), DTYPE_FP16) != item);

    item = store_add_tensor(store, node_with_number(OP_MUL, first, 3), DTYPE_FP16);
    CHECK_STRING(item->source_name, "v0");
    CHECK(store_add_tensor(store, node_with_number(OP_MUL, second, 3), DTYPE_FP16) == item);
    CHECK(store_add_tensor(store, node_with_number(OP_MUL, second, 5), DTYPE_FP16) != item);
    CHECK(store_add_tensor(store, node_with_number(OP_ADD, second, 3), DTYPE_FP16) != item);

    item = store_add_tensor(store, LITERAL(other, DTYPE_FP32, 1, 2), DTYPE_FP32);
    CHECK(store_add_tensor(store, LITERAL(other, DTYPE_FP32, 1, 2), DTYPE_FP32) != item);
}

static void pack_size(const WeightItem *item, uint8_t *bytes)
{
    bytes[0] = (uint8_t)item->bytes;
}

static const WeightItem *add_matrix(WeightStore *store, const Node *node)
{
    return store_add(store,
                     &(WeightItem){node, "any", .bytes = 1, .alignment = 1, .pack = pack_size});
}

TEST(store_shares_compressed_constants_made_alike)
{
    Sample sample = {0};
    const Known data = sample_random(&sample, DTYPE_INT8, DIMS(4, 4));
    const Known scale = sample_random(&sample, DTYPE_FP32, DIMS(4, 1));
    Node *w = sample_lower(&sample, sample_affine(&sample, data, scale, NULL));
    Compressed *same = duplicate(w->as.compressed, sizeof *same);
    Compressed *by_columns = duplicate(same, sizeof *same);
    by_columns->scale.blocks.axes[0].unit = 1;

    WeightStore *store = store_new(&desktop);
    const WeightItem *item = add_matrix(store, w);
    CHECK(add_matrix(store, node_compressed(empty_graph(), same, "same")) == item);
    CHECK(add_matrix(store, node_compressed(empty_graph(), by_columns, "other")) != item);
    CHECK(add_matrix(store, node_reshape(w, SHAPE(size_of(2), size_of(8)))) != item);
    CHECK_INTEGER(written(store, false).bytes[item->offset], 1);
}

typedef struct {
    milrt_weights_header header;
    _Alignas(1) unsigned char bytes[3];
    _Alignas(2) unsigned char halves[6];
    _Alignas(4) unsigned char empty[1];
    _Alignas(16) unsigned char packed[5];
} Layout;

static void pack_marks(const WeightItem *item, uint8_t *bytes)
{
    CHECK(item->evaluator && (uintptr_t)bytes % 64 == 0 && bytes[4] == 0);
    memset(bytes, 7, (size_t)item->bytes);
}

TEST(store_lays_items_out_as_a_c_struct)
{
    Graph *graph = empty_graph();
    Node *x = LITERAL(graph, DTYPE_INT8, 1, 2, 3);
    WeightStore *store = store_new(&microcontroller);
    const WeightItem *bytes = store_add_tensor(store, x, DTYPE_INT8);
    const WeightItem *halves = store_add_tensor(store, x, DTYPE_FP16);
    const WeightItem *empty = store_add_tensor(store, node_iota(graph, size_of(0)), DTYPE_INT32);
    const WeightItem *packed = store_add(
        store, &(WeightItem){x, "marks", .bytes = 5, .alignment = 16, .pack = pack_marks});
    const Text file = written(store, false);
    CHECK_INTEGER(bytes->offset, offsetof(Layout, bytes));
    CHECK_INTEGER(halves->offset, offsetof(Layout, halves));
    CHECK_INTEGER(empty->offset, offsetof(Layout, empty));
    CHECK_INTEGER(packed->offset, offsetof(Layout, packed));
    CHECK_INTEGER(file.length, sizeof(Layout));

    Layout layout;
    memcpy(&layout, file.bytes, sizeof layout);
    CHECK(layout.header.magic == MILRT_WEIGHTS_MAGIC && layout.header.layout == store->layout);
    CHECK(layout.header.bytes == sizeof layout && layout.bytes[2] == 3 && layout.packed[4] == 7);

    store->items.items[0]->name = "renamed";
    store_finish(store);
    CHECK(store->layout != layout.header.layout);
}

static void refuse_output(void *context, const void *bytes, size_t count)
{
    FAIL("%zu bytes at %p were written to %p before the error", count, bytes, context);
}

static void write_nothing(void *store)
{
    store_write(store, false, refuse_output, NULL);
}

TEST(store_needs_no_weight_file_for_stand_ins_and_reports_its_lack_first)
{
    Sample sample = {0};
    Node *w = sample_lower(&sample, sample_random(&sample, DTYPE_FP32, DIMS(8, 99)));
    CHECK(remove("0.bin") == 0);
    WeightStore *store = store_new(&desktop);
    store_add_tensor(store, LITERAL(w->graph, DTYPE_FP32, 1, 2), DTYPE_FP32);
    const WeightItem *item = store_add_tensor(store, w, DTYPE_FP32);
    const Text file = written(store, true);
    double squares = 0;
    for (int i = 0; i < 8 * 99; i++) {
        squares += pow(element_number(DTYPE_FP32, file.bytes + item->offset, i), 2);
    }
    CHECK_INTEGER(item->offset % 64, 0);
    CHECK_NEAR(squares / 8, 1.0 / 3, 0.05);
    CHECK(memcmp(file.bytes, written(store, true).bytes, file.length) == 0);
    CHECK_CONTAINS(attempt(write_nothing, store), "0.bin");
}
