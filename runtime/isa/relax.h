/* The instruction that tells a core that its thread is only waiting. */
#ifndef MILRT_ISA_RELAX_H
#define MILRT_ISA_RELAX_H

static inline void milrt_relax(void)
{
#if defined(__x86_64__) && defined(__GNUC__)
    __builtin_ia32_pause();
#elif defined(__aarch64__) && defined(__GNUC__)
    __asm__ volatile("isb");
#endif
}

#endif
