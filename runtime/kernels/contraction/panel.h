/* A panel: one block of a few lines, tokens or rows of weights, read as floats or as integers. */
#ifndef MILRT_KERNELS_CONTRACTION_PANEL_H
#define MILRT_KERNELS_CONTRACTION_PANEL_H

#include "dense.h"
#include "job.h"
#include "rounding_together.h"

static inline line_panel panel_in(const workspace *space, ptrdiff_t pitch)
{
    return (line_panel){(float *)space->panel.floats, (int16_t *)space->panel.integers,
                        space->panel.summaries, pitch};
}

/* Empties lines `first` up to `end`, so that a tile may run over them. */
static inline void clear_lines(const line_panel *panel, milrt_arithmetic arithmetic, int32_t first,
                               int32_t end, int32_t count)
{
    for (int32_t i = first; i < end; i++) {
        if (arithmetic == MILRT_FLOATS) {
            clear_floats(panel->floats + i * panel->pitch, count);
            continue;
        }
        for (int32_t k = 0; k < count; k += 2 * MILRT_LANES) {
            vi_store(panel->integers + i * panel->pitch + k, vi_set(0));
        }
        panel->summaries[i].scale = 0.0F;
        panel->summaries[i].cross = 0;
        panel->summaries[i].outliers = 0;
    }
}

#if MILRT_HAS_DOTS

/* Finds a tile that lies in memory as rows of fp16. */
static inline bool find_halves(const batch_job *job, bool weights, milrt_tile tile,
                               line_source *source)
{
    const milrt_decoder *decoder = job->weights;
    const milrt_view *input = &job->step->input;
    if (weights && decoder->is_dense && decoder->type == MILRT_F16) {
        const char *first = dense_element(decoder, weights_tile(job, tile), 2);
        *source = (line_source){first, (ptrdiff_t)decoder->row_bytes, true};
        return true;
    }
    if (!weights && !job->step->has_window && input->type == MILRT_F16 && !input->rows.inner &&
        !input->columns.inner && input->columns.stride == 1) {
        const int32_t row = job->batch * job->step->tokens + tile.row;
        *source = (line_source){view_address(job->run, input, row, tile.column),
                                (ptrdiff_t)input->rows.stride * 2, true};
        return true;
    }
    return false;
}

static inline bool round_one_by_one(bool weights, milrt_arithmetic arithmetic,
                                    const line_panel *panel, int32_t lines, int32_t count)
{
    const int32_t depth = padded_depth(arithmetic, count);
    for (ptrdiff_t i = 0; i < lines; i++) {
        float *floats = panel->floats + i * panel->pitch;
        clear_floats(floats + count, depth - count);
        if (!round_line(weights, arithmetic, floats, count, depth,
                        panel->integers + i * panel->pitch, &panel->summaries[i])) {
            return false;
        }
    }
    return true;
}

/* Decoders fill whole runs, with anything past the end of a row. */
static void decode_integers(const batch_job *job, milrt_tile tile, const line_panel *panel)
{
    const line_blocks blocks = {(void *)panel->floats, (void *)panel->integers, panel->summaries};
    job->weights->integers(job->weights, weights_tile(job, tile), job->arithmetic, &blocks);
    if (!MILRT_WORDS_GAIN || job->arithmetic != MILRT_WORDS) {
        for (int32_t i = 0; i < tile.rows; i++) {
            panel->summaries[i].outliers = 0;
        }
        return;
    }
    const int32_t depth = tile_depth(MILRT_WORDS, tile.columns);
    const int32_t padding = padded_depth(MILRT_WORDS, tile.columns) - depth;
    for (int32_t i = 0; padding > 0 && i < tile.rows; i++) {
        clear_floats((float *)(void *)(blocks.integers[i] + depth), padding / 2);
    }
    clear_lines(panel, MILRT_WORDS, tile.rows, rounded_up(tile.rows, MILRT_LANES), depth + padding);
    for (int32_t i = 0; i < tile.rows; i += MILRT_LANES) {
        cross_lines(panel_from(panel, i), tile.columns);
    }
}

/* Spoils the panel's floats. Returns false if tokens have to stay floats. */
static bool read_integers(const batch_job *job, bool weights, milrt_tile tile,
                          const line_panel *panel)
{
    if (weights && job->weights->integers) {
        decode_integers(job, tile, panel);
        return true;
    }
    const bool words = MILRT_WORDS_GAIN && job->arithmetic == MILRT_WORDS;
    const int32_t together = words ? tile.rows / MILRT_LANES * MILRT_LANES : 0;
    const int32_t padding = -tile.columns & (VECTOR_WORDS - 1);
    line_source source = {(const char *)panel->floats, panel->pitch * 4, false};
    if (together < tile.rows || padding > 0 || !find_halves(job, weights, tile, &source)) {
        read_floats(job, weights, tile, panel->floats, panel->pitch);
    }
    for (ptrdiff_t i = 0; padding > 0 && i < together; i++) {
        clear_floats(panel->floats + i * panel->pitch + tile.columns, padding);
    }
    for (int32_t i = 0; i < together; i += MILRT_LANES) {
        const line_source some = {source.first + i * source.step, source.step, source.half};
        const line_panel lines = panel_from(panel, i);
        if (!round_together(weights, &some, &lines, tile.columns)) {
            return false;
        }
    }
    const line_panel rest = panel_from(panel, together);
    return round_one_by_one(weights, job->arithmetic, &rest, tile.rows - together, tile.columns);
}

#endif
#endif
