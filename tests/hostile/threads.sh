#!/bin/sh
# tests/hostile/threads.sh MILC [TARGET]: two instances of a model under ThreadSanitizer.
set -eu
here=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
flags="-O1 -g -fsanitize=thread"

"$1" build "$here/data/busy.mil" --lib -o "$work/libbusy.a" --name busy --weights random \
    --target "${2:-x86-64-v3}" --cflags "$flags"
${CC:-cc} $flags -I"$work" -I"$here/../../runtime" -o "$work/two_instances" \
    "$here/data/two_instances.c" "$work/libbusy.a" -lm -lpthread
TSAN_OPTIONS=halt_on_error=1 "$work/two_instances"
