/* The structure of a matrix, from the program text alone. */
#include "weights/matrix.h"

#include "weights/constant.h"
#include "weights/matrix_source.h"
#include "weights/tiles.h"

#include <stdlib.h>

enum {
    HALF_BITS = 16,
};

static bool is_retype(const Node *node)
{
    return node->kind == NODE_MAP && node->as.op == OP_RETYPE;
}

static void find_base(MatrixSource *source, const Node *node)
{
    for (;;) {
        Walk walk;
        node = walk_through(node, &walk);
        if (source->walks.count == 0 || !walk_is_plain(&walk)) {
            LIST_PUSH(source->walks, duplicate(&walk, sizeof walk));
        }
        if (is_retype(node)) {
            node = node->inputs.items[0];
        } else if (!node_is_view(node)) {
            source->base = node;
            return;
        }
    }
}

static bool has_gaps(const Compressed *link)
{
    return link->kind == COMPRESSED_MASKED || link->kind == COMPRESSED_SPREAD;
}

/* Takes the chain apart as mask, scale, palette and codes. What does not fit that order stays
 * within `values`. */
static void find_links(MatrixSource *source, const Compressed *link)
{
    if (has_gaps(link)) {
        source->masked = link;
        link = link->kind == COMPRESSED_MASKED ? link->data : link;
    }
    if (link->kind == COMPRESSED_AFFINE) {
        source->affine = link;
        link = link->data;
        /* Scaling keeps zeros. */
        if (!source->masked && !source->affine->offset.values && has_gaps(link)) {
            source->masked = link;
            link = link->kind == COMPRESSED_MASKED ? link->data : link;
        }
    }
    if (link->kind == COMPRESSED_PALETTE) {
        source->palette = link;
        link = link->data;
    }
    source->values = link;
}

static Dtype held_dtype(const Compressed *link)
{
    while (link->mask || link->kind == COMPRESSED_PALETTE) {
        link = link->mask ? link->data : link->palette.values;
    }
    return link->kind == COMPRESSED_STORED ? link->stored : link->dtype;
}

static Dtype dense_dtype(const Node *node, const Node *base)
{
    const bool is_narrower =
        base->kind == NODE_LITERAL && base->dtype == DTYPE_FP16 && node->dtype == DTYPE_FP32;
    if (is_narrower || node->dtype == DTYPE_FP16) {
        return DTYPE_FP16;
    }
    const int bits = dtype_bits(node->dtype);
    return dtype_is_float(node->dtype) || bits < 8 || bits > 32 ? lane_dtype(node->dtype)
                                                                : node->dtype;
}

static void describe_values(Matrix *matrix)
{
    const MatrixSource *source = matrix->source;
    const Dtype values = held_dtype(source->values);
    matrix->dtype = values;
    if (source->palette) {
        matrix->kind = MATRIX_PALETTE;
        matrix->dtype = held_dtype(source->palette);
        matrix->bits = dtype_bits(values);
    } else if (!dtype_is_float(values)) {
        matrix->kind = MATRIX_QUANTIZED;
        matrix->bits = dtype_bits(values);
        matrix->signed_codes = dtype_is_signed(values);
    }
    if (source->affine) {
        const Compressed *offset = source->affine->offset.values;
        matrix->has_scale = true;
        matrix->scale_dtype = held_dtype(source->affine->scale.values);
        matrix->has_offset = offset != NULL;
        matrix->offset_dtype = offset ? held_dtype(offset) : matrix->scale_dtype;
    }
}

/* An upper bound on how often the walks visit any one element, or `limit`. Strides that each
 * exceed the reach of all shorter ones visit it once. */
static int64_t most_visits(const MatrixSource *source, int64_t limit)
{
    int64_t visits = 1;
    for (int w = 0; w < source->walks.count; w++) {
        const Walk *walk = source->walks.items[w];
        for (int i = 0; i < walk->count; i++) {
            const int64_t stride = llabs(walk->factors[i].stride);
            int64_t reach = 0;
            for (int j = 0; j < walk->count; j++) {
                const int64_t other = llabs(walk->factors[j].stride);
                reach += j != i && other <= stride ? (walk->factors[j].extent - 1) * other : 0;
            }
            if (stride <= reach) {
                const int64_t extent = walk->factors[i].extent;
                visits = visits > limit / extent ? limit : visits * extent;
            }
        }
    }
    return visits;
}

/* `walks` is NULL if no single view leads to the base. */
static MatrixTile shrink_tile(const MatrixWalks *walks, const Blocks *blocks, MatrixTile tile)
{
    if (walks) {
        return tile_within_blocks(walks, blocks, tile);
    }
    return blocks->rank == 0 ? tile : (MatrixTile){1, 1};
}

static void find_palette_tiles(Matrix *matrix, const MatrixWalks *walks)
{
    const Compressed *link = matrix->source->palette;
    MatrixTile tile = shrink_tile(walks, &link->palette.blocks, matrix->palette_tile);
    if (link->vectors.size > 1) {
        const MatrixTile vector = walks ? tile_of_vector(walks, &link->vectors) : matrix->vector;
        if (vector.rows * vector.depth > 1 && tile.rows % vector.rows == 0 &&
            tile.depth % vector.depth == 0) {
            matrix->vector = vector;
        } else {
            /* Each place in a vector gets a palette of its own. */
            const Blocks places = {1, {{link->vectors.stride, link->vectors.size}}};
            tile = shrink_tile(walks, &places, tile);
        }
    }
    matrix->palette_tile = tile;
}

static int64_t tile_count(const Matrix *matrix, MatrixTile tile)
{
    return matrix->rows / tile.rows * (matrix->depth / tile.depth);
}

static bool tables_outweigh_values(const Matrix *matrix)
{
    const MatrixSource *source = matrix->source;
    int64_t entries = 0;
    int64_t own_entries = 0;
    if (source->palette) {
        const int64_t vector = matrix->vector.rows * matrix->vector.depth;
        entries += tile_count(matrix, matrix->palette_tile) * vector << matrix->bits;
        own_entries += constant_elements(&source->palette->palette.values->shape);
    }
    if (source->affine) {
        entries += tile_count(matrix, matrix->scale_tile);
        own_entries += constant_elements(&source->affine->scale.values->shape);
    }
    const int64_t elements = matrix->rows * matrix->depth;
    return entries > own_entries &&
           entries * HALF_BITS + elements * matrix->bits > elements * HALF_BITS;
}

static void find_tiles(Matrix *matrix, int split)
{
    const MatrixSource *source = matrix->source;
    View view;
    view_behind(matrix->node, &view);
    const MatrixWalks found = {walk_axes(&view, 0, split),
                               walk_axes(&view, split, view.shape.rank)};
    const MatrixWalks *walks = source->walks.count == 1 ? &found : NULL;
    if (source->palette) {
        find_palette_tiles(matrix, walks);
    }
    if (source->affine) {
        matrix->scale_tile = shrink_tile(walks, &source->affine->scale.blocks, matrix->scale_tile);
        matrix->scale_tile = shrink_tile(walks, &source->affine->offset.blocks, matrix->scale_tile);
    }
    matrix->irregular = tables_outweigh_values(matrix);
}

Matrix matrix_of(const Node *node)
{
    const int split = node->shape.rank > 0 ? node->shape.rank - 1 : 0;
    MatrixSource *source = NEW(MatrixSource);
    find_base(source, node);
    const int64_t rows = shape_product(&node->shape, 0, split).constant;
    const int64_t depth = shape_product(&node->shape, split, node->shape.rank).constant;
    const MatrixTile whole = {rows > 0 ? rows : 1, depth > 0 ? depth : 1};
    Matrix matrix = {.node = node,
                     .source_name = constant_name(node),
                     .rows = rows,
                     .depth = depth,
                     .dtype = dense_dtype(node, source->base),
                     .palette_tile = whole,
                     .vector = {1, 1},
                     .scale_tile = whole,
                     .stored = rows * depth,
                     .source = source};
    if (source->base->kind != NODE_COMPRESSED) {
        return matrix;
    }
    find_links(source, source->base->as.compressed);
    describe_values(&matrix);
    matrix.sparse = source->masked != NULL;
    if (matrix.stored > 0) {
        find_tiles(&matrix, split);
    }
    if (matrix.sparse) {
        const int64_t visits = most_visits(source, matrix.stored);
        if (visits > 0 && source->masked->ones <= matrix.stored / visits) {
            matrix.stored = source->masked->ones * visits;
        }
    }
    return matrix;
}
