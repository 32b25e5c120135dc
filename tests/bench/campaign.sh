#!/usr/bin/env bash
# A campaign's speed on one core, its gain from a second job, and its memory over time.
# SECONDS_EACH (default 8) is the length of each campaign; TARGETS lists the targets.
set -euo pipefail

seconds=${SECONDS_EACH:-8}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The proportional set size of a process and its workers, in MB: shared pages count once.
megabytes() {
    for pid in "$1" $(pgrep -P "$1"); do cat "/proc/$pid/smaps_rollup" 2>/dev/null || true; done |
        awk '/^Pss:/ { kilobytes += $2 } END { printf "%.0f\n", kilobytes / 1024 }'
}

# Runs a campaign, and leaves its summary and its memory at each second in files.
campaign() {
    local name=$work/$2
    rm -rf "$name"
    "$STOREPROOF" fuzz --json --target "$1" --jobs "$2" --time "$seconds" --seed 1 --out "$name" \
        >"$name.json" 2>/dev/null &
    while sleep 1 && kill -0 $! 2>/dev/null; do megabytes $!; done >"$name.memory"
    wait $! || (($? == 1))
}

for target in ${TARGETS:-core llvm:memcpyopt,dse}; do
    campaign "$target" 1
    echo "$target, $seconds s"
    jq -r '(.run_microseconds + .solver_microseconds + .reduce_microseconds) as $all
        | "  generated, optimized and run: \(.programs * 1e6 / .run_microseconds | round) a second"
        + " (\(.programs * 1e6 / $all | round) with proofs and reduction counted in)",
          "  proved: \(.proved * 1e6 / .solver_microseconds | round) a second"
        + " (\(.proved * 1e6 / $all | round) with all else counted in);"
        + " \(.proved) proved, \(.bounded) bounded, \(.unknown) unknown"' "$work/1.json"
    awk '{ at[NR] = $1 } END {
        printf "  peak memory in each quarter of the time, MB:"
        for (i = 1; i <= NR; i++) { q = int((i - 1) * 4 / NR); if (at[i] > peak[q]) peak[q] = at[i] }
        for (q = 0; q < 4; q++) printf " %d", peak[q]
        print "" }' "$work/1.memory"
    ((${SCALING:-1})) || continue
    campaign "$target" 2
    jq -rs '"  two jobs against one, by the clock: \(.[1].programs / .[1].seconds
        / (.[0].programs / .[0].seconds) * 100 | round / 100) times"' "$work"/{1,2}.json
done
