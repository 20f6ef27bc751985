/* Winograd's convolution against the definition. */
#include "shapes.h"

#include "../../runtime/steps/winograd.h"

typedef struct {
    int32_t images;
    int32_t height; /* of the input */
    int32_t width;
    int32_t channels;
    int32_t rows;
    int32_t before;
    int32_t after;
    milrt_type type;
    RigLayout input; /* one whose channels lie side by side */
    RigLayout output;
    float planted; /* into two pixels, unless it is 0 */
} Layer;

enum {
    LEAST_DECIBELS = 110
};

static double defined_result(const Rig *rig, const milrt_winograd_step *step,
                             const milrt_view *weights, int32_t token, int32_t row)
{
    const milrt_window *w = &step->window;
    const int32_t channels = step->depth / 9;
    const int32_t image = token / w->output[2] / w->output[1];
    double sum = step->has_bias ? rig_get(rig, &step->bias, 0, row) : 0;
    for (int32_t tap = 0; tap < 9; tap++) {
        const int32_t y = token / w->output[2] % w->output[1] + tap / 3 - w->before[1];
        const int32_t x = token % w->output[2] + tap % 3 - w->before[2];
        if (y < 0 || y >= w->input[1] || x < 0 || x >= w->input[2]) {
            continue;
        }
        const int32_t pixel = (image * w->input[1] + y) * w->input[2] + x;
        for (int32_t c = 0; c < channels; c++) {
            sum += rig_get(rig, &step->input, pixel, c) *
                   rig_get(rig, weights, row, tap * channels + c);
        }
    }
    if (step->result.finish.evaluate) {
        sum += rig_get(rig, step->result.finish.operands, token, row);
    }
    return sum;
}

/* Every setting meets the same numbers, so the first one's reference serves them all. */
static double *defined_results(const Rig *rig, const milrt_winograd_step *step,
                               const milrt_view *weights)
{
    double *results = rig_allocate((size_t)(step->tokens * step->rows) * sizeof(double), 0);
    for (int32_t i = 0; i < step->tokens * step->rows; i++) {
        results[i] = defined_result(rig, step, weights, i / step->rows, i % step->rows);
    }
    return results;
}

static void check_results(const Rig *rig, const milrt_winograd_step *step, const double *wanted)
{
    double signal = 0;
    double noise = 0;
    for (int32_t i = 0; i < step->tokens * step->rows; i++) {
        const double got = rig_get(rig, &step->result.output, i / step->rows, i % step->rows);
        if (isfinite(wanted[i])) {
            signal += wanted[i] * wanted[i];
            noise += (got - wanted[i]) * (got - wanted[i]);
        } else {
            CHECK(isnan(wanted[i]) ? isnan(got) : got == wanted[i]);
        }
    }
    if (!(noise <= signal * pow(10, -LEAST_DECIBELS / 10.0))) {
        FAIL("setting %d, %d x %d x %d: %d dB", rig->setting - 1, (int)step->tokens,
             (int)step->rows, (int)step->depth, (int)fmax(10 * log10(signal / noise), -999));
    }
}

/* The transformed weights lie after worker 0's scratch. */
static void run_winograd(Rig *rig, milrt_winograd_step *step, const milrt_view *weights)
{
    const milrt_winograd_layout layout =
        milrt_winograd_lay_out(step->depth / 9, step->rows, step->tiles);
    const size_t packed_bytes = (size_t)milrt_winograd_packed_bytes(&layout, step->chunk);
    rig_scratch(rig, larger_of(step->result.finish.strips, 1),
                (size_t)milrt_winograd_scratch_bytes(&layout) + packed_bytes);
    step->packed = rig->run.scratch + rig->scratch_bytes - packed_bytes;
    step->weights = (milrt_matrix){.format = milrt_dense,
                                   .offset = weights->offset,
                                   .is_fp32 = weights->type == MILRT_F32,
                                   .prepared_for = MILRT_FLOATS};
    rig->memory[MILRT_WEIGHTS] = rig->memory[weights->memory];
    milrt_winograd(&rig->run, step);
}

static milrt_winograd_step step_of_layer(const Layer *layer)
{
    const int32_t growth = layer->before + layer->after - 2;
    const int32_t height = layer->height + growth;
    const int32_t width = layer->width + growth + 1;
    const milrt_winograd_step step = {
        .tokens = layer->images * height * width,
        .rows = layer->rows,
        .depth = 9 * layer->channels,
        .has_window = true,
        .has_bias = layer->rows % 3 != 0,
        .window = {.input = {1, layer->height, layer->width},
                   .output = {1, height, width},
                   .kernel = {1, 3, 3},
                   .stride = {1, 1, 1},
                   .dilation = {1, 1, 1},
                   .before = {0, layer->before, layer->before + 1}},
        .chunk = smaller_of(layer->rows, 2 * MILRT_WINOGRAD_PASS),
        .tiles = (layer->channels % 2 == 1 ? 1 : 4) * MILRT_WINOGRAD_GROUP,
    };
    return step;
}

static void check_layer(const Layer *layer)
{
    double *wanted = NULL;
    for (Rig rig = {0}; rig_next(&rig);) {
        milrt_winograd_step step = step_of_layer(layer);
        const int32_t pixels = layer->images * layer->height * layer->width;
        step.input = rig_random(&rig, layer->type, pixels, layer->channels, layer->input, 1);
        if (layer->planted != 0) {
            rig_set(&rig, &step.input, pixels / 2, layer->channels - 1, layer->planted);
            rig_set(&rig, &step.input, pixels - 1, 0, -layer->planted);
        }
        const milrt_view weights =
            rig_random(&rig, layer->type, step.rows, step.depth, RIG_DENSE, 1);
        step.bias = rig_random(&rig, MILRT_F16, 1, step.rows, RIG_DENSE, 1);
        const milrt_view operand =
            rig_random(&rig, MILRT_F16, step.tokens, step.rows, RIG_DENSE, 1);
        step.result.output = rig_matrix(&rig, MILRT_F32, step.tokens, step.rows, layer->output);
        if (layer->width % 2 == 1) {
            step.result.finish = (milrt_formula){add_operand, &operand, 1, 2, false};
        }
        wanted = wanted ? wanted : defined_results(&rig, &step, &weights);
        run_winograd(&rig, &step, &weights);
        check_results(&rig, &step, wanted);
    }
    free(wanted);
}

TEST(winograd_with_any_edges_channels_and_views)
{
    static const Layer layers[] = {
        {1, 8, 7, 16, 16, 1, 1, MILRT_F16, RIG_DENSE, RIG_DENSE, 0},
        {2, 13, 22, 8, 8, 1, 1, MILRT_F16, RIG_PADDED, RIG_PADDED, 0},
        {1, 5, 41, 19, 70, 0, 0, MILRT_F32, RIG_DENSE, RIG_TRANSPOSED, 0},
        {3, 6, 9, 33, 41, 2, 0, MILRT_F16, RIG_LONG_RUNS, RIG_SHORT_RUNS, 0},
        {1, 11, 14, 10, 150, -2, 3, MILRT_F32, RIG_PADDED, RIG_REVERSED, 0},
        {1, 2, 3, 9, 1, 7, 6, MILRT_F16, RIG_DENSE, RIG_STRIDED, 0},
        {1, 1, 1, 12, 30, 1, 1, MILRT_F32, RIG_DENSE, RIG_DENSE, 0},
        {1, 8, 11, 256, 20, 1, 1, MILRT_F32, RIG_DENSE, RIG_DENSE, 0},
        {0, 8, 8, 8, 8, 1, 1, MILRT_F16, RIG_DENSE, RIG_DENSE, 0},
        {1, 2, 8, 8, 8, 0, 0, MILRT_F16, RIG_DENSE, RIG_DENSE, 0},
    };
    for (size_t i = 0; i < sizeof layers / sizeof *layers; i++) {
        check_layer(&layers[i]);
    }
}

TEST(winograd_keeps_what_is_not_finite_within_its_windows)
{
    static const Layer layers[] = {
        {1, 10, 13, 35, 70, 1, 1, MILRT_F16, RIG_DENSE, RIG_DENSE, INFINITY},
        {2, 10, 9, 8, 9, 0, 0, MILRT_F32, RIG_PADDED, RIG_TRANSPOSED, NAN},
        {1, 9, 10, 8, 16, 1, 1, MILRT_F32, RIG_DENSE, RIG_DENSE, 3e38F},
    };
    for (size_t i = 0; i < sizeof layers / sizeof *layers; i++) {
        check_layer(&layers[i]);
    }
}
