/* Attention: shares out blocks of queries, and walks each over its head's keys. A query meets the
 * same blocks of keys in the same order however many threads there are. */
#ifndef MILRT_KERNELS_ATTENTION_H
#define MILRT_KERNELS_ATTENTION_H

#include "attention/block.h"

typedef struct {
    const milrt_run *run;
    const milrt_attend_step *step;
    milrt_view transposed_key;
    int32_t block_queries;
    int32_t blocks; /* of queries, in each head */
    int32_t parts;
} attention_job;

static inline attention_mixture attention_partial(const attention_job *job, int32_t item)
{
    float *partials = (void *)(job->run->memory[MILRT_ARENA] + job->step->partials);
    const size_t lanes = milrt_attention_mixture_lanes(job->step);
    return attention_mixture_at(job->step, partials + (size_t)item * lanes);
}

static inline void attention_finish(const attention_job *job, const attention_mixture *mixture,
                                    int32_t first_row, int32_t queries, int worker)
{
    milrt_strips s = strips_at(job->run, worker_scratch(job->run, worker));
    const milrt_tile tile = {first_row, 0, queries, job->step->value_depth};
    attention_normalize(mixture, queries);
    finish_tile(&s, &job->step->result, tile, mixture->sums, mixture->pitch);
}

static inline void attention_load_queries(const attention_job *job, int32_t first_row,
                                          int32_t queries, float *lanes)
{
    const milrt_attend_step *step = job->step;
    const ptrdiff_t count = (ptrdiff_t)queries * step->depth;
    attention_clear(lanes + count - count % MILRT_LANES, count % MILRT_LANES);
    const milrt_tile tile = {first_row, 0, queries, step->depth};
    load_tile(job->run, &step->query, tile, lanes, step->depth);
    attention_scale(lanes, count, step->scale);
}

static inline attention_block attention_block_of(const attention_job *job, const milrt_view *view,
                                                 const milrt_axis *keys, float *panel)
{
    return (attention_block){
        .run = job->run,
        .view = view,
        .ahead = (ptrdiff_t)axis_step(keys) * job->step->blocks.keys * job->parts,
        .panel = panel,
        .panel_lanes = job->step->blocks.panel,
    };
}

/* Items run over (head, block of queries, part). */
static void attention_gather(const void *opaque, int32_t item, int worker_index)
{
    const attention_job *job = opaque;
    const milrt_attend_step *step = job->step;
    const int32_t head = item / job->parts / job->blocks;
    const int32_t first_query = item / job->parts % job->blocks * job->block_queries;
    const int32_t queries = smaller_of(job->block_queries, step->queries - first_query);

    const milrt_strips s = strips_at(job->run, worker_scratch(job->run, worker_index));
    float *scratch = strip_lanes(&s, formula_strips(&step->result.finish));
    const milrt_attention_scratch at = milrt_attention_scratch_of(step);
    attention_worker worker = {
        .run = job->run,
        .step = step,
        .first_row = head * step->queries + first_query,
        .queries = scratch,
        .scores = {.lanes = scratch + at.scores, .pitch = step->blocks.keys},
        .mixture = job->parts > 1 ? attention_partial(job, item)
                                  : attention_mixture_at(step, scratch + at.mixture),
        .keys =
            attention_block_of(job, &job->transposed_key, &step->key.rows, scratch + at.key_panel),
        .values =
            attention_block_of(job, &step->value, &step->value.rows, scratch + at.value_panel),
    };
    attention_load_queries(job, worker.first_row, queries, scratch);
    attention_start(&worker.mixture, queries);

    const int32_t key_blocks = pieces_of(step->keys, step->blocks.keys);
    for (int32_t block = item % job->parts; block < key_blocks; block += job->parts) {
        attention_gather_block(&worker, head, queries, block * step->blocks.keys);
    }
    if (job->parts == 1) {
        attention_finish(job, &worker.mixture, worker.first_row, queries, worker_index);
    }
}

static void attention_merge_parts(const void *opaque, int32_t head, int worker)
{
    const attention_job *job = opaque;
    const int32_t queries = job->step->queries;
    const attention_mixture whole = attention_partial(job, head * job->parts);
    for (int32_t part = 1; part < job->parts; part++) {
        const attention_mixture other = attention_partial(job, head * job->parts + part);
        attention_merge(&whole, &other, queries);
    }
    attention_finish(job, &whole, head * queries, queries, worker);
}

/* Each block of queries converts all the keys again, so blocks are as large as keeps the threads
 * evenly loaded. They hold whole tiles, so that the tiles are the same for any number of threads.
 */
static inline int32_t attention_block_queries(const milrt_attend_step *step, int threads)
{
    const int32_t height = attention_tile_height(step);
    if (step->blocks.parts > 1 || step->blocks.queries <= height) {
        return step->blocks.queries;
    }
    const int32_t tiles = pieces_of(step->queries, height);
    int32_t blocks = 1;
    if (step->queries > step->blocks.queries) {
        blocks = pieces_of(tiles, step->blocks.queries / height);
    }
    while (step->heads * blocks < 4 * threads && step->heads * blocks % threads != 0) {
        blocks++;
    }
    return pieces_of(tiles, blocks) * height;
}

static inline uint64_t attention_bytes(const milrt_attend_step *step)
{
    const int32_t queries = step->heads * step->queries;
    const int32_t keys = step->heads * step->keys;
    return view_bytes(&step->query, queries, step->depth) +
           view_bytes(&step->key, keys, step->depth) +
           view_bytes(&step->value, keys, step->value_depth) +
           result_bytes(&step->result, queries, step->value_depth);
}

void MILRT_ENTRY(attend)(milrt_run *run, const milrt_attend_step *step)
{
    const uint64_t queries = (uint64_t)step->heads * (uint64_t)step->queries;
    const uint64_t depths = (uint64_t)step->depth + (uint64_t)step->value_depth;
    const uint64_t products = queries * (uint64_t)step->keys * depths;
    if (is_observed(run)) {
        run->operations = 2 * products;
        run->bytes = attention_bytes(step);
    }
    if (queries == 0 || step->value_depth == 0) {
        return;
    }

    const int32_t block_queries = attention_block_queries(step, run->threads);
    const attention_job job = {
        .run = run,
        .step = step,
        .transposed_key = view_transposed(&step->key),
        .block_queries = block_queries,
        .blocks = pieces_of(step->queries, block_queries),
        .parts = larger_of(step->blocks.parts, 1),
    };
    const uint64_t cycles = products * (attention_has_few_queries(step) ? 2 : 1) / MILRT_LANES;
    run_items(run, attention_gather, &job, step->heads * job.blocks * job.parts, cycles);
    if (job.parts > 1) {
        const uint64_t merged = queries * (uint64_t)job.parts * (uint64_t)step->value_depth;
        run_items(run, attention_merge_parts, &job, step->heads, merged / MILRT_LANES);
    }
}

#endif
