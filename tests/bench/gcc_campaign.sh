#!/usr/bin/env bash
# A campaign on GCC, on one core: how many functions a second are made, compiled and checked, and
# what is found in them. STOREPROOF_GCC names the compiler, RUNS the number of functions, SEED their
# seed and OUT a folder to keep. It fails unless it does 200 a second and running shows four faults.
set -u
source tests/support/bench.bash
out=${OUT:-$work/campaign}

# The plugin is built ahead of the clock.
"$STOREPROOF" fuzz --target gcc --gcc "${STOREPROOF_GCC:-gcc}" --runs 1 --out "$work/first" >/dev/null 2>&1
timed "$STOREPROOF" fuzz --json --target gcc --gcc "${STOREPROOF_GCC:-gcc}" --seed "${SEED:-$RANDOM}" --jobs 1 \
    --runs "${RUNS:-120000}" --out "$out" >"$work/counts" 2>/dev/null
seconds=$(seconds %g)
jq --raw-output --argjson seconds "$seconds" '
    "\(.programs) functions in \($seconds | round) s: \(.programs / $seconds | floor) a second, or " +
    "\(.programs * 1e6 / (.run_microseconds + .solver_microseconds) | floor) without reducing; " +
    "\(.proved) of \(.changed) proved, \(.refuted) refuted"' "$work/counts"
list_findings "$out"
jq --exit-status --slurp 'map(select(.shown)) | length >= 4' "$out"/findings/*/finding.json >/dev/null &&
    jq --exit-status --argjson seconds "$seconds" '.programs >= 200 * $seconds' "$work/counts" >/dev/null
