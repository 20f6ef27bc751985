/* QEMU's microbit, with the memory that qemu.sh adds to it. */
MEMORY
{
    CODE : ORIGIN = 0, LENGTH = 16M
    RAM : ORIGIN = 0x20000000, LENGTH = 64M
}
REGION_ALIAS("CONSTANTS", CODE);
milrt_clock_hertz = 16000000;
INCLUDE image.ld
