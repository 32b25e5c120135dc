; p == q == r, @w stores 5: src returns 5, tgt 0x3f800000 (a call with the tag of char)
!0=!{!"r"}
!1=!{!"c",!0,i64 0}
!2=!{!"int",!1,i64 0}
!3=!{!"float",!1,i64 0}
!4=!{!2,!2,i64 0}
!5=!{!3,!3,i64 0}
!6=!{!1,!1,i64 0}
declare void @w(ptr) nounwind willreturn nosync nofree memory(argmem: write)

define i32 @src(ptr noundef %p, ptr noundef %q, ptr noundef %r) {
e:
  %a = load i32, ptr %p, !tbaa !4
  call void @w(ptr %q), !tbaa !6
  %y = load i32, ptr %p
  store float 1.0, ptr %r, !tbaa !5
  ret i32 %y
}

define i32 @tgt(ptr noundef %p, ptr noundef %q, ptr noundef %r) {
e:
  %a = load i32, ptr %p, !tbaa !4
  call void @w(ptr %q), !tbaa !6
  store float 1.0, ptr %r, !tbaa !5
  %y = load i32, ptr %p, !tbaa !4
  ret i32 %y
}
