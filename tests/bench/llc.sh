#!/usr/bin/env bash
# Campaigns on LLVM's back end: how many functions a second are made, compiled and run, and what is
# found in them. LLC names the program, RUNS the number of functions natively, and SEED their seed.
# It fails unless the native campaign does 500 a second and finds two causes.
set -u
source tests/support/bench.bash
cd "$work" || exit

# campaign NAME RUNS OPTION...
campaign() {
    timed "$STOREPROOF" fuzz --json --opt "${LLC:-llc-16}" --seed "${SEED:-1}" --jobs 1 --runs "$2" --out "$1" \
        "${@:3}" >"$1.json" 2>/dev/null
    jq --raw-output --arg name "$1" --arg seconds "$(seconds %.0f)" '
        "\($name): \(.programs * 1e6 / (.run_microseconds + .solver_microseconds) | floor) functions a second; " +
        "\(.tested + .refuted) of \(.programs) run, \(.findings) findings, \($seconds) s in all"' "$1.json"
    list_findings "$1"
}

runs=${RUNS:-20000}
campaign x86-64 "$runs" --target llc:x86_64
campaign AArch64 $((runs / 5)) --target llc:aarch64
campaign AArch64-GlobalISel $((runs / 5)) --target llc:aarch64 --opt-arg -global-isel
campaign RISC-V $((runs / 5)) --target llc:riscv64
campaign s390x $((runs / 10)) --target llc:s390x
jq --exit-status '.findings >= 2 and .programs * 1e6 >= 500 * (.run_microseconds + .solver_microseconds)' x86-64.json >/dev/null
