/* Writing a record of fixed size for each value that `milc verify` asks about. */
#include "../steps/trace.h"

#include "array.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    /* Beyond these, only the visits that are a power of two are recorded. */
    VISITS_IN_FULL = 16,
};

/* A traced program makes one call, from one thread. */
static FILE *stream;
static uint64_t *visits;
static size_t visit_capacity;

static void give_up(void)
{
    perror("cannot write the trace");
    exit(EXIT_FAILURE);
}

static uint64_t count_visit(size_t probe)
{
    if (probe >= visit_capacity) {
        const size_t capacity = 2 * probe + 1;
        uint64_t *larger = realloc(visits, capacity * sizeof *visits);
        if (!larger) {
            give_up();
        }
        for (visits = larger; visit_capacity < capacity; visit_capacity++) {
            visits[visit_capacity] = 0;
        }
    }
    return visits[probe]++;
}

static ptrdiff_t offset_along(const milrt_axis *axis, int32_t index)
{
    ptrdiff_t offset = 0;
    for (const milrt_factor *factor = axis->inner; factor && factor->extent != 0; factor++) {
        offset += (ptrdiff_t)(index % factor->extent) * factor->stride;
        index /= factor->extent;
    }
    return offset + (ptrdiff_t)index * axis->stride;
}

static void add_element(milrt_trace_record *record, double value)
{
    const uint64_t position = record->elements++;
    if (isnan(value)) {
        record->nans++;
    } else if (isinf(value)) {
        record->positive_infinities += value > 0;
        record->negative_infinities += value < 0;
    } else {
        uint64_t mixed = position * 0x9E3779B97F4A7C15U;
        mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93U;
        /* Each round of the sums starts elsewhere, so that a column does not stay in one. */
        const uint64_t start = (position / MILRT_SKETCH_SIZE * 0x9E3779B97F4A7C15U) >> 40;
        record->sketch[(position + start) % MILRT_SKETCH_SIZE] += mixed >> 63 ? -value : value;
        record->energy += value * value;
        record->largest = fabs(value) > record->largest ? fabs(value) : record->largest;
    }
}

static void summarize(const milrt_run *run, const milrt_trace_step *step,
                      milrt_trace_record *record)
{
    const milrt_view *view = &step->input;
    const milrt_tensor tensor = {.type = (milrt_type)view->type};
    const ptrdiff_t bytes = (ptrdiff_t)milrt_type_of(&tensor)->bytes;
    for (int32_t row = 0; row < step->rows; row++) {
        const ptrdiff_t first = offset_along(&view->rows, row);
        for (int32_t column = 0; column < step->columns; column++) {
            const ptrdiff_t offset = (first + offset_along(&view->columns, column)) * bytes;
            const milrt_array element = {.tensor = &tensor,
                                         .data = run->memory[view->memory] + view->offset + offset};
            add_element(record, milrt_array_get(&element, 0));
        }
    }
}

void milrt_trace(milrt_run *run, const milrt_trace_step *step)
{
    const uint64_t visit = count_visit((size_t)step->probe);
    if (visit >= VISITS_IN_FULL && (visit & (visit - 1)) != 0) {
        return;
    }
    milrt_trace_record record = {.probe = (uint64_t)step->probe, .visit = visit};
    summarize(run, step, &record);
    stream = stream ? stream : fopen(step->path, "wb");
    if (!stream || fwrite(&record, sizeof record, 1, stream) != 1 || fflush(stream) != 0) {
        give_up();
    }
}
