/* The contraction's kernels and weight formats against plain loops. */
#include "shapes.h"
#include "weights.h"

#define ROW_SCALES .scale = {1, WHOLE}

/* Every group divides 42 rows and a depth of 384. */
static const Format formats[] = {
    {"fp16", MILRT_PLAIN, 0, {.format = milrt_dense}},
    {"palette4", MILRT_IN_PLANES, 0, {.format = milrt_palette4, .bits = 4, .palette = {6, WHOLE}}},
    {"palette6", MILRT_IN_PLANES, 0, {.format = milrt_palette6, .bits = 6, .palette = {21, WHOLE}}},
    {"int8",
     MILRT_IN_PLANES,
     0,
     {.format = milrt_quantized8,
      .is_signed = true,
      .bits = 8,
      ROW_SCALES,
      .has_zero = true,
      .zero_type = MILRT_I8}},
    {"uint8 in blocks",
     MILRT_IN_PLANES,
     0,
     {.format = milrt_quantized8,
      .bits = 8,
      .scale = {2, 128},
      .has_zero = true,
      .zero_type = MILRT_U8}},
    {"palette1",
     MILRT_IN_PLANES,
     0,
     {.format = milrt_palette1, .bits = 1, .palette = {WHOLE, WHOLE}}},
    {"palette2", MILRT_IN_PLANES, 0, {.format = milrt_palette2, .bits = 2, .palette = {14, WHOLE}}},
    {"palette3", MILRT_IN_PLANES, 0, {.format = milrt_palette3, .bits = 3, .palette = {7, WHOLE}}},
    {"palette8",
     MILRT_IN_PLANES,
     0,
     {.format = milrt_palette8, .bits = 8, .palette = {WHOLE, WHOLE}}},
    {"fp32", MILRT_PLAIN, 0, {.format = milrt_dense, .is_fp32 = true}},
    {"scaled palette",
     MILRT_IN_PLANES,
     0,
     {.format = milrt_palette4, .bits = 4, .palette = {WHOLE, WHOLE}, ROW_SCALES}},
    {"palette per row",
     MILRT_IN_PLANES,
     0,
     {.format = milrt_palette6, .bits = 6, .palette = {1, WHOLE}}},
    {"palette per block",
     MILRT_IN_PLANES,
     0,
     {.format = milrt_palette3, .bits = 3, .palette = {2, 192}, .scale = {3, 3}, .has_zero = true}},
    {"fp32 palette",
     MILRT_IN_PLANES,
     0,
     {.format = milrt_palette6, .is_fp32 = true, .bits = 6, .palette = {WHOLE, WHOLE}}},
    {"uint8",
     MILRT_IN_PLANES,
     0,
     {.format = milrt_quantized8,
      .bits = 8,
      .scale = {WHOLE, WHOLE},
      .has_zero = true,
      .zero_type = MILRT_U8}},
    {"int4",
     MILRT_IN_PLANES,
     0,
     {.format = milrt_quantized4, .is_signed = true, .bits = 4, ROW_SCALES}},
    {"int4 in blocks",
     MILRT_IN_PLANES,
     0,
     {.format = milrt_quantized4,
      .is_signed = true,
      .bits = 4,
      .scale = {1, 32},
      .has_fp32_scales = true}},
    {"uint4 in blocks",
     MILRT_IN_PLANES,
     0,
     {.format = milrt_quantized4,
      .bits = 4,
      .scale = {2, 96},
      .has_zero = true,
      .zero_type = MILRT_F16}},
    {"int8 by columns",
     MILRT_IN_PLANES,
     0,
     {.format = milrt_quantized8, .is_signed = true, .bits = 8, .scale = {WHOLE, 1}}},
    {"packed uint8 by columns",
     MILRT_PLAIN,
     0,
     {.format = milrt_packed,
      .bits = 8,
      .scale = {WHOLE, 1},
      .has_zero = true,
      .zero_type = MILRT_U8}},
    {"scattered", MILRT_LISTED, 3, {.format = milrt_scattered}},
    {"masked", MILRT_MASKED, 40, {.format = milrt_masked, .is_fp32 = true}},
    {"masked int8",
     MILRT_MASKED,
     30,
     {.format = milrt_masked,
      .is_signed = true,
      .bits = 8,
      .scale = {1, 24},
      .has_zero = true,
      .zero_type = MILRT_I8}},
    {"masked vectors",
     MILRT_MASKED,
     30,
     {.format = milrt_masked, .bits = 3, .palette = {6, 48}, .vector = {2, 1}}},
    {"packed palette", MILRT_PLAIN, 0, {.format = milrt_packed, .bits = 6, .palette = {2, 6}}},
    {"packed fp32 palette",
     MILRT_PLAIN,
     0,
     {.format = milrt_packed, .is_fp32 = true, .bits = 3, .palette = {WHOLE, WHOLE}}},
    {"packed int4",
     MILRT_PLAIN,
     0,
     {.format = milrt_packed, .is_signed = true, .bits = 4, ROW_SCALES}},
    {"scaled fp16", MILRT_PLAIN, 0, {.format = milrt_packed, .scale = {7, 128}}},
    {"vectors down",
     MILRT_PLAIN,
     0,
     {.format = milrt_packed, .bits = 4, .palette = {21, WHOLE}, .vector = {3, 1}}},
    {"vectors along",
     MILRT_PLAIN,
     0,
     {.format = milrt_packed, .bits = 8, .palette = {WHOLE, WHOLE}, .vector = {1, 4}}},
};

enum {
    FORMATS = sizeof formats / sizeof formats[0],
    MAIN_FORMATS = 4,
    COMPUTED = -1,
    MOST_LANES = 80 /* so that many tokens come in chunks */
};

typedef double Activation(Rig *rig, int32_t token, int32_t channel);

typedef struct {
    int format;
    milrt_arithmetic arithmetic;
    int32_t batches; /* 0 means 1 */
    int32_t tokens;
    int32_t rows;
    int32_t depth;
    const milrt_window *window; /* `tokens` then counts images, and `depth` channels */
    RigLayout layout;           /* of the input, the output, and computed weights */
    Activation *activation;     /* NULL for uniform numbers */
    bool muffles_outliers;      /* the weights of every 97th channel are tiny */
    bool has_halves;            /* even with an activation */
} Case;

static int32_t volume(const int32_t extents[3])
{
    return extents[0] * extents[1] * extents[2];
}

static double window_element(const Rig *rig, const milrt_contract_step *step, int32_t token,
                             int32_t k)
{
    const milrt_window *w = &step->window;
    const int32_t channels = step->depth / volume(w->kernel);
    int32_t tap = k / channels;
    int32_t pixel = 0;
    for (int32_t axis = 2, stride = 1; axis >= 0; stride *= w->input[axis--]) {
        const int32_t position = token % w->output[axis] * w->stride[axis] +
                                 tap % w->kernel[axis] * w->dilation[axis] - w->before[axis];
        if (position < 0 || position >= w->input[axis]) {
            return 0;
        }
        pixel += position * stride;
        token /= w->output[axis];
        tap /= w->kernel[axis];
    }
    return rig_get(rig, &step->input, token * volume(w->input) + pixel, k % channels);
}

/* Each token is judged on its own, against the size of the sums. */
static void check_results(const Rig *rig, const milrt_contract_step *step, const double *weights,
                          const char *name)
{
    const double least_decibels[] = {[MILRT_FLOATS] = 100, [MILRT_WORDS] = 62, [MILRT_BYTES] = 24};
    double *line = rig_allocate((size_t)step->depth * sizeof(double), 0);
    for (int32_t t = 0; t < step->batches * step->tokens; t++) {
        for (int32_t k = 0; k < step->depth; k++) {
            line[k] = step->has_window ? window_element(rig, step, t, k)
                                       : rig_get(rig, &step->input, t, k);
        }
        double signal = 0;
        double noise = 0;
        for (int32_t o = 0; o < step->rows; o++) {
            const int32_t batch = t / step->tokens;
            const double *row = weights + (batch * step->rows + o) * step->depth;
            double want = step->has_bias ? rig_get(rig, &step->bias, batch, o) : 0;
            if (step->result.finish.evaluate) {
                want += rig_get(rig, step->result.finish.operands, t, o);
            }
            double squares = want * want;
            for (int32_t k = 0; k < step->depth; k++) {
                want += line[k] * row[k];
                squares += line[k] * row[k] * line[k] * row[k];
            }
            const double got = rig_get(rig, &step->result.output, t, o);
            if (!isfinite(want)) {
                CHECK(!isfinite(got));
                continue;
            }
            signal += fmax(squares, want * want);
            noise += (got - want) * (got - want);
        }
        if (!(noise <=
              signal * pow(10, -least_decibels[step->needs_floats ? MILRT_FLOATS
                                                                  : step->weights.prepared_for] /
                                   10))) {
            FAIL("%s, setting %d, %d x %d x %d: token %d has %d dB", name, rig->setting - 1,
                 (int)step->tokens, (int)step->rows, (int)step->depth, (int)t,
                 (int)fmax(10 * log10(signal / noise), -999));
        }
    }
    free(line);
}

/* With the short strips of a microcontroller it takes that kernel. */
static void run_contraction(Rig *rig, milrt_contract_step *step)
{
    const int strips = larger_of(step->result.finish.strips, 1);
    if (rig->plan.strip < MILRT_RUN) {
        rig_scratch(rig, strips, (size_t)milrt_small_scratch_bytes(step->tokens, step->depth));
        milrt_contract_small(&rig->run, step);
        return;
    }
    step->streams_from = larger_of(2 * step->rows, 1);
    const bool holds_weights = step->tokens >= step->streams_from;
    const int32_t lines = holds_weights ? step->rows : smaller_of(step->tokens, MOST_LANES);
    const int64_t blocks = milrt_blocks_in(step->depth);
    const int32_t few_lines = milrt_few_lines(smaller_of(step->tokens, MILRT_FEW_TOKENS));
    step->chunk = step->tokens >= MILRT_FEWEST_LANES ? pieces_of(lines, 16) * 16 : 0;
    const int64_t in_lanes = step->chunk * milrt_lane_bytes(step->depth, holds_weights);
    const int64_t bytes =
        MILRT_PACKED_HEADER_BYTES + blocks * milrt_larger(few_lines * MILRT_LINE_BYTES, in_lanes);
    step->packs_in_scratch = true;
    rig_scratch(rig, strips, (size_t)(milrt_workspace_bytes(step->chunk) + bytes));
    milrt_contract(&rig->run, step);
}

static void muffle_outliers(const Weights *w)
{
    CHECK(w->matrix.format == milrt_dense && !w->matrix.is_fp32);
    for (int32_t i = 0; i < w->rows * w->depth; i++) {
        if (i % w->depth % 97 == 5) {
            const milrt_f16 tiny = milrt_f16_from_float((float)w->elements[i] / 2000);
            memcpy(w->bytes + 2 * i, &tiny, sizeof tiny);
            w->elements[i] = milrt_f16_to_float(tiny);
        }
    }
}

static Weights case_weights(Rig *rig, const Case *c, const milrt_contract_step *step)
{
    const int32_t rows = step->batches * step->rows;
    if (c->format != COMPUTED) {
        const Weights w =
            random_weights(rig, &formats[c->format], c->arithmetic, rows, step->depth);
        if (c->muffles_outliers) {
            muffle_outliers(&w);
        }
        return w;
    }
    Weights w = {.matrix = {.format = milrt_computed}};
    w.matrix.view = rig_random(rig, MILRT_F16, rows, step->depth, c->layout, 1);
    w.elements = rig_allocate((size_t)(rows * step->depth) * sizeof(double), 0);
    for (int32_t i = 0; i < rows * step->depth; i++) {
        w.elements[i] = rig_get(rig, &w.matrix.view, i / step->depth, i % step->depth);
    }
    return w;
}

static void check_case(Rig *rig, Case c)
{
    if (rig->plan.strip < MILRT_RUN && c.format != COMPUTED &&
        formats[c.format].packing == MILRT_IN_PLANES) {
        return;
    }
    milrt_contract_step step = {.has_batches = c.batches > 1,
                                .batches = larger_of(c.batches, 1),
                                .tokens = c.tokens,
                                .rows = c.rows,
                                .depth = c.depth,
                                .has_window = c.window != NULL,
                                .has_bias = !c.activation,
                                .needs_floats = c.arithmetic == MILRT_FLOATS};
    int32_t inputs = step.batches * c.tokens;
    if (c.window) {
        step.window = *c.window;
        step.tokens *= volume(c.window->output);
        step.depth *= volume(c.window->kernel);
        inputs *= volume(c.window->input);
    }
    const milrt_type type =
        (c.activation && !c.has_halves) || c.rows % 2 == 1 ? MILRT_F32 : MILRT_F16;
    step.input = rig_random(rig, type, inputs, c.depth, c.layout, 1);
    for (int32_t i = 0; c.activation && i < inputs * c.depth; i++) {
        const double value = c.activation(rig, i / c.depth, i % c.depth);
        rig_set(rig, &step.input, i / c.depth, i % c.depth, value);
    }
    const Weights weights = case_weights(rig, &c, &step);
    step.weights = weights.matrix;
    step.bias = rig_random(rig, MILRT_F16, step.batches, c.rows, RIG_DENSE, 1);
    const int32_t results = step.batches * step.tokens;
    const milrt_view operand = rig_random(rig, MILRT_F16, results, c.rows, RIG_DENSE, 1);
    step.result.output = rig_matrix(rig, MILRT_F32, results, c.rows, c.layout);
    if (!c.activation && c.tokens % 3 != 0) {
        step.result.finish = (milrt_formula){add_operand, &operand, 1, 2, false};
    }
    run_contraction(rig, &step);
    check_results(rig, &step, weights.elements,
                  c.format == COMPUTED ? "computed" : formats[c.format].name);
    if (!step.result.finish.evaluate) {
        const milrt_view plain = step.result.output;
        step.result = bounded_result(rig, results, c.rows);
        run_contraction(rig, &step);
        check_bounded(rig, &step.result.output, &plain, results, c.rows);
    }
    free_weights(&weights);
    rig_clear(rig);
}

TEST(contraction_with_every_format_in_every_arithmetic)
{
    static const int32_t tokens[] = {1, 7, 25};
    for (Rig rig = {0}; rig_next(&rig);) {
        const int arithmetics = rig.plan.strip < MILRT_RUN ? 1 : 3;
        for (int i = 0; i < FORMATS * 3 * arithmetics; i++) {
            const Case c = {i % FORMATS,
                            (milrt_arithmetic)(i / FORMATS / 3),
                            1,
                            tokens[i / FORMATS % 3],
                            42,
                            384,
                            .layout = RIG_DENSE};
            check_case(&rig, c);
        }
    }
}

TEST(contraction_of_sizes_that_fit_no_tile)
{
    static const int32_t sizes[][3] = {{1, 42, 1},    {2, 42, 33},    {3, 84, 2311}, {5, 1092, 70},
                                       {8, 42, 600},  {9, 42, 257},   {50, 126, 97}, {83, 42, 65},
                                       {97, 42, 300}, {170, 126, 40}, {11, 42, 200}};
    for (Rig rig = {0}; rig_next(&rig);) {
        for (int i = 0; i < (int)(sizeof sizes / sizeof sizes[0]) * MAIN_FORMATS; i++) {
            const int32_t *size = sizes[i / MAIN_FORMATS];
            const Case c = {i % MAIN_FORMATS,
                            i % 3 == 0 ? MILRT_BYTES : MILRT_WORDS,
                            1,
                            size[0],
                            size[1],
                            size[2],
                            .layout = RIG_PADDED};
            check_case(&rig, c);
        }
        check_case(&rig, (Case){MAIN_FORMATS, MILRT_WORDS, .tokens = 5, .rows = 42, .depth = 4224});
    }
}

TEST(contraction_of_nothing_gives_the_bias_or_nothing)
{
    for (Rig rig = {0}; rig_next(&rig);) {
        check_case(&rig, (Case){COMPUTED, MILRT_FLOATS, .tokens = 2, .rows = 5, .depth = 0});
        check_case(&rig, (Case){COMPUTED, MILRT_FLOATS, .tokens = 20, .rows = 15, .depth = 0});
        check_case(&rig, (Case){COMPUTED, MILRT_FLOATS, .tokens = 0, .rows = 5, .depth = 3});
        check_case(&rig, (Case){COMPUTED, MILRT_FLOATS, .tokens = 20, .rows = 0, .depth = 3});
    }
}

TEST(contraction_of_batches_in_any_views)
{
    for (Rig rig = {0}; rig_next(&rig);) {
        for (RigLayout layout = 0; layout < RIG_WRITABLE_LAYOUTS; layout++) {
            check_case(&rig, (Case){COMPUTED, MILRT_FLOATS, 2, 4, 19, 45, .layout = layout});
            check_case(&rig, (Case){COMPUTED, MILRT_FLOATS, 5, 13, 22, 21, .layout = layout});
            check_case(&rig, (Case){COMPUTED, MILRT_FLOATS, 3, 70, 5, 10, .layout = layout});
            check_case(&rig, (Case){1, MILRT_WORDS, 3, 11, 42, 130, .layout = layout});
        }
    }
}

TEST(contraction_over_windows)
{
    static const struct {
        milrt_window window;
        int32_t channels;
        int32_t rows;
    } convolutions[] = {
        {{{1, 9, 11}, {1, 9, 11}, {1, 3, 3}, {1, 1, 1}, {1, 1, 1}, {0, 1, 1}}, 33, 34},
        {{{1, 12, 21}, {1, 6, 11}, {1, 3, 3}, {1, 2, 2}, {1, 1, 1}, {0, 1, 1}}, 3, 7},
        {{{1, 8, 8}, {1, 8, 8}, {1, 5, 5}, {1, 1, 1}, {1, 1, 1}, {0, 2, 2}}, 1, 8},
        {{{1, 1, 30}, {1, 1, 31}, {1, 1, 4}, {1, 1, 1}, {1, 1, 3}, {0, 0, 5}}, 20, 40},
        {{{1, 1, 700}, {1, 1, 4}, {1, 1, 300}, {1, 1, 128}, {1, 1, 1}, {0, 0, -2}}, 1, 9},
        {{{1, 1, 2}, {1, 1, 2}, {1, 1, 3}, {1, 1, 1}, {1, 1, 1}, {0, 0, 1}}, 129, 10},
        {{{4, 5, 6}, {2, 3, 3}, {2, 3, 2}, {2, 1, 2}, {1, 2, 1}, {0, 1, 1}}, 5, 6},
        {{{1, 3, 150}, {1, 7, 160}, {1, 2, 4}, {1, 1, 1}, {1, 2, 1}, {0, 3, 7}}, 16, 8},
    };
    static const RigLayout layouts[] = {RIG_DENSE, RIG_TRANSPOSED, RIG_PADDED, RIG_LONG_RUNS};
    for (Rig rig = {0}; rig_next(&rig);) {
        for (int i = 0; i < (int)(sizeof convolutions / sizeof convolutions[0]) * 4; i++) {
            const Case c = {0,
                            MILRT_WORDS,
                            1 + i % 4 / 3,
                            1 + i % 2,
                            convolutions[i / 4].rows,
                            convolutions[i / 4].channels,
                            &convolutions[i / 4].window,
                            .layout = layouts[i % 4]};
            check_case(&rig, c);
        }
    }
}

static double with_outliers(Rig *rig, int32_t token, int32_t channel)
{
    return rig_uniform(rig) * (channel % 97 == 5 && token % 5 != 1 ? 2000.0 : 1.0);
}

/* More channels than a slot has room for, or than a token has. */
static double with_wandering_outliers(Rig *rig, int32_t token, int32_t channel)
{
    const bool large = token % 20 == 2 ? channel % 16 == 0 : (channel + 7 * token) % 64 == 0;
    return rig_uniform(rig) * (large ? 3000.0 : 1.0);
}

static double with_odd_tokens(Rig *rig, int32_t token, int32_t channel)
{
    const double usual = rig_uniform(rig);
    switch (token % 23) {
    case 0:
        return rig_below(rig, 32) == 0 ? usual : 0;
    case 1:
        return 0;
    case 2:
        return 1e-7 * usual;
    case 3:
        return channel == 300 ? NAN : usual;
    case 9:
        return 1e-25 * usual;
    case 16:
        return 1e25 * usual;
    case 22:
        return channel == 3 ? -INFINITY : usual;
    default:
        return 6e4 * usual;
    }
}

static const int32_t guarded_tokens[] = {1, 3, 7, 37, 90};

TEST(contraction_keeps_its_accuracy_among_outliers)
{
    for (Rig rig = {0}; rig_next(&rig);) {
        for (int i = 0; i < 5; i++) {
            Case c = {0, MILRT_WORDS, 1, guarded_tokens[i], 42, 320, .activation = with_outliers};
            c.muffles_outliers = true;
            check_case(&rig, c);
            c.muffles_outliers = false;
            for (c.format = 1; c.format < MAIN_FORMATS; c.format++) {
                c.arithmetic = c.format == 1 ? MILRT_BYTES : MILRT_WORDS;
                c.activation = c.format == 3 ? with_wandering_outliers : with_outliers;
                check_case(&rig, c);
            }
        }
    }
}

TEST(contraction_keeps_odd_values_within_their_tokens)
{
    for (Rig rig = {0}; rig_next(&rig);) {
        for (int i = 0; i < 5; i++) {
            check_case(&rig, (Case){1, MILRT_WORDS, 1, guarded_tokens[i], 42, 320,
                                    .activation = with_odd_tokens});
        }
    }
}

static double with_rare_trouble(Rig *rig, int32_t token, int32_t channel)
{
    const double usual = rig_uniform(rig);
    switch (token % 150) {
    case 3:
        return channel == 5 ? 3000.0 : usual;
    case 40:
        return channel == 3 ? NAN : usual;
    case 90:
        return 0;
    default:
        return token % 7 == 0 && usual < 0.5 ? 0 : usual;
    }
}

/* Enough tokens for the tallest panels, at depths that end anywhere in a vector. */
TEST(contraction_of_many_short_tokens)
{
    static const int32_t sizes[][3] = {{2051, 32, 64}, {1030, 48, 88}, {300, 96, 24},
                                       {301, 96, 48},  {200, 64, 100}, {160, 32, 272}};
    for (Rig rig = {0}; rig_next(&rig);) {
        for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
            check_case(&rig, (Case){0, MILRT_WORDS, 1, sizes[i][0], sizes[i][1], sizes[i][2],
                                    .activation = with_rare_trouble, .has_halves = true});
        }
    }
}

static void check_look_up(Rig *rig, const Format *format, int32_t columns, bool has_indices)
{
    const Weights table = random_weights(rig, format, MILRT_FLOATS, 42, columns);
    milrt_look_up_step step = {has_indices ? 9 : 42, columns, 42, has_indices,
                               .table = table.matrix};
    step.indices = rig_matrix(rig, MILRT_I32, step.rows, 1, RIG_STRIDED);
    for (int32_t r = 0; r < step.rows; r++) {
        rig_set(rig, &step.indices, r, 0, has_indices ? rig_below(rig, 42) : (uint32_t)r);
    }
    step.result.output = rig_matrix(rig, MILRT_F32, step.rows, columns, RIG_PADDED);
    rig_scratch(rig, 1, 0);
    milrt_look_up(&rig->run, &step);
    CHECK_INTEGER(rig->run.status, MILRT_OK);
    for (int32_t i = 0; i < step.rows * columns; i++) {
        const int32_t row = (int32_t)rig_get(rig, &step.indices, i / columns, 0);
        CHECK_NEAR(rig_get(rig, &step.result.output, i / columns, i % columns),
                   table.elements[row * columns + i % columns], 1e-6);
    }
    free_weights(&table);
    rig_clear(rig);
}

TEST(look_up_decodes_rows_of_every_format)
{
    for (Rig rig = {0}; rig_next(&rig);) {
        for (int i = 0; i < FORMATS; i++) {
            if (rig.plan.strip >= MILRT_RUN || formats[i].packing != MILRT_IN_PLANES) {
                check_look_up(&rig, &formats[i], i % 3 == 0 ? 1152 : 384, true);
                check_look_up(&rig, &formats[i],
                              i < MAIN_FORMATS || formats[i].fields.scale.depth == 1 ? 37 : 384,
                              false);
            }
        }
    }
}

TEST(look_up_refuses_an_index_outside_the_table)
{
    for (Rig rig = {0}; rig_next(&rig);) {
        for (int index = -1; index <= 6; index += 7) {
            const Weights table = random_weights(&rig, &formats[0], MILRT_FLOATS, 6, 4);
            milrt_look_up_step step = {2, 4, 6, true, .table = table.matrix};
            step.indices = rig_random(&rig, MILRT_I32, 2, 1, RIG_DENSE, 0);
            rig_set(&rig, &step.indices, 1, 0, index);
            step.result.output = rig_matrix(&rig, MILRT_F32, 2, 4, RIG_DENSE);
            rig_scratch(&rig, 1, 0);
            milrt_look_up(&rig.run, &step);
            CHECK_INTEGER(rig.run.status, MILRT_BAD_INDEX);
            CHECK(isnan(rig_get(&rig, &step.result.output, 0, 0)));
            free_weights(&table);
            rig_clear(&rig);
        }
    }
}
