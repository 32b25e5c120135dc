#!/usr/bin/env bash
# Spoils each pair of SETS/pipeline in up to five ways, and counts what the checker makes of them.
# It fails if one is proved, even with the loosenesses granted. LIMIT is the time for a pair (5 s).
set -euo pipefail

set=${SETS:-}/pipeline
[[ -f $set/index.tsv ]] || { echo "skipped: no pipeline in SETS" && exit; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
tests/bench/tools/make-mutants "$set" "$scratch"
cd "$scratch"

tail -n +2 index.tsv | cut -f 1 | while read -r before after; do
    { "$STOREPROOF" check --json --jobs 1 --timeout "${LIMIT:-5}" "$before" "$after" 2>/dev/null || true; } |
        jq -r --arg file "$after" '
            (if .verdict == "proved" or .otherwise == "proved" then "proved"
             elif .verdict == "refuted" and .harm != "tolerated" then "refuted"
             else "open" end) + " \($file) \(.seconds)"'
done | awk -v total="$(($(wc -l <index.tsv) - 1))" '
    { count[$1]++; seconds += $3 }
    $1 != "refuted" { print $1, $2 }
    END {
        printf "%d of %d mutants refuted with a harm that is not tolerated (%.1f%%), %d proved; %.0f s\n",
            count["refuted"], total, 100 * count["refuted"] / total, count["proved"], seconds
        exit count["proved"] > 0 || NR < total
    }'
