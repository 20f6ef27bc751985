#!/bin/sh
# Runs an image from `milc build --target cortex-m...` as if it were a program of this machine.
#
#     qemu.sh cortex-m0|cortex-m4|cortex-m7|cortex-m55 IMAGE [OPTION ...]
#
# The board's clock counts instructions: a millisecond of --bench or --profile is a million.
set -eu

case $#:${1-} in
[01]:*) machine= ;;
*:cortex-m0)
    machine="microbit -global nrf51-soc.flash-size=0x1000000 -global nrf51-soc.sram-size=0x4000000"
    ;;
*:cortex-m4) machine=mps2-an386 ;;
*:cortex-m7) machine=mps2-an500 ;;
*:cortex-m55) machine=mps3-an547 ;;
*) machine= ;;
esac
if [ -z "$machine" ]; then
    echo "usage: $0 cortex-m0|cortex-m4|cortex-m7|cortex-m55 IMAGE [OPTION ...]" >&2
    exit 2
fi
shift

# The image cannot make folders, and start.c undoes the escapes.
semihosting=enable=on,target=native
previous=
for word; do
    case $previous in --output | --state) mkdir -p -- "$word" ;; esac
    case $word in --output=* | --state=*) mkdir -p -- "${word#*=}" ;; esac
    previous=$word
    case $word in *[%,\ ]*) word=$(printf '%s\n' "$word" | sed 's/%/%25/g; s/,/%2C/g; s/ /%20/g') ;; esac
    semihosting=$semihosting,arg=$word
done

exec qemu-system-arm -M $machine -display none -serial null -monitor none -icount shift=0 \
    -semihosting-config "$semihosting" -kernel "$1"
