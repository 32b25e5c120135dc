#!/usr/bin/env bats
# `check --lit`.

load ../support/common
load ../support/sources

setup() {
    needs_llvm
    cd "$BATS_TEST_TMPDIR" || return
}

@test "each different RUN line is checked once" {
    write_lit_test '; RUN: opt < %s -S '\\ '; RUN:   -passes="dse,verify<memoryssa>" 2>&1 | FileCheck %s' \
        "; RUN: opt -p dse %s -o %t && diff %t %t" '; RUN: opt -basic-aa -memcpyopt -S %s' \
        '; RUN: llvm-as < %s | opt -passes=sroa | opt -passes=dse' '; RUN: not opt -passes=gvn %s' \
        '; RUN: opt -passes=gvn %S/other.ll' '; RUN: llc -O2 < %s' | sed 's/$/\r/' >'tëst one.LL'
    run -3 storeproof check --lit . --json
    json_holds 'map([.run, .pass, .changed]) == [[1, "dse", true], [4, "memcpyopt", false],
        [5, "sroa", false], [5, "dse", true], [7, null, true]] and all(.source == "./tëst one.LL")'
}

@test "a RUN line's options reach opt, unless they could load or write something" {
    needs_program opt-22
    write_lit_test '; RUN: opt -passes=dse -dse-memoryssa-scanlimit=0 %s' \
        '; RUN: opt -passes=dse -load-pass-plugin=./x.so %s' '; RUN: opt -passes=unheard-of %s' \
        '; RUN: opt -passes=dse,dot-cfg -pass-remarks-output=remarks %s; touch ran' >test.ll
    run -3 storeproof check --lit test.ll --json
    json_holds 'map([.function, .verdict, .changed]) == [["f", "proved", false],
        ["*", "unknown", true], ["*", "unknown", true], ["f", "proved", true]]'
    [[ $(ls -A) == test.ll ]]
}

@test "a bad lit test costs the others nothing" {
    mkdir -p suite/Inputs suite/deeper
    echo '; RUN: opt -passes=dse %s' | tee suite/Inputs/part.ll >suite/bad.ll
    echo nonsense | tee -a suite/Inputs/part.ll suite/no-run.ll >>suite/bad.ll
    write_lit_test '; RUN: opt -passes=dse %s' >suite/deeper/good.ll
    run -2 storeproof check --lit suite
    says "suite/bad.ll:2: error:"
    says "tests: 1 checked, 1 skipped, 1 bad"
    run -2 storeproof check --lit suite/no-run.ll
    says "no RUN line"
    cat <(echo '; RUN: opt -passes=dse %s') "$ROOT/tests/cases/live/merge-swallows-volatile-store.ll" >wrong.ll
    run -1 storeproof check --lit suite - <wrong.ll
}

@test "a test that is optimized in a way that is not followed says so" {
    write_lit_test '; RUN: sed s/i8/i16/ %s | opt -passes=dse' >edited.ll
    write_lit_test '; DEFINE: %{run} = opt -passes=dse %s' '; RUN: %{run}' >defined.ll
    write_lit_test '; RUN: %if x86 %{ opt -O2 %s %}' >guarded.ll
    write_lit_test '; RUN: not opt -passes=dse %s' '; RUN: llc -O2 %s' >other.ll
    run -3 storeproof check --lit . --json
    json_holds 'map([.source, .function, .verdict]) == [["./defined.ll", "*", "unknown"],
        ["./edited.ll", "*", "unknown"], ["./guarded.ll", "*", "unknown"]]'
}

@test "the features that opt's arguments name are no change of a pass" {
    needs_program opt-22
    write_lit_test '; RUN: opt -passes=dse -mtriple=x86_64 -mattr=+bmi %s' >test.ll
    run -0 storeproof check --lit test.ll
}
