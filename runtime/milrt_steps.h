/* What generated code calls. Nothing here is for programs that use a model. */
#ifndef MILRT_STEPS_H
#define MILRT_STEPS_H

#include "steps/attention.h"
#include "steps/contraction.h"
#include "steps/formula.h"
#include "steps/libm.h"
#include "steps/run.h"
#include "steps/sizes.h"
#include "steps/tensor.h"
#include "steps/trace.h"
#include "steps/window.h"

#endif
