#!/usr/bin/env bash
# The time that `prove` takes, and a second solver's answer to each of its queries.
# CVC5_SECONDS limits each answer (default 5).
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
TIMEFORMAT='%1U s of processor time, %1R s in all'

time "$STOREPROOF" prove --timeout 60 --json --smt2 "$scratch/queries" >"$scratch/lines"
jq --raw-output --slurp 'group_by(.kind)[] | "\(length) \(.[0].kind)"' "$scratch/lines"
jq --raw-output --slurp 'map(.programs // 0) | "\(add) small programs"' "$scratch/lines"

command -v cvc5 >/dev/null || { echo "skipped: cvc5 is not installed" && exit; }
confirmed=0 open=0 contradicted=0
for query in "$scratch"/queries/*.smt2; do
    read -r _ _ expected <"$query"
    answer=$(cvc5 --tlimit="${CVC5_SECONDS:-5}000" "$query" 2>&1 | head -n 1) || true
    case $answer in
    "$expected") confirmed=$((confirmed + 1)) ;;
    sat | unsat) contradicted=$((contradicted + 1)) && echo "contradicted: ${query##*/}" ;;
    *) open=$((open + 1)) && echo "open: ${query##*/}: $answer" ;;
    esac
done
echo "cvc5 confirms $confirmed queries, leaves $open open, and contradicts $contradicted"
((contradicted == 0))
