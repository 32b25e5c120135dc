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

# Sets the options of a campaign on LLVM, and the path of the plugin with this engine's coverage.
llvm_campaign() {
    needs_llvm
    install_engine "$1"
    cp "$STOREPROOF" .
    campaign=(./storeproof fuzz --json --engine "$1" --jobs 1 --seed 1 --time 120 --first --fail-on value)
    plugin=$(dirname "$STOREPROOF")
    plugin=${plugin%/sanitized}/tests/plugin/deep-$1.so
}

hunt_in_llvm() {
    llvm_campaign "$1"
    run -1 "${campaign[@]}" --target llvm:overwritten --opt-arg "-load-pass-plugin=${plugin%/*}/faulty.so" --out c
    output=$(jq -c . c/findings/*/finding.json) json_holds 'any(.pass == "overwritten" and .reduced)'
    run -1 storeproof recheck c
    # The command and the engine both load a plugin that calls the engine's hooks.
    run -0 --separate-stderr "${campaign[@]}" --target llvm:under-fill \
        --opt-arg "-load-pass-plugin=$plugin" --runs 200
    json_holds '.[0] | .programs >= 200 and .tested > 0 and .findings == 0'
}

@test "libFuzzer runs LLVM in process, and finds a plugin's fault" {
    hunt_in_llvm libfuzzer
}

@test "AFL++ runs LLVM in process, and finds a plugin's fault" {
    hunt_in_llvm afl
}

@test "by hand, LLVM's miscompilation names its pass and harm, and a copy's name picks the pass" {
    llvm_campaign libfuzzer
    printf 'ssa 1 llvm little ptr=64\nfunc @f(%%p: ptr) {\nb:\n  store %%p, i32 0\n  store %%p, i8 1\n  ret\n}\n' >wide.ssa
    export STOREPROOF_OPT_ARGS=-load-pass-plugin=${plugin%/*}/faulty.so
    STOREPROOF_PASSES=llvm:dce,overwritten run ! libfuzzer/fuzz_opt wide.ssa
    says 'Check failed: overwritten: value FuzzerHash='
    ln -s fuzz_opt libfuzzer/fuzz_opt-licm
    ln -s fuzz_opt libfuzzer/fuzz_opt-overwritten
    run -0 libfuzzer/fuzz_opt-licm wide.ssa
    run ! libfuzzer/fuzz_opt-overwritten wide.ssa
    STOREPROOF_PASSES=llvm:absent run -2 libfuzzer/fuzz_opt wide.ssa
    says "unknown pass name 'absent'"
}

@test "an engine refuses a target that it cannot run in process" {
    run -2 storeproof fuzz --target cmd:cat --engine libfuzzer --runs 1
    says 'use --engine builtin'
    needs_llvm
    needs_program opt-16
    run -2 storeproof fuzz --target llvm:dse --opt opt-16 --engine afl --runs 1
    says 'leave out --opt'
    run -2 storeproof fuzz --target llvm:dse --opt-arg -enable-dse-partial-store-merging=0 --runs 1
    says '--opt-arg needs --opt'
    run -2 storeproof fuzz --target llvm:dse --opt-arg -load-pass-plugin=./absent.so --runs 1
    says absent.so
}
