#!/usr/bin/env bats
# Generated C, and Clang as a target.
load ../support/common

needs_clang() {
    needs_llvm
    needs_program clang-22
}

# LLVM 22's MemCpyOpt drops the memmove.
dropped_memmove() {
    cat <<'END'
int spare;

__attribute__((weak)) void restart(char *p) {
    spare = 1;
    __builtin_memset(p, 0, 24);
    __builtin_memmove(p, p + 1, 24);
}

int main(void) {
    char bytes[25] = {[24] = 7};
    restart(bytes);
    return bytes[23];
}
END
}

@test "gen gives the same C for the same seed, and it runs" {
    storeproof gen --emit c --seed 5 --count 20 >a.c
    storeproof gen --emit c --seed 5 --count 20 | cmp - a.c
    run -1 cmp a.c <(storeproof gen --emit c --seed 6 --count 20)
    gcc -w a.c
    run -0 ./a.out
    ((${#lines[@]} == 80))
}

# GCC evaluates a call's arguments from the right, and Clang from the left.
@test "the generator gives the same C whichever compiler has built it" {
    needs_program clang-22
    cat >main.c <<'END'
#include <stdio.h>
#include "bridge/c/generate/generate.h"
int main(void) { fputs(sp_c_sample(&(sp_arena){0}, 5, 2000), stdout); }
END
    clang-22 -D_GNU_SOURCE -I"$ROOT" main.c "$ROOT"/core/base/{arena,format}.c \
        "$ROOT"/bridge/{source/text,c/{types,part,program,driver,inputs,generate/*}}.c
    storeproof gen --emit c --seed 5 --count 2000 | cmp - <(./a.out)
}

@test "each of GCC's memory passes changes a fair share of the functions" {
    storeproof gen --emit c --seed 1 --count 500 >a.c
    run -0 "$ROOT/tests/support/gcc-firings" gcc <a.c
    declare -A least=([dse]=200 [store-merging]=50 [sra]=50 [fre]=150 [pre]=40 [lim]=10 [sink]=5
        [cselim]=5 [ldist]=4 [strlen]=5)
    ((${#lines[@]} == ${#least[@]}))
    while read -r pass count; do
        ((count >= least[$pass])) || says "$pass ${least[$pass]} or more"
    done <<<"$output"
}

@test "check takes a C file for Clang, and names the pass and the line" {
    needs_clang
    dropped_memmove >'a "b".c'
    run -1 storeproof check --json --target clang 'a "b".c'
    json_holds 'map(select(.verdict == "refuted")) | length == 1 and
        (.[0] | .pass == "memcpyopt" and .function == "restart" and .file == "a \"b\".c" and .line == 3)'
    run -0 storeproof check --json --target clang:sroa 'a "b".c'
    json_holds 'length > 0 and all(.pass == "sroa" and .verdict == "proved")'
}

@test "what Clang cannot take is refused" {
    needs_clang
    echo 'int f(void) { return missing; }' >a.c
    run -2 storeproof check --target clang a.c
    says "a.c:1:22: error: use of undeclared identifier"
    run -2 storeproof check --target clang:dse,dze a.c
    says "\`dze\` is no function or loop pass"
    run -2 storeproof check --target clang --opt true a.c
    says "is not Clang"
    run -2 storeproof check --target clang --opt clang-22 --opt-arg -O0 a.c
    says "does not show its passes"
}

@test "reduce leaves a C program that Clang gets wrong" {
    needs_clang
    dropped_memmove >big.c
    run --separate-stderr -0 storeproof reduce --json --target clang:memcpyopt big.c -o small.c
    json_holds '.[0] | .shown and .output != .right_output'
    run -1 grep spare small.c
}

@test "a campaign on Clang proves its programs, finds a fault in its corpus, and rechecks that" {
    needs_clang
    mkdir corpus
    dropped_memmove >corpus/a.c
    run --separate-stderr -1 storeproof fuzz --json --target clang:memcpyopt,dse --jobs 1 --seed 1 \
        --runs 40 --corpus corpus --out c
    json_holds '.[0] | .programs >= 40 and .proved >= 5 and .rejected == 0'
    output=$(jq -c . c/findings/memcpyopt-*/finding.json) json_holds 'any(.shown and .harm == "value")'
    shown=$(dirname "$(grep -l '"shown": true' c/findings/*/finding.json | head -1)")
    run -1 sh "$shown/reproduce.sh"
    run -0 sh "$shown/reproduce.sh" off
    run -1 storeproof recheck c
    says "still failing"
}
