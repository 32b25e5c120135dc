; i == j == l == 0: src returns 5, tgt 0x3f800000 (an untagged store to a noalias parameter)
!0=!{!"r"}
!1=!{!"c",!0,i64 0}
!2=!{!"int",!1,i64 0}
!3=!{!"float",!1,i64 0}
!4=!{!2,!2,i64 0}
!5=!{!3,!3,i64 0}

define i32 @src(ptr noalias noundef %b, i64 noundef %i, i64 noundef %j, i64 noundef %l) {
e:
  %p = getelementptr i32, ptr %b, i64 %i
  %q = getelementptr i32, ptr %b, i64 %j
  %r = getelementptr i32, ptr %b, i64 %l
  %a = load i32, ptr %p, !tbaa !4
  store i32 5, ptr %q
  %y = load i32, ptr %p
  store float 1.0, ptr %r, !tbaa !5
  ret i32 %y
}

define i32 @tgt(ptr noalias noundef %b, i64 noundef %i, i64 noundef %j, i64 noundef %l) {
e:
  %p = getelementptr i32, ptr %b, i64 %i
  %q = getelementptr i32, ptr %b, i64 %j
  %r = getelementptr i32, ptr %b, i64 %l
  %a = load i32, ptr %p, !tbaa !4
  store i32 5, ptr %q
  store float 1.0, ptr %r, !tbaa !5
  %y = load i32, ptr %p, !tbaa !4
  ret i32 %y
}
