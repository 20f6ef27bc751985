/* Which instruction sets a build of the runtime holds, and what their entry points are called.
 *
 * On x86-64 it holds scalar, AVX2 and AVX-512 kernels and chooses among them at each call. Other
 * CPUs get the one best set that the compiler's flags allow. To narrow this, define one of
 * MILRT_ONLY_SCALAR, MILRT_ONLY_AVX2, MILRT_ONLY_AVX512 and MILRT_NO_AVX512 for every file. */
#ifndef MILRT_ISA_SELECT_H
#define MILRT_ISA_SELECT_H

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || \
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "milrt needs infinities and ordered sums: add -fno-fast-math after -ffast-math or -Ofast"
#endif

#if defined(MILRT_ONLY_SCALAR) || defined(__TINYC__)
#define MILRT_HAS_SCALAR 1

#elif defined(__x86_64__)
#if defined(MILRT_ONLY_AVX2)
#define MILRT_HAS_AVX2 1
#elif defined(MILRT_ONLY_AVX512)
#define MILRT_HAS_AVX512 1
#else
#define MILRT_DISPATCH 1
#define MILRT_HAS_SCALAR 1
#define MILRT_HAS_AVX2 1
#ifndef MILRT_NO_AVX512
#define MILRT_HAS_AVX512 1
#endif
#endif

#elif defined(__ARM_NEON) && defined(__ARM_FEATURE_FMA)
#define MILRT_HAS_NEON 1

#elif defined(__ARM_FEATURE_MVE) && (__ARM_FEATURE_MVE & 2)
#define MILRT_HAS_HELIUM 1

#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'A'
#error "these flags leave out NEON: add -mfpu=neon-vfpv4 (32-bit Arm), or -DMILRT_ONLY_SCALAR"
#elif defined(__ARM_FEATURE_MVE) || defined(__ARM_ARCH_8_1M_MAIN__)
#error "these flags leave out Helium's floats: add -mfloat-abi=hard, or -DMILRT_ONLY_SCALAR"
#elif defined(_M_X64) || defined(_M_ARM64)
#error "milrt's SIMD needs gcc or clang: use one of them, or add -DMILRT_ONLY_SCALAR"
#else
#define MILRT_HAS_SCALAR 1
#endif

/* An instruction set's source file defines MILRT_ISA as its name. */
#define MILRT_PASTE_NAME(name, isa) milrt_##name##_##isa
#define MILRT_NAME_FOR(name, isa) MILRT_PASTE_NAME(name, isa)
#ifdef MILRT_DISPATCH
#define MILRT_ENTRY(name) MILRT_NAME_FOR(name, MILRT_ISA)
#else
#define MILRT_ENTRY(name) milrt_##name
#endif

#endif
