#!/usr/bin/env bash
# Processor time of a whole `check` process on the smallest inputs.
set -euo pipefail

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
printf 'ssa 1\nfunc @f(%%p: ptr) {\n store %%p, i8 1\n store %%p, i8 2\n ret\n}\n' >"$folder/before.ssa"
grep -v 'i8 1' "$folder/before.ssa" >"$folder/after.ssa"

runs=50
TIMEFORMAT='%U %S'
measure() {
    { time for ((i = 0; i < runs; i++)); do "$STOREPROOF" "${@:2}" >/dev/null; done; } 2>&1 |
        awk -v what="$1" -v runs=$runs '{ printf "%-24s %5.1f ms\n", what, ($1 + $2) * 1000 / runs }'
}

measure 'start and stop' --version
measure 'check an unchanged pair' check "$folder/before.ssa" "$folder/before.ssa"
measure 'prove one dead store' check "$folder/before.ssa" "$folder/after.ssa"
