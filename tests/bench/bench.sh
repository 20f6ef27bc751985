#!/bin/sh
# Times milc against this machine's measured limits; BENCHMARKS.md explains the columns.
# Usage: bench.sh MILC LIMITS [FOLDER]. Without a folder of models it times kernels and examples.
set -eu
milc=$1
here=$(dirname "$0")
threads=${THREADS:-$(getconf _NPROCESSORS_ONLN)}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
. "$here/kernels.sh"

read -r peak bandwidth <<END
$("$2" "$threads")
END
echo "limits with $threads threads: $peak Gop/s in fp32, $bandwidth GB/s from memory"

# Prints "ms Gop/s GB/s kernel name" for each step of the program last built.
steps() {
    "$scratch/program" --threads "$threads" --profile --bench "${RUNS:-5}" "$@" 2>/dev/null |
        awk '$1 ~ /^[0-9.]+$/ && NF == 7 { print $1, $3, $4, $6, $7 }'
}

build() {
    "$milc" build "$@" --precision "${PRECISION:-faithful}" -o "$scratch/program"
}

# Sums the steps on stdin into one row.
total() {
    awk -v label="$1" -v peak="$peak" -v bandwidth="$bandwidth" '
        { ms += $1; operations += $1 * $2; bytes += $1 * $3 }
        END {
            if (ms == 0) exit
            share = operations / peak > bytes / bandwidth ? operations / peak : bytes / bandwidth
            printf "%-28s %10.3f %8.1f %7.1f %8.0f%%\n", label, ms, operations / ms, bytes / ms,
                100 * share / ms
        }'
}

heading() {
    printf '\n%-28s %10s %8s %7s %9s\n' "$1" ms Gop/s GB/s "of limit"
}

time_kernels() {
    counts="1 4 8 16 32 77 512"
    heading kernel
    for format in lut4 lut6 int8 fp16; do
        # shellcheck disable=SC2086
        linear_program $format $counts > "$scratch/linear.mil"
        build "$scratch/linear.mil" --weights random
        for tokens in $counts; do
            steps --function "t$tokens" | total "linear $format x $tokens"
        done
    done
    conv_program > "$scratch/conv.mil"
    build "$scratch/conv.mil" --weights random
    for function in $(sed -n 's/^func \([a-z0-9_]*\).*/\1/p' "$scratch/conv.mil"); do
        RUNS=100 steps --function "$function" | grep ' measured$' | total "conv $function"
    done
}

time_models() {
    heading model
    find "$1" \( -name '*.mlmodelc' -o -name '*.mlpackage' \) -prune -print | sort |
        while read -r model; do
            name=$(basename "$model")
            build "$model" 2>/dev/null || build "$model" --weights random || continue
            steps > "$scratch/model"
            total "${name%.*}" < "$scratch/model"
            awk -v model="${name%.*}" '{ print $0, model }' "$scratch/model" >> "$scratch/steps"
        done
}

rank_steps() {
    printf '\n%10s %10s %9s  %-10s %s\n' "ms lost" ms "of limit" kernel step
    awk -v peak="$peak" -v bandwidth="$bandwidth" '{
        share = $2 / peak > $3 / bandwidth ? $2 / peak : $3 / bandwidth
        printf "%10.3f %10.3f %8.0f%%  %-10s %s: %s\n", $1 * (1 - share), $1, 100 * share, $4, $6, $5
    }' "$scratch/steps" | sort -rn | head -n "${ROWS:-30}"
}

if [ $# -lt 3 ]; then
    time_kernels
    time_models "$here/../../examples"
else
    time_models "$3"
    rank_steps
fi
