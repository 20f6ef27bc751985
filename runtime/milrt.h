/* What a program needs to call a model that milc compiled. */
#ifndef MILRT_H
#define MILRT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Generated code compiles only against the runtime that it was made for. */
#define MILRT_ABI 1

/* An IEEE half-precision number. It is a struct so that assigning a float does not compile. */
typedef struct {
    uint16_t bits;
} milrt_f16;

float milrt_f16_to_float(milrt_f16 value);
milrt_f16 milrt_f16_from_float(float value);

typedef enum {
    MILRT_OK = 0,
    MILRT_MISSING_ARGUMENT, /* a required pointer is NULL */
    MILRT_BAD_ARENA,        /* too short for the thread count, or misaligned */
    MILRT_BAD_WEIGHTS,      /* made for another model or other options, or misaligned */
    MILRT_BAD_SHAPE,        /* a size is out of range, or sizes contradict each other */
    MILRT_BAD_INDEX,        /* an index or a position lies outside its tensor */
    MILRT_BAD_CPU           /* this CPU lacks instructions that the build requires */
} milrt_status;

const char *milrt_status_string(milrt_status status);

typedef void milrt_task(const void *job, int32_t item, int worker);

/* Calls `task` once for every item below `count`, in any order, and returns when all are done.
 * `worker` is below `workers`, and no two calls that overlap in time share one. */
typedef void milrt_parallel_for(void *pool, int workers, milrt_task *task, const void *job,
                                int32_t count);

/* Told of each step as it ends, in code compiled with -DMILRT_OBSERVE. */
typedef struct {
    const char *name;
    const char *kernel;
    uint64_t operations; /* a multiply and an add count as two */
    uint64_t bytes;      /* read and written, each counted once */
} milrt_step_report;

typedef void milrt_observer(void *user, const milrt_step_report *report);

/* The widest instructions that a portable x86 build may choose. */
typedef enum {
    MILRT_ISA_BEST = 0,
    MILRT_ISA_SCALAR,
    MILRT_ISA_AVX2,
    MILRT_ISA_AVX512
} milrt_isa;

/* The memory and threads that a call may use. Only the first three members are required.
 * Calls that overlap in time need an arena each. An arena keeps nothing between calls. */
typedef struct {
    const void *weights;
    void *arena;
    size_t arena_bytes;

    int threads; /* 0 means 1, as does the lack of a `parallel_for` */
    milrt_parallel_for *parallel_for;
    void *pool;

    milrt_isa isa;
    milrt_observer *observer;
    void *observer_user;
} milrt_context;

/* Every weights file starts with this, in little-endian order. */
typedef struct {
    uint32_t magic;
    uint32_t version;
    uint64_t layout; /* a hash of the members' names, formats and sizes */
    uint64_t bytes;  /* of the whole file */
} milrt_weights_header;

#define MILRT_WEIGHTS_MAGIC 0x636C696DU /* "milc" */
#define MILRT_WEIGHTS_VERSION 1U

#ifdef __cplusplus
}
#endif

#endif
