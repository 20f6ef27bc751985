/* The steps that work on one matrix, element by element or row by row.
 * Each kernel's scratch, for each worker, is the strips of its largest formula and the further
 * ones that the enum at the end gives. */
#ifndef MILRT_STEPS_TENSOR_H
#define MILRT_STEPS_TENSOR_H

#include "formula.h"

/* output = input, converted if the types differ. */
typedef struct {
    int32_t rows;
    int32_t columns;
    milrt_view input;
    milrt_view output;
} milrt_copy_step;

/* output = finish(operands). */
typedef struct {
    int32_t rows;
    int32_t columns;
    milrt_result result;
} milrt_map_step;

/* Folds `source` along one axis with `combine`: add, mul, min or max, for floats or integers.
 * Without `across_rows` each row gives one result; with it, each column does. Either way the
 * results form a matrix of one row. An empty fold gives zero. */
typedef struct {
    int32_t rows;
    int32_t columns;
    bool across_rows;
    milrt_binary *combine;
    milrt_formula source;
    milrt_result result;
} milrt_reduce_step;

/* Each row becomes (x - m) / sqrt(mean((x - m)^2) + epsilon), where m is its mean if `centered`
 * and otherwise 0. */
typedef struct {
    int32_t rows;
    int32_t columns;
    bool centered;
    float epsilon;
    milrt_view input;
    milrt_result result;
} milrt_normalize_step;

typedef struct {
    int32_t rows;
    int32_t columns;
    milrt_view input;
    milrt_result result;
} milrt_softmax_step;

/* Running sums along each row, of floats or integers. */
typedef struct {
    int32_t rows;
    int32_t columns;
    milrt_view input;
    milrt_view output;
} milrt_scan_step;

/* The int32 positions of each row's `count` largest elements (or smallest), in order.
 * Ties go to the lower position, and NaN is larger than any number. `count` is at most `columns`.
 * Its scratch also has 8 bytes for each of `count`. */
typedef struct {
    int32_t rows;
    int32_t columns;
    int32_t count;
    bool ascending;
    milrt_view input;
    milrt_view output;
} milrt_rank_step;

/* Result row i is row indices[i, 0] of `table`. With `taps`, it is instead the sum over j < taps
 * of weights[i, j] times row indices[i, j], leaving out rows whose weight is 0.
 * An index outside the table sets MILRT_BAD_INDEX before anything is written. */
typedef struct {
    int32_t rows;
    int32_t columns;
    int32_t table_rows;
    int32_t taps;
    milrt_view table;
    milrt_view indices;
    milrt_view weights;
    milrt_result result;
} milrt_gather_step;

/* For each i in turn, row indices[i, 0] of `table` becomes combine(that row, row i of `updates`),
 * or just the update if `combine` is NULL.
 * An index outside the table sets MILRT_BAD_INDEX before anything is written. */
typedef struct {
    int32_t rows;
    int32_t columns;
    int32_t table_rows;
    milrt_binary *combine;
    milrt_view indices;
    milrt_view updates;
    milrt_view table;
} milrt_scatter_step;

/* Non-maximum suppression in each of `images`. `boxes` is [images * candidates, 4]: centre x,
 * centre y, width, height. `scores` and `classes` are [images, candidates]. `thresholds` is
 * [1, 2]: the most intersection over union, and the least score. Only boxes of one class suppress
 * each other. `output` is int32 [images, count]: the boxes kept, best first, then -1.
 * Its scratch also has 8 bytes for each candidate. */
typedef struct {
    int32_t images;
    int32_t candidates;
    int32_t count;
    milrt_view boxes;
    milrt_view scores;
    milrt_view classes;
    milrt_view thresholds;
    milrt_view output;
} milrt_suppress_step;

/* clang-format off */
#define MILRT_TENSOR_KERNELS(X) \
    X(copy) X(map) X(reduce) X(normalize) X(softmax) X(scan) X(rank) X(gather) X(scatter)
/* clang-format on */

#define MILRT_DECLARE_KERNEL(name) \
    void milrt_##name(milrt_run *run, const milrt_##name##_step *step);
MILRT_TENSOR_KERNELS(MILRT_DECLARE_KERNEL)
MILRT_DECLARE_KERNEL(suppress) /* one version serves every instruction set */

enum {
    MILRT_COPY_STRIPS = 0,
    MILRT_MAP_STRIPS = 0,
    MILRT_REDUCE_STRIPS = 3,
    MILRT_NORMALIZE_STRIPS = 2,
    MILRT_SOFTMAX_STRIPS = 2,
    MILRT_SCAN_STRIPS = 0,
    MILRT_RANK_STRIPS = 2,
    MILRT_GATHER_STRIPS = 3,
    MILRT_SCATTER_STRIPS = 2,
    MILRT_SUPPRESS_STRIPS = 0
};

#endif
