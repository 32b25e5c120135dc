#!/usr/bin/env bash
# Plants each fault in the definitions that the passes run. Counts those for which `prove` fails,
# names a rule, and prints a program that the product's `check` refutes.
# Arguments: the faults to plant; by default all.
set -u
faulty=$BUILD/storeproof-faults
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
planted=0 failed=0 shown=0

while read -r fault pass; do
    [[ $# == 0 || " $* " == *" $fault "* ]] || continue
    STOREPROOF_FAULT=$fault "$faulty" prove "$pass" --first --size 0 --json >"$work/lines"
    status=$?
    jq --slurp 'map(select(.verdict == "refuted")) | map(select(.program))[0] // .[0]' \
        "$work/lines" >"$work/failure"
    jq --raw-output '.program // ""' "$work/failure" >"$work/program.ssa"
    verdict=$("$STOREPROOF" check "$work/program.ssa" --json 2>/dev/null | jq --raw-output .verdict)
    planted=$((planted + 1))
    [[ $status == 1 ]] && failed=$((failed + 1))
    [[ $status == 1 && $verdict == refuted ]] && shown=$((shown + 1))
    printf '%-28s exit %s  %-30s %s\n' "$fault" "$status" \
        "$(jq --raw-output '"\(.pass): \(.rule)"' "$work/failure")" "${verdict:-no program}"
done < <(STOREPROOF_FAULT=list "$faulty")

echo "$planted faults planted: prove fails on $failed, and check refutes its program for $shown"
((planted && failed == planted))
