#!/bin/sh
# Keeps the C in generated/ in step with the model, and within the board's memory.
#
#   model.sh regenerate     after the model changes; commit the result
#   model.sh check          in CI: fails if generated/ is stale or over budget
#   model.sh report BASE    Markdown on what changed since the model at the path BASE
set -eu

milc=${MILC:-milc}
model=${MODEL:-digits.mlmodelc}
plan="--target cortex-m4"
budget="--max-ram ${MAX_RAM:-16K} --max-flash 32K"

case ${1:-} in
regenerate)
    "$milc" compile "$model" $plan $budget -o generated
    ;;
check)
    "$milc" compile "$model" $plan $budget -o generated --check
    ;;
report)
    # Status 1 only says that the models differ.
    "$milc" diff "$2" "$model" $plan --markdown || [ $? -eq 1 ]
    ;;
*)
    echo "usage: $0 regenerate | check | report BASE" >&2
    exit 2
    ;;
esac
