/* The kernels for Arm with NEON. */
#include "../milrt_steps.h"
#include "select.h"

#ifdef MILRT_HAS_NEON
#define MILRT_ISA neon
#include "neon.h"

#include "../kernels/all.h"
#endif
