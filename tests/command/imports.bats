#!/usr/bin/env bats
# What the importer must not lose of the declarations, globals and metadata around a function. A
# module has [[text]] of before only, <<text>> of after only, and `; ` for a line's end.

load ../support/common

# Checks the module on standard input, and expects the given exit status.
gives() {
    needs_llvm
    cat >both
    sed -E 's/<<[^>]*>>//g; s/\[\[|\]\]//g; s/; /\n/g' both >before.ll
    sed -E 's/\[\[[^]]*\]\]//g; s/<<|>>//g; s/; /\n/g' both >after.ll
    run "-$1" storeproof check --timeout "$(($1 == 3 ? 1 : 20))" before.ll after.ll
}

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
