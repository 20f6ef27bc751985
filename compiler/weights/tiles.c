/* Tiles are found by a sufficient condition, so an odd view may get smaller ones than it could. */
#include "weights/tiles.h"

#include "base/integer.h"

#include <stdlib.h>

/* A factor of either axis, with its stride made positive. */
typedef struct {
    int64_t extent;
    int64_t stride;
    int64_t *steady; /* receives how many steps along it stay in one block */
} Move;

/* The factors that can change p / unit % count, by rising stride. */
typedef struct {
    int64_t lowest; /* position */
    int count;
    Move moves[MAX_WALK_FACTORS];
} Moves;

static void add_moves(Moves *moves, const Walk *walk, int64_t period, int64_t *steady)
{
    for (int i = 0; i < walk->count; i++) {
        const WalkFactor *factor = &walk->factors[i];
        const int64_t stride = llabs(factor->stride);
        moves->lowest -= factor->stride < 0 ? (factor->extent - 1) * stride : 0;
        steady[i] = factor->extent;
        if (stride % period != 0) {
            int at = moves->count++;
            for (; at > 0 && moves->moves[at - 1].stride > stride; at--) {
                moves->moves[at] = moves->moves[at - 1];
            }
            moves->moves[at] = (Move){factor->extent, stride, &steady[i]};
        }
    }
}

/* Whether the first `count` moves, and `extra` more positions, stay in an aligned cell. */
static bool stays_in_cell(const Moves *moves, int count, int64_t extra, int64_t cell)
{
    int64_t highest = moves->lowest % cell + extra;
    for (int i = 0; i < count; i++) {
        highest += (moves->moves[i].extent - 1) * moves->moves[i].stride;
    }
    return highest < cell;
}

/* Gives up the longest strides one by one. What is given up moves by whole cells, and a cell
 * divides the unit, so whatever stays within a cell stays within a block. */
static void limit_moves(const Moves *moves, int64_t unit)
{
    int64_t cell = unit;
    for (int i = moves->count - 1; i >= 0 && !stays_in_cell(moves, i + 1, 0, cell); i--) {
        const Move *move = &moves->moves[i];
        int64_t steps = greatest_common_divisor(move->extent,
                                                cell / greatest_common_divisor(cell, move->stride));
        steps = greatest_common_divisor(steps, moves->lowest % cell / move->stride);
        const int64_t smaller = greatest_common_divisor(cell, steps * move->stride);
        if (stays_in_cell(moves, i, (steps - 1) * move->stride, smaller)) {
            *move->steady = steps;
            return;
        }
        *move->steady = 1;
        cell = greatest_common_divisor(cell, move->stride);
    }
}

static int64_t steady_extent(const Walk *walk, const int64_t *steady)
{
    int64_t extent = 1;
    for (int i = 0; i < walk->count; i++) {
        extent *= steady[i];
        if (steady[i] != walk->factors[i].extent) {
            break;
        }
    }
    return extent;
}

MatrixTile tile_within_blocks(const MatrixWalks *walks, const Blocks *blocks, MatrixTile tile)
{
    for (int i = 0; i < blocks->rank; i++) {
        const int64_t unit = blocks->axes[i].unit;
        int64_t steady_rows[MAX_WALK_FACTORS] = {0};
        int64_t steady_depth[MAX_WALK_FACTORS] = {0};
        Moves moves = {.lowest = walks->rows.offset};
        add_moves(&moves, &walks->rows, unit * blocks->axes[i].count, steady_rows);
        add_moves(&moves, &walks->depth, unit * blocks->axes[i].count, steady_depth);
        limit_moves(&moves, unit);
        tile.rows = greatest_common_divisor(tile.rows, steady_extent(&walks->rows, steady_rows));
        tile.depth =
            greatest_common_divisor(tile.depth, steady_extent(&walks->depth, steady_depth));
    }
    return tile;
}

/* Whether `along` starts with whole vectors: stepping over them must never change the place. */
static bool follows_vectors(const Walk *along, const Walk *across, const Vectors *vectors)
{
    const int64_t period = vectors->stride * vectors->size;
    if (along->count == 0 || along->factors[0].stride != vectors->stride ||
        along->factors[0].extent % vectors->size != 0) {
        return false;
    }
    Walk starts = *along;
    starts.factors[0] = (WalkFactor){along->factors[0].extent / vectors->size, period};
    int64_t unused[MAX_WALK_FACTORS];
    Moves moves = {.lowest = along->offset};
    add_moves(&moves, &starts, period, unused);
    add_moves(&moves, across, period, unused);
    return stays_in_cell(&moves, moves.count, period - vectors->stride, period);
}

MatrixTile tile_of_vector(const MatrixWalks *walks, const Vectors *vectors)
{
    if (follows_vectors(&walks->depth, &walks->rows, vectors)) {
        return (MatrixTile){1, vectors->size};
    }
    if (follows_vectors(&walks->rows, &walks->depth, vectors)) {
        return (MatrixTile){vectors->size, 1};
    }
    return (MatrixTile){1, 1};
}
