/* Finding the elements of a view. Offsets and strides count elements. */
#ifndef MILRT_KERNELS_VIEWS_H
#define MILRT_KERNELS_VIEWS_H

#include "../isa/hints.h"
#include "../steps/run.h"

/* A rectangle of a step's matrix: its corner, then its extents. */
typedef struct {
    int32_t row;
    int32_t column;
    int32_t rows;
    int32_t columns;
} milrt_tile;

MILRT_INLINE int32_t smaller_of(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

MILRT_INLINE int32_t larger_of(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

/* How many pieces of `size` cover `count`. */
static inline int32_t pieces_of(int32_t count, int32_t size)
{
    return (int32_t)(((uint32_t)count + (uint32_t)size - 1U) / (uint32_t)size);
}

static inline int32_t element_bytes(uint8_t type)
{
    static const uint8_t bytes[] = {
        [MILRT_F32] = 4, [MILRT_F16] = 2, [MILRT_I32] = 4, [MILRT_I16] = 2,  [MILRT_I8] = 1,
        [MILRT_U32] = 4, [MILRT_U16] = 2, [MILRT_U8] = 1,  [MILRT_BOOL] = 1, [MILRT_INDEX] = 0,
    };
    return bytes[type];
}

MILRT_INLINE bool holds_floats(uint8_t type)
{
    return type == MILRT_F32 || type == MILRT_F16;
}

MILRT_NOINLINE ptrdiff_t factored_offset(const milrt_axis *axis, int32_t index)
{
    ptrdiff_t offset = 0;
    for (const milrt_factor *factor = axis->inner; factor->extent != 0; factor++) {
        offset += (ptrdiff_t)(index % factor->extent) * factor->stride;
        index /= factor->extent;
    }
    return offset + (ptrdiff_t)index * axis->stride;
}

static inline ptrdiff_t axis_offset(const milrt_axis *axis, int32_t index)
{
    return axis->inner ? factored_offset(axis, index) : (ptrdiff_t)index * axis->stride;
}

MILRT_INLINE bool axis_is_plain(const milrt_axis *axis)
{
    return !axis->inner || axis->inner->extent == 0;
}

/* The stride between neighbours within a run. */
static inline int32_t axis_step(const milrt_axis *axis)
{
    return axis_is_plain(axis) ? axis->stride : axis->inner->stride;
}

/* How many indices from `index` on are evenly spaced, up to `limit`. */
static inline int32_t axis_run(const milrt_axis *axis, int32_t index, int32_t limit)
{
    if (axis_is_plain(axis)) {
        return limit;
    }
    return smaller_of(limit, axis->inner->extent - index % axis->inner->extent);
}

static inline ptrdiff_t view_offset(const milrt_view *view, int32_t row, int32_t column)
{
    return axis_offset(&view->rows, row) + axis_offset(&view->columns, column);
}

/* A view of MILRT_INDEX has no address. */
static inline void *view_base(const milrt_run *run, const milrt_view *view)
{
    return run->memory[view->memory] + view->offset;
}

static inline void *view_address(const milrt_run *run, const milrt_view *view, int32_t row,
                                 int32_t column)
{
    char *base = view_base(run, view);
    return base + view_offset(view, row, column) * element_bytes(view->type);
}

/* The address may lie outside any object. */
MILRT_INLINE void prefetch_at(const void *base, size_t offset)
{
    MILRT_PREFETCH((const void *)((uintptr_t)base + offset)); /* NOLINT(*-int-to-ptr) */
}

MILRT_INLINE void prefetch_far(const void *base, size_t offset)
{
    MILRT_PREFETCH_FAR((const void *)((uintptr_t)base + offset)); /* NOLINT(*-int-to-ptr) */
}

static inline milrt_view view_transposed(const milrt_view *view)
{
    const milrt_view swapped = {view->type, view->memory, view->offset, view->columns, view->rows};
    return swapped;
}

#endif
