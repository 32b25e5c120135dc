#!/usr/bin/env bash
# Scores the checker on pairs in LLVM's IR, with Alive2 beside it where ALIVE_TV names one.
#
# SETS names a folder of further sets; docs/llvm.md says what each holds. One that is absent is
# skipped. The mutants are made here, from `real`.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
status=0

# Prints a line for the rows of `score`, and fails on a wrong verdict or a crash.
summarize() {
    awk -F'\t' -v name="$1" '
        { count[$1]++; seconds += $3; if ($4 > peak) peak = $4 }
        END {
            printf "%-20s %4d of %4d right (%3.0f%%) %3d wrong %3d open %3d broken %8.1f s %5d MB\n",
                name, count["right"], NR, 100 * count["right"] / NR, count["wrong"], count["open"],
                count["broken"], seconds, peak / 1024
            exit count["wrong"] + count["broken"] > 0
        }'
}

score() {
    [[ -f $2/index.tsv ]] || { echo "$1: skipped, not in SETS" && return; }
    tests/support/score "$2" | summarize "$1" || status=1
    [[ -z ${ALIVE_TV:-} ]] || tests/support/score --peer "$2" | summarize "  Alive2" || true
}

# The set is two files of many functions. The peer gets each function in a process of its own, so
# that its time can be limited.
score_small() {
    local before=$1/small.before.ll after=$1/small.after.ll TIMEFORMAT='%3U %3S' name
    [[ -f $before ]] || { echo "small: skipped, not in SETS" && return; }
    { time "$STOREPROOF" check --json --jobs 1 "$before" "$after" >"$scratch/small" || true; } 2>"$scratch/time"
    jq -r --arg seconds "$(awk 'END { print $1 + $2 }' "$scratch/time")" --slurp \
        '"small                \(map(select(.verdict == "proved")) | length) of \(length) proved in \($seconds) s"' \
        "$scratch/small"
    ! grep -q '"refuted"' "$scratch/small" || status=1
    [[ -n ${ALIVE_TV:-} ]] || return 0
    cp "$before" "$after" "$scratch"
    printf 'files\texpect\n' >"$scratch/index.tsv"
    for name in $(jq -r .function "$scratch/small"); do
        printf -- '--func=%s small.before.ll small.after.ll\tproved\n' "$name"
    done >>"$scratch/index.tsv"
    tests/support/score --peer "$scratch" | summarize "  Alive2" || true
}

"$STOREPROOF" --version | grep -q 'LLVM [0-9]' || { echo "skipped: built without LLVM 22" && exit; }
sets=${SETS:-$scratch}
for name in semantics reported traps; do
    score "$name" "tests/cases/$name"
done
for name in alive2 real hard rust; do
    score "$name" "$sets/$name"
done
[[ ! -f $sets/real/index.tsv ]] || tests/bench/tools/make-mutants "$sets/real" "$scratch/mutants"
score mutants "$scratch/mutants"
score_small "$sets/small"
exit $status
