/* Recurrent layers against plain loops. */
#include "worked.h"

#include <math.h>
#include <string.h>

enum {
    INPUTS = 3,
    HIDDEN = 5,
    MOST_STEPS = 4,
};

#define CLIP 0.5

typedef struct {
    const float *input;
    const float *hidden;
    const float *bias;
    const float *extra; /* the peephole or the input's bias, where there is one */
} Weights;

typedef struct {
    double h[HIDDEN];
    double c[HIDDEN];
} State;

typedef State Advance(const Weights *w, const double *x, const State *old);

static double logistic(double x)
{
    return 1 / (1 + exp(-x));
}

static double row_times(const float *matrix, int row, const double *x, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++) {
        sum += matrix[row * count + i] * x[i];
    }
    return sum;
}

static double recalled(const Weights *w, int row, const double *h)
{
    return row_times(w->hidden, row, h, HIDDEN) + w->bias[row];
}

static double total(const Weights *w, int row, const double *x, const double *h)
{
    return row_times(w->input, row, x, INPUTS) + recalled(w, row, h);
}

static State plain_rnn(const Weights *w, const double *x, const State *old)
{
    State next = {0};
    for (int i = 0; i < HIDDEN; i++) {
        next.h[i] = fmin(1, fmax(0, 0.2 * total(w, i, x, old->h) + 0.5));
    }
    return next;
}

static State plain_gru(const Weights *w, const double *x, const State *old)
{
    double reset_h[HIDDEN];
    for (int i = 0; i < HIDDEN; i++) {
        reset_h[i] = logistic(total(w, i, x, old->h)) * old->h[i];
    }
    State next = {0};
    for (int i = 0; i < HIDDEN; i++) {
        const double update = logistic(total(w, 2 * HIDDEN + i, x, old->h));
        next.h[i] = (1 - update) * tanh(total(w, HIDDEN + i, x, reset_h)) + update * old->h[i];
    }
    return next;
}

static State plain_gru_reset_after(const Weights *w, const double *x, const State *old)
{
    State next = {0};
    for (int i = 0; i < HIDDEN; i++) {
        const int o = HIDDEN + i;
        const int z = 2 * HIDDEN + i;
        const double reset = logistic(total(w, i, x, old->h) + w->extra[i]);
        const double update = logistic(total(w, z, x, old->h) + w->extra[z]);
        const double candidate =
            tanh(row_times(w->input, o, x, INPUTS) + w->extra[o] + reset * recalled(w, o, old->h));
        next.h[i] = (1 - update) * candidate + update * old->h[i];
    }
    return next;
}

static double peeping_gate(const Weights *w, int row, const double *x, const double *h, double c)
{
    return logistic(total(w, row, x, h) + w->extra[row] * c);
}

static State plain_lstm(const Weights *w, const double *x, const State *old)
{
    State next = {0};
    for (int i = 0; i < HIDDEN; i++) {
        const double input = peeping_gate(w, i, x, old->h, old->c[i]);
        const double forget = peeping_gate(w, HIDDEN + i, x, old->h, old->c[i]);
        const double c = forget * old->c[i] + input * tanh(total(w, 3 * HIDDEN + i, x, old->h));
        next.c[i] = fmin(CLIP, fmax(-CLIP, c));
        next.h[i] = peeping_gate(w, 2 * HIDDEN + i, x, old->h, next.c[i]) * tanh(next.c[i]);
    }
    return next;
}

/* The state after each step, in the order computed. */
static const State *run_plainly(Advance *advance, const Weights *w, const float *x, int steps,
                                bool backwards, const float *h, const float *c)
{
    State state = {0};
    for (int i = 0; i < HIDDEN; i++) {
        state.h[i] = h[i];
        state.c[i] = c[i];
    }
    State *states = NEW_ARRAY(State, steps);
    for (int step = 0; step < steps; step++) {
        double row[INPUTS];
        for (int i = 0; i < INPUTS; i++) {
            row[i] = x[(backwards ? steps - 1 - step : step) * INPUTS + i];
        }
        state = advance(w, row, &state);
        states[step] = state;
    }
    return states;
}

static const char *random_weights(Weights *w, int gates, const char *suffix, const char *extra)
{
    const int rows = gates * HIDDEN;
    Text text = {0};
    text_format(&text, "weight_ih%s = %s, ", suffix,
                random_literal(2, (const int[]){rows, INPUTS}, &w->input));
    text_format(&text, "weight_hh%s = %s, ", suffix,
                random_literal(2, (const int[]){rows, HIDDEN}, &w->hidden));
    text_format(&text, "bias%s = %s", suffix, random_literal(1, &rows, &w->bias));
    if (extra != NULL) {
        text_format(&text, ", %s%s = %s", extra, suffix,
                    random_literal(1, (const int[]){3 * HIDDEN}, &w->extra));
    }
    return text_string(&text);
}

static void check_sequence(const TestModel *model, const char *name, const State *states, int steps)
{
    double want[MOST_STEPS][HIDDEN];
    for (int step = 0; step < steps; step++) {
        memcpy(want[step], states[step].h, sizeof want[step]);
    }
    check_all_near(model, name, &want[0][0], (size_t)steps * HIDDEN);
}

static void check_both_ways(const TestModel *model, const State *forward, const State *backward,
                            int steps)
{
    double sequence[MOST_STEPS][2][HIDDEN];
    for (int step = 0; step < steps; step++) {
        memcpy(sequence[step][0], forward[step].h, sizeof forward->h);
        memcpy(sequence[step][1], backward[steps - 1 - step].h, sizeof forward->h);
    }
    check_all_near(model, "both", &sequence[0][0][0], (size_t)steps * 2 * HIDDEN);
    double cells[2][HIDDEN];
    memcpy(cells[0], forward[steps - 1].c, sizeof cells[0]);
    memcpy(cells[1], backward[steps - 1].c, sizeof cells[1]);
    check_all_near(model, "both_c", &cells[0][0], (size_t)2 * HIDDEN);
}

/* Builds one layer of each kind for that many steps, and calls it with `fewest` to `most`. */
static void check_layers(const char *steps_type, int fewest, int most)
{
    Weights w[5];
    Text body = {0};
    text_format(&body,
                "fp32[?, 1, 5] simple, fp32[1, 5] simple_h = rnn(x = x, initial_h = h, %s, "
                "activation = string(\"hard_sigmoid\"), direction = string(\"reverse\"), "
                "output_sequence = bool(true));\n",
                random_weights(&w[0], 1, "", NULL));
    text_format(&body, "fp32[1, 1, 5] last, fp32[1, 5] last_h = gru(x = x, initial_h = h, %s);\n",
                random_weights(&w[1], 3, "", NULL));
    text_format(&body,
                "fp32[?, 1, 5] after, fp32[1, 5] after_h = gru(x = x, initial_h = h, %s, "
                "reset_after = bool(true), output_sequence = bool(true));\n",
                random_weights(&w[2], 3, "", "input_bias"));
    text_format(&body,
                "fp32[?, 1, 10] both, fp32[1, 10] both_h, fp32[1, 10] both_c = lstm(x = x, "
                "initial_h = h2, initial_c = c2, direction = string(\"bidirectional\"), "
                "output_sequence = bool(true), clip = fp32(0.5), %s, ",
                random_weights(&w[3], 4, "", "peephole"));
    text_format(&body, "%s);\n", random_weights(&w[4], 4, "_back", "peephole"));
    TestModel *model = build_function(
        string_format("(fp32[%s, 1, 3] x, fp32[1, 5] h, fp32[1, 10] h2, fp32[1, 10] c2) "
                      "RANGES({\"x\", [[%d, %d], [1, 1], [3, 3]]})",
                      steps_type, fewest, most),
        text_string(&body), "simple, last, after, after_h, both, both_c");

    for (int steps = fewest; steps <= most; steps++) {
        test_model_reshape(model, "x", (const int32_t[]){steps, 1, INPUTS});
        const float *x = set_random_input(model, "x");
        const float *h = set_random_input(model, "h");
        const float *h2 = set_random_input(model, "h2");
        const float *c2 = set_random_input(model, "c2");
        test_model_call(model);
        check_sequence(model, "simple", run_plainly(plain_rnn, &w[0], x, steps, true, h, h), steps);
        const State *states = run_plainly(plain_gru, &w[1], x, steps, false, h, h);
        check_sequence(model, "last", &states[steps - 1], 1);
        states = run_plainly(plain_gru_reset_after, &w[2], x, steps, false, h, h);
        check_sequence(model, "after", states, steps);
        check_sequence(model, "after_h", &states[steps - 1], 1);
        check_both_ways(model, run_plainly(plain_lstm, &w[3], x, steps, false, h2, c2),
                        run_plainly(plain_lstm, &w[4], x, steps, true, &h2[HIDDEN], &c2[HIDDEN]),
                        steps);
    }
}

TEST(recurrent_layers_match_plain_loops_for_any_number_of_steps)
{
    check_layers("?", 1, MOST_STEPS);
}

TEST(recurrent_layers_match_plain_loops_for_one_step)
{
    check_layers("1", 1, 1);
}

static int loops_for(int steps)
{
    const Graph *graph = lower_shorthand(
        string_format("func main<ios18>(fp32[%d, 1, 1] x, fp32[1, 1] h) { fp32[1, 1, 1] y, "
                      "fp32[1, 1] next = rnn(x = x, initial_h = h, weight_ih = fp32[1, 1]([[1]]), "
                      "weight_hh = fp32[1, 1]([[2]])); } -> (y);",
                      steps),
        NULL);
    return count_body_nodes(graph, NODE_LOOP);
}

TEST(a_single_recurrent_step_needs_no_loop)
{
    CHECK_INTEGER(loops_for(0), 0);
    CHECK_INTEGER(loops_for(1), 0);
    CHECK_INTEGER(loops_for(2), 1);
}
