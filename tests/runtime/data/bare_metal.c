/* The functions of support/test.h on QEMU's mps3-an547 board. It stops at the first failure. */
#include "support/test.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
    const char *name;
    void (*body)(void);
} tests[256];
static int test_count;

void test_register(const char *file, const char *name, void (*body)(void))
{
    (void)file;
    tests[test_count].name = name;
    tests[test_count++].body = body;
}

void test_fail(const char *file, int line, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    printf("%s:%d: ", file, line);
    vprintf(pattern, arguments);
    va_end(arguments);
    puts("");
    exit(EXIT_FAILURE);
}

void check_near(const char *file, int line, const char *what, double got, double want,
                double tolerance)
{
    const bool same = isnan(want) ? isnan(got) : got == want;
    if (!same && !(fabs(got - want) <= tolerance)) {
        test_fail(file, line, "%s is %.17g, want %.17g", what, got, want);
    }
}

void check_integer(const char *file, int line, const char *what, int64_t got, int64_t want)
{
    if (got != want) {
        check_near(file, line, what, (double)got, (double)want, 0);
    }
}

void check_string(const char *file, int line, const char *got, const char *want)
{
    check_integer(file, line, got, strcmp(got, want), 0);
}

int main(void)
{
    for (int i = 0; i < test_count; i++) {
        puts(tests[i].name);
        tests[i].body();
    }
    printf("%d passed\n", test_count);
    return EXIT_SUCCESS;
}

/* The board has gigabytes after the program, but newlib looks for them below the stack. */
void *_sbrk(ptrdiff_t bytes)
{
    extern char end[];
    static char *top = end;
    top += bytes;
    return top - bytes;
}

void _start(void);

static void reset(void)
{
    volatile uint32_t *coprocessor_access = (volatile uint32_t *)0xE000ED88;
    *coprocessor_access |= 0xFU << 20;
    __asm__ volatile("dsb\n\tisb");
    _start();
}

/* The first stack, then reset and the faults. */
__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {
    (void (*)(void))0x20010000, reset, abort, abort};
