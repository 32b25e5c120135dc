; Two fields of one struct type do not overlap, whichever objects they are in.

define i32 @src(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3
  %v = load i32, ptr %q, !tbaa !4
  store i32 2, ptr %p, !tbaa !3
  ret i32 %v
}

define i32 @tgt(ptr %p, ptr %q) {
  %v = load i32, ptr %q, !tbaa !4
  store i32 2, ptr %p, !tbaa !3
  ret i32 %v
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"pair", !1, i64 0, !1, i64 4}
!3 = !{!2, !1, i64 0}
!4 = !{!2, !1, i64 4}
