/* The kernels for x86-64 with AVX2, FMA and F16C. */
#include "../milrt_steps.h"
#include "select.h"

#ifdef MILRT_HAS_AVX2
#include "system_x86.h"

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma,f16c"))), apply_to = function)
#else
#pragma GCC target("avx2,fma,f16c")
#endif

#define MILRT_ISA avx2
#include "avx2.h"

#include "../kernels/all.h"

#ifdef __clang__
#pragma clang attribute pop
#endif
#endif
