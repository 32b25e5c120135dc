#!/usr/bin/env bash
# A second solver's answers to what `check --smt2` writes: the obligations of each proof, and the
# open goal of each wrong pair.
#
# SETS names a folder with the sets `real` and `textbook`, as for the benchmark `llvm`. One that is
# absent is skipped. EVERY=N asks about one obligation in N (default 1), and CVC5_SECONDS limits the
# processor time of each answer (default 5).
set -euo pipefail
shopt -s nullglob

command -v cvc5 >/dev/null || { echo "skipped: cvc5 is not installed" && exit; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
status=0

answer() {
    { prlimit --core=0 --cpu="${CVC5_SECONDS:-5}" cvc5 "$1" || true; } 2>/dev/null | head -n 1
}

# Leaves a record for each pair in $scratch/records, with what the index expects of it.
check_set() {
    local expect files
    awk -F'\t' 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
                { print $at["expect"], $at["files"] }' "$1/index.tsv" |
        while read -r expect files; do
            # shellcheck disable=SC2086 # a case has one file or two
            { env -C "$1" "$STOREPROOF" check --jobs 1 --json --smt2 "$scratch/queries" $files || true; } 2>/dev/null |
                jq -c --arg expect "$expect" 'select(.function != "*") | {$expect, verdict, otherwise, smt2}'
        done >"$scratch/records"
}

ask_about_proofs() {
    local query seen=0 confirmed=0 open=0 contradicted=0
    jq -r --slurp 'map(select(.verdict == "proved" or .otherwise)) |
        "  \(length) proofs: \(map(select(.smt2 == [])) | length) leave no formula, \(map(select(.smt2 | not)) | length) are not written"' \
        "$scratch/records"
    for query in "$scratch"/queries/*[0-9].smt2; do
        ((seen++ % ${EVERY:-1} == 0)) || continue
        case $(answer "$query") in
        unsat) confirmed=$((confirmed + 1)) ;;
        '' | unknown) open=$((open + 1)) ;;
        *) contradicted=$((contradicted + 1)) && echo "  contradicted or refused: ${query##*/}" ;;
        esac
    done
    echo "  $seen obligations: cvc5 confirms $confirmed, leaves $open open, and contradicts $contradicted"
    ((contradicted == 0)) || status=1
}

ask_about_wrong_pairs() {
    local query wrong=0 written=0 satisfiable=0
    while read -r query; do
        wrong=$((wrong + 1))
        [[ $query ]] || continue
        written=$((written + 1))
        [[ $(answer "$query") != sat ]] || satisfiable=$((satisfiable + 1))
    done < <(jq -r 'select(.expect == "refuted") | .smt2 // [] | map(select(endswith("unproved.smt2")))[0] // ""' "$scratch/records")
    ((wrong == 0)) || echo "  $wrong wrong pairs: $written have an open goal, and cvc5 satisfies $satisfiable"
}

for set in tests/cases/{reported,traps} "${SETS:-SETS}"/{real,textbook}; do
    [[ -f $set/index.tsv ]] || { echo "${set##*/}: skipped, not in SETS" && continue; }
    echo "${set##*/}"
    rm -rf "$scratch/queries"
    check_set "$set"
    ask_about_proofs
    ask_about_wrong_pairs
done
exit $status
