#!/usr/bin/env bats
# `storeproof reduce`. The faults are those of small filter commands, and one of LLVM 22's.

load ../support/common

# Its fault shows only if the store of 77 runs and is not overwritten.
padded_ssa() {
    cat >big.ssa <<'END'
ssa 1
global @note function external
func @other(%p: ptr) {
  store %p, i8 5
  ret
}
func @f(%p: ptr [noundef], %q: ptr, %n: i32 [noundef]) -> i32 {
entry:
  %old: i32 = load %q align=4
  %sum = add %old, %n nsw
  call @note, %sum
  %c = cmp eq %n, 1234
  branch %c, rare, done
rare:
  %r = ptradd %p, 40 inbounds
  store %r, i8 77
  jump done
done:
  store %q, %sum align=4
  ret %sum
}
END
}

padded_ll() {
    cat >big.ll <<'END'
target triple = "x86_64-unknown-linux-gnu"
@unused = global i32 0
declare void @note(i32)
define void @other(ptr %0) {
  store i8 5, ptr %0
  ret void
}
define i32 @f(ptr noundef %0, i32 %1) {
  %3 = add nsw i32 %1, 3 ; a comment
  switch i32 %1, label %5 [
    i32 9, label %4
  ]
4:
  store i64 0, ptr %0, align 8
  store volatile i16 3, ptr %0, align 2
  br label %5
5:
  %6 = phi i32 [ %3, %2 ], [ 0, %4 ]
  call void @note(i32 %6)
  ret i32 %6
}
END
}

@test "a miscompilation shrinks to the store at fault, and still fails" {
    padded_ssa
    run -0 storeproof reduce big.ssa --target 'cmd:sed /i8.77/d' -o small.ssa --json
    json_holds '.[0] | .kind == "miscompile" and .instructions == 2 and .finished'
    run -1 storeproof check small.ssa --target 'cmd:sed /i8.77/d'
}

@test "a fault that needs a block to end in a jump still shrinks" {
    printf '%s\n' 'ssa 1' 'func @f(%p: ptr, %q: ptr) {' 'entry:' '  store %q, i16 1' '  store %q, i32 2' \
        '  jump next' 'next:' '  store %p, i8 77' '  ret' '}' >big.ssa
    run -0 storeproof reduce big.ssa --target 'cmd:sed /jump/,/ret/{/i8.77/d}' -o small.ssa
    grep -q jump small.ssa
    [ "$(grep -c store small.ssa)" -eq 1 ]
}

@test "a crash keeps its message" {
    padded_ssa
    # shellcheck disable=SC2016 # the target's own shell expands it
    local crasher='cmd:text=$(cat); case $text in *nsw*) echo "ERROR: no nsw" >&2; exit 7;; *" add "*) echo "ERROR: other" >&2; exit 8;; esac; echo "$text"'
    run -0 storeproof reduce big.ssa --target "$crasher" -o small.ssa
    says "crash in command"
    grep -q nsw small.ssa
    run ! grep -q 'branch\|@other' small.ssa
}

@test "a finding names its own target, and is left as it was" {
    padded_ssa
    run -1 storeproof check big.ssa --target 'cmd:sed /i8.77/d' --out kept
    cp -r kept copy
    run -0 --separate-stderr storeproof reduce kept/findings/*
    [ "$(grep -c '^  ' <<<"$output")" -le 3 ]
    says "77"
    diff -r kept copy
}

@test "without a fault, or a target, nothing is written" {
    padded_ssa
    run -2 storeproof reduce big.ssa --target cmd:cat -o small.ssa
    says "nothing to reduce"
    run -2 storeproof reduce big.ssa -o small.ssa
    says "needs --target"
    run -2 storeproof reduce big.ssa --target core --emit lit -o small.ssa
    says "llvm:PASSES"
    run -2 storeproof reduce big.ssa --target core --function absent -o small.ssa
    says "no function @absent"
    [ ! -e small.ssa ]
}

@test "an LLVM pipeline is narrowed to one pass, with a command that shows the fault" {
    needs_llvm
    padded_ll
    run -0 storeproof reduce big.ll --target llvm:instsimplify,dse,adce -o "it's.ll"
    says "miscompile in dse: 10 instructions reduced to 3"
    says "opt -passes=dse -S 'it'\\''s.ll'"
    run -1 storeproof check "it's.ll" --target llvm:dse
}

@test "a lit test fails under the faulty pass, and passes without it" {
    needs_llvm
    needs_program opt-22
    needs_program FileCheck-22
    padded_ll
    run -0 storeproof reduce big.ll --target llvm:dse --emit lit -o test.ll
    [ "$(head -1 test.ll)" = '; RUN: opt -passes=dse -S < %s | FileCheck %s' ]
    opt-22 -passes=verify -S test.ll -o same.ll
    FileCheck-22 test.ll <same.ll
    run ! bash -c 'opt-22 -passes=dse -S <test.ll | FileCheck-22 test.ll'
}

@test "a fault that needs what our IR drops is reduced as text" {
    needs_llvm
    padded_ll
    sed -i s/x86_64/mips64el/ big.ll
    # shellcheck disable=SC2016 # the target's own shell expands it
    local target='cmd-ll:text=$(cat); case $text in *mips64el*) echo "$text" | sed /volatile/d;; *) echo "$text";; esac'
    run -0 storeproof reduce big.ll --target "$target" -o small.ll --json
    json_holds '.[0].instructions == 2'
    grep -q 'target triple' small.ll
    run ! grep -q '@unused\|@other\|@note\|noundef\|align' small.ll
    run -1 storeproof check small.ll --target "$target"
}

@test "a load and its store become one copy where the fault stays" {
    needs_llvm
    cat >moved.ll <<'END'
declare void @g(ptr captures(none))
define void @f() {
  %to = alloca i64
  %temp = alloca i64
  br label %again
again:
  store i8 0, ptr %to
  call void @g(ptr %temp)
  %all = load i64, ptr %temp
  store i64 %all, ptr %to
  br label %again
}
END
    run -0 storeproof reduce moved.ll --target llvm:memcpyopt -o small.ll
    grep -q 'call void @llvm.memcpy' small.ll
    run -1 grep -q ' = load ' small.ll
}
