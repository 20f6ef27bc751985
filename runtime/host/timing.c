/* --bench and --profile. */
#include "call.h"
#include "system.h"

#include <stdlib.h>
#include <string.h>

enum {
    USUAL_PROFILE_RUNS = 3,
};

static int compare_times(const void *a, const void *b)
{
    const double x = *(const double *)a;
    const double y = *(const double *)b;
    return (x > y) - (x < y);
}

bool milrt_bench(milrt_call *call, double load_ms, double first_ms)
{
    const int runs = call->options->bench_runs;
    double *times = calloc((size_t)runs, sizeof *times);
    if (!times) {
        return milrt_error("out of memory for %d times", runs);
    }
    bool done = true;
    for (int i = 0; done && i < runs; i++) {
        const double start = milrt_system_milliseconds();
        done = milrt_invoke(call);
        times[i] = milrt_system_milliseconds() - start;
    }
    if (done) {
        qsort(times, (size_t)runs, sizeof *times, compare_times);
        milrt_print(
            "{\"median_ms\": %.6f, \"min_ms\": %.6f, \"load_ms\": %.6f, \"first_ms\": %.6f, "
            "\"runs\": %d, \"threads\": %d}",
            (times[(runs - 1) / 2] + times[runs / 2]) / 2, times[0], load_ms, first_ms, runs,
            call->context.threads);
    }
    free(times);
    return done;
}

/* The sums over every time that a step of this name ran. */
typedef struct {
    const char *name;
    const char *kernel;
    double times;
    double milliseconds;
    double operations;
    double bytes;
} Row;

typedef struct {
    Row *rows;
    size_t count;
    size_t capacity;
    size_t latest;
    double step_start;
    bool out_of_memory;
} Profile;

static Row *add_row(Profile *profile, const milrt_step_report *report)
{
    if (profile->count == profile->capacity) {
        const size_t capacity = 2 * profile->capacity + 16;
        Row *rows = realloc(profile->rows, capacity * sizeof *rows);
        if (!rows) {
            profile->out_of_memory = true;
            return NULL;
        }
        profile->rows = rows;
        profile->capacity = capacity;
    }
    profile->latest = profile->count++;
    profile->rows[profile->latest] = (Row){.name = report->name, .kernel = report->kernel};
    return &profile->rows[profile->latest];
}

/* Steps mostly come in the order in which they came before. */
static Row *find_row(Profile *profile, const milrt_step_report *report)
{
    for (size_t i = 1; i <= profile->count; i++) {
        const size_t index = (profile->latest + i) % profile->count;
        if (strcmp(profile->rows[index].name, report->name) == 0) {
            profile->latest = index;
            return &profile->rows[index];
        }
    }
    return add_row(profile, report);
}

static void observe(void *user, const milrt_step_report *report)
{
    Profile *profile = user;
    const double elapsed = milrt_system_milliseconds() - profile->step_start;
    Row *row = find_row(profile, report);
    if (row) {
        row->times++;
        row->milliseconds += elapsed;
        row->operations += (double)report->operations;
        row->bytes += (double)report->bytes;
    }
    profile->step_start = milrt_system_milliseconds();
}

static int compare_rows(const void *a, const void *b)
{
    const Row *x = a;
    const Row *y = b;
    const int order = compare_times(&y->milliseconds, &x->milliseconds);
    return order != 0 ? order : strcmp(x->name, y->name);
}

static void print_row(const Row *row, const Row *total, int runs)
{
    const double billions = row->milliseconds > 0 ? 1e-6 / row->milliseconds : 0;
    const double share = total->milliseconds > 0 ? row->milliseconds / total->milliseconds : 0;
    milrt_print("%10.4f %6.1f %8.1f %7.1f %6.0f  %-12s %s", row->milliseconds / runs, 100 * share,
                row->operations * billions, row->bytes * billions, row->times / runs, row->kernel,
                row->name);
}

static void print_profile(Profile *profile, int runs)
{
    if (profile->count == 0) {
        milrt_note("no step was reported: the function has none, or lacks -DMILRT_OBSERVE");
        return;
    }
    Row total = {.name = "(total)", .kernel = "-"};
    for (size_t i = 0; i < profile->count; i++) {
        total.times += profile->rows[i].times;
        total.milliseconds += profile->rows[i].milliseconds;
        total.operations += profile->rows[i].operations;
        total.bytes += profile->rows[i].bytes;
    }
    qsort(profile->rows, profile->count, sizeof *profile->rows, compare_rows);
    milrt_print("%10s %6s %8s %7s %6s  %-12s %s", "ms", "%", "Gop/s", "GB/s", "times", "kernel",
                "step");
    for (size_t i = 0; i < profile->count; i++) {
        print_row(&profile->rows[i], &total, runs);
    }
    print_row(&total, &total, runs);
}

bool milrt_profile(milrt_call *call)
{
    const int runs = call->options->bench_runs > 0 ? call->options->bench_runs : USUAL_PROFILE_RUNS;
    Profile profile = {0};
    call->context.observer = observe;
    call->context.observer_user = &profile;
    bool done = true;
    for (int i = 0; done && i < runs; i++) {
        profile.step_start = milrt_system_milliseconds();
        done = milrt_invoke(call);
    }
    call->context.observer = NULL;
    call->context.observer_user = NULL;
    done = done && (!profile.out_of_memory || milrt_error("out of memory for the profile"));
    if (done) {
        print_profile(&profile, runs);
    }
    free(profile.rows);
    return done;
}
