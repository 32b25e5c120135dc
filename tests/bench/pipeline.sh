#!/usr/bin/env bash
# Scores the checker on SETS/pipeline: runs of every pass of -O2 that changed loads or stores, with
# a folder for each pass. Alive2 is scored beside it where ALIVE_TV names one. LIMIT is the time for
# a pair (5 s).
set -euo pipefail

set=${SETS:-}/pipeline
[[ -f $set/index.tsv ]] || { echo "skipped: no pipeline in SETS" && exit; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export LIMIT=${LIMIT:-5}

# Fails on a wrong verdict or a crash.
summarize() {
    awk -F'\t' -v name="$1" '
        {
            pass = substr($5, 1, index($5, "/") - 1)
            pairs[pass]++; right[pass] += $1 == "right"
            count[$1]++; tolerated += $2 == "otherwise"; seconds += $3; if ($4 > peak) peak = $4
        }
        END {
            printf "%s: %d of %d right (%.1f%%), %d of them only by tolerance; ", name, count["right"], NR,
                100 * count["right"] / NR, tolerated
            printf "%d wrong, %d broken; %.1f s, %d MB\n", count["wrong"], count["broken"], seconds, peak / 1024
            fflush()
            for (pass in pairs) printf "  %-24s %3d of %3d\n", pass, right[pass], pairs[pass] | "sort"
            close("sort")
            exit count["wrong"] + count["broken"] > 0
        }'
}

status=0
tests/support/score --tolerate "$set" | summarize storeproof || status=1
if [[ -n ${ALIVE_TV:-} ]]; then
    # Alive2 refuses type tags and a partial `captures`.
    cp -r "$set/." "$scratch"
    find "$scratch" -name '*.ll' -exec sed -i -E 's/, !tbaa(\.struct)? ![0-9]+//g
        s/ captures\(none\)/ NOCAPTURE/g; s/ captures\([^)]*\)//g; s/ NOCAPTURE/ captures(none)/g' {} +
    tests/support/score --peer "$scratch" | summarize Alive2 || true
fi
exit $status
