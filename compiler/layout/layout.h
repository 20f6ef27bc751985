/* The fourth stage: giving each value a place, and turning nodes into steps. Views move no data,
 * chains of elementwise nodes become formulas, and results are written where they are wanted. */
#ifndef MILC_LAYOUT_LAYOUT_H
#define MILC_LAYOUT_LAYOUT_H

#include "steps/step.h"
#include "weights/store.h"

Procedure *lay_out(Graph *graph, WeightStore *store);

#endif
