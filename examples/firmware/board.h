/* What the firmware needs of its board: a serial port, which here stands in for a microphone. */
#ifndef BOARD_H
#define BOARD_H

#include <stdint.h>

/* Waits for the next byte. */
uint8_t board_read(void);

void board_print(const char *text);

#endif
