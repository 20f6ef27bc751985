/* Fetching what a contraction of many tokens will need next, a few lines before each tile. Memory
 * then works while the tiles do, and few misses are under way at once. */
#ifndef MILRT_KERNELS_CONTRACTION_LOOKAHEAD_H
#define MILRT_KERNELS_CONTRACTION_LOOKAHEAD_H

#include "resident.h"

/* Rows of bytes, of which each tile fetches a part. */
typedef struct {
    const void *base;
    size_t offset;
    size_t bytes_per_tile;
} memory_stream;

typedef struct {
    memory_stream streams[2];
    /* The weights of the next panel, which is too near for a stream that has just begun. */
    const uint8_t *panel;
    size_t row_bytes;
    size_t block_bytes; /* 0 if there is nothing to fetch */
} lookahead;

/* A stream that covers TILE_LINES rows in the tiles that one row of them takes. */
static inline memory_stream stream_of_rows(const many_job *job, const void *base, size_t row_bytes,
                                           int32_t row)
{
    const size_t tiles =
        (size_t)milrt_blocks_in(job->batch.step->depth) * (size_t)pieces_of(job->lanes, TILE_LANES);
    return (memory_stream){base, (size_t)row * row_bytes,
                           (row_bytes * TILE_LINES + tiles - 1) / tiles};
}

/* Nothing, unless the view's rows lie in order with no wide gaps. */
static inline memory_stream stream_of_view(const many_job *job, const milrt_view *view,
                                           int32_t columns, int32_t row)
{
    const int32_t stride = view->rows.stride;
    const bool in_order = axis_is_plain(&view->rows) && stride >= columns && stride / 2 <= columns;
    const size_t row_bytes = in_order ? (size_t)stride * (size_t)element_bytes(view->type) : 0;
    return stream_of_rows(job, view_base(job->batch.run, view), row_bytes, row);
}

/* For the pass that ends before line `next`. */
static inline void start_lookahead(lookahead *ahead, const many_job *job, int32_t next)
{
    const milrt_contract_step *step = job->batch.step;
    const milrt_decoder *weights = job->batch.weights;
    const int32_t row = job->batch.batch * job->lines + next;
    *ahead = (lookahead){.row_bytes = weights->row_bytes};
    if (next == job->lines) {
        return;
    }
    if (!job->weights_resident) {
        ahead->streams[0] = stream_of_rows(job, weights->base, weights->row_bytes, row);
        return;
    }
    ahead->streams[0] = stream_of_view(job, &step->result.output, step->rows, row);
    if (!step->has_window) {
        ahead->streams[1] = stream_of_view(job, &step->input, step->depth, row);
    }
}

/* `panel` is a tile of the weights. */
static inline void expect_panel(lookahead *ahead, const milrt_decoder *weights, milrt_tile panel)
{
    ahead->panel = weights->base + (size_t)panel.row * weights->row_bytes +
                   (size_t)panel.column / 8 * weights->element_bits;
    ahead->block_bytes = (size_t)MILRT_BLOCK / 8 * weights->element_bits;
}

/* Called before the tile that starts at `line` of its panel. */
MILRT_INLINE void fetch_ahead(lookahead *ahead, int32_t line)
{
    for (size_t offset = 0; offset < ahead->block_bytes; offset += 64) {
        MILRT_UNROLL
        for (int32_t i = 0; i < TILE_LINES; i++) {
            prefetch_at(ahead->panel, (size_t)(line + i) * ahead->row_bytes + offset);
        }
    }
    MILRT_UNROLL
    for (int i = 0; i < 2; i++) {
        memory_stream *stream = &ahead->streams[i];
        const size_t end = stream->offset + stream->bytes_per_tile;
        for (size_t offset = (stream->offset + 63) / 64 * 64; offset < end; offset += 64) {
            prefetch_far(stream->base, offset);
        }
        stream->offset = end;
    }
}

#endif
