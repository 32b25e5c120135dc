#!/usr/bin/env bats
# The late passes and the analyses, through the command.

load ../support/common

@test "access-summary recovers dimensions, and tells a certain write from a possible one" {
    run -0 storeproof opt "$ROOT/seeds/clear-a-matrix.ssa" --passes access-summary
    says 'clear-a-matrix.ssa:20: @clear: access-summary: must-write: %a[i0][i1] in [*][%m] x 4, size 4'
    ((${#lines[@]} == 1))
    sed 's/mul %i, %m/mul %i, 100/; s/slt %j, %m/slt %j, 100/; s/add %row, %j/add %row, %j\n  %late = add %index, 101/; s/mul %index/mul %late/' \
        "$ROOT/seeds/clear-a-matrix.ssa" >fixed.ssa
    run -0 storeproof opt fixed.ssa --passes access-summary --json
    json_holds '.[0] | .subscripts == ["i0 + 1", "i1 + 1"] and .dimensions == ["*", "100"] and .unit == 4'
    run -0 storeproof opt "$ROOT/seeds/scatter.ssa" --passes access-summary --json
    json_holds 'map([.kind, .base, .subscripts]) == [["read", "%indices", ["i0"]], ["may-write", "%a", []]]'
}

@test "reports go ahead of a program as comments" {
    storeproof opt "$ROOT/seeds/float-bits-reloaded.ssa" --passes type-puns,trim >out.ssa
    grep -q '^; .*:7: @bits_of: type-puns: pun: it loads i32 where line 6 stored f32$' out.ssa
    run -0 storeproof run out.ssa 0
    run -2 storeproof opt out.ssa --passes trim --json
}

@test "drop-store is refuted unless its store is dead" {
    local seed=$ROOT/seeds/one-dead-one-live.ssa
    run -0 storeproof opt "$seed" --passes drop-store --json
    json_holds 'map([.number, .line]) == [[1, 5], [2, 6]]'
    run -0 storeproof check "$seed" --target core:drop-store=1 --json
    json_holds '.[0] | .verdict == "proved" and .changed'
    run -1 storeproof check "$seed" --target core:drop-store=2
    run -0 storeproof check "$seed" --target core:drop-store=3 --json
    json_holds '.[0].changed == false'
}

@test "an access that no intrinsic can do is an error with its place" {
    sed 's/align=4/align=2/' "$ROOT/seeds/published-float.ssa" >bad.ssa
    run -2 storeproof opt bad.ssa --passes lower-atomics -o out.ssa
    says "bad.ssa:5: error: lower-atomics"
    says "its alignment is 2, and its size 4"
    [[ ! -e out.ssa ]]
    run -3 storeproof check bad.ssa --target core:lower-atomics
    says "has no intrinsic"
}

@test "after store-checks an access out of bounds panics" {
    run -1 storeproof run "$ROOT/seeds/unchecked-index.ssa" 7
    says "out of bounds"
    storeproof opt "$ROOT/seeds/unchecked-index.ssa" --passes store-checks -o checked.ssa
    run -0 storeproof run checked.ssa 7
    says "panics"
    run -0 storeproof run checked.ssa 6
    says "returns"
    run -0 storeproof check "$ROOT/seeds/unchecked-index.ssa" checked.ssa
}

@test "a counterexample gives the counts, and its finding replays" {
    sed '/ref.retain/d' "$ROOT/seeds/retained-early.ssa" >after.ssa
    run -1 storeproof check "$ROOT/seeds/retained-early.ssa" after.ssa --out kept
    says "sees the reference count of"
    says "with a reference count of"
    run -1 storeproof run --replay kept/findings/*
    says "sees the reference count of"
}

@test "the collector's rules are checked in LLVM's IR too" {
    needs_llvm
    cat >julia.ll <<'END'
define void @f(ptr %p, ptr %slot) {
  %d = addrspacecast ptr %p to ptr addrspace(11)
  %field = getelementptr i8, ptr addrspace(11) %d, i64 8
  store i64 1, ptr addrspace(11) %field
  store ptr addrspace(11) %field, ptr %slot
  ret void
}
END
    run -0 storeproof opt julia.ll --passes gc-invariants --json
    json_holds 'map(.kind) == ["stores-derived"]'
}

@test "the late pipeline is proved rewrite by rewrite, and its result can be read" {
    storeproof gen --seed 3 --count 6 --size 8 --passes late --without loops >in.ssa
    run -0 storeproof opt in.ssa --passes late --check --json --timeout 120 -o out.ssa
    json_holds 'map(.pass) | unique | length >= 6'
    run -0 storeproof opt out.ssa --passes store-checks,lower-atomics,resched-checks --log -o again.ssa
    [[ -z $output ]]
}

@test "faults in the code of a pass and of an analysis are found and reduced" {
    local row fault pass kind
    for row in "negation-ignored shortcircuit miscompile" "arithmetic-spares-flags flag-remat invalid" \
        "only-first-byte-compared type-puns invalid"; do
        read -r fault pass kind <<<"$row"
        STOREPROOF_FAULT=$fault run -1 "$STOREPROOF-faults" fuzz --target "core:$pass" --first \
            --time 60 --seed 1 --jobs 1 --out "$fault"
        [[ $(jq --raw-output .kind "$fault"/findings/*/finding.json) == "$kind" ]]
        (($(grep -c '^  ' "$fault"/findings/*/before.ssa) <= 12))
    done
}
