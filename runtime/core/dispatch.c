/* Where a build holds several instruction sets, the entry points that choose among them. */
#include "../isa/select.h"
#include "../kernels/strips.h"
#include "../milrt_steps.h"

#ifdef MILRT_DISPATCH

#ifdef MILRT_HAS_AVX512
#define WIDEST(name) milrt_##name##_avx512
#else
#define WIDEST(name) milrt_##name##_avx2
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments bring their own. */
#define DISPATCH(name, isa, parameters, arguments) \
    void milrt_##name##_scalar parameters;         \
    void milrt_##name##_avx2 parameters;           \
    void milrt_##name##_avx512 parameters;         \
    void milrt_##name parameters                   \
    {                                              \
        if ((isa) == MILRT_ISA_AVX512) {           \
            WIDEST(name) arguments;                \
        } else if ((isa) == MILRT_ISA_AVX2) {      \
            milrt_##name##_avx2 arguments;         \
        } else {                                   \
            milrt_##name##_scalar arguments;       \
        }                                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define KERNEL(name) \
    DISPATCH(name, run->isa, (milrt_run * run, const milrt_##name##_step *step), (run, step))
MILRT_TENSOR_KERNELS(KERNEL)
MILRT_WINDOW_KERNELS(KERNEL)
MILRT_ATTENTION_KERNELS(KERNEL)
MILRT_CONTRACTION_KERNELS(KERNEL)

#define FORMAT(name) \
    DISPATCH(name, run->isa, (const milrt_run *run, milrt_decoder *decoder), (run, decoder))
MILRT_WEIGHT_FORMATS(FORMAT)

#define UNARY(name) DISPATCH(name, s->run->isa, (const milrt_strips *s, int to, int a), (s, to, a))
#define BINARY(name) \
    DISPATCH(name, s->run->isa, (const milrt_strips *s, int to, int a, int b), (s, to, a, b))
#define TERNARY(name)                                                                 \
    DISPATCH(name, s->run->isa, (const milrt_strips *s, int to, int a, int b, int c), \
             (s, to, a, b, c))
#define WITH_NUMBER(name)                                                             \
    DISPATCH(name, s->run->isa, (const milrt_strips *s, int to, int a, float number), \
             (s, to, a, number))
MILRT_UNARY_ROUTINES(UNARY)
MILRT_BINARY_ROUTINES(BINARY)
MILRT_TERNARY_ROUTINES(TERNARY)
MILRT_NUMBER_ROUTINES(WITH_NUMBER)

DISPATCH(load, s->run->isa, (const milrt_strips *s, int to, int operand), (s, to, operand))
DISPATCH(fill, s->run->isa, (const milrt_strips *s, int to, float number), (s, to, number))
DISPATCH(fill_int, s->run->isa, (const milrt_strips *s, int to, int32_t number), (s, to, number))

#endif
