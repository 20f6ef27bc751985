/* 3x3 convolutions by Winograd's F(4x4, 3x3), in floats. Each worker takes a block of tiles from
 * the input to the output, so that their points stay in its cache while the weights stream past.
 *
 * The weights are transformed at the start of each call. Stored that way, they would be eight times
 * the size of fp16 ones, and reading them from memory would take longer than making them in the
 * cache. The plain weights also serve the tiles that have to be computed directly. */
#ifndef MILRT_KERNELS_WINOGRAD_H
#define MILRT_KERNELS_WINOGRAD_H

#include "contraction.h"
#include "winograd/operands.h"
#include "winograd/outputs.h"
#include "winograd/products.h"

static void winograd_item(const void *shared, int32_t item, int worker)
{
    const winograd_job *job = shared;
    winograd_space space = winograd_space_of(job, worker);
    const int32_t first = item * job->span;
    const int32_t count = smaller_of(job->tiles - first, job->span);
    transform_tiles(job, &space, first, count, tiles_in_groups(count));
    for (int32_t row = 0; row < job->rows; row += MILRT_WINOGRAD_PASS) {
        multiply_points(job, &space, tiles_in_groups(count), row);
        finish_points(job, &space, first, count, row);
    }
}

/* Blocks of about one size, as many for each thread. No result depends on them. */
static inline int32_t winograd_span(const milrt_run *run, int32_t tiles, int32_t most)
{
    const int32_t blocks = rounded_up(pieces_of(tiles, most), run->threads);
    return tiles_in_groups(pieces_of(tiles, blocks));
}

void MILRT_ENTRY(winograd)(milrt_run *run, const milrt_winograd_step *step)
{
    milrt_decoder weights;
    if (!begin_contraction(run, step, &weights)) {
        return;
    }
    const int32_t *output = step->window.output;
    winograd_job job;
    job.batch =
        (batch_job){run, step, &weights, 0, MILRT_FLOATS, run->memory[MILRT_ARENA] + step->packed};
    job.channels = step->depth / KERNEL_TAPS;
    job.layout = milrt_winograd_lay_out(job.channels, step->rows, step->tiles);
    job.down = pieces_of(output[1], MILRT_WINOGRAD_OUTPUTS);
    job.across = pieces_of(output[2], MILRT_WINOGRAD_OUTPUTS);
    job.tiles = step->tokens / (output[1] * output[2]) * job.down * job.across;
    job.span = winograd_span(run, job.tiles, step->tiles);
    for (job.first_row = 0; job.first_row < step->rows; job.first_row += job.rows) {
        job.rows = smaller_of(step->rows - job.first_row, step->chunk);
        const uint64_t tile_cycles =
            MILRT_WINOGRAD_POINTS * product_cycles(0, job.rows, job.channels);
        run_items(run, transform_weights_item, &job,
                  pieces_of(job.rows, PANEL_LANES) * weight_items_in_panel(&job), 2 * tile_cycles);
        run_items(run, winograd_item, &job, pieces_of(job.tiles, job.span),
                  (uint64_t)job.tiles * tile_cycles);
    }
}

#endif
