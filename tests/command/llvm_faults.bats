#!/usr/bin/env bats
# Each input in docs/llvm-faults.md has the fault that the page says, in the release that it names.

load ../support/common

# Writes the inputs under the page's headings that start with $1 to 1.ll, 2.ll and so on.
extract() {
    awk -v heading="## $1" '
        /^## / { wanted = index($0, heading) == 1 }
        /^```$/ { file = "" }
        file { print > file }
        wanted && /^```llvm$/ { file = ++count ".ll" }
    ' "$ROOT/docs/llvm-faults.md"
}

@test "LLVM 22.1.8 miscompiles each of its listed inputs" {
    storeproof --version | grep -q 'LLVM 22\.1\.8' || skip "not built with LLVM 22.1.8"
    extract 'LLVM 22'
    for input in *.ll; do
        run -1 storeproof check "$input" --target llvm:memcpyopt,dse
    done
}

@test "LLVM 16 miscompiles each of its listed inputs, and LLVM 22 none" {
    needs_llvm
    needs_program opt-16
    extract 'LLVM 16'
    for input in *.ll; do
        run -1 storeproof check "$input" --target llvm:memcpyopt,dse --opt opt-16
        run -0 storeproof check "$input" --target llvm:memcpyopt,dse
    done
}
