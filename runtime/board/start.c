/* From reset to main(), and what newlib's semihosting library leaves undone. */
#include "board.h"

#ifdef MILRT_ON_BOARD

#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SEMIHOSTING_GET_COMMAND_LINE = 0x15,
    COMMAND_LINE_BYTES = 1 << 16,
    TICKS_PER_PERIOD = 1 << 24,
    TIMER_ON_CPU_CLOCK_WITH_INTERRUPT = 7,
    FLOATING_POINT_ACCESS = 0xF << 20,
    EXIT_FAULT = 3,
};

typedef struct {
    uint32_t control;
    uint32_t reload;
    uint32_t remaining;
} SystemTimer;

/* The linker script sets these. The address of milrt_clock_hertz is its value. */
extern char milrt_heap_start[], milrt_heap_end[], milrt_stack_top[], milrt_clock_hertz[];
extern volatile SystemTimer milrt_system_timer;
extern volatile uint32_t milrt_coprocessor_access;

int main(int argc, char **argv);
void initialise_monitor_handles(void);
int _rename(const char *from, const char *to);

static volatile uint32_t timer_periods;

static void count_period(void)
{
    timer_periods++;
}

double milrt_board_milliseconds(void)
{
    uint32_t periods = 0;
    uint32_t remaining = 0;
    do {
        periods = timer_periods;
        remaining = milrt_system_timer.remaining;
    } while (periods != timer_periods || remaining == 0);
    const double ticks = (periods + 1.0) * TICKS_PER_PERIOD - remaining;
    return ticks * 1e3 / (uintptr_t)milrt_clock_hertz;
}

/* newlib's own heap would end at the stack pointer. */
void *_sbrk(ptrdiff_t bytes)
{
    static char *top = milrt_heap_start;
    if (bytes > milrt_heap_end - top) {
        errno = ENOMEM;
        return (void *)-1;
    }
    top += bytes;
    return top - bytes;
}

/* newlib's own would make a link, which semihosting cannot. */
int rename(const char *from, const char *to)
{
    return _rename(from, to);
}

static const char *command_line(void)
{
    static char line[COMMAND_LINE_BYTES];
    uintptr_t request[] = {(uintptr_t)line, sizeof line};
    register int operation __asm__("r0") = SEMIHOSTING_GET_COMMAND_LINE;
    register uintptr_t *argument __asm__("r1") = request;
    __asm__ volatile("bkpt 0xAB" : "+r"(operation) : "r"(argument) : "memory");
    if (operation != 0) {
        (void)fputs("error: the command line is too long for the board\n", stderr);
        exit(EXIT_FAILURE);
    }
    return line;
}

/* QEMU joins the words by spaces, so qemu.sh writes a word's own spaces, and %, as %XX. */
static int split_words(const char *line, char **words)
{
    static char text[COMMAND_LINE_BYTES];
    char *end = text;
    int count = 0;
    words[count++] = end;
    for (; *line; line++) {
        if (*line == ' ') {
            words[count++] = ++end;
        } else if (*line == '%' && line[1] && line[2]) {
            const char digits[] = {line[1], line[2], '\0'};
            *end++ = (char)strtol(digits, NULL, 16);
            line += 2;
        } else {
            *end++ = *line;
        }
    }
    return count;
}

/* QEMU has loaded the variables and zeroed the rest of memory. */
void milrt_reset(void)
{
    static char *words[COMMAND_LINE_BYTES + 1];
#ifdef __ARM_FP
    milrt_coprocessor_access |= FLOATING_POINT_ACCESS;
    __asm__ volatile("dsb\n\tisb" ::: "memory");
#endif
    milrt_system_timer.reload = TICKS_PER_PERIOD - 1;
    milrt_system_timer.control = TIMER_ON_CPU_CLOCK_WITH_INTERRUPT;
    initialise_monitor_handles();
    exit(main(split_words(command_line(), words), words));
}

static void report_fault(void)
{
    (void)fputs("error: the CPU took a fault\n", stderr);
    _Exit(EXIT_FAULT);
}

/* Faults that are not enabled count as hard faults. */
__attribute__((section(".vectors"), used)) static const struct {
    char *stack;
    void (*reset)(void);
    void (*non_maskable)(void);
    void (*hard_fault)(void);
    void (*unused[11])(void);
    void (*timer)(void);
} vectors = {milrt_stack_top, milrt_reset, report_fault, report_fault, {NULL}, count_period};

#endif
