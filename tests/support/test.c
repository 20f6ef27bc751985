/* Runs the registered tests whose file or name contains one of the arguments, or all of them. */
#include "support/test.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_TESTS = 4096,
    SKIPPED_STATUS = 77,
    SECONDS_PER_TEST = 600,
};

typedef struct {
    const char *file;
    const char *name;
    void (*body)(void);
    pid_t process;
    char folder[512];
} Test;

static Test tests[MAX_TESTS];
static int test_count;
static const Test *running;
static uint64_t random_state = 0x2545F4914F6CDD1DU;

void test_register(const char *file, const char *name, void (*body)(void))
{
    if (test_count == MAX_TESTS) {
        abort();
    }
    tests[test_count++] = (Test){.file = file, .name = name, .body = body};
}

void test_fail(const char *file, int line, const char *pattern, ...)
{
    Text message = {0};
    va_list arguments;
    va_start(arguments, pattern);
    text_format_list(&message, pattern, arguments);
    va_end(arguments);
    printf("%s:%d: %s: %s\n", file, line, running->name, text_string(&message));
    exit(EXIT_FAILURE);
}

void test_skip(const char *reason)
{
    printf("SKIP %s: %s\n", running->name, reason);
    exit(SKIPPED_STATUS);
}

void check_integer(const char *file, int line, const char *what, int64_t got, int64_t want)
{
    if (got != want) {
        test_fail(file, line, "%s is %lld, want %lld", what, (long long)got, (long long)want);
    }
}

void check_near(const char *file, int line, const char *what, double got, double want,
                double tolerance)
{
    if (!(got == want || (isnan(got) && isnan(want)) || fabs(got - want) <= tolerance)) {
        test_fail(file, line, "%s is %.9g, want %.9g within %g", what, got, want, tolerance);
    }
}

void check_string(const char *file, int line, const char *got, const char *want)
{
    if (!got || !string_equal(got, want)) {
        test_fail(file, line, "got:\n%s\nwant:\n%s", got ? got : "NULL", want);
    }
}

void check_contains(const char *file, int line, const char *text, const char *part)
{
    if (!text || !strstr(text, part)) {
        test_fail(file, line, "\"%s\" is not in:\n%s", part, text ? text : "NULL");
    }
}

const char *source_path(const char *relative)
{
    return string_format("%s/%s", SOURCE_FOLDER, relative);
}

const char *build_path(const char *relative)
{
    return string_format("%s/%s", BUILD_FOLDER, relative);
}

uint32_t random_below(uint32_t limit)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(((random_state >> 32) * limit) >> 32);
}

float random_normal(void)
{
    const double radius = sqrt(-2 * log((random_below(1U << 24) + 1.0) / (1 << 24)));
    return (float)(radius * cos(6.283185307179586 * random_below(1U << 24) / (1 << 24)));
}

double signal_to_noise(const float *got, const double *want, size_t count)
{
    double signal = 0;
    double noise = 0;
    for (size_t i = 0; i < count; i++) {
        signal += want[i] * want[i];
        noise += (got[i] - want[i]) * (got[i] - want[i]);
    }
    return noise == 0 ? 200 : 10 * log10(signal / noise);
}

static void run_body(void *unused)
{
    (void)unused;
    running->body();
}

static void start(Test *test)
{
    const char *temporary = getenv("TMPDIR");
    (void)snprintf(test->folder, sizeof test->folder, "%s/milc-test-XXXXXX",
                   temporary ? temporary : "/tmp");
    (void)fflush(stdout);
    if (!mkdtemp(test->folder) || (test->process = fork()) < 0) {
        perror("starting a test");
        exit(EXIT_FAILURE);
    }
    if (test->process > 0) {
        return;
    }
    running = test;
    alarm(SECONDS_PER_TEST);
    const char *report = chdir(test->folder) == 0 ? attempt(run_body, NULL) : "no scratch folder";
    if (report) {
        test_fail(test->file, 0, "%s", report);
    }
    memory_release();
    exit(EXIT_SUCCESS);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

typedef struct {
    int passed;
    int failed;
    int skipped;
} Tally;

static void finish_one(Tally *tally)
{
    int status = 0;
    const pid_t process = wait(&status);
    Test *test = tests;
    while (test->process != process) {
        test++;
    }
    test->process = 0;
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_SUCCESS) {
        tally->passed++;
    } else if (WIFEXITED(status) && WEXITSTATUS(status) == SKIPPED_STATUS) {
        tally->skipped++;
    } else {
        tally->failed++;
        printf("FAIL %s: %s%s%s (its files are in %s)\n", test->file, test->name,
               WIFSIGNALED(status) ? ": " : "",
               WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "", test->folder);
        return;
    }
    (void)nftw(test->folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static bool is_chosen(const Test *test, int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strstr(test->file, argv[i]) || strstr(test->name, argv[i])) {
            return true;
        }
    }
    return argc == 1;
}

int main(int argc, char **argv)
{
    /* The user's own cache of runtimes and programs is left alone. */
    (void)setenv("MILC_CACHE", BUILD_FOLDER "/cache", 1);
    const long jobs = sysconf(_SC_NPROCESSORS_ONLN);
    Tally tally = {0};
    int active = 0;
    for (int i = 0; i < test_count; i++) {
        if (!is_chosen(&tests[i], argc, argv)) {
            continue;
        }
        if (active > 0 && active >= jobs) {
            finish_one(&tally);
            active--;
        }
        start(&tests[i]);
        active++;
    }
    for (; active > 0; active--) {
        finish_one(&tally);
    }
    if (tally.skipped > 0) {
        printf("%d skipped\n", tally.skipped);
    }
    printf("%d passed, %d failed\n", tally.passed, tally.failed);
    return tally.failed == 0 && tally.passed > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
