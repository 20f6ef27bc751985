#!/bin/sh
# Builds the libFuzzer harness NAME, with ASan and UBSan, and runs it. See FUZZING.md.
#
#     tests/fuzz/run.sh NAME [LIBFUZZER OPTION]... [FOLDER OF SEEDS]...
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
name=$1
shift
build=$root/build/fuzz
flags='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all'

make -s -C "$root" -j"$(getconf _NPROCESSORS_ONLN)" BUILD=build/fuzz CC=clang \
    CFLAGS="$flags -fsanitize=fuzzer-no-link"
clang -D_XOPEN_SOURCE=700 -I"$root/compiler" -I"$root/runtime" $flags -fsanitize=fuzzer \
    "$root/tests/fuzz/${name}_fuzzer.c" "$build/libmilc.a" "$build"/scalar/runtime/*/*.o -lm \
    -o "$build/${name}_fuzzer"

# What the search finds goes into the first folder, so that the seeds stay as they are.
mkdir -p "$build/found/$name"
exec "$build/${name}_fuzzer" -artifact_prefix="$build/found/$name-" "$build/found/$name" "$@"
