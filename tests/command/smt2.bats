#!/usr/bin/env bats
# `check --smt2`: the obligations of proofs, for a second solver.
# shellcheck disable=SC2154 # bats's `run` sets $stderr

load ../support/common
load ../support/programs

# NAME OP: stores `%x OP %y`.
plain() {
    printf 'func @%s(%%p: ptr, %%x: i8 [noundef], %%y: i8 [noundef]) {\n  %%r = %s %%x, %%y\n  store %%p, %%r\n  ret\n}\n' "$1" "$2"
}

# NAME: stores `%x + %y`, in a way that only a solver can tell.
roundabout() {
    cat <<END
func @$1(%p: ptr, %x: i8 [noundef], %y: i8 [noundef]) {
  %either = or %x, %y
  %both = and %x, %y
  %r = add %either, %both
  store %p, %r
  ret
}
END
}

# The files of the last run's record with this index.
files_of() {
    jq --raw-output --slurp ".[$1].smt2[]" <<<"$output"
}

@test "cvc5 confirms a proof, and satisfies the open goal of its wrong twin" {
    needs_program cvc5
    { plain src1 add && roundabout tgt1 && plain src2 xor && roundabout tgt2; } | ssa_file pairs.ssa
    run -1 --separate-stderr storeproof check pairs.ssa --json --smt2 new/queries
    json_holds 'map(.verdict) == ["proved", "refuted"] and (.[0].smt2 | length > 0)'
    json_holds '.[1].smt2 | length == 1 and (.[0] | test("^new/queries/src2-[0-9a-f]{16}-unproved.smt2$"))'
    while read -r query; do
        [[ $(head -n 1 "$query") == '; expect: unsat' && $(cvc5 --tlimit=20000 "$query") == unsat ]]
    done < <(files_of 0)
    [[ $(cvc5 --tlimit=20000 "$(files_of 1)") == sat ]]
    [[ $(find new/queries -type f | sort) == "$({ files_of 0 && files_of 1; } | sort)" ]]
}

@test "a pair whose answers the solver has cached gets its obligations too, under any workers" {
    for i in 1 2 3 4; do plain "src$i" add && roundabout "tgt$i"; done | ssa_file pairs.ssa
    run -0 storeproof check pairs.ssa --json --jobs 1 --smt2 one
    json_holds '.[3].queries == 0 and (map(.smt2 | length) | unique | length == 1 and .[0] > 0)'
    run -0 storeproof check pairs.ssa --jobs 3 --smt2 three
    says "in SMT-LIB, from three/src4-"
    diff -r one three
}

@test "identical functions leave no file, and a proof that asks Z3 nothing leaves its folds" {
    needs_program cvc5
    { overwrite src1 && overwrite tgt1 && overwrite src2 && overwrite tgt2 | without_first_store; } | ssa_file pairs.ssa
    run -0 storeproof check pairs.ssa --json --smt2 queries
    json_holds 'map([.changed, .queries, .smt2 != []]) == [[false, 0, false], [true, 0, true]]'
    query=$(files_of 1 | tail -n 1)
    grep -q 'a term is folded wrongly' "$query"
    [[ $(cvc5 --tlimit=20000 "$query") == unsat ]]
    # It is unsatisfiable by what its equations say, and not by its shape.
    [[ $(sed 's/(= /(distinct /g' "$query" | cvc5 --tlimit=20000 --lang smt2) == sat ]]
}

@test "any function's name stays inside the folder, and other files there stay too" {
    local long names
    long=$(printf 'n%.0s' {1..300})
    names=('"../up"' '"__/up"' '"-a b;"' "${long}1" "${long}2")
    for name in "${names[@]}"; do plain "$name" add; done | ssa_file before.ssa
    for name in "${names[@]}"; do roundabout "$name"; done | ssa_file after.ssa
    mkdir queries && echo mine >queries/mine.smt2
    run -0 storeproof check before.ssa after.ssa --json --smt2 queries
    json_holds 'map(.smt2[0]) | unique | length == 5 and all(test("^queries/[A-Za-z0-9_][A-Za-z0-9_.-]*$"))'
    [[ $(cat queries/mine.smt2) == mine && $(ls -A) == $'after.ssa\nbefore.ssa\nqueries' ]]
}

@test "both directions are written, and a proof under the loosenesses is marked" {
    needs_llvm
    { plain src add && roundabout tgt; } | ssa_file pair.ssa
    run -0 storeproof check pair.ssa --equivalent --json --smt2 queries
    json_holds '.[0].smt2 | any(test("[0-9a-f]-0001.smt2")) and any(endswith("-reversed-0001.smt2"))'
    cat >twice.ll <<END
define i8 @src(i8 %x, i8 %y) {
  %r = add i8 %x, %y
  ret i8 %r
}
define i8 @tgt(i8 %x, i8 %y) {
  %either = or i8 %x, %y
  %both = and i8 %x, %y
  %r = add i8 %either, %both
  ret i8 %r
}
END
    run --separate-stderr storeproof check twice.ll --json --timeout 2 --smt2 queries
    json_holds '.[0] | .otherwise == "proved" and (.smt2 | length > 1 and all(test("-(unproved|otherwise-[0-9]+).smt2$")))'
}

@test "a folder that cannot be written, and machine code, are refused" {
    { plain src add && roundabout tgt; } | ssa_file pair.ssa
    touch file
    run -2 storeproof check pair.ssa --smt2 file/under
    says "cannot make the folder"
    run -0 storeproof check pair.ssa --json --smt2 queries
    query=$(files_of 0 | head -n 1)
    rm "$query" && mkdir "$query"
    run -2 storeproof check pair.ssa --smt2 queries
    says "$query: error: cannot write"
    [[ -d $query && ! $(find queries -name '*.tmp') ]]
    run -2 storeproof check "$ROOT/seeds/overwritten.ssa" --target core:lower --smt2 queries
    says "does not apply to machine code"
}
