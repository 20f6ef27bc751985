/* What every family of kernels builds on. The vector layer comes before it. */
#ifndef MILRT_KERNELS_COMMON_H
#define MILRT_KERNELS_COMMON_H

#include "../isa/select.h"
#include "exp.h"
#include "results.h"
#include "workers.h"

#endif
