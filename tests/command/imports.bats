#!/usr/bin/env bats
# What the importer must not lose of the declarations, globals and metadata around a function.

load ../support/common
load ../support/sides

@test "the declaration of a library copy can make promises" {
    local body='define void @f(ptr %p, ptr %q) {; call ptr @memcpy(ptr %p, ptr %q, i64 1); ret void; }'
    gives 1 <<<"declare ptr @memcpy(ptr <<dereferenceable(64)>>, ptr, i64); $body"
    gives 3 <<<"declare ptr @memcpy(ptr, ptr, i64) <<noreturn>>; $body"
    gives 0 <<<"declare ptr @memcpy(ptr <<noalias returned>>, ptr <<noalias>>, i64) <<nounwind>>; $body"
}

@test "an allocator's attributes must fit its name" {
    local body='define ptr @f() {; %r = call ptr @calloc(i64 2, i64 8); ret ptr %r; }'
    gives 3 <<<"declare ptr @calloc(i64, i64) <<allocsize(0)>>; $body"
    gives 0 <<<"declare ptr @calloc(i64, i64) <<allocsize(0,1) allockind(\"alloc,zeroed\")>>; $body"
}

@test "a constant that cannot be read is compared, and never refutes, however it is reached" {
    local globals='@a = global i8 0; @b = global i8 0; @t = constant ptr @c'
    local load='%p = load ptr, ptr @t; %r = load i64, ptr %p'
    gives 3 <<END
$globals; @c = constant i64 ptrtoint (ptr [[@a]]<<@b>> to i64)
define i64 @f() {; $load; ret i64 %r; }
END
    gives 3 <<END
$globals; @c = constant i64 ptrtoint (ptr @a to i64)
define i64 @f() {; [[$load]]<<%r = ptrtoint ptr @a to i64>>; ret i64 %r; }
END
    gives 0 <<END
$globals; @c = constant i64 ptrtoint (ptr @a to i64)
define i64 @f() {; [[store i8 0, ptr @b; ]]store i8 1, ptr @b; $load; ret i64 %r; }
END
}

@test "a table of labels is compared by its blocks, whatever their numbers" {
    local end='indirectbr ptr %p, [label %a, label %b]; a:; ret i8 0; b:; ret i8 1; }'
    gives 3 <<END
@t = constant ptr blockaddress(@f, [[%a]]<<%b>>)
define i8 @f() {; %p = load ptr, ptr @t; $end
END
    gives 0 <<'END'
@t = constant ptr blockaddress(@f, [[%2]]<<%1>>)
define void @f() {; [[add i8 0, 0; ]]%p = load ptr, ptr @t
indirectbr ptr %p, [label [[%2]]<<%1>> ]; [[2]]<<1>>:; ret void; }
END
}

@test "two alias types that are spelt alike stay two" {
    local types='!0 = !{!1, !1, i64 0}; !1 = !{!"int", !2}; !2 = !{!"root"}'
    types+='; !3 = !{!4, !4, i64 0}; !4 = distinct !{!"int", !2}'
    local start='define i32 @f(ptr %p) {; store i32 1, ptr %p, !tbaa !0; %r = load i32, ptr %p'
    gives 1 <<<"$types; $start, !tbaa [[!0]]<<!3>>; ret i32 %r; }"
    gives 0 <<<"$types; $start, !tbaa [[!0]]<<!0, !nontemporal !{i32 1}>>; ret i32 %r; }"
}

@test "ops that our types and casts would merge stay apart" {
    gives 3 <<'END'
define void @f(ptr %p) {; atomicrmw fadd ptr %p, [[half 0xH3C00]]<<bfloat 0xR3C00>> seq_cst; ret void; }
END
    gives 3 <<'END'
define i64 @f(ptr %p) {; ptrtoaddr ptr %p to i64; %r = [[ptrtoint]]<<ptrtoaddr>> ptr %p to i64; ret i64 %r; }
END
}

@test "folding a call that LLVM knows is not refuted" {
    gives 3 <<'END'
declare double @__exp_finite(double) memory(none) nounwind willreturn
define double @f() {; [[%r = call double @__exp_finite(double 0.0); ]]ret double [[%r]]<<1.0>>; }
END
    gives 3 <<'END'
declare i8 @g() nocreateundeforpoison
define i8 @f() {; %r = call i8 @g(); [[%s = freeze i8 %r; ]]ret i8 [[%s]]<<%r>>; }
END
}

@test "strictfp hinders only calls that claim to leave the floating-point environment alone" {
    local fill='call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 1, i1 false) strictfp'
    gives 0 <<<"define void @f(ptr %p) strictfp {; [[$fill; ]]store i8 1, ptr %p; ret void; }"
    gives 3 <<'END'
declare double @g() memory(none) nounwind willreturn
declare void @set_mode()
define double @f() strictfp {; %a = call double @g() strictfp; call void @set_mode() strictfp
[[%b = call double @g() strictfp; ]]ret double [[%b]]<<%a>>; }
END
}

@test "a global stays in its thread, and only its sole definition may be aligned more strictly" {
    local body='define i32 @f() {; %r = load i32, ptr @g, align [[4]]<<16>>; ret i32 %r; }'
    gives 3 <<<"@g = linkonce_odr global i32 0, align [[4]]<<16>>; $body"
    gives 3 <<<"@g = <<thread_local>> global i32 0, align 16; $body"
    gives 0 <<<"@g = thread_local global i32 0, align [[4]]<<16>>; $body"
}

@test "a call passes its arguments as its own attributes say" {
    local start='define void @f(ptr %p, i8 %x) {' dead='[[store i8 0, ptr %p; ]]store i8 1, ptr %p'
    never_proved <<<"declare void @g(ptr byval(i64)); $start; call void @g(ptr [[byval(i64)]] %p); ret void; }"
    never_proved <<<"declare void @g(i8 signext); $start; call void @g(i8 [[signext]] %x); ret void; }"
    never_proved <<<"declare void @g(ptr sret(i8)); $start; call void @g(ptr [[sret(i8)]] %p); ret void; }"
    never_proved <<<"declare void @g(ptr byval(i64) align 32); $start
        call void @g(ptr byval(i64) align [[32]]<<8>> %p); ret void; }"
    never_proved <<<"$start; call void %p(ptr byval([[i32]]<<{i16, i16}>>) %p); ret void; }"
    gives 0 <<<"declare void @g(ptr byval(i64), i8 signext); $start; $dead
        call void @g(ptr byval(i64) %p, i8 %x); ret void; }"
}

@test "access groups are told apart, in accesses and in loops" {
    local nodes='!2 = distinct !{}; !3 = distinct !{}; !0 = distinct !{!0, !1}'
    local start='define void @f(ptr %p, ptr %q, i1 %c) {; br label %l; l:'
    local load='%x = load i8, ptr %p, !llvm.access.group' store='store i8 %x, ptr %q, !llvm.access.group'
    local end='br i1 %c, label %l, label %e, !llvm.loop !0; e:; ret void; }'
    local parallel='!1 = !{!"llvm.loop.parallel_accesses"'
    never_proved <<<"$nodes; $parallel, !2}; $start; $load [[!3]]<<!2>>; $store !2; $end"
    never_proved <<<"$nodes; $parallel, [[!3]]<<!2>>}; $start; $load !2; $store !2; $end"
    never_proved <<<"$nodes; $parallel, !2 <<, !3>>}; $start; $load !3; $store !2; $end"
    never_proved <<<"$nodes; !1 = !{<<!\"unheard.of\">>}; $start; $end"
    gives 0 <<<"$nodes; $parallel, !2}; $start; $load !3; [[store i8 0, ptr %q; ]]$store !2; $end"
}

@test "what a store says of its pointer binds later loads" {
    local start='!0 = !{!"address"}; define void @f(ptr %p, ptr noalias %slot) {; store ptr %p, ptr %slot'
    never_proved <<<"$start, !captures !0; <<%q = load ptr, ptr %slot; >>store i8 1, ptr [[%p]]<<%q>>; ret void; }"
    gives 0 <<<"${start}[[, !captures !0]]; store i8 1, ptr %p; ret void; }"
}

@test "a convergent call keeps its place in the control flow" {
    local start='define i8 @f(i1 %c, ptr %p) {' call='%v = call i8 @g()'
    never_proved <<<"declare i8 @g() convergent nounwind willreturn memory(none); $start; [[$call; ]]
        br i1 %c, label %a, label %b; a:; <<$call; >>ret i8 %v; b:; ret i8 0; }"
    never_proved <<<"declare i8 @g() convergent; $start; <<%d = freeze i1 %c
        br i1 %d, label %a, label %b; a:; %w = call i8 @g(); ret i8 %w; b:; >>$call; ret i8 %v; }"
    gives 0 <<<"declare i8 @g() convergent; $start; [[store i8 0, ptr %p; ]]store i8 1, ptr %p; $call; ret i8 %v; }"
}

@test "what a pad catches matters though it does the same either way" {
    local start='declare void @g(); declare ptr @_Znwm(i64); declare i32 @p(...); @t = external constant i8
        define ptr @f(ptr %p) personality ptr @p {'
    local rest='to label %ok unwind label %pad; ok:; ret ptr %r; pad:; %e = landingpad { ptr, i32 }'
    local call='%r = invoke ptr %p()' new='%r = invoke ptr @_Znwm(i64 1)'
    never_proved <<<"$start; $call $rest [[catch ptr null]]<<cleanup>>; ret ptr null; }"
    never_proved <<<"$start; $new $rest [[catch ptr null]]<<cleanup>>; ret ptr null; }"
    never_proved <<<"$start; $call $rest cleanup [[catch ptr @t]]; ret ptr null; }"
    never_proved <<<"$start; $call $rest [[catch ptr null]]<<filter [0 x ptr] zeroinitializer>>; ret ptr null; }"
    gives 0 <<<"$start; [[store i8 0, ptr %p; ]]store i8 1, ptr %p; $call $rest catch ptr @t; ret ptr null; }"
}

@test "a tail call must not reach the variable arguments" {
    local start='declare void @g(ptr); define void @f(ptr %list, ptr %p, ...) {; call void @llvm.va_start.p0(ptr %list)'
    never_proved <<<"$start; <<tail >>call void @g(ptr %list); ret void; }"
    never_proved <<<"$start; %area = load ptr, ptr %list
        <<tail >>call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %area, i64 8, i1 false); ret void; }"
    gives 0 <<<"$start; [[tail ]]call void @g(ptr %list); ret void; }"
}

@test "a cast between address spaces keeps its pointer's object" {
    local start='define void @f(ptr noundef %p, ptr noundef %q) {'
    local end='to ptr addrspace(1); store i8 1, ptr addrspace(1) %r; ret void; }'
    never_proved <<<"$start; <<%i = ptrtoint ptr %p to i64; %j = ptrtoint ptr %q to i64; %d = sub i64 %i, %j
        %s = getelementptr i8, ptr %q, i64 %d; >>%r = addrspacecast ptr [[%p]]<<%s>> $end"
    gives 0 <<<"$start; [[store i8 0, ptr %q; ]]store i8 2, ptr %q; %r = addrspacecast ptr %p $end"
}

@test "casts, masks and odd globals hide no other fault" {
    local globals='@a = global i8 0; @c = constant i64 ptrtoint (ptr @a to i64)
        @s = external global i8, !absolute_symbol !{i64 0, i64 256}; declare i32 @setjmp(ptr) returns_twice'
    local line
    for line in 'addrspacecast ptr %p to ptr addrspace(1)' 'ptrtoaddr ptr %p to i64' 'load i64, ptr @c' \
        'call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 -8)' 'icmp eq ptr @s, null' 'call i32 @setjmp(ptr %p)'; do
        gives 1 <<<"$globals; define void @f(ptr %p) {; %r = $line; store i8 [[1]]<<2>>, ptr %p; ret void; }"
    done
}

@test "a mask or a cast does not capture a pointer" {
    local line
    for line in 'addrspacecast ptr %p to ptr addrspace(1)' 'call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 -8)'; do
        never_proved <<<"define i8 @f(ptr captures(none) %p) {; %r = $line; ret i8 [[1]]<<2>>; }"
    done
}

@test "nothing is assumed of an absolute symbol, or of the bytes around a function" {
    local symbol='@s = external global i8, !absolute_symbol' compare='%c = icmp eq ptr @s, null'
    never_proved <<<"$symbol !{i64 0, i64 256}; define i1 @f() {; $compare; ret i1 [[%c]]<<false>>; }"
    never_refuted <<<"$symbol !{i64 0, i64 1}; define i1 @f() {; $compare; ret i1 [[%c]]<<true>>; }"
    local read='define i8 @f() {; %p = getelementptr i8, ptr @g, i64 -1; %v = load i8, ptr %p'
    never_proved <<<"define void @g() prefix i8 1 {; ret void; }; $read; ret i8 [[%v]]<<0>>; }"
    never_proved <<<"declare void @g(); $read; ret i8 [[%v]]<<0>>; }"
    never_proved <<<"declare void @g(); define i8 @f() {; [[%v = load i8, ptr @g; ]]ret i8 [[%v]]<<0>>; }"
}

@test "unnamed_addr functions and constants may share an address" {
    local compare='define i1 @f() {; <<%c = icmp eq ptr @a, @b; >>ret i1 [[false]]<<%c>>; }'
    never_proved <<<"declare void @a() unnamed_addr; declare void @b() unnamed_addr; $compare"
    never_proved <<<"@a = <<unnamed_addr>> constant i8 1; @b = constant i8 1; ${compare//<<%c = icmp eq ptr @a, @b; >>/%c = icmp eq ptr @a, @b; }"
    gives 0 <<<"@a = constant i8 1; @b = constant i8 1; $compare"
    gives 1 <<<"@a = internal <<unnamed_addr>> constant i8 1
        define ptr @f(ptr %p) {; store i8 [[1]]<<2>>, ptr %p; ret ptr @a; }"
}

@test "an expansion uses each operand once" {
    local x='define i8 @f() {; %x = and i8 undef, -128'
    never_proved <<<"$x; [[%r = call i8 @llvm.usub.sat.i8(i8 %x, i8 1)]]<<%o = icmp ult i8 %x, 1
        %s = sub i8 %x, 1; %r = select i1 %o, i8 0, i8 %s>>; ret i8 %r; }"
    never_proved <<<"$x; [[%r = call i8 @llvm.ucmp.i8.i8(i8 %x, i8 1); ]]ret i8 [[%r]]<<0>>; }"
    never_proved <<<"define i8 @f(<2 x i8> noundef %v) {; [[%i = and i8 undef, 1
        %r = extractelement <2 x i8> %v, i8 %i; ]]ret i8 [[%r]]<<poison>>; }"
    never_proved <<<"define {i8, i1} @f() {; %x = and i8 undef, -128
        [[%r = call {i8, i1} @llvm.uadd.with.overflow.i8(i8 %x, i8 128); ]]
        ret {i8, i1} [[%r]]<<{i8 0, i1 false}>>; }"
    never_proved <<<"define i64 @f(ptr noundef %p) {; %i = and i64 undef, 1; %q = getelementptr i8, ptr null, i64 %i
        [[%m = call ptr @llvm.ptrmask.p0.i64(ptr %q, i64 0); %r = ptrtoint ptr %m to i64; ]]ret i64 [[%r]]<<1>>; }"
}

@test "the expansions give the intrinsics' values" {
    local start='define i8 @f(i8 noundef %x, i8 noundef %y, <3 x i8> %v) {' end='ret i8 %r; }'
    local name op flag limit
    while read -r name op limit; do
        flag="%w = call {i8, i1} @llvm.$name.with.overflow.i8(i8 %x, i8 %y); %o = extractvalue {i8, i1} %w, 1"
        gives 0 <<<"$start; [[%r = call i8 @llvm.$name.sat.i8(i8 %x, i8 %y)]]<<$flag; %s = $op i8 %x, %y
            %n = ashr i8 %x, 7; %l = xor i8 %n, 127; %r = select i1 %o, i8 $limit, i8 %s>>; $end"
    done <<<$'uadd add -1\nusub sub 0\nsadd add %l\nssub sub %l'
    for name in u s; do
        gives 0 <<<"$start; [[%r = call i8 @llvm.${name}cmp.i8.i8(i8 %x, i8 %y)]]<<%l = icmp ${name}lt i8 %x, %y
            %n = icmp ne i8 %x, %y; %z = zext i1 %n to i8; %r = select i1 %l, i8 -1, i8 %z>>; $end"
    done
    gives 0 <<<"$start; %i = or i8 %x, 2; %r = extractelement <3 x i8> %v, i8 [[%i]]<<2>>; $end"
    gives 1 <<<"$start; %i = or i8 %x, 1; %r = extractelement <3 x i8> %v, i8 [[%i]]<<2>>; $end"
}

@test "a local is gone for good after its stackrestore" {
    local start='declare void @use(ptr); define void @f(i64 noundef %n, ptr %p) {; %m = or i64 %n, 4
        %s = call ptr @llvm.stacksave.p0(); %a = alloca i8, i64 %m'
    local restore='call void @llvm.stackrestore.p0(ptr %s)' use='call void @use(ptr %a)'
    never_proved <<<"$start; <<$restore; >>call void @llvm.lifetime.start.p0(ptr %a); $use; [[$restore; ]]ret void; }"
    never_proved <<<"$start; $use; $restore; <<%b = getelementptr i8, ptr %a, i64 1; load i8, ptr %b; >>ret void; }"
    gives 0 <<<"$start; [[store i8 0, ptr %a; ]]store i8 1, ptr %a; $use; $restore; store i8 1, ptr %p; ret void; }"
}

@test "a call that returns twice may find any later store" {
    never_proved <<'END'
declare i32 @setjmp(ptr) returns_twice; declare void @use(ptr); declare ptr @malloc(i64)
define i8 @f(ptr %env) {; %m = call ptr @malloc(i64 1); store i8 0, ptr %m
%j = call i32 @setjmp(ptr %env); %c = icmp eq i32 %j, 0; br i1 %c, label %first, label %again
first:; [[store i8 1, ptr %m; ]]call void @use(ptr %env); ret i8 5
again:; %v = load i8, ptr %m; ret i8 %v; }
END
}

@test "inrange and an inbounds step of no bytes are promises" {
    local table='@t = global [4 x i32] zeroinitializer' second='(i8, ptr @t, i64 4)'
    never_proved <<<"$table; define i32 @f() {; %p = getelementptr i8, ptr getelementptr <<inrange(0, 4)>> $second, i64 8
        %v = load i32, ptr %p; ret i32 %v; }"
    never_proved <<<"$table; define void @f(ptr %p) {; store ptr getelementptr <<inrange(0, 4)>> $second, ptr %p; ret void; }"
    never_refuted <<<"$table; define i32 @f(i64 %i) {; %p = getelementptr inbounds i32,
        ptr getelementptr inrange(0, 4) $second, i64 [[%i]]<<0>>; %v = load i32, ptr %p; ret i32 %v; }"
    gives 0 <<<"$table; define void @f(ptr %p) {; [[store ptr getelementptr inrange(0, 8) $second, ptr %p; ]]
        store ptr getelementptr inrange(0, 4) $second, ptr %p; ret void; }"
    never_proved <<<"define ptr @f(ptr %p) {; %r = getelementptr <<inbounds>> {}, ptr %p, i64 1; ret ptr %r; }"
    never_proved <<<"define ptr @f(ptr %p) {; %r = getelementptr <<inbounds>> {{}, i8}, ptr %p, i64 0, i32 1; ret ptr %r; }"
}

@test "what a call says of the target's own memory stays" {
    local start='declare void @g(); define void @f()'
    never_proved <<<"$start {; call void @g() memory(target_mem[[0]]<<1>>: readwrite); ret void; }"
    never_proved <<<"$start {; call void @g() <<memory(readwrite, target_mem0: none)>>; ret void; }"
    never_proved <<<"$start <<memory(readwrite, target_mem0: none)>> {; call void @g(); ret void; }"
}

@test "InstCombine's check of its own fixpoint is no crash, unless it is asked for" {
    write_sides <<'END'
define void @f(ptr %p) {; store i8 1, ptr %p; br i1 true, label %a, label %b
a:; store i8 0, ptr %p; br label %b; b:; ret void; }
END
    run -0 storeproof check before.ll --target llvm:instcombine
    run -0 storeproof check before.ll --target 'llvm:function(dse,instcombine<max-iterations=1>)'
    run -1 storeproof check before.ll --target 'llvm:instcombine<verify-fixpoint>'
    local version
    for version in 22 19 16; do
        needs_program "opt-$version"
        run -0 storeproof check before.ll --target llvm:instcombine --opt "opt-$version"
    done
}
