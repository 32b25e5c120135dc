#!/usr/bin/env bash
# How many findings with the harm `value` have a reproduce.sh that exits with 1, and with 0 once the
# pass is off: those of a campaign on LLVM, and unreduced ones with a planted fault.
# RUNS is the number of programs for the first, and PLANTED for the second.
set -u
source tests/support/bench.bash
cd "$work" || exit

# Fails below nine in ten.
count_shown() {
    local all=0 shown=0 finding
    while read -r finding; do
        all=$((all + 1))
        sh "$finding/reproduce.sh" &>/dev/null
        if (($? == 1)) && sh "$finding/reproduce.sh" off &>/dev/null; then
            shown=$((shown + 1))
        else
            jq --raw-output '"  not shown: \(.summary) (\(.run))"' "$finding/finding.json"
        fi
    done < <(jq --raw-output 'select(.harm == "value") | input_filename | rtrimstr("/finding.json")' \
        "$1"/findings/*/finding.json)
    echo "$2: $shown of $all shown; found and filed in $(seconds %.1f) s"
    ((all > 0 && 10 * shown >= 9 * all))
}

# shellcheck disable=SC2317 # `timed` runs it
plant() {
    local seed scripts=('/^  store /d' '/^  store [^,]*, ptr %v/d; /call void @llvm.mem/d' 's/ volatile / /; s/ = xor / = or /')
    for ((seed = 1; seed <= ${PLANTED:-90}; seed++)); do
        "$STOREPROOF" gen --emit llvm --seed "$seed" --size 6 --with calls,volatile >program.ll
        "$STOREPROOF" check program.ll --timeout 0.3 --target "cmd-ll:sed '${scripts[seed % 3]}'" --out planted
    done
}

status=0
if ((${RUNS:-20000})); then
    timed "$STOREPROOF" fuzz --target llvm:memory --runs "${RUNS:-20000}" --seed "${SEED:-1}" --jobs 1 --prove 0 \
        --out campaign &>/dev/null
    count_shown campaign "a campaign on llvm:memory" || status=1
fi
timed plant &>/dev/null
count_shown planted "planted faults, unreduced" || status=1
exit $status
