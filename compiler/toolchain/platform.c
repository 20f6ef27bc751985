#include "toolchain/platform.h"

#if defined(__x86_64__)
#define HOST_ARCHITECTURE "x86_64"
#elif defined(__aarch64__)
#define HOST_ARCHITECTURE "aarch64"
#elif defined(__arm__)
#define HOST_ARCHITECTURE "arm"
#elif defined(__riscv) && __riscv_xlen == 64
#define HOST_ARCHITECTURE "riscv64"
#else
#define HOST_ARCHITECTURE "other"
#endif

static const Architecture x86_64 = {
    "x86_64", "x86_64-linux-gnu-gcc x86_64-linux-musl-gcc x86_64-unknown-linux-gnu-gcc",
    "gcc-x86-64-linux-gnu", "qemu-x86_64"};
static const Architecture aarch64 = {
    "aarch64",
    "aarch64-linux-gnu-gcc aarch64-linux-musl-gcc aarch64-none-linux-gnu-gcc "
    "aarch64-unknown-linux-gnu-gcc",
    "gcc-aarch64-linux-gnu", "qemu-aarch64"};
static const Architecture arm = {
    "arm", "arm-linux-gnueabihf-gcc arm-linux-musleabihf-gcc arm-none-linux-gnueabihf-gcc",
    "gcc-arm-linux-gnueabihf", "qemu-arm"};
static const Architecture riscv64 = {
    "riscv64", "riscv64-linux-gnu-gcc riscv64-linux-musl-gcc riscv64-unknown-linux-gnu-gcc",
    "gcc-riscv64-linux-gnu", "qemu-riscv64"};
static const Architecture cortex_m = {"cortex-m", "arm-none-eabi-gcc", "gcc-arm-none-eabi",
                                      "qemu-system-arm"};

/* No x86 target passes -march: code outside the kernels must run on any CPU, if only to say that
 * it is too old. Level 4 promises less than the AVX-512 kernels need, so it too asks the CPU. */
static const Platform platforms[] = {
    {.target = {.name = "portable", .has_integer_dots = true},
     .instruction_sets = "scalar avx2 avx512 neon helium"},
    {.target = {.name = "native"}, .instruction_sets = "scalar avx2 avx512 neon"},
    {.target = {.name = "x86-64-v1"},
     .architecture = &x86_64,
     .instruction_sets = "scalar",
     .isa_macro = "MILRT_ONLY_SCALAR"},
    {.target = {.name = "x86-64-v2"},
     .architecture = &x86_64,
     .instruction_sets = "scalar",
     .isa_macro = "MILRT_ONLY_SCALAR"},
    {.target = {.name = "x86-64-v3", .has_integer_dots = true},
     .architecture = &x86_64,
     .instruction_sets = "scalar avx2",
     .isa_macro = "MILRT_ONLY_AVX2"},
    {.target = {.name = "x86-64-v4", .has_integer_dots = true},
     .architecture = &x86_64,
     .instruction_sets = "scalar avx2 avx512"},
    {.target = {.name = "aarch64"}, .architecture = &aarch64, .instruction_sets = "scalar neon"},
    {.target = {.name = "armv7"},
     .architecture = &arm,
     .instruction_sets = "scalar neon",
     .flags = "-march=armv7-a -mfpu=neon-vfpv4 -mfloat-abi=hard"},
    {.target = {.name = "riscv64"}, .architecture = &riscv64, .instruction_sets = "scalar"},
    {.target = {.name = "cortex-m0", .microcontroller = true},
     .architecture = &cortex_m,
     .instruction_sets = "scalar",
     .flags = "-mcpu=cortex-m0 -mthumb"},
    {.target = {.name = "cortex-m4", .microcontroller = true},
     .architecture = &cortex_m,
     .instruction_sets = "scalar",
     .flags = "-mcpu=cortex-m4 -mthumb -mfpu=fpv4-sp-d16 -mfloat-abi=hard"},
    {.target = {.name = "cortex-m7", .microcontroller = true},
     .architecture = &cortex_m,
     .instruction_sets = "scalar",
     .flags = "-mcpu=cortex-m7 -mthumb -mfpu=fpv5-sp-d16 -mfloat-abi=hard"},
    {.target = {.name = "cortex-m55", .microcontroller = true},
     .architecture = &cortex_m,
     .instruction_sets = "scalar helium",
     .flags = "-mcpu=cortex-m55 -mthumb -mfloat-abi=hard"},
};

/* Elsewhere than on x86 the host compiler's one instruction set is the native one already. */
static const Platform *narrow_to_this_cpu(const Platform *native)
{
    Platform *platform = duplicate(native, sizeof *native);
#if defined(__x86_64__) && defined(__GNUC__)
    platform->target.has_integer_dots =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (!platform->target.has_integer_dots) {
        platform->isa_macro = "MILRT_ONLY_SCALAR";
    } else if (!__builtin_cpu_supports("avx512vnni") || !__builtin_cpu_supports("avx512vbmi")) {
        platform->isa_macro = "MILRT_ONLY_AVX2";
    } else {
        platform->isa_macro = "MILRT_ONLY_AVX512";
    }
#endif
    return platform;
}

const Platform *platform_find(const char *name)
{
    for (int i = 0; i < COUNT_OF(platforms); i++) {
        if (string_equal(platforms[i].target.name, name)) {
            return string_equal(name, "native") ? narrow_to_this_cpu(&platforms[i]) : &platforms[i];
        }
    }
    return NULL;
}

const char *platform_names(void)
{
    StringList names = {0};
    for (int i = 0; i < COUNT_OF(platforms); i++) {
        LIST_PUSH(names, platforms[i].target.name);
    }
    return string_join(&names, ", ");
}

bool platform_is_host(const Platform *platform)
{
    return !platform->architecture || string_equal(platform->architecture->name, HOST_ARCHITECTURE);
}
