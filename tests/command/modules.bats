#!/usr/bin/env bats
# What lies outside a function: changes that no function shows, and facts that passes learn there.

load ../support/common
load ../support/sides

USER_OF_G='define i32 @f() {; %v = load i32, ptr @g; ret i32 %v; }'
IDLE='define void @f() {; ret void; }; define void @h() {; ret void; }'

# The module on standard input differs only outside its functions, in the way that is named.
differs_in() {
    gives 3
    [[ $output == *"$1"* ]]
}

@test "a change outside the functions does not pass" {
    local entry='appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr'
    differs_in '@g has another initializer' <<<"@g = internal global i32 [[1]]<<2>>; $USER_OF_G"
    differs_in '@g has another initializer' <<<"@g = global ptr [[@f]]<<@h>>; $IDLE"
    differs_in '@g has another initializer' <<<"%t = type [[{i8, i32}]]<<{i8, i8}>>; @g = global %t zeroinitializer; $IDLE"
    differs_in '@llvm.global_ctors is gone' <<<"[[@llvm.global_ctors = $entry @f, ptr null}] ]]; $IDLE"
    differs_in '@llvm.global_dtors has another' <<<"@llvm.global_dtors = $entry [[@f]]<<@h>>, ptr null}]; $IDLE"
    differs_in '@llvm.used is new' <<<"<<@llvm.used = appending global [1 x ptr] [ptr @f]>>; $IDLE"
    differs_in 'alias @a has another target' <<<"@a = weak alias void (), ptr [[@f]]<<@h>>; $IDLE"
    differs_in 'ifunc @i has another target' <<<"@i = ifunc void (), ptr [[@r]]<<@s>>
        define ptr @r() {; ret ptr @r; }; define ptr @s() {; ret ptr @s; }"
    differs_in 'assembly has changed' <<<"module asm \"[[nop]]<<ret>>\"; $IDLE"
    differs_in '@g is gone' <<<"@g = [[global i32 0]]<<external global i32>>; $IDLE"
    differs_in '@n is new' <<<"$IDLE; <<define void @n() {; ret void; }>>"
    differs_in '@f has another linkage' <<<"define <<internal>> void @f() {; ret void; }"
    differs_in '@g has another alignment' <<<"@g = global i32 0, align [[64]]<<4>>; $IDLE"
    differs_in 'wchar_size" has changed' <<<"!llvm.module.flags = !{!0}; !0 = !{i32 1, !\"wchar_size\", i32 [[4]]<<2>>}; $IDLE"
}

@test "declarations and internal symbols come and go" {
    gives 0 <<<"[[declare void @old(); @a = internal global i8 1; @b = linkonce_odr global i8 1]]
        <<declare void @new(); @c = private constant i8 1>>; @g = global i32 0, align [[4]]<<16>>; $USER_OF_G"
}

@test "a pass that changes an initializer does not pass" {
    write_sides <<<"@g = global i32 1; $USER_OF_G"
    run -3 storeproof check before.ll --target 'cmd-ll:sed "s/global i32 1/global i32 2/"'
}

@test "a static that is never written may be folded, but only to its value" {
    local folded='define i32 @f() {; [[%v = load i32, ptr @g; ]]ret i32 [[%v]]'
    never_refuted <<<"@g = internal global i32 7; $folded<<7>>; }"
    never_refuted <<<"[[@g = internal global i32 7]]; $folded<<7>>; }"
    gives 1 <<<"@g = internal global i32 7; $folded<<8>>; }"
    gives 1 <<<"@g = global i32 7; $folded<<7>>; }"
    gives 1 <<<"@g = internal global i32 7; $folded<<7>>; }; define void @set(i32 %x) {; store i32 %x, ptr @g; ret void; }"
    gives 1 <<<"@g = internal global i32 7; $folded<<7>>; }; define ptr @get() {; ret ptr @g; }"
}

@test "no pointer and no callee reaches a static whose address stays in its module" {
    local start='declare void @h() nocallback; define i32 @f(ptr %p) {; store i32 1, ptr @g'
    local end='%v = load i32, ptr @g; ret i32 [[%v]]<<1>>; }'
    never_refuted <<<"@g = internal global i32 0; $start; store i32 2, ptr %p; $end"
    never_refuted <<<"@g = internal global i32 0; $start; call void @h(); $end"
    gives 1 <<<"@g = internal global i32 0; @public = global ptr @g; $start; store i32 2, ptr %p; $end"
}

@test "a store to a static matters where something reads it" {
    local store='define void @h() {; [[store i32 1, ptr @g; ]]ret void; }'
    never_refuted <<<"@g = internal global i32 0; $store"
    gives 1 <<<"@g = internal global i32 0; $store; $USER_OF_G"
    gives 1 <<<"@g = internal global i32 0; $store; !storeproof.excerpt = !{}"
}

@test "an internal function is refuted only where its callers may pass anything" {
    local get='define internal i1 @get(ptr %p) {; %c = icmp eq ptr %p, null; ret i1 [[%c]]<<false>>; }'
    never_refuted <<<"$get; define i1 @f() {; %a = alloca i8; %r = call i1 @get(ptr %a); ret i1 %r; }"
    gives 1 <<<"$get; define i1 @f(ptr %p) {; %r = call i1 @get(ptr %p); ret i1 %r; }"
    gives 1 <<<"$get; @table = global ptr @get"
    gives 1 <<<"$get"
}

@test "module passes raise no false alarm" {
    write_sides <<'END'
@last = internal global { ptr, i64 } zeroinitializer; @flag = internal global i32 0
@early = internal global i32 0; @unread = internal global i32 0; @same = alias i1 (ptr), ptr @is_null
@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 65535, ptr @start, ptr null}]
define internal void @start() {; store i32 5, ptr @early; ret void; }
define void @note(ptr %t, i64 %at) {; store ptr %t, ptr @last; store i32 9, ptr @flag; store i32 1, ptr @unread
store i64 %at, ptr getelementptr (i8, ptr @last, i64 8); ret void; }
define ptr @where() {; %t = load ptr, ptr @last; %at = load i64, ptr getelementptr (i8, ptr @last, i64 8)
%r = getelementptr i8, ptr %t, i64 %at; ret ptr %r; }
define i32 @sum() {; %a = load i32, ptr @flag; %b = load i32, ptr @early; %r = add i32 %a, %b; ret i32 %r; }
@byte = internal global i8 3; @outside = internal externally_initialized global [2 x i8] undef
define i8 @swap() {; %r = load i8, ptr @byte; store i8 2, ptr @byte; ret i8 %r; }
define i8 @peek() {; %r = load i8, ptr @outside; store i8 2, ptr @outside; ret i8 %r; }
define internal i1 @get(ptr %p) noinline {; %c = icmp eq ptr %p, null; ret i1 %c; }
define i1 @use() {; %a = alloca i8; %r = call i1 @get(ptr %a); ret i1 %r; }
define i1 @is_null(ptr %p) {; %c = icmp eq ptr %p, null; ret i1 %c; }
define i1 @by_alias() {; %r = call i1 @same(ptr null); ret i1 %r; }
END
    local passes
    for passes in globalopt ipsccp 'default<O2>'; do
        run -3 storeproof check --timeout 0.3 before.ll --target "llvm:$passes"
    done
}

@test "the pieces of a split static hold what the whole did" {
    local second='getelementptr (i8, ptr @g, i64 1)' first
    for first in 0 1; do
        write_sides <<END
@g = internal global [2 x i8] [i8 $first, i8 $first]
define void @set(i8 %x, i8 %y) {; store i8 %x, ptr @g; store i8 %y, ptr $second; ret void; }
define i8 @sum() {; %x = load i8, ptr @g; %y = load i8, ptr $second; %r = add i8 %x, %y; ret i8 %r; }
END
        run -3 storeproof check --timeout 1 before.ll --target llvm:globalopt
    done
}

@test "an atomic on a static that is split or removed still orders what follows" {
    local write
    for write in 'store atomic i8 1, ptr @g monotonic, align 1; store i8 0, ptr @g; ' ''; do
        write_sides <<END
@g = internal global [1 x i8] zeroinitializer
define i8 @f(ptr %p) {; $write%flag = load atomic i8, ptr @g acquire, align 1; %r = load i8, ptr %p; ret i8 %r; }
END
        run -3 storeproof check --timeout 0.5 before.ll --target llvm:globalopt
    done
}

@test "a piece of a split static is not free to hold other bytes than the whole" {
    write_sides <<'END'
[[@g = internal global [1 x i8] zeroinitializer, align 8]]<<@g.0 = internal unnamed_addr global i8 0, align 8>>
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
define void @f(i8 %x, ptr %p) {
[[call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @g, i64 1, i1 false); store i8 %x, ptr @g]]
<<%old = load i8, ptr @g.0; store i8 %old, ptr %p; store i8 %x, ptr @g.0>>; ret void; }
END
    run -3 storeproof reduce --timeout 1 --target llvm:memory before.ll
}
