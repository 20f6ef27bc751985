/* A model's description of itself, for callers that cannot include its header: the per-model
 * program, Python, Rust. */
#ifndef MILRT_MODEL_H
#define MILRT_MODEL_H

#include "milrt.h"

#ifdef __cplusplus
extern "C" {
#endif

#define MILRT_MAX_RANK 8

typedef enum {
    MILRT_F32,
    MILRT_F16,
    MILRT_I32,
    MILRT_I16,
    MILRT_I8,
    MILRT_U32,
    MILRT_U16,
    MILRT_U8,
    MILRT_BOOL,
    MILRT_INDEX /* in steps only: it has no memory, and each element is its own offset */
} milrt_type;

typedef enum {
    MILRT_STATE,
    MILRT_INPUT,
    MILRT_OUTPUT
} milrt_role;

typedef enum {
    MILRT_ARRAY,
    MILRT_GREY_IMAGE, /* images are [1, channels, height, width], with values from 0 to 255 */
    MILRT_RGB_IMAGE,
    MILRT_BGR_IMAGE,
    MILRT_LABEL,         /* an int32 scalar: a position in `labels` */
    MILRT_PROBABILITIES, /* one for each label */
    MILRT_BOXES,         /* [found, 4]: centre x, centre y, width, height */
    MILRT_BOX_SCORES     /* [found, labels] */
} milrt_meaning;

/* The shape of a fixed tensor is `upper`; its `lower`, `usual` and `enumerated` are unset. */
typedef struct {
    const char *name;
    milrt_role role;
    milrt_meaning meaning;
    milrt_type type;
    int rank;
    bool optional;
    bool flexible;
    int32_t upper[MILRT_MAX_RANK];
    int32_t lower[MILRT_MAX_RANK];
    int32_t usual[MILRT_MAX_RANK]; /* inputs only */
    /* If not 0, the only shapes allowed, `rank` sizes each. The i-th go together across inputs. */
    int enumerated_count;
    const int32_t *enumerated;
} milrt_tensor;

/* Dense and row-major. `shape` is read for a flexible input and written for a flexible output,
 * whose `data` must have room for its upper bounds. An optional input's `data` may be NULL. */
typedef struct {
    void *data;
    int32_t shape[MILRT_MAX_RANK];
} milrt_argument;

typedef struct {
    const char *name;
    int tensor_count;
    const milrt_tensor *tensors; /* states, then inputs, then outputs */
    size_t arena_bytes;          /* for one thread */
    size_t thread_bytes;         /* for each further thread */
    milrt_status (*call)(const milrt_context *context, milrt_argument *arguments);
} milrt_function;

typedef struct {
    const char *name;
    int function_count;
    const milrt_function *functions;
    int default_function;
    size_t alignment; /* of the arena and of the weights */
    uint64_t weights_bytes;
    uint64_t weights_layout;
    int label_count;
    const char *const *labels;
    bool labels_are_integers;
} milrt_model;

#ifdef __cplusplus
}
#endif

#endif
