; p == q == r, 8 valid bytes: src returns 5, tgt 0x3f800000 (an untagged load sinks below a store that may alias)
!0=!{!"r"}
!1=!{!"c",!0,i64 0}
!2=!{!"int",!1,i64 0}
!3=!{!"float",!1,i64 0}
!4=!{!2,!2,i64 0}
!5=!{!3,!3,i64 0}

define i32 @src(ptr noundef %p, ptr noundef %q, ptr noundef %r) {
e:
  %a = load i32, ptr %p, !tbaa !4
  store i32 5, ptr %q
  %b = load <2 x i32>, ptr %p, align 4
  %y = extractelement <2 x i32> %b, i32 0
  store float 1.0, ptr %r, !tbaa !5
  ret i32 %y
}

define i32 @tgt(ptr noundef %p, ptr noundef %q, ptr noundef %r) {
e:
  %a = load i32, ptr %p, !tbaa !4
  store i32 5, ptr %q
  store float 1.0, ptr %r, !tbaa !5
  %y = load i32, ptr %p
  ret i32 %y
}
