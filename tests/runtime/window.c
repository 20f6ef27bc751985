/* Pooling and depthwise convolution, against plain loops in double precision. */
#include "shapes.h"

typedef struct {
    int32_t input;
    int32_t kernel;
    int32_t stride;
    int32_t dilation;
    int32_t before;
    int32_t after;
} Axis;

/* Axes are width, height and depth; those left out are absent. */
typedef struct {
    int32_t images;
    int32_t channels;
    Axis axes[3];
} Geometry;

typedef enum {
    FOLD_SUM,
    FOLD_LARGEST,
    FOLD_WEIGHTED
} Fold;

static const Geometry GEOMETRIES[] = {
    {0, 4, {{5, 3, 1, 1, 1, 1}}},
    {1, 0, {{5, 3, 1, 1, 1, 1}}},
    {1, 20, {{2, 3, 1, 1, 0, 0}}},
    {1, 20, {{0, 1, 1, 1, 1, 1}}},
    {1, 1, {{1, 1, 1, 1, 0, 0}}},
    {2, 35, {{14, 3, 1, 1, 1, 1}, {9, 3, 1, 1, 1, 1}}},
    {1, 24, {{21, 3, 2, 1, 0, 1}, {5, 3, 2, 1, 1, 1}}},
    {1, 16, {{11, 5, 1, 1, 2, 2}, {3, 5, 1, 1, 2, 2}}},
    {1, 17, {{19, 5, 2, 1, 2, 2}, {4, 2, 2, 1, 0, 0}}},
    {1, 261, {{9, 2, 1, 1, 1, 0}}},
    {1, 16, {{70, 31, 1, 1, 30, 0}}},
    {1, 19, {{30, 4, 2, 2, 3, 3}, {4, 2, 1, 3, 2, 1}}},
    {1, 18, {{40, 3, 3, 5, -2, 9}}},
    {2, 6, {{10, 3, 1, 1, 1, 1}, {3, 2, 1, 1, 0, 1}, {4, 3, 2, 1, 1, 1}}},
    {3, 40, {{7, 7, 1, 1, 0, 0}, {7, 7, 1, 1, 0, 0}}},
    {1, 1, {{1100, 9, 1, 1, 4, 4}}},
    {1, 3, {{26, 2, 2, 1, 0, 0}, {6, 2, 2, 1, 0, 0}}},
    {1, 2, {{4, 2, 1, 1, 5, 5}}},
    {1, 75, {{90, 3, 1, 1, 4, 3}, {3, 3, 1, 2, 2, 2}}},
    {2, 64, {{9, 3, 2, 1, 3, 4}, {6, 3, 1, 1, 3, 0}}},
    {1, 129, {{20, 3, 1, 1, -1, 0}, {1, 3, 1, 1, 1, 1}}},
};

static milrt_window window_of(const Geometry *geometry)
{
    static const Axis absent = {1, 1, 1, 1, 0, 0};
    milrt_window window;
    for (int i = 0; i < 3; i++) {
        const Axis *axis = geometry->axes[2 - i].kernel ? &geometry->axes[2 - i] : &absent;
        const int32_t span = (axis->kernel - 1) * axis->dilation + 1;
        const int32_t room = axis->before + axis->input + axis->after - span;
        window.input[i] = axis->input;
        window.output[i] = room < 0 ? 0 : room / axis->stride + 1;
        window.kernel[i] = axis->kernel;
        window.stride[i] = axis->stride;
        window.dilation[i] = axis->dilation;
        window.before[i] = axis->before;
    }
    return window;
}

static int32_t volume(const int32_t extents[3])
{
    return extents[0] * extents[1] * extents[2];
}

/* -1 in the padding. */
static int32_t pixel_under(const milrt_window *window, int32_t pixel, int32_t tap)
{
    int32_t found = 0;
    int32_t step = 1;
    for (int i = 2; i >= 0; i--) {
        const int32_t x = pixel % window->output[i] * window->stride[i] +
                          tap % window->kernel[i] * window->dilation[i] - window->before[i];
        if (x < 0 || x >= window->input[i]) {
            return -1;
        }
        found += x * step;
        step *= window->input[i];
        pixel /= window->output[i];
        tap /= window->kernel[i];
    }
    return found + pixel * step;
}

static double fold_plainly(const Rig *rig, const milrt_depthwise_step *step, Fold fold,
                           int32_t pixel, int32_t channel)
{
    double want = fold == FOLD_LARGEST ? -INFINITY : 0;
    if (fold == FOLD_WEIGHTED && step->has_bias) {
        want = rig_get(rig, &step->bias, 0, channel);
    }
    for (int32_t tap = 0; tap < volume(step->window.kernel); tap++) {
        const int32_t under = pixel_under(&step->window, pixel, tap);
        if (under >= 0) {
            const double x = rig_get(rig, &step->input, under, channel);
            const double w = fold == FOLD_WEIGHTED ? rig_get(rig, &step->weights, tap, channel) : 1;
            want = fold == FOLD_LARGEST ? fmax(want, x) : want + x * w;
        }
    }
    return want;
}

static void run_fold(Rig *rig, const milrt_depthwise_step *step, Fold fold)
{
    if (fold == FOLD_WEIGHTED) {
        rig_scratch(rig, MILRT_DEPTHWISE_STRIPS, 0);
        milrt_depthwise(&rig->run, step);
        return;
    }
    const milrt_pool_step pool = {step->images, step->channels, fold == FOLD_LARGEST,
                                  step->window, step->input,    step->result};
    rig_scratch(rig, MILRT_POOL_STRIPS, 0);
    milrt_pool(&rig->run, &pool);
}

static void check_fold(Rig *rig, const Geometry *geometry, Fold fold, const Trial *t)
{
    const int32_t channels = geometry->channels;
    milrt_depthwise_step step = {.images = geometry->images,
                                 .channels = channels,
                                 .has_bias = t->variant % 3 != 0,
                                 .window = window_of(geometry)};
    const int32_t pixels = step.images * volume(step.window.output);
    const milrt_type weight_type = t->variant % 2 ? MILRT_F16 : MILRT_F32;
    milrt_view operand;
    step.input =
        rig_random(rig, t->type, step.images * volume(step.window.input), channels, t->input, 1);
    step.weights = rig_random(rig, weight_type, volume(step.window.kernel), channels, t->input, 1);
    step.bias = rig_random(rig, weight_type, 1, channels, t->operand, 1);
    step.result = result_plus(rig, t, pixels, channels, &operand);
    run_fold(rig, &step, fold);
    for (int32_t pixel = 0; pixel < pixels; pixel++) {
        for (int32_t c = 0; c < channels; c++) {
            CHECK_NEAR(result_at(rig, &step.result, pixel, c),
                       fold_plainly(rig, &step, fold, pixel, c), 1e-6 * volume(step.window.kernel));
        }
    }
    rig_clear(rig);
}

/* Channels last in each float type, and then any layout. */
static void check_geometries(Fold fold)
{
    for (Rig rig = {0}; rig_next(&rig);) {
        for (size_t i = 0; i < sizeof GEOMETRIES / sizeof *GEOMETRIES; i++) {
            for (int round = 0; round < 3; round++) {
                const RigLayout inputs[] = {RIG_DENSE, RIG_PADDED,
                                            (RigLayout)((i + fold) % RIG_LAYOUTS)};
                Trial trial = {.input = inputs[round], .type = round == 1 ? MILRT_F32 : MILRT_F16};
                trial.operand = (RigLayout)rig_below(&rig, RIG_LAYOUTS);
                trial.output = (RigLayout)rig_below(&rig, RIG_WRITABLE_LAYOUTS);
                trial.variant = (int)rig_below(&rig, 6);
                check_fold(&rig, &GEOMETRIES[i], fold, &trial);
            }
        }
    }
}

TEST(pooling_sums_each_window)
{
    check_geometries(FOLD_SUM);
}

TEST(pooling_finds_the_largest_in_each_window)
{
    check_geometries(FOLD_LARGEST);
}

TEST(depthwise_convolution_weighs_each_window)
{
    check_geometries(FOLD_WEIGHTED);
}

TEST(windows_share_large_inputs_among_threads)
{
    const Geometry geometry = {1, 48, {{30, 3, 1, 1, 1, 1}, {13, 3, 1, 1, 1, 1}}};
    const Trial trial = {.type = MILRT_F16, .variant = 1};
    for (Rig rig = {0}; rig_next(&rig);) {
        check_fold(&rig, &geometry, FOLD_WEIGHTED, &trial);
        check_fold(&rig, &geometry, FOLD_LARGEST, &trial);
    }
}

static void check_bounded_fold(Rig *rig, const Geometry *geometry)
{
    const int32_t channels = geometry->channels;
    milrt_depthwise_step step = {
        .images = geometry->images, .channels = channels, .window = window_of(geometry)};
    const int32_t inputs = step.images * volume(step.window.input);
    const int32_t pixels = step.images * volume(step.window.output);
    step.input = rig_random(rig, MILRT_F16, inputs, channels, RIG_DENSE, 1);
    if (inputs * channels > 0) {
        rig_set(rig, &step.input, inputs / 2, channels / 2, NAN);
    }
    step.weights = rig_random(rig, MILRT_F16, volume(step.window.kernel), channels, RIG_DENSE, 1);
    const milrt_view plain = rig_matrix(rig, MILRT_F32, pixels, channels, RIG_DENSE);
    step.result.output = plain;
    run_fold(rig, &step, FOLD_WEIGHTED);
    step.result = bounded_result(rig, pixels, channels);
    run_fold(rig, &step, FOLD_WEIGHTED);
    check_bounded(rig, &step.result.output, &plain, pixels, channels);
    rig_clear(rig);
}

TEST(depthwise_convolution_keeps_results_within_bounds)
{
    for (Rig rig = {0}; rig_next(&rig);) {
        for (size_t i = 0; i < sizeof GEOMETRIES / sizeof *GEOMETRIES; i++) {
            check_bounded_fold(&rig, &GEOMETRIES[i]);
        }
    }
}
