/* The routines of steps/formula.h and the kernels of steps/tensor.h. */
#ifndef MILRT_KERNELS_TENSOR_H
#define MILRT_KERNELS_TENSOR_H

#include "routines/routines.h"
#include "tensor/gather.h"
#include "tensor/map.h"
#include "tensor/normalize.h"
#include "tensor/rank.h"
#include "tensor/reduce.h"

#if !defined(MILRT_DISPATCH) || MILRT_LANES == 1
#include "tensor/suppress.h"
#endif

#endif
