/* What the per-model program finds on one of QEMU's Cortex-M boards. Its sources are empty for
 * any other CPU. */
#ifndef MILRT_BOARD_BOARD_H
#define MILRT_BOARD_BOARD_H

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define MILRT_ON_BOARD
#endif

/* The time since reset. Under qemu.sh a millisecond is a million instructions. */
double milrt_board_milliseconds(void);

#endif
