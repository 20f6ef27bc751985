/* Sharing a step's items among workers, and what a kernel tells the observer. */
#ifndef MILRT_KERNELS_WORKERS_H
#define MILRT_KERNELS_WORKERS_H

#include "../steps/formula.h"
#include "views.h"

/* Work of fewer cycles than this is done before another thread would have fetched its share. */
enum {
    PARALLEL_CYCLES = 24000
};

/* Aligned as the plan says, and holding anything. */
static inline void *worker_scratch(const milrt_run *run, int worker)
{
    char *arena = run->memory[MILRT_ARENA];
    if (worker == 0) {
        return arena + run->scratch;
    }
    return arena + run->plan->arena_bytes + (size_t)(worker - 1) * run->plan->thread_bytes;
}

/* Calls `task` for each item below `count`. `cycles` is a guess at one core's time for them all. */
static inline void run_items(const milrt_run *run, milrt_task *task, const void *job, int32_t count,
                             uint64_t cycles)
{
    if (run->threads > 1 && count > 1 && cycles >= PARALLEL_CYCLES) {
        run->context->parallel_for(run->context->pool, run->threads, task, job, count);
        return;
    }
    for (int32_t item = 0; item < count; item++) {
        task(job, item, 0);
    }
}

/* The bytes under a view, counting a broadcast element once. */
static inline uint64_t view_bytes(const milrt_view *view, int32_t rows, int32_t columns)
{
    const bool one_row = !view->rows.inner && view->rows.stride == 0;
    const bool one_column = !view->columns.inner && view->columns.stride == 0;
    const uint64_t elements = (uint64_t)(one_row ? 1 : rows) * (uint64_t)(one_column ? 1 : columns);
    return elements * (uint64_t)element_bytes(view->type);
}

static inline uint64_t formula_bytes(const milrt_formula *formula, int32_t rows, int32_t columns)
{
    uint64_t bytes = 0;
    for (int i = 0; i < formula->operand_count; i++) {
        bytes += view_bytes(&formula->operands[i], rows, columns);
    }
    return bytes;
}

static inline uint64_t result_bytes(const milrt_result *result, int32_t rows, int32_t columns)
{
    return formula_bytes(&result->finish, rows, columns) +
           view_bytes(&result->output, rows, columns);
}

/* Guards the setting of run->operations and run->bytes. Microcontrollers leave that code out unless
 * the runtime too is compiled with -DMILRT_OBSERVE. */
MILRT_INLINE bool is_observed(const milrt_run *run)
{
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M' && !defined(MILRT_OBSERVE)
    (void)run;
    return false;
#else
    return run->context->observer != NULL;
#endif
}

#endif
