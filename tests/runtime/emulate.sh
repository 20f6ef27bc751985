#!/bin/sh
# Runs the kernels' tests on an instruction set that this machine may lack.
#
#     tests/runtime/emulate.sh avx512|aarch64|armv7|cortex-m55 [TEST.c ...]
#
# avx512 needs AVX2 and SIMDe; the others need Debian's cross compiler and QEMU. CC overrides
# the compiler, and CFLAGS the optimization. Exit status 77 means that something is not installed.
set -eu
cd "$(dirname "$0")/../.."
target=$1
shift

harness="tests/support/test.c compiler/base/*.c"
case $target in
avx512)
    cc=cc runner=env
    flags="-mavx2 -mfma -mf16c -Wno-psabi -DMILRT_ONLY_AVX512 -DMILRT_EMULATED_AVX512"
    flags="$flags -Itests/runtime/data/emulated"
    echo '#include <simde/simde-common.h>' | cc -E - >/dev/null 2>&1 || exit 77
    ;;
aarch64)
    cc=aarch64-linux-gnu-gcc runner=qemu-aarch64 flags=-static
    ;;
armv7)
    cc=arm-linux-gnueabihf-gcc runner=qemu-arm flags="-static -mfpu=neon-vfpv4"
    ;;
cortex-m55)
    cc=arm-none-eabi-gcc
    runner="qemu-system-arm -M mps3-an547 -display none -semihosting -kernel"
    flags="-mcpu=cortex-m55 -mfloat-abi=hard --specs=rdimon.specs -DMILRT_OBSERVE"
    flags="$flags -Wl,--section-start=.vectors=0,-Ttext-segment=0x60000000"
    harness=tests/runtime/data/bare_metal.c
    ;;
*)
    echo "unknown target '$target'" >&2
    exit 2
    ;;
esac
command -v $cc >/dev/null && command -v "${runner%% *}" >/dev/null || exit 77

# By default, the tests that use the rig.
tests=${*:-$(grep -lE '"(rig|shapes)\.h"' tests/runtime/*.c)}

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
${CC:-$cc} -std=c11 -D_XOPEN_SOURCE=700 ${CFLAGS:--O2} $flags -Icompiler -Iruntime -Itests \
    -DSOURCE_FOLDER='"."' -DBUILD_FOLDER='"."' -o "$folder/tests" \
    $tests $harness runtime/core/*.c runtime/isa/*.c -lm
$runner "$folder/tests"
