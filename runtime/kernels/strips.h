/* A worker's strips: the lanes on which formulas run. */
#ifndef MILRT_KERNELS_STRIPS_H
#define MILRT_KERNELS_STRIPS_H

#include "../steps/formula.h"
#include "views.h"

struct milrt_strips {
    const milrt_run *run;
    const milrt_view *operands; /* of the formula that is running */
    float *lanes;               /* strip i starts at lanes + i * length */
    int32_t length;
    int32_t count;   /* the lanes in use; routines may go on to the end of a vector */
    milrt_tile tile; /* lies row after row, with no gaps */
    bool transposed; /* the tile's rows are the columns of every view, and the reverse */
};

/* Strips at the start of `scratch`. */
static inline milrt_strips strips_at(const milrt_run *run, void *scratch)
{
    const milrt_strips s = {run, NULL, scratch, run->plan->strip, 0, {0, 0, 0, 0}, false};
    return s;
}

MILRT_INLINE float *strip_lanes(const milrt_strips *s, int index)
{
    return s->lanes + (ptrdiff_t)index * s->length;
}

MILRT_INLINE milrt_word *strip_words(const milrt_strips *s, int index)
{
    return (milrt_word *)strip_lanes(s, index);
}

/* How many strips a formula takes; a kernel's own scratch follows them. */
static inline int formula_strips(const milrt_formula *formula)
{
    return formula->strips > 1 ? formula->strips : 1;
}

/* The tile must fit in a strip. */
static inline void set_tile(milrt_strips *s, milrt_tile tile)
{
    s->tile = tile;
    s->count = tile.rows * tile.columns;
}

static inline void run_formula(milrt_strips *s, const milrt_formula *formula)
{
    if (formula->evaluate) {
        s->operands = formula->operands;
        formula->evaluate(s);
    }
}

#endif
