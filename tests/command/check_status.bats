#!/usr/bin/env bats
# `check`: which harms fail, and the line on what is not proved.
# shellcheck disable=SC2154 # bats's `run` sets $stderr

load ../support/common
load ../support/faults
load ../support/programs

@test "each refutation has its harm, and on files any fails" {
    { wrong_value 1 && wrong_alignment 2 && dropped_undef 3; } >pairs.ll
    run -1 --separate-stderr storeproof check pairs.ll --json --out kept
    harms='[["value", null, null], ["undefined", null, null], ["tolerated", "uninitialised-to-poison", "proved"]]'
    json_holds "map([.harm, .looseness, .otherwise]) == $harms"
    warns_once "3 of 3 checks not proved: 1 refuted (value), 1 refuted (undefined), 1 refuted (tolerated)"
    run -0 cat kept/findings/*/finding.json
    json_holds "sort_by(.function) | map([.harm, .looseness, .otherwise]) == $harms"
    run -1 storeproof check pairs.ll --function src3
    says "harm: tolerated"
    says "otherwise proved"
}

@test "a refutation that does not fail is silent only where it is otherwise proved" {
    dropped_undef >tolerated.ll
    run -0 --separate-stderr storeproof check tolerated.ll --fail-on value,undefined,race
    [[ ! $stderr ]]
    wrong_alignment >undefined.ll
    run -3 --separate-stderr storeproof check undefined.ll --fail-on value,tolerated
    warns_once "1 refuted (undefined)"
    run -1 storeproof check undefined.ll --fail-on undefined
}

@test "--lit records what is tolerated, and fails on it only when told to" {
    { echo '; RUN: opt -passes=instcombine %s' && dropped_undef; } >test.ll
    run -0 --separate-stderr storeproof check --lit test.ll --out kept
    [[ ! $stderr && $(jq -r .harm kept/findings/*/finding.json) == tolerated ]]
    run -1 storeproof check --lit test.ll --fail-on tolerated
}

@test "a refutation of machine code has a harm" {
    overwrite f | ssa_file f.ssa
    storeproof opt f.ssa --passes lower >before.mach
    overwrite f | sed 's/i32 2/i32 3/' | ssa_file g.ssa
    storeproof opt g.ssa --passes lower >after.mach
    run -1 storeproof check before.mach after.mach --json
    json_holds 'map(.harm) == ["value"]'
}

@test "what is undecided gets one line with its reason, and what is proved none" {
    { remainder hard && overwrite same; } | ssa_file before.ssa
    { long_remainder hard && overwrite same; } | ssa_file after.ssa
    run -3 --separate-stderr storeproof check before.ssa after.ssa --timeout 0.1
    warns_once "1 of 2 checks not proved: 1 undecided ("
    warns_once "time"
    run -0 --separate-stderr storeproof check before.ssa after.ssa --function same
    [[ ! $stderr ]]
}

@test "optnone functions are not passed in silence" {
    llvm_overwrite f | sed 's/) {/) noinline optnone {/' >slow.ll
    run -3 --separate-stderr storeproof check slow.ll --target llvm:dse
    warns_once "optnone"
    run -0 --separate-stderr storeproof check slow.ll slow.ll
    warns_once "optnone"
}

@test "a function on one side only is not passed in silence" {
    { llvm_store src 1 && llvm_store tgt 1 && llvm_store tgt2 2; } >pairs.ll
    run -3 --separate-stderr storeproof check pairs.ll
    warns_once "@tgt2, since there is no @src2"
    llvm_store f 1 >one.ll
    { llvm_store f 1 && llvm_store g 1; } >two.ll
    run -2 storeproof check two.ll one.ll
    run -3 --separate-stderr storeproof check one.ll two.ll
    warns_once "@g"
    overwrite f | ssa_file one.ssa
    { overwrite f && overwrite g; } | ssa_file two.ssa
    run -3 --separate-stderr storeproof check one.ssa two.ssa
    warns_once "@g"
}

@test "a difference outside the functions is not passed in silence" {
    { echo '@g = global i32 1' && llvm_store f 1; } >before.ll
    sed 's/global i32 1/global i32 2/' before.ll >after.ll
    run -3 --separate-stderr storeproof check before.ll after.ll
    warns_once "@g"
    run -3 --separate-stderr storeproof check before.ll --target 'cmd-ll:sed "s/global i32 1/global i32 2/"'
    warns_once "@g"
    { cat before.ll && echo '@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @f, ptr null}]'; } >after.ll
    run -3 --separate-stderr storeproof check before.ll after.ll
    warns_once "global_ctors"
    run -0 storeproof check before.ll after.ll --function f
}

@test "--lit says which tests and RUN lines it leaves out" {
    { echo '; RUN: opt -passes=dse %s' && llvm_store f 1; } >good.ll
    printf '; RUN: opt -passes=globalopt %%s\n@g = global i8 0\n' >data.ll
    run -3 --separate-stderr storeproof check --lit .
    warns_once "data.ll, since it has no function"
    { echo '; RUN: sed s/i32/i8/ %s | opt -passes=gvn' && cat good.ll; } >partly.ll
    run -3 --separate-stderr storeproof check --lit partly.ll
    warns_once "other text"
    run -2 storeproof check --lit . --function misspelt
    says "@misspelt"
}

@test "a target that a command would ignore is refused" {
    overwrite f | ssa_file f.ssa
    run -2 storeproof opt f.ssa --check --target llvm:dse
    run -2 storeproof --target llvm:dse go build .
    says "no --target"
}
