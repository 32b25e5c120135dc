#!/usr/bin/env bats
# libFuzzer and AFL++, started by `fuzz --engine` and by hand, on builds with a planted fault.
load ../support/common

# Puts the command and an engine's targets side by side, as after installing them.
install_engine() {
    local build
    build=$(dirname "$STOREPROOF")
    [ -d "${build%/sanitized}/planted/$1" ] || skip "$1 is not installed"
    cp -r "$build/storeproof-faults" "${build%/sanitized}/planted/$1" .
    read -r fault pass < <(STOREPROOF_FAULT=list ./storeproof-faults)
}

hunt() {
    install_engine "$1"
    campaign=(./storeproof-faults fuzz --json --target core --engine "$1" --prove 0 --jobs 1 --seed 1)
    STOREPROOF_FAULT=$fault run -1 "${campaign[@]}" --first --time 120 --out c
    output=$(jq -c . c/findings/*/finding.json) json_holds ".[0] | .pass == \"$pass\" and .reduced"
    run -0 storeproof recheck c
    run -0 --separate-stderr "${campaign[@]}" --runs 200 --time 120
    json_holds '.[0] | .programs >= 200 and .tested > 0 and .findings == 0'
}

@test "libFuzzer finds a planted fault, and nothing without it" {
    hunt libfuzzer
}

@test "AFL++ finds a planted fault, and nothing without it" {
    hunt afl
}

@test "by hand, a miscompilation names its pass for ClusterFuzz, and its crash file fails again" {
    install_engine libfuzzer
    export STOREPROOF_PASSES=$pass # another pass may share its faulty rule
    STOREPROOF_FAULT=$fault run ! libfuzzer/fuzz_passes -seed=1 -runs=20000 -max_len=16384
    says "Check failed: $pass: "
    says FuzzerHash=
    STOREPROOF_FAULT=$fault run ! libfuzzer/fuzz_passes crash-*
    run -0 libfuzzer/fuzz_passes crash-* "$ROOT"/seeds/*.ssa
}

@test "a missing engine is named, with the way to get it" {
    cp "$STOREPROOF" .
    run -2 ./storeproof fuzz --target core --engine afl --runs 1 --out c
    says 'make afl'
}
