/* The kernels for Arm with Helium. */
#include "../milrt_steps.h"
#include "select.h"

#ifdef MILRT_HAS_HELIUM
#define MILRT_ISA helium
#include "helium.h"

#include "../kernels/all.h"
#endif
