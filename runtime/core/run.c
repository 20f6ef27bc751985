/* Starting a call of a model: checking what the caller brought, and choosing instructions. */
#include "../steps/run.h"
#include "../isa/half.h"
#include "../isa/select.h"

float milrt_f16_to_float(milrt_f16 value)
{
    return software_f16_to_float(value);
}

milrt_f16 milrt_f16_from_float(float value)
{
    return software_f16_from_float(value);
}

const char *milrt_status_string(milrt_status status)
{
    switch (status) {
    case MILRT_OK:
        return "no error";
    case MILRT_MISSING_ARGUMENT:
        return "a required pointer is NULL";
    case MILRT_BAD_ARENA:
        return "the arena is misaligned, or too short for the thread count";
    case MILRT_BAD_WEIGHTS:
        return "the weights are misaligned, or were made for another model or other options";
    case MILRT_BAD_SHAPE:
        return "a size is out of range, or sizes contradict each other";
    case MILRT_BAD_INDEX:
        return "an index or a position lies outside its tensor";
    case MILRT_BAD_CPU:
        return "this CPU lacks instructions that the build requires";
    }
    return "unknown status";
}

#if defined(MILRT_HAS_AVX2) || defined(MILRT_HAS_AVX512)

/* The compiler's support library asks CPUID once, as the program starts. */
static milrt_isa widest_on_this_cpu(void)
{
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) {
        return MILRT_ISA_SCALAR;
    }
#ifdef MILRT_EMULATED_AVX512
    return MILRT_ISA_AVX512;
#else
    const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512vbmi");
    return wide ? MILRT_ISA_AVX512 : MILRT_ISA_AVX2;
#endif
}

/* Flags such as -march let the compiler use their instructions even in the scalar kernels. */
static bool cpu_meets_flags(void)
{
#if defined(__AVX512F__)
    return __builtin_cpu_supports("avx512f");
#elif defined(__AVX2__)
    return __builtin_cpu_supports("avx2");
#else
    return true;
#endif
}

/* MILRT_ISA_BEST if the CPU can run nothing that was built. */
static milrt_isa choose_isa(milrt_isa limit)
{
    const milrt_isa widest = widest_on_this_cpu();
    if (!cpu_meets_flags()) {
        return MILRT_ISA_BEST;
    }
#ifdef MILRT_HAS_AVX512
    const milrt_isa built = MILRT_ISA_AVX512;
#else
    const milrt_isa built = MILRT_ISA_AVX2;
#endif
#ifdef MILRT_DISPATCH
    const milrt_isa best = widest < built ? widest : built;
    return limit != MILRT_ISA_BEST && limit < best ? limit : best;
#else
    (void)limit;
    return widest >= built ? built : MILRT_ISA_BEST;
#endif
}

#else

static milrt_isa choose_isa(milrt_isa limit)
{
    (void)limit;
    return MILRT_ISA_SCALAR;
}

#endif

static bool is_aligned(const void *memory, const milrt_plan *plan)
{
    return ((uintptr_t)memory & (plan->alignment - 1)) == 0;
}

static bool arena_fits(const milrt_context *context, const milrt_plan *plan, int threads)
{
    if (!is_aligned(context->arena, plan) || context->arena_bytes < plan->arena_bytes) {
        return false;
    }
    const size_t spare = context->arena_bytes - plan->arena_bytes;
    return threads == 1 || spare / (size_t)(threads - 1) >= plan->thread_bytes;
}

static bool weights_fit(const void *weights, const milrt_plan *plan)
{
    if (!is_aligned(weights, plan)) {
        return false;
    }
    /* By words, since a microcontroller's weights may be aligned to only four bytes. */
    const uint32_t *header = weights;
    return header[0] == MILRT_WEIGHTS_MAGIC && header[1] == MILRT_WEIGHTS_VERSION &&
           ((uint64_t)header[3] << 32 | header[2]) == plan->weights_layout;
}

milrt_status milrt_begin(milrt_run *run, const milrt_context *context, const milrt_plan *plan,
                         char **memory)
{
    if (!context || !context->weights || (!context->arena && plan->arena_bytes > 0)) {
        return MILRT_MISSING_ARGUMENT;
    }
    run->isa = choose_isa(context->isa);
    if (run->isa == MILRT_ISA_BEST) {
        return MILRT_BAD_CPU;
    }
    run->threads = context->parallel_for && context->threads > 1 ? context->threads : 1;
    if (!arena_fits(context, plan, run->threads)) {
        return MILRT_BAD_ARENA;
    }
    if (!weights_fit(context->weights, plan)) {
        return MILRT_BAD_WEIGHTS;
    }
    run->context = context;
    run->plan = plan;
    run->memory = memory;
    run->scratch = 0;
    run->status = MILRT_OK;
    run->operations = 0;
    run->bytes = 0;
    memory[MILRT_ARENA] = context->arena;
    memory[MILRT_WEIGHTS] = (char *)context->weights;
    return MILRT_OK;
}

void milrt_observe(milrt_run *run, const char *name, const char *kernel)
{
    if (run->context->observer) {
        const milrt_step_report report = {name, kernel, run->operations, run->bytes};
        run->context->observer(run->context->observer_user, &report);
    }
    run->operations = 0;
    run->bytes = 0;
}
