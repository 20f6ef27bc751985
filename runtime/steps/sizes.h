/* The arithmetic that generated code does on sizes and positions known only at run time. */
#ifndef MILRT_STEPS_SIZES_H
#define MILRT_STEPS_SIZES_H

#include "run.h"

static inline int64_t milrt_smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t milrt_larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t milrt_choose(int64_t truth, int64_t a, int64_t b)
{
    return truth != 0 ? a : b;
}

/* Rounds down. Dividing by zero gives zero. */
static inline int64_t milrt_quotient(int64_t a, int64_t b)
{
    if (b == 0) {
        return 0;
    }
    const bool rounded_up = a % b != 0 && (a < 0) != (b < 0);
    return a / b - (rounded_up ? 1 : 0);
}

static inline bool milrt_fits_i32(int64_t a)
{
    return a >= INT32_MIN && a <= INT32_MAX;
}

static inline int64_t milrt_read_i32(const milrt_run *run, int memory, size_t offset)
{
    return *(const int32_t *)(const void *)(run->memory[memory] + offset);
}

#endif
