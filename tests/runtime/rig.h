/* Runs kernels as generated code would, on every instruction set that this CPU has:
 *
 *     for (Rig rig = {0}; rig_next(&rig);) {
 *         ... rig_matrix(), rig_scratch(), a kernel on &rig.run, checks, rig_clear() ...
 *     }
 *
 * Scratch is dirty and of the exact size. The rig fails the test if a kernel writes outside it or
 * between a matrix's elements, or if the bits of any matrix depend on the thread count. */
#ifndef MILC_TESTS_RUNTIME_RIG_H
#define MILC_TESTS_RUNTIME_RIG_H

#include "isa/select.h"
#include "kernels/views.h"
#include "milrt_steps.h"
#include "support/test.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef enum {
    RIG_DENSE,
    RIG_TRANSPOSED,
    RIG_PADDED,
    RIG_REVERSED,
    RIG_STRIDED,
    RIG_SHORT_RUNS, /* both axes have factors */
    RIG_LONG_RUNS,
    RIG_WRITABLE_LAYOUTS,
    RIG_SAME_ROWS = RIG_WRITABLE_LAYOUTS,
    RIG_SAME_COLUMNS,
    RIG_LAYOUTS
} RigLayout;

enum {
    RIG_BUFFERS = 24,
    RIG_GUARD = 128,
    RIG_DIRT = 0xFF /* NaN as either float, and -1 as an index */
};

typedef struct {
    milrt_run run;
    milrt_context context;
    milrt_plan plan;
    char *memory[RIG_BUFFERS];
    size_t bytes[RIG_BUFFERS];
    bool *writable[RIG_BUFFERS]; /* for each byte; NULL if all are */
    int buffers;
    char *arena;
    size_t scratch_bytes;
    int setting;
    uint32_t seed;
    uint32_t digest;
} Rig;

static inline void *rig_allocate(size_t bytes, int fill)
{
    void *memory = malloc(bytes > 0 ? bytes : 1);
    CHECK(memory);
    return memset(memory, fill, bytes);
}

/* Each setting meets the same numbers. */
static inline uint32_t rig_below(Rig *rig, uint32_t limit)
{
    rig->seed = rig->seed * 1664525U + 1013904223U;
    return (uint32_t)(((uint64_t)rig->seed * limit) >> 32);
}

/* From -1 to 1. */
static inline float rig_uniform(Rig *rig)
{
    return (float)rig_below(rig, 1U << 24) * 0x1p-23F - 1.0F;
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): it loses track of the array; rig_clear frees it. */

/* Adds memory to the run, and returns its position. */
static inline uint16_t rig_buffer(Rig *rig, size_t bytes)
{
    CHECK(rig->buffers < RIG_BUFFERS);
    rig->memory[rig->buffers] = rig_allocate(bytes, RIG_DIRT);
    rig->bytes[rig->buffers] = bytes;
    rig->writable[rig->buffers] = NULL;
    return (uint16_t)rig->buffers++;
}

static inline void rig_lay_out(milrt_view *view, int32_t rows, int32_t columns, RigLayout layout)
{
    static const milrt_factor short_rows[] = {{2, 6}, {0, 0}};
    static const milrt_factor short_columns[] = {{3, 2}, {2, 1}, {0, 0}};
    static const milrt_factor long_rows[] = {{5, 41}, {0, 0}};
    static const milrt_factor long_columns[] = {{40, 1}, {0, 0}};
    const milrt_axis axes[RIG_LAYOUTS][2] = {
        [RIG_DENSE] = {{columns, NULL}, {1, NULL}},
        [RIG_TRANSPOSED] = {{1, NULL}, {rows, NULL}},
        [RIG_PADDED] = {{columns + 3, NULL}, {1, NULL}},
        [RIG_REVERSED] = {{-columns, NULL}, {-1, NULL}},
        [RIG_STRIDED] = {{2 * columns + 1, NULL}, {2, NULL}},
        [RIG_SHORT_RUNS] = {{12 * pieces_of(columns, 6), short_rows}, {12, short_columns}},
        [RIG_LONG_RUNS] = {{205 * pieces_of(columns, 40), long_rows}, {205, long_columns}},
        [RIG_SAME_ROWS] = {{0, NULL}, {1, NULL}},
        [RIG_SAME_COLUMNS] = {{1, NULL}, {0, NULL}},
    };
    view->rows = axes[layout][0];
    view->columns = axes[layout][1];
}

static inline ptrdiff_t rig_reach(const milrt_axis *axis, int32_t extent)
{
    ptrdiff_t reach = 0;
    for (int32_t i = 0; i < extent; i++) {
        const ptrdiff_t distance = (ptrdiff_t)llabs(axis_offset(axis, i));
        reach = distance > reach ? distance : reach;
    }
    return reach;
}

/* A dirty matrix that ends where its memory does. */
static inline milrt_view rig_matrix(Rig *rig, milrt_type type, int32_t rows, int32_t columns,
                                    RigLayout layout)
{
    milrt_view view = {.type = (uint8_t)type};
    rig_lay_out(&view, rows, columns, layout);
    const size_t size = (size_t)element_bytes(view.type);
    const size_t last = (size_t)(rig_reach(&view.rows, rows) + rig_reach(&view.columns, columns));
    view.offset = (layout == RIG_REVERSED ? last + 1 : 1) * size;
    view.memory = rig_buffer(rig, (last + 2) * size);
    bool *writable = rig->writable[view.memory] = rig_allocate((last + 2) * size, false);
    for (int32_t r = 0; r < rows; r++) {
        for (int32_t c = 0; c < columns; c++) {
            const char *element = view_address(&rig->run, &view, r, c);
            memset(writable + (element - rig->memory[view.memory]), true, size);
        }
    }
    return view;
}

static inline double rig_get(const Rig *rig, const milrt_view *view, int32_t row, int32_t column)
{
    if (view->type == MILRT_INDEX) {
        return (double)((ptrdiff_t)view->offset + view_offset(view, row, column));
    }
    const void *element = view_address(&rig->run, view, row, column);
    switch (view->type) {
    case MILRT_F32:
        return *(const float *)element;
    case MILRT_F16:
        return milrt_f16_to_float(*(const milrt_f16 *)element);
    case MILRT_I32:
    case MILRT_U32:
        return *(const int32_t *)element;
    case MILRT_I16:
        return *(const int16_t *)element;
    case MILRT_U16:
        return *(const uint16_t *)element;
    case MILRT_I8:
        return *(const int8_t *)element;
    default:
        return *(const uint8_t *)element;
    }
}

static inline void rig_set(const Rig *rig, const milrt_view *view, int32_t row, int32_t column,
                           double value)
{
    void *element = view_address(&rig->run, view, row, column);
    if (view->type == MILRT_F32) {
        *(float *)element = (float)value;
    } else if (view->type == MILRT_F16) {
        *(milrt_f16 *)element = milrt_f16_from_float((float)value);
    } else {
        const int32_t integer = view->type == MILRT_BOOL ? value > 0 : (int32_t)value;
        memcpy(element, &integer, (size_t)element_bytes(view->type));
    }
}

/* A matrix of numbers from -limit to limit. */
static inline milrt_view rig_random(Rig *rig, milrt_type type, int32_t rows, int32_t columns,
                                    RigLayout layout, float limit)
{
    const milrt_view view = rig_matrix(rig, type, rows, columns, layout);
    for (int32_t r = 0; r < rows; r++) {
        for (int32_t c = 0; c < columns; c++) {
            rig_set(rig, &view, r, c, limit * rig_uniform(rig));
        }
    }
    return view;
}

static inline void rig_release_scratch(Rig *rig)
{
    for (int worker = 0; rig->arena && worker < rig->run.threads; worker++) {
        const char *part = rig->memory[MILRT_ARENA] + (size_t)worker * rig->plan.thread_bytes;
        for (size_t i = 0; i < RIG_GUARD; i++) {
            CHECK(part[i] == (char)RIG_DIRT);
            CHECK(part[RIG_GUARD + rig->scratch_bytes + i] == (char)RIG_DIRT);
        }
    }
    free(rig->arena);
    rig->arena = NULL;
}

/* Gives each worker `strips` strips and `extra` bytes. */
static inline void rig_scratch(Rig *rig, int strips, size_t extra)
{
    rig_release_scratch(rig);
    rig->scratch_bytes = (size_t)strips * (size_t)rig->plan.strip * 4 + extra;
    rig->plan.thread_bytes = (rig->scratch_bytes + 63) / 64 * 64 + (size_t)2 * RIG_GUARD;
    rig->plan.arena_bytes = rig->plan.thread_bytes + RIG_GUARD;
    rig->run.scratch = RIG_GUARD;
    rig->arena = rig_allocate((size_t)rig->run.threads * rig->plan.thread_bytes + 64, RIG_DIRT);
    rig->memory[MILRT_ARENA] = rig->arena + (-(uintptr_t)rig->arena & 63);
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */

/* Checks and frees all the memory. */
static inline void rig_clear(Rig *rig)
{
    rig_release_scratch(rig);
    while (rig->buffers > MILRT_FIRST_TENSOR) {
        const int b = --rig->buffers;
        for (size_t i = 0; i < rig->bytes[b]; i++) {
            const uint8_t byte = (uint8_t)rig->memory[b][i];
            CHECK(byte == RIG_DIRT || !rig->writable[b] || rig->writable[b][i]);
            rig->digest = rig->digest * 33 + byte;
        }
        free(rig->memory[b]);
        free(rig->writable[b]);
    }
    rig->run.status = MILRT_OK;
}

/* Takes the items backwards, and a different worker for each. */
static inline void rig_parallel_for(void *pool, int workers, milrt_task *task, const void *job,
                                    int32_t count)
{
    (void)pool;
    for (int32_t item = count - 1; item >= 0; item--) {
        task(job, item, (int)((item + 1) % workers));
    }
}

static inline void rig_observer(void *user, const milrt_step_report *report)
{
    (void)user;
    (void)report;
}

/* Moves to the next setting of instruction set, strip and threads. False after the last. */
static inline bool rig_next(Rig *rig)
{
    static const struct {
        int32_t strip;
        int threads;
    } settings[] = {{1024, 1}, {1024, 3}, {32, 1}};
    static const milrt_weights_header weights = {MILRT_WEIGHTS_MAGIC, MILRT_WEIGHTS_VERSION, 0, 0};
    static uint32_t digest_on_one_thread;

    rig_clear(rig);
    if (rig->setting % 3 == 2) {
        CHECK_INTEGER(rig->digest, digest_on_one_thread);
    }
    digest_on_one_thread = rig->digest;

    const int setting = rig->setting;
    *rig = (Rig){.setting = setting + 1, .buffers = MILRT_FIRST_TENSOR};
    rig->plan = (milrt_plan){.alignment = 4, .strip = settings[setting % 3].strip};
    rig->context = (milrt_context){.weights = &weights,
                                   .threads = settings[setting % 3].threads,
                                   .parallel_for = rig_parallel_for,
                                   .isa = (milrt_isa)(MILRT_ISA_SCALAR + setting / 3),
                                   .observer = rig_observer};
    CHECK_INTEGER(milrt_begin(&rig->run, &rig->context, &rig->plan, rig->memory), MILRT_OK);
    rig->plan.alignment = 64;
#ifdef MILRT_DISPATCH
    return rig->run.isa == rig->context.isa;
#else
    return setting < 3;
#endif
}

#endif
