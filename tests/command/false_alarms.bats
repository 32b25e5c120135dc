#!/usr/bin/env bats
# Rewrites that look like faults in a run and are right, or that LLVM tolerates.

load ../support/common
load ../support/sides

@test "a load that LICM only stores back does not break an inferred writeonly" {
    write_sides <<'END'
define void @f(ptr noalias dereferenceable(1) writable %p, i1 %c) {; entry:; %unused = load i8, ptr %p; br label %loop; loop:; br i1 %c, label %done, label %body; body:; store i8 0, ptr %p; br label %loop; done:; ret void; }
END
    opt-22 -S -passes='function(dce),cgscc(function-attrs),function(loop-mssa(licm<allowspeculation>))' before.ll -o after.ll
    grep -q 'writeonly' after.ll
    grep -q 'promoted = load' after.ll
    run -3 storeproof check --timeout 0.5 before.ll after.ll
}

@test "writeonly is refuted where the function does read" {
    write_sides <<'END'
define i8 @f(ptr <<writeonly>> %p) {; %r = load i8, ptr %p; ret i8 %r; }
END
    run -1 storeproof check before.ll after.ll
}

@test "an acquire lets in other threads' writes only where they can reach its place" {
    local place status_of=([0]=3 [1]=1) places=(%own %flag)
    for place in 0 1; do
        write_sides <<END
define i8 @f(ptr %p, ptr %flag) {; %own = alloca i8; <<%r = load i8, ptr %p>>
%x = load atomic i8, ptr ${places[place]} acquire, align 1; [[%r = load i8, ptr %p]]; ret i8 %r; }
END
        run storeproof check --timeout 0.5 before.ll after.ll
        ((status == status_of[place] || (status == 0 && place == 0)))
    done
}

@test "a lane that only has zero added keeps its poison to its own bytes" {
    write_sides <<'END'
define void @f(ptr noalias writable dereferenceable(4) align 4 %p) {
<<%x = load i32, ptr %p; %y = add i32 %x, 0; store i32 %y, ptr %p>>; ret void; }
END
    run -1 storeproof check --json --timeout 1 before.ll after.ll
    json_holds 'any(.harm == "tolerated")'
}

@test "a byte that is repeated by a product keeps its poison to those bytes" {
    write_sides <<'END'
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
define void @f(ptr %p, i8 %x) {
[[store i32 0, ptr %p; call void @llvm.memset.p0.i64(ptr %p, i8 %x, i64 2, i1 false)]]
<<%wide = zext i8 %x to i32; %twice = mul i32 %wide, 257; store i32 %twice, ptr %p>>; ret void; }
END
    run -1 storeproof check --json --timeout 1 before.ll after.ll
    json_holds 'any(.harm == "tolerated")'
}

@test "poison that shows through a dropped copy of uninitialised bytes is tolerated" {
    write_sides <<'END'
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
define i1 @f(ptr %p) {; %fresh = alloca i8
[[call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %fresh, i64 1, i1 false)]]
%all = load i16, ptr %p; %r = icmp eq i16 %all, 0; ret i1 %r; }
END
    run -1 storeproof check --json --timeout 1 before.ll after.ll
    json_holds 'any(.harm == "tolerated")'
}

@test "a fence hands nothing over by an atomic on a local of the function's own" {
    local place status_of=([0]=3 [1]=1) places=(%own %flag)
    for place in 0 1; do
        write_sides <<END
define i8 @f(ptr %p, ptr %flag) {; %own = alloca i8; fence release; [[%r = load i8, ptr %p]]
%x = atomicrmw xchg ptr ${places[place]}, i8 0 monotonic; <<%r = load i8, ptr %p>>; ret i8 %r; }
END
        run storeproof check --timeout 0.5 before.ll after.ll
        ((status == status_of[place] || (status == 0 && place == 0)))
    done
}

@test "the lanes of a vector store do not retype each other" {
    write_sides <<'END'
define i8 @f(ptr %p, ptr %q) {; store i8 1, ptr %q; store <4 x i16> zeroinitializer, ptr %p, align 1, !tbaa !3
%r = load i8, ptr %q, !tbaa !4; ret i8 %r; }
!0 = !{!"root"}; !1 = !{!"int", !0, i64 0}; !2 = !{!"float", !0, i64 0}; !3 = !{!1, !1, i64 0}; !4 = !{!2, !2, i64 0}
END
    run -2 storeproof reduce --target llvm:gvn before.ll
    [[ $output == *'proved right'* ]]
}

@test "poison that spreads next to uninitialised bits is tolerated" {
    write_sides <<'END'
define i1 @f(ptr %p) {; store i7 0, ptr %p; %all = load i16, ptr %p
[[%low = load i8, ptr %p]]<<%low = trunc i16 %all to i8>>; %r = icmp eq i8 %low, 1; ret i1 %r; }
END
    run -1 storeproof check --json --timeout 1 before.ll after.ll
    json_holds 'any(.harm == "tolerated")'
}

@test "poison that is forwarded past a dropped store of undef is tolerated" {
    write_sides <<'END'
define i8 @f(ptr %p, i8 %x) {; store i8 %x, ptr %p; [[store i8 undef, ptr %p; %y = load i8, ptr %p]]
%r = and i8 [[%y]]<<%x>>, 0; ret i8 %r; }
END
    run -1 storeproof check --json --timeout 1 before.ll after.ll
    json_holds 'any(.harm == "tolerated")'
}

@test "an atomic may go only from a local that has not got out" {
    local function='declare void @g(ptr); define void @f(ptr %p) {; %own = alloca i16; GIVEN
[[store atomic i16 0, ptr %own seq_cst, align 2]]; store atomic volatile i16 0, ptr %p monotonic, align 2
store volatile i8 0, ptr %p; call void @g(ptr null); ret void; }'
    never_refuted <<<"${function/GIVEN/}"
    gives 1 <<<"${function/GIVEN/call void @g(ptr %own)}"
}

@test "an undef lane that becomes poison is tolerated, and a defined one is not" {
    local lane harm_of=([0]=tolerated [1]=undefined) lanes=(undef 0)
    for lane in 0 1; do
        write_sides <<END
define i16 @f(ptr %p) {; store i8 undef, ptr %p
%all = bitcast <2 x i8> <i8 0, i8 [[${lanes[lane]}]]<<poison>> > to i16; %r = and i16 %all, 1; ret i16 %r; }
END
        run -1 storeproof check --json --timeout 1 before.ll after.ll
        json_holds "any(.harm == \"${harm_of[lane]}\")"
    done
}

@test "two fences may merge across an atomic on a local, and not across a shared one" {
    local function='define void @f(ptr %p) {; %own = alloca i8; fence acquire
BETWEEN; [[fence acquire]]; ret void; }'
    never_refuted <<<"${function/BETWEEN/[[store atomic i8 0, ptr %own monotonic, align 1]]}"
    gives 1 <<<"${function/BETWEEN/%x = load atomic i8, ptr %p monotonic, align 1}"
}

@test "a speculatable callee returns, whatever its call site promises" {
    local function='declare i8 @g() CALLEE; define void @f(i1 %c) {; <<%x = call i8 @g() nounwind memory(read)>>
br i1 %c, label %then, label %done; then:; [[%x = call i8 @g() nounwind memory(read)]]; br label %done; done:; ret void; }'
    gives 3 <<<"${function/CALLEE/speculatable}"
    gives 1 <<<"${function/CALLEE/}"
}

@test "a racing load that is used twice is tolerated, and one that only after has is a race" {
    write_sides <<'END'
define i16 @f(ptr %p) {; fence acquire; %x = load i16, ptr %p; %r = [[shl i16 %x, 1]]<<add i16 %x, %x>>; ret i16 %r; }
END
    run -1 storeproof check --json --timeout 1 before.ll after.ll
    json_holds 'any(.harm == "tolerated")'
    write_sides <<'END'
define i16 @f(ptr %p, ptr %flag) {; %x = load i16, ptr %p; %go = load atomic i8, ptr %flag acquire, align 1
[[%y = load i16, ptr %p]]; %r = add i16 [[%y]]<<%x>>, 1; ret i16 %r; }
END
    run -1 storeproof check --json --timeout 1 before.ll after.ll
    json_holds 'any(.harm == "race")'
}

@test "a library function may be given attributes by its name, and no other may" {
    local function='target triple = "x86_64-unknown-linux-gnu"; declare ptr @NAME(ptr) <<nofree nounwind memory(read)>>
define i8 @f(ptr %p) {; store i8 1, ptr %p; %s = call ptr @NAME(ptr %p); [[%r = load i8, ptr %p]]; ret i8 [[%r]]<<1>>; }'
    gives 3 <<<"${function//NAME/getenv}"
    gives 1 <<<"${function//NAME/lookup}"
    gives 1 <<<"$(sed 's/NAME/getenv/g; s/<<nofree/nofree <</' <<<"$function")"
    never_refuted <<'END'
target triple = "x86_64-unknown-linux-gnu"; declare i32 @snprintf(ptr <<noalias>>, i64, ptr, ...) <<nofree>>
define void @f(ptr %p) {; call i32 (ptr, i64, ptr, ...) @snprintf(ptr %p, i64 0, ptr %p); ret void; }
END
}

@test "a callee may return its argument as another vector" {
    never_refuted <<'END'
declare <8 x i8> @g(<2 x i32> returned)
define <8 x i8> @f() {; %x = call <8 x i8> @g(<2 x i32> zeroinitializer); ret <8 x i8> [[%x]]<<zeroinitializer>>; }
END
}

@test "fast math leaves open the sign of a zero, and no more" {
    local function='define double @f(double %x, double %y) {; %r = fsub nsz double [[%x, %y]]<<%y, %x>>
%c = fcmp oeq double %x, %y; %s = fneg nsz double %r; %t = select i1 KEEP, double [[%r]]<<%s>>, double 1.0; ret double %t; }'
    never_refuted <<<"${function/KEEP/%c}"
    gives 1 <<<"$(sed 's/KEEP/true/; s/<<%s>>/<<%r>>/' <<<"$function")"
}

@test "poison that is copied from under a dropped store of undef is tolerated" {
    write_sides <<'END'
define i8 @f(ptr %p, ptr noalias %q, i8 %x) {; store i8 %x, ptr %p; [[store i8 undef, ptr %p]]
call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %p, i64 1, i1 false); %y = load i8, ptr %q; %r = or i8 %y, -1; ret i8 %r; }
END
    run -1 storeproof check --json --timeout 1 before.ll after.ll
    json_holds 'any(.harm == "tolerated")'
}
