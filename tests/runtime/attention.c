/* The attention kernel, against plain loops in double precision. */
#include "shapes.h"

#include <float.h>

typedef enum {
    SEES_ALL_WITHOUT_MASK,
    SEES_EARLIER_KEYS,
    SEES_A_WINDOW,
    SEES_LAST_KEYS,
    SEES_SCATTERED_KEYS,
    SEES_ONE_KEY,
    SEES_ALL_WITH_BIAS,
    SIGHTS
} Sight;

typedef struct {
    int32_t heads;
    int32_t queries;
    int32_t keys;
    int32_t depth;
    int32_t value_depth;
    milrt_attention_blocks blocks;
} Extents;

typedef struct {
    milrt_attend_step step;
    milrt_view operand;
} Problem;

static const Extents ONE_QUERY = {2, 1, 200, 48, 48, {1, 64, 64 * 48, 1}};
static const Extents MANY_QUERIES = {2, 27, 140, 24, 32, {27, 64, 64 * 32, 1}};
static const Extents SPLIT_KEYS = {1, 8, 330, 32, 64, {8, 64, 64 * 64, 4}};

static void set_up(Problem *problem, Rig *rig, const Extents *e, const Trial *t)
{
    const int32_t queries = e->heads * e->queries;
    const int32_t keys = e->heads * e->keys;
    milrt_attend_step *step = &problem->step;
    *step = (milrt_attend_step){
        .heads = e->heads,
        .queries = e->queries,
        .keys = e->keys,
        .depth = e->depth,
        .value_depth = e->value_depth,
        .scale = 0.5F,
        .blocks = e->blocks,
    };
    step->query = rig_random(rig, t->type, queries, e->depth, t->operand, 2);
    step->key = rig_random(rig, t->type, keys, e->depth, t->input, 1);
    step->value = rig_random(rig, t->type, keys, e->value_depth, t->input, 1);
    step->result = result_plus(rig, t, queries, e->value_depth, &problem->operand);
}

static void set_up_plainly(Problem *problem, Rig *rig, const Extents *extents)
{
    const Trial dense = {.type = MILRT_F16};
    set_up(problem, rig, extents, &dense);
}

static bool sees(Sight sight, const milrt_attend_step *step, int32_t query, int32_t key)
{
    const int32_t position = step->keys / 3 + query;
    switch (sight) {
    case SEES_EARLIER_KEYS:
        return key <= position;
    case SEES_A_WINDOW:
        return key <= position && key > position - 9;
    case SEES_LAST_KEYS:
        return key >= step->keys - 5;
    case SEES_SCATTERED_KEYS:
        return key % 37 == query % 3;
    case SEES_ONE_KEY:
        return key == query * 29 % step->keys;
    default:
        return true;
    }
}

static void fill_row(const Rig *rig, const milrt_view *view, int32_t row, int32_t columns,
                     double value)
{
    for (int32_t c = 0; c < columns; c++) {
        rig_set(rig, view, row, c, value);
    }
}

/* The values that no query sees become huge. */
static void add_mask(milrt_attend_step *step, Rig *rig, Sight sight, double hidden)
{
    step->has_mask = sight != SEES_ALL_WITHOUT_MASK;
    const milrt_type type = hidden == -FLT_MAX ? MILRT_F32 : MILRT_F16;
    const RigLayout layout = (RigLayout)rig_below(rig, RIG_WRITABLE_LAYOUTS);
    step->mask = rig_matrix(rig, type, step->heads * step->queries, step->keys, layout);
    for (int32_t key = 0; key < step->keys; key++) {
        bool seen = false;
        for (int32_t row = 0; row < step->heads * step->queries; row++) {
            const bool visible = sees(sight, step, row % step->queries, key);
            const double bias = sight == SEES_ALL_WITH_BIAS ? 4 * rig_uniform(rig) : 0;
            rig_set(rig, &step->mask, row, key, visible ? bias : hidden);
            seen |= visible;
        }
        for (int32_t head = 0; head < step->heads && !seen; head++) {
            fill_row(rig, &step->value, head * step->keys + key, step->value_depth, 60000);
        }
    }
}

/* The parts' mixtures follow worker 0's scratch. */
static void attend(milrt_attend_step *step, Rig *rig)
{
    const size_t own = milrt_attention_scratch_of(step).end * 4;
    const int32_t parts = step->blocks.parts > 1 ? step->heads * step->blocks.parts : 0;
    rig_scratch(rig, 2, own + (size_t)parts * milrt_attention_mixture_lanes(step) * 4);
    step->partials = rig->run.scratch + (size_t)rig->plan.strip * 2 * 4 + own;
    milrt_attend(&rig->run, step);
}

static double score_of(const milrt_attend_step *step, const Rig *rig, int32_t row, int32_t key)
{
    const int32_t key_row = row / step->queries * step->keys + key;
    double dot = 0;
    for (int32_t d = 0; d < step->depth; d++) {
        dot += rig_get(rig, &step->query, row, d) * rig_get(rig, &step->key, key_row, d);
    }
    return dot * step->scale + (step->has_mask ? rig_get(rig, &step->mask, row, key) : 0);
}

static void check_row(const milrt_attend_step *step, const Rig *rig, int32_t row)
{
    double *weights = rig_allocate((size_t)step->keys * sizeof *weights, 0);
    double top = -DBL_MAX;
    for (int32_t key = 0; key < step->keys; key++) {
        weights[key] = score_of(step, rig, row, key);
        top = fmax(top, weights[key]);
    }
    double total = 0;
    for (int32_t key = 0; key < step->keys; key++) {
        weights[key] = exp(weights[key] - top);
        total += weights[key];
    }
    const int32_t first_key = row / step->queries * step->keys;
    for (int32_t c = 0; c < step->value_depth; c++) {
        double want = 0;
        for (int32_t key = 0; key < step->keys; key++) {
            if (weights[key] != 0) {
                want += weights[key] / total * rig_get(rig, &step->value, first_key + key, c);
            }
        }
        CHECK_NEAR(result_at(rig, &step->result, row, c), want, 1e-5 * fmax(1, fabs(want)));
    }
    free(weights);
}

static void attend_and_check(milrt_attend_step *step, Rig *rig)
{
    attend(step, rig);
    for (int32_t row = 0; row < step->heads * step->queries; row++) {
        check_row(step, rig, row);
    }
    rig_clear(rig);
}

TEST(attention_takes_any_extents_blocks_and_layouts)
{
    static const Extents extents[] = {
        {0, 3, 5, 4, 4, {3, 16, 64, 1}},       {1, 0, 5, 4, 4, {3, 16, 64, 1}},
        {1, 3, 0, 4, 4, {3, 16, 64, 2}},       {1, 3, 5, 0, 4, {3, 16, 64, 1}},
        {1, 3, 5, 4, 0, {3, 16, 64, 1}},       {1, 1, 1, 1, 1, {1, 16, 16, 1}},
        {2, 1, 88, 20, 112, {1, 64, 7168, 1}}, {2, 4, 80, 16, 48, {4, 64, 3072, 1}},
        {1, 7, 150, 9, 24, {8, 32, 1024, 3}},  {1, 13, 100, 12, 17, {16, 32, 1024, 2}},
        {1, 41, 77, 8, 40, {41, 64, 3072, 1}}, {2, 31, 20, 5, 3, {14, 32, 512, 1}},
        {2, 5, 35, 21, 20, {2, 16, 64, 0}},    {1, 3, 33, 64, 64, {1, 16, 64, 0}},
    };
    for (Rig rig = {0}; rig_next(&rig);) {
        for (size_t i = 0; i < sizeof extents / sizeof *extents; i++) {
            for (int round = 0; round < 4; round++) {
                Trial trial = {.type = round == 2 ? MILRT_F32 : MILRT_F16};
                trial.input =
                    (RigLayout)(round < 3 ? (uint32_t)round % 2 : rig_below(&rig, RIG_LAYOUTS));
                trial.operand = (RigLayout)rig_below(&rig, RIG_LAYOUTS);
                trial.output = (RigLayout)rig_below(&rig, RIG_WRITABLE_LAYOUTS);
                Problem problem;
                set_up(&problem, &rig, &extents[i], &trial);
                add_mask(&problem.step, &rig, (Sight)rig_below(&rig, SIGHTS), -INFINITY);
                attend_and_check(&problem.step, &rig);
            }
        }
    }
}

TEST(attention_obeys_infinite_and_finite_masks)
{
    static const double hidden[] = {-INFINITY, -65504, -10000, -FLT_MAX};
    const Extents *extents[] = {&ONE_QUERY, &MANY_QUERIES, &SPLIT_KEYS};
    for (Rig rig = {0}; rig_next(&rig);) {
        for (int i = 0; i < 3 * SIGHTS; i++) {
            Problem problem;
            set_up_plainly(&problem, &rig, extents[i / SIGHTS]);
            add_mask(&problem.step, &rig, (Sight)(i % SIGHTS), hidden[i % 4]);
            attend_and_check(&problem.step, &rig);
        }
    }
}

TEST(a_score_can_outweigh_a_finite_mask)
{
    for (Rig rig = {0}; rig_next(&rig);) {
        Problem problem;
        set_up_plainly(&problem, &rig, &MANY_QUERIES);
        milrt_attend_step *step = &problem.step;
        add_mask(step, &rig, SEES_EARLIER_KEYS, -10000);
        fill_row(&rig, &step->query, 3, step->depth, 2);
        fill_row(&rig, &step->key, step->keys - 1, step->depth, 500);
        attend(step, &rig);
        CHECK_NEAR(result_at(&rig, &step->result, 3, 0), 60000, 0.01);
        check_row(step, &rig, 2);
    }
}

TEST(a_wholly_masked_or_nan_query_spoils_no_other)
{
    const Extents *extents[] = {&MANY_QUERIES, &SPLIT_KEYS};
    for (Rig rig = {0}; rig_next(&rig);) {
        for (int i = 0; i < 2; i++) {
            Problem problem;
            set_up_plainly(&problem, &rig, extents[i]);
            milrt_attend_step *step = &problem.step;
            add_mask(step, &rig, SEES_EARLIER_KEYS, -INFINITY);
            fill_row(&rig, &step->mask, 1, step->keys, -INFINITY);
            rig_set(&rig, &step->query, 2, 5, NAN);
            attend(step, &rig);
            CHECK_NEAR(result_at(&rig, &step->result, 1, 0), 0, 0);
            CHECK(isnan(result_at(&rig, &step->result, 2, 0)));
            check_row(step, &rig, 0);
            check_row(step, &rig, 3);
            rig_clear(&rig);
        }
    }
}

/* Reading one of these NaNs would show in the results. */
TEST(attention_does_not_read_blocks_that_the_mask_rules_out)
{
    const Extents *extents[] = {&ONE_QUERY, &MANY_QUERIES, &SPLIT_KEYS};
    for (Rig rig = {0}; rig_next(&rig);) {
        for (int i = 0; i < 6; i++) {
            Problem problem;
            set_up_plainly(&problem, &rig, extents[i / 2]);
            milrt_attend_step *step = &problem.step;
            const bool finite = i % 2 == 1;
            add_mask(step, &rig, SEES_EARLIER_KEYS, finite ? -65504 : -INFINITY);
            fill_row(&rig, &step->value, step->keys - 1, step->value_depth, NAN);
            fill_row(&rig, &step->key, step->keys - 1, step->depth, finite ? 0 : NAN);
            attend(step, &rig);
            fill_row(&rig, &step->key, step->keys - 1, step->depth, 0);
            check_row(step, &rig, 0);
            check_row(step, &rig, step->queries - 1);
            rig_clear(&rig);
        }
    }
}
