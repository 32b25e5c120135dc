#!/usr/bin/env bats
# `storeproof run`, and replaying counterexamples.

load ../support/common

copier() {
    cat >copy.ssa <<'END'
ssa 1
global @log function external
func @copy(%to: ptr, %from: ptr, %n: i64) -> i8 {
  memcpy %to, %from, %n
  %first: i8 = load %to
  call @log, %first
  ret %first
}
END
}

wrong_pair() {
    cat >pair.ssa <<'END'
ssa 1
func @src(%p: ptr, %q: ptr) -> i8 {
  store %p, i8 1
  store %q, i8 2
  %v: i8 = load %p
  ret %v
}
func @tgt(%p: ptr, %q: ptr) -> i8 {
  store %p, i8 1
  store %q, i8 2
  ret i8 1
}
END
}

@test "run prints the events, the bytes written and the result" {
    copier
    run -0 storeproof run copy.ssa a+4 a=0a0b0c 3
    [ "$output" = $'call @log 10\nwrote %from+4: 0a 0b 0c\nreturns 10' ]
    run -0 storeproof run copy.ssa a b=ff 1 --json
    json_holds '.[0] | .end == "returned" and .result == ["255"]'
    run -0 storeproof run --trace copy.ssa a b=07 1
    says "5  %first = load %to  -> 7"
}

@test "undefined behaviour has its line and status 1" {
    copier
    run -1 storeproof run copy.ssa a+1 a 2
    says "is undefined at line 4: the copy's ranges overlap"
    run -1 storeproof run copy.ssa null a 1
    says "the pointer is null"
    run -1 storeproof run copy.ssa -- a b -1
    says "out of bounds"
}

@test "an endless run stops with status 3" {
    printf 'ssa 1\nfunc @f() {\n  jump a\na:\n  jump a\n}\n' >loop.ssa
    run -3 storeproof run loop.ssa --steps 100
    says "it runs too long"
}

@test "bad arguments are refused" {
    copier
    run -2 storeproof run copy.ssa a b 1 2
    says "@copy takes 3 arguments, not 4"
    run -2 storeproof run copy.ssa a b 0x10000000000000000
    says "is not an integer of 64 bits"
    run -2 storeproof run copy.ssa a=1 b 1
    says "is not a pointer of 64 bits"
    run -2 storeproof run copy.ssa @missing
    says "is not a pointer"
    wrong_pair
    run -2 storeproof run pair.ssa
    says "choose one with --function"
    run -2 storeproof run
}

@test "a kept finding replays step by step" {
    wrong_pair
    run -1 storeproof check pair.ssa --out kept
    run -1 storeproof run --replay kept/findings/*
    says "%v = load %p  -> 2"
    says "the result is 2 before, but 1 after"
    says "%q = %p"
}

@test "the JSON of a check replays, and no longer does once the pair is fixed" {
    wrong_pair
    storeproof check pair.ssa --json >result.json || true
    run -1 --separate-stderr storeproof run --replay result.json pair.ssa --json
    json_holds '.[0].counterexample | .kind == "result" and .before.value == "2"'
    sed -i 's/ret i8 1/%v: i8 = load %p\n  ret %v/' pair.ssa
    run -3 storeproof run --replay result.json pair.ssa
    says "no difference"
}

@test "a numbered pair replays, from JSON as people save it" {
    wrong_pair
    sed -i 's/@src/@src_2/; s/@tgt/@tgt_2/' pair.ssa
    { printf '\xef\xbb\xbf{"verdict": "proved"}\n' && storeproof check pair.ssa --json | jq .; } >result.json
    run -1 storeproof run --replay result.json pair.ssa
    run -2 storeproof run --replay result.json
    says 'name the files that were checked'
    sed -i '4s/"/'"'"'/' result.json
    run -2 storeproof run --replay result.json pair.ssa
    says 'result.json:4: error:'
}

@test "a damaged counterexample is refused" {
    wrong_pair
    storeproof check pair.ssa --json >result.json || true
    jq -c '.counterexample.input.args[0].kind = "nonsense"' result.json >bad.json
    run -2 storeproof run --replay bad.json pair.ssa
    says 'bad "kind"'
    jq -c '.counterexample.input.version = 99' result.json >bad.json
    run -2 storeproof run --replay bad.json pair.ssa
    says "format version"
    echo '{"verdict": "proved"}' >bad.json
    run -2 storeproof run --replay bad.json pair.ssa
    says "holds no counterexample"
    run -2 storeproof run --replay nowhere
}

@test "run takes an uninitialised argument" {
    printf 'ssa 1\nfunc @f(%%x: i8 [noundef]) {\n  ret\n}\n' >defined.ssa
    run -0 storeproof run defined.ssa 3
    run -1 storeproof run defined.ssa undef
    [[ $output == *noundef* ]]
}

@test "a counterexample says its harm, and its replay says the same" {
    local name harm file
    while read -r name harm; do
        file=$BATS_TEST_DIRNAME/../cases/verdicts/$name.ll
        echo "$name"
        run -1 storeproof check "$file"
        [[ $output == *"  harm: $harm"* ]]
        storeproof check "$file" --json >result.json || true
        run -1 storeproof run --replay result.json "$file"
        [[ $output == *"  harm: $harm"* ]]
    done <<'END'
bad-alignment-allocation value
free-of-unnamed-family value
unnamed-addr-distinct value
absolute-symbol-null value
catch-all-to-cleanup value
prefix-data-read value
setjmp-heap-store value
addrspacecast-rebased undefined
byval-type-changed undefined
target-mem-narrowed undefined
access-group-swapped undefined
byval-dropped-at-call undefined
inrange-added undefined
store-after-stackrestore undefined
store-captures-violated undefined
tail-reads-varargs undefined
byval-written-in-readonly undefined
malloc-nonnull-new undefined
promise-added undefined
tbaa-added-to-call undefined
tbaa-struct-new-tag undefined
uninit-memory-gains-noundef undefined
convergent-sunk race
plain-reload-after-release race
plain-store-ahead-of-atomic race
nan-bits-repeated tolerated (nan-bits
undef-input-doubled tolerated (undef-used-twice
undef-urem-cut tolerated (undef-used-twice
saturation-expanded-undef tolerated (undef-used-twice
END
}
