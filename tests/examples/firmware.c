/* The firmware example hears its recording, under QEMU. */
#include "support/command.h"

TEST(the_firmware_example_tells_whistles_apart)
{
    need_program("arm-none-eabi-gcc");
    need_program("qemu-system-arm");
    RUN_OK("cp", "-R", source_path("examples/firmware"), "firmware");
    RUN_OK("ln", "-s", build_path("milc"), "milc");
    const Outcome outcome =
        RUN("env", "MAKEFLAGS=", "make", "-s", "-C", "firmware", "MILC=../milc", "run");
    CHECK_STRING(outcome.err, "");
    CHECK_STRING(outcome.out, "rising whistle at 352 ms\n"
                              "steady whistle at 704 ms\n"
                              "falling whistle at 1472 ms\n"
                              "rising whistle at 1824 ms\n");

    const char *image = "firmware/build/firmware.elf";
    CHECK_CONTAINS(RUN_OK("arm-none-eabi-nm", image), "00010000 R whistle_weights\n");
    CHECK_CONTAINS(RUN_OK("arm-none-eabi-objdump", "-h", "-j", ".model", image), "2**8\n");
}
