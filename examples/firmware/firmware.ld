/* The board has more memory than this. These limits are those of a small part, with the weights
 * in a flash bank of their own, so that either can be replaced alone. */
MEMORY
{
    FLASH : ORIGIN = 0x00000000, LENGTH = 16K
    MODEL : ORIGIN = 0x00010000, LENGTH = 16K
    RAM : ORIGIN = 0x20000000, LENGTH = 4K
}

ENTRY(board_reset)

serial_port = 0x40004000;
reset_control = 0xE000ED0C;
coprocessor_access = 0xE000ED88;

SECTIONS
{
    .text : { KEEP(*(.vectors)) *(.text .text.* .rodata .rodata.*) } > FLASH
    .ARM.exidx : { *(.ARM.exidx*) } > FLASH
    .model : { *(.model) } > MODEL

    /* The stack comes first, so that it overflows out of RAM and not into variables. */
    .stack (NOLOAD) : { . += 1536; stack_top = .; } > RAM
    .scratch (NOLOAD) : { *(.scratch) } > RAM
    .data : { data_start = .; *(.data .data.*) data_end = .; } > RAM AT > FLASH
    .bss (NOLOAD) : { bss_start = .; *(.bss .bss.*) bss_end = .; } > RAM
    data_image = LOADADDR(.data);
}
