#!/usr/bin/env bats
# Each input in docs/llvm-faults.md has its fault in the versions that the page names, and in no other.

load ../support/common

# Writes each input to a file whose name lists its versions, such as 3-19-22.ll.
extract() {
    awk '
        /^##/ { versions = "" }
        /^In LLVM .*\.$/ { versions = $0; gsub(/[^0-9]+/, "-", versions) }
        /^```$/ { file = "" }
        file { print > file }
        versions && /^```llvm$/ { file = "input" ++count versions ".ll" }
    ' "$ROOT/docs/llvm-faults.md"
}

# holds_for VERSION OPTION...
holds_for() {
    for input in input*.ll; do
        target=$(sed -n '1s/^; //p' "$input")
        # Not every right rewrite of the other passes is proved.
        expected=0${target:+3} limit=${target:+--timeout=0.5}
        [[ $input != *-$1-* ]] || expected=1 limit=
        run storeproof check "$input" --target "${target:-llvm:memcpyopt,dse}" ${limit:+"$limit"} "${@:2}"
        [[ $expected == *$status* ]] || { echo "$input: $output" && false; }
    done
}

@test "LLVM 22.1.8 miscompiles just the inputs that are listed for it" {
    storeproof --version | grep -q 'LLVM 22\.1\.8' || skip "not built with LLVM 22.1.8"
    extract
    holds_for 22
}

@test "so does LLVM 23.1.3" {
    needs_llvm
    [[ $(clang-23 -dumpversion 2>/dev/null) == 23.1.3 ]] || skip "Clang 23.1.3 is not installed"
    extract
    holds_for 23 --llvm "$(llvm_library_of clang-23)"
}

@test "LLVM 16 miscompiles the inputs that only older versions do" {
    needs_llvm
    needs_program opt-16
    extract
    rm -f ./*-2[23]-*.ll
    holds_for 16 --opt opt-16
}
