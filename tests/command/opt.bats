#!/usr/bin/env bats
# `storeproof opt` and `storeproof passes`, and the details of what the passes make.

load ../support/common

optimize() {
    run -0 storeproof opt "$ROOT/seeds/$1.ssa" --passes "$2,copyelim,deadcode"
}

@test "passes lists each pass, name first" {
    run -0 storeproof passes
    ((${#lines[@]} == 43))
    [[ ${lines[0]} == "dse "* ]]
    run -0 storeproof passes --json
    json_holds 'all(.rules | length > 0)'
}

@test "opt prints a program that reads back and refines the original" {
    storeproof opt "$ROOT/seeds/covered-by-two.ssa" >after.ssa
    [[ $(grep -c store after.ssa) == 2 ]]
    run -0 storeproof check "$ROOT/seeds/covered-by-two.ssa" after.ssa --json
    json_holds 'all(.verdict == "proved" and .changed)'
}

@test "--check reports each rewrite apart from the program, and --log lists them" {
    run -0 --separate-stderr storeproof opt "$ROOT/seeds/overwritten.ssa" --check --log
    [[ ${lines[0]} == "ssa 1"* ]]
    # shellcheck disable=SC2154 # bats sets it
    [[ $stderr == *proved* && $stderr == *"overwritten.ssa:5: @overwritten: dse: remove-covered"* ]]
    run -0 storeproof opt "$ROOT/seeds/overwritten.ssa" --passes dse --check --json -o after.ssa
    json_holds 'map([.pass, .rule, .verdict]) == [["dse", "remove-covered", "proved"]]'
    grep -q 'func @overwritten' after.ssa
}

@test "a trim lowers the alignment" {
    optimize zeroed-then-set dse
    says ", 0, 20 align=4"
}

@test "a merged copy is bytewise only where there is poison" {
    optimize copy-two-fields memcombine
    says "memmove %to, %from, 8 align=4 source_align=4"
    sed 's/ssa 1 llvm/ssa 1 go/' "$ROOT/seeds/copy-two-fields.ssa" >go.ssa
    run -0 storeproof opt go.ssa
    says "i64 = load %from align=4"
}

@test "a formed copy may overlap unless its ends are known apart" {
    optimize assign-struct memcpy-form
    says "memmove %to, %from, 16 align=8 source_align=8"
    sed 's/%to: ptr/& [noalias]/' "$ROOT/seeds/assign-struct.ssa" >apart.ssa
    run -0 storeproof opt apart.ssa --passes memcpy-form
    says "memcpy %to, %from"
}

@test "split and retyped stores keep their hints" {
    optimize store-fields store-split
    [[ $(grep nontemporal <<<"$output" | grep -o 'align=.' | xargs) == "align=8 align=4 align=2" ]]
    optimize store-float-bits store-retype
    grep 'store %p, %f' <<<"$output" | grep align=4 | grep nontemporal | grep -q 'type=!'
}

@test "a merged load stays behind each nil check" {
    sed 's/^  %b: i8 = load/  %checked = nilcheck %next\n&/' "$ROOT/seeds/get-little-endian.ssa" >checked.ssa
    run -0 storeproof opt checked.ssa
    [[ $output == *nilcheck*"i16 = load"* ]]
}

@test "bad usage of opt is refused" {
    run -2 storeproof opt "$ROOT/seeds/reload.ssa" --passes dse,nonesuch
    says "no pass \`nonesuch\`"
    run -2 storeproof opt "$ROOT/seeds/reload.ssa" --passes dse=many
    run -2 storeproof opt "$ROOT/seeds/reload.ssa" --function nonesuch
    run -2 storeproof opt "$ROOT/seeds/reload.ssa" --json
    run -2 storeproof opt missing.ssa
    says missing.ssa
}
