#!/usr/bin/env bats
# LLVM's bitcode as input.

load ../support/common

assemble() {
    needs_llvm
    needs_program llvm-as-22
    llvm-as-22 "$ROOT/tests/cases/semantics/$1" -o in.bc
}

@test "bitcode gets the verdict of its text" {
    assemble invoke-handler-reads.ok.ll
    run -0 storeproof check in.bc
    assemble invoke-handler-reads.bad.ll
    run -1 storeproof check in.bc
}

@test "damaged bitcode is refused or checked, and never crashes" {
    assemble initializes-kills-store.ok.ll
    local offset refused=0
    for ((offset = 40; offset < $(wc -c <in.bc); offset += 37)); do
        cp in.bc damaged.bc
        printf '\377\377' | dd of=damaged.bc bs=1 seek=$offset conv=notrunc status=none
        run storeproof check damaged.bc damaged.bc
        ((status == 0 || status == 2))
        refused=$((refused + (status == 2)))
    done
    ((refused > 0))
}
