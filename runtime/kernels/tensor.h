/* The routines of steps/formula.h and the kernels of steps/tensor.h. */
#ifndef MILRT_KERNELS_TENSOR_H
#define MILRT_KERNELS_TENSOR_H

#include "common.h"

#endif
