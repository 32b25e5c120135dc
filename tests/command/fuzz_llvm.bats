#!/usr/bin/env bats
# Campaigns on LLVM: in process, through an opt, and on a plugin with a baseline.
load ../support/common

fuzz() {
    run --separate-stderr "$1" storeproof fuzz --json --jobs 1 --seed 1 --prove 0 "${@:2}"
}

finding_holds() {
    output=$(jq -c . c/findings/*/finding.json) json_holds "$1"
}

# Installs one build of the test plugin as ./plugin.so, and sets the options that load it.
use_plugin() {
    needs_llvm
    needs_program opt-22
    cp "$(dirname "$STOREPROOF")/tests/plugin/$1.so" plugin.so
    plugin=(--opt opt-22 --opt-arg "-load-pass-plugin=$PWD/plugin.so")
}

# LLVM 16 to 22 fold the volatile store into the plain one.
write_corpus() {
    mkdir corpus
    cat >corpus/test.ll <<'LL'
define i32 @test(ptr %p, ptr %q, i32 %x) {
  %y = mul i32 %x, 3
  store i32 %y, ptr %q
  store i32 0, ptr %p
  store volatile i8 1, ptr %p
  ret i32 %y
}
LL
}

@test "a fault of LLVM's is pinned on its pass, and the stock opt shows it" {
    needs_llvm
    needs_program opt-22
    write_corpus
    fuzz -1 --target llvm:memcpyopt,dse --corpus corpus --runs 1 --out c
    finding_holds '.[0] | .pass == "dse" and .instructions == 3 and (.version | startswith("22."))'
    opt-22 -S -passes=dse c/findings/*/before.ll -o stock.ll
    run -1 storeproof check c/findings/*/before.ll stock.ll
}

@test "a fault in an internal callee is reduced there, without its caller" {
    storeproof --version | grep -q 'LLVM 22\.' || skip "not built with LLVM 22"
    cat >callee.ll <<'END'
define i32 @f(ptr %p, <2 x i1> %mask, <2 x i8> %else) {
  call void @inner(ptr %p, <2 x i1> %mask, <2 x i8> %else)
  %folded = sext i8 0 to i32
  ret i32 %folded
}
define internal void @inner(ptr %p, <2 x i1> %mask, <2 x i8> %else) {
  %old = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, <2 x i1> %mask, <2 x i8> %else)
  store i8 0, ptr %p
  %kept = select <2 x i1> %mask, <2 x i8> %old, <2 x i8> zeroinitializer
  store <2 x i8> %kept, ptr %p, align 1
  ret void
}
END
    fuzz -1 --target 'llvm:cgscc(argpromotion),function(instcombine)' --corpus callee.ll --runs 1 --out c
    finding_holds 'map(.cause) == ["moves a masked load past a write"]'
    run -1 grep internal c/findings/*/before.ll
}

@test "a global stays internal from pass to pass, so the one that needs that is blamed" {
    storeproof --version | grep -q 'LLVM 22\.' || skip "not built with LLVM 22"
    printf '%s\n' 'ssa 1' 'global @g size=16 align=8 internal' 'func @f() {' '  %next = ptradd @g, 1' \
        '  %unused: i32 = load %next align=1' '  store @g, i8 0 align=1' '  ret' '}' >internal.ssa
    fuzz -1 --target 'llvm:cgscc(function-attrs),function(dse),module(globalopt)' --corpus internal.ssa --runs 1 --out c
    finding_holds 'map(.pass) == ["globalopt"]'
}

@test "LLVM 16 reads every program that it is given" {
    needs_llvm
    needs_program opt-16
    fuzz -0 --target llvm:dce --opt opt-16 --runs 128
    json_holds '.[0] | .programs == 128 and .rejected == 0 and .unknown == 0 and .tested > 0'
}

@test "a target that is its own baseline has no fault of its own" {
    needs_llvm
    needs_program opt-22
    write_corpus
    fuzz -0 --target llvm:dse --baseline opt-22 --corpus corpus --runs 20
    json_holds '.[0] | .changed == 0 and .as_baseline > 0'
}

@test "a filter built on an older LLVM gets text that it reads" {
    needs_llvm
    needs_program opt-19
    fuzz -0 --target 'cmd-ll:opt-19 -S -passes=dce' --runs 64
    json_holds '.[0] | .crashes == 0 and .tested > 0'
}

@test "a plugin's fault is found and reduced, LLVM's own are left out, and its fix is seen" {
    use_plugin faulty
    write_corpus
    fuzz -1 --target llvm:overwritten,dse "${plugin[@]}" --baseline opt-22 --corpus corpus \
        --runs 256 --first --out c
    json_holds '.[0] | .as_baseline + .inherited > 0'
    finding_holds 'all(.pass == "overwritten" and .instructions <= 4)'
    run -1 storeproof recheck c
    use_plugin fixed
    run -0 storeproof recheck c
    says fixed
    fuzz -0 --target llvm:overwritten,dse "${plugin[@]}" --baseline opt-22 --corpus corpus --runs 256
    json_holds '.[0] | .changed > 0 and .refuted == 0'
}

@test "a pass that crashes, or leaves invalid IR, is named" {
    use_plugin fixed
    for fault in trap-on-fill:crash break-on-fill:invalid; do
        rm -rf c
        fuzz -1 --target "llvm:dce,${fault%:*}" "${plugin[@]}" --runs 16 --first --out c
        finding_holds ".[0] | \"\(.pass):\(.kind)\" == \"$fault\" and .instructions <= 3"
    done
}

@test "a crash of LLVM in process takes down neither the campaign nor its counts" {
    needs_llvm
    fuzz -1 --target llvm:trigger-crash-function --runs 3 --out c
    json_holds '.[0] | .programs == 3 and .crashes == 3 and .findings == 1'
}

@test "llvm:memory runs many passes, and gives a seed to each of them" {
    needs_llvm
    fuzz -0 --target llvm:memory --fail-on race --runs 256 --out c
    json_holds '.[0] | .programs == 256 and .rejected == 0 and .changed > 128'
    rm -r c
    write_corpus
    fuzz -1 --target llvm:memory --corpus corpus --runs 1 --out c
    json_holds '.[0].programs > 20'
    finding_holds 'any(.pass == "dse" and .harm == "value")'
    run -1 storeproof recheck c
}

@test "LLVM 16 reads the programs for its memory passes" {
    needs_llvm
    needs_program opt-16
    storeproof gen --emit llvm --llvm-version 16 --passes memory --count 200 >all.ll
    opt-16 -passes=verify -disable-output all.ll
}

@test "a branch on poison that an earlier pass has spread is that pass's tolerated finding" {
    cat >seed.ll <<'END'
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, ptr noalias %q) {
  %all = load i64, ptr %p
  store i64 %all, ptr %q
  %upper = getelementptr i8, ptr %p, i64 4
  %half = load i32, ptr %upper
  %is_zero = icmp eq i32 %half, 0
  br i1 %is_zero, label %yes, label %no
yes:
  ret void
no:
  ret void
}
END
    run -0 storeproof fuzz --target llvm:gvn,instcombine --corpus seed.ll --runs 1 --out out
    [[ $(jq -r '.pass + " " + .harm' out/findings/*/finding.json) == 'gvn tolerated' ]]
}

@test "a pass of -O2 is named though it needs what an earlier one has inferred" {
    cat >seed.ssa <<'END'
ssa 1 llvm little ptr=64 triple="x86_64-unknown-linux-gnu"
global @strcpy constant function external align=1
global @t constant size=6 align=1 data="626262626200"

func @f(%p: ptr) {
b0:
  fill %p, 0, 1 volatile
  %r: ptr = call @strcpy, %p, @t argmemonly nounwind willreturn nofree library
  ret
}
END
    run -1 storeproof fuzz --target 'llvm:default<O2>' --corpus seed.ssa --runs 1 --out out
    [[ $(jq -r .pass out/findings/*/finding.json) == memcpyopt ]]
}

@test "a fault in a callee is blamed on its own pass, which leaves the caller alone" {
    cat >seed.ll <<'END'
define void @f(ptr %p) {
  %unused = load i8, ptr %p
  call void @g(ptr %p)
  ret void
}
define internal void @g(ptr %p) {
  store i16 0, ptr %p, align 1
  store volatile i8 0, ptr %p
  ret void
}
END
    run -1 storeproof fuzz --target llvm:gvn,dse --corpus seed.ll --runs 1 --out out
    [[ $(jq -r .pass out/findings/*/finding.json) == dse ]]
}
