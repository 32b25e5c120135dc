#!/usr/bin/env bats
# The commands on machine code, and on pipelines that end in it.

load ../support/common

write_pair() {
    cat >pair.mach <<'END'
mach 1 big
func @src {
  slot %spill size=8 align=8
  store64 [%spill], r1
  load32 r0, [%spill]
  ret r0
}
func @tgt {
  slot %spill size=8 align=8
  zext32 r0, r1
  ret r0
}
END
}

@test "a counterexample speaks in registers and instructions, and replays" {
    write_pair
    run -1 storeproof check pair.mach --out kept
    says 'r0 is 0x0 in before and 0x1 in after'
    says 'zext32 r0, r1'
    says 'r1 = 0x1'
    run -1 storeproof run --replay kept/findings/*
    says 'load32 r0, [%spill]'
    storeproof check pair.mach --json >result.json || true
    run -1 --separate-stderr storeproof run --replay result.json pair.mach --json
    json_holds '.[0].counterexample | .place == "r0" and .input.registers == {r1: "0x1"}'
}

@test "machine code is read as people save it" {
    write_pair
    printf '\xef\xbb\xbf' >SAVED.MACH
    sed 's/big/little/; s/  /\t/; s/$/\r/' pair.mach >>SAVED.MACH
    run -0 storeproof check SAVED.MACH
    run -0 storeproof check - <SAVED.MACH
    run -2 storeproof check pair.mach SAVED.MACH
    says 'differ in byte order'
    sed 's/mach 1/mach 2/' pair.mach >new.mach
    run -2 storeproof opt new.mach
    says 'new.mach:1: error: this is version 2'
    { echo 'mach 1' && echo 'func @f {' && yes ret | head -n 70000; } >long.mach
    run -2 storeproof run long.mach
    says 'long.mach:65539: error: a function is longer than the limit'
}

@test "opt rewrites and checks, and run interprets" {
    run -0 --separate-stderr storeproof opt "$ROOT/seeds/machine/clear-fields.mach" --check
    says 'clear [r1], 24 align=8'
    run -0 storeproof opt "$ROOT/seeds/machine/clear-fields.mach" --passes fuse-clear=1 --log
    says 'clear [r1+8], 16'
    says 'fuse-clear: join-clears'
    run -0 storeproof run "$ROOT/seeds/machine/copy-bytes.mach" 0x2000 0x1000 r2=0x1002 0x1000=cafe --json
    json_holds '.[0] | .end == "returned" and .writes == {"[0x2000]": "cafe"}'
    run -1 storeproof run "$ROOT/seeds/machine/clear-fields.mach" r1=4
    says 'not aligned'
}

@test "SSA is checked stage by stage down to the peepholes, and against its machine code" {
    run -0 storeproof check "$ROOT/seeds/covered-by-two.ssa" --target core:dse,lower,peepholes --json
    json_holds 'all(.verdict == "proved") and .[0].pass == "dse" and any(.pass == "lower") and .[-1].pass != "lower"'
    storeproof opt "$ROOT/seeds/machine/swap-in-a-loop.ssa" --passes lower -o swap.mach
    run -0 storeproof check "$ROOT/seeds/machine/swap-in-a-loop.ssa" swap.mach
    sed -i 's/store32/store16/' swap.mach
    run -1 storeproof check "$ROOT/seeds/machine/swap-in-a-loop.ssa" swap.mach
    run -2 storeproof opt swap.mach --passes dse
    says 'works on SSA'
    run -2 storeproof opt "$ROOT/seeds/covered-by-two.ssa" --passes copyprop
    says 'ahead of them'
}

@test "gen is repeatable, and a campaign proves what changes and resumes" {
    storeproof gen --emit mach --seed 3 --count 5 >made.mach
    storeproof gen --emit mach --seed 3 --count 5 | cmp - made.mach
    run -0 storeproof check made.mach --target core
    storeproof fuzz --target core:shiftprop --runs 30 --seed 1 --out campaign
    run -0 --separate-stderr storeproof fuzz --target core:shiftprop --runs 30 --out campaign --json
    json_holds '.[0] | .programs == 60 and .changed > 20 and .proved == .changed'
}

@test "a planted fault is found, reduced and rechecked" {
    export STOREPROOF_FAULT=copy-past-merge-point
    run -1 storeproof-faults fuzz --target core:copyprop --runs 256 --seed 1 --jobs 1 --out campaign
    run -0 cat campaign/findings/*/finding.json
    json_holds '.[0] | .pass == "copyprop" and .harm == "value" and .reduced and .instructions <= 6'
    run -1 storeproof-faults recheck campaign
    run -0 storeproof recheck campaign
    run -0 storeproof-faults reduce campaign/findings/*/input.mach --target core -o small.mach
    run -1 storeproof-faults check small.mach --target core:copyprop
    run -0 storeproof report campaign
    grep -q "input (what is not listed" campaign/report.html
}

@test "prove covers a peephole's rules, and shows a planted fault on a program" {
    run -0 storeproof prove load-hit-store --size 1
    says 'proved for all programs: forward-register'
    STOREPROOF_FAULT=reload-as-little-endian run -1 storeproof-faults prove load-hit-store --first --json
    jq --raw-output '.program // empty' <<<"$output" >shown.mach
    run -1 storeproof check shown.mach
}
