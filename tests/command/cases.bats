#!/usr/bin/env bats
# Pairs in LLVM's IR whose right verdicts are known. tests/cases/README.md describes them.

load ../support/common

CASES=$ROOT/tests/cases

# Prints the rows of `score` for the cases that open.txt lists, or with -v for the others.
score_part() {
    {
        head -n 1 "$CASES/$1/index.tsv"
        tail -n +2 "$CASES/$1/index.tsv" | grep "${@:2}" -wFf <(sed -n "s,^$1/\([^ ]*\) .*,\1,p" "$CASES/open.txt") || true
    } >index.tsv
    STOREPROOF=$STOREPROOF "$ROOT/tests/support/score" .
}

# Each case must be right. One that open.txt lists gets less time, and must only not be wrong.
all_right() {
    needs_llvm
    ln -s "$CASES/$1"/*.ll .
    LIMIT=30 score_part "$1" -v >sure
    LIMIT=1 score_part "$1" >open
    [[ $(cat sure open | wc -l) -eq $(find . -name '*.ll' | wc -l) ]]
    ! { grep -v '^right' sure || grep -vE '^(right|open)' open; }
}

@test "each rule of the LangRef proves a rewrite and refutes its wrong twin" {
    all_right semantics
}

@test "reported miscompilations are refuted and their repairs proved" {
    all_right reported
}

@test "the traps for a natural checker are avoided" {
    all_right traps
}

none_wrong() {
    needs_llvm
    STOREPROOF=$STOREPROOF "$ROOT/tests/support/score" "$CASES/$1" >scores
    [[ $(wc -l <scores) -eq $(find "$CASES/$1" -name '*.ll' | wc -l) ]]
    run -1 grep -vE '^(right|open)' scores
}

@test "no pair that needs a caller, a thread or an undef input is misjudged" {
    LIMIT=5 none_wrong verdicts
}

@test "no fault that runs miss is proved" {
    LIMIT=1 none_wrong guarded
}

# A live case's first line reads "; pass: PASSES; wrong in: VERSIONS; right in: VERSIONS".
judges_release() {
    needs_llvm
    local version=$1 failed=0 file passes wrong right
    shift
    for file in "$CASES"/live/*.ll; do
        IFS=';' read -r _ passes wrong right <"$file"
        [[ "$wrong$right " == *" $version "* ]] || continue
        local expected=0 got=0
        [[ "$wrong " != *" $version "* ]] || expected=1
        storeproof check "$file" --target "llvm:${passes##* }" "$@" >/dev/null || got=$?
        ((got == expected)) && continue
        ((got == 3)) && grep -q "^live/${file##*/} " "$CASES/open.txt" && continue
        echo "${file##*/}: status $got, not $expected"
        failed=1
    done
    ((!failed))
}

@test "LLVM 22 is refuted just where it is known to miscompile" {
    judges_release 22
}

@test "LLVM 19 is refuted just where it is known to miscompile" {
    needs_program opt-19
    judges_release 19 --opt "$(command -v opt-19)"
}

@test "LLVM 16 is refuted just where it is known to miscompile" {
    needs_program opt-16
    judges_release 16 --opt "$(command -v opt-16)"
}
