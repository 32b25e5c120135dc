#!/usr/bin/env bats
# `storeproof prove`, on the real definitions and on faulty ones.

load ../support/common

with_fault() {
    STOREPROOF_FAULT=$1 "$STOREPROOF-faults" "${@:2}"
}

@test "every obligation is as it should be, and every rule and op has one" {
    run -0 storeproof prove --json --size 2
    json_holds 'all(.verdict == if .kind == "small" then "bounded" else "proved" end)'
    # A reason would name a rule that fires on no small program.
    json_holds 'map(select(.kind == "small")) | length >= 39 and all(.changed > 0 and .reason == null)'
    json_holds 'map(select(.kind == "needed")) | length > 100 and all(.counterexample)'
    local ops walk
    ops=$(grep -c '^SP_OP(' "$ROOT/core/ir/ops.def")
    for walk in dse dse-global dead-locals; do
        json_holds "map(select(.pass == \"$walk\" and .rule == \"walk\") | .op // empty) | unique | length == $ops"
    done
}

@test "a pass without claims is not called proved" {
    run -0 storeproof prove cse
    says "proved for all programs: nothing"
    says "checked up to 3 statements"
    says "trusted on larger programs: the whole pass"
}

@test "a fault in a definition is refuted, with a program that check refutes" {
    local row fault pass rule
    for row in "cover-one-short dse remove-covered" "load-ignored dse walk" \
        "address-in-call-ignored dead-locals remove-writes" "piece-keeps-alignment store-split split-store"; do
        read -r fault pass rule <<<"$row"
        run -1 with_fault "$fault" prove "$pass" --first --json
        json_holds "last | .verdict == \"refuted\" and .rule == \"$rule\""
        jq --raw-output '.program // empty' <<<"$output" >pair.ssa
        run -1 storeproof check pair.ssa
        says refuted
    done
}

@test "each planted fault still fits the rules, and the product has none" {
    run -0 with_fault list
    ((${#lines[@]} >= 40))
    local fault pass
    for row in "${lines[@]}"; do
        read -r fault pass <<<"$row"
        [[ $pass != fuse-* && $pass != load-hit-store ]] || pass=lower,$pass
        with_fault "$fault" opt "$ROOT/seeds/overwritten.ssa" --passes "$pass" >/dev/null
    done
    run -2 with_fault no-such-fault passes
    run -1 with_fault forward-as-little-endian opt "$ROOT/seeds/first-byte.ssa" --passes all --check
    STOREPROOF_FAULT=forward-as-little-endian storeproof opt "$ROOT/seeds/first-byte.ssa" --passes all --check
}

@test "a second solver agrees with the scripts" {
    needs_program cvc5
    run -0 storeproof prove store-retype --smt2 queries/new --json
    json_holds 'map(select(.kind == "sound")) | length > 0 and all(.smt2)'
    local query expected
    for query in queries/new/*.smt2; do
        read -r _ _ expected <"$query"
        [[ $(cvc5 "$query") == "$expected" ]]
    done
}

@test "bad usage of prove is refused" {
    run -2 storeproof prove nonesuch
    says "no pass \`nonesuch\`"
    run -2 storeproof prove --size 9
    touch file
    run -2 storeproof prove store-retype --smt2 file/under
}
