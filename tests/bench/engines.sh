#!/usr/bin/env bash
# How long each engine takes to find each planted fault, from no corpus, on one core. The time is
# processor time, and includes starting the engine and reducing the finding.
#
# By default every eighth fault is tried, for at most 20 s. EVERY=1 LIMIT=60 is the full measure.
# ENGINES and FAULTS (a pattern for "NAME PASS") narrow it.
set -euo pipefail
source tests/support/bench.bash

install_engines "$BUILD/storeproof-faults"

# Prints the seconds and programs that it took, or "missed". The target is the fault's own pass
# and then the default pipeline, so that a pass outside that pipeline runs too.
hunt() {
    local prove=()
    [[ $3 == builtin ]] || prove=(--prove 0)
    if STOREPROOF_FAULT=$1 finds_fault --target "core:$2,default" --engine "$3" "${prove[@]}" \
        --seed "${SEED:-1}" --time "${LIMIT:-20}"; then
        echo "$(seconds %g) $(jq .programs "$work/summary")"
    else
        echo missed
    fi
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
