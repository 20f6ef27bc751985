#include "system/interrupt.h"

#include "base/diagnostic.h"

#include <signal.h>

static volatile sig_atomic_t noted;

static void note(int number)
{
    noted = number;
}

/* Unlike SIG_IGN, this is not inherited by the tools that milc starts. */
static void disregard(int number)
{
    (void)number;
}

static void handle(int number, void (*handler)(int))
{
    struct sigaction action = {0};
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN) {
        action = (struct sigaction){.sa_handler = handler};
        (void)sigaction(number, &action, NULL);
    }
}

void interrupt_defer(void)
{
    handle(SIGINT, note);
    handle(SIGTERM, note);
    handle(SIGHUP, note);
    /* Passing the limit on file sizes is then a failed write, like a full disk. */
    handle(SIGXFSZ, disregard);
}

void interrupt_check(void)
{
    if (noted) {
        fail("interrupted");
    }
}

void interrupt_resume(void)
{
    if (noted) {
        handle(noted, SIG_DFL);
        (void)raise(noted);
    }
}
