#!/usr/bin/env bash
# How long each engine takes to find each planted fault, from no corpus, on one core. The time is
# processor time, and includes starting the engine and reducing the finding.
#
# By default every eighth fault is tried, for at most 20 s. EVERY=1 LIMIT=60 is the full measure.
# ENGINES and FAULTS (a pattern for "NAME PASS") narrow it.
set -euo pipefail

engines=${ENGINES:-builtin libfuzzer afl}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Outside the source tree, the command takes the engines that lie beside it.
cp "$BUILD/storeproof-faults" "$work/storeproof"
for engine in $engines; do
    [[ $engine == builtin ]] || cp -r "$BUILD/planted/$engine" "$work"
done

# Prints the seconds and programs that it took, or "missed". The target is the fault's own pass
# and then the default pipeline, so that a pass outside that pipeline runs too.
hunt() {
    local TIMEFORMAT='%U %S' status=0 prove=()
    [[ $3 == builtin ]] || prove=(--prove 0)
    rm -rf "$work/out"
    { time STOREPROOF_FAULT=$1 "$work/storeproof" fuzz --json --target "core:$2,default" --first \
        --engine "$3" "${prove[@]}" --jobs 1 --seed "${SEED:-1}" --time "${LIMIT:-20}" \
        --out "$work/out" >"$work/summary" 2>"$work/log" || status=$?; } 2>"$work/time"
    ((status < 2)) || { cat "$work/log" >&2 && exit 1; }
    ((status == 1)) || { echo missed && return; }
    awk -v programs="$(jq .programs "$work/summary")" '{ print $1 + $2, programs }' "$work/time"
}

# The peepholes' faults are for machine_faults.sh, as the engines take only SSA.
STOREPROOF_FAULT=list "$work/storeproof" | grep -vE ' (fuse-|load-hit-store)' | grep -E "${FAULTS:-.}" |
    awk -v every="${EVERY:-8}" '(NR - 1) % every == 0' >"$work/faults"
for engine in $engines; do
    while read -r fault pass; do
        result=$(hunt "$fault" "$pass" "$engine" </dev/null)
        echo "$result $fault"
    done <"$work/faults" | sed 's/^missed/inf -/' | sort -g >"$work/results"
    [[ -z ${VERBOSE:-} ]] || cat "$work/results"
    awk -v engine="$engine" '
        { seconds[NR] = $1 } $1 == "inf" { missed = missed " " $3 } $1 != "inf" { found = NR }
        END { printf "%-10s found %d of %d; median %s s, slowest found %s s%s\n", engine, found, NR,
              seconds[int((NR + 1) / 2)], seconds[found], missed ? "; missed:" missed : "" }
    ' "$work/results"
done
