/* The test harness. Each TEST registers itself and runs in a process of its own, inside attempt(),
 * with a fresh scratch folder as its working directory. */
#ifndef MILC_TESTS_TEST_H
#define MILC_TESTS_TEST_H

#include "base/diagnostic.h"

#include <stdint.h>

void test_register(const char *file, const char *name, void (*body)(void));

#define TEST(name)                                                 \
    static void test_##name(void);                                 \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        test_register(__FILE__, #name, test_##name);               \
    }                                                              \
    static void test_##name(void)

/* These end the test. */
_Noreturn void test_fail(const char *file, int line, const char *pattern, ...) PRINTF_LIKE(3);
_Noreturn void test_skip(const char *reason);

#define FAIL(...) test_fail(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s", #condition))
#define CHECK_INTEGER(got, want) \
    check_integer(__FILE__, __LINE__, #got, (int64_t)(got), (int64_t)(want))
#define CHECK_NEAR(got, want, tolerance) \
    check_near(__FILE__, __LINE__, #got, (double)(got), (double)(want), (double)(tolerance))
#define CHECK_STRING(got, want) check_string(__FILE__, __LINE__, got, want)
#define CHECK_CONTAINS(text, part) check_contains(__FILE__, __LINE__, text, part)

void check_integer(const char *file, int line, const char *what, int64_t got, int64_t want);
/* NaN matches NaN, and an infinity itself. */
void check_near(const char *file, int line, const char *what, double got, double want,
                double tolerance);
void check_string(const char *file, int line, const char *got, const char *want);
void check_contains(const char *file, int line, const char *text, const char *part);

/* The absolute path of something in the checkout, or in the build folder. */
const char *source_path(const char *relative);
const char *build_path(const char *relative);

/* Every test starts from the same seed. */
uint32_t random_below(uint32_t limit);
float random_normal(void);

/* In dB; 200 if equal. */
double signal_to_noise(const float *got, const double *want, size_t count);

#endif
