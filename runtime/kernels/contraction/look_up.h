/* Decoding chosen rows of a compressed table, or all of them. */
#ifndef MILRT_KERNELS_CONTRACTION_LOOK_UP_H
#define MILRT_KERNELS_CONTRACTION_LOOK_UP_H

#include "decoder.h"

typedef struct {
    const milrt_run *run;
    const milrt_look_up_step *step;
    milrt_decoder table;
    int32_t rows; /* in an item */
} look_up_job;

static inline int32_t table_row(const look_up_job *job, int32_t row)
{
    const milrt_view *indices = &job->step->indices;
    if (!job->step->has_indices) {
        return row;
    }
    float lane;
    load_tile(job->run, indices, (milrt_tile){row, 0, 1, 1}, &lane, 1);
    return *(const milrt_word *)&lane;
}

static void look_up_item(const void *shared, int32_t item, int worker)
{
    const look_up_job *job = shared;
    const milrt_look_up_step *step = job->step;
    milrt_strips s = strips_at(job->run, worker_scratch(job->run, worker));
    const int32_t first = item * job->rows;
    const int32_t rows = smaller_of(step->rows - first, job->rows);
    for (int32_t column = 0, count = 0; column < step->columns; column += count) {
        count = smaller_of(step->columns - column, s.length);
        set_tile(&s, (milrt_tile){first, column, rows, count});
        clear_last_vector(&s, s.lanes);
        for (int32_t r = 0; r < rows; r++) {
            const milrt_tile part = {table_row(job, first + r), column, 1, count};
            job->table.floats(&job->table, part, s.lanes + r * count, count);
        }
        for (int32_t i = 0; step->gives_integers && i < s.count; i += MILRT_LANES) {
            vi_store(s.lanes + i, vf_to_int(vf_load(s.lanes + i)));
        }
        finish_strip(&s, &step->result);
    }
}

void MILRT_ENTRY(look_up)(milrt_run *run, const milrt_look_up_step *step)
{
    look_up_job job;
    job.run = run;
    job.step = step;
    for (int32_t row = 0; step->has_indices && row < step->rows; row++) {
        const int32_t index = table_row(&job, row);
        if (index < 0 || index >= step->table_rows) {
            run->status = MILRT_BAD_INDEX;
            return;
        }
    }
    if (is_observed(run)) {
        run->operations = 0;
        run->bytes = result_bytes(&step->result, step->rows, step->columns);
    }
    if (step->rows == 0 || step->columns == 0) {
        return;
    }
    open_decoder(&job.table, run, &step->table, step->table_rows, step->columns);
    /* The last row in a strip may be decoded up to the end of a run. */
    job.rows = larger_of((run->plan->strip - MILRT_RUN) / step->columns, 1);
    run_items(run, look_up_item, &job, pieces_of(step->rows, job.rows),
              (uint64_t)step->rows * (uint64_t)step->columns);
}

#endif
