/* What kernels tell the C compiler, spelled so that any C compiler accepts it. */
#ifndef MILRT_ISA_HINTS_H
#define MILRT_ISA_HINTS_H

#include <stdint.h>

/* Without optimization, or with a sanitizer's checks, forced copies would take minutes to compile.
 */
#if !defined(__OPTIMIZE__) || defined(__TINYC__) || defined(__SANITIZE_ADDRESS__) || \
    defined(__SANITIZE_THREAD__)
#define MILRT_NO_COPIES 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(undefined_behavior_sanitizer) || \
    __has_feature(thread_sanitizer)
#define MILRT_NO_COPIES 1
#endif
#endif

/* MILRT_INLINE and MILRT_NOINLINE stand in place of `static`. MILRT_UNROLL goes before a loop whose
 * count is a constant of at most 32. MILRT_ALIASING marks a type that may read any memory. */
#ifdef MILRT_NO_COPIES
#define MILRT_INLINE static inline
#else
#define MILRT_INLINE static inline __attribute__((always_inline))
#endif

#if defined(__GNUC__) || defined(__clang__)
#define MILRT_NOINLINE static __attribute__((noinline, unused))
#define MILRT_ALIASING __attribute__((may_alias))
#define MILRT_PREFETCH(address) __builtin_prefetch(address)
#define MILRT_PREFETCH_FAR(address) __builtin_prefetch(address, 0, 2) /* not into L1 */
#else
#define MILRT_NOINLINE static
#define MILRT_ALIASING
#define MILRT_PREFETCH(address) (void)(address)
#define MILRT_PREFETCH_FAR(address) (void)(address)
#endif

#if defined(MILRT_NO_COPIES)
#define MILRT_UNROLL
#elif defined(__clang__)
#define MILRT_UNROLL _Pragma("clang loop unroll(full)")
#else
#define MILRT_UNROLL _Pragma("GCC unroll 32")
#endif

/* For a short loop of any count. clang needs no telling. */
#if defined(__GNUC__) && !defined(__clang__) && !defined(__OPTIMIZE_SIZE__)
#define MILRT_UNROLL_SOME _Pragma("GCC unroll 2")
#else
#define MILRT_UNROLL_SOME
#endif

/* Keeps a vector in a register. On x86, gcc would rather load it again for each use. */
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__clang__) && \
    !defined(MILRT_EMULATED_AVX512)
#define MILRT_HOLD(vector) __asm__("" : "+v"(vector))
#else
#define MILRT_HOLD(vector) (void)(vector)
#endif

/* With Helium, the assembler of binutils 2.40 rejects the VCVTNE that gcc may write for any
 * conversion. It does take the older names of the same instructions. */
#if defined(__ARM_FEATURE_MVE) && defined(__GNUC__) && !defined(__clang__)
#define MILRT_RESPELL(types, name) \
    ".macro vcvtne." types " to, from\n" name "ne \\to, \\from\n.endm\n"
__asm__(".ifndef .Lmilrt_respelled\n.set .Lmilrt_respelled, 1\n" MILRT_RESPELL("f32.u32", "fuitos")
            MILRT_RESPELL("f32.s32", "fsitos") MILRT_RESPELL("u32.f32", "ftouizs")
                MILRT_RESPELL("s32.f32", "ftosizs") ".endif");
#endif

/* A 32-bit lane of either kind, seen as an integer. */
typedef int32_t MILRT_ALIASING milrt_word;

#endif
