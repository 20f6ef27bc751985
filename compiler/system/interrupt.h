/* Turns a request to stop (Ctrl-C, a hang-up, kill) into a failure, so that milc cleans up. */
#ifndef MILC_SYSTEM_INTERRUPT_H
#define MILC_SYSTEM_INTERRUPT_H

/* From now on such a signal is only noted, and ends any wait with EINTR. */
void interrupt_defer(void);

/* Fails if one was noted. */
void interrupt_check(void);

/* Dies of the noted signal, if there is one. */
void interrupt_resume(void);

#endif
