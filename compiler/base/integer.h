/* Arithmetic on integers that C lacks. */
#ifndef MILC_BASE_INTEGER_H
#define MILC_BASE_INTEGER_H

#include <stdint.h>

/* Never negative. Every integer divides 0. */
static inline int64_t greatest_common_divisor(int64_t a, int64_t b)
{
    while (b != 0) {
        const int64_t remainder = a % b;
        a = b;
        b = remainder;
    }
    return a < 0 ? -a : a;
}

/* To a multiple of `unit`. `count` is not negative. */
static inline int64_t round_up(int64_t count, int64_t unit)
{
    return (count + unit - 1) / unit * unit;
}

#endif
