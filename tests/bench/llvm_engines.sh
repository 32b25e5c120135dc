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
engines=${ENGINES:-builtin libfuzzer afl}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Outside the source tree, the command takes the engines that lie beside it.
cp "$STOREPROOF" "$work"
for engine in $engines; do
    [[ $engine == builtin ]] || cp -r "$BUILD/planted/$engine" "$work"
done

# Prints the seconds, with a > ahead of them for a miss.
hunt() {
    local TIMEFORMAT='%U %S' status=0
    [[ $2 != afl ]] || TIMEFORMAT=%R
    rm -rf "$work/out"
    { time "$work/storeproof" fuzz --json --first --fail-on value --jobs 1 --time "${LIMIT:-30}" \
        --out "$work/out" "$@" >"$work/summary" 2>"$work/log" || status=$?; } 2>"$work/time"
    ((status < 2)) || { cat "$work/log" >&2 && exit 1; }
    awk -v found=$status '{ printf "%s%.1f\n", found ? "" : ">", $1 + $2 }' "$work/time"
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
