/* The steps that slide a window over each channel on its own. */
#ifndef MILRT_STEPS_WINDOW_H
#define MILRT_STEPS_WINDOW_H

#include "tensor.h"

/* Along depth, height and width; an axis that a model lacks has sizes of 1. Output position p
 * and tap j meet input position p * stride + j * dilation - before, or padding if there is none.
 * `before` may be negative. Pixels are the rows of a view, in the order (image, depth, height,
 * width), and channels its columns. Taps are ordered (depth, height, width). */
typedef struct {
    int32_t input[3];
    int32_t output[3];
    int32_t kernel[3];
    int32_t stride[3];
    int32_t dilation[3];
    int32_t before[3];
} milrt_window;

/* The sum of the inputs in each window, or the largest. Padding counts for nothing. */
typedef struct {
    int32_t images;
    int32_t channels;
    bool largest;
    milrt_window window;
    milrt_view input;
    milrt_result result;
} milrt_pool_step;

/* `weights` is [taps, channels] and `bias` is [1, channels]. Padding reads as zero. */
typedef struct {
    int32_t images;
    int32_t channels;
    bool has_bias;
    milrt_window window;
    milrt_view input;
    milrt_view weights;
    milrt_view bias;
    milrt_result result;
} milrt_depthwise_step;

#define MILRT_WINDOW_KERNELS(X) X(pool) X(depthwise)
MILRT_WINDOW_KERNELS(MILRT_DECLARE_KERNEL)

/* A worker's scratch is this many strips, or as many as the result's formula uses if that is more.
 */
enum {
    MILRT_POOL_STRIPS = 2,
    MILRT_DEPTHWISE_STRIPS = 3
};

#endif
