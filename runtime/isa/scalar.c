/* The kernels without SIMD. */
#include "../milrt_steps.h"
#include "select.h"

#ifdef MILRT_HAS_SCALAR
#define MILRT_ISA scalar
#include "scalar.h"

#include "../kernels/all.h"
#endif
