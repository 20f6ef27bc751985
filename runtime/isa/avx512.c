/* The kernels for x86-64 with AVX-512 F, BW, VL, DQ, VNNI and VBMI: Ice Lake, Zen 4 and later.
 * Tests on other CPUs define MILRT_EMULATED_AVX512 and bring their own <immintrin.h>. */
#include "../milrt_steps.h"
#include "select.h"

#ifdef MILRT_HAS_AVX512
#include "system_x86.h"

#if defined(MILRT_EMULATED_AVX512)
#elif defined(__clang__)
#pragma clang attribute push(                                                                     \
    __attribute__((target("fma,f16c,avx512f,avx512bw,avx512vl,avx512dq,avx512vnni,avx512vbmi"))), \
    apply_to = function)
#else
#pragma GCC target("fma,f16c,avx512f,avx512bw,avx512vl,avx512dq,avx512vnni,avx512vbmi")
#endif

#define MILRT_ISA avx512
#include "avx512.h"

#include "../kernels/all.h"

#if defined(__clang__) && !defined(MILRT_EMULATED_AVX512)
#pragma clang attribute pop
#endif
#endif
