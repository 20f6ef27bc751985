/* The image of the per-model program. A board's script names the regions and the clock. */
ENTRY(milrt_reset)

milrt_system_timer = 0xE000E010;
milrt_coprocessor_access = 0xE000ED88;

SECTIONS
{
    .text : { KEEP(*(.vectors)) *(.text .text.*) } > CODE
    .ARM.exidx : { *(.ARM.exidx*) } > CODE
    .rodata : { *(.rodata .rodata.*) } > CONSTANTS

    /* The stack comes first, so that it overflows into a fault. */
    .stack (NOLOAD) : { . += 256K; milrt_stack_top = .; } > RAM
    .data : { *(.data .data.*) } > RAM
    .bss : { *(.bss .bss.* COMMON) } > RAM
    end = .;
    milrt_heap_start = .;
    milrt_heap_end = ORIGIN(RAM) + LENGTH(RAM);
}
