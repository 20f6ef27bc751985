/* Calling the scalar routines of steps/formula.h on plain arrays, outside any model. Their results
 * have the same bits on every host if the runtime is compiled with -ffp-contract=off. */
#ifndef MILRT_CORE_ARRAYS_H
#define MILRT_CORE_ARRAYS_H

#include "../kernels/strips.h"

/* Strip i is the first `count` of the `length` lanes from lanes + i * length on. There are no
 * operands for milrt_load. */
static inline milrt_strips milrt_scalar_strips(void *lanes, int32_t length, int32_t count)
{
    static const milrt_run run = {.isa = MILRT_ISA_SCALAR};
    const milrt_strips s = {.run = &run, .lanes = lanes, .length = length, .count = count};
    return s;
}

#endif
