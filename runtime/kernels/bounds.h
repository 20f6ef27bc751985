/* Finishing results in registers. That works where they go to rows of fp16, and their formula at
 * most keeps them within bounds, as ReLU and its capped forms do. */
#ifndef MILRT_KERNELS_BOUNDS_H
#define MILRT_KERNELS_BOUNDS_H

#include "common.h"
#include "routines/arithmetic.h"

#include "../steps/libm.h"

typedef struct {
    float lowest;
    float highest;
} result_bounds;

typedef struct {
    vf lowest;
    vf highest;
} vector_bounds;

static inline bool finishes_in_registers(const milrt_result *result)
{
    const milrt_view *output = &result->output;
    return (!result->finish.evaluate || result->finish.only_bounds) && output->type == MILRT_F16 &&
           !output->rows.inner && !output->columns.inner && output->columns.stride == 1;
}

/* The bounds are what the formula makes of the infinities. */
static inline result_bounds bounds_of(const milrt_run *run, const milrt_formula *formula)
{
    float lanes[16] = {-INFINITY, INFINITY};
    milrt_strips s = strips_at(run, lanes);
    set_tile(&s, (milrt_tile){0, 0, 1, 2});
    run_formula(&s, formula);
    return (result_bounds){lanes[0], lanes[1]};
}

MILRT_INLINE vector_bounds bounds_in_vectors(const result_bounds *bounds)
{
    return (vector_bounds){vf_set(bounds->lowest), vf_set(bounds->highest)};
}

MILRT_INLINE vf within_bounds(vf a, vector_bounds bounds)
{
    return lanes_min_number(lanes_max_number(a, bounds.lowest), bounds.highest);
}

#endif
