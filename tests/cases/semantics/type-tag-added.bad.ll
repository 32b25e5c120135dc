; A tag may be dropped, but one that is added is a new promise.

define i32 @src(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3
  %v = load i32, ptr %q
  ret i32 %v
}

define i32 @tgt(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3
  %v = load i32, ptr %q, !tbaa !4
  ret i32 %v
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
