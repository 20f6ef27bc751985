/* Every kernel. An instruction set's source file includes its vector layer, and then this. */
#ifndef MILRT_KERNELS_ALL_H
#define MILRT_KERNELS_ALL_H

#include "attention.h"
#include "contraction.h"
#include "tensor.h"
#include "window.h"
#include "winograd.h"

#endif
