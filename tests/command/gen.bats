#!/usr/bin/env bats
# storeproof gen

load ../support/common

@test "gen prints the same valid file for the same seed" {
    storeproof gen --seed 7 --count 30 >a.ssa
    storeproof gen --seed 7 --count 30 | cmp - a.ssa
    storeproof gen --seed 8 --count 30 >b.ssa
    run -1 cmp -s a.ssa b.ssa
    run -0 --separate-stderr storeproof check a.ssa a.ssa --json
    json_holds 'length == 30 and all(.changed == false)'
}

@test "gen's first function does not depend on the count" {
    storeproof gen --seed 3 >one.ssa
    storeproof gen --seed 3 --count 5 >five.ssa
    run -0 --separate-stderr storeproof check one.ssa five.ssa --function f --json
    json_holds '.[0].changed == false'
}

@test "gen keeps to the machine and the features that it is given" {
    run -0 storeproof gen --count 40 --dialect llvm --byte-order big --pointer-bits 32 \
        --with volatile --without calls,heap --without copies
    says 'llvm big ptr=32'
    says volatile
    [[ $output != *'call '* && $output != *memcpy* ]]
}

emits_for() {
    needs_program "opt-$1"
    for seed in 1 2 3 4; do
        storeproof gen --seed "$seed" --count 100 --emit llvm --llvm-version "$1" >out.ll
        "opt-$1" -passes=verify -disable-output out.ll
    done
}

@test "LLVM 22 accepts what gen emits for it" {
    emits_for 22
}

@test "LLVM 16 accepts what gen emits for it" {
    emits_for 16
}

@test "dse and memcombine each fire on at least 30% of programs" {
    run -0 storeproof gen --stats --count 1000 --json
    json_holds 'map(select((.pass == "dse" or .pass == "memcombine") and .rule == null)) |
        length == 2 and all(.programs >= 300 and .of == 1000)'
}

@test "each pass fires on 5% of the programs aimed at it, and each of its rules fires" {
    passes=$(storeproof passes | grep -o '^[a-z-]*')
    for pass in $passes; do
        run -0 storeproof gen --stats --count 500 --passes "$pass" --json
        json_holds 'map(select(.pass)) | .[0].programs >= 25 and length > 1 and all(.programs > 0)'
    done
}

@test "gen --stats prints shares of features, shapes and rules" {
    run -0 storeproof gen --stats --count 50 --with loops --without heap
    says 'feature 100.00%  loops'
    says 'shape     0.00%  heap_block'
    says 'rule '
}

@test "gen refuses what it cannot do, with the reason" {
    run -2 storeproof gen --with loops,nonsense
    says 'no feature is named "nonsense"'
    run -2 storeproof gen --with loops --without loops
    says 'both name loops'
    run -2 storeproof gen --emit llvm --dialect go
    says 'go dialect'
    run -2 storeproof gen --count 1000000
    says 'at most'
    run -2 storeproof gen --count 0
    says '--count'
    run -2 storeproof gen --stats --passes nonsense
    says nonsense
}
