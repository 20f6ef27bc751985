/* The contraction of many tokens, whose time goes to multiplying. One side is resident, and the
 * other streams past it: each worker takes passes of its lines. */
#ifndef MILRT_KERNELS_CONTRACTION_MANY_H
#define MILRT_KERNELS_CONTRACTION_MANY_H

#include "streamed_tokens.h"
#include "streamed_weights.h"

static void contract_many(const batch_job *batch, bool weights_resident)
{
    const milrt_contract_step *step = batch->step;
    const milrt_run *run = batch->run;
    const int32_t resident = weights_resident ? step->rows : step->tokens;
    many_job job;
    job.batch = *batch;
    job.weights_resident = weights_resident;
    job.lane_bytes = (ptrdiff_t)milrt_lane_bytes(step->depth, weights_resident);
    job.lines = weights_resident ? step->tokens : step->rows;
    const bool packs_again =
        step->packs_in_scratch && job.lines / run->threads >= OWN_PACKING_LINES;
    job.is_shared = run->threads > 1 && !packs_again;
    job.panel_lines = weights_resident ? tokens_in_panel(step) : MILRT_PANEL_LINES;
    const bool has_many = job.lines / MILRT_PASS_LINES >= 4 * run->threads;
    job.span = item_span(run, job.lines, has_many ? MILRT_PASS_LINES : job.panel_lines,
                         MANY_ITEMS_PER_THREAD);
    const int32_t even = pieces_of(resident, pieces_of(resident, step->chunk));
    const int32_t chunk = smaller_of(rounded_up(even, TILE_LANES), step->chunk);
    for (job.first_lane = 0; job.first_lane < resident; job.first_lane += job.lanes) {
        job.lanes = smaller_of(resident - job.first_lane, chunk);
        job.padded_lanes = rounded_up(job.lanes, MILRT_LANES);
        pack_resident(&job);
        run_items(run, weights_resident ? stream_tokens : stream_weights, &job,
                  pieces_of(job.lines, job.span),
                  product_cycles(job.lines, job.padded_lanes, step->depth));
    }
}

#endif
