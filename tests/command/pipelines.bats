#!/usr/bin/env bats
# Real pipelines, pass by pass: `--target 'llvm:default<O2>'`, `llvm:memory`, and `cc --passes`.
# shellcheck disable=SC2016,SC2086,SC2154 # several words in one variable; `run` sets $stderr

load ../support/common
load ../support/guides
load ../support/sources

setup() {
    set_up_build
    unset STOREPROOF_PASSES STOREPROOF_TIMEOUT
}

# Only once `poke` is inlined can dse fold its volatile store into the plain one, as LLVM 16 to 22 do.
write_inlined_fault() {
    cat >fault.ll <<'END'
define internal void @poke(ptr %p) {
  %at = getelementptr i8, ptr %p, i64 2
  store volatile i8 3, ptr %at
  ret void
}
define void @reset(ptr noundef %p) {
  store i64 0, ptr %p
  call void @poke(ptr %p)
  ret void
}
define i32 @idle(i32 noundef %x) {
  ret i32 %x
}
END
}

blames_dse() {
    for target in 'llvm:default<O2>' llvm:memory; do
        rm -rf out
        run -1 storeproof check --json --timeout 1 fault.ll --target "$target" --out out "$@"
        json_holds 'map(select(.verdict == "refuted") | [.function, .pass, .memory]) == [["reset", "dse", true]]'
    done
    json_holds 'all(.pass != "inline") and any(.function == "idle" and .changed == false)'
    run -1 storeproof recheck out
    says 'still failing'
}

@test "the pass at fault is named, though it needs the inliner ahead of it" {
    write_inlined_fault
    blames_dse
    run -1 storeproof check --timeout 1 fault.ll --target 'llvm:default<O2>'
    says 'reset (refuted): '
    says 'not modelled: inlining'
    run --separate-stderr -0 storeproof reduce --json fault.ll --target 'llvm:default<O3>'
    json_holds '.[0].pass == "dse"'
}

@test "so it is with an opt that takes the plugin, and with those that only print" {
    write_inlined_fault
    for opt in opt-22 opt-19 opt-16; do
        needs_program $opt
        blames_dse --opt $opt
    done
}

@test "a pipeline that does nothing wrong is proved in silence, inferred attributes and all" {
    cat >right.ll <<'END'
@count = global i32 0
define void @set(i32 noundef %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %again = load i32, ptr %slot
  store i32 0, ptr @count
  store i32 %again, ptr @count
  ret void
}
define internal void @unused() {
  ret void
}
END
    run --separate-stderr -0 storeproof check --json right.ll --target 'llvm:default<O2>'
    json_holds 'any(.pass == "sroa") and any(.pass == "function-attrs") and all(.verdict == "proved")'
    [[ -z $stderr ]]
}

@test "a loop that a pass deletes is checked too" {
    needs_program opt-19
    cat >loop.ll <<'END'
define void @fill(ptr noundef %p, i32 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 %x, ptr %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret void
}
END
    for words in '' '--opt opt-19'; do
        run storeproof check --json --timeout 1 loop.ll --target llvm:memory $words
        json_holds 'any(.pass == "loop-unroll-full" and .memory) and all(.verdict != "refuted")'
    done
}

@test "a campaign names the pass, and proves pass by pass" {
    mkdir corpus
    write_inlined_fault
    opt-22 -passes=inline -S fault.ll -o corpus/fault.ll
    run --separate-stderr -1 storeproof fuzz --json --jobs 1 --seed 1 --runs 12 --prove 100 --timeout 1 \
        --target llvm:memory --corpus corpus --out c
    json_holds '.[0].proved > 0'
    output=$(jq -c . c/findings/*/finding.json) json_holds 'any(.pass == "dse" and .harm == "value")'
}

@test "cc checks what changes memory by default, and all on request, for the same object" {
    echo 'unsigned same(unsigned x) { return x * 8 / 8 * 0; }' >>list.c
    for words in -O2 '-O3 -g' '-O2 -S' '-O2 -g -emit-llvm'; do
        clang-22 -w $words -c list.c -o plain.o
        for passes in memory all; do
            storeproof --passes $passes --out $passes cc -w $words -c list.c -o ours.o
            cmp plain.o ours.o
        done
    done
    run --separate-stderr -0 storeproof --json cc -O2 -c list.c
    json_holds 'all(.memory and .verdict == "proved") and
        (map(.pass) | contains(["sroa", "dse", "memcpyopt"]))'
    records all
    json_holds 'any(.function == "same" and (.memory | not)) and any(.memory)'
}

@test "the summary and the report give the share proved, and the suspects" {
    cat reset.c >>list.c
    run -1 storeproof --summary --out results cc -O2 -c list.c
    says '1 function is left to suspect'
    says '  reset (refuted): dse'
    [[ $output =~ 'changes to memory: '([0-9]+)' of '([0-9]+) ]]
    ((BASH_REMATCH[1] + 1 == BASH_REMATCH[2]))
    run -0 storeproof report results
    says '  reset in list.c (refuted): dse'
    run -0 storeproof report results --json
    json_holds '.[0] | .memory.changes == .memory.proved + 1 and
        .suspects == [{function: "reset", source: "list.c", refuted: 1, open: 0, passes: {dse: 1}}]'
}

@test "the baseline's pass gets the parameters that it has in the baseline's pipeline" {
    # No attribute is inferred for a weak function, so the older opt can read each step's input.
    # The call that returns twice keeps the pair undecided.
    cat >merge.ll <<'END'
declare void @jump()
define weak void @f(ptr noundef %p, i1 noundef %c, ptr noundef %q) {
  call void @jump() returns_twice
  br i1 %c, label %one, label %other
one:
  store i64 0, ptr %p
  br label %join
other:
  store i64 0, ptr %q
  br label %join
join:
  ret void
}
END
    needs_program opt-19
    run -0 storeproof check --json merge.ll --target llvm:memory --baseline opt-19
    json_holds 'map([.pass, .inherited]) == [["simplifycfg", true]]'
}

# The callee's body stands in for BODY.
write_static_store() {
    cat >static.ll <<END
@flag = internal global i32 0
@turn = internal global i32 0
define i32 @get() {
  %v = load i32, ptr @flag
  ret i32 %v
}
define internal void @callee() noinline nounwind {
  $1
  ret void
}
define void @f(i32 noundef %x) {
  store i32 %x, ptr @flag
  call void @callee()
  store i32 0, ptr @flag
  ret void
}
END
}

@test "a callee reaches an internal variable only as the module shows" {
    target='llvm:require<globals-aa>,function(dse)'
    write_static_store '%v = load i32, ptr @turn  %w = add i32 %v, 1  store i32 %w, ptr @turn'
    run -3 storeproof check --json --timeout 1 static.ll --target "$target"
    json_holds 'map(select(.changed) | [.function, .verdict != "refuted"]) == [["f", true]]'
    write_static_store 'store atomic i32 1, ptr @turn release, align 4'
    run -1 storeproof check static.ll --target "$target" --out out
    says 'the call @callee sees byte @flag'
    run -1 storeproof run --replay out/findings/*
}

@test "comparisons that become a switch fail no build" {
    cat >mode.c <<'END'
void open(void);
void check(const int *mode) { if (*mode != 7247 && *mode != 31153) return; open(); }
END
    run -0 storeproof --timeout 2 --passes simplifycfg --json cc -O2 -c mode.c
    json_holds 'length > 0 and all(.verdict != "refuted" or .harm == "tolerated")'
}

@test "an older Clang shows a large file's other passes only on request" {
    needs_program clang-14
    run --separate-stderr -0 storeproof --clang clang-14 --json cc -O2 -c list.c
    json_holds 'any(.pass == "sroa")'
    for n in $(seq 30); do echo "void set$n(int *p) { *p = $n; }"; done >large.c
    run --separate-stderr -0 storeproof --clang clang-14 cc -O2 -c large.c
    warns_once 'passes other than dse,memcpyopt'
}

@test "scalable vectors are checked for each small vscale, and never proved" {
    write_pair() {
        cat >wide.ll <<END
define void @src(ptr noundef %p, <vscale x 2 x i32> noundef %wide) $1 {
  store <vscale x 2 x i32> %wide, ptr %p, align 4
  store <4 x i32> zeroinitializer, ptr %p, align 4
  ret void
}
define void @tgt(ptr noundef %p, <vscale x 2 x i32> noundef %wide) $1 {
  store <4 x i32> zeroinitializer, ptr %p, align 4
  ret void
}
END
    }
    write_pair 'vscale_range(1,2)'
    run -3 storeproof check --json wide.ll
    json_holds '.[0] | .verdict == "bounded" and (.reason | endswith("up to 2"))'
    write_pair ''
    run -1 storeproof check --json wide.ll --out out
    json_holds '.[0].reason | startswith("where vscale is 4")'
    run -1 storeproof run --replay out/findings/*
}

# gives STATUS SIGNATURE BEFORE AFTER
gives() {
    printf 'define %s {\n%s\n}\n' "${2/@/@src}" "$3" "${2/@/@tgt}" "$4" >pair.ll
    run "-$1" storeproof check pair.ll
}

@test "assembly unwinds only where it says that it may" {
    gives 0 'void @()' 'call void asm sideeffect "", ""()  ret void' 'call void asm sideeffect "", ""() nounwind  ret void'
    gives 1 'void @()' 'call void asm sideeffect unwind "", ""()  ret void' \
        'call void asm sideeffect unwind "", ""() nounwind  ret void'
}

@test "element-atomic fills and copies keep their elements" {
    signature='void @(ptr noundef %p, ptr noundef %q)'
    fill='call void @llvm.memset.element.unordered.atomic.p0.i64(ptr align 4 %p, i8 1, i64 LENGTH, i32 4)'
    last='%r = getelementptr i8, ptr %p, i64 8  store atomic i32 0, ptr %r unordered, align 4  ret void'
    gives 0 "$signature" "${fill/LENGTH/12} $last" "${fill/LENGTH/8} $last"
    gives 1 "$signature" "${fill/LENGTH/12} $last" "${fill/LENGTH/4} $last"
    gives 1 "$signature" "${fill/LENGTH/4} ret void" 'store i32 16843009, ptr %p  ret void'
    copy='call void @llvm.KIND.element.unordered.atomic.p0.p0.i64(ptr align 4 %p, ptr align 4 %q, i64 8, i32 4)'
    gives 0 "$signature" "${copy/KIND/memcpy} ret void" "${copy/KIND/memmove} ret void"
    gives 1 "$signature" "${copy/KIND/memmove} ret void" "${copy/KIND/memcpy} ret void"
}

@test "intrinsics that move lanes are shuffles" {
    signature='<4 x i8> @(<4 x i8> %a, <2 x i8> %b, <2 x i8> %c)'
    while IFS='|' read -r call operands mask; do
        made="%r = call <4 x i8> @llvm.$call  ret <4 x i8> %r"
        shuffle="%w = shufflevector <2 x i8> %b, <2 x i8> %c, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
            %r = shufflevector $operands, <4 x i32> <i32 ${mask// /, i32 }>  ret <4 x i8> %r"
        gives 0 "$signature" "$made" "$shuffle"
        gives 1 "$signature" "$made" 'ret <4 x i8> %a'
    done <<'END'
vector.reverse.v4i8(<4 x i8> %a)|<4 x i8> %a, <4 x i8> %w|3 2 1 0
vector.insert.v4i8.v2i8(<4 x i8> %a, <2 x i8> %b, i64 2)|<4 x i8> %a, <4 x i8> %w|0 1 4 5
vector.interleave2.v4i8(<2 x i8> %b, <2 x i8> %c)|<4 x i8> %a, <4 x i8> %w|4 6 5 7
stepvector.v4i8()|<4 x i8> <i8 3, i8 2, i8 1, i8 0>, <4 x i8> %w|3 2 1 0
END
    gives 0 '<2 x i8> @(<4 x i8> %a)' '%p = call {<2 x i8>, <2 x i8>} @llvm.vector.deinterleave2.v4i8(<4 x i8> %a)
        %r = extractvalue {<2 x i8>, <2 x i8>} %p, 1  ret <2 x i8> %r' \
        '%s = shufflevector <4 x i8> %a, <4 x i8> poison, <4 x i32> <i32 0, i32 2, i32 1, i32 3>
        %r = call <2 x i8> @llvm.vector.extract.v2i8.v4i8(<4 x i8> %s, i64 2)  ret <2 x i8> %r'
}

@test "a fault that needs the analyses of an earlier pass is refuted" {
    needs_llvm
    cat >stale.ll <<'END'
declare void @g() memory(inaccessiblemem: read)
define void @f(ptr %p) {
  store i8 0, ptr %p
  call void @g()
  store i8 0, ptr %p
  ret void
}
END
    run -1 --separate-stderr storeproof check --json stale.ll --target llvm:gvn-hoist,dse
    json_holds 'map(select(.verdict == "refuted") | .pass) == ["gvn-hoist,dse"]'
    run -0 --separate-stderr storeproof check --json stale.ll --target llvm:sroa,dse
    json_holds 'map(.pass) == ["sroa", "dse"]'
}
