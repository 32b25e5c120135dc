#!/usr/bin/env bash
# Plants each fault in `lower` and the peepholes, and gives a campaign 60 s to find it. Fails unless
# each is found and reduced to 12 instructions or fewer. Arguments: the faults; by default all.
set -u
faulty=$BUILD/storeproof-faults
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
passes=" $("$STOREPROOF" passes | sed -n '/^lower /,$s/ .*//p' | xargs) "
planted=0 found=0
TIMEFORMAT='%2R s'

while read -r fault pass; do
    [[ $passes == *" $pass "* && ($# == 0 || " $* " == *" $fault "*) ]] || continue
    took=$({ time STOREPROOF_FAULT=$fault "$faulty" fuzz --target "core:$pass" --first --time 60 \
        --seed 1 --jobs 1 --out "$work/$fault" >/dev/null 2>&1; } 2>&1)
    facts=$(cat "$work/$fault"/findings/*/finding.json 2>/dev/null | jq --slurp --compact-output '.[0] // {}')
    planted=$((planted + 1))
    jq --exit-status '.reduced and .instructions <= 12' <<<"$facts" >/dev/null && found=$((found + 1))
    printf '%-15s %-30s %8s  %s\n' "$pass" "$fault" "$took" \
        "$(jq --raw-output '"\(.kind) at program \(.program), \(.instructions) instructions"' <<<"$facts")"
done < <(STOREPROOF_FAULT=list "$faulty" && STOREPROOF_FAULT=list-code "$faulty")

echo "$planted faults planted: $found found and reduced to 12 instructions or fewer"
((planted && found == planted))
