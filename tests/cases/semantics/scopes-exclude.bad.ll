; An access stays apart from those in the scopes that its `!noalias` lists.

define i32 @src(ptr %p, ptr %q) {
  store i32 1, ptr %p, !alias.scope !3
  %v = load i32, ptr %q, !noalias !4
  store i32 2, ptr %p, !alias.scope !3
  ret i32 %v
}

define i32 @tgt(ptr %p, ptr %q) {
  %v = load i32, ptr %q, !noalias !4
  store i32 2, ptr %p, !alias.scope !3
  ret i32 %v
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
!3 = !{!1}
!4 = !{!2}
