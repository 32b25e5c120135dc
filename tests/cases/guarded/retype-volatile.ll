; p == q == r: src returns 5, tgt 0x3f800000 (a volatile untagged store does not end the int tag)
!0=!{!"r"}
!1=!{!"c",!0,i64 0}
!2=!{!"int",!1,i64 0}
!3=!{!"float",!1,i64 0}
!4=!{!2,!2,i64 0}
!5=!{!3,!3,i64 0}

define i32 @src(ptr noundef %p, ptr noundef %q, ptr noundef %r) {
e:
  %a = load i32, ptr %p, !tbaa !4
  store volatile i32 5, ptr %q
  %y = load i32, ptr %p
  store float 1.0, ptr %r, !tbaa !5
  ret i32 %y
}

define i32 @tgt(ptr noundef %p, ptr noundef %q, ptr noundef %r) {
e:
  %a = load i32, ptr %p, !tbaa !4
  store volatile i32 5, ptr %q
  store float 1.0, ptr %r, !tbaa !5
  %y = load i32, ptr %p, !tbaa !4
  ret i32 %y
}
