/* Starting a call, reporting its steps, and fp16 numbers. */
#include "rig.h"

static milrt_status begin_with(milrt_context context)
{
    static const milrt_plan plan = {.weights_layout = 0x1122334455667788U,
                                    .arena_bytes = 64,
                                    .thread_bytes = 32,
                                    .alignment = 8,
                                    .strip = 32};
    milrt_run run;
    char *memory[MILRT_FIRST_TENSOR];
    return milrt_begin(&run, &context, &plan, memory);
}

TEST(begin_refuses_memory_that_does_not_fit)
{
    static _Alignas(8) char arena[128];
    milrt_weights_header header = {MILRT_WEIGHTS_MAGIC, MILRT_WEIGHTS_VERSION, 0x1122334455667788U,
                                   24};
    milrt_context context = {.weights = &header, .arena = arena, .arena_bytes = 64, .threads = 3};
    CHECK_INTEGER(begin_with(context), MILRT_OK);
    context.parallel_for = rig_parallel_for;
    context.arena_bytes = 127;
    CHECK_INTEGER(begin_with(context), MILRT_BAD_ARENA);
    context.arena_bytes = 128;
    CHECK_INTEGER(begin_with(context), MILRT_OK);
    context.threads = INT32_MAX;
    CHECK_INTEGER(begin_with(context), MILRT_BAD_ARENA);
    context.threads = 0;
    context.arena_bytes = 63;
    CHECK_INTEGER(begin_with(context), MILRT_BAD_ARENA);
    context.arena_bytes = 64;
    context.arena = arena + 4;
    CHECK_INTEGER(begin_with(context), MILRT_BAD_ARENA);
    context.arena = NULL;
    CHECK_INTEGER(begin_with(context), MILRT_MISSING_ARGUMENT);
    context.arena = arena;

    header.layout ^= (uint64_t)1 << 40;
    CHECK_INTEGER(begin_with(context), MILRT_BAD_WEIGHTS);
    context.weights = arena + 1;
    CHECK_INTEGER(begin_with(context), MILRT_BAD_WEIGHTS);
    context.weights = NULL;
    CHECK_INTEGER(begin_with(context), MILRT_MISSING_ARGUMENT);
}

TEST(every_status_has_its_own_words)
{
    for (int a = MILRT_OK; a <= MILRT_BAD_CPU + 1; a++) {
        for (int b = MILRT_OK; b < a; b++) {
            CHECK(strcmp(milrt_status_string((milrt_status)a),
                         milrt_status_string((milrt_status)b)) != 0);
        }
    }
}

static void keep_report(void *user, const milrt_step_report *report)
{
    *(milrt_step_report *)user = *report;
}

TEST(the_observer_counts_broadcast_bytes_once)
{
    for (Rig rig = {0}; rig_next(&rig);) {
        milrt_step_report report = {0};
        rig.context.observer = keep_report;
        rig.context.observer_user = &report;
        milrt_copy_step step = {.rows = 10, .columns = 3};
        step.input = rig_random(&rig, MILRT_F16, 10, 3, RIG_SAME_ROWS, 1);
        step.output = rig_matrix(&rig, MILRT_F32, 10, 3, RIG_DENSE);
        rig_scratch(&rig, 1, 0);
        milrt_copy(&rig.run, &step);
        milrt_observe(&rig.run, "widen", "copy");
        CHECK_STRING(report.name, "widen");
        CHECK_INTEGER(report.bytes, 3 * 2 + 30 * 4);
    }
}

TEST(fp16_rounds_to_nearest_and_ties_to_even)
{
    for (uint16_t bits = 0; bits < 0x7C00; bits++) {
        const float low = milrt_f16_to_float((milrt_f16){bits});
        const int exponent = bits >> 10;
        const float spacing = ldexpf(1, larger_of(exponent, 1) - 25);
        CHECK_NEAR(low, spacing * (float)(bits % 1024 + (exponent > 0 ? 1024 : 0)), 0);
        const float tie = low + spacing / 2;
        CHECK_INTEGER(milrt_f16_from_float(-low).bits, bits | 0x8000);
        CHECK_INTEGER(milrt_f16_from_float(nextafterf(tie, 0)).bits, bits);
        CHECK_INTEGER(milrt_f16_from_float(tie).bits, bits + bits % 2);
        CHECK_INTEGER(milrt_f16_from_float(nextafterf(tie, INFINITY)).bits, bits + 1);
    }
    CHECK_NEAR(milrt_f16_to_float(milrt_f16_from_float(-1e9F)), -INFINITY, 0);
    CHECK_NEAR(milrt_f16_to_float(milrt_f16_from_float(NAN)), NAN, 0);
}
