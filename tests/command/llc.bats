#!/usr/bin/env bats
# `--target llc:TRIPLE`: the back end's code against the interpreter.
# shellcheck disable=SC2154 # bats's `run` sets $stderr

load ../support/common
load ../support/faulty

setup() {
    needs_llvm
    for program in llc-22 clang-22 ld.lld-22; do needs_program $program; done
    [[ $(uname -m) == x86_64 ]] || needs_program qemu-x86_64
    cd "$BATS_TEST_TMPDIR" || return
}

# Writes ./llc, which edits its input with this sed script.
plant_llc() {
    printf '#!/bin/bash\nsed -E %q | llc-22 "$@"\n' "$1" >llc
    chmod +x llc
}

# One function for each way to go wrong, and the llc that gets each wrong.
write_faults() {
    cat >in.ll <<'END'
@device = global i32 0
declare void @look(ptr, i16)

define i32 @result(i32 %x) {
  %r = add i32 %x, 11
  ret i32 %r
}
define void @byte(ptr %p) {
  store i16 258, ptr %p, align 1
  ret void
}
define void @neighbour(ptr %p) {
  store i8 12, ptr %p, align 1
  %q = getelementptr i8, ptr %p, i64 2
  store i8 0, ptr %q, align 1
  ret void
}
define i8 @past_the_end(ptr %p) {
  %narrow = load i8, ptr %p, align 1
  ret i8 %narrow
}
define void @written_back(ptr %p) {
  store i8 0, ptr %p, align 1
  %hole = getelementptr i8, ptr %p, i64 1
  %q = getelementptr i8, ptr %p, i64 2
  store i8 13, ptr %q, align 1
  ret void
}
define void @callee(i16 %x) {
  %local = alloca i16
  store i16 14, ptr %local
  call void @look(ptr %local, i16 %x)
  ret void
}
define void @dropped(ptr %p) {
  store i32 0, ptr %p, align 4
  %unused = load volatile i32, ptr %p, align 4
  ret void
}
define void @repeated() {
  store volatile i32 15, ptr @device, align 4
  ret void
}
define { i100, <3 x i16> } @glued(<3 x i16> %v, i100 %x) {
  %w = sub <3 x i16> %v, <i16 1, i16 2, i16 16>
  %half = insertvalue { i100, <3 x i16> } poison, i100 %x, 0
  %r = insertvalue { i100, <3 x i16> } %half, <3 x i16> %w, 1
  ret { i100, <3 x i16> } %r
}
END
    plant_llc 's/%x, 11/%x, 12/; s/i16 258/i16 259/; s/store i8 12,/store i16 12,/; s/i16 14,/i16 1,/; s/i16 16>/i16 0>/
        s/%narrow = load i8(.*)/%wide = load volatile i16\1\n%narrow = trunc i16 %wide to i8/
        s/store i8 13.*/&\n%old = load volatile i8, ptr %hole\nstore volatile i8 %old, ptr %hole/
        s/%unused = load volatile/%unused = load/; s/store volatile i32 15.*/&\n&/'
}

# Checks that the stock llc passes for this machine, and that each planted fault is told.
tells_faults() {
    [[ $1 == x86_64 ]] || needs_program "qemu-$1"
    write_faults
    run --separate-stderr -3 storeproof check --json in.ll --target "llc:$1"
    json_holds 'length == 9 and all(.verdict == "unknown" and (.reason | contains("never proves")))'
    warns_once 'never proves'
    run --separate-stderr -1 storeproof check --json in.ll --target "llc:$1" --opt ./llc
    json_holds 'map({(.function): "\(.harm) \(.counterexample.kind)"}) | add == {
        result: "value result", byte: "value byte", neighbour: "value byte", past_the_end: "value exit",
        written_back: "race invented-write", callee: "value byte", dropped: "value event",
        repeated: "value event", glued: "value result"}'
}

@test "x86-64: wrong bytes, stray accesses and volatile ones are told, and nothing is proved" {
    tells_faults x86_64
}

@test "AArch64, under qemu" {
    tells_faults aarch64
}

@test "RISC-V, under qemu" {
    tells_faults riscv64
}

@test "s390x, which is big-endian, under qemu" {
    tells_faults s390x
}

@test "each kind of fault has a script that shows it until llc is fixed" {
    needs_program qemu-s390x
    write_faults
    for case in x86_64:{callee,written_back} s390x:{repeated,glued}; do
        rm -rf kept
        run -1 storeproof check in.ll --target "llc:${case%:*}" --opt ./llc --function "${case#*:}" --out kept
        findings_hold kept 'length == 1 and all(.shown)'
        run -1 sh kept/findings/*/reproduce.sh
        LLC=llc-22 run -0 sh kept/findings/*/reproduce.sh
    done
}

@test "real faults are refuted in the versions that have them" {
    for program in llc-16 llc-19 qemu-aarch64; do needs_program $program; done
    needs_program qemu-s390x
    for file in "$ROOT"/tests/cases/llc/*.ll; do
        IFS=';' read -r _ triple flags wrong _ <"$file"
        flags=${flags#*: }
        for version in 16 19 22; do
            echo "$file in $version"
            [[ $wrong == *" $version"* ]] && expected=1 || expected=3
            run "-$expected" storeproof check "$file" --target "llc:${triple#*: }" --opt llc-$version ${flags:+--opt-arg "$flags"}
        done
    done
}

@test "reduce names the pass, and keeps the fault" {
    sed 's/^  ret i64/  store i32 5, ptr %port\n  %more = add i64 %limit, 3\n&/' \
        "$ROOT/tests/cases/llc/volatile-load-made-conditional.ll" >in.ll
    run --separate-stderr -0 storeproof reduce --json in.ll --target llc:x86_64 -o small.ll
    json_holds '.[0] | (.pass | contains("cmov")) and .finished'
    run -1 grep -e store -e ' add ' small.ll
    run -1 storeproof check small.ll --target llc:x86_64
}

@test "a campaign finds a planted fault, and recheck, merge and report take its finding" {
    plant_llc 's/(store i16) -?[0-9]+, (ptr %p),/\1 77, \2,/'
    run --separate-stderr -1 storeproof fuzz --json --target llc:x86_64 --opt ./llc --runs 128 --seed 1 --jobs 1 --first --out c
    findings_hold c 'length == 1 and all(.shown and .reduced and .instructions <= 10 and .arch == "x86_64")'
    run -0 storeproof merge all c
    run -1 storeproof recheck all
    says 'still failing'
    run -0 storeproof recheck all --opt llc-22
    says 'fixed (only tested)'
    says 'never proves'
    XDG_STATE_HOME=$PWD/stranger run -2 storeproof recheck all --opt llc-22
    says 'add: --target llc:x86_64'
    run -0 storeproof report all
    grep -q 'store i16' all/report.html
}

@test "a campaign counts what it has only tested, and takes a baseline" {
    run --separate-stderr -0 storeproof fuzz --json --target llc:x86_64 --baseline llc-22 --runs 60 --seed 1 --jobs 1
    json_holds '.[0] | .programs == 60 and .tested > 45 and .proved == 0'
    [[ $stderr == *'only tested'* ]]
}

@test "a crash is a finding, and what cannot be run is unknown" {
    cat >in.ll <<'END'
define i128 @lacks(i128 %x) {
  %r = udiv i128 %x, 1000000007000000000009
  ret i128 %r
}
define void @outer() {
  call i128 @lacks(i128 1)
  ret void
}
define void @assembly() {
  call void asm sideeffect "ud2", ""()
  ret void
}
END
    run --separate-stderr -3 storeproof check --json in.ll --target llc:x86_64
    json_holds 'map(.reason | startswith("no input could be run")) == [true, true, true]'
    printf '#!/bin/sh\ncase $* in *-O0*) ;; *filetype*) kill -SEGV $$ ;; esac\nexec llc-22 "$@"\n' >llc
    chmod +x llc
    run -1 storeproof check in.ll --target llc:x86_64 --opt ./llc --out kept
    findings_hold kept 'all(.kind == "crash" and .shown)'
    run -0 sh kept/findings/*/reproduce.sh off
}

@test "bad usage and bad input get an error" {
    echo 'define void @f() { ret void }' >in.ll
    for case in 'llc:|cannot be run' 'llc|needs a triple' 'llc:mips|use llc:x86_64' 'llc:x86_64-apple-macosx|64-bit ELF'; do
        run -2 storeproof check in.ll --target "${case%|*}"
        says "${case#*|}"
    done
    run -2 storeproof check in.ll --target llc:x86_64 --opt-arg -no-such-flag
    says 'refuses this triple or these arguments'
    run -2 storeproof check in.ll --target llc:x86_64 --function g
    says 'no function @g'
    printf '; bad\ndefine void @f() {\n  wrong\n}\n' >in.ll
    run -2 storeproof check in.ll --target llc:x86_64
    says 'in.ll:3: error'
}
