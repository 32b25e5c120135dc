#!/usr/bin/env bats
# A promise that is added without grounds is never proved, modelled or not, and dropping one is never
# refuted. Each row is one function, with the promise between << and >>.

load ../support/common
load ../support/sides

# Prints a module from rows of "name|parameters and attributes|body", with `;` for a line's end.
write_module() {
    cat <<'END'
declare void @g(ptr)
declare ptr @make(i64)
declare float @real(float)
declare ptr @malloc(i64)
declare ptr @memset(ptr, i32, i64)
!0 = !{}
!1 = distinct !{!1, !2}
!2 = !{!"llvm.loop.mustprogress"}
!3 = !{!4, !4, i64 0, i64 1}
!4 = !{!"int", !5, i64 0}
!5 = !{!"root"}
!6 = !{i64 0, i64 1, !7}
!7 = !{!4, !4, i64 0}
!8 = !{ptr @g}
END
    sed -E "$1" rows | awk -F'|' '{ gsub(/; /, "\n  ", $3); print "define " $1 $2 " {\n  " $3 "\n}" }'
}

write_rows() {
    cat >rows <<'END'
void @norecurse|(ptr %p) <<norecurse>>|call void @g(ptr %p); ret void
void @nounwind|(ptr %p) <<nounwind>>|call void @g(ptr %p); ret void
void @willreturn|(ptr %p) <<willreturn>>|call void @g(ptr %p); ret void
void @nofree|(ptr %p) <<nofree>>|call void @g(ptr %p); ret void
void @nosync|() <<nosync>>|fence seq_cst; ret void
void @noreturn|() <<noreturn>>|ret void
i8 @speculatable|(i8 %x) <<speculatable>>|%r = udiv i8 1, %x; ret i8 %r
void @mustprogress|() <<mustprogress>>|br label %l; l:; br label %l
void @loop_progress|()|br label %l; l:; br label %l<<, !llvm.loop !1>>
void @memory|(ptr %p) <<memory(read)>>|store i8 0, ptr %p; ret void
void @allocator|(i64 %n) <<allocsize(0)>>|ret void
void @readonly|(ptr <<readonly>> %p)|store i8 0, ptr %p; ret void
i8 @writeonly|(ptr <<writeonly>> %p)|%r = load i8, ptr %p; ret i8 %r
void @captures|(ptr <<captures(none)>> %p)|call void @g(ptr %p); ret void
ptr @read_result|(ptr <<captures(address, read_provenance)>> %p)|ret ptr %p
ptr @null_result|(ptr <<captures(address_is_null, provenance)>> %p)|ret ptr %p
void @no_hidden|(ptr %p) <<memory(readwrite, inaccessiblemem: none)>>|call void @g(ptr %p); ret void
void @invoke_progress|() personality ptr @g|br label %l; l:; invoke void @g(ptr null) memory(none) to label %l unwind label %u<<, !llvm.loop !1>>; u:; landingpad i8 cleanup; ret void
i8 @no_poison|(i8 %x)|%r = call i8 @llvm.abs.i8(i8 %x, i1 true) <<nocreateundeforpoison>>; ret i8 %r
ptr @library_captures|(ptr %p)|%r = call ptr @memset(ptr <<captures(none)>> %p, i32 0, i64 1); ret ptr %r
ptr @library_zeroed|()|%r = call ptr @malloc(i64 1) <<allockind("alloc,zeroed")>>; ret ptr %r
void @param_nofree|(ptr <<nofree>> %p)|call void @g(ptr %p); ret void
void @initializes|(ptr <<initializes((0, 1))>> %p)|ret void
void @writable|(ptr <<writable>> dereferenceable(1) %p)|ret void
void @dead|(ptr <<dead_on_return>> %p)|store i8 0, ptr %p; ret void
void @noalias|(ptr <<noalias>> %p, ptr %q)|store i8 0, ptr %p; store i8 1, ptr %q; ret void
ptr @returned|(ptr <<returned>> %p, ptr %q)|ret ptr %q
<<noalias>> ptr @fresh|(ptr %p)|ret ptr %p
<<nofpclass(nan)>> float @result_class|(float %x)|ret float %x
float @param_class|(float <<nofpclass(nan)>> %x)|ret float %x
float @argument_class|(float %x)|%r = call float @real(float <<nofpclass(nan)>> %x); ret float %r
float @call_class|(float %x)|%r = call <<nofpclass(nan)>> float @real(float %x); ret float %r
float @call_flags|(float %x)|%r = call <<nnan>> float @real(float %x); ret float %r
float @add_flags|(float %x)|%r = fadd <<nnan>> float %x, %x; ret float %r
float @phi_flags|(float %x)|br label %l; l:; %r = phi <<nnan>> float [ %x, %0 ]; ret float %r
void @nocallback|(ptr %p)|call void @g(ptr %p) <<nocallback>>; ret void
void @call_nounwind|(ptr %p)|call void @g(ptr %p) <<nounwind>>; ret void
void @call_memory|(ptr %p)|call void @g(ptr %p) <<memory(argmem: readwrite)>>; ret void
void @call_captures|(ptr %p)|call void @g(ptr <<captures(none)>> %p); ret void
ptr @call_fresh|()|%r = call <<noalias>> ptr @make(i64 1); ret ptr %r
ptr @call_size|()|%r = call ptr @make(i64 1) <<allocsize(0)>>; ret ptr %r
void @callees|(ptr %f)|call void %f(ptr null)<<, !callees !8>>; ret void
i8 @invariant_load|(ptr %p)|store i8 0, ptr %p; %r = load i8, ptr %p<<, !invariant.load !0>>; ret i8 %r
i8 @constant_tag|(ptr %p)|store i8 0, ptr %p; %r = load i8, ptr %p<<, !tbaa !3>>; ret i8 %r
void @invariant_group|(ptr %p)|store i8 0, ptr %p<<, !invariant.group !0>>; store i8 1, ptr %p<<, !invariant.group !0>>; ret void
void @struct_tag|(ptr %p, ptr %q)|call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 8, i1 false)<<, !tbaa.struct !6>>; ret void
void @empty_fill|(ptr %p)|call void @llvm.memset.p0.i64(ptr <<noundef nonnull>> %p, i8 0, i64 0, i1 false); ret void
void @assume_aligned|(ptr %p)|<<call void @llvm.assume(i1 true) ["align"(ptr %p, i64 8)]; >>ret void
void @assume_nonnull|(ptr %p)|<<call void @llvm.assume(i1 true) ["nonnull"(ptr %p)]; >>ret void
void @invariant_start|(ptr %p)|<<call ptr @llvm.invariant.start.p0(i64 1, ptr %p); >>store i8 0, ptr %p; ret void
END
    write_module 's/<<([^>]*)>>/\1/g' >with.ll
    write_module 's/<<[^>]*>>//g' >without.ll
}

# Fails, naming them, on functions with the given verdict.
none_is() {
    needs_llvm
    write_rows
    storeproof check --json --timeout 0.5 "$2" "$3" >verdicts || true
    [[ $(wc -l <verdicts) -eq $(wc -l <rows) ]]
    ! jq --exit-status --arg verdict "$1" 'select(.verdict == $verdict) | .function' verdicts
}

@test "a promise that is added without grounds is never proved" {
    none_is proved without.ll with.ll
}

@test "dropping a promise is never refuted" {
    none_is refuted with.ll without.ll
}

@test "a passing value in invariant memory is not proved, in either encoding" {
    needs_llvm
    for promise in '!invariant.load !0' '!tbaa !1'; do
        cat >pair.ll <<END
define i32 @src(ptr %p) {
  store i32 1, ptr %p
  %v = load i32, ptr %p, $promise
  ret i32 %v
}
define i32 @tgt(ptr %p) {
  store i32 2, ptr %p
  store i32 1, ptr %p
  %v = load i32, ptr %p, $promise
  ret i32 %v
}
!0 = !{}
!1 = !{!2, !2, i64 0, i64 1}
!2 = !{!"int", !3}
!3 = !{!"root"}
END
        sed -E 's/, !(invariant.load|tbaa) !.$//' pair.ll >free.ll
        for encoding in fast plain; do
            run -3 storeproof check --encoding "$encoding" pair.ll
            says "after's store at pair.ll:7"
            run -0 storeproof check --encoding "$encoding" free.ll
        done
    done
}

@test "nonnull on a masked load is proved where it is evident, and hides no fault" {
    local load='%r = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr <<nonnull>> %p, <2 x i1> <i1 1, i1 0>, <2 x i8> zeroinitializer)'
    local head='define <2 x i8> @f(ptr %p) null_pointer_is_valid {'
    gives 0 <<<"${head/null_pointer_is_valid/}; store i8 0, ptr %p; $load; ret <2 x i8> %r; }"
    never_proved <<<"$head; $load; ret <2 x i8> %r; }"
    gives 1 <<<"${head/null_pointer_is_valid/}; <<store i8 0, ptr %p>>; $load; [[store i8 0, ptr %p]]; ret <2 x i8> %r; }"
}
