#!/usr/bin/env bats
# `check` on given pairs: verdicts, exit statuses, output and limits.

load ../support/common
load ../support/programs

# Writes before.ssa, and after.ssa without the first store of each function.
drop_stores() {
    ssa_file before.ssa
    without_first_store <before.ssa >after.ssa
}

@test "a dead store's removal is proved, under either --encoding" {
    overwrite f | drop_stores
    for encoding in fast plain; do
        run -0 storeproof check before.ssa after.ssa --encoding "$encoding" --json
        json_holds 'length == 1 and (.[0] | .function == "f" and .verdict == "proved" and .changed and .seconds >= 0)'
    done
}

@test "a live store's removal is refuted, with its line" {
    read_between f | drop_stores
    run -1 storeproof check before.ssa after.ssa
    says "refuted  f"
    says "before.ssa:3"
    run -1 storeproof check before.ssa after.ssa --json
    json_holds '.[0] | .verdict == "refuted" and (.counterexample | has("input")) and (has("private") | not)'
}

@test "identical functions are proved, and not changed" {
    overwrite f | ssa_file f.ssa
    run -0 storeproof check f.ssa f.ssa --json
    json_holds '.[0] | .verdict == "proved" and .changed == false'
}

@test "one file pairs each src with its tgt" {
    {
        overwrite src && read_between src2 && overwrite srcs
        { read_between tgt2 && overwrite tgt; } | without_first_store
    } | ssa_file pairs.ssa
    run -1 storeproof check pairs.ssa --json
    json_holds 'map([.function, .verdict]) == [["src", "proved"], ["src2", "refuted"]]'
}

@test "--function picks one" {
    { read_between wrong && overwrite right; } | drop_stores
    run -0 storeproof check before.ssa after.ssa --function right --json
    json_holds 'map(.function) == ["right"]'
}

@test "--equivalent refutes what only refines" {
    ssa_file pair.ssa <<'END'
func @src(%p: ptr) {
  %unused: i8 = load %p
  ret
}
func @tgt(%p: ptr) {
  ret
}
END
    run -0 storeproof check pair.ssa
    run -1 storeproof check pair.ssa --equivalent --json
    json_holds '.[0].reversed'
}

@test "the output does not depend on --jobs" {
    for i in 1 2 3 4 5; do read_between "wrong$i" && overwrite "right$i"; done | drop_stores
    for jobs in 1 4; do
        run -1 --separate-stderr storeproof check before.ssa after.ssa --jobs "$jobs" --json
        jq -c '[.function, .verdict]' <<<"$output" >"order$jobs"
    done
    cmp order1 order4
    [[ $(head -n 2 order4 | tr -d '\n') == '["wrong1","refuted"]["right1","proved"]' ]]
}

@test "a check that runs out of time is unknown" {
    remainder hard | ssa_file before.ssa
    long_remainder hard | ssa_file after.ssa
    run -3 timeout 60 storeproof check before.ssa after.ssa --timeout 0.3 --json
    json_holds '.[0] | .verdict == "unknown" and (.reason | test("time"))'
}

@test "a check that runs out of memory is unknown, and the next goes on" {
    { remainder hard && overwrite same; } | ssa_file before.ssa
    { long_remainder hard && overwrite same; } | ssa_file after.ssa
    run -3 storeproof check before.ssa after.ssa --memory 16 --timeout 60 --jobs 1 --json
    json_holds '(.[0].reason | test("memory ran out")) and .[1].verdict == "proved"'
}

@test "a name stays text in JSON, and cannot steer the terminal" {
    overwrite '"a\22\1b[2J\ff"' | ssa_file odd.ssa
    run -0 storeproof check odd.ssa odd.ssa --json
    json_holds '.[0].function == "a\"\u001b[2J?"'
    run -0 storeproof check odd.ssa odd.ssa
    says 'a"\1b[2J'
}

@test "--out keeps a finding once, and its command replays it" {
    { read_between src && read_between tgt | without_first_store; } | ssa_file pair.ssa
    run -1 storeproof check pair.ssa --out "it's kept"
    run -1 storeproof check pair.ssa --out "it's kept"
    findings=("it's kept"/findings/*)
    [[ ${#findings[@]} == 1 ]]
    run -1 storeproof check "${findings[0]}"/{before,after}.ssa
    run -1 sh -c "$(jq -r .replay "${findings[0]}/finding.json")"
}

@test "a rewrite that relies on a callee's body is not refuted" {
    needs_llvm
    cat >before.ll <<'END'
define internal i8 @one() {
  ret i8 1
}
define i8 @f() {
  %r = call i8 @one()
  ret i8 %r
}
END
    sed '/call/d; s/%r/1/' before.ll >after.ll
    run storeproof check before.ll after.ll --function f
    [[ $status == 0 || $status == 3 ]]
}

@test "attributes on an op that gives them no meaning are not passed over" {
    printf '%s\n' 'ssa 1' 'func @src(%x: i8) -> i8 {' '%y = add %x, 1' 'ret %y' '}' \
        'func @tgt(%x: i8) -> i8 {' '%y: i8 [range=(0:1)] = add %x, 1' 'ret %y' '}' >"$BATS_TEST_TMPDIR/stray.ssa"
    run -3 storeproof check "$BATS_TEST_TMPDIR/stray.ssa"
    says 'attributes on an op'
}

@test "unsupported functions are the same only by a hash of their source" {
    write() {
        printf 'ssa 1\n' >"$BATS_TEST_TMPDIR/opaque.ssa"
        printf 'func @%s() unsupported="x" %s {\nunreachable\n}\n' src "$1" tgt "$2" >>"$BATS_TEST_TMPDIR/opaque.ssa"
    }
    write hash=1:2 hash=1:2
    run -0 storeproof check "$BATS_TEST_TMPDIR/opaque.ssa"
    write hash=1:2 hash=1:3
    run -3 storeproof check "$BATS_TEST_TMPDIR/opaque.ssa"
    write '' ''
    run -3 storeproof check "$BATS_TEST_TMPDIR/opaque.ssa"
}

# write_helper_pair ATTRIBUTES RESULT: before calls a helper that loads, and after returns RESULT.
write_helper_pair() {
    local helper="define internal i8 @get(ptr $1 %p) {"$'\n  %v = load i8, ptr %p\n  ret i8 %v\n}'
    local start=$'define i8 @f(ptr %p) {\n  store i8 7, ptr %p'
    printf '%s\n%s\n  %%r = call i8 @get(ptr %%p)\n  ret i8 %%r\n}\n' "$helper" "$start" >before.ll
    printf '%s\n%s\n  ret i8 %s\n}\n' "$helper" "$start" "$2" >after.ll
}

@test "runs go through an internal callee that promises nothing" {
    needs_llvm
    write_helper_pair '' 8
    run -1 storeproof check before.ll after.ll --function f --out kept
    says 'the result is 7 before, but 8 after'
    run -1 storeproof run --replay kept/findings/*
    write_helper_pair '' 7
    run -3 storeproof check before.ll after.ll --function f
    write_helper_pair 'align 2' 8
    run -3 storeproof check before.ll after.ll --function f
}
