/* One call of a model's function, and the views through which its steps reach memory. */
#ifndef MILRT_STEPS_RUN_H
#define MILRT_STEPS_RUN_H

#include "../milrt_model.h"

/* Positions in milrt_run.memory. The function's own tensors follow. */
enum {
    MILRT_ARENA,
    MILRT_WEIGHTS,
    MILRT_FIRST_TENSOR
};

typedef struct {
    int32_t extent;
    int32_t stride;
} milrt_factor;

/* Maps an index to an offset in elements. `inner` is NULL for a plain stride. Otherwise it lists
 * factors from the innermost outwards, up to one of extent 0: each takes the index modulo its
 * extent and passes on the quotient, and `stride` applies to what is left.
 * Any stride may be zero or negative. */
typedef struct {
    int32_t stride;
    const milrt_factor *inner;
} milrt_axis;

/* A matrix whose extents the step knows. Elements are aligned to their own size and no more. */
typedef struct {
    uint8_t type;    /* a milrt_type */
    uint16_t memory; /* a position in milrt_run.memory */
    size_t offset;   /* in bytes; for MILRT_INDEX, the value of the first element */
    milrt_axis rows;
    milrt_axis columns;
} milrt_view;

/* What the compiler decided for a function. */
typedef struct {
    uint64_t weights_layout;
    size_t arena_bytes;  /* for one thread */
    size_t thread_bytes; /* for each further thread; these follow `arena_bytes` */
    size_t alignment;    /* of the arena, of each buffer and scratch in it, and of the weights */
    int32_t strip;       /* the lanes in a strip: a multiple of 16 */
} milrt_plan;

typedef struct {
    const milrt_context *context;
    const milrt_plan *plan;
    char **memory;
    size_t scratch;      /* where worker 0's scratch for this step lies in the arena */
    int threads;         /* at least 1 */
    milrt_isa isa;       /* never MILRT_ISA_BEST */
    milrt_status status; /* a kernel that meets bad data sets it */
    /* Each kernel sets these to what it did, for the observer. */
    uint64_t operations;
    uint64_t bytes;
} milrt_run;

/* Checks the context against the plan, and sets up `run` and the first two entries of `memory`. */
milrt_status milrt_begin(milrt_run *run, const milrt_context *context, const milrt_plan *plan,
                         char **memory);

void milrt_observe(milrt_run *run, const char *name, const char *kernel);

#ifdef MILRT_OBSERVE
#define MILRT_OBSERVED(name, kernel) milrt_observe(&run, name, kernel)
#else
#define MILRT_OBSERVED(name, kernel) (void)0
#endif

/* Runs a kernel on a descriptor with the given members. A kernel accepts extents of 0, and any
 * extents up to the bounds that its scratch was planned for. */
#define MILRT_STEP(kernel, name, ...) \
    MILRT_RUN(static const, milrt_##kernel, #kernel, scratch_##name, #name, __VA_ARGS__)

/* The same, for members that are known only at run time. */
#define MILRT_VARYING_STEP(kernel, name, ...) \
    MILRT_RUN(const, milrt_##kernel, #kernel, scratch_##name, #name, __VA_ARGS__)

#define MILRT_RUN(storage, function, kernel, offset, name, ...) \
    do {                                                        \
        storage function##_step step = {__VA_ARGS__};           \
        run.scratch = (offset);                                 \
        function(&run, &step);                                  \
        MILRT_OBSERVED(name, kernel);                           \
    } while (0)

#endif
