#!/usr/bin/env bash
# The engines on the real LLVM, from no corpus, on one core. Times are processor time, and include
# starting the engine and reducing the finding. AFL++ does not wait for its processes, so its times
# are by the clock.
#
# First, how soon each finds a wrong value in memcpyopt. Then how soon each finds the fault of
# tests/plugin/deep.c, for each of SEEDS. A hunt is given up after LIMIT (30) seconds by the clock.
set -euo pipefail

if [[ " ${BENCH:-} " != *" llvm_engines "* ]]; then
    echo "skipped, as it takes minutes: run it with BENCH=llvm_engines"
    exit
fi
source tests/support/bench.bash
install_engines "$STOREPROOF"

# Prints the seconds, with a > ahead of them for a miss.
hunt() {
    finds_fault --fail-on value --time "${LIMIT:-30}" "$@" || printf '>'
    if [[ $2 == afl ]]; then clock_seconds %.1f; else seconds %.1f; fi
}

# row NAME ENGINE OPTION...
row() {
    local seed times
    times=$(for seed in ${SEEDS:-1 2 3 4 5}; do hunt --engine "${@:2}" --seed "$seed"; done)
    printf '%-11s %-10s %s; median %s s\n' "$1" "$2" "${times//$'\n'/ }" \
        "$(sort -t'>' -k2,2g -k1,1g <<<"$times" | awk '{ at[NR] = $0 } END { print at[int((NR + 1) / 2)] }')"
}

for engine in $engines; do
    [[ ${PARTS:-memcpyopt} != *memcpyopt* ]] || row memcpyopt "$engine" --target llvm:memcpyopt
done
for engine in $engines; do
    plugin=$(realpath "$BUILD/tests/plugin/deep-${engine/builtin/libfuzzer}.so")
    [[ ${PARTS:-deep} != *deep* ]] ||
        row "deep fault" "$engine" --target llvm:under-fill --opt-arg "-load-pass-plugin=$plugin"
done
