/* The system's headers, which must come before a pragma selects further instructions. */
#ifndef MILRT_ISA_SYSTEM_X86_H
#define MILRT_ISA_SYSTEM_X86_H

#include "../steps/libm.h"

#if __STDC_HOSTED__
#include <string.h>
#endif

/* When it stands in for Microsoft's compiler, clang hides the intrinsics that no flag enables. */
#ifdef _MSC_VER
#if __STDC_HOSTED__
#include <malloc.h>
#include <stdlib.h>
#endif
#pragma push_macro("_MSC_VER")
#undef _MSC_VER
#include <immintrin.h>
#pragma pop_macro("_MSC_VER")
#else
#include <immintrin.h>
#endif

#endif
