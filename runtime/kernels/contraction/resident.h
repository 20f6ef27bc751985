/* The resident side of a contraction of many tokens: the lines, tokens or rows of weights, that
 * are packed once into the lanes of vectors. A slot holds one block of up to TILE_LANES lines. */
#ifndef MILRT_KERNELS_CONTRACTION_RESIDENT_H
#define MILRT_KERNELS_CONTRACTION_RESIDENT_H

#include "panel.h"
#include "tile.h"

typedef struct {
    batch_job batch;
    bool weights_resident;
    bool is_shared;     /* else each worker packs for itself */
    int32_t first_lane; /* the resident lines */
    int32_t lanes;
    int32_t padded_lanes;
    ptrdiff_t lane_bytes;
    int32_t lines; /* the streamed ones */
    int32_t span;
    int32_t panel_lines;
} many_job;

/* The channels in which some token of a slot has an outlier. */
typedef struct {
    uint8_t arithmetic;
    bool has_floats;
    uint8_t outliers;
    uint8_t channels[MOST_OUTLIERS];
} slot_header;

/* Tokens are floats, or else integers followed by their outliers, a row of lanes for each channel.
 * Weights in integers are followed by the same in floats, which only unusual tokens need. Unless
 * workers share the slots, those are packed when the first such token comes. */
typedef struct {
    slot_header *header;
    float *scales;
    int32_t *crosses;
    float *integers;
    float *outliers;
    float *floats;
    int32_t width; /* in lanes: whole vectors */
} packed_slot;

static inline packed_slot slot_at(const many_job *job, int32_t block, int32_t lane)
{
    char *start = job->batch.packed + MILRT_PACKED_HEADER_BYTES +
                  ((ptrdiff_t)block * job->padded_lanes + lane) * job->lane_bytes;
    packed_slot slot;
    slot.width = smaller_of(job->padded_lanes - lane, TILE_LANES);
    slot.header = (void *)start;
    slot.integers = (void *)(start + MILRT_LANE_HEADER_BYTES * slot.width);
    slot.crosses = (int32_t *)(void *)(slot.integers - slot.width);
    slot.scales = slot.integers - 2 * slot.width;
    const int32_t depth = smaller_of(rounded_up(job->batch.step->depth, MILRT_RUN), MILRT_BLOCK);
    slot.outliers = slot.integers + depth / 2 * slot.width;
    slot.floats = job->weights_resident ? slot.outliers : slot.integers;
    return slot;
}

static inline int32_t block_depth(const many_job *job, int32_t block)
{
    return smaller_of(job->batch.step->depth - block * MILRT_BLOCK, MILRT_BLOCK);
}

/* Turns the first units of MILRT_LANES lines into one vector of a slot. */
static void transpose_units(const char *lines, ptrdiff_t line_bytes, int32_t units, float *to,
                            ptrdiff_t width)
{
    for (ptrdiff_t unit = 0; unit < units; unit += MILRT_LANES) {
        vf square[MILRT_LANES];
        MILRT_UNROLL
        for (int i = 0; i < MILRT_LANES; i++) {
            square[i] = vf_from_bits(vi_load(lines + i * line_bytes + 4 * unit));
        }
        vf_transpose(square);
        MILRT_UNROLL
        for (int i = 0; i < MILRT_LANES; i++) {
            vi_store(to + (unit + i) * width, vf_bits(square[i]));
        }
    }
}

/* The lines of one vector of a slot, and the block. */
static inline milrt_tile vector_tile(const many_job *job, int32_t block, int32_t lane)
{
    const milrt_tile tile = {job->first_lane + lane, block * MILRT_BLOCK,
                             smaller_of(job->lanes - lane, MILRT_LANES), block_depth(job, block)};
    return tile;
}

static void pack_floats(const many_job *job, const line_panel *panel, int32_t block, int32_t lane)
{
    const packed_slot slot = slot_at(job, block, lane);
    slot.header->has_floats = true;
    for (int32_t at = 0; at < slot.width; at += MILRT_LANES) {
        const milrt_tile tile = vector_tile(job, block, lane + at);
        read_floats(&job->batch, job->weights_resident, tile, panel->floats, MILRT_BLOCK);
        clear_lines(panel, MILRT_FLOATS, tile.rows, MILRT_LANES, tile.columns);
        transpose_units((const char *)panel->floats, MILRT_BLOCK * sizeof(float), tile.columns,
                        slot.floats + at, slot.width);
    }
}

#if MILRT_HAS_DOTS

/* Returns false if the slot has no room for the lane's channels. */
static bool pack_outliers(const packed_slot *slot, int32_t lane, const line_summary *summary)
{
    slot_header *header = slot->header;
    for (int32_t i = 0; i < summary->outliers; i++) {
        int32_t place = 0;
        while (place < header->outliers && header->channels[place] != summary->channels[i]) {
            place++;
        }
        if (place == MOST_OUTLIERS) {
            return false;
        }
        float *values = slot->outliers + place * slot->width;
        if (place == header->outliers) {
            header->channels[header->outliers++] = summary->channels[i];
            clear_floats(values, slot->width);
        }
        values[lane] = summary->values[i];
    }
    return true;
}

static bool pack_integers(const many_job *job, const line_panel *panel, int32_t block, int32_t lane)
{
    const milrt_arithmetic arithmetic = job->batch.arithmetic;
    const packed_slot slot = slot_at(job, block, lane);
    const int32_t depth = padded_depth(arithmetic, block_depth(job, block));
    for (int32_t at = 0; at < slot.width; at += MILRT_LANES) {
        const milrt_tile tile = vector_tile(job, block, lane + at);
        if (!read_integers(&job->batch, job->weights_resident, tile, panel)) {
            return false;
        }
        clear_lines(panel, arithmetic, tile.rows, MILRT_LANES, depth);
        for (int32_t i = 0; i < MILRT_LANES; i++) {
            slot.scales[at + i] = panel->summaries[i].scale;
            slot.crosses[at + i] = panel->summaries[i].cross;
            if (!pack_outliers(&slot, at + i, &panel->summaries[i])) {
                return false;
            }
        }
        transpose_units((const char *)panel->integers, MILRT_BLOCK * sizeof(int16_t),
                        depth / (arithmetic == MILRT_WORDS ? 2 : 4), slot.integers + at,
                        slot.width);
    }
    return true;
}

#endif

static void pack_slot(const void *shared, int32_t item, int worker)
{
    const many_job *job = shared;
    const workspace space = workspace_of(job->batch.run, job->batch.step, worker);
    const line_panel panel = panel_in(&space, MILRT_BLOCK);
    const int32_t slots = pieces_of(job->lanes, TILE_LANES);
    const int32_t block = item / slots;
    const int32_t lane = item % slots * TILE_LANES;
    slot_header *header = slot_at(job, block, lane).header;
    header->arithmetic = MILRT_FLOATS;
    header->has_floats = false;
    header->outliers = 0;
#if MILRT_HAS_DOTS
    if (job->batch.arithmetic != MILRT_FLOATS && pack_integers(job, &panel, block, lane)) {
        header->arithmetic = (uint8_t)job->batch.arithmetic;
    }
#endif
    if (header->arithmetic == MILRT_FLOATS || (job->weights_resident && job->is_shared)) {
        header->outliers = 0;
        pack_floats(job, &panel, block, lane);
    }
}

static inline int32_t slot_count(const many_job *job)
{
    return (int32_t)milrt_blocks_in(job->batch.step->depth) * pieces_of(job->lanes, TILE_LANES);
}

static inline char *packed_by(const many_job *job, int worker)
{
    const batch_job *batch = &job->batch;
    return worker == 0 ? batch->packed : workspace_of(batch->run, batch->step, worker).end;
}

/* Packs the slots, or has each worker do so before its first item. */
static void pack_resident(const many_job *job)
{
    const milrt_contract_step *step = job->batch.step;
    uint8_t *packed_as = (uint8_t *)job->batch.packed;
    if (step->already_packed && *packed_as == job->batch.arithmetic) {
        return;
    }
    if (!job->is_shared) {
        for (int worker = 0; worker < job->batch.run->threads; worker++) {
            *(uint8_t *)packed_by(job, worker) = NOT_IN_LANES;
        }
        return;
    }
    *packed_as = (uint8_t)job->batch.arithmetic;
    run_items(job->batch.run, pack_slot, job, slot_count(job),
              (uint64_t)job->lanes * (uint64_t)step->depth);
}

/* The job as one worker sees it, with its slots packed. */
static inline many_job job_of_worker(const many_job *shared, int worker)
{
    many_job job = *shared;
    if (job.is_shared) {
        return job;
    }
    job.batch.packed = packed_by(shared, worker);
    uint8_t *packed_as = (uint8_t *)job.batch.packed;
    for (int32_t i = 0; *packed_as == NOT_IN_LANES && i < slot_count(&job); i++) {
        pack_slot(&job, i, worker);
    }
    *packed_as = (uint8_t)job.batch.arithmetic;
    return job;
}

#endif
