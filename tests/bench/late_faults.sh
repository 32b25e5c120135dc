#!/usr/bin/env bash
# Plants each fault of the passes in `late`, and of the analyses, and fuzzes the pass until its first
# finding. Prints the processor time, and the instructions in the reduced program.
# Arguments: the faults to plant; by default all.
set -u
faulty=$BUILD/storeproof-faults
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
TIMEFORMAT='%U %S %R'
missed=0

list_faults() {
    STOREPROOF_FAULT=list-code "$faulty"
    STOREPROOF_FAULT=list "$faulty" | grep ' refcount$'
}

while read -r fault pass; do
    [[ $# == 0 || " $* " == *" $fault "* ]] || continue
    { time STOREPROOF_FAULT=$fault "$faulty" fuzz --target "core:$pass" --first --time 60 --seed 1 \
        --jobs 1 --out "$work/$fault" >/dev/null 2>&1; } 2>"$work/time"
    findings=("$work/$fault"/findings/*)
    if [[ ! -f ${findings[0]}/finding.json ]]; then
        printf '%-15s %-30s missed\n' "$pass" "$fault"
        missed=$((missed + 1))
        continue
    fi
    printf '%-15s %-30s %-10s %s, %s instructions\n' "$pass" "$fault" \
        "$(jq --raw-output .kind "${findings[0]}/finding.json")" \
        "$(awk '{ printf "%.1f s (%.1f s on the clock)", $1 + $2, $3 }' "$work/time")" \
        "$(grep -c '^  ' "${findings[0]}/before.ssa")"
done < <(list_faults)
((missed == 0))
