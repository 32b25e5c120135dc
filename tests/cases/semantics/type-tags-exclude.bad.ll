; An `int` and a `float` do not overlap, but a `char` may overlap either.

define i32 @src(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  %v = load i32, ptr %q, !tbaa !5
  store i32 2, ptr %p, !tbaa !4
  ret i32 %v
}

define i32 @tgt(ptr %p, ptr %q) {
  %v = load i32, ptr %q, !tbaa !5
  store i32 2, ptr %p, !tbaa !4
  ret i32 %v
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!1, !1, i64 0}
