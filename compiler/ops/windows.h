/* What convolutions and pools share: strides, padding and the channels-last form. */
#ifndef MILC_OPS_WINDOWS_H
#define MILC_OPS_WINDOWS_H

#include "ops/op.h"

enum {
    MAX_SPATIAL_AXES = 3,
};

typedef enum {
    PADDING_VALID,
    PADDING_CUSTOM,
    PADDING_SAME,
    PADDING_SAME_LOWER,
} Padding;

/* What an op states about one spatial axis. */
typedef struct {
    Size input;
    Size kernel;
    int64_t stride;
    int64_t dilation;
    Padding padding;
    int64_t before; /* these are 0 unless the padding is custom */
    int64_t after;
} SpatialAxis;

/* clang-format off */
#define WINDOW_PARAMETERS \
    {"strides", T_INT32, P_OPTION}, {"pad_type", T_STRING, P_OPTION}, {"pad", T_INT32, P_OPTION}
/* clang-format on */

/* The operand x, turned from [n, C, D...] into [n, D..., C]. */
Node *channels_last_input(const Op *op);
Node *channels_first(Node *x);

/* `count` constant integers of at least 1, which they are if absent. */
const int64_t *positive_ints(const Op *op, const char *name, int count);

/* One for each spatial axis of `x`, which has its channels last. */
const SpatialAxis *read_spatial_axes(const Op *op, const Node *x, const Size *kernel);

/* The distance from the first tap to just past the last. */
Size spatial_span(const SpatialAxis *axis);
bool spatial_is_same(const SpatialAxis *axis);
/* The part of `total` that `same` padding puts before the input. */
Size spatial_share_before(const SpatialAxis *axis, Size total);
/* The padding on both sides together. */
Size spatial_total_padding(const SpatialAxis *axis);

Window spatial_window(const Op *op, const SpatialAxis *axes, int count, bool ceil_mode);

#endif
