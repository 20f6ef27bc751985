/* Start-up and the serial port of Arm's MPS2 AN386, a Cortex-M4 board that QEMU has. */
#include "board.h"

#include <string.h>

enum {
    PORT_SENDS = 1,
    PORT_RECEIVES = 2,
    PORT_DIVIDER = 217, /* 115200 baud at 25 MHz */
    FLOATING_POINT_ACCESS = 0xF << 20,
    RESET_REQUEST = 0x05FA0004,
};

typedef struct {
    uint32_t data;
    uint32_t is_full; /* in each direction */
    uint32_t is_enabled;
    uint32_t interrupts;
    uint32_t divider;
} SerialPort;

/* firmware.ld sets these. */
extern volatile SerialPort serial_port;
extern volatile uint32_t coprocessor_access, reset_control;
extern char stack_top[], data_image[], data_start[], data_end[], bss_start[], bss_end[];

int main(void);

uint8_t board_read(void)
{
    while (!(serial_port.is_full & PORT_RECEIVES)) {
    }
    return (uint8_t)serial_port.data;
}

void board_print(const char *text)
{
    for (; *text; text++) {
        while (serial_port.is_full & PORT_SENDS) {
        }
        serial_port.data = (uint8_t)*text;
    }
}

/* With -no-reboot, this ends QEMU. */
static void restart(void)
{
    reset_control = RESET_REQUEST;
    for (;;) {
    }
}

void board_reset(void)
{
    coprocessor_access |= FLOATING_POINT_ACCESS;
    __asm__ volatile("dsb\n\tisb" ::: "memory");
    memcpy(data_start, data_image, (size_t)(data_end - data_start));
    memset(bss_start, 0, (size_t)(bss_end - bss_start));
    serial_port.divider = PORT_DIVIDER;
    serial_port.is_enabled = PORT_SENDS | PORT_RECEIVES;
    (void)serial_port.data; /* QEMU offers no input before a first read */
    main();
    restart();
}

__attribute__((section(".vectors"), used)) static const struct {
    char *stack;
    void (*handlers[3])(void);
} vectors = {stack_top, {board_reset, restart, restart}};
